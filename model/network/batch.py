"""Passages laid end to end, and the indices that gather their windows into padded rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from model.text.passage import Indices, Passage, Window

_LEAST_SHARE = 0.65
"""A group takes no window shorter than this share of its longest."""
_ROWS_WORTH_A_GROUP = 6


@dataclass(frozen=True)
class Sweep:
    """How to read all windows in one direction."""

    groups: list[Tensor]
    """The tokens of windows of like length, [windows, longest]. Padding points at token 0."""
    places: Tensor
    """Where each token stands when the groups are flattened and joined."""


class Batch:
    def __init__(self, passages: Sequence[Passage], device: torch.device) -> None:
        self.passages = passages
        self.device = device
        self.sizes = [len(passage) for passage in passages]
        self.window_lengths = np.concatenate([passage.window_lengths for passage in passages])
        self._starts = np.cumsum(self.window_lengths) - self.window_lengths
        self.gaps = send(np.concatenate([passage.gaps for passage in passages]), device)
        self.window_start = send(np.repeat(self._starts, self.window_lengths), device)
        """For each token, the mark that opens its window."""
        self.passage_of = send(np.repeat(np.arange(len(passages)), self.sizes), device)
        self.in_title = send(np.concatenate([np.arange(len(p)) < p.title_end for p in passages]), device)

    @cached_property
    def windows(self) -> list[Window]:
        return [window for passage in self.passages for window in passage.windows]

    @cached_property
    def sweeps(self) -> tuple[Sweep, Sweep]:
        """Rightward and leftward."""
        return self._sweep(self._starts, 1), self._sweep(self._starts + self.window_lengths - 1, -1)

    def _sweep(self, firsts: Indices, step: int) -> Sweep:
        groups, places, before = [], np.empty(sum(self.sizes), dtype=np.int64), 0
        for windows in _group_by_length(self.window_lengths):
            steps = np.arange(self.window_lengths[windows].max())
            real = steps < self.window_lengths[windows, None]
            tokens = (firsts[windows, None] + step * steps) * real
            places[tokens[real]] = before + np.flatnonzero(real)
            groups.append(send(tokens, self.device))
            before += real.size
        return Sweep(groups, send(places, self.device))


def send(array: np.ndarray, device: torch.device) -> Tensor:
    """From pinned memory the copy does not wait, so the next batch is prepared while the GPU runs this one."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def _group_by_length(lengths: Indices) -> list[list[int]]:
    groups: list[list[int]] = []
    for window in np.argsort(-lengths, kind="stable").tolist():
        share = lengths[window] / lengths[groups[-1][0]] if groups else 0
        if share >= _LEAST_SHARE or (share >= _LEAST_SHARE / 2 and len(groups[-1]) < _ROWS_WORTH_A_GROUP):
            groups[-1].append(window)
        else:
            groups.append([window])
    return groups
