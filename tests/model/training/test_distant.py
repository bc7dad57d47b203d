from datetime import date

import pytest

from model import DataError, Document, Schema
from model.training.distant import align_table
from model.training.tables import read_table

SCHEMA = Schema.load()
DOCUMENTS = [
    Document(
        id="halt",
        title="停牌公告",
        body="证券代码：002991\n经向深交所申请，公司股票自明日开市起停牌。",
        published=date(2027, 3, 8),
    ),
    Document(
        id="back",
        title="复牌公告",
        body="证券代码：002991\n公司股票已于2027年3月9日停牌。公司股票将于二○二七年三月十六日复牌。",
        published=date(2027, 3, 15),
    ),
    Document(
        id="coupon", body="149001发行总额12.5亿元，票面利率3.10%，3 月 22 日支付利息。", published=date(2027, 3, 15)
    ),
]
TABLE = """type,security_code,effective_date,executor,coupon_rate,issue_amount
suspension,002991,2027-03-09,SZSE,,
resumption,002991,2027-03-16,,,
interest_payment,149001,2027-03-22,,0.031,1250000000
"""
FROM_EXCEL = """三月事件;;;;;

事件类型;证券代码;生效日期;执行方;票面利率;发行总额
停牌;2991;2027/3/9;深圳证券交易所;;
复牌;002991.SZ;2027/3/16 0:00;;;
支付利息;149001;20270322;;3.10%;1.25E+09
;;;;;
"""


def aligned(tmp_path, table, encoding="utf-8"):
    (tmp_path / "known.csv").write_bytes(table.encode(encoding))
    return align_table(read_table(tmp_path / "known.csv", SCHEMA).events, DOCUMENTS, SCHEMA)


@pytest.mark.parametrize(("table", "encoding"), [(TABLE, "utf-8-sig"), (FROM_EXCEL, "gb18030")])
def test_values_are_found_in_the_texts_own_spelling_and_history_is_left_alone(tmp_path, table, encoding):
    alignment = aligned(tmp_path, table, encoding)
    assert alignment.shortfalls == []
    assert [(n.id, label.type, list(label.arguments.values())) for n in alignment.notices for label in n.events] == [
        ("halt", "suspension", [["002991"], ["明日"], ["深交所"]]),
        ("back", "resumption", [["002991"], ["二○二七年三月十六日"]]),
        ("coupon", "interest_payment", [["149001"], ["3 月 22 日"], ["3.10%"], ["12.5亿元"]]),
    ]
    assert alignment.notices[0].events[0].evidence == "公司股票自明日开市起停牌"


@pytest.mark.parametrize(
    ("row", "cause", "in_part"),
    [
        ("merger,,002991,2027-03-09,", "unknown event type 'merger'", False),
        ("suspension,gone,,,", "no announcement has the id gone", False),
        ("suspension,,600000,2027-03-09,", "names 600000", False),
        ("suspension,,002991,2027-03-10,", "no sentence has 停牌 with the date 2027-03-10", False),
        ("suspension,,002991,09/03/2027,", "write the year first", False),
        ("suspension,,,2027-03-09,", "needs a security", False),
        ("suspension,halt,002991,2027-03-09,两天", "duration 两天 is not in the text", True),
    ],
)
def test_what_cannot_be_aligned_is_reported_with_its_line(tmp_path, row, cause, in_part):
    alignment = aligned(tmp_path, "type,id,security_code,effective_date,duration\n" + row)
    (shortfall,) = alignment.shortfalls
    assert (shortfall.line, shortfall.aligned, bool(alignment.notices)) == (2, in_part, in_part)
    assert cause in shortfall.cause


def test_a_table_without_a_type_column_is_refused(tmp_path):
    with pytest.raises(DataError, match="column named type"):
        aligned(tmp_path, "code,day\n1,2\n")
