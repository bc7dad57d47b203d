import pytest

from model import Document, Schema
from model.text.round_ups import items_of
from model.text.words import words_of

WORDS = words_of(Schema.load(), ["suspension", "resumption"])
NUMBERED = "1、油价上调。 2、汀兰电子公告，股票复牌。芷岸科技公告，股东拟减持。 3、枫桥纺织明起停牌。"


@pytest.mark.parametrize(
    ("fields", "items"),
    [
        ({"title": "早间要闻", "body": NUMBERED}, ["汀兰电子公告，股票复牌。", "3、枫桥纺织明起停牌。"]),
        (
            {"title": "要闻：这家公司停牌", "body": f"【要闻：这家公司停牌】{NUMBERED}"},
            ["汀兰电子公告，股票复牌。", "3、枫桥纺织明起停牌。"],
        ),
        (
            {"body": "汀兰电子公告，中标。芷岸科技公告称，拟易主。股票明起停牌。枫桥纺织公告，分红。"},
            ["芷岸科技公告称，拟易主。股票明起停牌。"],
        ),
        ({"title": "早间要闻", "body": NUMBERED, "security_code": "600991"}, []),
        ({"title": "汀兰电子：重要提示", "body": "1、方案已通过。2、股票明起复牌。3、尚需审批。"}, []),
        ({"title": "汀兰精选：关于停牌的公告", "body": NUMBERED}, []),
        ({"title": "复牌一览", "body": "明日复牌：\n1、汀兰电子\n2、芷岸科技\n3、枫桥纺织"}, []),
    ],
    ids=[
        "numbered",
        "repeated title",
        "relays alone",
        "a filer's own",
        "one company's points",
        "a fund's name",
        "under a heading",
    ],
)
def test_a_round_up_is_cut_into_the_items_that_may_announce_something(fields, items):
    assert [fields["body"][start:end] for start, end in items_of(Document(**fields), WORDS)] == items
