"""One training loop for the models that read sentences."""

import copy
import random
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from benchmarks.papers.sentences import Marks, Sentence

_BATCH = 16
_LEARNING_RATE = 2e-3
_AVERAGING = 0.99


class Marker(nn.Module, ABC):
    @abstractmethod
    def loss(self, batch: Sequence[Sentence]) -> Tensor: ...

    @abstractmethod
    def mark(self, batch: Sequence[Sentence]) -> list[Marks]: ...

    @torch.no_grad()
    def guess(self, sentences: Sequence[Sentence]) -> list[Marks]:
        self.eval()
        guesses: dict[int, Marks] = {}
        for batch in _batches(sentences, lambda: 0):
            guesses.update(zip(map(id, batch), self.mark(batch), strict=True))
        return [guesses[id(sentence)] for sentence in sentences]


Model = TypeVar("Model", bound=Marker)


class BiLstm(nn.Module):
    def __init__(self, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.LSTM(width, width // 2, batch_first=True, bidirectional=True) for _ in range(layers)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor) -> Tensor:
        for layer in self.layers:
            states = layer(self.dropout(states))[0]
        return self.dropout(states)  # type: ignore[no-any-return]


def padded(rows: Iterable[Tensor]) -> Tensor:
    return pad_sequence(list(rows), batch_first=True)


def fit(model: Model, training: Sequence[Sentence], merit: Callable[[Marker], float], epochs: int) -> Model:
    """Returns the running average of the weights, as it was after the epoch with the best merit."""
    rng = random.Random(torch.initial_seed())
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    steps = epochs * -(-len(training) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _LEARNING_RATE, steps, pct_start=0.1, cycle_momentum=False
    )
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(_AVERAGING))  # type: ignore[no-untyped-call]
    best, best_merit = model, -1.0
    for epoch in range(1, epochs + 1):
        batches = _batches(training, lambda: rng.uniform(0, 3))
        for batch in rng.sample(batches, len(batches)):
            optimizer.zero_grad()
            model.loss(batch).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(model.parameters(), 5.0)
            optimizer.step()
            schedule.step()
            average.update_parameters(model)
        assert isinstance(average.module, type(model))
        if (figure := merit(average.module)) > best_merit:
            best, best_merit = copy.deepcopy(average.module), figure
        print(f"epoch {epoch} of {epochs}: development F1 {figure}", file=sys.stderr, flush=True)
    return best


def _batches(sentences: Sequence[Sentence], jitter: Callable[[], float]) -> list[list[Sentence]]:
    by_length = sorted(sentences, key=lambda sentence: len(sentence.words) + jitter())
    return [by_length[start : start + _BATCH] for start in range(0, len(by_length), _BATCH)]
