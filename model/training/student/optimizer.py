"""Muon for the student's layers, and AdamW for the rest. In the same steps Muon leaves less error."""

import torch
from torch import Tensor

from model.network.student import Student

_RATES = {"pairs": 5e-2, "context.rightward": 4e-4, "context.leftward": 4e-4, "": 3e-3}
"""By the start of a parameter's name. A pair is met seldom, and the BiLSTM begins as the teacher's."""
_MUON_RATE, _MOMENTUM = 8e-4, 0.9


class Optimizer:
    def __init__(self, student: Student) -> None:
        self._matrices = [weight for weight in student.layers.parameters() if weight.dim() == 2]
        self.momenta = [torch.zeros_like(weight) for weight in self._matrices]
        groups = [
            {"params": [weight], "highest": next(rate for start, rate in _RATES.items() if name.startswith(start))}
            for name, weight in student.named_parameters()
            if not any(weight is matrix for matrix in self._matrices)
        ]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)

    @torch.no_grad()
    def step(self, pace: float) -> None:
        for group in self.adam.param_groups:
            group["lr"] = group["highest"] * pace
        self.adam.step()
        for weight, momentum in zip(self._matrices, self.momenta, strict=True):
            assert weight.grad is not None
            direction = _orthogonal(weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM))
            weight.mul_(1 - _MUON_RATE * pace / 2).sub_(direction, alpha=_MUON_RATE * pace * max(weight.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps, for a matrix that is no taller than wide. PyTorch's own need bf16, which most CPUs lack."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        square = matrix @ matrix.t()
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix
