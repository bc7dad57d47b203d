"""A user's tables of known events and of issuers, as a spreadsheet saves them."""

import csv
import io
import re
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from model.errors import DataError
from model.schema import Schema, ValueKind
from model.text.folding import fold
from model.text.values import clean_name
from model.training.data import read_text
from model.training.generator import Issuer

_OWN_COLUMNS = {"type": "type", "事件类型": "type", "类型": "type", "id": "id", "公告id": "id"}
_NO_VALUE = frozenset({"", "-", "--", "—", "nan", "nat", "none", "null", "n/a", "#n/a"})
_WHOLE_NUMBER = re.compile(r"""(?:="|')?(\d+)(?:\.0+)?"?""")
"""As pandas writes it in a column with gaps, or as a person keeps Excel from dropping its zeros."""
_DAY_COUNT = re.compile(r"[3-6]\d{4}")
_EXCEL_DAY_ZERO = date(1899, 12, 30)


@dataclass(frozen=True)
class KnownEvent:
    line: int
    type: str
    """As the table writes it."""
    announcement_id: str
    values: dict[str, str]


@dataclass(frozen=True)
class Table:
    events: list[KnownEvent]
    unused_columns: list[str]


def read_table(path: Path, schema: Schema) -> Table:
    """The header is the first row with a type column. Columns bear the roles' English or Chinese names."""
    columns = {name: name for name in schema.roles} | {role.chinese: name for name, role in schema.roles.items()}
    columns = {_heading(heading): name for heading, name in (columns | _OWN_COLUMNS).items()}
    text = read_text(path)
    try:
        for delimiter in ",;\t":
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
            for header in rows:
                names = [columns.get(_heading(cell)) for cell in header]
                if "type" in names and len(header) > 1:
                    if twice := {name for name in names if name and names.count(name) > 1}:
                        raise DataError(f"{path}:{rows.line_num}: two columns hold {min(twice)}")
                    unused = [cell for cell, name in zip(header, names, strict=True) if cell.strip() and not name]
                    filled = (row for row in rows if "".join(row).strip() and row != header)
                    return Table([_event(path, rows.line_num, names, row, schema) for row in filled], unused)
    except csv.Error as error:
        raise DataError(f"{path}:{rows.line_num}: {error}") from error
    raise DataError(f"{path} has no header row with a column named type or 事件类型")


def read_issuers(path: Path) -> list[Issuer]:
    rows = csv.DictReader(io.StringIO(read_text(path), newline=""), restval="")
    if missing := {"code", "short_name", "full_name"} - set(rows.fieldnames or ()):
        raise DataError(f"{path} lacks the columns {', '.join(sorted(missing))}")
    issuers = (
        Issuer(row["code"].zfill(6), clean_name(row["short_name"]), clean_name(row["full_name"])) for row in rows
    )
    return [issuer for issuer in issuers if len(issuer.short_name) > 2 and issuer.company]


def _heading(cell: str) -> str:
    return fold(cell).replace("_", "")


def _event(path: Path, line: int, names: list[str | None], row: list[str], schema: Schema) -> KnownEvent:
    if "".join(row[len(names) :]).strip():
        raise DataError(f"{path}:{line}: has {len(row)} cells where the header has {len(names)}; check its quotes")
    cells = zip(names, map(str.strip, row), strict=False)
    filled = {name: cell for name, cell in cells if name and cell.lower() not in _NO_VALUE}
    values = {name: _restore(cell, schema.roles[name].kind) for name, cell in filled.items() if name in schema.roles}
    return KnownEvent(line, filled.get("type", ""), _restore(filled.get("id", ""), ValueKind.CODE), values)


def _restore(cell: str, kind: ValueKind) -> str:
    """A value as it was before a spreadsheet, or a person's typing, changed its form."""
    if kind in (ValueKind.CODE, ValueKind.DATE) and (whole := _WHOLE_NUMBER.fullmatch(cell)):
        cell = whole[1]
    if kind is ValueKind.DATE and _DAY_COUNT.fullmatch(cell):
        return (_EXCEL_DAY_ZERO + timedelta(days=int(cell))).isoformat()
    return fold(cell).rstrip(".。").upper() if kind is ValueKind.EXCHANGE and fold(cell).isascii() else cell
