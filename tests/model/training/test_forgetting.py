import pytest
import torch

from model import Extractor, ModelError, Schema
from model.runtime.folder import WEIGHTS_FILE, read_model
from model.training import Plan
from model.training.loop import Training
from model.training.mixture import Mixture
from tests.model.tiny import NOTICES


def tune(start, folder, lessons, validation):
    plan = Plan(network=read_model(start)[0].network, rounds=2, round_size=40, batch_size=2, learning_rate=3e-2)
    mixture = Mixture(Schema.load(), lessons)
    return Training(plan, mixture, validation, folder, torch.device("cpu"), start_from=start, known=NOTICES[:2])


def test_a_model_that_has_unlearned_its_halts_is_not_written(tiny_model, tmp_path):
    denials = [notice.model_copy(update={"events": []}) for notice in NOTICES]
    rounds = []
    with pytest.raises(ModelError, match="worse than the one that it started from"):
        rounds.extend(tune(tiny_model, tmp_path, denials, denials).run())
    assert rounds[-1].comparison.known_after.measures["alerts"].right == 0
    assert not (tmp_path / WEIGHTS_FILE).exists()


def test_a_model_that_is_no_worse_is_written_with_the_comparison(tiny_model, tmp_path):
    *_, last = tune(tiny_model, tmp_path, NOTICES, NOTICES).run()
    assert "were right before" in str(last)
    assert [event.type for event in Extractor.load(tmp_path).extract([NOTICES[0].document])[0].events] == ["suspension"]
