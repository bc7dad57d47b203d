"""Text that a crawler left its HTML in."""

import html
import re

from monitor.formats.markup import Page, looks_like_html

_NAMES = (
    "p|div|span|br|hr|font|a|b|i|u|em|strong|su[bp]|img|table|t[rdh]|[uo]l|li|h[1-6]|pre|center|section|article|body"
)
_TAG = re.compile(rf"<(?:/(?:{_NAMES})|br|(?:{_NAMES})(?=\s[^<>=]{{1,40}}=)[^<>]{{0,2000}}|p|div)\s?/?>", re.IGNORECASE)
"""Narrow, since notices quote the names of rules in <>."""
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_MOST_LAYERS = 3


def plain_body(body: str, *, is_declared_plain: bool) -> str:
    """Plain text stays as it is. Raises `Unreadable` past a limit.

    A sender counts offsets in text that `is_declared_plain`, so that is taken for HTML only if it opens as HTML does.
    """
    if is_declared_plain and not (_TAG.match(body.lstrip()) or (looks_like_html(body) and _TAG.search(body))):
        return body
    for _ in range(_MOST_LAYERS):  # HTML that was escaped gives HTML again.
        if _TAG.search(body):
            body = Page(body).text(keeps_lines=True)
        elif _ENTITY.search(body):
            body = _unescaped(body)
        else:
            break
    return body


def plain_line(text: str, joint: str) -> str:
    """A title, or a list of codes or names, with `joint` for its line breaks."""
    return _unescaped(_BREAK.sub(joint, text))


def _unescaped(text: str) -> str:
    """Unlike `html.unescape` alone, it leaves the `&copy=1` of a link."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
