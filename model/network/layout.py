"""Where a passage's mentions lie, and what their typed values tell, as tensors."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import torch
from torch import Tensor

from model.events import SecurityKind
from model.market.securities import kind_of_code
from model.text.mentions import ENTITY_CLASSES, Entity
from model.text.passage import Passage, code_points

_DAYS_FROM_PUBLICATION = np.array([-60, -10, -4, -1, 0, 1, 2, 5, 15, 60])
_DISTANCES = np.array([-200, -80, -40, -20, -10, -4, 0, 1, 5, 11, 21, 41, 81, 201])
_STEPS = 3
_KINDS = [None, *SecurityKind]
_TRAIT_SIZES = (len(ENTITY_CLASSES), len(_DAYS_FROM_PUBLICATION) + 3, 2, 4, len(_KINDS))
_PAIR_SIZES = (len(_DISTANCES) + 1, 2 * _STEPS + 1, 2, 2, 2, 4, 3)
TRAITS = sum(_TRAIT_SIZES)
PAIR_TRAITS = sum(_PAIR_SIZES)


class Layout:
    """M mentions in the order of the text, of E entities, in a passage of N tokens."""

    def __init__(self, passage: Passage, entities: Sequence[Entity], device: torch.device) -> None:
        def tensor(array: np.ndarray) -> Tensor:
            return torch.from_numpy(np.ascontiguousarray(array)).to(device)

        def codes(columns: Sequence[np.ndarray], sizes: Sequence[int]) -> Tensor:
            offsets = np.cumsum(sizes) - sizes
            return tensor(np.stack(columns, axis=-1).astype(np.int64) + offsets)

        rows = sorted((*mention, index) for index, entity in enumerate(entities) for mention in entity.read)
        start, end, entity_class, entity = np.array(rows, dtype=np.int64).reshape(-1, 4).T
        tokens, order = np.arange(len(passage)), np.arange(len(rows))
        window = np.cumsum(passage.origins < 0)
        sentence = np.cumsum(np.isin(code_points(passage.text), code_points("。;"))) + window
        overlap = _shared_characters(entities)
        ordinal = np.array([e.day.toordinal() if e.day else 0 for e in entities], dtype=np.int64)[entity]
        when = np.array([_when(e.day, passage.document.day) for e in entities], dtype=np.int64)[entity]
        repeats = np.array([min(len(e.mentions), 4) - 1 for e in entities], dtype=np.int64)[entity]
        kind = np.array([_KINDS.index(kind_of_code(e.text)) for e in entities], dtype=np.int64)[entity]

        self.entities = len(entities)
        self.entity = tensor(entity)
        self.entity_class = tensor(entity_class)
        self.first_token, self.last_token = tensor(start), tensor(end - 1)
        self.is_first = tensor(np.isin(order, np.unique(entity, return_index=True)[1])).float()
        self.covers = tensor((tokens >= start[:, None]) & (tokens < end[:, None]))
        """[M, N]"""
        self.same_window = tensor(window == window[start][:, None])
        self.same_sentence = tensor(sentence == sentence[start][:, None])
        self.overlap = tensor(overlap)
        """[E, E]: the share of the shorter text's characters that the longer has too."""
        self.traits = codes([entity_class, when, start < passage.title_end, repeats, kind], _TRAIT_SIZES)
        """[M, kinds of trait]: rows of one embedding table."""
        after = np.maximum(start - end[:, None] + 1, 0)
        self.pair_traits = codes(
            [
                np.digitize(after - after.T, _DISTANCES),
                np.clip(order - order[:, None], -_STEPS, _STEPS) + _STEPS,
                entity == entity[:, None],
                sentence[start] == sentence[start][:, None],
                (start < passage.title_end) == (start < passage.title_end)[:, None],
                np.digitize(overlap[entity][:, entity], [0.3, 0.6, 0.99]),
                np.sign(ordinal - ordinal[:, None]) * (np.minimum(ordinal, ordinal[:, None]) > 0) + 1,
            ],
            _PAIR_SIZES,
        )
        """[M, M, kinds of trait]"""

    def means(self, states: Tensor) -> Tensor:
        """[N, D] -> [M, D]"""
        covers = self.covers.to(states.dtype)
        return covers @ states / covers.sum(-1, keepdim=True)

    def best(self, scores: Tensor, dim: int) -> Tensor:
        """Pools mentions into entities along `dim`: an entity scores as its best mention."""
        shape = [1] * scores.dim()
        shape[dim] = -1
        size = list(scores.shape)
        size[dim] = self.entities
        index = self.entity.view(shape).expand_as(scores)
        return scores.new_full(size, -1e4).scatter_reduce(dim, index, scores, "amax")


def _when(day: date | None, published: date | None) -> int:
    if day is None or published is None:
        return int(day is not None)
    return 2 + int(np.digitize((day - published).days, _DAYS_FROM_PUBLICATION))


def _shared_characters(entities: Sequence[Entity]) -> np.ndarray:
    column = {character: index for index, character in enumerate({c for entity in entities for c in entity.text})}
    has = np.zeros((len(entities), len(column)), dtype=np.float32)
    for row, entity in enumerate(entities):
        has[row, [column[character] for character in entity.text]] = 1
    sizes = has.sum(-1)
    return has @ has.T / np.minimum(sizes, sizes[:, None])  # type: ignore[no-any-return]
