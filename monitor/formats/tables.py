"""The one reader of tables: announcements, watchlists, lists of securities and code changes all come through it."""

import io
import re
import unicodedata
from collections.abc import Iterable, Iterator

from monitor.formats.delimited import split
from monitor.formats.markup import Page, looks_like_html
from monitor.formats.rows import BadRow, Headings, Row, Sheet
from monitor.formats.text import Unreadable, decode, without_fence

OLD_OFFICE, ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"
"""How such files begin."""
_ERROR = r"N/A|[A-Z/0]+[!?]"
_COMMENT = re.compile(rf'^\s*"?#(?![",;\t]|{_ERROR}).*| #(?!{_ERROR})[^"\n]*$')
"""Neither a column headed # nor a spreadsheet's #N/A is one."""
_RULE = re.compile(r"[\s:+|=-]*+")


def read_table(content: bytes, headings: Headings, *, is_typed: bool = False) -> Iterator[Sheet]:
    """Each sheet, without its empty rows. The content tells the format, since brokers call text and HTML .xls.

    A table that `is_typed` holds no prose, and may come from a person's keyboard: it may have comments and full-width
    characters, and spaces or 、 between its cells. Raises `Unreadable`, also while rows are being read.
    """
    for sheet in _sheets(content, headings, is_typed):
        yield sheet._replace(rows=(row for row in sheet.rows if isinstance(row, BadRow) or _has_content(row)))


def _sheets(content: bytes, headings: Headings, is_typed: bool) -> Iterable[Sheet]:
    if content.startswith(OLD_OFFICE):
        raise Unreadable("is an old Office file or needs a password; save it as xlsx or CSV")
    if content.startswith(ZIP):
        from monitor.formats.workbooks import read_workbook  # openpyxl is slow to import.

        sheets: Iterable[Sheet] = read_workbook(content)
    elif looks_like_html(text := without_fence(decode(content))):
        rows = Page(text).rows()
        if not rows:
            raise Unreadable("is a web page or XML without an HTML table; save it as xlsx or CSV")
        sheets = [Sheet(Row(line, cells, line / len(rows)) for line, cells in enumerate(rows, 1))]
    else:
        lines = list(map(_as_typed, text.splitlines(keepends=True)) if is_typed else io.StringIO(text))
        return [Sheet(split(lines, headings, is_typed=is_typed), is_delimited=True)]
    return (sheet._replace(rows=_typed_cells(sheet, headings)) if is_typed else sheet for sheet in sheets)


def _as_typed(line: str) -> str:
    return _COMMENT.sub("", unicodedata.normalize("NFKC", line).replace("、", ","))


def _typed_cells(sheet: Sheet, headings: Headings) -> Iterator[Row | BadRow]:
    """What a person types into cells means what it would in a text file."""
    rows = [row for row in sheet.rows if isinstance(row, Row)]
    lines = ["\t".join(" ".join(cell.split()) for cell in row.cells).rstrip() for row in rows]
    if any("\t" in line.strip() for line in lines):
        for row, line in zip(rows, lines, strict=True):
            yield row._replace(cells=_as_typed(line).split("\t"))
    else:  # Whole lines were pasted into one column.
        for found in split([_as_typed(line.strip()) for line in lines], headings, is_typed=True):
            yield found._replace(line=rows[found.line - 1].line)


def _has_content(row: Row) -> bool:
    """Markdown and database shells draw a rule under the header."""
    return not all(map(_RULE.fullmatch, row.cells))
