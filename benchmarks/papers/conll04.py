"""Multi-head selection on CoNLL04."""

import ast
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot

from benchmarks.papers.fitting import BiLstm, Marker, fit, padded
from benchmarks.papers.sentences import Marks, Relation, Sentence, entities_of, macro_f1, tally_by_type
from benchmarks.papers.tagging import BIO, CrfTagger
from benchmarks.papers.vectors import Pretrained, english
from model.network.heads import RARE
from model.network.linkers.selection import HeadSelection

_ENCODER = "google-bert/bert-base-cased"
_WIDTH, _EPOCHS = 256, 30
_NO_RELATION = "N"


class Selector(Marker):
    """An entity is its last word. A word without a relation selects itself under N."""

    def __init__(self, words: Tensor, training: Sequence[Sentence]) -> None:
        super().__init__()
        self.relations = [_NO_RELATION, *sorted({r.type for sentence in training for r in sentence.marks.relations})]
        self.words, self.lstm = Pretrained(words, _WIDTH, 0.3), BiLstm(_WIDTH, layers=2, dropout=0.3)
        self.tagger = CrfTagger(_WIDTH, training, BIO)
        self.selection = HeadSelection(_WIDTH, len(self.tagger.tags), len(self.relations))

    def loss(self, batch: Sequence[Sentence]) -> Tensor:
        states, real = self._read(batch)
        tags = self.tagger.wanted(batch)
        logits = self._select(states, tags)
        wanted = torch.zeros_like(logits)
        for row, sentence in enumerate(batch):
            for first, second, kind in sentence.marks.relations:
                wanted[row, first.end - 1, second.end - 1, self.relations.index(kind)] = 1
        wanted[..., 0] = torch.diag_embed(1 - wanted.amax((2, 3)))
        pairs = real[:, :, None] & real[:, None]
        selecting = binary_cross_entropy_with_logits(logits[pairs], wanted[pairs], reduction="sum") / len(batch)
        return self.tagger.loss(states, tags, real) + selecting

    def mark(self, batch: Sequence[Sentence]) -> list[Marks]:
        states, real = self._read(batch)
        tags, found = self.tagger.decode(states, real)
        guesses = []
        for entities, logits in zip(found, self._select(states, tags), strict=True):
            ending_at = {entity.end - 1: entity for entity in entities}
            relations = {
                Relation(ending_at[word], ending_at[head], self.relations[kind])
                for word, head, kind in (logits > 0).nonzero().tolist()
                if kind and word in ending_at and head in ending_at
            }
            guesses.append(Marks(entities, relations))
        return guesses

    def _read(self, batch: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        rows = padded(sentence.rows for sentence in batch)
        return self.lstm(self.words(rows)), rows > 0

    def _select(self, states: Tensor, tags: Tensor) -> Tensor:
        return self.selection.select(states, one_hot(tags, len(self.tagger.tags)).float(), torch.zeros(())) + RARE


def read(path: Path) -> list[Sentence]:
    sentences = []
    for block in path.read_text(encoding="utf-8").split("#doc")[1:]:
        lines = [line.split("\t") for line in block.splitlines()[1:] if line]
        entities = entities_of([line[2] for line in lines])
        covering = {word: entity for entity in entities for word in range(entity.start, entity.end)}
        relations = {
            Relation(covering[word], covering[head], kind)
            for word, line in enumerate(lines)
            for kind, head in zip(ast.literal_eval(line[3]), ast.literal_eval(line[4]), strict=True)
            if kind != _NO_RELATION
        }
        sentences.append(Sentence([line[1] for line in lines], Marks(entities, relations)))
    return sentences


def figures(model: Marker, sentences: Sequence[Sentence]) -> dict[str, float]:
    guesses = model.guess(sentences)
    relations, entities = (tally_by_type(sentences, guesses, part).values() for part in ("relations", "entities"))
    return {"f1": macro_f1(relations), "entities": macro_f1(entities)}


def run(folder: Path, seed: int) -> dict[str, object]:
    training, development, test = (read(folder / f"{split}.txt") for split in ("train", "dev", "test"))
    words = english([[sentence] for sentence in training + development + test], _ENCODER)
    torch.manual_seed(seed)
    model = fit(Selector(words, training), training, lambda candidate: figures(candidate, development)["f1"], _EPOCHS)
    return {**figures(model, test), "development": figures(model, development)["f1"]}
