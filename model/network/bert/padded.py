"""BERT's layers in PyTorch, on padded batches of windows of like length."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from model.network.batch import send
from model.network.bert.sources import Forward
from model.text.passage import Indices

T = TypeVar("T")

_TOKENS_A_CALL = {"cpu": 1024, "cuda": 32768}
_LENGTH_STEP = {"cpu": 8, "cuda": 32}


def middle_and_top(levels: Sequence[T]) -> list[T]:
    return [levels[(len(levels) - 1) // 2], levels[-1]]


def padded_batches(lengths: Sequence[int], kind: str) -> list[tuple[list[int], int, int]]:
    """The windows of each call, with its rows and columns. A GPU gets few shapes, since it tunes itself to each."""
    by_columns = defaultdict(list)
    for window, length in enumerate(lengths):
        by_columns[length + -length % _LENGTH_STEP[kind]].append(window)
    batches = []
    for columns, windows in by_columns.items():
        most = 1 << (_TOKENS_A_CALL[kind] // columns).bit_length() - 1
        for group in (windows[start : start + most] for start in range(0, len(windows), most)):
            batches.append((group, len(group) if kind == "cpu" else 1 << (len(group) - 1).bit_length(), columns))
    return batches


class PaddedLayers:
    def __init__(self, forward: Forward, device: torch.device, shapes_of: str | None = None) -> None:
        self._forward, self._device, self._kind = forward, device, shapes_of or device.type

    @torch.no_grad()
    def __call__(self, windows: Sequence[Indices]) -> list[Tensor]:
        done: dict[int, Tensor] = {}
        for group, rows, columns in padded_batches([len(window) for window in windows], self._kind):
            ids, lengths = np.zeros((rows, columns), dtype=np.int64), np.ones((rows, 1), dtype=np.int64)
            for row, index in enumerate(group):
                lengths[row] = len(windows[index])
                ids[row, : len(windows[index])] = windows[index]
            levels = self._forward(send(ids, self._device), send(np.arange(columns) < lengths, self._device))
            both = torch.cat(middle_and_top(levels), dim=-1).float()
            done.update((index, both[row, : len(windows[index])]) for row, index in enumerate(group))
        return [done[index] for index in range(len(windows))]
