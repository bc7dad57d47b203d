import random
from collections import Counter
from datetime import date
from typing import Any

import pytest

from model.training.generator import Issuer, generate, invent_issuer
from model.training.generator.grammar import rules
from model.training.generator.render import Renderer
from model.training.generator.rows import compose
from model.training.generator.scene import TYPES, Scene
from model.training.generator.spellings import spell_date
from model.training.generator.stories import Story, stage
from model.training.generator.syntax import parse

Row = dict[str, Any]


@pytest.fixture(scope="module")
def rows() -> list[Row]:
    rng = random.Random(0)
    return [generate(rng, held_out=index % 5 == 0) for index in range(3000)]


def told(wording: str, types: str, kinds: str = "share") -> Scene:
    scene, scope = stage(random.Random(1), Story(types, kinds), ())
    Renderer(scene, held_out=False).render(parse(wording), scope)
    return scene


def test_same_seed_gives_same_rows() -> None:
    first, second = random.Random(7), random.Random(7)
    assert [generate(first) for _ in range(200)] == [generate(second) for _ in range(200)]


def test_every_labelled_string_and_evidence_occurs_in_the_text(rows: list[Row]) -> None:
    for row in rows:
        for event in row["events"]:
            for string in [event["evidence"], *(form for forms in event["arguments"].values() for form in forms)]:
                assert string and (string in row["title"] or string in row["body"]), row


def test_all_types_and_roles_are_well_covered(rows: list[Row]) -> None:
    events = [event for row in rows for event in row["events"]]
    types = Counter(event["type"] for event in events)
    roles = Counter(role for event in events for role in event["arguments"])
    assert types.keys() == set(TYPES.values()) and len(types) == 11
    assert len(roles) == 22
    assert min(types.values()) > 100 and min(roles.values()) > 15


def test_about_a_quarter_of_the_rows_have_no_event(rows: list[Row]) -> None:
    assert 0.2 < sum(not row["events"] for row in rows) / len(rows) < 0.3


def test_the_masters_are_all_events_of_one_type(rows: list[Row]) -> None:
    for events in filter(None, (row["events"] for row in rows)):
        (leading,) = {event["type"] for event in events if event["master"]}
        assert all(event["master"] for event in events if event["type"] == leading)


def test_on_is_the_stated_day_or_for_an_intraday_event_the_day_of_publication(rows: list[Row]) -> None:
    for row in rows:
        for event in row["events"]:
            forms = event["arguments"].get("effective_date", [])
            if not forms and event["on"]:
                assert event["on"] == row["published"] and event["type"] in ("temporary_halt", "resumption")
            for form in forms:
                day = date.fromisoformat(event["on"])
                if form[0].isdigit() and "月" in form:
                    spelt = {spell_date(random.Random(), day, style) for style in ("plain", "padded")}
                    assert any(full.endswith(form) for full in spelt)


@pytest.mark.parametrize("mode", ["past", "risk", "cond", "plan", "deny"])
def test_an_announcing_clause_in_another_mode_is_no_event(mode: str) -> None:
    assert told("<say>", "susp").events()
    assert not told(f"<{mode} say>", "susp").events()


def test_an_unaffected_security_stays_out_of_the_labels() -> None:
    scene = told("<sibling:{short}{code}>«{short}付息»", "coupon", "bond")
    (event,) = scene.events()
    assert event["arguments"] == {"short_name": [scene.securities[0].short_name]}


def test_held_out_wordings_never_appear_in_training_rows() -> None:
    rng = random.Random(3)
    held_out = {wording.source for rule in rules().values() for wording in rule.wordings if wording.held_out}
    assert len(held_out) > 15
    for _ in range(1500):
        assert held_out.isdisjoint(wording.source for wording in compose(rng, (), held_out=False)[1])
    for _ in range(100):
        assert not held_out.isdisjoint(wording.source for wording in compose(rng, (), held_out=True)[1])


def test_given_issuers_are_written_about() -> None:
    rng = random.Random(5)
    issuer = Issuer("600999", "甲乙科技", "北京甲乙科技股份有限公司")
    assert sum(issuer.company in generate(rng, [issuer])["body"] for _ in range(200)) > 20


def test_invented_issuers_vary() -> None:
    rng = random.Random(5)
    assert len({invent_issuer(rng).company for _ in range(200)}) > 195


@pytest.mark.parametrize("wording", ["(甲|乙", "«停牌", "甲|乙", "{short", "<each:{short}"])
def test_a_wording_with_unmatched_brackets_is_refused(wording: str) -> None:
    with pytest.raises(ValueError, match="in wording"):
        parse(wording)
