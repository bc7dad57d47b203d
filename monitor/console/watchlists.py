"""The watchlists that Today offers: those of the rules, and one that the visitor types and a cookie keeps."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote

from monitor.alerts.rules import Rules
from monitor.alerts.watchlist import Watchlist
from monitor.console.inputs import Problem
from monitor.console.links import written
from monitor.lists.rows import BadList, Row, sheets_in
from monitor.lists.securities import Listed, heads_codes, read_one, read_securities

MOST_COOKIE_BYTES = 3800
_SEPARATORS = re.compile(r"[\s,，、;；|]+")
_CODE_NAME_NUMBER = re.compile(r"\S*\d{6}\S*?[ ,，;|]+\D*[一-鿿]\D*[ ,，;|](?!\d{6}\b)\d.*")
_SPACED_NAME = re.compile(r"(?<![一-鿿])[一-鿿](?:[ \u3000]+[一-鿿](?![一-鿿]))+")
"""The exchanges pad a short name with spaces."""


class Choice(NamedTuple):
    key: str
    name: str
    watchlist: Watchlist


def of_rules(rules: Rules) -> list[Choice]:
    """Rules that share a list offer it once."""
    first = {rule.settings.watchlist: rule for rule in reversed(rules.all) if rule.settings.watchlist}
    return [Choice(f"rule:{rule.name}", rule.name, rule.watchlist) for rule in rules.all if rule in first.values()]


def read_typed(text: str) -> list[Listed]:
    """Codes and names with any separator, or columns that were copied from a spreadsheet."""
    if _is_a_table(text):
        try:
            return list(read_securities(sheets_in(text.encode())).values())
        except BadList as error:
            raise Problem(422, "无法识别粘贴的表格：{}", "The pasted table cannot be read: {}", error) from None
    text = _SPACED_NAME.sub(lambda name: "".join(name[0].split()), text)
    found = {word: read_one(word) for word in _SEPARATORS.split(text) if word}
    if wrong := [word for word, listed in found.items() if not listed]:
        raise Problem(422, "“{}”既不是证券代码，也不是证券简称。", "{!r} is neither a code nor a name.", wrong[0][:40])
    return list(filter(None, found.values()))


def _is_a_table(text: str) -> bool:
    """Word by word, its headings would be names, and a holding of 100 the code 000100."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    has_a_header = any(heads_codes(Row(0, _SEPARATORS.split(line.upper()))) for line in lines)
    return "\t" in text.strip() or (len(lines) > 1 and (has_a_header or all(map(_CODE_NAME_NUMBER.fullmatch, lines))))


def as_text(items: Iterable[Listed]) -> str:
    return " ".join(dict.fromkeys(written(*one.security) if one.security else str(one) for one in items))


def to_cookie(items: Iterable[Listed]) -> str:
    if len(cookie := quote(as_text(items).replace(" ", "|"), safe="|*")) > MOST_COOKIE_BYTES:
        raise Problem(
            422,
            "浏览器只能记住约 500 个代码。更长的名单请存为文件，写入规则的 watchlist。",
            "A browser remembers about 500 codes. Put a longer list in a file, as a rule's watchlist.",
        )
    return cookie


def from_cookie(cookie: str) -> list[Listed]:
    return list(filter(None, map(read_one, unquote(cookie).split("|"))))
