"""Whatever stands in any field of any feed, a record is an announcement that can be stored, or is refused by name."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.announcements.announcement import Announcement, InvalidMessage
from monitor.announcements.feeds import doubt_about_code, is_translated, records_in, translate
from monitor.announcements.feeds.fields import OTHER_CODES, names_of
from monitor.announcements.feeds.table import FEEDS
from monitor.settings.feed_fields import FIELDS

AWKWARD = [
    "\ud83d",
    "\0",
    "600001",
    "000002,200002",
    "2026-03-09",
    "9999-12-31 23:59",
    "//",
    "nan",
    f"[0x{'f' * 5000}]",
]
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(AWKWARD)
KEYS = st.sampled_from(["stock_code", "short_name", "stock", "ann_type", "\ud83d"])
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3), max_leaves=5
)


@pytest.mark.parametrize("feed", FEEDS, ids=lambda feed: feed.source or "unnamed")
@settings(max_examples=60)
@given(data=st.data())
def test_a_record_is_storable_or_refused(feed, data):
    names = [OTHER_CODES, *(name.partition(".")[0] for field in FIELDS for name in names_of(field, {}, feed)[:4])]
    marks = dict.fromkeys(feed.marks[0].split("+"), "1") if feed.marks else {}
    fields = data.draw(st.dictionaries(st.sampled_from(names), VALUES | VALUES.map(json.dumps), max_size=5))
    try:
        parsed = Announcement.from_message(json.dumps({"title": "公告"} | marks | fields).encode())
    except InvalidMessage:
        return
    assert b"\\u0000" not in parsed.to_message().replace(b"\\\\", b"")
    assert parsed.revision != parsed.identity
    assert parsed.document.title == parsed.title


UNTIDY = [
    "",
    " ",
    "sh600001",
    "123001.SZ",
    "2528",
    "岚湖精机",
    "<em>岚湖</em>",
    "['岚湖']",
    "岚湖\ufffd",
    '{"title": "公告"}',
]


@settings(max_examples=500)
@given(st.dictionaries(st.sampled_from(FIELDS), st.sampled_from([*AWKWARD, *UNTIDY, None, 7]), max_size=3))
def test_only_a_record_that_translating_leaves_alone_is_spared_it(fields):
    record = {"title": "公告"} | fields
    if is_translated(record, {}):
        assert (translate(record, {}), records_in(record, {}), doubt_about_code(record, {})) == (record, None, None)


def test_a_tidy_record_is_spared_translating_unless_the_user_has_named_fields():
    record = {
        "id": "7",
        "title": "公告",
        "security_code": "605971",
        "short_name": "岚湖精机",
        "published": "2026-03-09",
    }
    assert [is_translated(record, {}), is_translated(record, {"url": ["id"]})] == [True, False]
