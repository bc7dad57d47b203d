"""Which of the board's lines concern a watchlist. It matches as a rule does, and keeps what is in doubt."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from model import Security, SecurityKind, fold
from monitor.alerts.lines import Group, Line
from monitor.alerts.watchlist import Aliases, Watchlist
from monitor.book.directory import Directory, Role, lookup_of
from monitor.lists.securities import Listed

DOUBT_DAYS = timedelta(90)
"""How long an unconfirmed stop that is not known to be held stays on every watchlist's board."""


def lookups_of(items: Iterable[Listed]) -> set[str]:
    """The keys under which the directory has them."""
    return {one.security.code if one.security else lookup_of(Role.SHORT_NAME, one.name or "") for one in items}


class Holdings:
    def __init__(self, watchlist: Watchlist, directory: Directory, bearers: Iterable[str]) -> None:
        """`bearers` are the codes that may have borne one of the watchlist's names."""
        self._watchlist = watchlist
        self._directory = directory
        self.has_names = watchlist.has_names
        named = [one for one in (Security(directory.latest_code(code)) for code in bearers) if self._find([one])]
        own = [*(one.security for one in watchlist.items if one.security), *named]
        held = Aliases.of([*own, *(relative for one in own for relative in directory.relatives_of(one))], directory)
        self.codes = {one.code for one in held.codes}
        """All that it may hold, with their convertibles and shares."""
        written = {name for one in watchlist.items for name in (one.name, one.company) if name}
        self._by_any_name = Watchlist(Listed(None, name) for name in held.names | written)
        self._known_names = Watchlist(Listed(None, name) for name in held.names)

    def place(self, line: Line, at: datetime) -> Line | None:
        """The line if it is held, the same under UNIDENTIFIED if that cannot be told, and otherwise None."""
        by_name = Aliases([], {fold(line.short_name)} if line.short_name else set())
        if security := line.security:
            if self._find([security, *self._directory.relatives_of(security)]) or self._watchlist.find(by_name):
                return line
            is_in_doubt = self.has_names and not line.short_name
        elif self._by_any_name.find(by_name):
            return line
        else:
            is_in_doubt = not line.security_kind or self._watchlist.may_hold(SecurityKind(line.security_kind))
        is_forgotten = line.status == "unconfirmed" and at - (line.since or at) > DOUBT_DAYS
        is_worth_a_look = line.group not in (Group.RESUMING, Group.GONE) and not is_forgotten
        return line.but(group=Group.UNIDENTIFIED) if is_in_doubt and is_worth_a_look else None

    def unknown_names(self, lines: Sequence[Line]) -> tuple[str, ...]:
        shown = Watchlist(Listed(None, line.short_name) for line in lines if line.short_name)
        names = [one.name for one in self._watchlist.items if one.name and not one.security]
        return tuple(
            name for name in names if not any(one.find(Aliases([], {name})) for one in (self._known_names, shown))
        )

    def _find(self, securities: Iterable[Security]) -> str | None:
        return self._watchlist.find(Aliases.of(securities, self._directory))
