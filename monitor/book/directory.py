"""Turns names into securities. It knows what it has seen, and since when."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum, auto
from typing import NamedTuple, Self

from model import Security, SecurityKind, fold, is_cut_short, name_stem, read_code

MAX_NAME_LENGTH = 100


class Role(StrEnum):
    """What a row's name is to its security."""

    CODE = auto()
    SHORT_NAME = auto()
    COMPANY = auto()
    ISSUER = auto()
    """The code of the share into which it converts."""


class Naming(NamedTuple):
    role: Role
    name: str
    security: Security

    @classmethod
    def of(cls, role: Role, written: str, security: Security) -> Self:
        return cls(role, fold(written)[:MAX_NAME_LENGTH], security)

    @property
    def lookup(self) -> str:
        return lookup_of(self.role, self.name)


class Known(NamedTuple):
    since: date
    is_listed: bool = False
    """It stands in the user's list of securities."""


@dataclass(frozen=True)
class Reference:
    """How an announcement refers to a security."""

    security: Security | None = None
    name: str | None = None
    role: Role = Role.SHORT_NAME
    kind: SecurityKind | None = None
    market: str | None = None
    """Set where the text names a market other than the mainland's exchanges."""

    @property
    def lookup(self) -> str | None:
        if self.security:
            return self.security.code
        return lookup_of(self.role, self.name) if self.name else None


def lookup_of(role: Role, name: str) -> str:
    """The key under which a name is stored and locked. It is the same with any mark, and when XD cuts it short."""
    if role in (Role.CODE, Role.ISSUER):
        return name
    stem = name_stem(name)
    return f"“{stem[:3] if len(stem) == 4 else stem}”"


class Directory:
    """The part of the directory that bears on some lookups. Its answers do not depend on the order of learning."""

    def __init__(self, rows: Mapping[Naming, Known], code_changes: Mapping[str, str]) -> None:
        self.code_changes = code_changes
        self._rows: dict[Naming, Known] = {}
        self._by_lookup: dict[str, list[Naming]] = defaultdict(list)
        self._by_code: dict[str, list[Naming]] = defaultdict(list)
        self._old_codes: dict[str, list[str]] = defaultdict(list)
        for old, new in code_changes.items():
            self._old_codes[new].append(old)
        self.learn(rows)

    def learn(self, rows: Mapping[Naming, Known]) -> dict[Naming, Known]:
        """Returns the rows that changed."""
        changed = {}
        for naming, known in rows.items():
            if before := self._rows.get(naming):
                known = Known(min(before.since, known.since), before.is_listed or known.is_listed)
            else:
                self._by_lookup[naming.lookup].append(naming)
                self._by_code[self.latest_code(naming.security.code)].append(naming)
            if known != before:
                changed[naming] = self._rows[naming] = known
        return changed

    def unlist(self, namings: Iterable[Naming]) -> dict[Naming, Known]:
        changed = {naming: Known(self._rows[naming].since) for naming in namings if naming in self._rows}
        self._rows |= changed
        return changed

    def lookups_affected_by(self, namings: Iterable[Naming]) -> set[str]:
        """A new name also makes the security's other names former ones."""
        rows = (row for naming in namings for row in self._rows_of(naming.security.code) if row.role is naming.role)
        return {row.lookup for row in rows if row.role is not Role.ISSUER}

    def latest_code(self, code: str) -> str:
        return self.code_changes.get(code, code)

    def find(self, reference: Reference, day: date) -> Security | None:
        """The security that was meant on that day, under its latest code. A name that fits two is not guessed."""
        if reference.security:
            return self._complete(reference.security, day)
        if not (reference.name and reference.lookup):
            return None
        rows = [row for row in self._by_lookup[reference.lookup] if _fits(row, reference)]
        if not reference.market:
            rows = [row for row in rows if row.security.exchange != "HKEX"] or rows
        rows = self._known_by(day, rows)
        for is_better in (
            lambda row: not self._is_former(row, day),
            lambda row: row.name == reference.name,
            lambda row: self._rows[row].is_listed,
        ):
            rows = list(filter(is_better, rows)) or rows
        securities = {self._complete(row.security, day) for row in rows}
        return securities.pop() if len(securities) == 1 else None

    def codes_of(self, security: Security) -> list[Security]:
        """It, and it under each of its former codes."""
        latest = self._renumbered(security)
        return [latest, *map(Security, self._old_codes[latest.code])]

    def names_of(self, security: Security) -> set[str]:
        rows = (row for row in self._rows_of(security.code) if self._renumbered(row.security).may_be(security))
        return {row.name for row in rows if row.role in (Role.SHORT_NAME, Role.COMPANY)}

    def relatives_of(self, security: Security) -> set[Security]:
        """A share's convertibles, or a convertible's share."""
        own = [row for row in self._rows_of(security.code) if self._renumbered(row.security).may_be(security)]
        shares = {read_code(self.latest_code(row.name)) for row in own if row.role is Role.ISSUER}
        codes = [one.code for one in self.codes_of(security)]
        convertibles = {row.security for code in codes for row in self._by_lookup[code] if row.role is Role.ISSUER}
        return {*filter(None, shares), *convertibles}

    def _rows_of(self, code: str) -> list[Naming]:
        return self._by_code[self.latest_code(code)]

    def _complete(self, security: Security, day: date) -> Security:
        """A code without an exchange joins the only known security with its digits."""
        if not security.exchange:
            rows = self._known_by(day, [row for row in self._by_lookup[security.code] if row.role is Role.CODE])
            security = rows[0].security if len(rows) == 1 else security
        return self._renumbered(security)

    def _renumbered(self, security: Security) -> Security:
        latest = read_code(self.code_changes.get(security.code, ""))
        return latest.placed(security.exchange) if latest else security

    def _known_by(self, day: date, rows: list[Naming]) -> list[Naming]:
        """Before any is known, the first to become known. So a name that passes on takes no past event with it."""
        by = max(day, min((self._rows[row].since for row in rows), default=day))
        return [row for row in rows if self._rows[row].since <= by]

    def _is_former(self, row: Naming, day: date) -> bool:
        return any(
            other.role is row.role
            and other.lookup != row.lookup
            and self._rows[row].since < self._rows[other].since <= day
            for other in self._rows_of(row.security.code)
        )


def is_one_name(first: str, second: str) -> bool:
    stems = name_stem(first), name_stem(second)
    if is_cut_short(first) or is_cut_short(second):
        return lookup_of(Role.SHORT_NAME, first) == lookup_of(Role.SHORT_NAME, second)
    return stems[0] == stems[1]


def _fits(row: Naming, reference: Reference) -> bool:
    kinds = row.security.kinds
    if reference.kind and kinds and reference.kind not in kinds:
        return False
    if reference.market and row.security.placed(reference.market).exchange != reference.market:
        return False
    return is_one_name(row.name, reference.name or "")
