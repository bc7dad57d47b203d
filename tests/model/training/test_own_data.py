"""A user's schema, and labelled files in other tools' formats."""

import json
from pathlib import Path

import pytest

from model import DEFAULT_MODEL, DataError, Schema
from model.training import read_notices, read_training_data, schema_for

EXAMPLES = Path(__file__).parents[3] / "examples"
PLEDGES = schema_for(EXAMPLES / "pledges/schema.toml", None)
TEXT = "岑远质押300万股给汀州银行，又质押500万股给澄江信托和汀州银行。"
EXPECTED = [
    {"pledgor": ["岑远"], "pledged_shares": ["300万股"], "pledgee": ["汀州银行"]},
    {"pledgor": ["岑远"], "pledged_shares": ["500万股"], "pledgee": ["澄江信托", "汀州银行"]},
]


def span(number, label, text, after=0):
    start = TEXT.index(text, after)
    return {"id": number, "label": label, "start_offset": start, "end_offset": start + len(text)}


def duee_event(*arguments):
    given = [{"role": role, "argument": value} for role, value in arguments]
    return {"event_type": "股份质押", "trigger": "质押", "arguments": given}


OURS = {"body": TEXT, "events": [{"type": "share_pledge", "arguments": arguments} for arguments in EXPECTED]}
DUEE = {
    "text": TEXT,
    "event_list": [
        duee_event(("出质人", "岑远"), ("质押股数", "300万股"), ("质权人", "汀州银行")),
        duee_event(("出质人", "岑远"), ("质押股数", "500万股"), ("质权人", "澄江信托"), ("质权人", "汀州银行")),
    ],
}
DOCCANO = {
    "id": 7,
    "text": TEXT,
    "entities": [
        span(1, "share_pledge", "质押"),
        span(2, "share_pledge", "又质押"),
        span(3, "出质人", "岑远"),
        span(4, "Pledged_Shares", "300万股"),
        span(5, "pledged_shares", "500万股"),
        span(6, "机构", "汀州银行"),
        span(7, "pledgee", "澄江信托"),
    ],
    "relations": [
        {"from_id": start, "to_id": end, "type": kind}
        for start, end, kind in [(1, 4, "of"), (5, 2, "of"), (1, 6, "质权人"), (2, 7, "of"), (2, 6, "质权人")]
    ],
}


@pytest.fixture
def saved(tmp_path):
    def saved(*rows, as_array=False):
        lines = [row if isinstance(row, str) else json.dumps(row, ensure_ascii=False) for row in rows]
        (tmp_path / "in.json").write_text(json.dumps(rows, indent=1) if as_array else "\n".join(lines), "utf-8")
        return [tmp_path / "in.json"]

    return saved


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize("row", [OURS, DUEE, DOCCANO], ids=["ours", "duee", "doccano"])
def test_every_format_gives_the_same_events(saved, row, as_array):
    doubts = []
    (notice,) = read_notices(saved(row, as_array=as_array), PLEDGES, doubts.append)
    assert (notice.body, [label.arguments for label in notice.events], doubts) == (TEXT, EXPECTED, [])


def test_chfinann_is_read_with_its_date_and_without_its_empty_slots(saved):
    record = [0, "EquityPledge", {"EquityHolder": "岑远", "PledgedShares": "300万股", "EndDate": None}]
    row = ["SZ002991_2027-03-08_1", {"sentences": ["质押公告", TEXT], "recguid_eventname_eventdict_list": [record]}]
    (notice,) = read_notices(saved(row, as_array=True), schema_for(EXAMPLES / "chfinann.toml", None))
    assert (notice.body, str(notice.published)) == (f"质押公告\n{TEXT}", "2027-03-08")
    assert notice.events[0].arguments == {"EquityHolder": ["岑远"], "PledgedShares": ["300万股"]}


def test_doccano_without_relations_has_one_event_however_often_it_is_marked(saved):
    row = {"text": TEXT, "label": [[2, 4, "股份质押"], [15, 18, "股份质押"], [4, 9, "质押股数"]]}
    notice, unlabelled = read_notices(saved(row, {"text": TEXT, "label": []}), PLEDGES)
    assert [(label.evidence, label.arguments) for label in notice.events] == [("质押", {"pledged_shares": ["300万股"]})]
    assert unlabelled.events == []


def test_every_fault_is_named_with_its_row(saved):
    rows = [
        OURS,
        {"text": TEXT, "event_list": [{"event_type": "回购"}, duee_event(("价格", "3元"))]},
        '{"text": ',
        {"text": TEXT, "label": [[30, 99, "股份质押"]]},
        {"text": TEXT, "label": [[0, 2, "出质人"]]},
        DOCCANO | {"relations": [{"from_id": 3, "to_id": 4}]},
        {"text": TEXT, "event_list": [{"trigger": "质押"}]},
        "7",
    ]
    with pytest.raises(DataError) as raised:
        read_notices(saved(*rows), PLEDGES)
    assert [line.partition("in.json:")[2] for line in str(raised.value).splitlines()] == [
        "2: unknown event type '回购'; a --schema file can declare it",
        "2: unknown role '价格' of share_pledge",
        "3: not JSON: Expecting value at column 10",
        "4: the span 30-99 is not within the text",
        "5: the label '出质人' is neither an event type nor a role of an event in this text",
        "6: the relation from 3 to 4 must tie an event to a value",
        "7: event_list.0.event_type: Field required",
        "8: Input should be a valid dictionary or instance of Notice",
    ]


@pytest.mark.parametrize(
    ("events", "doubt"),
    [
        ([{"evidence": "解押"}], "the evidence of share_pledge, '解押', is not in the text"),
        ([{"arguments": {"pledgor": "岑近"}}], "pledgor '岑近' is not in the text"),
        ([{"arguments": {"pledged_shares": ["300万股", "500万股"]}}], "pledged_shares has different values"),
        ([{}, {}], "two share_pledge events differ in no anchor (pledged_shares)"),
    ],
)
def test_doubtful_labels_are_named_and_kept(saved, events, doubt):
    doubts = []
    row = {"body": TEXT, "events": [{"type": "share_pledge"} | event for event in events]}
    assert len(read_notices(saved(OURS, row), PLEDGES, doubts.append)) == 2
    assert [f"in.json:2: {doubt}" in line for line in doubts] == [True]


def test_an_empty_file_is_refused(saved):
    with pytest.raises(DataError, match="is empty"):
        read_notices(saved(), PLEDGES)


def test_a_type_without_examples_is_named(saved):
    doubts = []
    read_training_data(saved({"text": "甲"}, {"text": "乙"}), [], PLEDGES, doubts.append)
    assert doubts == ["no notice to learn from has the type share_pledge"]


def test_the_tutorials_notices_are_sound():
    doubts = []
    assert len(read_notices([EXAMPLES / "pledges/labelled.jsonl"], PLEDGES, doubts.append)) == 50
    assert doubts == []


def test_a_schema_adds_to_the_model_that_it_starts_from():
    default, grown = Schema.load(), schema_for(EXAMPLES / "pledges/schema.toml", DEFAULT_MODEL)
    assert grown.type_names == [*default.type_names, "share_pledge"]
    assert grown.role_names == [*default.role_names, "pledgor", "pledgee", "pledged_shares", "pledge_end"]
    assert (grown.watched, PLEDGES.watched) == (default.watched | {"share_pledge"}, {"share_pledge"})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[roles]", "[roles", "line 3"),
        ('kind = "date"', 'kind = "day"', "roles.pledge_end.kind: Input should be 'name'"),
        ("pledgor = ", "holder = ", "undeclared roles: pledgor"),
        ('anchors = ["pledged_shares"]', 'anchors = ["pledgee"]', "an anchor that holds several values"),
        ("anchors = ", "anchor = ", "share_pledge.anchor: Extra inputs"),
        ("types.share_pledge", 'types."质押"', "must be up to 63 Latin letters"),
        ("types.share_pledge", "types.all", "all names a group"),
        ("[roles]", '[roles]\nterm = { chinese = "条款", kind = "name" }', "SQL column that holds one duration"),
    ],
)
def test_a_bad_schema_is_refused_with_its_cause(tmp_path, old, new, cause):
    text = (EXAMPLES / "pledges/schema.toml").read_text("utf-8").replace(old, new)
    (tmp_path / "own.toml").write_text(text, "gb18030")
    with pytest.raises(DataError, match=f"own.toml: .*{cause}"):
        schema_for(tmp_path / "own.toml", None)
