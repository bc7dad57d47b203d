"""Records as files for people and programs. Importing this package loads no writer, so that `--help` is quick."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any

from monitor.errors import MonitorError

Record = Mapping[str, Any]
Write = Callable[[Record], object]


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    PLAIN_CSV = "plain-csv"
    JSONL = "jsonl"
    XLSX = "xlsx"

    @classmethod
    def of(cls, path: Path) -> "Format":
        suffixes = {".csv": cls.CSV, ".jsonl": cls.JSONL, ".ndjson": cls.JSONL, ".xlsx": cls.XLSX}
        if found := suffixes.get(path.suffix.lower()):
            return found
        raise MonitorError(f"cannot tell the format of {path}; end its name in .csv, .jsonl or .xlsx, or give --format")
