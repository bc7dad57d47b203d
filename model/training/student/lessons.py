"""What the student learns from: passages with BERT's reading of them. That takes long, so they are kept on disk."""

import json
import random
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from model.events import Document
from model.text.passage import Passage

PASSAGES_A_SHEET = 400


class Lesson(NamedTuple):
    passage: Passage
    features: Tensor
    """[tokens, width]: BERT's, as the network narrows them."""


def scrambled(characters: Sequence[str], rng: random.Random) -> list[Passage]:
    """Every character among chance neighbours, as in a name that no notice has had yet."""
    text = "".join(rng.sample(characters, len(characters)))
    return [Passage.of(Document(title=text[start : start + 30])) for start in range(0, len(text), 30)]


def write_sheet(path: Path, passages: Sequence[Passage], features: Sequence[Tensor]) -> None:
    tensors = {
        "features": torch.cat(list(features)).half().cpu(),
        "origins": torch.from_numpy(np.concatenate([passage.origins for passage in passages])),
        "gaps": torch.from_numpy(np.concatenate([passage.gaps for passage in passages])),
    }
    rows = [(p.text, p.title_end, p.document.day and p.document.day.isoformat()) for p in passages]
    unfinished = path.with_suffix(".part")
    safetensors.torch.save_file(tensors, unfinished, {"passages": json.dumps(rows)})
    unfinished.replace(path)


def read_sheet(path: Path) -> list[Lesson]:
    """The features are mapped, not read, so lessons may outgrow the memory."""
    with safetensors.safe_open(path, "pt") as sheet:
        rows = json.loads(sheet.metadata()["passages"])
        sizes = [len(text) for text, _, _ in rows]
        columns = [sheet.get_tensor(name).split(sizes) for name in ("features", "origins", "gaps")]
    return [
        Lesson(Passage(Document(published=day and date.fromisoformat(day)), text, at.numpy(), gaps.numpy(), end), read)
        for (text, end, day), read, at, gaps in zip(rows, *columns, strict=True)
    ]
