"""Cuts a newswire's round-up into its items, so that one company's event cannot reach another."""

import re
from itertools import pairwise

from model.events import Document
from model.text.folding import CIRCLED_NUMBERS, FOLDING, fold

_FEWEST_ITEMS = 3
_LONGEST_ITEM, _LONGEST_HEADING = 1500, 8
_TITLE = re.compile(
    "精选|汇总|一览|速[览递读]|要闻|[早晚晨]报|早知道|避雷针|集锦|盘点|必读|[早午晚]间公告|大事|日历|前瞻|内参|早餐|看点|梳理"
    "|[周日]报|需要知道|件事|抢先看|提醒|动态"
)
_FILING = re.compile(r"^[^，。]*关于[^，。]*的(?:公告|通知)|[券票]代码[:：]|本公司|本基金")
_START = r"(?:^|(?<=[。;:\n ]))"
_NUMBERED = re.compile(rf"{_START}(?:\(?\d{{1,2}}[、)]|\d{{1,2}}\.(?!\d)|[▲●■◆★])")
_RELAY = re.compile(
    r"(?:^|(?<=[。;\n、)]))(?!\s*(?:根?据|该|本|此|上述|公司|同时|另|回溯))"
    r"([^\s,。;:、()]{3,10}?)(?:\([\d.a-z]+\))?(?:[早午晚]间)?(?:发布)?公告称?[,:]"
)
_HEADLINE = re.compile(r"\s*【[^】]{9,200}】")
"""Wires repeat the title at the start of the body."""


def items_of(document: Document, words: re.Pattern[str]) -> list[tuple[int, int]]:
    """Where the body's items stand that have one of the event types' `words`. Empty if it is no round-up."""
    if document.security_code or document.short_name or _FILING.search(document.title + document.body[:300]):
        return []
    is_titled = _TITLE.search(document.title)
    if not is_titled and document.body.count("公告") < _FEWEST_ITEMS:
        return []
    text = document.body.translate(FOLDING)
    relays = list(_RELAY.finditer(text))
    if not is_titled and len({relay[1] for relay in relays}) < _FEWEST_ITEMS:
        return []
    first = headline.end() if (headline := _HEADLINE.match(text)) else 0
    marks = (*relays, *_NUMBERED.finditer(text), *re.finditer(f"[{CIRCLED_NUMBERS}]", document.body))
    starts = {first, *(mark.start() for mark in marks if mark.start() > first)}
    places = pairwise([*sorted(starts), len(text)])
    items = [(start, end) for start, end in places if words.search(fold(text[start:end]))]
    is_unfit = any(end - start > _LONGEST_ITEM or _heads_the_next(text[start:end], words) for start, end in items)
    return [] if is_unfit or len(starts) < _FEWEST_ITEMS else items


def _heads_the_next(item: str, words: re.Pattern[str]) -> bool:
    """Under a heading such as 明日复牌, the items do not repeat its word."""
    last = re.split(r"[。;\n]", item.strip())[-1]
    return bool(words.search(fold(last)) and (last.endswith((":", "】")) or len(last) <= _LONGEST_HEADING))
