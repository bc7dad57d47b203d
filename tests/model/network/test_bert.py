import pytest
import torch

from model import DEFAULT_ENCODER, Document, Precision
from model.network.bert.encoder import Bert
from model.text.passage import Passage
from tests.model.tiny import NOTICES

CPU = torch.device("cpu")
PASSAGES = [Passage.of(notice.document) for notice in NOTICES]


@pytest.fixture(scope="module")
def quick():
    bert = Bert(DEFAULT_ENCODER, 4, CPU)
    if bert.precision != "int8":
        pytest.skip("needs an x86 processor with AVX2")
    return bert


def test_int8_features_are_within_a_tenth_of_those_of_transformers(quick):
    exact = Bert(DEFAULT_ENCODER, 4, CPU, Precision.FP32)
    assert exact.precision == "fp32"
    for ours, theirs in zip(quick.features(PASSAGES), exact.features(PASSAGES), strict=True):
        assert (ours - theirs).norm() < 0.1 * theirs.norm()


def test_int8_features_do_not_depend_on_the_other_windows_of_a_call(quick):
    windows = [torch.from_numpy(window) for passage in PASSAGES for window in quick.windows(passage)]
    with torch.no_grad():
        for together, window in zip(quick.layers(windows), windows, strict=True):
            assert torch.equal(together, quick.layers([window])[0])


def test_a_repeated_window_is_computed_once_and_memory_is_bounded(tiny_config):
    bert, computed = Bert(tiny_config.encoder, 1, CPU), []
    layers = bert.layers
    bert.layers = lambda windows: computed.extend(windows) or layers(windows)
    first, again = bert.features([PASSAGES[0], PASSAGES[0]])
    assert torch.equal(first, again)
    assert torch.equal(bert.features(PASSAGES[:1])[0], first)
    assert len(computed) == 2

    bert.features([Passage.of(Document(title=str(number))) for number in range(100)])
    bert.features(PASSAGES[:1])
    assert len(computed) == 2 + 100 + 2
