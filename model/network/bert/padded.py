"""BERT's layers as transformers runs them, with fused attention, on padded batches of windows of like length."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

_TOKENS_A_CALL = {"cpu": 1024, "cuda": 32768}
_LEAST_SHARE = 0.8
"""A batch takes no window shorter than this share of its longest."""


class PaddedLayers:
    def __init__(self, bert: Any, device: torch.device, dtype: torch.dtype) -> None:
        self._bert = bert.to(device, dtype)
        self._device = device

    def __call__(self, windows: Sequence[Tensor]) -> list[Tensor]:
        waiting = sorted(range(len(windows)), key=lambda index: len(windows[index]))
        done: dict[int, Tensor] = {}
        while waiting:
            longest = len(windows[waiting[-1]])
            most = _TOKENS_A_CALL[self._device.type] // longest
            group = [waiting.pop()]
            while waiting and len(group) < most and len(windows[waiting[-1]]) > _LEAST_SHARE * longest:
                group.append(waiting.pop())
            done.update(zip(group, self._encode([windows[index] for index in group]), strict=True))
        return [done[index] for index in range(len(windows))]

    def _encode(self, windows: list[Tensor]) -> list[Tensor]:
        ids = torch.nn.utils.rnn.pad_sequence(windows, batch_first=True)
        real = torch.arange(ids.shape[1]) < torch.tensor([len(window) for window in windows])[:, None]
        layers = self._bert(self._send(ids), self._send(real), output_hidden_states=True).hidden_states
        both = torch.cat([layers[(len(layers) - 1) // 2], layers[-1]], dim=-1).float()
        return [row[: len(window)] for row, window in zip(both, windows, strict=True)]

    def _send(self, tensor: Tensor) -> Tensor:
        """From pinned memory the copy does not wait, so the next batch is padded while the GPU runs this one."""
        return tensor.pin_memory().to(self._device, non_blocking=True) if self._device.type == "cuda" else tensor
