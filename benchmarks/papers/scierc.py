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
from model.network.unire import NULL, SPLIT_DISTANCE, Biaffine, Table

ENCODER = "google-bert/bert-base-uncased"
_WIDTH, _HIDDEN, _EPOCHS = 320, 128, 36
_UNDIRECTED = ("COMPARE", "CONJUNCTION")
_FARTHEST = 16
_DECODINGS = list(product((1.0, 1.2, SPLIT_DISTANCE), (0.0, 0.5, 1.0, 1.5)))


class TableFiller(Marker):
    def __init__(self, words: Tensor, training: Sequence[Sentence]) -> None:
        super().__init__()
        entities = sorted({entity.type for sentence in training for entity in sentence.marks.entities})
        relations = sorted({relation.type for sentence in training for relation in sentence.marks.relations})
        self.labels = ["", *entities, *relations]
        self.table = Table(len(entities), tuple(self.labels.index(name) for name in _UNDIRECTED if name in relations))
        self.words, self.lstm = Pretrained(words, _WIDTH, 0.3), BiLstm(_WIDTH, layers=2, dropout=0.3)
        self.cells = Biaffine(2 * _WIDTH, _HIDDEN, len(self.labels), dropout=0.2)
        # A frozen BERT cannot learn how far apart two words are, as the paper's does.
        self.distances = nn.Parameter(torch.zeros(2 * _FARTHEST + 1, len(self.labels)))
        self.distances.data[:, NULL] = 0.4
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
        vectors, places = self.words(rows), torch.arange(rows.shape[1])
        apart = (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        states = torch.cat([self.lstm(vectors), 0.2 * self.lstm.dropout(vectors)], dim=-1)
        return self.cells(states) + 10 * self.distances[apart], rows > 0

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


def train(words: Tensor, training: Sequence[Sentence], development: Sequence[Sentence]) -> Marker:
    model = fit(TableFiller(words, training), training, lambda found: figures(found, development)["f1"], _EPOCHS)
    assert isinstance(model, TableFiller)
    merits = {}
    for decoding in _DECODINGS:
        model.split_distance, model.null_discount = decoding
        merits[decoding] = figures(model, development)["f1"]
    model.split_distance, model.null_discount = max(merits, key=merits.__getitem__)
    return model


def run(folder: Path, seed: int) -> dict[str, object]:
    splits = [read(folder / f"{split}.json") for split in ("train", "dev", "test")]
    words = english([abstract for split in splits for abstract in split], ENCODER)
    training, development, test = ([sentence for abstract in split for sentence in abstract] for split in splits)
    torch.manual_seed(seed)
    model = train(words, training, development)
    return {**figures(model, test), "development": figures(model, development)["f1"]}
