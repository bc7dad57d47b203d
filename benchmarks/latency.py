"""The time from publishing a short notice to receiving its alert."""

import asyncio
import random
from collections.abc import AsyncIterator, Iterator
from itertools import count, cycle
from pathlib import Path

import numpy as np

from benchmarks.extraction import timed
from benchmarks.figures import Figure
from benchmarks.rig import Rig, fresh_rig
from benchmarks.workload import Workload
from model import Extractor
from model.training import Notice
from monitor.sandbox import Sandbox

_IDLE_TRIES = 200
_PAUSE_SECONDS = 0.1
_LONG_TRIES = 5
_LOADS = (0.1, 0.3, 0.5, 0.7, 0.9, 1.1)
_SECONDS_A_LOAD = 15


def halts() -> Iterator[Notice]:
    """Each about a security of its own, or it would be a repeat and send nothing."""
    for code in count(600_000):
        body = f"证券代码：{code} 证券简称：汀兰电子\n因筹划重大事项，本公司股票自2027年3月9日开市起停牌。"
        yield Notice(title=f"汀兰电子（{code}）关于股票停牌的公告", body=body, events=[])


async def when_quiet(sandbox: Sandbox, extractor: Extractor, workload: Workload) -> AsyncIterator[Figure]:
    notices = halts()
    async with fresh_rig(sandbox) as rig:
        with rig.process("monitor", "run") as daemon:
            await daemon.ready()
            await rig.seconds_to_alert(next(notices))
            whole, alone, behind = [], [], []
            for _ in range(_IDLE_TRIES):
                whole.append(await rig.seconds_to_alert(await asyncio.sleep(_PAUSE_SECONDS, next(notices))))
                alone.append(timed(extractor, [await asyncio.sleep(_PAUSE_SECONDS, next(notices))])[0])
            for _ in range(_LONG_TRIES):
                goal = await rig.stored() + 2
                await rig.publish([workload.long_document(pages=300)])
                behind.append(await rig.seconds_to_alert(next(notices)))
                while await rig.stored() < goal:  # noqa: ASYNC110
                    await asyncio.sleep(_PAUSE_SECONDS)
    ours, theirs = (1000 * np.percentile(times, [50, 99]) for times in (whole, alone))
    yield Figure(
        "publish to alert, idle: median and 99th percentile",
        "{:.0f} and {:.0f} ms".format(*ours),
        "the extractor alone, {:.0f} and {:.0f}".format(*theirs),
        "{:.0f} and {:.0f} ms more".format(*ours - theirs),
    )
    what = f"a notice just behind 300 pages, worst of {_LONG_TRIES}"
    yield Figure(what, f"{max(behind):.2f} s", "", f"{max(behind):.2f} s")


async def under_load(sandbox: Sandbox, workload: Workload, plot: Path) -> AsyncIterator[Figure]:
    notices, market = halts(), cycle(workload.mix)
    curve = {}
    async with fresh_rig(sandbox) as rig:
        with rig.process("monitor", "run") as daemon:
            await daemon.ready()
            capacity = len(workload.mix) / await rig.seconds_to_work_off(workload.mix)
            for load in _LOADS:
                feeding = asyncio.create_task(_feed(rig, market, load * capacity))
                probes = [
                    asyncio.create_task(rig.seconds_to_alert(await asyncio.sleep(0.5, next(notices))))
                    for _ in range(2 * _SECONDS_A_LOAD)
                ]
                curve[load * capacity] = 1000 * np.percentile(await asyncio.gather(*probes), [50, 100])
                feeding.cancel()
    _draw(curve, capacity, plot)
    for rate, (median, worst) in curve.items():
        what = f"publish to alert beside {rate:.0f} documents a second"
        yield Figure(what, f"median {median:.0f} ms", "", f"at worst {worst:.0f} ms")


async def _feed(rig: Rig, market: Iterator[Notice], rate: float) -> None:
    """Arrivals at random, on a schedule that slow sending does not stretch."""
    rng, clock = random.Random(0), asyncio.get_running_loop().time
    due = clock()
    for notice in market:
        due += rng.expovariate(rate)
        await asyncio.sleep(due - clock())
        await rig.publish([notice])


def _draw(curve: dict[float, np.ndarray], capacity: float, path: Path) -> None:
    import matplotlib.figure

    figure = matplotlib.figure.Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(list(curve), list(curve.values()), marker="o", label=["median", f"worst of {2 * _SECONDS_A_LOAD}"])
    axes.axvline(capacity, color="grey", linestyle=":", label="rate under a backlog")
    axes.set(xlabel="other documents a second", ylabel="publish to alert, ms", ylim=0, xlim=0)
    axes.legend()
    figure.savefig(path, dpi=110)
