"""Labelled notices: JSON Lines in which each role lists the ways that the text writes its value."""

import math
import random
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import charset_normalizer
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from model.errors import DataError
from model.events import Document

_Text = Annotated[str, BeforeValidator(lambda text: "" if text is None else text)]
_Forms = Annotated[list[str], BeforeValidator(lambda forms: [forms] if isinstance(forms, str) else forms or [])]


class Label(BaseModel):
    type: str
    master: bool = False
    on: date | None = None
    """The effective date, resolved."""
    evidence: _Text = ""
    arguments: dict[str, _Forms] = {}
    """The spellings of each role's value, or the values of a role that holds several."""


class Notice(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: _Text = ""
    title: _Text = ""
    body: _Text = ""
    published: date | datetime | None = None
    events: list[Label]
    unlabelled: frozenset[str] = Field(default=frozenset(), exclude=True)
    """The types that it says nothing about."""

    @property
    def document(self) -> Document:
        return Document(id=self.id, title=self.title, body=self.body, published=self.published)


def read_text(path: Path) -> str:
    try:
        decoded = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1).best()
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    if decoded is None:
        raise DataError(f"{path}: not text in UTF-8, UTF-16 or GB18030")
    return str(decoded)


def split_off(notices: Sequence[Notice]) -> tuple[list[Notice], list[Notice]]:
    """Nine tenths and one tenth. Copies of one text stay on one side."""
    texts = list(dict.fromkeys((notice.title, notice.body) for notice in notices))
    held = set(random.Random(0).sample(texts, math.ceil(len(texts) / 10)))
    return [n for n in notices if (n.title, n.body) not in held], [n for n in notices if (n.title, n.body) in held]


def write_notices(path: Path, notices: Iterable[Notice]) -> None:
    try:
        path.write_text("".join(notice.model_dump_json() + "\n" for notice in notices), encoding="utf-8")
    except OSError as error:
        raise DataError(f"cannot write {path}: {error.strerror}") from error
