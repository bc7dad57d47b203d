"""What the directory learns from an announcement, and from a row of a user's list."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache

from model import Argument, Event, Security, SecurityKind, fold, kinds_named, read_code
from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Extracted
from monitor.book.directory import Known, Naming, Role
from monitor.lists.securities import Listed
from monitor.lists.user_lists import UserLists

HEADER_LENGTH = 400
MAX_GAP = 12
"""The most characters between a name and its code, as in “浦原转债”（债券代码：127719）."""

_HEADER = re.compile(
    r"代码\s*:\s*(\d{5,6}(?:\.[A-Z]{2})?)[\s,;]*\w{0,4}?简称\s*:\s*([^\s,;、/:]{2,12}?)(?=[\s,;]|$|公告编号|编号|..代码)"
)
_CONVERTIBLE = re.compile(r"转债|转\d|定转|退债")
_SHARES = {SecurityKind.SHARE}


def header_of(announcement: Announcement) -> list[tuple[Security, str]]:
    """The securities in a notice's first lines, such as 证券代码：605971 证券简称：岚湖精机."""
    head = announcement.body[:HEADER_LENGTH]
    if not ("码" in head and "简" in head):
        return []
    # That is NFKC. In two steps, text without combining marks is spared the slow composing.
    head = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", head))
    found = ((read_code(code, in_text=True), name) for code, name in _HEADER.findall(head))
    return [(security.placed(name=name), name) for security, name in found if security]


def security_of(event: Event, announcement: Announcement) -> Security | None:
    """The event's own code, with the exchange that the feed, the executor or the name gives it."""
    security, filer = read_code(event.value("security_code") or "", in_text=True), announcement.security
    if security and filer and filer.code == security.code and filer.exchange:
        return filer
    argument = event.arguments.get("security_code")
    suffixed = argument and read_code(argument.text, in_text=True)
    security = suffixed if suffixed and security and suffixed.code == security.code else security
    return security and security.placed(event.value("executor"), event.value("short_name"))


def sightings_in(found: Extracted, day: date) -> Iterator[tuple[Naming, date]]:
    announcement, filer = found.announcement, found.announcement.security
    issuer, namings = _filed_under(*([(filer, announcement.short_name)] if filer else ()), *header_of(announcement))
    for naming in namings:
        yield naming, day
    for event in found.events:
        if own := security_of(event, announcement):
            name = event.value("short_name") if _stand_together(event, announcement) else None
            company = event.value("company") if own == issuer else None
            yield from ((naming, day) for naming in namings_of(own, name, company, issuer))
            renamed_on = date.fromisoformat(event.value("effective_date") or day.isoformat())
            renamings = namings_of(own, event.value("new_short_name"), company and event.value("new_company"))
            yield from ((naming, renamed_on) for naming in renamings if naming.role is not Role.CODE)


@lru_cache(maxsize=4096)
def _filed_under(*named: tuple[Security, str | None]) -> tuple[Security | None, tuple[Naming, ...]]:
    """The issuer among them, and their namings. A company's notices all have the same."""
    issuer = next((security for security, _ in named if security.kinds == _SHARES), None)
    return issuer, tuple(naming for security, name in named for naming in namings_of(security, name, issuer=issuer))


def sightings_in_lists(lists: UserLists, today: date) -> dict[Naming, Known]:
    watched = sightings_in_list((one for file in lists.watchlists.values() for one in file.entries.values()), today)
    return watched | sightings_in_list(
        lists.securities.entries.values() if lists.securities else (), today, is_listed=True
    )


def sightings_in_list(items: Iterable[Listed], today: date, *, is_listed: bool = False) -> dict[Naming, Known]:
    found = (
        naming
        for one in items
        if one.security
        for naming in namings_of(one.security, one.name, one.company, one.issuer)
    )
    return dict.fromkeys(found, Known(today, is_listed))


def namings_of(
    security: Security, name: str | None = None, company: str | None = None, issuer: Security | None = None
) -> Iterator[Naming]:
    """`issuer` counts only for a convertible."""
    if security.exchange:
        yield Naming(Role.CODE, security.code, security)
    if name and len(fold(name)) > 1 and _may_name(security, name):
        yield Naming.of(Role.SHORT_NAME, name, security)
        if issuer and security.kinds != _SHARES and _CONVERTIBLE.search(name):
            yield Naming(Role.ISSUER, issuer.code, security)
    if company and security.kinds == _SHARES and not security.code.startswith(("20", "900")):
        yield Naming.of(Role.COMPANY, company, security)


def earliest(sightings: Iterable[tuple[Naming, date]]) -> dict[Naming, Known]:
    return {naming: Known(day) for naming, day in sorted(sightings, key=lambda pair: pair[1], reverse=True)}


def _may_name(security: Security, name: str) -> bool:
    """Feeds put the issuer's name beside a bond's code, and a bond's name beside the issuer's."""
    is_bonds = SecurityKind.BOND in kinds_named([name]) or (name[:2].isdecimal() and security.kinds != _SHARES)
    if security.kinds == {SecurityKind.BOND}:
        return is_bonds or bool(re.search(r"\d|^PR|EB", name))
    return not (is_bonds and security.kinds == _SHARES)


def _stand_together(event: Event, announcement: Announcement) -> bool:
    """The model can pair a name with another company's code. Only the text's own pairs are learned."""
    code, name = event.arguments["security_code"], event.arguments.get("short_name")
    if name is None or not code.mentions:
        return name is not None and fold(announcement.title).startswith(fold(name.text))
    return _gap(code, name) <= MAX_GAP


def _gap(code: Argument, name: Argument) -> int:
    gaps = (a.start - b.end for a in code.mentions for b in name.mentions if a.field == b.field and a.start >= b.start)
    return min(gaps, default=MAX_GAP + 1)
