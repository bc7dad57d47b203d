"""Rows of text, with whichever delimiter a spreadsheet or a person chose."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from monitor.formats.rows import HEADER_ROWS, BadRow, Headings, Row
from monitor.formats.text import Unreadable

DELIMITERS = ",\t;|"
_LONGEST_HEADER = 50_000
_HAS_CONTENT = re.compile(r"\w")
_PARTS_CELLS = re.compile(r"[\t;|]|(?<!\d),|,(?!\d{3}(?!\d))")
_MOST_REREADS = 10
"""Times the whole text. Each broken quotation can run to its end."""
_PADDING = re.compile(r"(?<![^ ]\w)(?<=[一-鿿]) (?=[一-鿿]A?B?(?: |$))")
"""Exchanges pad a name of three characters, as in 万  科Ａ."""


def split(lines: Sequence[str], headings: Headings, *, is_typed: bool) -> Iterator[Row | BadRow]:
    """The header tells the delimiter. A typed list may have none: there it is the one of most lines, or else spaces."""
    count, delimiter = best_header(lines, headings)
    if is_typed and count < 2:
        delimiter = _typed_delimiter(lines, headings)
    if delimiter == " ":
        lines = [_PADDING.sub("", " ".join(line.split())) for line in lines]
    return _rows(lines, delimiter)


def best_header(lines: Sequence[str], headings: Headings) -> tuple[int, str]:
    """The most headings that one of the first lines has, and the delimiter that gives them."""
    candidates = (
        (headings(cells), delimiter)
        for line in _head(lines)
        for delimiter in DELIMITERS
        for cells in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    )
    return max(candidates, key=lambda candidate: candidate[0], default=(0, ","))


def _head(lines: Sequence[str]) -> list[str]:
    return [line[:_LONGEST_HEADER] for line in islice(filter(_HAS_CONTENT.search, lines), HEADER_ROWS)]


def _typed_delimiter(lines: Sequence[str], headings: Headings) -> str:
    for line, below in pairwise(_head(lines)):
        # Under a header that only spaces part, a comma is an amount's. One heading alone may be a word of a caption.
        words, cells = line.split(), below.split()
        is_spaced = len(words) > 1 and not _PARTS_CELLS.search(f"{line.strip()} {below.strip()}")
        if is_spaced and headings(words) >= (1 if len(words) == len(cells) else 2):
            return " "
    delimiter = _commonest(lines)
    # The space of a lone heading such as Stock Code parts nothing.
    spaced = [line for line in lines if len(line.split()) > 1]
    return "," if delimiter == " " and len(spaced) == 1 and headings(spaced) else delimiter


def _commonest(lines: Sequence[str]) -> str:
    # Brokers put a tab beside each code of a CSV, to keep its zeros, so a tab counts only where it parts two cells.
    counts = {mark: sum(bool(re.search(rf"[^\s,\"]\"?[{mark}]\s*[^\s,]", line)) for line in lines) for mark in "\t;|"}
    counts[","] = sum("," in line for line in lines)
    return max(counts, key=counts.__getitem__) if any(counts.values()) else " "


def _rows(lines: Sequence[str], delimiter: str) -> Iterator[Row | BadRow]:
    """After a broken quotation it goes on from the next line."""
    csv.field_size_limit(max(sum(map(len, lines)), csv.field_size_limit()))
    start = reread = 0
    while start < len(lines):
        first = start
        rest = (lines[index] for index in range(first, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                line, start = start + 1, first + reader.line_num
                yield Row(line, cells, start / len(lines))
        except csv.Error:
            reread += first + reader.line_num - start
            start += 1
            yield BadRow(start, 'a quotation is not closed, or a " inside it is not doubled')
        if reread > _MOST_REREADS * len(lines):
            raise Unreadable(f"has too many broken quotations to be read past line {start}; save it again as CSV")
