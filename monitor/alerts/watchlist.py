"""Whether an event concerns something that a user holds."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Self

from model import Security, SecurityKind
from monitor.book.directory import Directory, Role, is_one_name, lookup_of
from monitor.book.entries import Entry
from monitor.lists.securities import Listed


class Aliases(NamedTuple):
    """All that a watchlist may call some securities."""

    codes: list[Security]
    names: set[str]

    @classmethod
    def of(cls, securities: Iterable[Security], directory: Directory) -> Self:
        known = list(securities)
        codes = [code for security in known for code in directory.codes_of(security)]
        return cls(codes, {name for security in known for name in directory.names_of(security)})


class Subject(NamedTuple):
    """The security of an event, with what the directory knows of it."""

    security: Security | None
    kind: SecurityKind | None
    exchange: str | None
    own: Aliases
    relatives: Aliases
    """Its convertibles or its share. Where its code is unknown, also what its announcement is filed under."""

    @classmethod
    def of(cls, entry: Entry, directory: Directory) -> Self:
        security, reference, filer = entry.security, entry.reading.reference, entry.reading.filer
        own = Aliases.of(filter(None, [security]), directory)
        own.names.update(filter(None, [reference.name]))
        if security:
            relatives = directory.relatives_of(security)
        else:
            relatives = {filer, *directory.relatives_of(filer)} if filer else set()
        kinds = security.kinds if security else set()
        kind = reference.kind or (min(kinds) if len(kinds) == 1 else None)
        exchange = (security.exchange if security else None) or entry.value("executor")
        return cls(security, kind, exchange, own, Aliases.of(relatives, directory))


class Watchlist:
    def __init__(self, items: Iterable[Listed]) -> None:
        self.items = list(items)
        self._by_code: dict[str, list[Security]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._kinds: set[SecurityKind] = set()
        for security, name, *_ in self.items:
            self._kinds |= (security and security.kinds) or set(SecurityKind)
            if security:
                self._by_code[security.code].append(security)
            elif name:
                self._by_name[lookup_of(Role.SHORT_NAME, name)].append(name)

    @property
    def has_names(self) -> bool:
        return bool(self._by_name)

    def may_hold(self, kind: SecurityKind) -> bool:
        return kind in self._kinds

    def find(self, aliases: Aliases) -> str | None:
        """The code or name under which it holds one of them."""
        codes = (held for one in aliases.codes for held in self._by_code.get(one.code, ()) if held.may_be(one))
        names = (
            held
            for name in sorted(aliases.names)
            for held in self._by_name.get(lookup_of(Role.SHORT_NAME, name), ())
            if is_one_name(held, name)
        )
        return next(map(str, codes), None) or next(names, None)
