"""Every fault, in random order, for as long as asked: `make soak MINUTES=60`.

Two deployments share the servers. In one, a single daemon lives through the whole run, and its memory is sampled.
The other takes the faults that end a daemon. Both get traffic throughout, and both are audited at the end.
"""

import argparse
import asyncio
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from monitor.sandbox import Sandbox
from tests.faults import deaths, outages, strains
from tests.faults.rig import Rig
from tests.support.servers import Servers

MORTAL_FAULTS = (*deaths.FAULTS, outages.loss_to_retention)
SURVIVABLE_FAULTS = (*outages.FAULTS, *strains.FAULTS)
MESSAGES_BETWEEN_FAULTS = 150
MEMORY_ROWS = 12


def shuffled_rounds(seed):
    """No fault comes twice before all have come once."""
    order, faults = random.Random(seed), [*MORTAL_FAULTS, *SURVIVABLE_FAULTS]
    while True:
        yield from order.sample(faults, len(faults))


async def soak(survivor, mortal, options):
    await survivor.use_proxy()
    rigs = (survivor, mortal)
    for rig in rigs:
        await rig.migrate()
        await rig.warm_up()
    elder, faults, samples, started = survivor.daemons[0], Counter(), [], time.monotonic()

    for fault in shuffled_rounds(options.seed):
        minutes, messages = (time.monotonic() - started) / 60, sum(len(rig.sent) for rig in rigs)
        megabytes = await elder.metric("process_resident_memory_bytes") / 2**20
        samples.append((minutes, len(survivor.sent), megabytes, await elder.metric("process_open_fds")))
        if minutes >= options.minutes and messages >= options.messages and faults.total() >= options.faults:
            break
        print(f"{minutes:6.1f} min {messages:8,} messages {megabytes:5.0f} MiB  {fault.__name__}", flush=True)
        target, bystander = (mortal, survivor) if fault in MORTAL_FAULTS else rigs
        await bystander.send(bystander.traffic.mixture(MESSAGES_BETWEEN_FAULTS))
        await fault(target)
        faults[fault.__name__] += 1
        for rig in rigs:
            await rig.settle()

    assert survivor.daemons == [elder]
    discrepancies = [problem for rig in rigs for problem in await rig.discrepancies()]
    await report(rigs, faults, samples, discrepancies)
    return discrepancies


async def report(rigs, faults, samples, discrepancies):
    repeats = sum(rig.repeated_alerts for rig in rigs)
    totals = {
        "messages": sum(len(rig.sent) for rig in rigs),
        f"faults, of {len(faults)} kinds": faults.total(),
        "revisions stored": sum([await rig.count("announcements") for rig in rigs]),
        "dead letters": sum([await rig.count("dead_letters") for rig in rigs]),
        "alerts received": sum(len(rig.received) for rig in rigs) - repeats,
        "repeated facts held back": sum([await rig.count("suppressions WHERE reason = 'repeat'") for rig in rigs]),
        "repeats of an alert, under its id": repeats,
        "discrepancies": len(discrepancies),
    }
    print("\nThe daemon that lived through the run:\n minutes  its messages  resident MiB  open files")
    for row in [*samples[: -1 : max(len(samples) // MEMORY_ROWS, 1)], samples[-1]]:
        print("{:8.1f}  {:12,}  {:12.1f}  {:10.0f}".format(*row))
    print("", *(f"{count:9,}  {name}" for name, count in sorted(faults.items())), sep="\n")
    print("", *(f"{count:9,}  {name}" for name, count in totals.items()), *discrepancies[:50], sep="\n")


async def run(places, options):
    survivor, mortal = (Rig(*place, seed=f"{options.seed}/{number}") for number, place in enumerate(places))
    async with survivor, mortal:
        return await soak(survivor, mortal, options)


def main():
    parser = argparse.ArgumentParser(description="Injects faults until all three amounts are reached.")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--messages", type=int, default=0)
    parser.add_argument("--faults", type=int, default=0)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    print(f"seed {options.seed}", flush=True)
    with Sandbox() as sandbox, ExitStack() as stack:
        servers, enter = Servers.of(sandbox), stack.enter_context
        places = [
            (sandbox, enter(servers.topics()), enter(servers.database()), Path(enter(tempfile.TemporaryDirectory())))
            for _ in range(2)
        ]
        sys.exit(1 if asyncio.run(run(places, options)) else 0)


if __name__ == "__main__":
    main()
