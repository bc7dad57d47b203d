"""`make check-gpu` runs these. They need no network."""

import pytest
import torch

from model import DEFAULT_MODEL, Extractor
from model.runtime.engine import Engine
from tests.model.runtime.test_encoding import essentials
from tests.model.test_accuracy import NOTICES as GATE
from tests.model.tiny import NOTICES, train

pytestmark = [pytest.mark.network, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")]


@pytest.mark.parametrize("student", [True, False])
def test_the_shipped_models_events_equal_the_cpus(student):
    on_gpu, on_cpu = (Extractor(Engine(DEFAULT_MODEL, device, student=student)) for device in ("cuda", "cpu"))
    assert on_gpu.device in ("cuda:0 bf16", "cuda:0 fp16")
    documents = [notice.document for notice in GATE]
    assert essentials(on_gpu.extract(documents)) == essentials(on_cpu.extract(documents))


def test_a_users_model_agrees_with_the_cpu(tiny_model):
    on_gpu, on_cpu = Extractor.load(tiny_model), Extractor.load(tiny_model, device="cpu")
    assert on_gpu.device.startswith("cuda")
    documents = [notice.document for notice in NOTICES]
    assert essentials(on_gpu.extract(documents)) == essentials(on_cpu.extract(documents))


def test_training_runs_on_cuda(tiny_config, tmp_path):
    *_, last = train(tiny_config, tmp_path, device="cuda", rounds=16, round_size=40).run()
    assert last.validation.measures["detection"].f1 == 100
