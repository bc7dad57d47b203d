"""Times queries by security or date on an invented history, in a private PostgreSQL. docs/queries.md has the figures.

It ends with status 1 if a query finds nothing, scans a large table, or takes 50 ms or more at best. It needs Linux.
"""

import asyncio
import json
import os
import signal
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import asyncpg
import typer
from sqlalchemy.ext.asyncio import AsyncConnection

from benchmarks import books
from benchmarks.worked_queries import worked_queries
from model import USUAL_CALENDAR, Schema
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.pipeline.upgrade import open_books
from monitor.sandbox import LastWill, Postgres
from monitor.settings import Settings
from monitor.store import migrate
from monitor.store.database import Database
from monitor.store.search import Search
from monitor.terminal import tell

LIMIT_MS = 50
TIMINGS = 21
SMALL_TABLE_ROWS = 1000
"""For a table of a few pages, such as code_changes, a scan is the right plan."""
EVENTS_AN_EPISODE = 10

DAY = date(2025, 3, 10)
MORE_QUERIES = {
    "the whole market's status": "SELECT * FROM security_status",
    "the same on a past day": f"SELECT * FROM security_status_at('{DAY}')",
    "current_events by security": "SELECT * FROM current_events WHERE security_code = '600001'",
    "current_events by date": f"SELECT * FROM current_events WHERE effective_date = '{DAY}'",
    "security_events by a list in a table": (
        "SELECT * FROM security_events WHERE security_code = ANY (ARRAY(SELECT new_code FROM code_changes LIMIT 5))"
    ),
    "suspension_periods by date": f"SELECT * FROM suspension_periods WHERE start_date = '{DAY}'",
    "name_history by date": f"SELECT * FROM name_history WHERE effective_date = '{DAY}'",
    "upcoming_events by security": (
        "SELECT * FROM upcoming_events WHERE security_code = "
        "(SELECT max(security_code) FROM events WHERE effective_date > beijing_today())"
    ),
    "alert_deliveries by date": (
        "SELECT * FROM alert_deliveries "
        "WHERE created_at BETWEEN now() - interval '31 days' AND now() - interval '30 days'"
    ),
}
SEARCHES = {
    "dlemc events by security": Search(securities=["830003"]),
    "dlemc events by date": Search(since=DAY, until=DAY),
    "dlemc events by day of publication": Search(since=DAY, until=DAY, by_publication=True),
}


@dataclass(frozen=True)
class Measurement:
    rows: int
    milliseconds: list[float]
    cpu_milliseconds: float
    """The server's, on average. Unlike the time on the clock, it hardly grows when the machine is busy."""
    indexes: set[str]
    scanned: set[str]
    """The large tables that were read from end to end."""

    @property
    def faults(self) -> list[str]:
        checks = {
            "no rows": not self.rows,
            "no index": not self.indexes,
            f"scans {', '.join(sorted(self.scanned))}": self.scanned,
            "too slow": min(self.milliseconds) >= LIMIT_MS,
        }
        return [fault for fault, found in checks.items() if found]


async def fill(database: Database, connection: asyncpg.Connection, events: int) -> None:
    await connection.execute(f"SET benchmark.episodes = {events // EVENTS_AN_EPISODE}")
    await connection.execute(Path(__file__).with_name("history.sql").read_text(encoding="utf-8"))
    await connection.execute("VACUUM ANALYZE")
    keeper, began = Bookkeeper(Schema.load(), USUAL_CALENDAR, rules=None), time.perf_counter()
    await database.attempt(lambda session: open_books(session, keeper, lambda _: None))
    tell(f"Working out the books, as an upgrade does, took {time.perf_counter() - began:.0f} s.")
    await connection.execute("VACUUM ANALYZE")


async def queries(database: Database) -> dict[str, str]:
    async def searches(connection: AsyncConnection) -> dict[str, str]:
        return {
            name: str((await search.query(connection)).compile(connection, compile_kwargs={"literal_binds": True}))
            for name, search in SEARCHES.items()
        }

    return {query.heading: query.sql for query in worked_queries()} | MORE_QUERIES | await database.attempt(searches)


async def measure(connection: asyncpg.Connection, sql: str, timings: int = TIMINGS) -> Measurement:
    large = await connection.fetchval("SELECT array_agg(relname) FROM pg_class WHERE reltuples > $1", SMALL_TABLE_ROWS)
    (plan,) = json.loads(await connection.fetchval(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}"))
    steps = [step for step in _steps(plan["Plan"]) if step["Actual Loops"]]
    milliseconds = []
    cpu_before = _cpu_seconds(connection.get_server_pid())
    for _ in range(timings):
        began = time.perf_counter()
        rows = await connection.fetch(sql)
        milliseconds.append((time.perf_counter() - began) * 1000)
    return Measurement(
        rows=len(rows),
        milliseconds=milliseconds,
        cpu_milliseconds=(_cpu_seconds(connection.get_server_pid()) - cpu_before) * 1000 / timings,
        indexes={step["Index Name"] for step in steps if "Index Cond" in step},
        scanned={step["Relation Name"] for step in steps if _reads_all(step)} & set(large or ()),
    )


def _cpu_seconds(backend: int) -> float:
    """Of a backend, and of its parent with the parallel workers that have ended."""

    def stat(pid: int | str) -> list[str]:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()

    own = stat(backend)
    return sum(map(int, own[11:13] + stat(own[1])[11:15])) / os.sysconf("SC_CLK_TCK")


def _steps(step: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield step
    for below in step.get("Plans", ()):
        yield from _steps(below)


def _reads_all(step: dict[str, Any]) -> bool:
    """Walking a whole index is no better than walking its table."""
    return step["Node Type"] in ("Seq Scan", "Index Scan", "Index Only Scan") and "Index Cond" not in step


async def run(url: str, events: int) -> bool:
    settings = Settings.model_validate({"database_url": url})
    async with Database(settings, patient=True) as database:
        await database.attempt(migrate.upgrade)
        # With no statement cache, every timing includes parsing and planning.
        connection = await asyncpg.connect(url, statement_cache_size=0)
        try:
            tell(f"Storing {events:,} events…")
            await fill(database, connection, events)
            passed = await report(connection, await queries(database))
            await books.report(database, settings)
            return passed
        finally:
            await connection.close()


async def report(connection: asyncpg.Connection, named: dict[str, str]) -> bool:
    """Prints a Markdown table in milliseconds, and returns whether every query passed."""
    version, stored, size = await connection.fetchrow(
        "SELECT current_setting('server_version'), (SELECT count(*) FROM events),"
        " pg_size_pretty(pg_database_size(current_database()))"
    )
    print(f"PostgreSQL {version}, {stored:,} events, {size}; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Query | Rows | Best | Median | Server CPU | Indexes | Faults |")
    print("|---|--:|--:|--:|--:|---|---|")
    passed = True
    for name, sql in named.items():
        found = await measure(connection, sql)
        clock = found.milliseconds
        figures = min(clock), statistics.median(clock), found.cpu_milliseconds
        times = " | ".join(f"{figure:.1f}" for figure in figures)
        indexes, faults = ", ".join(sorted(found.indexes)), "; ".join(found.faults)
        print(f"| {name} | {found.rows:,} | {times} | {indexes} | {faults} |", flush=True)
        passed &= not faults
    return passed


@contextmanager
def private_postgres() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="dlemc-benchmark-") as name:
        Path(name).chmod(0o711)  # PostgreSQL may run as another user.
        postgres = Postgres(Path(name) / "postgres")
        will = LastWill('sleep 2; rm -rf "$1"', name)  # If this process is killed, gigabytes would stay behind.
        try:
            postgres.start()
            yield postgres.url
        finally:
            postgres.crash()
            will.revoke()


def main(
    events: Annotated[int, typer.Option(min=1000, help="How many to store. A security has a hundred.")] = 500_000,
    keep: Annotated[bool, typer.Option("--keep", help="Then keep the database for psql, until Ctrl-C.")] = False,
) -> None:
    """Time queries by security or date on an invented history, in a private PostgreSQL."""
    with private_postgres() as url:
        if keep:
            tell(f"psql {url}")
        passed = asyncio.run(run(url, events))
        if keep:
            signal.pause()
    raise typer.Exit(0 if passed else 1)


if __name__ == "__main__":
    typer.run(main)
