"""Prints what a text's length costs the daemon apart from the model: `pytest -s tests/monitor/measure_sizes.py`."""

import random
import time
import tracemalloc

import pytest

from monitor.announcements.announcement import MAX_TEXT_LENGTH
from tests.monitor.helpers import encode, finished_job, halt


@pytest.mark.parametrize(
    "length", [MAX_TEXT_LENGTH // 100, MAX_TEXT_LENGTH // 10, MAX_TEXT_LENGTH, MAX_TEXT_LENGTH + 1]
)
async def test_parse_and_store(store, length):
    body = halt() + "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x5E00), k=length - len(halt()))))
    *timed, traced = (encode({"id": number, "body": body}) for number in range(6))
    seconds = []
    for value in timed:
        start = time.perf_counter()
        await store.write(finished_job(value))
        seconds.append(time.perf_counter() - start)
    tracemalloc.start()
    await store.write(finished_job(traced))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert await store.count("current_events" if length <= MAX_TEXT_LENGTH else "dead_letters") == 6
    print(f"\n{length:>9,} characters: median {sorted(seconds)[2] * 1000:.0f} ms, peak {peak / 2**20:.1f} MiB")
