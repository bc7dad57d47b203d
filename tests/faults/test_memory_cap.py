"""Input that packs a thousand to one, for a daemon that may have 1 GiB."""

import re
import resource
from dataclasses import replace
from pathlib import Path

import pytest

from monitor.kafka import MAX_RECORD_BYTES
from monitor.settings import MAX_MESSAGE_BYTES
from tests.faults.cluster import frozen
from tests.faults.traffic import PARTITIONS, Message

CAP = 1 << 30


def peak_bytes(pid):
    return int(re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())[1]) << 10


@pytest.mark.soak
async def test_sixty_of_the_largest_messages_and_one_far_larger_stay_under_the_cap(rig):
    pid = rig.daemons[0].pid
    resource.prlimit(pid, resource.RLIMIT_DATA, (CAP, CAP))
    large = [replace(one, value=one.value.ljust(MAX_MESSAGE_BYTES)) for one in rig.traffic.halts(54)]
    excess = b" " * (MAX_RECORD_BYTES - 1000)
    large += [Message(excess, None, number, dead="too_large") for number in range(PARTITIONS)]
    async with rig.producer(compression_type="gzip", max_request_size=2 * CAP) as producer:
        with frozen(rig.daemons[0]):  # So that one fetch holds them all.
            await rig.send(large, producer)
            [place] = await rig.send([Message(b" " * CAP, None, 0)], producer)
    rig.sent[place] = Message(None, None, 0, dead="too_large")
    await rig.send(rig.traffic.halts(5, partition=0))

    assert await rig.discrepancies() == []
    peak = peak_bytes(pid)
    print(f"peak: {peak >> 20} MiB")
    assert peak < CAP
