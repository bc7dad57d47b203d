"""Where the network runs."""

import re

import torch

from model.errors import ModelError

_ARCHITECTURE = re.compile(r"(?:sm|compute)_(\d+)")
_CPU_TOKENS, _CPU_TOKENS_WITH_A_STUDENT, _MOST_GPU_TOKENS = 1024, 4096, 65536
_GPU_BYTES_A_TOKEN = 100_000
"""An estimate, with room to spare, of BERT's activations and the features above them."""


def choose_device(name: str) -> torch.device:
    """`auto` is the first GPU that PyTorch has kernels for, else the CPU. Any other device must be usable."""
    if name == "cpu":
        return torch.device("cpu")
    present = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if name == "auto":
        return choose_device(next((f"cuda:{one}" for one in range(present) if _has_kernels(one)), "cpu"))
    kind, colon, number = name.partition(":")
    if kind != "cuda" or (colon and not number.isdecimal()):
        raise ModelError(f"unknown device {name!r}: use auto, cpu, cuda or cuda:N")
    if int(number or 0) >= present:
        raise ModelError(f"the device {name} is absent: torch sees {present} CUDA devices; use auto or cpu")
    if not _has_kernels(int(number or 0)):
        raise ModelError(f"the GPU {name} is too old for this build of PyTorch; use auto or cpu, or an older build")
    _use_built_kernels()
    return torch.device("cuda", int(number or 0))


def _has_kernels(number: int) -> bool:
    major, minor = torch.cuda.get_device_capability(number)
    built_for = [int(found[1]) for arch in torch.cuda.get_arch_list() if (found := _ARCHITECTURE.match(arch))]
    return 10 * major + minor >= min(built_for, default=0)


def _use_built_kernels() -> None:
    # cuDNN's attention makes and keeps a plan for each shape, and our batches have thousands.
    torch.backends.cuda.enable_cudnn_sdp(False)
    # Newer releases give some products to Triton, which needs a C compiler that a container lacks.
    if native := getattr(torch.backends, "python_native", None):
        native.triton.enabled = False


def token_budget(device: torch.device, *, has_student: bool) -> int:
    """On a CPU a larger batch is no faster, and only makes others wait. On a GPU it is what the free memory holds."""
    if device.type == "cpu":
        return _CPU_TOKENS_WITH_A_STUDENT if has_student else _CPU_TOKENS
    return max(_CPU_TOKENS, min(_MOST_GPU_TOKENS, torch.cuda.mem_get_info(device)[0] // _GPU_BYTES_A_TOKEN))
