"""How fast daemons work off a backlog, and in how much memory."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

from benchmarks.extraction import timed
from benchmarks.figures import Figure
from benchmarks.rig import Rig, fresh_rig, unpacked
from benchmarks.workload import Title, Workload, titles_of
from model import Extractor
from model.training import Notice
from monitor.sandbox import Sandbox

_IDLE_MESSAGES, _PEER_MESSAGES = 20_000, 5000
_MIXES = 3
"""One is over so soon that the wait for the last transaction would weigh in."""
_BACKLOG = 100_000
_MEMORY_SAMPLES = 6
_REBALANCE_SECONDS = 5


async def against_the_extractor(sandbox: Sandbox, extractor: Extractor, workload: Workload) -> AsyncIterator[Figure]:
    mix = workload.mix * _MIXES
    one = await _rate(sandbox, mix, 1)
    alone = len(mix) / timed(extractor, mix)[0]
    what = "the daemon on the market mix"
    yield Figure(what, f"{one:.1f} a second", f"the extractor alone, {alone:.1f}", f"{one / alone:.0%}")


async def scaling(sandbox: Sandbox, workload: Workload) -> AsyncIterator[Figure]:
    one, two = [await _rate(sandbox, workload.mix * _MIXES, daemons, OMP_NUM_THREADS="1") for daemons in (1, 2)]
    yield Figure("two daemons of one thread", f"{two:.1f} a second", f"one, {one:.1f}", f"{two / one:.2f} times")


async def against_a_revision(sandbox: Sandbox, path: Path | None, revision: str) -> AsyncIterator[Figure]:
    titles = titles_of(path)
    with unpacked(revision) as tree:
        theirs = await _rate(sandbox, titles, 1, tree)
    ours = await _rate(sandbox, titles, 1)
    what = f"the daemon on {len(titles):,} {'' if path else 'invented '}titles"
    yield Figure(what, f"{ours:,.0f} a second", f"{revision}, {theirs:,.0f}", f"{ours / theirs:.1f} times")


async def _rate(
    sandbox: Sandbox, notices: Sequence[Notice | Title], daemons: int, tree: Path | None = None, /, **variables: str
) -> float:
    async with fresh_rig(sandbox, tree) as rig:
        with ExitStack() as stack:
            processes = [stack.enter_context(rig.process("monitor", "run", **variables)) for _ in range(daemons)]
            for process in processes:
                await process.ready()
            await asyncio.sleep(_REBALANCE_SECONDS * (daemons - 1))
            return len(notices) / await rig.seconds_to_work_off(notices)


async def against_faststream(sandbox: Sandbox, workload: Workload) -> AsyncIterator[Figure]:
    async with fresh_rig(sandbox) as rig:
        await rig.publish(islice(cycle(workload.eventful), _IDLE_MESSAGES))
        with rig.process("benchmarks.idle_daemon", "run"):
            ours = await _steady_rate(rig, "announcements", _IDLE_MESSAGES)
    async with fresh_rig(sandbox) as rig:
        await rig.database.execute("CREATE TABLE plain (id text PRIMARY KEY, title text, body text)")
        await rig.publish(islice(cycle(workload.eventful), _PEER_MESSAGES))
        with rig.process("benchmarks.faststream_peer"):
            theirs = await _steady_rate(rig, "plain", _PEER_MESSAGES)
    what = "the daemon with an idle model"
    yield Figure(what, f"{ours:,.0f} a second", f"FastStream, {theirs:,.0f}", f"{ours / theirs:.1f} times")


async def _steady_rate(rig: Rig, table: str, messages: int) -> float:
    """From the first row to the last, so that neither starting nor publishing counts."""
    marks = []
    for goal in (1, messages):
        while (rows := await rig.database.fetchval(f"SELECT count(*) FROM {table}")) < goal:
            rig.processes[-1].check()
            await asyncio.sleep(0.2)
        marks.append((rows, time.perf_counter()))
    (first_rows, began), (last_rows, ended) = marks
    return float((last_rows - first_rows) / (ended - began))


async def memory(sandbox: Sandbox, workload: Workload, minutes: float) -> AsyncIterator[Figure]:
    async with fresh_rig(sandbox) as rig:
        await rig.publish(islice(cycle(workload.mix), _BACKLOG))
        with rig.process("monitor", "run") as daemon:
            await daemon.ready()
            peaks = []
            for _ in range(_MEMORY_SAMPLES):
                sizes = [await asyncio.sleep(1, daemon.megabytes) for _ in range(int(60 * minutes / _MEMORY_SAMPLES))]
                peaks.append(max(sizes))
            stored = await rig.stored()
    yield Figure(
        f"memory under a backlog of {_BACKLOG:,}, for {minutes:g} minutes and {stored:,} of them",
        ", ".join(f"{peak:,.0f}" for peak in peaks) + " MB",
        "",
        f"at most {max(peaks) / 1000:.2f} GB",
    )
