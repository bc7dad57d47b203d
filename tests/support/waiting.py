"""Tests wait on conditions. The deadline only ends a test that has already failed, however slow the machine."""

import time

DEADLINE_SECONDS = 180


def wait_for(condition, what, seconds=DEADLINE_SECONDS):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.2)
    return value
