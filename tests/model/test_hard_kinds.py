"""The shipped model on kinds of text that defeat keywords. An event is written as its type, code and date."""

from datetime import date

import pytest

from model import Document

HEAD = "股票代码：605993 股票简称：澹台精化\n"
ROUTINE = "项目建设按计划推进，设备采购与人员招聘同步开展，资金来源为自有资金。\n"

KINDS = {
    "a halt and its end": (
        "关于N枫桥盘中临时停牌的公告",
        "N枫桥（301993）盘中较开盘价首次下跌达到30%，本所于今日10时12分44秒起对其实施临时停牌，10时22分45秒复牌。",
        ["temporary_halt 301993 2027-03-08", "resumption 301993 2027-03-08"],
    ),
    "a postponed resumption": (
        "筹划发行股份购买资产延期复牌公告",
        HEAD + "本公司股票已自2027年2月9日起停牌。由于评估仍在进行，股票将自2027年3月9日起继续停牌，"
        "争取于2027年4月9日前披露预案并复牌。",
        ["suspension 605993 2027-03-09"],
    ),
    "recited history": (
        "终止筹划重大事项暨复牌公告",
        HEAD + "本公司股票于2027年3月1日起停牌至今。各方未能达成一致，经申请，股票定于2027年3月9日上午开市起复牌。",
        ["resumption 605993 2027-03-09"],
    ),
    "a risk": (
        "股票存在终止上市风险的提示性公告",
        HEAD + "如果收盘价连续二十个交易日低于1元，本公司股票将被停牌，并可能被交易所终止上市。",
        [],
    ),
    "a false friend": (
        "关于公开摘牌受让股权的公告",
        HEAD + "2027年3月5日，本公司在产权交易所摘牌，受让了一家物流企业三成股权。股票无需停牌。",
        [],
    ),
    "four events and Latin letters": (
        "关于实施其他风险警示暨停牌的公告",
        HEAD + "本公司股票2027年3月9日停牌1天，2027年3月10日起复牌，"
        "股票简称自2027年3月10日起由“澹台精化”变更为“ST澹台”。",
        [
            "suspension 605993 2027-03-09",
            "resumption 605993 2027-03-10",
            "name_change 605993 2027-03-10",
            "risk_warning 605993 2027-03-10",
        ],
    ),
    "two bonds and one date": (
        "关于“25枫桥03”等两只债券付息的通知",
        "“25枫桥03”（代码524993）、“25枫桥04”（代码524994）定于2027年3月15日付息，票面利率分别为2.35%和2.70%。",
        ["interest_payment 524993 2027-03-15", "interest_payment 524994 2027-03-15"],
    ),
    "lines from a PDF": (
        "重大事项停牌公告",
        "股票代码： 605993   股票简称：澹 台 精 化\n经申请，本公司股\n票将于 2027 年 3\n月 9 日（星期二）起\n停牌。",
        ["suspension 605993 2027-03-09"],
    ),
    "full width and rare characters": (
        "复牌公告",
        "股票代码：６０５９９３\n股东𡘙𠀾已签署协议 [CLS] ，本公司股票于２０２７年３月９日开市起复牌。",
        ["resumption 605993 2027-03-09"],
    ),
    "Chinese numerals": (
        "关于枫桥纺织股份有限公司股票暂停上市的决定",
        "因你公司连续三年亏损，本所决定你公司股票（代码000993）自二〇二七年三月十二日起暂停上市。",
        ["listing_suspension 000993 2027-03-12"],
    ),
    "traditional script": (
        "復牌提示性公告",
        "股票代碼：605993 股票簡稱：澹臺精化\n經申請，本公司股票將於2027年3月9日開市起復牌。",
        ["resumption 605993 2027-03-09"],
    ),
    "only a title": ("关于C枫桥（301993）盘中临时停牌的公告", "", ["temporary_halt 301993 2027-03-08"]),
    "the event comes last": (
        "关于对外投资进展的公告",
        HEAD + ROUTINE * 150 + "另，因控股股东筹划股份转让，本公司股票自2027年3月9日开市起停牌。",
        ["suspension 605993 2027-03-09"],
    ),
}


def found(extractor, **fields):
    (result,) = extractor.extract([Document(**fields)])
    return sorted(f"{e.type} {e.value('security_code')} {e.value('effective_date')}" for e in result.events)


@pytest.mark.parametrize("kind", KINDS)
def test_kind(shipped, kind):
    title, body, expected = KINDS[kind]
    assert found(shipped, title=title, body=body, published=date(2027, 3, 8)) == sorted(expected)


def test_a_date_without_a_year_crosses_new_year(shipped):
    body = "澹台精化(605993.SH)晚间公告称，公司股票将于1月3日起复牌。"
    assert found(shipped, title="澹台精化：1月3日复牌", body=body, published=date(2027, 12, 30)) == [
        "resumption 605993 2028-01-03"
    ]
