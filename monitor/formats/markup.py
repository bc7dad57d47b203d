"""What a reader sees of HTML: a line for each paragraph, or row of a table."""

import re
from collections import Counter
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from monitor.formats.text import Unreadable

MAX_TAGS = 200_000
MAX_DEPTH = 2_000
"""The parser's time grows with the square of the depth."""

_OPENS_AS_HTML = re.compile(r"\s*<(?:!doctype|!--|\?xml|html|head|meta|body|div|p|h1|table)", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-z][^\s/<>]*)", re.IGNORECASE)
_NEEDS_NO_END = re.compile("p|li|d[dt]|t[dhr]|option|[bhw]b?r|img|input|meta|link|col|area|source|param|path|use")
_FORMATTING = re.compile(r"<(/?)(?:[abisu]|big|code|em|font|nobr|small|strike|strong|tt)(?=[\s/>])", re.IGNORECASE)
_UNSEEN = "head, script, style, noscript, template, nav, aside, select, button, svg, [hidden]"
_BLOCKS = frozenset(
    {"p", "div", "br", "hr", "li", "dt", "dd", "tr", "table", "caption", "pre", "blockquote", "center"}
    | {"article", "section", "header", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "main", "ul", "ol", "figure"}
)
_DISPLAY = re.compile(r"display\s*:\s*(inline|table-cell)", re.IGNORECASE)
_LONGEST_CELL = 200


class _Cell(NamedTuple):
    """Marks the end of a cell that has neighbours."""

    first_piece: int


def looks_like_html(text: str) -> bool:
    return bool(_OPENS_AS_HTML.match(text))


class Page:
    """Parsed HTML. Raises `Unreadable` past a limit, before any parsing."""

    def __init__(self, markup: str) -> None:
        _check_limits(markup)
        # The parser copies each unclosed <b> or <font> into every later paragraph, but not a <span>.
        self._tree = LexborHTMLParser(_FORMATTING.sub(r"<\1span", markup))
        self._unseen = {node.mem_id for node in self._tree.css(_UNSEEN)}

    @property
    def headline(self) -> str:
        headings = [node for selector in ("h1", "title") if (node := self._tree.css_first(selector))]
        return next(filter(None, (_tidy(node.text()) for node in headings)), "")

    def text(self, *, keeps_lines: bool = False) -> str:
        """With `keeps_lines`, a line break outside every paragraph counts, as in plain text with a few tags."""
        whole = self._text(self._tree.body, keeps_lines) if self._tree.body else ""
        # Around a page's one article stand the titles of other announcements. One without a sentence is such a title.
        articles = self._tree.css("article") or self._tree.css("main")
        article = self._text(articles[0], False) if len(articles) == 1 else ""
        return article if article and ("。" in article or "。" not in whole) else whole

    def rows(self) -> list[list[str]]:
        """The cells of each row of its tables. A table that only frames another has none."""
        frames = {row.mem_id for table in self._tree.css("table") if (row := _row_around(table))}
        return [
            [text for cell in _cells(row) for text in (self._text(cell, False), *[""] * (_columns(cell) - 1))]
            for row in self._tree.css("tr")
            if row.mem_id not in frames
        ]

    def _text(self, root: LexborNode, keeps_lines: bool) -> str:
        pieces: list[str] = []
        waiting: list[tuple[LexborNode | _Cell | str, bool]] = [(root, keeps_lines)]
        beside_others: set[int] = set()
        while waiting:
            node, keeps_lines = waiting.pop()
            if isinstance(node, str):
                pieces.append(node)
            elif isinstance(node, _Cell):
                _put_on_one_line(pieces, node.first_piece)
            elif node.is_text_node:
                text = node.text_content or ""
                pieces.append(text if keeps_lines else text.replace("\n", " "))
            elif node.is_element_node and node.mem_id not in self._unseen:
                if node.tag == "tr" and len(cells := _cells(node)) > 1:
                    beside_others.update(cell.mem_id for cell in cells)
                if node.mem_id in beside_others:
                    waiting.append((_Cell(len(pieces)), False))
                gap = _gap(node)
                keeps_lines = node.tag == "pre" or (keeps_lines and not gap)
                children: list[LexborNode | str] = [gap, *node.iter(include_text=True), gap]
                waiting += [(child, keeps_lines) for child in reversed(children)]
        return "\n".join(filter(None, map(_tidy, "".join(pieces).split("\n"))))


def _check_limits(markup: str) -> None:
    if (tags := markup.count("<") - markup.count("</")) > MAX_TAGS:
        raise Unreadable(f"has {tags:,} HTML elements, which is over the limit of {MAX_TAGS:,}")
    unclosed: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(markup):
        if not _NEEDS_NO_END.fullmatch(name := tag[2].lower()):
            step = -bool(unclosed[name]) if tag[1] else 1
            unclosed[name] += step
            if (depth := depth + step) > MAX_DEPTH:
                raise Unreadable(f"has HTML elements that are nested, or left open, over the limit of {MAX_DEPTH:,}")


def _gap(node: LexborNode) -> str:
    """What parts the element from its neighbours."""
    if node.tag not in _BLOCKS:
        return " " if node.tag in ("td", "th") else ""
    display = _DISPLAY.search(node.attributes.get("style") or "") if node.tag == "div" else None
    return "\n" if display is None else "" if display[1].lower() == "inline" else " "


def _put_on_one_line(pieces: list[str], first: int) -> None:
    """Word wraps each cell's text in a paragraph. A cell with prose is a page's layout, and keeps its lines."""
    if len(pieces) - first <= _LONGEST_CELL:
        text = _tidy("".join(pieces[first:]))
        if len(text) <= _LONGEST_CELL and "。" not in text:
            pieces[first:] = [f" {text} "]


def _cells(row: LexborNode) -> list[LexborNode]:
    return [child for child in row.iter() if child.tag in ("td", "th")]


def _columns(cell: LexborNode) -> int:
    span = cell.attributes.get("colspan") or ""
    return int(span) if span.isdecimal() and len(span) <= 2 else 1


def _row_around(node: LexborNode) -> LexborNode | None:
    outer = node.parent
    while outer and outer.tag != "tr":
        outer = outer.parent
    return outer


def _tidy(line: str) -> str:
    return " ".join(line.split())
