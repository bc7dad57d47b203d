"""BERT's layers for an x86 processor: windows end to end without padding, and the matrix products in int8."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

_TOKENS_A_CALL = 512
"""Small enough for a call's activations to stay in the processor's cache."""
_ROW_STEP = 16
"""oneDNN compiles a kernel for each number of rows, so that number is rounded up."""
_LARGEST_WEIGHT = 63
"""Seven bits: without VNNI the processor adds pairs of products in 16 bits, which eight would overflow."""
_ZERO = 128


class Int8Linear:
    """Each token has a scale of its own, so that no result depends on the rest of the batch."""

    def __init__(self, *parts: nn.Linear) -> None:
        weight = torch.cat([part.weight.detach() for part in parts])
        self._bias = torch.cat([part.bias.detach() for part in parts])
        self._scales = weight.abs().amax(1).clamp(min=1e-8) / _LARGEST_WEIGHT
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._weight = torch.ops.onednn.qlinear_prepack((weight / self._scales[:, None]).round().to(torch.int8), None)

    def __call__(self, inputs: Tensor) -> Tensor:
        largest = torch.maximum(inputs.amax(1, keepdim=True), -inputs.amin(1, keepdim=True))
        steps = largest.clamp_(min=1e-8) / 127
        # By way of int32, because that conversion is vectorised.
        levels = (inputs * (1 / steps)).add_(_ZERO + 0.5).to(torch.int32).to(torch.uint8)
        sums: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, _ZERO, self._weight, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return sums.mul_(steps).add_(self._bias)


class Int8Layer:
    def __init__(self, layer: Any) -> None:
        attention = layer.attention.self
        self._heads = attention.num_attention_heads
        self._queries_keys_values = Int8Linear(attention.query, attention.key, attention.value)
        self._merge, self._merge_norm = Int8Linear(layer.attention.output.dense), layer.attention.output.LayerNorm
        self._widen = Int8Linear(layer.intermediate.dense)
        self._narrow, self._narrow_norm = Int8Linear(layer.output.dense), layer.output.LayerNorm

    def __call__(self, states: Tensor, lengths: list[int]) -> Tensor:
        """states [tokens, width] -> the same. A token attends within its window."""
        parts = torch.unflatten(self._queries_keys_values(states), 1, (3, self._heads, -1))
        attended = [
            scaled_dot_product_attention(*window[None].permute(2, 0, 3, 1, 4))[0].transpose(0, 1).flatten(1)
            for window in torch.split(parts, lengths)
        ]
        states = self._merge_norm(self._merge(torch.cat(attended)).add_(states))
        widened = torch.ops.aten.gelu_(self._widen(states))
        return self._narrow_norm(self._narrow(widened).add_(states))  # type: ignore[no-any-return]


class Int8Layers:
    """Takes the weights of a transformers `BertModel`."""

    def __init__(self, bert: Any) -> None:
        self._embeddings = bert.embeddings
        self._layers = [Int8Layer(layer) for layer in bert.encoder.layer]

    @staticmethod
    def can_run(config: Any) -> bool:
        has_kernels = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
        return has_kernels and config.model_type == "bert" and config.hidden_act == "gelu"

    def __call__(self, windows: Sequence[Tensor]) -> list[Tensor]:
        features: list[Tensor] = []
        group: list[Tensor] = []
        for window in windows:
            if group and sum(map(len, group)) + len(window) > _TOKENS_A_CALL:
                features += self._encode(group)
                group = []
            group.append(window)
        return features + self._encode(group)

    def _encode(self, windows: list[Tensor]) -> list[Tensor]:
        lengths = [len(window) for window in windows]
        filler = _ROW_STEP - sum(lengths) % _ROW_STEP
        lengths.append(filler)
        ids = pad(torch.cat(windows), (0, filler))[None]
        positions = torch.cat([torch.arange(length) for length in lengths])[None]
        states = [self._embeddings(input_ids=ids, position_ids=positions, token_type_ids=torch.zeros_like(ids))[0]]
        for layer in self._layers:
            states.append(layer(states[-1], lengths))
        both = torch.cat([states[len(self._layers) // 2], states[-1]], dim=-1)
        return list(torch.split(both, lengths)[:-1])
