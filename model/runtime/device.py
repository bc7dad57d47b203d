"""Where the network runs."""

import torch

from model.errors import ModelError

_CPU_TOKENS, _MOST_GPU_TOKENS = 1024, 65536
_GPU_BYTES_A_TOKEN = 100_000
"""An estimate, with room to spare, of BERT's activations and the features above them."""


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA where there is a GPU, else the CPU. Any other device must be present."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, colon, number = name.partition(":")
    if name == "cpu":
        return torch.device("cpu")
    if kind != "cuda" or (colon and not number.isdecimal()):
        raise ModelError(f"unknown device {name!r}: use auto, cpu, cuda or cuda:N")
    present = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if int(number or 0) >= present:
        raise ModelError(f"the device {name} is absent: torch sees {present} CUDA devices; use auto or cpu")
    return torch.device("cuda", int(number or 0))


def token_budget(device: torch.device) -> int:
    """On a CPU a larger batch is no faster, and only makes others wait. On a GPU it is what the free memory holds."""
    if device.type == "cpu":
        return _CPU_TOKENS
    return max(_CPU_TOKENS, min(_MOST_GPU_TOKENS, torch.cuda.mem_get_info(device)[0] // _GPU_BYTES_A_TOKEN))
