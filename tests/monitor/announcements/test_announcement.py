import json
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model import BEIJING
from monitor.announcements.announcement import FIELDS, MAX_JSON_DEPTH, MAX_TEXT_LENGTH, Announcement, InvalidMessage
from monitor.settings import MAX_MESSAGE_BYTES

any_text = st.text(st.characters() | st.sampled_from("\0\ud800\udfff停牌"), max_size=12)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | any_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(any_text, inner, max_size=3),
    max_leaves=5,
)


def parse(**record):
    return Announcement.from_message(json.dumps({"title": "停牌公告"} | record).encode())


def beijing(*parts):
    return datetime(*parts, tzinfo=BEIJING)


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    "written",
    ["2026-04-03", "2026/4/3", "2026.4.3", "20260403", 20260403, 20260403.0, "2026年4月3日", " ２０２６ 年 4 月 3 日 "],
)
def test_date_alone_stays_a_date(written):
    published = parse(published=written).published
    assert (published, type(published)) == (date(2026, 4, 3), date)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2026-04-03T09:31:00+08:00", beijing(2026, 4, 3, 9, 31)),
        ("2026-04-03 09:31:00", beijing(2026, 4, 3, 9, 31)),
        ("2026-04-03 09:31:00 +0900", beijing(2026, 4, 3, 8, 31)),
        ("2026-04-02T23:30:00Z", beijing(2026, 4, 3, 7, 30)),
        ("2026-04-03 3:05 PM", beijing(2026, 4, 3, 15, 5)),
        ("2026/4/3 星期五 下午 3:05:00", beijing(2026, 4, 3, 15, 5)),
        ("Thu, 02 Apr 2026 23:30:00 GMT", beijing(2026, 4, 3, 7, 30)),
        ("2026/4/3 9:31", beijing(2026, 4, 3, 9, 31)),
        ("2026年4月3日 9时31分05秒", beijing(2026, 4, 3, 9, 31, 5)),
        ("2026-04-03 18:34:11:530", beijing(2026, 4, 3, 18, 34, 11, 530_000)),
        ("2026-04-03T00:00:00.123456789", beijing(2026, 4, 3, 0, 0, 0, 123_456)),
        ("20260403093100", beijing(2026, 4, 3, 9, 31)),
        (202604030931, beijing(2026, 4, 3, 9, 31)),
        (1775145600000, beijing(2026, 4, 3)),
        ("1775145600250", beijing(2026, 4, 3, 0, 0, 0, 250_000)),
        (1775145600.5, beijing(2026, 4, 3)),
        ("2026030510", beijing(2026, 3, 5, 10)),
    ],
)
def test_time_becomes_beijing_time(written, expected):
    assert parse(published=written).published.isoformat() == expected.isoformat()


@pytest.mark.parametrize(
    "written",
    ["03/04/2026", "2026-02-30", "2026-04", "昨天", 46115, 0, True, [], "0001-01-01T00:00+09:00", "2026-04-03 25:05"],
)
def test_unreadable_time_is_kept_and_reported_but_never_guessed(written):
    announcement = parse(published=written)
    assert (announcement.published, announcement.extra) == (None, {"published": written})
    assert "published is ignored" in announcement.warning


def test_numbers_serve_as_ids_and_codes():
    announcement = parse(id=1225490393.0, security_code=2528)
    assert (announcement.id, announcement.security_code) == ("1225490393", "002528")
    assert announcement.revision == parse(id="1225490393", security_code="002528").revision


def test_empty_cells_of_pandas_are_absent_values():
    announcement = parse(body=float("nan"), security_code=float("nan"), size=float("inf"))
    assert (announcement.body, announcement.security_code, announcement.extra) == ("", None, {"size": None})


def test_identity_is_source_and_id():
    assert parse(id="1", source="a").identity == parse(id="1", source="a", body="更正").identity
    assert parse(id="1", source="a").identity != parse(id="1", source="b").identity
    assert parse(id="bc", source="a").identity != parse(id="c", source="ab").identity


@pytest.mark.parametrize("name", ["title", "body", "published", "security_code", "short_name", "url"])
def test_other_content_is_another_revision_and_without_an_id_another_announcement(name):
    assert parse(id="1", **{name: "20260403"}).revision != parse(id="1").revision
    assert parse(**{name: "20260403"}).id != parse().id


def test_unknown_fields_and_spelling_of_the_time_make_no_revision():
    first, second = parse(published="2026-04-03T01:00:00Z", crawl=1), parse(published="2026/4/3 9:00", crawl=2)
    assert (first.id, first.revision) == (second.id, second.revision)
    assert second.extra == {"crawl": 2}


def test_stored_keys_never_change():
    announcement = parse(id="1", source="feed", body="正文", published="2026-04-03")
    assert (announcement.identity.hex, announcement.revision.hex) == (
        "881c785361b69c910038810c37223b36",
        "53d3546aff53a31c99cef4836ba724dc",
    )


def test_overlong_id_is_hashed_and_kept():
    announcement = parse(id="x" * 6000)
    assert (len(announcement.id), announcement.extra["id"]) == (32, "x" * 6000)
    assert announcement.id != parse(id="x" * 6001).id


def test_nul_and_lone_surrogates_are_replaced_one_for_one():
    announcement = parse(title="停\0牌", body="甲\ud83d乙😀", **{"k\0": ["\udc00"]})
    assert (announcement.title, announcement.body) == ("停\ufffd牌", "甲\ufffd乙😀")
    assert announcement.extra == {"k\ufffd": ["\ufffd"]}


def test_input_at_the_limits_is_accepted():
    assert len(parse(title="", body="文" * MAX_TEXT_LENGTH, deep=nested(MAX_JSON_DEPTH - 1)).body) >= 2_000_000


@pytest.mark.parametrize(
    ("make", "reason", "cause"),
    [
        (lambda: None, "tombstone", "no value"),
        (lambda: b"", "not_json", "Expecting value"),
        (lambda: '{"title": "停牌"}'.encode("gb18030"), "not_text", "not UTF-8"),
        (lambda: b'"title"', "not_object", "found a string"),
        (lambda: b'{"title": " ", "body": null}', "no_text", "neither a title nor a body"),
        (lambda: b'{"title": ["a"]}', "bad_field", "title must be text, not an array"),
        (lambda: b'{"title": "a", "id": {}}', "bad_field", "id must be text"),
        (lambda: b'{"title": "a", "security_code": "%s"}' % (b"1" * 257), "bad_field", "limit of 256"),
        (lambda: b'{"title": "a", "n": %s}' % (b"1" * 5000), "not_json", "digits"),
        (lambda: b" " * (MAX_MESSAGE_BYTES + 1), "too_large", "limit of 33,554,432"),
        (lambda: b'{"title": "a", "body": "%s"}' % (b"a" * MAX_TEXT_LENGTH), "too_long", "limit of 4,000,000"),
        (lambda: json.dumps({"title": "a", "deep": nested(MAX_JSON_DEPTH)}).encode(), "too_deep", "limit of 64"),
        (lambda: b"[" * 1_000_000, "too_deep", "limit of 64"),
    ],
)
def test_what_is_not_an_announcement_is_refused_with_its_cause(make, reason, cause):
    with pytest.raises(InvalidMessage, match=cause) as refusal:
        Announcement.from_message(make())
    assert refusal.value.reason == reason


@given(
    st.binary(max_size=40) | st.dictionaries(st.sampled_from(FIELDS), any_json).map(lambda d: json.dumps(d).encode())
)
def test_any_message_is_parsed_or_refused(value):
    try:
        announcement = Announcement.from_message(value)
    except InvalidMessage as refusal:
        assert refusal.reason and str(refusal)
    else:
        assert announcement.id and (announcement.title + announcement.body).strip()


@given(
    st.fixed_dictionaries(
        {"body": any_text.map("文{}".format)},
        optional=dict.fromkeys(("id", "source", "title", "security_code", "url"), any_text)
        | {"published": any_json | st.datetimes().map(str) | st.dates().map(str), "unknown": any_json},
    )
)
def test_parsed_announcement_keeps_its_offsets_can_be_stored_and_survives_publishing(record):
    announcement = Announcement.from_record(record)
    assert all(new in (old, "\ufffd") for old, new in zip(record["body"], announcement.body, strict=True))
    sent = announcement.to_message()
    assert b"\\u0000" not in sent.replace(b"\\\\", b"")
    assert Announcement.from_message(sent) == announcement


@given(st.from_regex(r"\A[0-9]{4}[-/年]?[0-9]{1,2}[-/月]?[0-9]{1,2}[0-9T日时分Z:+. -]{0,16}\Z"))
def test_any_stamp_gives_a_date_a_beijing_time_or_a_warning(written):
    announcement = parse(published=written)
    assert (announcement.published is None) == (announcement.warning is not None)
    assert getattr(announcement.published, "tzinfo", BEIJING) == BEIJING
