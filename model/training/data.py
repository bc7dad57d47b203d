"""Labelled notices: JSON Lines in which each role lists the ways that the text writes its value."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import charset_normalizer
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from model.errors import DataError
from model.events import Document
from model.schema import Schema

_Text = Annotated[str, BeforeValidator(lambda text: "" if text is None else text)]


class Label(BaseModel):
    type: str
    master: bool = False
    on: date | None = None
    """The effective date, resolved."""
    evidence: _Text = ""
    arguments: dict[str, list[str]] = {}


class Notice(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: _Text = ""
    title: _Text = ""
    body: _Text = ""
    published: date | datetime | None = None
    events: list[Label]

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


def read_notices(paths: Iterable[Path], schema: Schema) -> list[Notice]:
    return [notice for path in paths for notice in _read_file(path, schema)]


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


def _read_file(path: Path, schema: Schema) -> Iterator[Notice]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            notice = Notice.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"])) or "the line"
            raise DataError(f"{path}:{number}: {where}: {problem['msg']}") from error
        if not (notice.title.strip() or notice.body.strip()):
            raise DataError(f"{path}:{number}: has neither a title nor a body")
        for label in notice.events:
            if label.type not in schema.types:
                raise DataError(f"{path}:{number}: unknown event type {label.type!r}")
            if unknown := label.arguments.keys() - schema.roles.keys():
                raise DataError(f"{path}:{number}: unknown role {min(unknown)!r}")
        notice.id = notice.id or f"{path.name}:{number}"
        yield notice
