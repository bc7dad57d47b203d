"""The console on a sandbox with an invented market. A daemon runs beside it, to send alerts and read replays."""

import asyncio
import json
import os
import signal
import sys
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web

from monitor import kafka
from monitor.console.server import serve
from monitor.sandbox import LastWill, Sandbox, free_port, market
from monitor.sandbox.programs import last_lines
from monitor.settings import Settings
from monitor.terminal import tell

HELD = ["605971", "003912", "688961", "605952", "605943", "003984", "605916", "605901"]


def desk_settings(webhook: str) -> dict[str, str]:
    """A desk that hears of everything, and a fund that hears of what it holds."""
    receivers = {name: {"kind": "webhook", "url": f"{webhook}/{name}"} for name in ("fund", "desk")}
    rules = [{"receivers": "desk"}, {"name": "示例持仓", "receivers": "fund", "watchlist": HELD, "if_unknown": "skip"}]
    return {"DLEMC_RECEIVERS": json.dumps(receivers), "DLEMC_RULES": json.dumps(rules)}


async def run_demo(sandbox: Sandbox, port: int | None) -> None:
    async with _webhook() as webhook:
        os.environ.update(sandbox.environment | desk_settings(webhook), DLEMC_HTTP_PORT=str(free_port()))
        settings = Settings.load()
        settings = settings if port is None else settings.model_copy(update={"console_port": port})
        tell("Inventing a few weeks of a market")
        await kafka.create_topics(settings, settings.load_schema().types, partitions=1)
        await market.fill(settings)
        daemon = asyncio.create_task(_run_daemon(sandbox.folder / "daemon.log"))
        try:
            await serve(settings, on_ready=_open_browser)
        finally:
            daemon.cancel()
            await asyncio.wait([daemon])


def _open_browser(address: str) -> None:
    """Without a desktop, a text browser would take over the terminal."""
    if sys.stderr.isatty() and {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)


async def _run_daemon(log: Path) -> None:
    """The console is still of use without it, as when DLEMC_MODEL names no model."""
    with log.open("wb") as output:
        # -P, because the user's folder may hold a `model` or a `monitor` of their own.
        command = sys.executable, "-P", "-m", "monitor", "run"
        daemon = await asyncio.create_subprocess_exec(*command, stdout=output, stderr=output, start_new_session=True)
    will = LastWill.to_signal(daemon.pid, signal.SIGKILL)
    try:
        await daemon.wait()
        tell(f"The daemon has stopped, so alerts will wait: {last_lines(await asyncio.to_thread(log.read_bytes))}")
    finally:
        if daemon.returncode is None:
            daemon.kill()
            await daemon.wait()
        will.revoke()


@asynccontextmanager
async def _webhook() -> AsyncIterator[str]:
    """It takes every alert."""

    async def take(_request: web.BaseRequest) -> web.Response:
        return web.Response()

    runner = web.ServerRunner(web.Server(take, access_log=None))
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
