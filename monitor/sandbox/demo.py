"""The whole path once, with the daemon as a process of its own and this one as publisher and subscriber."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
from rich.console import Console
from rich.table import Table
from rich.text import Text
from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor import kafka
from monitor.announcements import publisher
from monitor.announcements.announcement import Announcement
from monitor.delivery.subscriber import Received, one_line, subscribe
from monitor.errors import MonitorError
from monitor.sandbox import LastWill, Sandbox, free_port
from monitor.sandbox.programs import last_lines
from monitor.settings import Settings
from monitor.store import migrate
from monitor.store.database import Database
from monitor.terminal import printable, tell

EXAMPLES = Path(__file__).with_name("announcements.jsonl")
KEPT_SETTINGS = ("DLEMC_MODEL", "DLEMC_ENCODER", "DLEMC_DEVICE", "DLEMC_WATCH")
POLL_SECONDS = 0.2

QUERY = """\
SELECT announcement_id, type, security_code, short_name, effective_date, effective_time,
       round(confidence::numeric, 2) AS confidence
FROM current_events ORDER BY effective_date, effective_time, security_code, type"""

_PROGRESS = text("""
    SELECT (SELECT count(*) FROM announcements), (SELECT count(*) FROM dead_letters),
           (SELECT count(*) FROM deliveries WHERE parked_at IS NULL)
""")


def forget_own_servers() -> None:
    for name in list(os.environ):
        if name.upper().startswith("DLEMC_") and name.upper() not in KEPT_SETTINGS:
            del os.environ[name]


async def run_demo(sandbox: Sandbox, announcements: Sequence[Announcement]) -> None:
    os.environ.update(sandbox.environment, DLEMC_HTTP_PORT=str(free_port()))
    settings = Settings.load()
    schema = settings.load_schema()
    watched = settings.watched_types(schema)
    distinct = list({announcement.revision: announcement for announcement in announcements}.values())

    async with Database(settings) as database:
        await database.attempt(migrate.upgrade)
        await kafka.create_topics(settings, schema.types, partitions=1)
        tell("Starting the daemon.")
        async with _running_daemon(settings, sandbox.folder / "daemon.log") as daemon:
            async with subscribe(settings, schema.types, from_start=True) as alerts:
                await publisher.publish(settings, distinct)
                print(
                    f"\nPublished {len(distinct)} announcements. Alerts, as a subscriber receives them:\n", flush=True
                )
                sent, set_aside = await _print_alerts(alerts, daemon, database, len(distinct))
            print(f"\n{sent} alerts, for the watched types: {', '.join(sorted(watched))}.")
            if set_aside:
                print(f"{set_aside} announcements could not be read or stored, and were set aside as dead letters.")
            print(f"\n{QUERY};\n")
            # Wider than any row, so that nothing is cut short in a narrow terminal or a pipe.
            Console(width=1000).print(await database.attempt(_events_table), "")


class _Daemon:
    def __init__(self, log: Path) -> None:
        self._log = log
        # -P, because the user's folder may hold a `model` or a `monitor` of their own.
        command = [sys.executable, "-P", "-m", "monitor", "run"]
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        self._will = LastWill.to_signal(self._process.pid, signal.SIGKILL)

    def check(self) -> None:
        if self._process.poll() is None:
            return
        cause = last_lines(self._log.read_bytes())
        with suppress(ValueError, LookupError, TypeError):
            cause = json.loads(cause.splitlines()[-1])["error"]
        raise MonitorError(f"the daemon stopped with status {self._process.returncode}: {cause}")

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()
        self._will.revoke()


@asynccontextmanager
async def _running_daemon(settings: Settings, log: Path) -> AsyncIterator[_Daemon]:
    daemon = _Daemon(log)
    try:
        async with aiohttp.ClientSession(f"http://{settings.http_host}:{settings.http_port}") as session:
            while not await _is_ready(session):
                daemon.check()
                await asyncio.sleep(POLL_SECONDS)
        yield daemon
    finally:
        daemon.stop()


async def _is_ready(session: aiohttp.ClientSession) -> bool:
    try:
        async with session.get("/readyz") as response:
            return response.ok
    except aiohttp.ClientError:
        return False


async def _print_alerts(
    alerts: AsyncIterator[Received], daemon: _Daemon, database: Database, published: int
) -> tuple[int, int]:
    """Until every announcement is stored and every alert owed has come. Returns how many alerts and dead letters."""
    seen: set[str] = set()

    async def print_each() -> None:
        async for topic, alert in alerts:
            if alert["id"] not in seen:
                seen.add(alert["id"])
                print(one_line(topic, alert), flush=True)

    printing = asyncio.create_task(print_each())
    try:
        while True:
            stored, set_aside, owed = (await database.attempt(lambda connection: connection.execute(_PROGRESS))).one()
            if stored + set_aside >= published and len(seen) >= owed:
                return len(seen), set_aside
            daemon.check()
            if (await asyncio.wait([printing], timeout=POLL_SECONDS))[0]:
                printing.result()
    finally:
        printing.cancel()


async def _events_table(connection: AsyncConnection) -> Table:
    rows = await connection.execute(text(QUERY))
    table = Table(*rows.keys(), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text("-" if cell is None else printable(str(cell))) for cell in row))
    return table
