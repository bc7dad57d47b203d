"""Every fault, in random order, for as long as asked: `make soak MINUTES=60`.

Two deployments share a cluster. In one, a single daemon lives through the whole run, and its memory is sampled.
The other takes the faults that end a daemon. Both get traffic throughout, and both are audited at the end.
"""

import argparse
import asyncio
import logging
import os
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from tests.faults import deaths, failovers, outages, strains
from tests.faults.cluster import Cluster
from tests.faults.rig import Rig
from tests.support.servers import Servers

MORTAL_FAULTS = (*deaths.FAULTS, outages.loss_to_retention)
SURVIVABLE_FAULTS = (*strains.FAULTS, *outages.OF_ONE_DEPLOYMENT)
SERVER_FAULTS = tuple(
    fault
    for fault in (*outages.OF_THE_SERVERS, *failovers.FAULTS)
    if fault is not failovers.full_disk or os.geteuid() == 0
)
TURNS_BETWEEN_SERVER_FAULTS = 12
"""In a turn one deployment takes a fault of its own. The two take turns side by side."""
LEAST_MESSAGES_A_FAULT = 150
SECURITIES = 4000
MEMORY_ROWS = 8


def shuffled_rounds(faults, seed):
    """No fault comes twice before all have come once."""
    order = random.Random(seed)
    while True:
        yield from order.sample(faults, len(faults))


class Soak:
    def __init__(self, survivor, mortal, options):
        self.rigs, self.options = (survivor, mortal), options
        self.faults, self.samples = Counter(), []
        self.surprises = []
        """Faults that did not go as their own assertions say. The run goes on, so that the audit is still made."""

    @property
    def messages(self):
        return sum(len(rig.sent) for rig in self.rigs)

    @property
    def minutes(self):
        return (time.monotonic() - self.started) / 60

    async def run(self):
        survivor, mortal = self.rigs
        await survivor.use_proxy()
        for rig in self.rigs:
            await rig.use_webhook()
            await rig.migrate()
            await rig.warm_up()
        elder, self.started, goal = survivor.daemons[0], time.monotonic(), self.options
        own, deadly, shared = (
            shuffled_rounds(faults, goal.seed) for faults in (SURVIVABLE_FAULTS, MORTAL_FAULTS, SERVER_FAULTS)
        )
        while True:
            megabytes = await elder.metric("process_resident_memory_bytes") / 2**20
            self.samples.append((self.minutes, len(survivor.sent), megabytes, await elder.metric("process_open_fds")))
            if self.minutes >= goal.minutes and self.messages >= goal.messages and self.faults.total() >= goal.faults:
                break
            turns = iter(range(TURNS_BETWEEN_SERVER_FAULTS))
            await asyncio.gather(self.take_turns(survivor, own, turns), self.take_turns(mortal, deadly, turns))
            await self.inject(next(shared), survivor, bystander=mortal)
        assert survivor.daemons == [elder]
        return [problem for rig in self.rigs for problem in await rig.discrepancies()]

    async def take_turns(self, rig, faults, turns):
        for _ in turns:
            await rig.send(rig.traffic.mixture(self.share_of_messages))
            await rig.settle()
            await self.inject(next(faults), rig)

    @property
    def share_of_messages(self):
        messages, faults = self.options.messages - self.messages, self.options.faults - self.faults.total()
        return max(LEAST_MESSAGES_A_FAULT, min(messages // max(faults, 1) - LEAST_MESSAGES_A_FAULT, 5000))

    async def inject(self, fault, rig, bystander=None):
        print(f"{self.minutes:6.1f} min {self.faults.total():5} {self.messages:9,}  {fault.__name__}", flush=True)
        if bystander:
            await bystander.send(bystander.traffic.mixture(self.share_of_messages))
        try:
            await fault(rig)
        except Exception:
            traceback.print_exc()
            self.surprises.append(fault.__name__)
            await rig.leave_one_daemon()
        self.faults[fault.__name__] += 1
        for one in filter(None, (rig, bystander)):
            await one.settle()

    async def report(self, discrepancies):
        rigs, samples = self.rigs, self.samples
        repeats = sum(rig.repeated_alerts for rig in rigs)
        totals = {
            "messages": self.messages,
            f"faults, of {len(self.faults)} kinds": self.faults.total(),
            "revisions stored": sum([await rig.count("announcements") for rig in rigs]),
            "dead letters": sum([await rig.count("dead_letters") for rig in rigs]),
            "books": sum([await rig.count("(SELECT DISTINCT book FROM facts) AS books") for rig in rigs]),
            "alerts read from Kafka": sum(len(rig.received) for rig in rigs) - repeats,
            "alerts taken by the webhook": len({alert["id"] for rig in rigs for alert in rig.webhook.taken}),
            "repeated facts held back": sum([await rig.count("suppressions WHERE reason = 'repeat'") for rig in rigs]),
            "repeats of an alert in Kafka, under its id": repeats,
            "faults that went otherwise than expected": len(self.surprises),
            "discrepancies": len(discrepancies),
        }
        print("\nThe daemon that lived through the run:\n minutes  its messages  resident MiB  open files")
        for row in [*samples[: -1 : max(len(samples) // MEMORY_ROWS, 1)], samples[-1]]:
            print("{:8.1f}  {:12,}  {:12.1f}  {:10.0f}".format(*row))
        print("", *(f"{count:9,}  {name}" for name, count in sorted(self.faults.items())), sep="\n")
        print("", *(f"{count:9,}  {name}" for name, count in totals.items()), sep="\n")
        print(*self.surprises, *discrepancies[:50], sep="\n")


async def run(places, options):
    survivor, mortal = (
        Rig(*place, seed=f"{options.seed}/{number}", securities=SECURITIES) for number, place in enumerate(places)
    )
    async with survivor, mortal:
        soak = Soak(survivor, mortal, options)
        discrepancies = await soak.run()
        await soak.report(discrepancies)
        return discrepancies or soak.surprises


def main():
    parser = argparse.ArgumentParser(description="Injects faults until all three amounts are reached.")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--messages", type=int, default=0)
    parser.add_argument("--faults", type=int, default=0)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # It reports every retry.
    print(f"seed {options.seed}", flush=True)
    with Cluster() as cluster, ExitStack() as stack:
        servers, enter = Servers.of(cluster), stack.enter_context
        places = [
            (cluster, enter(servers.topics()), enter(servers.database()), Path(enter(tempfile.TemporaryDirectory())))
            for _ in range(2)
        ]
        sys.exit(1 if asyncio.run(run(places, options)) else 0)


if __name__ == "__main__":
    main()
