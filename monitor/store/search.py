"""Finds stored events by security, type and date."""

import unicodedata
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, read_code
from monitor.errors import MonitorError
from monitor.store.tables import ROLE_TYPES

_LEADING = ("security_code", "short_name", "type", "effective_date", "effective_time", "evidence")
COLUMNS = (
    *_LEADING,
    *("title", "url", "published", "is_master", "confidence", "security_kind"),
    *(role for role in ROLE_TYPES if role not in _LEADING),
    *("other_arguments", "written_code", "source", "announcement_id", "event_id", "model_version", "is_overruled"),
)
BATCH_ROWS = 1000

# Python has no type for P5Y, and a range would end a day late, so these keep the form that `extract` prints.
_AS_EXTRACTED = ("duration", "term", "interest_period")
_FETCHED = [name for name in COLUMNS if name not in (*_AS_EXTRACTED, "other_arguments")]
_VIEW = sa.table("security_events", *map(sa.column, [*_FETCHED, "announced_at"]), sa.column("arguments", JSONB))


@dataclass(frozen=True)
class Search:
    securities: Sequence[str] = ()
    """Codes or short names."""
    types: Sequence[str] = ()
    since: date | None = None
    until: date | None = None
    by_publication: bool = False
    limit: int | None = None
    with_overruled: bool = False

    async def count(self, connection: AsyncConnection) -> tuple[int, int]:
        """How many match, whatever the limit, and how many more would if they were not overruled."""
        found = await replace(self, with_overruled=True)._matches(connection)
        counts = sa.select(sa.func.count(), sa.func.count().filter(found.c.is_overruled))
        total, overruled = (await connection.execute(counts)).one()
        return (total, 0) if self.with_overruled else (total - overruled, overruled)

    async def batches(self, connection: AsyncConnection) -> AsyncIterator[list[dict[str, Any]]]:
        """Records with `COLUMNS`, oldest first."""
        async with connection.stream(await self.query(connection)) as result:
            async for rows in result.mappings().partitions(BATCH_ROWS):
                yield [_record(row) for row in rows]

    async def query(self, connection: AsyncConnection) -> sa.Select[Any]:
        found = await self._matches(connection)
        if self.limit:
            latest_first = (key.desc() for key in self._order(found))
            found = sa.select(found).order_by(*latest_first).limit(self.limit).subquery()
        return sa.select(found).order_by(*self._order(found))

    def _order(self, found: sa.Subquery) -> list[sa.ColumnElement[Any]]:
        ties: list[sa.ColumnElement[Any]] = [found.c.announced_at, found.c.security_code, found.c.event_id]
        announced_on = sa.cast(sa.func.timezone("Asia/Shanghai", found.c.announced_at), sa.Date)
        day = sa.func.coalesce(found.c.effective_date, announced_on)
        return ties if self.by_publication else [day, sa.func.coalesce(found.c.effective_time, time()), *ties]

    async def _matches(self, connection: AsyncConnection) -> sa.Subquery:
        query = sa.select(_VIEW) if self.with_overruled else sa.select(_VIEW).where(sa.not_(_VIEW.c.is_overruled))
        if self.securities:
            query = query.where(await _about(connection, self.securities))
        if self.types:
            query = query.where(_is_any(_VIEW.c.type, self.types))
        if not (self.since or self.until):
            return query.subquery()
        first, end = self.since or date(1, 1, 2), self.until + timedelta(1) if self.until else date(9999, 1, 1)
        opens, closes = (datetime.combine(day, time(), BEIJING) for day in (first, end))
        announced = query.where(_VIEW.c.announced_at >= opens, _VIEW.c.announced_at < closes)
        if self.by_publication:
            return announced.subquery()
        # A union, so that each half has its index.
        dated = query.where(_VIEW.c.effective_date >= first, _VIEW.c.effective_date < end)
        return sa.union_all(dated, announced.where(_VIEW.c.effective_date.is_(None))).subquery()


async def _about(connection: AsyncConnection, securities: Sequence[str]) -> sa.ColumnElement[bool]:
    """A name stands for each code that has borne it, and for the events that give that name and no code."""
    codes, names = set(), []
    for written in securities:
        if security := read_code(written):
            codes.add(await connection.scalar(sa.select(sa.func.current_code(security.code))))
            continue
        name = "".join(unicodedata.normalize("NFKC", written).split())
        bearers = sa.select(_VIEW.c.security_code).where(
            (_VIEW.c.short_name == name) | (_VIEW.c.new_short_name == name)
        )
        if not (found := set(await connection.scalars(bearers.distinct()))):
            raise MonitorError(f"{written!r} is neither a security's code nor a short name in any stored event")
        codes |= found
        names += [name] if None in found else []
    coded = _is_any(_VIEW.c.security_code, [code for code in codes if code])
    named = _is_any(_VIEW.c.short_name, names) | _is_any(_VIEW.c.new_short_name, names)
    return coded | named if names else coded


def _is_any(column: sa.ColumnElement[Any], values: Sequence[str]) -> sa.ColumnElement[bool]:
    return column == sa.any_(sa.literal(list(values), ARRAY(sa.Text)))


def _record(row: sa.RowMapping) -> dict[str, Any]:
    arguments = row["arguments"]
    record: dict[str, Any] = {name: row.get(name) for name in COLUMNS}
    record |= {role: arguments[role]["value"] for role in _AS_EXTRACTED if role in arguments}
    record |= {name: record[name].astimezone(BEIJING) for name in ("published", "until") if record[name]}
    record["event_id"] = str(row["event_id"])
    record["other_arguments"] = {
        role: argument["value"] or argument["text"]
        for role, argument in arguments.items()
        if role not in ROLE_TYPES or record[role] is None
    }
    return record
