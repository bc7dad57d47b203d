from datetime import date

import pytest

from model import Argument, Event, SecurityKind, Span, read_code
from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Extracted
from monitor.book.directory import Directory, Known, Reference, Role
from monitor.book.sightings import earliest, namings_of, sightings_in

DAY = date(2026, 3, 6)


def directory_of(*rows):
    """Each row is a code, a name, and perhaps the year from which it is known."""
    known = Directory({}, {"830009": "920009"})
    for code, name, *year in rows:
        known.learn(dict.fromkeys(namings_of(read_code(code), name), Known(date(*year or [2020], 1, 1))))
    return known


def found(directory, name, year=2026, **more):
    security = directory.find(Reference(name=name, **more), date(year, 6, 1))
    return security and security.code


@pytest.mark.parametrize(
    ("listed", "written"),
    [
        ("*ST岚湖", "st岚湖"),
        ("岚湖退", "退市岚湖"),
        ("岚湖科技-U", "岚湖科技"),
        ("岚湖科技", "n岚湖科技"),
        ("XD岚湖科", "岚湖科技"),
        ("岚  湖Ａ", "岚湖"),
    ],
)
def test_marks_make_no_other_name(listed, written):
    assert found(directory_of(("600001", listed), ("600002", "岚湖科学院")), written) == "600001"


def test_name_that_fits_two_securities_is_not_guessed():
    directory = directory_of(("600001", "ST岚湖"), ("000002", "岚湖退"), ("600003", "沅舟精工"), ("600004", "沅舟精密"))
    assert [found(directory, name) for name in ("岚湖", "st岚湖", "xd沅舟精", "沅舟精工")] == [
        None,
        "600001",
        None,
        "600003",
    ]


def test_name_goes_with_the_security_that_bore_it_on_the_day():
    directory = directory_of(("600001", "岚湖科技", 2015), ("600001", "栖川智能", 2019), ("000002", "岚湖科技", 2022))
    assert [found(directory, "岚湖科技", year) for year in (2010, 2020, 2023)] == ["600001", "600001", "000002"]


def test_name_is_not_used_for_another_kind_or_market():
    directory = directory_of(("600001", "岚湖银行"), ("900001", "岚湖B股"), ("830009", "荻港精工"))
    assert found(directory, "岚湖银行", kind=SecurityKind.PREFERRED) is None
    assert found(directory, "岚湖银行", market="HKEX") is None
    assert [found(directory, name) for name in ("岚湖b", "荻港精工")] == ["900001", "920009"]
    directory = directory_of(("600001", "岚湖银行"), ("09001", "岚湖银行"))
    assert [found(directory, "岚湖银行", market=market) for market in (None, "HKEX", "US")] == ["600001", "09001", None]


def test_code_without_an_exchange_joins_the_only_known_security_with_its_digits():
    def exchange(*rows):
        return directory_of(*rows).find(Reference(read_code("127003")), DAY).exchange

    bond, convertible = ("127003.SH", "21望岭债"), ("127003.SZ", "浦原转债")
    assert [exchange(), exchange(bond), exchange(convertible), exchange(bond, convertible)] == [
        None,
        "SSE",
        "SZSE",
        None,
    ]


def learned(body, events=(), **feed):
    announcement = Announcement.from_record({"title": "公告", "body": body, **feed})
    return Directory(earliest(sightings_in(Extracted(announcement, "v", events), DAY)), {})


def event_in(body, kind="suspension", **roles):
    spans = {role: Span("body", body.index(text), body.index(text) + len(text)) for role, text in roles.items()}
    arguments = {role: Argument(text, text, (spans[role],)) for role, text in roles.items()}
    return Event(kind, True, 0.9, Span("body", 0, len(body)), arguments)


def test_header_gives_names_and_a_convertibles_issuer():
    directory = learned(
        "证券代码：600001 证券简称：岚湖科技公告编号：2026-001\n转债代码：113001  转债简称：岚湖转债\n董事会决议。"
    )
    assert [found(directory, name) for name in ("岚湖科技", "岚湖转债")] == ["600001", "113001"]
    share, convertible = map(read_code, ("600001", "113001"))
    assert (directory.relatives_of(share), directory.relatives_of(convertible)) == ({convertible}, {share})


def test_renaming_gives_the_new_name_and_the_company():
    body = "岚湖科技（600001）：岚湖科技股份有限公司的简称变更为栖川智能。"
    roles = {"short_name": "岚湖科技", "company": "岚湖科技股份有限公司", "new_short_name": "栖川智能"}
    directory = learned(body, [event_in(body, "name_change", security_code="600001", **roles)], security_code="600001")
    assert [found(directory, name) for name in ("岚湖科技", "栖川智能")] == ["600001", "600001"]
    assert found(directory, "岚湖科技股份有限公司", role=Role.COMPANY) == "600001"


def test_doubtful_pairs_are_not_learned():
    body = "沅舟精工明日停牌。另据报道，多家公司今日发布了业绩预告，其中有岚湖科技（600001）。"
    assert found(learned(body, [event_in(body, security_code="600001", short_name="沅舟精工")]), "沅舟精工") is None
    assert found(learned("正文", security_code="113001", short_name="岚湖科技"), "岚湖科技") is None
