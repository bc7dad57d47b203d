"""Writes the copy of BERT's lower layers that the package ships: `python -m corpus.pack_bert`."""

import json

import safetensors.torch
from torch import Tensor

from model import DEFAULT_ENCODER
from model.network.bert.layers import WORDS
from model.network.bert.sources import SCALES, SHIPPED, SHIPPED_LAYERS, from_transformers
from model.network.graph import rounded

_FILES = ("lower.safetensors", "upper.safetensors")
_UPPER = ("encoder.layer.2.", "encoder.layer.3.")


def _packed(name: str, weight: Tensor) -> dict[str, Tensor]:
    if weight.dim() == 1 or (name.startswith("embeddings") and name != WORDS):
        return {name: weight.half()}
    levels, scales = rounded(weight.t(), largest=127)
    return {name: levels.t().contiguous(), name + SCALES: scales}


def main() -> None:
    bert = from_transformers(DEFAULT_ENCODER, SHIPPED_LAYERS)
    assert bert.plain
    tokens = bert.vocabulary.tokens
    weights = {**bert.plain.weights, WORDS: bert.plain.weights[WORDS][list(tokens.values())]}
    files: dict[str, dict[str, Tensor]] = {name: {} for name in _FILES}
    for name, weight in weights.items():
        files[_FILES[name.startswith(_UPPER)]] |= _packed(name, weight)
    for name, tensors in files.items():
        (SHIPPED / name).write_bytes(safetensors.torch.save(tensors))
    shape = {"width": bert.width, "heads": bert.plain.heads, "epsilon": bert.plain.epsilon}
    about = json.dumps({"files": _FILES, **shape, "tokens": list(tokens)}, ensure_ascii=False)
    (SHIPPED / "bert.json").write_text(about + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
