"""The kind of security that some words speak of."""

import re
from collections.abc import Iterable

from model.events import SecurityKind
from model.text.folding import fold

_WORDS = {
    SecurityKind.PREFERRED: re.compile(r"优先股|优\d"),
    SecurityKind.BOND: re.compile(
        r"(?<![负偿化还])债(?![务权])|票据|融资券|资产支持|专项计划|[\u4e00-\u9fff]转\d|定转|^\d\d\D+\d*$"
    ),
    SecurityKind.FUND: re.compile(r"基金(?!管理|会)|etf|lof|reit"),
    SecurityKind.SHARE: re.compile(r"股票|[abh]股|该股|新股"),
}
_MEANS_OF_A_DEAL = re.compile(r"发行[^,。暨]{0,24}(?:购买资产|募集配套资金)|(?:设立|投资|参与)[^,。暨]{0,12}基金")


def kinds_named(texts: Iterable[str]) -> set[SecurityKind]:
    """The kinds that the first text to name any speaks of."""
    for text in texts:
        words = _MEANS_OF_A_DEAL.sub("", fold(text))
        if kinds := {kind for kind, pattern in _WORDS.items() if pattern.search(words)}:
            return {SecurityKind.FUND} if SecurityKind.FUND in kinds and "股票" not in words[:6] else kinds
    return set()
