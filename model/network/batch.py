"""Passages laid end to end, and the indices that gather their windows into padded rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from model.text.passage import Indices, Passage

_LEAST_SHARE = 0.65
"""A group takes no window shorter than this share of its longest."""
_ROWS_WORTH_A_GROUP = 6


@dataclass(frozen=True)
class Rows:
    """Windows of like length. Each tensor is [windows, longest]; padding points at token 0."""

    forward: Tensor
    backward: Tensor
    real: Tensor


class Batch:
    def __init__(self, passages: Sequence[Passage], device: torch.device) -> None:
        self.passages = passages
        self.device = device
        self.sizes = [len(passage) for passage in passages]
        lengths = np.concatenate([passage.window_lengths for passage in passages])
        starts = np.cumsum(lengths) - lengths
        self.gaps = self.tensor(np.concatenate([passage.gaps for passage in passages]))
        self.window_start = self.tensor(np.repeat(starts, lengths))
        """For each token, the mark that opens its window."""
        self.passage_of = self.tensor(np.repeat(np.arange(len(passages)), self.sizes))
        self.in_title = self.tensor(np.concatenate([np.arange(len(p)) < p.title_end for p in passages]))
        self.groups = [self._rows(starts[group], lengths[group]) for group in _group_by_length(lengths)]

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _rows(self, starts: Indices, lengths: Indices) -> Rows:
        steps = np.arange(lengths.max())
        real = steps < lengths[:, None]
        forward = (starts[:, None] + steps) * real
        backward = ((starts + lengths - 1)[:, None] - steps) * real
        return Rows(self.tensor(forward), self.tensor(backward), self.tensor(real))


def _group_by_length(lengths: Indices) -> list[list[int]]:
    groups: list[list[int]] = []
    for window in np.argsort(-lengths, kind="stable").tolist():
        share = lengths[window] / lengths[groups[-1][0]] if groups else 0
        if share >= _LEAST_SHARE or (share >= _LEAST_SHARE / 2 and len(groups[-1]) < _ROWS_WORTH_A_GROUP):
            groups[-1].append(window)
        else:
            groups.append([window])
    return groups
