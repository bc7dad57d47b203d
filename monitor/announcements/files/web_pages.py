"""The text of an HTML page, a line for each paragraph or row."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from monitor.announcements.files.documents import document
from monitor.announcements.files.records import Record, Unreadable

MAX_TAGS = 200_000
_UNSEEN = "head, script, style, noscript, template, nav, aside, select, button, svg, [hidden]"
_BLOCKS = frozenset(
    {"p", "div", "br", "hr", "li", "dt", "dd", "tr", "table", "caption", "pre", "blockquote", "center"}
    | {"article", "section", "header", "footer", "h1", "h2", "h3", "h4", "h5", "h6"}
)


def read_html(place: str, file_name: str, markup: str) -> Record:
    if (tags := markup.count("<") - markup.count("</")) > MAX_TAGS:
        raise Unreadable(f"{tags:,} HTML elements is over the limit of {MAX_TAGS:,}")
    page = LexborHTMLParser(markup)
    headings = [node for selector in ("h1", "title") if (node := page.css_first(selector))]
    headline = next(filter(None, (_tidy(node.text()) for node in headings)), "")
    # Around a page's one article stand the titles of other announcements.
    articles = page.css("article") or page.css("main")
    content = articles[0] if len(articles) == 1 else page.body
    text = _text(content, {node.mem_id for node in page.css(_UNSEEN)}) if content else ""
    if not text:
        raise Unreadable("is a web page without text")
    return document(place, file_name, text, headline)


def _text(root: LexborNode, unseen: set[int]) -> str:
    pieces = []
    waiting: list[tuple[LexborNode | str, bool]] = [(root, False)]
    while waiting:
        node, keeps_lines = waiting.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.is_text_node:
            text = node.text_content or ""
            pieces.append(text if keeps_lines else text.replace("\n", " "))
        elif node.is_element_node and node.mem_id not in unseen:
            gap = "\n" if node.tag in _BLOCKS else " " if node.tag in ("td", "th") else ""
            children: list[LexborNode | str] = [gap, *node.iter(include_text=True), gap]
            waiting += [(child, keeps_lines or node.tag == "pre") for child in reversed(children)]
    return "\n".join(filter(None, map(_tidy, "".join(pieces).split("\n"))))


def _tidy(line: str) -> str:
    return " ".join(line.split())
