"""Where the network runs, and in what precision."""

import torch

from model.errors import ModelError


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


def encoder_precision(device: torch.device) -> tuple[str, torch.dtype]:
    """BERT's precision. The small layers above it stay in fp32 everywhere."""
    if device.type == "cpu":
        return "fp32", torch.float32
    has_bf16 = torch.cuda.get_device_capability(device)[0] >= 8
    return ("bf16", torch.bfloat16) if has_bf16 else ("fp16", torch.float16)
