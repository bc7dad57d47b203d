"""What every format of table is read into."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

_EXPONENT = re.compile(r"[1-9]\.(\d+)E\+(\d\d?)", re.IGNORECASE)

Headings = Callable[[Sequence[str]], int]
"""How many of a row's cells are headings that the caller knows."""
HEADER_ROWS = 30
"""A header is looked for in this many first rows."""


class Row(NamedTuple):
    line: int
    cells: Sequence[str]
    progress: float = 1
    """The share of the file that has been read."""


class BadRow(NamedTuple):
    line: int
    cause: str


class Sheet(NamedTuple):
    rows: Iterator[Row | BadRow]
    name: str = ""
    """Empty for a file's only sheet."""
    is_hidden: bool = False
    is_delimited: bool = False
    """A stray quotation mark or delimiter can then move cells into other columns."""


def in_digits(cell: str) -> str:
    """600991 for `6.00991E+05`. Where digits were rounded away, as in `6.01E+05`, the cell stays as it is."""
    match = _EXPONENT.fullmatch(cell)
    if match and len(match[1].rstrip("0")) <= int(match[2]) <= len(match[1]):
        return str(int(Decimal(cell)))
    return cell
