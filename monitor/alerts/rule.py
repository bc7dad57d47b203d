"""One rule, and why it takes an event or leaves it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from model import SecurityKind
from monitor.alerts.watchlist import Subject, Watchlist
from monitor.book.entries import EventJson
from monitor.lists.list_file import ListFile
from monitor.lists.securities import Listed
from monitor.settings.rules import RuleSettings


class Condition(NamedTuple):
    passes: bool
    reason: str


class Rule:
    def __init__(
        self, name: str, settings: RuleSettings, types: frozenset[str], files: Mapping[Path, ListFile[Listed]]
    ):
        self.name = name
        self.settings = settings
        self.types = types
        written = settings.watchlist
        self._file = files[written] if isinstance(written, Path) else None
        self._entries: object = None
        self._watchlist = Watchlist(map(Listed, written if isinstance(written, frozenset) else ()))

    @property
    def watchlist(self) -> Watchlist:
        if self._file and self._file.entries is not self._entries:
            self._entries, self._watchlist = self._file.entries, Watchlist(self._file.entries.values())
        return self._watchlist

    def examine(self, event: EventJson, subject: Subject) -> Iterator[Condition]:
        wanted, kind, exchange = self.settings, subject.kind, subject.exchange
        yield _among(event["type"], event["type"] in self.types, "its types")
        if wanted.watchlist:
            yield self._check_watchlist(subject)
        if wanted.exchanges:
            yield (
                _among(exchange, exchange in wanted.exchanges, "its exchanges") if exchange else self._doubt("exchange")
            )
        if wanted.kinds:
            is_wanted = kind in wanted.kinds or (kind is SecurityKind.PREFERRED and SecurityKind.SHARE in wanted.kinds)
            yield _among(kind, is_wanted, "its kinds") if kind else self._doubt("kind of security")
        if wanted.min_confidence:
            passes = event["confidence"] >= wanted.min_confidence
            verb = "reaches" if passes else "is below"
            yield Condition(passes, f"confidence {event['confidence']:g} {verb} {wanted.min_confidence:g}")
        if wanted.master_only:
            yield Condition(event["master"], f"it is {'' if event['master'] else 'not '}a master event")

    def _check_watchlist(self, subject: Subject) -> Condition:
        watchlist = self.watchlist
        if held := watchlist.find(subject.own):
            return _among(subject.security.code if subject.security else held, True, "its watchlist")
        if held := watchlist.find(subject.relatives):
            tie = "has the issuer of" if subject.security else "has no known code, but is filed under"
            return Condition(True, f"it {tie} {held} of its watchlist")
        if subject.security and watchlist.has_names and not subject.own.names:
            return self._doubt("name")
        if subject.security:
            return _among(subject.security.code, False, "its watchlist")
        if subject.kind and not watchlist.may_hold(subject.kind):
            return Condition(False, f"the code is unknown, but its watchlist has no {subject.kind}")
        return self._doubt("code")

    def _doubt(self, subject: str) -> Condition:
        choice = self.settings.if_unknown
        return Condition(choice == "send", f"the {subject} is unknown, and if_unknown is {choice}")


def _among(subject: str, passes: bool, what: str) -> Condition:
    return Condition(passes, f"{subject} is {'' if passes else 'not '}in {what}")
