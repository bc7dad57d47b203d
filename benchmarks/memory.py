"""The memory of one daemon with the shipped model, under a load that goes on: `python -m benchmarks.memory`."""

import argparse
import asyncio
import itertools
import random
import statistics
import time
from pathlib import Path

from benchmarks.rig import fresh_rig
from benchmarks.workload import Workload
from monitor.sandbox import Sandbox

BURST, BURST_SECONDS = 60, 20
LONG_DOCUMENT_PAGES = 100
ROW_MINUTES = 10


async def measure(sandbox: Sandbox, workload: Workload, minutes: int) -> None:
    notices = [*workload.ordinary, *workload.eventful]
    feed = itertools.cycle(random.Random(0).sample(notices, len(notices)))
    async with fresh_rig(sandbox) as rig:
        with rig.process("monitor", "run") as daemon:
            await daemon.ready()
            print("minutes  stored  median MB  highest MB")
            began = time.monotonic()
            for minute in range(ROW_MINUTES, minutes + 1, ROW_MINUTES):
                await rig.publish([workload.long_document(LONG_DOCUMENT_PAGES)])
                samples: list[float] = []
                while time.monotonic() < began + 60 * minute:
                    if len(samples) % BURST_SECONDS == 0:
                        await rig.publish(itertools.islice(feed, BURST))
                    samples.append(daemon.megabytes)
                    await asyncio.sleep(1)
                row = minute, await rig.stored(), statistics.median(samples), max(samples)
                print("{:7}  {:6}  {:9.0f}  {:10.0f}".format(*row), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--ordinary", type=Path, help="Notices without events, as JSON lines.")
    parser.add_argument("--eventful", type=Path, help="Notices with events, as JSON lines.")
    options = parser.parse_args()
    with Sandbox() as sandbox:
        asyncio.run(measure(sandbox, Workload.of(options.ordinary, options.eventful), options.minutes))


if __name__ == "__main__":
    main()
