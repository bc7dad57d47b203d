"""Files of labelled notices, checked row by row."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from model.errors import DataError
from model.schema import Schema, market_types
from model.training.checks import doubts, rename_to_schema
from model.training.data import Notice, read_text
from model.training.formats import as_notice

Warn = Callable[[str], None]

_ARRAY_OF_ROWS = re.compile(r"\s*\[\s*[\[\]{]")


def read_notices(paths: Iterable[Path], schema: Schema, warn: Warn | None = None) -> list[Notice]:
    """Raises one DataError with a line for every fault in the files. `warn` hears of what is only doubtful."""
    notices: list[Notice] = []
    faults = []
    for path in paths:
        first = len(notices)
        for number, place, row in _rows(path):
            try:
                notice = as_notice(json.loads(row) if isinstance(row, str) else row, schema)
            except (ValueError, RecursionError) as error:
                faults += [f"{place}: {cause}" for cause in causes(error)]
                continue
            notice.id = notice.id or f"{path.name}:{number}"
            if own_faults := rename_to_schema(notice, schema):
                faults += [f"{place}: {fault}" for fault in own_faults]
            elif warn:
                for doubt in doubts(notice, schema):
                    warn(f"{place}: {doubt}")
            notices.append(notice)
        _mark_unlabelled(notices[first:])
    if faults:
        raise DataError("\n".join(dict.fromkeys(faults)))
    return notices


def _mark_unlabelled(file: list[Notice]) -> None:
    """A file without a single event of a market type was most likely labelled for DLEMC's eleven alone."""
    if not any(label.type in market_types() for notice in file for label in notice.events):
        for notice in file:
            if "unlabelled" not in notice.model_fields_set:
                notice.unlabelled = market_types()


def causes(error: Exception) -> list[str]:
    if isinstance(error, json.JSONDecodeError):
        return [f"not JSON: {error.msg} at column {error.colno}"]
    if not isinstance(error, ValidationError):
        return [str(error)]
    problems = [(".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, ")) for each in error.errors()]
    return [f"{where}: {message}" if where else message for where, message in problems]


def _rows(path: Path) -> Iterator[tuple[int, str, Any]]:
    """The items of a JSON array, or the lines of JSON Lines, which are still text."""
    text = read_text(path)
    if not text.strip():
        raise DataError(f"{path}: is empty")
    if not _ARRAY_OF_ROWS.match(text):
        lines = enumerate(re.split(r"\r\n|[\r\n]", text), 1)
        return ((number, f"{path}:{number}", line) for number, line in lines if line.strip())
    try:
        return ((number, f"{path}: row {number}", row) for number, row in enumerate(json.loads(text), 1))
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path}:{getattr(error, 'lineno', 1)}: {causes(error)[0]}") from error
