"""A small encoder that gives the heads the states that they would get from BERT, for far less arithmetic.

Its layers look only at a character's neighbourhood. Its own copy of the network's BiLSTM carries the rest.
"""

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn
from torch.nn.functional import embedding, relu

from model.network.context import ContextEncoder
from model.network.graph import Graph
from model.text.passage import WINDOW_TOKENS, Indices

_PAIRS, _PAIR_WIDTH = 65521, 32
_STRIDES = (1, 2, 1, 4)


class StudentShape(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    width: int = Field(ge=8)
    layers: int = Field(ge=1)


class Layer(nn.Module):
    """Reads a token with the two that stand a stride away."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.widen, self.narrow = nn.Linear(3 * width, 2 * width), nn.Linear(2 * width, width)

    def forward(self, states: Tensor, neighbours: Tensor) -> Tensor:
        seen = embedding(neighbours, self.norm(states)).flatten(1)
        return states + self.narrow(relu(self.widen(seen)))  # type: ignore[no-any-return]


class Student(nn.Module):
    def __init__(self, shape: StudentShape, tokens: int, feature_width: int) -> None:
        super().__init__()
        width = shape.width
        self.usual = nn.Embedding(tokens, feature_width)
        """Each character's features apart from its context, which the layers correct."""
        self.pairs, self.places = nn.Embedding(_PAIRS, _PAIR_WIDTH), nn.Embedding(WINDOW_TOKENS, width)
        nn.init.zeros_(self.pairs.weight)  # So a pair that training never met adds nothing.
        nn.init.zeros_(self.places.weight)
        self.enter = nn.Linear(feature_width + 2 * _PAIR_WIDTH, width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(width)
        self.context = ContextEncoder(width, feature_width, dropout=0)
        nn.init.zeros_(self.context.narrow.weight)

    def forward(self, ids: Tensor, pairs: Tensor, places: Tensor, neighbours: Tensor) -> Tensor:
        """Takes what `inputs` gives -> [tokens, feature width]: a guess at BERT's, for `context`."""
        usual = self.usual(ids)
        states = self.enter(torch.cat([usual, self.pairs(pairs).flatten(1)], dim=1)) + self.places(places)
        for number, layer in enumerate(self.layers):
            states = layer(states, neighbours[number % len(_STRIDES)])
        return usual + self.context.narrow(self.norm(states))  # type: ignore[no-any-return]

    def draw(self, graph: Graph) -> str:
        """The same as `forward`."""
        usual = graph.rows(self.usual.weight, graph.indices("ids"))
        pairs = graph.op("Flatten", graph.rows(self.pairs.weight, graph.indices("pairs")))
        states = graph.linear(graph.op("Concat", usual, pairs, axis=1), self.enter)
        states = graph.op("Add", states, graph.op("Gather", self.places.weight, graph.indices("places")))
        by_stride = graph.indices("neighbours")
        for number, layer in enumerate(self.layers):
            assert isinstance(layer, Layer)
            neighbours = graph.op("Gather", by_stride, np.array(number % len(_STRIDES)))
            seen = graph.op("Flatten", graph.op("Gather", graph.norm(states, layer.norm), neighbours))
            widened = graph.op("Relu", graph.linear(seen, layer.widen))
            states = graph.op("Add", states, graph.linear(widened, layer.narrow))
        return graph.op("Add", usual, graph.linear(graph.norm(states, self.norm), self.context.narrow))


_STEPS = np.multiply.outer(_STRIDES, [-1, 0, 1])[:, None]


def inputs(ids: Indices, lengths: Indices) -> dict[str, Indices]:
    """For windows of `lengths`, end to end. Past a window's edge stands its outermost token again."""
    ends = np.cumsum(lengths)
    first, last = np.repeat(ends - lengths, lengths), np.repeat(ends - 1, lengths)
    tokens = np.arange(len(ids))
    neighbours = np.minimum(np.maximum(tokens[:, None] + _STEPS, first[:, None]), last[:, None])
    around = ids[neighbours[0]]
    pairs = (around[:, :2] * 92821 + around[:, 1:]) % _PAIRS
    return {"ids": ids, "pairs": pairs, "places": tokens - first, "neighbours": neighbours}
