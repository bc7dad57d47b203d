"""Times the console's pages on the invented ten years of `benchmarks.queries`. docs/console.md has the figures.

It ends with status 1 if a page fails, lacks what it should show, or takes 200 ms or more at the median.
"""

import asyncio
import os
import statistics
import time
from typing import Annotated, NamedTuple

import aiohttp
import asyncpg
import typer

from benchmarks.queries import TIMINGS, fill, private_postgres
from monitor.console.server import serving
from monitor.sandbox import free_port
from monitor.settings import Settings
from monitor.store import migrate
from monitor.store.database import Database
from monitor.terminal import tell

LIMIT_MS = 200
HELD = 500


class Page(NamedTuple):
    name: str
    path: str
    shows: str = "data-row"


async def pages(connection: asyncpg.Connection) -> list[Page]:
    event, revision = await connection.fetchrow(
        "SELECT event_id, revision FROM security_events WHERE security_code = '600001' AND type = 'suspension' LIMIT 1"
    )
    return [
        Page("Today, the whole market", "/?list=all"),
        Page(f"Today, a watchlist of {HELD}", "/?list=rule:held"),
        Page("A security", "/securities/600001"),
        Page("The same by its old code, oldest page", "/securities/830003?page=8&periods=3"),
        Page("Search by part of a name", "/securities?q=示例60"),
        Page("An announcement", f"/announcements/{revision}"),
        Page("Review", "/review"),
        Page("The form of a decision", f"/review/events/{event}/correct", "<mark>"),
        Page("Alerts", "/alerts"),
        Page("Alerts of a security", "/alerts?security=600001"),
        Page("Alerts, with a filter that none meets", "/alerts?kind=retracted", "empty"),
        Page("System, with Kafka away", "/system", "benchmark"),
        Page("Try it, before a notice is given", "/try", "textarea"),
    ]


async def measure(session: aiohttp.ClientSession, page: Page) -> tuple[list[float], int, list[str]]:
    """The milliseconds until each whole answer had come, the rows on the page, and its faults."""
    milliseconds = []
    for _ in range(TIMINGS):
        began = time.perf_counter()
        async with session.get(page.path) as response:
            text = await response.text()
        milliseconds.append((time.perf_counter() - began) * 1000)
    checks = {
        f"status {response.status}": not response.ok,
        "shows nothing": page.shows not in text,
        "too slow": statistics.median(milliseconds) >= LIMIT_MS,
    }
    return milliseconds, text.count("data-row"), [fault for fault, found in checks.items() if found]


async def report(url: str, connection: asyncpg.Connection) -> bool:
    """Prints a Markdown table in milliseconds, and returns whether every page passed."""
    codes = await connection.fetch(
        "SELECT security_code FROM security_status ORDER BY md5(security_code) LIMIT $1", HELD
    )
    settings = Settings.model_validate(
        {
            "database_url": url,
            "kafka_servers": f"127.0.0.1:{free_port()}",
            "console_port": 0,
            "rules": [{"name": "held", "receivers": "kafka", "watchlist": [code for (code,) in codes]}],
        }
    )
    events = await connection.fetchval("SELECT count(*) FROM events")
    print(f"{events:,} events; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Page | Rows | First | Median | Slowest | Faults |\n|---|--:|--:|--:|--:|---|")
    passed = True
    async with serving(settings) as address, aiohttp.ClientSession(address) as session:
        for page in await pages(connection):
            clock, rows, faults = await measure(session, page)
            times = " | ".join(f"{figure:.0f}" for figure in (clock[0], statistics.median(clock), max(clock)))
            print(f"| {page.name} | {rows:,} | {times} | {'; '.join(faults)} |", flush=True)
            passed &= not faults
    return passed


async def run(url: str, events: int | None) -> bool:
    connection = await asyncpg.connect(url)
    try:
        if events:
            async with Database(Settings.model_validate({"database_url": url}), patient=True) as database:
                await database.attempt(migrate.upgrade)
                tell(f"Storing {events:,} events…")
                await fill(database, connection, events)
        return await report(url, connection)
    finally:
        await connection.close()


def main(
    events: Annotated[int, typer.Option(min=1000, help="How many to store. A security has a hundred.")] = 500_000,
    url: Annotated[
        str | None, typer.Option(help="Only read the database that `python -m benchmarks.queries --keep` has filled.")
    ] = None,
) -> None:
    """Time the console's pages on an invented history, in a private PostgreSQL."""
    if url:
        passed = asyncio.run(run(url, None))
    else:
        with private_postgres() as private_url:
            passed = asyncio.run(run(private_url, events))
    raise typer.Exit(0 if passed else 1)


if __name__ == "__main__":
    typer.run(main)
