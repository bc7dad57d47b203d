"""Faults that end a daemon. Each takes a settled rig with one daemon, and leaves it with one."""

import asyncio
import signal

from tests.faults.scripted import CRASHES, LONG, SLOW


async def _die_at(rig, switch):
    """Sends halts, sees the daemon killed at that step, and returns the halts and their places."""
    daemon, halts = rig.release(rig.daemons[0]), rig.traffic.halts(40)
    with rig.switch(switch):
        places = await rig.send(halts)
        assert await rig.ended(daemon) == -signal.SIGKILL, daemon.output
    return halts, places


async def _restart(rig):
    await rig.send(rig.traffic.mixture(100))
    await rig.start()


async def _die_before_any_row(rig, switch):
    halts, _ = await _die_at(rig, switch)
    assert await rig.stored(halts) == 0
    await _restart(rig)


async def kill_after_fetch(rig):
    await _die_before_any_row(rig, "die-after-fetch")


async def kill_after_inference(rig):
    await _die_before_any_row(rig, "die-after-inference")


async def kill_before_database_commit(rig):
    await _die_before_any_row(rig, "die-before-database-commit")


async def kill_between_commits(rig):
    halts, places = await _die_at(rig, "die-before-offset-commit")
    committed = await rig.committed()
    assert await rig.stored(halts) > 0
    assert all(committed[partition] <= offset for partition, offset in places)
    await _restart(rig)


async def kill_between_send_and_mark(rig):
    await rig.read_alerts()
    repeats = rig.repeated_alerts
    await _die_at(rig, "die-before-marking-alerts")
    await _restart(rig)
    await rig.settle()
    await rig.read_alerts()
    assert rig.repeated_alerts > repeats


async def kill_behind_a_long_document(rig):
    long, later = rig.traffic.notice("delisting", length=LONG, partition=0), rig.traffic.halts(20, partition=0)
    witness = rig.traffic.halts(1, partition=1)
    with rig.switch("long-documents-never-end"):
        (_, offset), *_ = await rig.send([long, *later])

        async def overtaken():
            return await rig.stored(later) == len(later)

        await rig.until(overtaken, "the later announcements to be stored")
        # Once another partition's later offset is committed, this one's would have been too, if wrongly.
        [(_, witness_offset)] = await rig.send(witness)

        async def commit_has_passed():
            return (await rig.committed())[1] > witness_offset

        await rig.until(commit_has_passed, "an offset commit")
        rig.release(rig.daemons[0]).kill()
    assert await rig.stored([long]) == 0
    assert (await rig.committed())[0] == offset
    await _restart(rig)


async def kill_at_any_moment(rig):
    await rig.send(rig.traffic.mixture(400))
    await asyncio.sleep(rig.traffic.random.uniform(0, 0.8))
    rig.release(rig.daemons[0]).kill()
    await _restart(rig)


async def terminate_under_load(rig):
    await rig.send(rig.traffic.mixture(400))
    await rig.stop(rig.daemons[0])
    assert await rig.members() == set()
    await _restart(rig)


async def broken_model(rig):
    daemon, halts = rig.release(rig.daemons[0]), rig.traffic.halts(10)
    letters = await rig.count("dead_letters")
    with rig.switch("always-raise"):
        await rig.send(halts)
        assert await rig.ended(daemon) == 1
    assert "known good" in daemon.logged("failed")[0]["error"]
    assert await rig.count("dead_letters") == letters
    await _restart(rig)


async def hung_model(rig):
    await rig.stop(rig.daemons[0])
    daemon = rig.release(await rig.start(DLEMC_MODEL_TIMEOUT="3"))

    async def unhealthy():
        assert daemon.status is None, "it ended without failing /healthz"
        return (await daemon.get("/healthz"))[0] == 503

    with rig.switch("hang"):
        await rig.send(rig.traffic.halts(10))
        await rig.until(unhealthy, "/healthz to fail")
    assert await rig.ended(daemon) == 1
    assert "DLEMC_MODEL_TIMEOUT" in daemon.logged("failed")[0]["error"]
    await _restart(rig)


async def deadly_document(rig):
    """Restarts the daemon as a supervisor would, and counts the deaths."""
    deadly = rig.traffic.notice("suspension", title=CRASHES, partition=0, dead="model_crash")
    daemon, deaths = rig.release(rig.daemons[0]), 0
    await rig.send([*rig.traffic.halts(10, partition=0), deadly, *rig.traffic.halts(10, partition=0)])

    async def got_past_it():
        nonlocal daemon, deaths
        if daemon.status is not None:
            assert daemon.status == -signal.SIGKILL, daemon.output
            deaths += 1
            assert deaths <= 2, "the document is still being tried"
            daemon = rig.spawn("run")
        return await rig.has_committed_all()

    await rig.until(got_past_it, "the deadly document to be set aside")
    rig.daemons.append(daemon)
    assert deaths == 2


async def three_kills_during_one_document(rig):
    daemon, reading = rig.release(rig.daemons[0]), rig.folder / "reading-slowly"
    with rig.switch("slow"):
        await rig.send([rig.traffic.notice("suspension", title=SLOW)])
        for left in reversed(range(3)):
            reading.unlink(missing_ok=True)
            await rig.until(reading.exists, "the document to be read")
            daemon.kill()
            daemon = rig.spawn("run") if left else None
            await asyncio.sleep(0.2)  # For its child to follow it.
    await _restart(rig)


FAULTS = (
    kill_after_fetch,
    kill_after_inference,
    kill_before_database_commit,
    kill_between_commits,
    kill_between_send_and_mark,
    kill_behind_a_long_document,
    kill_at_any_moment,
    terminate_under_load,
    broken_model,
    hung_model,
    deadly_document,
    three_kills_during_one_document,
)
