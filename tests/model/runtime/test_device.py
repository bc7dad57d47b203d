"""The choice of a GPU, with cards that are only described."""

import pytest
import torch
from torch.backends import python_native

from model import ModelError
from model.runtime.device import choose_device

pytestmark = pytest.mark.network


@pytest.fixture
def cards(monkeypatch):
    capabilities = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(capabilities))
    monkeypatch.setattr(torch.cuda, "get_device_capability", capabilities.__getitem__)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_100", "sm_75", "sm_90a", "compute_120"])
    return capabilities


def test_card_without_kernels_is_passed_over_unless_it_is_named(cards):
    cards.append((7, 0))
    assert str(choose_device("auto")) == "cpu"
    cards.append((7, 5))
    assert str(choose_device("auto")) == "cuda:1"
    with pytest.raises(ModelError, match="too old"):
        choose_device("cuda")


def test_gpu_needs_no_compiler_and_keeps_no_plan_for_each_shape(cards):
    cards.append((9, 0))
    torch.backends.cuda.enable_cudnn_sdp(True)
    python_native.triton.enabled = True
    choose_device("auto")
    assert not (torch.backends.cuda.cudnn_sdp_enabled() or python_native.triton.enabled)
