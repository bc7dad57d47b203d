"""One rule, and why it takes an event or leaves it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, get_args

from model import Event, SecurityKind, exchange_of_code, kind_of_code
from monitor.lists.list_file import ListFile
from monitor.settings.rules import Exchange, RuleSettings


class Condition(NamedTuple):
    passes: bool
    reason: str


class Rule:
    def __init__(self, name: str, settings: RuleSettings, types: frozenset[str], files: Mapping[Path, ListFile]):
        self.name = name
        self.settings = settings
        self.types = types
        self._files = files
        self.codes: frozenset[str] = frozenset()
        self._listed_kinds: set[SecurityKind | None] = set()

    def renumber(self, code_changes: Mapping[str, str]) -> None:
        """Takes the watchlist as it now is, in the latest codes."""
        watchlist = self.settings.watchlist
        written = self._files[watchlist].entries if isinstance(watchlist, Path) else watchlist or ()
        self.codes = frozenset(code_changes.get(code, code) for code in written)
        self._listed_kinds = set(map(kind_of_code, self.codes))

    def examine(self, event: Event, code: str | None, filed_under: str | None) -> Iterator[Condition]:
        """A finding for each condition. `code` is the event's and `filed_under` its announcement's, both the latest."""
        wanted = self.settings
        kind = event.security_kind or kind_of_code(code or "")
        yield _among(event.type, event.type in self.types, "its types")
        if wanted.watchlist:
            yield self._check_watchlist(code, kind, filed_under)
        if wanted.exchanges:
            exchange = _exchange(event, code)
            yield (
                _among(exchange, exchange in wanted.exchanges, "its exchanges") if exchange else self._doubt("exchange")
            )
        if wanted.kinds:
            is_wanted = kind in wanted.kinds or (kind is SecurityKind.PREFERRED and SecurityKind.SHARE in wanted.kinds)
            yield _among(kind, is_wanted, "its kinds") if kind else self._doubt("kind of security")
        if wanted.min_confidence:
            passes = event.confidence >= wanted.min_confidence
            verb = "reaches" if passes else "is below"
            yield Condition(passes, f"confidence {event.confidence:g} {verb} {wanted.min_confidence:g}")
        if wanted.master_only:
            yield Condition(event.master, f"it is {'' if event.master else 'not '}a master event")

    def _check_watchlist(self, code: str | None, kind: SecurityKind | None, filed_under: str | None) -> Condition:
        if code:
            return _among(code, code in self.codes, "its watchlist")
        if filed_under in self.codes:
            return Condition(True, f"the code is unknown, but it is filed under {filed_under} of its watchlist")
        if kind and not self._listed_kinds & {kind, None}:
            return Condition(False, f"the code is unknown, but its watchlist has no {kind}")
        return self._doubt("code")

    def _doubt(self, subject: str) -> Condition:
        choice = self.settings.if_unknown
        return Condition(choice == "send", f"the {subject} is unknown, and if_unknown is {choice}")


def _among(subject: str, passes: bool, what: str) -> Condition:
    return Condition(passes, f"{subject} is {'' if passes else 'not '}in {what}")


def _exchange(event: Event, code: str | None) -> str | None:
    executor = event.value("executor")
    return exchange_of_code(code or "") or (executor if executor in get_args(Exchange) else None)
