import pytest
import torch
from torch.nn.functional import one_hot

from model import Extractor, LinkerName
from model.network.linkers.unire import Table
from tests.model.tiny import NOTICES, train

TABLE = Table(entities=2, undirected=(4,))


def labels():
    """Six words: an entity of two, a gap of two, and two entities of one. 3 is directed, 4 is not."""
    cells = torch.zeros(6, 6, dtype=torch.long)
    cells[:2, :2], cells[4, 4], cells[5, 5] = 1, 2, 2
    cells[:2, 4], cells[4, 5], cells[5, 4] = 3, 4, 4
    return cells


def loss(cells):
    """With the cells as their own labels, only symmetry and implication are left."""
    return TABLE.loss(30.0 * one_hot(cells, 5)[None], cells[None], torch.ones(1, 6, dtype=torch.bool)).item()


def test_a_table_is_split_into_typed_squares_and_rectangles():
    span_of, entities, relations = TABLE.decode(one_hot(labels(), 5).float())
    assert (span_of.tolist(), entities.tolist()) == ([0, 0, 1, 1, 2, 3], [1, 0, 2, 2])
    assert relations.argmax(-1).tolist() == [[0, 0, 3, 0], [0, 0, 0, 0], [0, 0, 0, 4], [0, 0, 4, 0]]


def test_a_relation_to_what_is_no_entity_is_dropped_and_penalised():
    cells = labels()
    cells[4, 2:4] = 3
    assert TABLE.decode(one_hot(cells, 5).float()).relations[2, 1].argmax() == 0
    assert (loss(labels()), loss(cells)) == pytest.approx((0, 2 / 6), abs=1e-5)


def test_an_undirected_relation_in_one_direction_is_penalised():
    cells = labels()
    cells[5, 4] = 0
    assert loss(cells) == pytest.approx(2 / 36, abs=1e-5)


def test_a_model_with_unire_keeps_two_bonds_apart(tiny_config, tmp_path):
    list(train(tiny_config.model_copy(update={"linker": LinkerName.UNIRE}), tmp_path, rounds=16, round_size=40).run())
    (result,) = Extractor.load(tmp_path).extract([NOTICES[2].document])
    found = [(event.value("security_code"), event.value("coupon_rate")) for event in result.events]
    assert found == [("149001", "0.029"), ("149002", "0.031")]
