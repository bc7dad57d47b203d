"""What the words around an event tell of its subject: the kind of security, its market, and whose it is."""

import re
from collections.abc import Iterable

from model.events import Document, Event, SecurityKind
from model.text.folding import FOLDING, fold

_OPENING = 2000
_HEADER = re.compile(r"代码\s*:\s*(\d{6})\s+\w{2}简称\s*:\s*(\S+)")
_WORDS = {
    SecurityKind.PREFERRED: re.compile(r"优先股|优\d"),
    SecurityKind.BOND: re.compile(
        r"(?<![负偿化还])债(?![务权])|票据|融资券|资产支持|专项计划|[\u4e00-\u9fff]转\d|定转|^\d\d\D+\d*$"
    ),
    SecurityKind.FUND: re.compile(r"基金(?!管理|会)|etf|lof|reit"),
    SecurityKind.SHARE: re.compile(r"股票|[abh]股|该股|新股"),
}
_MEANS_OF_A_DEAL = re.compile(r"发行[^,。暨]{0,24}(?:购买资产|募集配套资金)|(?:设立|投资|参与)[^,。暨]{0,12}基金")
_MARKETS = {
    "HKEX": re.compile(r"(?<![a-z])h股|港股(?![通份票价东权])|[港联]交所|香港(?:联合)?交易所"),
    "US": re.compile(r"美股(?![份票价东权])|纳斯达克(?!\d|指)|纽交所|纽约证券交易所|美国存托"),
    "NEEQ": re.compile(r"新三板|股转系统|股份转让系统"),
}
_MAINLAND = re.compile(r"a股|[上深北]交所|(?:上海|深圳|北京)证券交易所")
_OWN_SHARES = re.compile(r"(?:[暨及]|[于暨及:]本?公司)股票")
_RELATIVE = r"(?:[子孙]公司|(?:参股|联营|下属)(?:公司|企业)|控股股东)"
_RELATIVES_SHARES = re.compile(
    rf"{_RELATIVE}(?:(?!筹划|拟|事项|转让|收购|[暨及,;:]|公司股|所持|持有).){{0,24}}?(?:股票|股份)?(?:[在于将自]|终止挂牌|摘牌)"
    rf"(?=[^,。]*(?:挂牌|摘牌|上市))|{_RELATIVE}(?:(?!筹划|拟|事项|[暨及,;:]|公司股).){{0,12}}?股票(?:临时)?[停复]牌"
)


def kinds_named(texts: Iterable[str]) -> set[SecurityKind]:
    """The kinds that the first text to name any speaks of."""
    for text in texts:
        words = _MEANS_OF_A_DEAL.sub("", fold(text))
        if kinds := {kind for kind, pattern in _WORDS.items() if pattern.search(words)}:
            return {SecurityKind.FUND} if SecurityKind.FUND in kinds and "股票" not in words[:6] else kinds
    return set()


def market_named(event: Event, document: Document) -> str | None:
    """HKEX, NEEQ or US where the event is set there, and None where it may be on a mainland exchange."""
    if event.security_kind is SecurityKind.FUND:
        return None  # Its name says where it invests.
    if executor := event.value("executor"):
        return executor if executor in _MARKETS else None
    for text in map(fold, (document.quote(event.evidence), document.title)):
        if _MAINLAND.search(text):
            return None
        if named := [market for market, pattern in _MARKETS.items() if pattern.search(text)]:
            return named[0]
    return None


def is_from_hong_kong(document: Document) -> bool:
    """Its trading days are then not the mainland's."""
    return len(document.security_code or "") == 5 or "股份代号" in fold(document.body[:500])


def concerns_the_writer(event: Event, document: Document) -> bool:
    """In 关于收购某某暨股票复牌的公告, the shares are the filer's, whatever else is named."""
    return bool(_OWN_SHARES.search(fold(document.quote(event.evidence))))


def concerns_a_relative(event: Event, document: Document) -> bool:
    """Whether the security is that of the filer's subsidiary, associate or parent."""
    clause = fold(document.quote(event.evidence))
    if name := event.value("short_name"):
        return _is_introduced(name, document)
    company = event.value("company")
    return bool(
        _RELATIVES_SHARES.search(clause) or (company and fold(company) in clause and _is_introduced(company, document))
    )


def _is_introduced(name: str, document: Document) -> bool:
    """As in 控股子公司苏州甲乙科技有限公司（以下简称“甲乙科技”）."""
    full_name = r"(?:[^,。;()「]{4,24}\((?:以下)?(?:简称|下称):?)?"
    introduction = re.compile(rf"{_RELATIVE}{full_name}[「(]?{re.escape(fold(name))}")
    return any(introduction.search(fold(text)) for text in (document.title, document.body[:_OPENING]))


def filer_of(document: Document) -> tuple[str | None, str | None]:
    """Its code and short name, from the feed or the notice's first line."""
    header = _HEADER.search(document.body[:100].translate(FOLDING))
    code, name = header.groups() if header else (None, None)
    return document.security_code or code, document.short_name or name
