"""The daemon as a process: signals, and an end that no hung thread or connection can put off."""

import asyncio
import faulthandler
import os
import signal
import sys
from typing import NoReturn

import structlog

from model import ModelError
from monitor.daemon import memory
from monitor.daemon.lifecycle import Daemon
from monitor.errors import MonitorError
from monitor.settings import Settings

log = structlog.get_logger(__name__)

GRACE_SECONDS = 8
"""Allowed beyond the shutdown timeout before the process is ended by force."""


async def serve(settings: Settings) -> NoReturn:
    """The first SIGTERM or SIGINT drains; a second ends the process at once."""
    memory.keep_the_heap_small()
    if unknown := Settings.unknown_variables():
        log.warning("these variables are not settings, and are ignored", names=unknown)
    daemon = Daemon(settings)
    watchdog = asyncio.create_task(_keep_watchdog_quiet(settings.model_timeout + 60))
    _collector = asyncio.create_task(memory.collect_forever(daemon.started))  # noqa: RUF006

    def on_signal(number: int) -> None:
        if watchdog.cancelling():
            _exit(128 + number)
        watchdog.cancel()
        faulthandler.dump_traceback_later(settings.shutdown_timeout + GRACE_SECONDS, exit=True)
        daemon.stop()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, on_signal, number)
    try:
        await daemon.run()
    except (MonitorError, ModelError) as error:
        log.error("failed", error=str(error))
        _exit(1)
    except Exception:
        log.exception("failed")
        _exit(1)
    log.info("stopped")
    _exit(0)


async def _keep_watchdog_quiet(seconds: float) -> None:
    """faulthandler's timer needs no GIL, so it ends the process even when native code has frozen the loop."""
    while True:
        faulthandler.dump_traceback_later(seconds, exit=True)
        await asyncio.sleep(10)


def _exit(status: int) -> NoReturn:
    """An ordinary exit would wait for the model's thread."""
    sys.stderr.flush()
    os._exit(status)
