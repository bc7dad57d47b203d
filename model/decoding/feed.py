"""What an event takes from outside its text: the feed's security, and an intraday event's day."""

import re
from dataclasses import replace

from model.events import Argument, Document, Event, SecurityKind
from model.market.securities import read_code
from model.schema import EventType
from model.text.folding import fold
from model.text.names import may_be_one_company
from model.text.subjects import concerns_a_relative, concerns_the_writer, is_from_hong_kong, kinds_named, market_named
from model.text.values import clean_name

_INTRADAY = re.compile(r"盘中|触[发及].{0,6}临时?停")
_CLOCK = re.compile(r"[\d点]|.时.+分")
_FILERS_PREFIX = re.compile(r"([^:,]{2,8}):")
"""How feeds cite the filer before a title."""
_OWN_ITEM = re.compile(r"及(?:本公司)?(?:股份|股票)?(?:继续)?(?:暂停买卖|恢复买卖|短暂停牌|停牌|复牌)$")
"""Hong Kong's titles list matters, and a stop that is an item of its own is the filer's."""
_OWN_EXCHANGE = ("本所", "我所")


def complete(event: Event, event_type: EventType, document: Document, *, is_alone: bool) -> Event:
    """`is_alone` says that the document has no other event of this type."""
    if _is_an_item_of_its_own(event, document):
        event = replace(event, arguments=event.arguments_without("short_name"))
    arguments = dict(event.arguments)
    kinds = _kinds(event, event_type, document)
    if _is_the_feeds_security(replace(event, security_kind=_only(kinds)), kinds, document, is_alone):
        kinds = _feed_kinds(document) & kinds or _feed_kinds(document)
        for role, given in (("security_code", document.security_code), ("short_name", document.short_name)):
            if given and role in event_type.roles:
                arguments.setdefault(role, Argument(given, clean_name(given)))
    if event_type.intraday and document.day and _is_intraday(event, document):
        arguments.setdefault("effective_date", Argument(document.day.isoformat(), document.day.isoformat()))
    executor, code = arguments.get("executor"), arguments.get("security_code")
    if executor and code and executor.value is None and fold(executor.text) in _OWN_EXCHANGE:
        security = read_code(code.value or "")
        exchange = security and security.placed(name=event.value("short_name")).exchange
        arguments["executor"] = replace(executor, value=exchange or None)
    return replace(event, arguments=arguments, security_kind=_only(kinds))


def _is_an_item_of_its_own(event: Event, document: Document) -> bool:
    is_filed = bool(document.security_code) and is_from_hong_kong(document) and not event.value("security_code")
    return is_filed and event.evidence.field == "title" and bool(_OWN_ITEM.search(fold(document.title)))


def _only(kinds: set[SecurityKind]) -> SecurityKind | None:
    return min(kinds) if len(kinds) == 1 else None


def _kinds(event: Event, event_type: EventType, document: Document) -> set[SecurityKind]:
    """The kinds of security that the event may concern; empty where nothing tells."""
    if event_type.concerns:
        return {event_type.concerns}
    names = [event.value("short_name") or "", event.value("security_name") or ""]
    named = kinds_named([*names, document.quote(event.evidence), document.title])
    security = read_code(event.value("security_code") or "")
    if security and (kinds := security.placed(event.value("executor"), names[0]).kinds):
        return kinds & named or kinds
    return named


def _feed_kinds(document: Document) -> set[SecurityKind]:
    security = read_code(document.security_code or "")
    by_code = security.placed(name=document.short_name).kinds if security else set()
    return by_code or {min(kinds_named([document.short_name or ""]), default=SecurityKind.SHARE)}


def _is_the_feeds_security(event: Event, kinds: set[SecurityKind], document: Document, is_alone: bool) -> bool:
    """It is, unless the text concerns another kind of security, another market or another company."""
    if not (document.security_code or document.short_name):
        return False
    if code := event.value("security_code"):
        return code == document.security_code
    if kinds and not kinds & _feed_kinds(document):
        return False
    filer, market = read_code(document.security_code or ""), market_named(event, document)
    if market and filer and filer.placed(market).exchange != market:
        return False
    name, title = event.value("short_name") or "", fold(document.title)
    if len(name) < 2:
        return not concerns_a_relative(event, document)
    if filers_name := document.short_name or (prefix[1] if (prefix := _FILERS_PREFIX.match(title)) else None):
        # On the day of a renaming the feed may already carry the new name.
        names = filter(None, (name, event.value("new_short_name")))
        is_own = is_alone and event.evidence.field == "title" and concerns_the_writer(event, document)
        return is_own or any(may_be_one_company(filers_name, one) for one in names)
    return title.startswith(fold(name)) or (is_alone and not concerns_a_relative(event, document))


def _is_intraday(event: Event, document: Document) -> bool:
    time = event.arguments.get("effective_time")
    if time and _CLOCK.search(fold(time.text)):
        return True
    start = document.body.rfind("。", 0, event.evidence.start) + 1
    sentence = document.body[start : event.evidence.end] if event.evidence.field == "body" else ""
    return bool(_INTRADAY.search(fold(document.title + sentence)))
