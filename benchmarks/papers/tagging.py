"""Entities from word states, through the product's CRF."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from benchmarks.papers.fitting import padded
from benchmarks.papers.sentences import Entity, Sentence, entities_of, tags_of
from model.network.screen.crf import Crf

BIO, BMES = "BBII", "SBME"


class CrfTagger(nn.Module):
    def __init__(self, width: int, training: Sequence[Sentence], scheme: str) -> None:
        super().__init__()
        self.scheme = scheme
        self.tags = sorted({tag for sentence in training for tag in tags_of(sentence, scheme)})
        self.emit, self.crf = nn.Linear(width, len(self.tags)), Crf(len(self.tags))

    def wanted(self, batch: Sequence[Sentence]) -> Tensor:
        return padded(torch.tensor([self.tags.index(tag) for tag in tags_of(s, self.scheme)]) for s in batch)

    def loss(self, states: Tensor, wanted: Tensor, real: Tensor) -> Tensor:
        return -self.crf.log_likelihood(self.emit(states), wanted, real).mean()

    def decode(self, states: Tensor, real: Tensor) -> tuple[Tensor, list[set[Entity]]]:
        best = self.crf.best_tags(self.emit(states), real)
        rows = (row[mask].tolist() for row, mask in zip(best, real, strict=True))
        return best, [entities_of([self.tags[tag] for tag in row]) for row in rows]
