"""What an event takes from outside its text: the feed's security, and an intraday event's day."""

import re
from dataclasses import replace

from model.events import Argument, Document, Event, SecurityKind
from model.market.codes import exchange_of_code, kind_of_code
from model.schema import EventType
from model.text.folding import fold
from model.text.kinds import kinds_named
from model.text.values import clean_name

_INTRADAY = re.compile(r"盘中|触[发及].{0,6}临时?停")
_CLOCK = re.compile(r"[\d点]|.时.+分")
_MARKS = re.compile(r"^(?:s?\*?st|xd|xr|dr|[nc]|退市)|(?:-[uwd]+|退|[ab]股?)$")
_OWN_EXCHANGE = ("本所", "我所")


def complete(event: Event, event_type: EventType, document: Document) -> Event:
    arguments = dict(event.arguments)
    kinds = _kinds(event, event_type, document)
    if _is_the_feeds_security(event, kinds, document):
        kinds = {_feed_kind(document)}
        for role, given in (("security_code", document.security_code), ("short_name", document.short_name)):
            if given and role in event_type.roles:
                arguments.setdefault(role, Argument(given, clean_name(given)))
    if event_type.intraday and document.day and _is_intraday(event, document):
        arguments.setdefault("effective_date", Argument(document.day.isoformat(), document.day.isoformat()))
    executor, code = arguments.get("executor"), arguments.get("security_code")
    if executor and code and executor.value is None and fold(executor.text) in _OWN_EXCHANGE:
        arguments["executor"] = replace(executor, value=exchange_of_code(code.value or ""))
    return replace(event, arguments=arguments, security_kind=kinds.pop() if len(kinds) == 1 else None)


def _kinds(event: Event, event_type: EventType, document: Document) -> set[SecurityKind]:
    """The kinds of security that the event may concern; empty where nothing tells."""
    if event_type.concerns:
        return {event_type.concerns}
    if kind := kind_of_code(event.value("security_code") or ""):
        return {kind}
    names = [event.value("short_name") or "", event.value("security_name") or ""]
    return kinds_named([*names, document.quote(event.evidence), document.title])


def _feed_kind(document: Document) -> SecurityKind:
    kinds = kinds_named([document.short_name or ""])
    return kind_of_code(document.security_code or "") or (min(kinds) if kinds else SecurityKind.SHARE)


def _is_the_feeds_security(event: Event, kinds: set[SecurityKind], document: Document) -> bool:
    if not (document.security_code or document.short_name):
        return False
    if code := event.value("security_code"):
        return code == document.security_code
    if kinds and _feed_kind(document) not in kinds:
        return False
    name = event.value("short_name")
    if not name or len(name) < 2:
        return True
    if not document.short_name:
        # A name before the title's colon is how feeds cite the filer; any other may be another company's.
        return bool(re.match(re.escape(fold(name)) + "(?::|关于)", fold(document.title)))
    # On the day of a renaming the feed may already carry the new name.
    return _bare(document.short_name) in (_bare(name), _bare(event.value("new_short_name") or ""))


def _bare(name: str) -> str:
    return _MARKS.sub("", fold(name))


def _is_intraday(event: Event, document: Document) -> bool:
    time = event.arguments.get("effective_time")
    if time and _CLOCK.search(fold(time.text)):
        return True
    start = document.body.rfind("。", 0, event.evidence.start) + 1
    sentence = document.body[start : event.evidence.end] if event.evidence.field == "body" else ""
    return bool(_INTRADAY.search(fold(document.title + sentence)))
