"""UniRE on SciERC."""

import json
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import torch
from torch import Tensor, nn

from benchmarks.papers.fitting import BiLstm, Marker, fit, padded
from benchmarks.papers.sentences import Entity, Marks, Relation, Sentence, micro_f1, tally_by_type
from benchmarks.papers.vectors import Pretrained, english
from model.network.linkers.unire import NULL, SPLIT_DISTANCE, Biaffine, Table

_ENCODERS = ("FacebookAI/roberta-base", "sentence-transformers/all-mpnet-base-v2", "google-bert/bert-base-uncased")
"""Frozen, none of them is a match for the paper's tuned SciBERT, so each gets a table and the tables are averaged."""
_WIDTH, _HIDDEN, _EPOCHS = 320, 128, 36
_UNDIRECTED = ("COMPARE", "CONJUNCTION")
_FARTHEST = 16
_DECODINGS = list(product((1.0, 1.2, SPLIT_DISTANCE), (0.5, 1.0, 1.5, 2.0)))


class Cells(nn.Module):
    """rows [B, N] -> logits [B, N, N, labels]."""

    def __init__(self, words: Tensor, labels: int) -> None:
        super().__init__()
        self.words, self.lstm = Pretrained(words, _WIDTH, 0.3), BiLstm(_WIDTH, layers=2, dropout=0.3)
        self.biaffine = Biaffine(2 * _WIDTH, _HIDDEN, labels, dropout=0.2)
        # A frozen encoder cannot learn how far apart two words are, as the paper's does.
        self.distances = nn.Parameter(torch.zeros(2 * _FARTHEST + 1, labels))
        self.distances.data[:, NULL] = 0.4

    def forward(self, rows: Tensor) -> Tensor:
        vectors, places = self.words(rows), torch.arange(rows.shape[1])
        apart = (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        states = torch.cat([self.lstm(vectors), 0.2 * self.lstm.dropout(vectors)], dim=-1)
        return self.biaffine(states) + 10 * self.distances[apart]  # type: ignore[no-any-return]


class TableFiller(Marker):
    def __init__(self, words: Tensor, training: Sequence[Sentence]) -> None:
        super().__init__()
        entities = sorted({entity.type for sentence in training for entity in sentence.marks.entities})
        relations = sorted({relation.type for sentence in training for relation in sentence.marks.relations})
        self.labels = ["", *entities, *relations]
        self.table = Table(len(entities), tuple(self.labels.index(name) for name in _UNDIRECTED if name in relations))
        self.members = nn.ModuleList([Cells(words, len(self.labels))])
        self.split_distance, self.null_discount = SPLIT_DISTANCE, 0.5

    def loss(self, batch: Sequence[Sentence]) -> Tensor:
        logits, real = self._fill(batch)
        wanted = torch.full(logits.shape[:3], NULL)
        for table, sentence in zip(wanted, batch, strict=True):
            for first, second, kind in sorted(sentence.marks.relations):
                for row, column in [(first, second), (second, first)][: 1 + (kind in _UNDIRECTED)]:
                    table[row.start : row.end, column.start : column.end] = self.labels.index(kind)
            # A table has no room for a nested entity, so the longer one covers it.
            for start, end, kind in sorted(sentence.marks.entities, key=lambda e: (e.end - e.start, e)):
                table[start:end, start:end] = self.labels.index(kind)
        return self.table.loss(logits, wanted, real) * real.shape[1]

    def mark(self, batch: Sequence[Sentence]) -> list[Marks]:
        logits, real = self._fill(batch)
        logits[..., NULL] -= self.null_discount
        return [self._decode(table[:n, :n].softmax(-1)) for table, n in zip(logits, real.sum(1).tolist(), strict=True)]

    def _fill(self, batch: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        rows = padded(sentence.rows for sentence in batch)
        return torch.stack([member(rows) for member in self.members]).mean(0), rows > 0

    def _decode(self, chances: Tensor) -> Marks:
        span_of, kinds, relations = self.table.decode(chances, self.split_distance)
        ends = span_of.bincount().cumsum(0).tolist()
        spans = [Entity(a, b, self.labels[kind]) for a, b, kind in zip([0, *ends], ends, kinds.tolist(), strict=False)]
        best = relations.argmax(-1)
        related = {_relation(spans[i], spans[j], self.labels[best[i, j]]) for i, j in best.nonzero().tolist()}
        return Marks({span for span in spans if span.type}, related)


def _relation(first: Entity, second: Entity, kind: str) -> Relation:
    return Relation(second, first, kind) if kind in _UNDIRECTED and second < first else Relation(first, second, kind)


def read(path: Path) -> list[list[Sentence]]:
    return [_abstract(**json.loads(line)) for line in path.read_bytes().splitlines() if line.strip()]


def _abstract(
    sentences: list[list[str]],
    ner: list[list[tuple[int, int, str]]],
    relations: list[list[tuple[int, int, int, int, str]]],
    **_: object,
) -> list[Sentence]:
    """The file counts words from the abstract's start, and includes a span's last."""
    abstract, offset = [], 0
    for words, spans, pairs in zip(sentences, ner, relations, strict=True):
        entities = {(a, b): Entity(a - offset, b + 1 - offset, kind) for a, b, kind in spans}
        related = {_relation(entities[a, b], entities[c, d], kind) for a, b, c, d, kind in pairs}
        abstract.append(Sentence(words, Marks(set(entities.values()), related)))
        offset += len(words)
    return abstract


def figures(model: Marker, sentences: Sequence[Sentence]) -> dict[str, float]:
    guesses = model.guess(sentences)
    relations, entities = (tally_by_type(sentences, guesses, part).values() for part in ("relations", "entities"))
    return {"f1": micro_f1(relations), "entities": micro_f1(entities)}


def choose_decoding(model: TableFiller, development: Sequence[Sentence]) -> None:
    merits = {}
    for decoding in _DECODINGS:
        model.split_distance, model.null_discount = decoding
        merits[decoding] = figures(model, development)["f1"]
    model.split_distance, model.null_discount = max(merits, key=merits.__getitem__)


def run(folder: Path, seed: int) -> dict[str, object]:
    splits = [read(folder / f"{split}.json") for split in ("train", "dev", "test")]
    training, development, test = ([sentence for abstract in split for sentence in abstract] for split in splits)
    members = []
    for encoder in _ENCODERS:
        words = english([abstract for split in splits for abstract in split], encoder)
        torch.manual_seed(seed)
        model = fit(TableFiller(words, training), training, lambda found: figures(found, development)["f1"], _EPOCHS)
        members.append(model.members[0])
    model.members = nn.ModuleList(members)
    choose_decoding(model, development)
    chosen = {"split_distance": model.split_distance, "null_discount": model.null_discount}
    return {**figures(model, test), "development": figures(model, development)["f1"], **chosen}
