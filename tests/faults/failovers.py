"""Faults that need a cluster. The daemon must outlive each of them."""

import asyncio

from tests.faults.cluster import frozen
from tests.faults.outages import down, see_outage
from tests.faults.traffic import PARTITIONS


async def _works_on(rig):
    """Every partition, and so every broker that leads one, has a halt stored and alerted."""
    halts = [rig.traffic.notice("suspension", partition=number) for number in range(PARTITIONS)]
    await rig.send(halts)
    await rig.until_alerted(halts)


async def one_broker_restarts(rig):
    node = rig.traffic.random.choice(rig.sandbox.kafka.nodes)
    async with rig.under_load(), down(node, node.stop):
        await _works_on(rig)
    await rig.until(rig.servers.are_in_sync, "the replicas to catch up")


async def one_broker_crashes(rig):
    node = rig.traffic.random.choice(rig.sandbox.kafka.nodes)
    async with rig.under_load():
        await rig.send(rig.traffic.mixture(200))
        async with down(node, node.crash):
            await _works_on(rig)
    await rig.until(rig.servers.are_in_sync, "the replicas to catch up")


async def one_broker_freezes(rig):
    """Its connections stay open and silent, and it wakes in the belief that it still leads."""
    async with rig.under_load():
        await rig.send(rig.traffic.mixture(200))
        with frozen(rig.traffic.random.choice(rig.sandbox.kafka.nodes)):
            await asyncio.sleep(15)  # Longer than the controller waits for a broker.
    await rig.until(rig.servers.are_in_sync, "the replicas to catch up")


async def standby_is_promoted(rig):
    async with rig.under_load():
        await rig.send(rig.traffic.mixture(300))
        await asyncio.to_thread(rig.sandbox.fail_over)


async def primary_is_cut_off_and_replaced(rig):
    """A commit that gave up waiting for the standby shows on the primary, and is lost with it.

    An alert sent from it would be made anew after the failover, with another time.
    """
    before, claims, halt = await rig.committed(), await rig.count("attempts"), rig.traffic.notice("suspension")

    async def is_being_read():
        return await rig.count("attempts") > claims

    with rig.switch("wait"):
        await rig.send([halt])
        await rig.until(is_being_read, "the model to have the message")
        await asyncio.to_thread(rig.sandbox.standby.crash)
    try:
        await rig.until(lambda: rig.stored([halt]), "a commit to give up on the standby")
        await asyncio.sleep(2 * float(rig.settings["DLEMC_DATABASE_TIMEOUT"]))
        assert await rig.committed() == before
    finally:
        await asyncio.to_thread(rig.sandbox.fail_over)


async def full_disk(rig):
    primary = rig.sandbox.postgres
    with rig.sandbox.disks[primary].full():
        await rig.send(rig.traffic.mixture(1000))
        await see_outage(rig, "database")
    # Without room for its log, PostgreSQL may have ended.
    async with down(primary, primary.crash):
        pass


FAULTS = (
    one_broker_restarts,
    one_broker_crashes,
    one_broker_freezes,
    standby_is_promoted,
    primary_is_cut_off_and_replaced,
    full_disk,
)
