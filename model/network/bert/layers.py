"""The layers of a plain BERT, from its weights by name: in PyTorch, and as a graph for ONNX Runtime."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import embedding, gelu, layer_norm, linear, scaled_dot_product_attention

from model.network.graph import Graph

WORDS = "embeddings.word_embeddings.weight"
_PLACES = "embeddings.position_embeddings.weight"
_SEGMENTS = "embeddings.token_type_embeddings.weight"
_ATTENTION_PARTS = ("query", "key", "value")


class _Pair(NamedTuple):
    weight: Tensor
    bias: Tensor


@dataclass(frozen=True)
class PlainLayers:
    weights: Mapping[str, Tensor]
    """Under the names that transformers gives them."""
    count: int
    heads: int
    epsilon: float

    def to(self, device: torch.device, dtype: torch.dtype) -> Self:
        return replace(self, weights={name: weight.to(device, dtype) for name, weight in self.weights.items()})

    def __call__(self, ids: Tensor, real: Tensor) -> list[Tensor]:
        """ids and real [windows, tokens] -> the embeddings and each layer's states, [windows, tokens, width]."""

        def dense(inputs: Tensor, name: str) -> Tensor:
            return linear(inputs, *self._pair(name))

        def norm(inputs: Tensor, name: str) -> Tensor:
            return layer_norm(inputs, inputs.shape[-1:], *self._pair(f"{name}.LayerNorm"), self.epsilon)

        levels = [norm(embedding(ids, self.weights[WORDS]) + self._places[: ids.shape[1]], "embeddings")]
        for layer in self._names:
            queries, keys, values = (
                torch.unflatten(dense(levels[-1], f"{layer}.attention.self.{part}"), 2, (self.heads, -1)).transpose(
                    1, 2
                )
                for part in _ATTENTION_PARTS
            )
            attended = scaled_dot_product_attention(queries, keys, values, real[:, None, None]).transpose(1, 2)
            merged = dense(attended.flatten(2), f"{layer}.attention.output.dense")
            states = norm(levels[-1] + merged, f"{layer}.attention.output")
            widened = gelu(dense(states, f"{layer}.intermediate.dense"))
            levels.append(norm(states + dense(widened, f"{layer}.output.dense"), f"{layer}.output"))
        return levels

    def draw(self, graph: Graph) -> list[str]:
        """The same for one window, from the inputs `ids` [1, tokens] and `places` [tokens]."""

        def dense(inputs: str, name: str) -> str:
            return graph.linear(inputs, self._pair(name))

        def norm(one: str, other: str, name: str) -> str:
            return graph.norm(graph.op("Add", one, other), self._pair(f"{name}.LayerNorm"), self.epsilon)

        words = graph.rows(self.weights[WORDS], graph.indices("ids"))
        places = graph.op("Gather", self._places, graph.indices("places"))
        levels = [norm(words, places, "embeddings")]
        for layer in self._names:
            parts = (dense(levels[-1], f"{layer}.attention.self.{part}") for part in _ATTENTION_PARTS)
            attended = graph.op("MultiHeadAttention", *parts, num_heads=self.heads)
            states = norm(levels[-1], dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
            widened = graph.op("Gelu", dense(states, f"{layer}.intermediate.dense"))
            levels.append(norm(states, dense(widened, f"{layer}.output.dense"), f"{layer}.output"))
        return levels

    @property
    def _names(self) -> list[str]:
        return [f"encoder.layer.{number}" for number in range(self.count)]

    @property
    def _places(self) -> Tensor:
        return self.weights[_PLACES] + self.weights[_SEGMENTS][0]

    def _pair(self, name: str) -> _Pair:
        return _Pair(self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])
