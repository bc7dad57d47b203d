"""Files, models and schemas that do not know the four market types."""

import random

from model import Schema, fold
from model.schema import market_types
from model.text.passage import Passage
from model.training import Label, Notice, read_notices, write_notices
from model.training.alignment import align
from model.training.digests import among_names, as_item, digest_of
from model.training.written import written_notices

SCHEMA = Schema.load()
WARNED = Notice(title="关于被实施风险警示暨停牌的公告", events=[Label(type="suspension", evidence="停牌")])


def open_types(notice):
    example = align(Passage.of(notice.document), notice.events, SCHEMA, notice.unlabelled)
    return {SCHEMA.type_names[index] for index in example.open_types}


def test_a_file_without_market_labels_teaches_nothing_about_a_warning(tmp_path):
    call = Notice(title="提前赎回公告", events=[Label(type="early_redemption")])
    write_notices(tmp_path / "without.jsonl", [WARNED])
    write_notices(tmp_path / "with.jsonl", [WARNED, call])
    silent, labelled, _ = read_notices([tmp_path / "without.jsonl", tmp_path / "with.jsonl"], SCHEMA)
    assert (open_types(silent), open_types(labelled)) == ({"risk_warning", "risk_warning_lifted"}, set())


def test_an_older_model_watches_its_own_type_of_a_market_types_name():
    types = {name: one for name, one in SCHEMA.types.items() if name not in market_types() - {"risk_warning"}}
    older = Schema(roles=SCHEMA.roles, types=types, groups={"halts": SCHEMA.groups["halts"]})
    assert "risk_warning" in older.watched
    assert {label.type for notice in written_notices(older)[0] for label in notice.events} == set(types)


def test_a_made_up_round_up_still_holds_every_labelled_string():
    rng = random.Random(0)
    items = [item for notice in written_notices(SCHEMA)[0] if (item := as_item(notice)) and item.events]
    made = [digest_of(rng.sample(items, 3), rng) for _ in range(40)] + [among_names(i, rng, []) for i in items[:40]]
    for notice in made:
        strings = [form for label in notice.events for forms in label.arguments.values() for form in forms]
        assert strings
        assert [form for form in strings if fold(form) not in fold(notice.body)] == []
