"""Listens, and goes on listening while the database is away: each page then says so."""

import asyncio
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from yarl import URL

from monitor.console import guards
from monitor.console.app import build_app
from monitor.console.desk import Desk
from monitor.errors import MonitorError
from monitor.settings import Settings
from monitor.store.database import Database
from monitor.terminal import tell

SHUTDOWN_SECONDS = 3


@asynccontextmanager
async def serving(settings: Settings) -> AsyncIterator[str]:
    """Yields the console's address."""
    guards.require_login_if_exposed(settings)
    host, port = settings.console_host, settings.console_port
    async with Database(settings) as database:
        desk = Desk(settings, database)
        await desk.warm_up()
        runner = web.AppRunner(build_app(desk), access_log=None, shutdown_timeout=SHUTDOWN_SECONDS)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, host, port).start()
            except OSError as error:
                advice = "give --port, or set DLEMC_CONSOLE_HOST"
                raise MonitorError(f"cannot listen on {host}:{port}: {error.strerror}; {advice}") from None
            yield str(URL.build(scheme="http", host=host, port=runner.addresses[0][1]))
        finally:
            await runner.cleanup()


async def serve(settings: Settings, on_ready: Callable[[str], None] = lambda address: None) -> None:
    """Until SIGINT or SIGTERM."""
    stopped = asyncio.Event()
    async with serving(settings) as address:
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
        tell(f"The console is at {address}/ until Ctrl-C.")
        on_ready(address)
        await stopped.wait()
