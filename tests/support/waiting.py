"""Tests wait on conditions. The deadline only ends a test that has already failed, however slow the machine."""

import asyncio
import inspect
import time

DEADLINE_SECONDS = 180


async def eventually(condition, what="the condition to come true", pause=0.05):
    """The first true result of `condition`, which may be a coroutine function."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while True:
        result = condition()
        if result := await result if inspect.isawaitable(result) else result:
            return result
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        await asyncio.sleep(pause)
