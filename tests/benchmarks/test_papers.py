import json

import pytest
import torch

from benchmarks.papers import conll04, feed, scierc, weibo
from benchmarks.papers.fitting import fit
from benchmarks.papers.sentences import Entity, Relation, entities_of
from benchmarks.papers.vectors import LONGEST_WORD

CONLL = """#doc|1
0 Ada B-Peop ['N'] [0]
1 Voss I-Peop ['Work_For'] [3]
2 of O ['N'] [2]
3 Orla B-Org ['N'] [3]
""".translate(str.maketrans(" |", "\t "))
SCIERC = {
    "sentences": [["We", "parse"], ["beam", "search", "beats", "sampling"]],
    "ner": [[], [[2, 3, "Method"], [5, 5, "Method"]]],
    "relations": [[], [[5, 5, 2, 3, "COMPARE"]]],
}


def with_random_vectors(sentences):
    torch.manual_seed(0)
    for sentence in sentences:
        sentence.rows = torch.arange(len(sentence.words)) + 1
        sentence.character_rows = torch.nn.functional.pad(sentence.rows[:, None], (0, LONGEST_WORD - 1))
    return torch.randn(8, 32)


def learned(model, sentences):
    """A merit that rises with each epoch keeps the last."""
    epochs = iter(range(150))
    return fit(model, sentences, lambda _: next(epochs), 150)


def test_entities_are_read_from_both_schemes():
    assert entities_of(["B-a", "I-a", "B-a", "O", "I-b"]) == {(0, 2, "a"), (2, 3, "a"), (4, 5, "b")}
    assert entities_of(["S-a", "B-a", "M-a", "E-a", "E-a"]) == {(0, 1, "a"), (1, 4, "a"), (4, 5, "a")}


@pytest.mark.network
@pytest.mark.parametrize("name", ["sthn", "star", "bilstm"])
def test_each_recogniser_learns_a_message(tmp_path, name):
    (tmp_path / "in").write_text("岚湖 B-ORG.NAM\n精机 E-ORG.NAM\n的 O\n老师 S-PER.NOM\n\n", "utf-8")
    sentences = weibo.read(tmp_path / "in")
    table = with_random_vectors(sentences)
    model = learned(weibo.Recogniser(name, table, table, sentences), sentences)
    assert model.guess(sentences)[0].entities == {(0, 2, "ORG.NAM"), (3, 4, "PER.NOM")}


@pytest.mark.network
def test_selection_learns_a_relation(tmp_path):
    (tmp_path / "in").write_text(CONLL)
    sentences = conll04.read(tmp_path / "in")
    model = learned(conll04.Selector(with_random_vectors(sentences), sentences), sentences)
    assert model.guess(sentences)[0].relations == {Relation(Entity(0, 2, "Peop"), Entity(3, 4, "Org"), "Work_For")}


@pytest.mark.network
def test_unire_learns_an_undirected_relation(tmp_path):
    (tmp_path / "in").write_text(json.dumps(SCIERC))
    sentences = scierc.read(tmp_path / "in")[0][1:]
    model = learned(scierc.TableFiller(with_random_vectors(sentences), sentences), sentences)
    assert model.guess(sentences)[0].relations == {Relation(Entity(0, 2, "Method"), Entity(3, 4, "Method"), "COMPARE")}


def test_the_fullest_record_chooses_first_and_a_wrong_value_counts_twice():
    labelled = [{"who": "a", "shares": "1"}, {"who": "b", "shares": "2", "day": "x"}]
    found = [{"who": "b"}, {"who": "b", "shares": "3", "day": "x"}, {"who": "a"}]
    tally = feed.tally_records(labelled, found)
    assert (tally.right, tally.predicted, tally.labelled) == (2, 5, 5)
