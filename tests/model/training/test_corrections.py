"""A person's correction becomes a label only as far as the text bears it out."""

from dataclasses import replace
from datetime import date

import pytest

from model import Argument, DataError, Document, Event, Schema, Span
from model.training import Correction, corrected_notice, read_notices

SCHEMA = Schema.load()


def text(body):
    return Document(id="n", title="公告", body=body, published=date(2026, 3, 9))


def found(body, evidence, kind="suspension", confidence=0.95, **roles):
    """Each role is its spelling and its value."""

    def span(words):
        return Span("body", body.index(words), body.index(words) + len(words))

    arguments = {role: Argument(words, value, (span(words),)) for role, (words, value) in roles.items()}
    return Event(kind, True, confidence, span(evidence), arguments)


def decided(kind="suspension", **values):
    return Event(kind, True, 1.0, Span("title", 0, 0), {role: Argument(one, one) for role, one in values.items()})


def correct(body, read, right, is_named=True):
    replaced = {role: {read.value(role)} for role in {*read.arguments, *right.arguments}} | {"type": {read.type}}
    return corrected_notice(text(body), [read], [Correction(read, right, replaced, is_named)], SCHEMA)


@pytest.mark.parametrize("spelling", ["2026年3月10日", "3月10日", "明日", "二〇二六年三月十日"])
def test_corrected_day_takes_the_spelling_of_the_text(spelling):
    body = f"3月6日董事会决定申请，股票自{spelling}起停牌。"
    read = found(body, "3月6日董事会决定申请", effective_date=("3月6日", "2026-03-06"))
    notice, left_out = correct(body, read, decided(effective_date="2026-03-10"))
    (label,) = notice.events
    assert (label.arguments, label.on, left_out) == ({"effective_date": [spelling]}, date(2026, 3, 10), [])
    assert label.evidence == f"股票自{spelling}起停牌"


@pytest.mark.parametrize("ending", ["。", "，3月10日复牌。", "。董事会2026年3月10日"])
def test_day_that_the_text_lacks_or_has_by_chance_leaves_the_type_unlabelled(ending):
    body = f"股票自3月11日起停牌{ending}"
    read = found(body, "股票自3月11日起停牌", effective_date=("3月11日", "2026-03-11"))
    notice, left_out = correct(body, read, decided(effective_date="2026-03-10"))
    assert (notice.events, notice.unlabelled) == ([], {"suspension"})
    assert left_out == ["its suspension: the text does not give 2026-03-10 as its effective_date"]


def test_value_that_a_person_knows_from_elsewhere_leaves_a_true_reading_as_it_is():
    body = "岚湖精机停牌"
    read = found(body, body, short_name=("岚湖精机", "岚湖精机"))
    right = decided(short_name="岚湖精机", security_code="605971", effective_date="2026-03-10")
    notice, left_out = correct(body, read, right)
    assert [(label.arguments, label.on) for label in notice.events] == [({"short_name": ["岚湖精机"]}, None)]
    assert left_out == []


@pytest.mark.parametrize(("is_named", "roles"), [(True, ["effective_date"]), (False, [])])
def test_missing_role_is_filled_only_in_the_notice_that_the_person_picked(is_named, roles):
    body = "股票自3月2日起停牌。现继续停牌。"
    notice, _ = correct(body, found(body, "现继续停牌"), decided(effective_date="2026-03-02"), is_named)
    assert list(notice.events[0].arguments) == roles


def test_right_code_takes_the_wrong_securitys_name_with_it():
    body = "岚湖精机（605971）的子公司（003947）停牌。"
    read = found(body, "停牌", security_code=("605971", "605971"), short_name=("岚湖精机", "岚湖精机"))
    assert correct(body, read, decided(security_code="003947")).notice.events[0].arguments == {
        "security_code": ["003947"]
    }


def test_end_from_elsewhere_does_not_unlabel_the_length_alone():
    body = "股票停牌一天。"
    read = found(body, "股票停牌一天", duration=("一天", "P1D"))
    assert correct(body, read, decided(until="2026-03-12T00:00:00+08:00")).notice.unlabelled == {"suspension"}


def test_type_that_the_text_does_not_name_leaves_both_types_unlabelled():
    notice, _ = correct("股票停牌。", found("股票停牌。", "股票停牌"), decided("resumption"))
    assert (notice.events, notice.unlabelled) == ([], {"suspension", "resumption"})


@pytest.mark.parametrize(
    ("body", "day", "confidence", "is_taught"),
    [
        ("如股价继续上涨，股票将于3月10日停牌", 10, 0.95, True),
        ("股票已于3月2日停牌", 2, 0.95, True),
        ("股票停牌", None, 0.6, True),
        ("股票停牌", None, 0.95, False),
        ("据悉股票将于3月10日停牌", 10, 0.6, False),
    ],
)
def test_rejection_is_taught_unless_the_text_seems_to_say_it(body, day, confidence, is_taught):
    roles = {"effective_date": (f"3月{day}日", f"2026-03-{day:02}")} if day else {}
    read = found(body, body[body.index("股票") :], confidence=confidence, **roles)
    notice, left_out = corrected_notice(text(body), [read], [Correction(read, None)], SCHEMA)
    assert (notice.events, not notice.unlabelled, not left_out) == ([], is_taught, is_taught)


def test_round_up_loses_only_the_misread_event_or_is_left_out_whole():
    body = "605971停牌。003947停牌。"
    first, second = (found(body, f"{code}停牌", security_code=(code, code)) for code in ("605971", "003947"))
    events = [first, replace(second, master=False)]
    notice, _ = corrected_notice(text(body), events, [Correction(first, None, is_misread=True)], SCHEMA)
    assert [(label.evidence, label.master) for label in notice.events] == [("003947停牌", True)]
    notice, left_out = corrected_notice(text(body), events, [Correction(first, None)], SCHEMA)
    assert notice is None and left_out[-1].startswith("the whole notice")


@pytest.mark.parametrize(
    ("body", "evidence", "unlabelled"),
    [
        ("关于复牌的说明", ["关于复牌的说明"], set()),
        ("股票3月11日复牌。", [], {"resumption"}),
        ("一切照常。", None, None),
    ],
)
def test_added_event_needs_its_word_and_no_other_date(body, evidence, unlabelled):
    added = Correction(None, decided("resumption", effective_date="2026-03-10"))
    notice, _ = corrected_notice(text(body), [], [added], SCHEMA)
    assert (notice and [label.evidence for label in notice.events], notice and notice.unlabelled) == (
        evidence,
        unlabelled,
    )


def test_notice_with_a_type_that_the_model_lacks_is_left_out():
    read = found("股份质押", "股份质押", "pledge")
    assert corrected_notice(text("股份质押"), [read], [Correction(read, None)], SCHEMA) == (
        None,
        ["the whole notice: the model has no type pledge"],
    )


def test_row_names_its_unlabelled_types_in_either_language_and_a_misspelt_one_is_an_error(tmp_path):
    file = tmp_path / "rows.jsonl"
    file.write_text('{"title": "公告", "events": [], "unlabelled": ["停牌"]}', encoding="utf-8")
    assert read_notices([file], SCHEMA)[0].unlabelled == {"suspension"}
    file.write_text('{"title": "公告", "events": [], "unlabelled": ["suspend"]}', encoding="utf-8")
    with pytest.raises(DataError, match="unknown event type 'suspend' in unlabelled"):
        read_notices([file], SCHEMA)
