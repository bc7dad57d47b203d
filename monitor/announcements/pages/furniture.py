"""Finds page numbers, headers and footers. Left in, they split a date or a code that runs over a page's end."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

EDGE_LINES = 4
LONGEST_LINE = 100
PAGE_NUMBER = re.compile(
    r"[-—–－·~]?(?:(?:共\d{1,4}页[,，/]?)?第|(?i:page))?(\d{1,4})页?(?:(?:[,，/／]?共|[/／]|of)\d{1,4}页?)?[-—–－·~]?"
)
"""Matches a line without its white space."""
NAMES_A_PAGE = re.compile(r"第(\d{1,4})页(?:[,，/]?共\d{1,4}页)?")

_TOP, _BOTTOM = 0, 1
_NEAR = (-4, -3, -2, -1, 1, 2, 3, 4)
"""Odd and even pages may have different headers, and so may chapters."""
_FEW_PAGES = 5
"""Among more, a table's cell stands twice at an edge by chance."""
_FULL_LINE = 16
_NUMBER = re.compile(r"(?<![\d.,/年月])\d{1,4}(?![\d.,年月日])")
_SECTION_AND_PAGE = re.compile(r"\d{1,2}(?:-\d{1,3}){1,3}")
_PROSE = re.compile("[。，；《》]|[:：]$")
_WORDS = re.compile(r"[^\W\d年月日]")
_FEWEST_LETTERS = 4
_VALUE = re.compile(r"\d{6}|\d[月/]\d|[停复摘]牌(?!.*公告)")
_LETTERHEAD = re.compile("代码|简称")
_RUNNING_TITLE = re.compile(r"[\w()（）]{2,30}公司[\w()（）]{0,50}(?:公告|报告书?|说明书|意见书)(?:全文|正文|摘要)?")
_DAY_BEGUN = re.compile(r"(?<!\d)(?:2|20\d{0,2}|20\d\d年\d{0,2}|(?:20\d\d年)?\d\d?月\d{0,2})$")
_DAY = re.compile(r"(?:20\d\d年)?(?:1[0-2]|0?[1-9])月(?:3[01]|[12]\d|0?[1-9])日")


class PageLine(NamedTuple):
    text: str
    place: int
    """Tells it from the page's other lines."""
    in_margin: bool = False
    """It is in small type, next to the paper's edge."""


Page = Sequence[PageLine]
"""From top to bottom. Only the lines near the two edges matter."""


def find_furniture(pages: Sequence[Page]) -> list[set[int]]:
    """For each page, the places of the lines that are not its text."""
    packed = [[PageLine("".join(line.text.split()), *line[1:]) for line in _near_edges(page)] for page in pages]
    edges = _Edges(packed)
    found = [edges.furniture(number) for number in range(len(pages))]
    rest = [[line for line in page if line.place not in gone] for page, gone in zip(packed, found, strict=True)]
    for number, (before, after) in enumerate(pairwise(rest)):
        below, above = _in_the_way(before, after)
        found[number].update(line.place for line in before[len(before) - below :])
        found[number + 1].update(line.place for line in after[:above])
    return found


def _near_edges(page: Page) -> Page:
    return page if len(page) <= 4 * EDGE_LINES else [*page[: 2 * EDGE_LINES], *page[-2 * EDGE_LINES :]]


class _Edges:
    def __init__(self, pages: Sequence[Page]) -> None:
        self._edges = [(page[:EDGE_LINES], page[::-1][:EDGE_LINES]) for page in pages]
        self._chance = int(len(pages) > _FEW_PAGES)
        self._pages_with: dict[tuple[int, str], set[int]] = defaultdict(set)
        for number, edges in enumerate(self._edges):
            for edge, lines in enumerate(edges):
                for form in (form for line in lines for form in _numbered_forms(line.text, number)):
                    self._pages_with[edge, form].add(number)
                for line in lines:
                    # The first page's title stands under its letterhead.
                    depths = range(EDGE_LINES) if (number, edge) == (0, _TOP) else [self._depth(line, number, edge)]
                    for depth in depths:
                        self._pages_with[edge, f"{depth}\n{line.text}"].add(number)

    def furniture(self, number: int) -> set[int]:
        page_number = self._page_number(number)
        found = {page_number.place} if page_number else set()
        for edge, lines in enumerate(self._edges[number]):
            for line in lines:
                if line.place not in found and not self._is_running(line, number, edge):
                    break
                found.add(line.place)
        return found

    def _page_number(self, number: int) -> PageLine | None:
        """A page has one. Another number near its edge is a cell, or the end of a sentence."""
        likeliest: list[tuple[bool, int, int, PageLine]] = []
        for edge, lines in enumerate(self._edges[number]):
            for depth, line in enumerate(lines):
                match = PAGE_NUMBER.fullmatch(line.text)
                if not (match or _SECTION_AND_PAGE.fullmatch(line.text)):
                    continue
                counts_on = self._is_counted_on(line, number, edge)
                is_dressed = "页" in line.text or not (line.text[0].isdigit() or line.text[-1].isdigit())
                is_own = not self._chance and match and int(match[1]) == number + 1
                if is_dressed or line.in_margin or ((counts_on or is_own) and self._is_outermost(number, edge, depth)):
                    likeliest.append((counts_on or is_dressed, -depth, edge, line))
        return max(likeliest)[-1] if likeliest else None

    def _is_outermost(self, number: int, edge: int, depth: int) -> bool:
        """Only a header or a footer may stand between a page's number and the edge."""
        outside = self._edges[number][edge][:depth]
        return all(self._is_running(line, number, edge) or _RUNNING_TITLE.fullmatch(line.text) for line in outside)

    def _is_running(self, line: PageLine, number: int, edge: int) -> bool:
        text = line.text
        if len(text) > LONGEST_LINE or _PROSE.search(NAMES_A_PAGE.sub("", text)):
            return False
        is_first = (number, edge) == (0, _TOP)
        if is_first and _LETTERHEAD.search(text):
            return False
        has_words = len(_WORDS.findall(text)) >= _FEWEST_LETTERS
        is_plain = not _VALUE.search(text) or bool(_LETTERHEAD.search(text))
        if self._is_counted_on(line, number, edge) and has_words and (is_plain or NAMES_A_PAGE.search(text)):
            # A title that later pages repeat is still the title.
            return not is_first or line.in_margin or bool(NAMES_A_PAGE.search(text))
        if is_first:
            return False
        repeats = self._near(f"{self._depth(line, number, edge)}\n{text}", number, edge)
        is_repeated = has_words and repeats > self._chance
        return is_plain and (is_repeated or (line.in_margin and not _LETTERHEAD.search(text)))

    def _is_counted_on(self, line: PageLine, number: int, edge: int) -> bool:
        return any(self._near(form, number, edge) > self._chance for form in _numbered_forms(line.text, number))

    def _near(self, form: str, number: int, edge: int) -> int:
        return sum(number + step in self._pages_with[edge, form] for step in _NEAR)

    def _depth(self, line: PageLine, number: int, edge: int) -> int:
        lines = self._edges[number][edge]
        return sum(not PAGE_NUMBER.fullmatch(outer.text) for outer in lines[: lines.index(line)])


def _numbered_forms(text: str, page: int) -> Iterator[str]:
    """The same for lines that differ only in a number that goes up with the page."""
    if len(text) > LONGEST_LINE:
        return
    for match in _NUMBER.finditer(text):
        before, after = text[: match.start()], text[match.end() :]
        # Elsewhere a number belongs to the words, as in 议案3.
        if not _WORDS.search(before + after) or after.startswith("页") or not after.strip("-—/0123456789"):
            yield f"{before}\0{int(match[0]) - page}\0{after}"


def _in_the_way(before: Page, after: Page) -> tuple[int, int]:
    """How many lines below and above a page break interrupt a sentence, though no other page has them."""
    for below, above in sorted(product(range(min(len(before), 3)), range(min(len(after), 3))), key=sum):
        between = [line.text for line in (*before[len(before) - below :], *after[:above])]
        if day_runs_on(before[-1 - below].text, after[above].text) and all(map(_may_be_furniture, between)):
            return below, above
    last = before[-1].text if before else ""
    is_unfinished = len(last) >= _FULL_LINE and last[-1] not in "。：；" and last.count("《") <= last.count("》")
    return 0, int(is_unfinished and len(after) > 1 and bool(_RUNNING_TITLE.fullmatch(after[0].text)))


def day_runs_on(line: str, following: str) -> bool:
    """Whether a date begins at the end of a line of prose and ends in the other. Neither has white space."""
    begun = _DAY_BEGUN.search(line, max(len(line) - 12, 0))
    if not begun or max(len(line), len(following)) < _FULL_LINE:  # A narrow cell may give a line to one digit.
        return False
    day = _DAY.match(begun[0] + following[:12])
    return bool(day and day.end() > len(begun[0]) and ("年" in day[0] or "月" in begun[0]))


def _may_be_furniture(text: str) -> bool:
    is_short = len(text) <= LONGEST_LINE and not _PROSE.search(text)
    return bool(PAGE_NUMBER.fullmatch(text)) or (is_short and len(_WORDS.findall(text)) >= _FEWEST_LETTERS)
