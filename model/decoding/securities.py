"""What a security's code, or the words around an event, tell of its kind and its exchange."""

import re
from collections.abc import Iterable

from model.events import SecurityKind
from model.text import fold

_CODES = {
    SecurityKind.PREFERRED: re.compile(r"(?:360|1400|8200)\d+"),
    SecurityKind.SHARE: re.compile(r"(?:00[0-4]|20[01]|30[0-2]|60[0135]|68[89]|900|920|4[0-3]\d|8[378]\d)\d{3}|\d{5}"),
    SecurityKind.FUND: re.compile(r"(?:15[09]|16\d|18[04]|5[0168]\d|520|530)\d{3}"),
    SecurityKind.BOND: re.compile(r"(?:0[12]|1\d|2[1-9]|52)\d{4}"),
}
_EXCHANGES = {
    "SSE": re.compile(r"(?:60[0135]|68[89]|900|11[0138]|5[0168]\d)\d{3}"),
    "SZSE": re.compile(r"(?:00[0-4]|20[01]|30[0-2]|12[378]|159|16\d)\d{3}"),
    "BSE": re.compile(r"920\d{3}"),
    "HKEX": re.compile(r"\d{5}"),
}
_WORDS = {
    SecurityKind.PREFERRED: re.compile(r"优先股|优\d"),
    SecurityKind.BOND: re.compile(
        r"(?<![负偿化还])债(?![务权])|票据|融资券|资产支持|专项计划|[\u4e00-\u9fff]转\d|定转|^\d\d\D+\d*$"
    ),
    SecurityKind.FUND: re.compile(r"基金(?!管理|会)|etf|lof|reit"),
    SecurityKind.SHARE: re.compile(r"股票|[abh]股|该股|新股"),
}
_MEANS_OF_A_DEAL = re.compile(r"发行[^,。暨]{0,24}(?:购买资产|募集配套资金)|(?:设立|投资|参与)[^,。暨]{0,12}基金")


def kind_of_code(code: str) -> SecurityKind | None:
    return next((kind for kind, pattern in _CODES.items() if pattern.fullmatch(code)), None)


def exchange_of_code(code: str) -> str | None:
    """None for the ranges that two exchanges share, as they do for most bonds."""
    return next((name for name, pattern in _EXCHANGES.items() if pattern.fullmatch(code)), None)


def kinds_named(texts: Iterable[str]) -> set[SecurityKind]:
    """The kinds that the first text to name any speaks of."""
    for text in texts:
        words = _MEANS_OF_A_DEAL.sub("", fold(text))
        if kinds := {kind for kind, pattern in _WORDS.items() if pattern.search(words)}:
            return {SecurityKind.FUND} if SecurityKind.FUND in kinds and "股票" not in words[:6] else kinds
    return set()
