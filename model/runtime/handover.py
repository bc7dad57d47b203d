"""What an encoder is asked to read: a passage, or some windows of one that the student has read."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from model.network.base import Detection, Network
from model.network.batch import Batch, send
from model.text.passage import Indices, Passage

_SHORT = 6
"""Windows."""


@dataclass(frozen=True)
class Handover:
    passage: Passage
    earlier: Detection | None = None
    """The student's reading of the whole. Its states imitate BERT's, so the two can stand side by side."""
    tokens: Indices | None = None
    """Where the passage stands in the whole."""

    @classmethod
    def of_windows(cls, earlier: Detection, windows: list[int]) -> Self:
        """And the title's first window. A short passage goes whole, since mixed states now and then cost an event."""
        whole = earlier.passage
        if len(whole.window_lengths) <= _SHORT:
            return cls(whole)
        is_chosen = np.repeat(np.isin(np.arange(len(whole.window_lengths)), [0, *windows]), whole.window_lengths)
        return cls(whole) if is_chosen.all() else cls(whole.excerpt(windows), earlier, np.flatnonzero(is_chosen))

    @torch.no_grad()
    def completed(self, detection: Detection, network: Network) -> Detection:
        if self.earlier is None or self.tokens is None:
            return detection
        device = detection.states.device
        states = self.earlier.states.index_copy(0, send(self.tokens, device), detection.states)
        return network.detect(Batch([self.earlier.passage], device), states)[0]
