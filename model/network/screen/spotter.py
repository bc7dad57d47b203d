"""The screen's network: STHN and a CRF, which tag the words that may announce an event."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from model.network.screen.crf import Crf
from model.network.screen.star import CharacterSummary, Sthn
from model.text.passage import code_points

_WORDS, _CHARACTERS = 32749, 8191
_ROWS_A_CALL = 48


class Tag(IntEnum):
    OUTSIDE = 0
    BEGIN = 1
    MIDDLE = 2
    END = 3
    SINGLE = 4


class Windows(NamedTuple):
    """Chinese has no spaces, so a token's word is itself with its neighbours. Ids are hashes; digits are alike."""

    words: Tensor
    characters: Tensor
    real: Tensor

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        longest = max(map(len, texts))
        points = code_points("".join(f"\0{text}".ljust(longest + 2, "\0") for text in texts)).reshape(len(texts), -1)
        points[(points >= ord("0")) & (points <= ord("9"))] = ord("0")
        before, own, after = points[:, :-2], points[:, 1:-1], points[:, 2:]
        characters = np.stack([before, own, after], axis=-1)
        hashes = np.where(characters > 0, characters % (_CHARACTERS - 1) + 1, 0)
        return cls(*map(torch.from_numpy, ((own * 92821 + after) % _WORDS, hashes, own > 0)))


class Spotter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        words, characters = nn.Embedding(_WORDS, 32), nn.Embedding(_CHARACTERS, 32, padding_idx=0)
        nn.init.zeros_(words.weight)  # So a word that training never met adds nothing to its characters.
        nn.init.normal_(characters.weight[1:], std=0.3)
        summary = CharacterSummary(characters, longest_word=3, width=32)
        self.encoder = Sthn(words, summary, width=64, heads=4, layers=2, dropout=0.1)
        self.emit = nn.Linear(64, len(Tag))
        self.emit.bias.data[Tag.OUTSIDE] = 6
        self.crf = Crf(len(Tag))

    def emissions(self, windows: Windows) -> Tensor:
        return self.emit(self.encoder(*windows))  # type: ignore[no-any-return]

    def log_of_nothing(self, emissions: Tensor, real: Tensor) -> Tensor:
        """[B]: the log-probability that every token of a row is outside."""
        return self.crf.log_likelihood(emissions, torch.zeros_like(real, dtype=torch.long), real)

    @torch.no_grad()
    def chances(self, texts: Sequence[str]) -> list[float]:
        """For each folded text, the probability that some of its words announce an event."""
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        chances = np.zeros(len(texts))
        for start in range(0, len(texts), _ROWS_A_CALL):
            rows = order[start : start + _ROWS_A_CALL]
            windows = Windows.of([texts[row] for row in rows])
            chances[rows] = -self.log_of_nothing(self.emissions(windows), windows.real).expm1().numpy()
        return chances.tolist()
