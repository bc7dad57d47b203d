import random
from pathlib import Path

import pytest
import torch

from model import DEFAULT_MODEL, DataError, Document, Extractor, Schema
from model.runtime.folder import write_weights
from model.training import Plan, open_training

PLEDGES = Path(__file__).parents[3] / "examples/pledges"
HALT = Document(title="停复牌公告", body="证券代码：600991。本公司股票于2027年3月9日停牌一天，2027年3月10日起复牌。")


def opened(folder, plan=None, **options):
    files, schema = [PLEDGES / "labelled.jsonl"], PLEDGES / "schema.toml"
    return open_training(files, folder, plan or Plan(), schema_file=schema, **options)


def test_a_model_grown_by_a_type_begins_where_the_old_one_was(unscreened, tmp_path):
    write_weights(tmp_path, opened(tmp_path, start_from=DEFAULT_MODEL).network)
    (before,), (after,) = (model.extract([HALT]) for model in (unscreened, Extractor.load(tmp_path, device="cpu")))
    assert [event.type for event in before.events] == ["suspension", "resumption"]
    assert [event.arguments for event in after.events] == [event.arguments for event in before.events]


def test_only_what_was_inherited_is_pulled_back(tmp_path):
    training = opened(tmp_path, start_from=DEFAULT_MODEL)
    weight = training.network.detector.out.weight
    first = weight.detach().clone()
    weight.data += 1
    training._inheritance.pull_back(training.network, 0.25)
    assert torch.allclose((weight - first).mean(1), torch.tensor([0.75] * 15 + [1.0]))


def test_fine_tuning_rehearses_every_built_in_type(tmp_path):
    mixture = opened(tmp_path, Plan(pull=0.03), start_from=DEFAULT_MODEL, generated=None).mixture
    assert {label.type for notice in mixture.rehearsed for label in notice.events} == set(Schema.load().types)
    rng = random.Random(0)
    drawn = {mixture.draw(rng).passage.document.id for _ in range(30)}
    assert drawn & {notice.id for notice in mixture.rehearsed}
    assert drawn & {notice.id for notice in mixture.labelled}


def test_the_generator_is_refused_for_a_schema_without_its_types(tmp_path):
    with pytest.raises(DataError, match="--generated 0"):
        opened(tmp_path, generated=0.3)
