"""STHN on Weibo NER at the level of words, beside the plain Star-Transformer and a BiLSTM."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from benchmarks.papers.fitting import BiLstm, Marker, fit, padded
from benchmarks.papers.sentences import Marks, Sentence, entities_of, micro_f1, tally_by_type
from benchmarks.papers.tagging import BMES, CrfTagger
from benchmarks.papers.vectors import LONGEST_WORD, Pretrained, chinese
from model.network.screen.star import CharacterSummary, Sthn

_WIDTH, _HEADS, _EPOCHS = 200, 5, 15


class Recogniser(Marker):
    """All three read the same words and character summaries."""

    def __init__(self, name: str, words: Tensor, characters: Tensor, training: Sequence[Sentence]) -> None:
        super().__init__()
        is_star = name != "bilstm"
        summary = CharacterSummary(Pretrained(characters, _WIDTH // 2, 0.4), LONGEST_WORD, _WIDTH // 2)
        vectors = Pretrained(words, _WIDTH // 2, 0.4)
        self.star = Sthn(vectors, summary, _WIDTH, _HEADS, 2 * is_star, dropout=0.15, highway=name == "sthn")
        self.lstm = BiLstm(_WIDTH, layers=int(not is_star), dropout=0.3)
        self.tagger = CrfTagger(_WIDTH, training, BMES)

    def loss(self, batch: Sequence[Sentence]) -> Tensor:
        states, real = self._read(batch)
        return self.tagger.loss(states, self.tagger.wanted(batch), real)

    def mark(self, batch: Sequence[Sentence]) -> list[Marks]:
        return [Marks(entities, set()) for entities in self.tagger.decode(*self._read(batch))[1]]

    def _read(self, batch: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        rows = padded(sentence.rows for sentence in batch)
        return self.lstm(self.star(rows, padded(sentence.character_rows for sentence in batch), rows > 0)), rows > 0


def read(path: Path) -> list[Sentence]:
    blocks = path.read_text(encoding="utf-8").strip("\n").split("\n\n")
    columns = (zip(*(line.rsplit(" ", 1) for line in block.split("\n")), strict=True) for block in blocks)
    return [Sentence(list(words), Marks(entities_of(tags), set())) for words, tags in columns]


def figures(model: Marker, sentences: Sequence[Sentence]) -> dict[str, float]:
    tallies = tally_by_type(sentences, model.guess(sentences), "entities")
    endings = {"f1": "", "named": "NAM", "nominal": "NOM"}
    return {name: micro_f1(t for kind, t in tallies.items() if kind.endswith(end)) for name, end in endings.items()}


def run(folder: Path, seed: int) -> dict[str, object]:
    training, development, test = (read(folder / f"{split}_word_bmes.txt") for split in ("train", "dev", "test"))
    words, characters = chinese(training + development + test)
    results = {}
    for name in ("sthn", "star", "bilstm"):
        torch.manual_seed(seed)
        model = Recogniser(name, words, characters, training)
        model_chosen = fit(model, training, lambda candidate: figures(candidate, development)["f1"], _EPOCHS)
        results[name] = figures(model_chosen, test) | {"development": figures(model_chosen, development)["f1"]}
    return {**results.pop("sthn"), **results}
