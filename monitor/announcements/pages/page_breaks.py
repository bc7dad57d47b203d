"""The pages of a text that a crawler took from a PDF."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from monitor.announcements.pages.furniture import (
    EDGE_LINES,
    LONGEST_LINE,
    NAMES_A_PAGE,
    PAGE_NUMBER,
    PageLine,
    day_runs_on,
    find_furniture,
)

MOST_PAGES = 5000
_SHORTEST_PAGE, _LONGEST_PAGE, _TABLE_ROW = 200, 4000, 60
"""In characters."""
_EDGE = EDGE_LINES * 2 * LONGEST_LINE
_LINE = re.compile(r"\S[^\n\r\f]*")
_AFTER_A_TITLE = re.compile(r"(?:公告|报告|书|全文|正文|摘要)[ \t]*(\d{1,4})[ \t]*\r?$", re.MULTILINE)
_MAY_NUMBER_A_PAGE = re.compile(
    rf"\n(?:[-—–－·~/／,，第共页\d \t\u3000]{{1,{LONGEST_LINE}}}\r?$"
    rf"|(?=[^\n。，；]*+(?<=[页\d \t\r])$)"
    rf"[^\n。，；]{{1,{LONGEST_LINE}}}(?:页[ \t]*\r?$|{_AFTER_A_TITLE.pattern}))",
    re.MULTILINE,
)
"""It begins with the line break, which is found much faster than a `^`. The lookahead spares prose the backtracking."""
_BEFORE_A_UNIT = re.compile(r"\s{0,20}[年月日个时点万元股、.%]")


class _Number(NamedTuple):
    start: int
    end: int
    value: int
    form: str
    """What stands around the number."""


def without_furniture(text: str) -> str:
    """Page numbers, headers and footers become spaces, so that offsets hold."""
    if not text:
        return text
    breaks = [match.end() for match in islice(re.finditer("\f", text), MOST_PAGES)]
    numbers = [] if breaks else sorted(set(_page_numbers(text)))[:MOST_PAGES]
    if not (breaks := breaks or [number.end for number in numbers]):
        return text
    pages = [_edge_lines(text, start, end) for start, end in pairwise([0, *breaks, len(text)])]
    gone = {number.start: number.end for number in numbers if "页" not in number.form}
    for page, places in zip(pages, find_furniture(pages), strict=True):
        gone |= {line.place: line.place + len(line.text) for line in page if line.place in places}
    parts, kept_from = [], 0
    for start, end in sorted(gone.items()):
        parts += [text[kept_from:start], " " * (end - start)]
        kept_from = end
    return "".join([*parts, text[kept_from:]])


def _edge_lines(text: str, start: int, end: int) -> list[PageLine]:
    """A line that is cut short here is too far from the edge, or too long, to be furniture."""
    stretches = [(start, end)] if end - start <= 2 * _EDGE else [(start, start + _EDGE), (end - _EDGE, end)]
    lines = [line for first, last in stretches for line in _LINE.finditer(text, first, last)]
    if len(lines) > 4 * EDGE_LINES:
        del lines[2 * EDGE_LINES : -2 * EDGE_LINES]
    return [PageLine(line[0] if line.start() > line.pos or line.pos == start else "。", line.start()) for line in lines]


def _page_numbers(text: str) -> Iterator[_Number]:
    """Without form feeds, pages show only in numbers that say so, or that count up a page's length apart."""
    numbers = list(_numbers_alone(text))
    end = len(text.rstrip())
    runs: list[list[_Number]] = []
    awaiting: dict[tuple[str, int], list[_Number]] = {}
    for at, number in enumerate(numbers):
        is_dressed = "页" in number.form or not (number.form.startswith("\0") or number.form.endswith("\0"))
        if is_dressed or _splits_a_day(number, text):
            yield number
        if number.form != "\0" or not _is_in_the_text(number, numbers[max(at - 1, 0) : at + 2], text, end):
            run = awaiting.pop((number.form, number.value), [])
            shortest = 0 if number.end >= end else _SHORTEST_PAGE
            if not (run and shortest <= number.start - run[-1].end <= _LONGEST_PAGE):
                runs.append(run := [])
            run.append(number)
            awaiting[number.form, number.value + 1] = run
    for run in runs:
        if len(run) > 2 or (len(run) == 2 and (run[-1].end >= end or run[0].value == 1)):
            yield from run


def _numbers_alone(text: str) -> Iterator[_Number]:
    for line in islice(_MAY_NUMBER_A_PAGE.finditer("\n" + text), 10 * MOST_PAGES):
        packed = "".join(line[0].split())
        if match := PAGE_NUMBER.fullmatch(packed) or NAMES_A_PAGE.search(packed) or _AFTER_A_TITLE.search(packed):
            start, end = line.end() - 1 - len(line[0].lstrip()), line.start() - 1 + len(line[0].rstrip())
            yield _Number(start, end, int(match[1]), f"{packed[: match.start(1)]}\0{packed[match.end(1) :]}")


def _splits_a_day(number: _Number, text: str) -> bool:
    before = text[max(number.start - LONGEST_LINE, 0) : number.start].rstrip().rpartition("\n")[2]
    if not (before[-1:].isdecimal() or before.endswith(("年", "月"))):
        return False
    after = text[number.end : number.end + LONGEST_LINE].lstrip().partition("\n")[0]
    return day_runs_on("".join(before.split()), "".join(after.split()))


def _is_in_the_text(number: _Number, around: list[_Number], text: str, end: int) -> bool:
    """Some crawlers give a line to each cell of a table, or to each run of digits in a sentence."""
    follows_digits = text[max(number.start - 20, 0) : number.start].rstrip()[-1:].isdigit()
    if _BEFORE_A_UNIT.match(text, number.end) and not follows_digits:
        return True
    others = (other for other in around if other != number and other.end < end)
    return number.end < end and any(abs(other.start - number.start) < _TABLE_ROW for other in others)
