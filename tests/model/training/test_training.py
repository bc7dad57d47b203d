import json
import random
from itertools import islice

import pytest

from model import DataError, Extractor, ModelError, Schema
from model.network.config import Variant
from model.runtime.folder import WEIGHTS_FILE
from model.text.dates import DateReader
from model.text.folding import fold
from model.text.passage import Passage
from model.training.alignment import align
from model.training.files import read_notices
from model.training.metrics import score
from model.training.swaps import disguise
from model.training.written import WRITTEN_NOTICES
from tests.model.tiny import NOTICES, notice, train

SCHEMA = Schema.load()


def test_a_tiny_model_learns_a_small_set(tiny_model):
    results = Extractor.load(tiny_model).extract(notice.document for notice in NOTICES)
    report = score(NOTICES, [result.events for result in results], SCHEMA)
    assert report.errors == []


def test_an_interrupted_run_ends_with_the_same_weights_as_a_whole_one(tiny_config, tmp_path):
    plan = {"rounds": 3, "round_size": 10}
    list(train(tiny_config, tmp_path / "whole", **plan).run())
    list(islice(train(tiny_config, tmp_path / "parts", **plan).run(), 1))
    assert [progress.round for progress in train(tiny_config, tmp_path / "parts", **plan).run()] == [2, 3]
    assert (tmp_path / "parts" / WEIGHTS_FILE).read_bytes() == (tmp_path / "whole" / WEIGHTS_FILE).read_bytes()


def test_a_run_is_not_resumed_with_other_options(tiny_config, tmp_path):
    list(train(tiny_config, tmp_path, rounds=1, round_size=5).run())
    with pytest.raises(ModelError, match="another seed"):
        train(tiny_config, tmp_path, rounds=1, round_size=5, seed=1)


def test_a_finished_model_is_not_overwritten(tiny_config, tmp_path):
    (tmp_path / WEIGHTS_FILE).touch()
    with pytest.raises(ModelError, match="overwrite"):
        train(tiny_config, tmp_path)


@pytest.mark.parametrize("variant", [Variant.DLEMC, Variant.DLEMC_P, Variant.BERT_P])
def test_the_papers_variants_train_and_load(tiny_config, tmp_path, variant):
    config = tiny_config.model_copy(update={"variant": variant})
    list(train(config, tmp_path, rounds=8, round_size=30).run())
    suspension, ordinary = Extractor.load(tmp_path).extract([NOTICES[0].document, NOTICES[-1].document])
    assert [(e.type, e.value("security_code")) for e in suspension.events] == [("suspension", "600991")]
    assert ordinary.events == ()


def test_labels_are_not_found_inside_other_words():
    roles = {"company": "汀兰电子股份有限公司", "short_name": "汀兰电子", "term": "5年", "effective_date": "明"}
    labelled = notice(
        "汀兰电子：明起上市", "汀兰电子股份有限公司说明：2025年发行，期限5年。", ("listing", "明起上市", roles)
    )
    passage = Passage.of(labelled.document)
    found = [passage.text[m.start : m.end + 1] for m in sorted(align(passage, labelled.events, SCHEMA).mentions)]
    assert found == ["汀兰电子:", "明起", "汀兰电子股份有限公司说", "5年。"]


def test_swapped_notices_keep_true_labels():
    rng = random.Random(1)
    changed = 0
    for original in read_notices([WRITTEN_NOTICES / "halts.jsonl"], SCHEMA):
        swapped = disguise(original, rng, [])
        changed += swapped.body != original.body
        text = fold(swapped.title + swapped.body)
        for label in swapped.events:
            assert all(fold(form) in text for forms in label.arguments.values() for form in forms)
            days = {DateReader(swapped.document.day).day(fold(f)) for f in label.arguments.get("effective_date", [])}
            assert days <= {label.on, None}
    assert changed > 250


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{", "not JSON"),
        ('{"title": "停牌"}', "events: Field required"),
        ('{"events": []}', "neither a title nor a body"),
        ('{"title": "停牌", "events": [{"type": "halt"}]}', "unknown event type 'halt'"),
        ('{"title": "停牌", "events": [{"type": "suspension", "arguments": {"day": ["1"]}}]}', "unknown role 'day'"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(tmp_path, row, cause):
    path = tmp_path / "labelled.jsonl"
    path.write_text(NOTICES[0].model_dump_json() + "\n" + row, encoding="utf-8")
    with pytest.raises(DataError, match=f"labelled.jsonl:2: .*{cause}"):
        read_notices([path], SCHEMA)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_labelled_files_from_notepad_read_the_same(tmp_path, encoding):
    lines = [json.dumps(notice.model_dump(mode="json"), ensure_ascii=False) for notice in NOTICES]
    (tmp_path / "saved.jsonl").write_bytes("\r\n".join(lines).encode(encoding))
    assert [n.model_dump() for n in read_notices([tmp_path / "saved.jsonl"], SCHEMA)] == [
        n.model_dump() for n in NOTICES
    ]
