"""The issuer's other securities that stop and resume with its share, where only the feed has their codes."""

import re
from dataclasses import replace

from model.events import Argument, Document, Event, SecurityKind, Span
from model.market.securities import Security, read_code
from model.text.folding import fold

_SHARED_TYPES = ("suspension", "temporary_halt", "resumption")
_REACH = 60
_A_AND_B = re.compile(r"a股?(?:股票)?[、及和与/+]?b股")
_CLASSES = {"A": re.compile(r"(?<![a-z])a股"), "B": re.compile(r"(?<![a-z])b股")}
_CONVERTIBLE = re.compile(r"股票[^,。]{0,16}(?:可转|转债)|(?:可转|转债)[^,。]{0,16}股票")
_CONVERTIBLE_CODE = re.compile(r"(?:11[0138]|12[378])\d{3}")
_TRADES_ON = re.compile("不停牌|正常交易|照常|转股(?!价)(?<!暂停转股)(?<!恢复转股)")


def with_companions(events: list[Event], document: Document) -> list[Event]:
    filer = read_code(document.security_code or "")
    others = [security for code in document.other_codes if (security := read_code(code))]
    if not (filer and others and filer.kinds == {SecurityKind.SHARE}):
        return events
    stated = {(event.type, event.value("security_code")) for event in events}
    named_bonds = {event.type for event in events if event.security_kind is SecurityKind.BOND}
    completed = []
    for event in events:
        if event.type not in _SHARED_TYPES or event.value("security_code") != filer.code:
            completed.append(event)
            continue
        clause = _clause(event.evidence, document)
        companions = [
            other
            for other in others
            if filer.may_share_an_issuer(other) and (event.type, other.code) not in stated and _is_meant(other, clause)
            if other.share_class or event.type not in named_bonds
        ]
        is_own = _is_meant(filer, clause) or event.arguments["security_code"].mentions or not companions
        completed += [*([event] if is_own else []), *(_for(other, event) for other in companions)]
    return completed


def _clause(evidence: Span, document: Document) -> str:
    before = fold(document.before(evidence, _REACH))
    return re.split("[。;]", before)[-1][-12:] + fold(document.quote(evidence))


def _is_meant(security: Security, clause: str) -> bool:
    """公司股票 means both classes of shares. A convertible has to be named."""
    if security.share_class in _CLASSES:
        named = {name for name, pattern in _CLASSES.items() if pattern.search(clause)}
        return not named or security.share_class in named or bool(_A_AND_B.search(clause))
    is_convertible = _CONVERTIBLE_CODE.fullmatch(security.code)
    return bool(is_convertible and _CONVERTIBLE.search(clause) and not _TRADES_ON.search(clause))


def _for(security: Security, event: Event) -> Event:
    arguments = event.arguments_without("short_name", "security_name")
    arguments["security_code"] = Argument(str(security), security.code)
    kind = SecurityKind.SHARE if security.share_class else SecurityKind.BOND
    return replace(event, arguments=arguments, security_kind=kind)
