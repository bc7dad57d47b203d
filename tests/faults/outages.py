"""Failures of PostgreSQL and Kafka. The daemon must outlive each of them."""

import asyncio
from contextlib import asynccontextmanager

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from tests.faults.cluster import frozen
from tests.faults.rig import POLL_INTERVAL

SMALL_MESSAGE_BYTES = 20_000


@asynccontextmanager
async def down(server, end):
    await asyncio.to_thread(end)
    try:
        yield
    finally:
        await asyncio.to_thread(server.start)


async def see_outage(rig, component):
    """Not ready, and for that reason, yet alive: a restart would not help."""
    daemon = rig.daemons[0]
    await rig.until(lambda: daemon.blames(component), f"/readyz to blame {component}")
    assert (await daemon.get("/healthz"))[0] == 200


@asynccontextmanager
async def _staying_in_the_group(rig):
    members, assignments = await rig.members(), rig.daemons[0].logged("partitions assigned")
    yield
    await rig.settle()
    assert await rig.members() == members
    assert rig.daemons[0].logged("partitions assigned") == assignments


async def database_restart(rig):
    postgres = rig.sandbox.postgres
    async with _staying_in_the_group(rig), rig.under_load():
        for end in (postgres.stop, postgres.crash):
            await rig.send(rig.traffic.mixture(200))
            async with down(postgres, end):
                pass


async def long_database_outage(rig):
    daemon, postgres = rig.daemons[0], rig.sandbox.postgres
    async with _staying_in_the_group(rig), down(postgres, postgres.crash):
        before = await rig.committed()
        sent = len(await rig.send(rig.traffic.mixture(1500)))
        await see_outage(rig, "database")

        async def lag_is_reported():
            return await daemon.metric("dlemc_consumer_lag") == sent

        await rig.until(lag_is_reported, "the lag to show")
        await asyncio.sleep(1.5 * POLL_INTERVAL)
        assert 0 < await daemon.metric("dlemc_queued_messages") < sent, "it did not pause"
        assert await rig.committed() == before


async def read_only_database(rig):
    """As after a failover: the old connections are cut, and new ones lead to a server that takes no writes."""
    name = rig.database_name
    async with _staying_in_the_group(rig), rig.under_load():
        await rig.servers.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        try:
            await rig.servers.execute(
                f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
            )

            async def says_read_only():
                return "read-only" in (await rig.daemons[0].get("/readyz"))[1]

            await rig.until(says_read_only, "/readyz to say read-only")
            await see_outage(rig, "database")
        finally:
            await rig.servers.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")


async def silent_database(rig):
    """Needs a daemon that was started after `rig.use_proxy()`."""
    async with _staying_in_the_group(rig), rig.under_load():
        await rig.send(rig.traffic.mixture(200))
        rig.proxy.go_silent()
        try:
            await see_outage(rig, "database")
            await asyncio.sleep(POLL_INTERVAL)
        finally:
            rig.proxy.recover()


async def broker_restart(rig):
    await rig.send(rig.traffic.mixture(500))
    async with down(rig.sandbox.kafka, rig.sandbox.kafka.stop):
        pass
    await rig.send(rig.traffic.mixture(50))


async def long_broker_outage(rig):
    """The broker dies after a fetch, so the daemon stores events and owes alerts that it cannot send."""
    daemon, kafka, halts = rig.daemons[0], rig.sandbox.kafka, rig.traffic.halts(50)

    async def has_fetched():
        return await daemon.metric("dlemc_queued_messages") == len(halts)

    async def reports_old_alerts():
        return await daemon.metric("dlemc_oldest_unsent_alert_age_seconds") > 1.5 * POLL_INTERVAL

    with rig.switch("wait"):
        await rig.send(halts)
        await rig.until(has_fetched, "the halts to be fetched")
        await asyncio.to_thread(kafka.crash)
    async with down(kafka, kafka.crash):
        await see_outage(rig, "kafka")
        await rig.until(reports_old_alerts, "the unsent alerts to age")
        assert await rig.stored(halts) == len(halts)
    await rig.send(rig.traffic.mixture(50))


async def frozen_broker(rig):
    await rig.send(rig.traffic.mixture(500))
    with frozen(*getattr(rig.sandbox.kafka, "nodes", [rig.sandbox.kafka])):
        await see_outage(rig, "kafka")
        await asyncio.sleep(POLL_INTERVAL)


async def missing_alert_topic(rig):
    topic = rig.topics.alerts("resumption")
    await rig.read_alerts()
    async with rig.servers.admin() as admin:
        await admin.delete_topics([topic])

        async def is_gone():
            return topic not in await admin.list_topics()

        await rig.until(is_gone, "the topic to be deleted")
    del rig.read_up_to["resumption"]

    # More than the relay takes in one round, and ahead of the halts.
    held, halts = [rig.traffic.notice("resumption") for _ in range(250)], rig.traffic.halts(20)
    await rig.send([*held, *halts])
    await rig.until_alerted(halts)
    await rig.until(lambda: rig.count("deliveries WHERE sent_at IS NULL AND error IS NOT NULL"), "the cause")
    await rig.migrate()


async def limit_alerts(rig, size):
    limit = {"max.message.bytes": str(size)}
    topic = ConfigResource(ConfigResourceType.TOPIC, rig.topics.alerts("suspension"), limit)
    async with rig.servers.admin() as admin:
        await admin.alter_configs([topic])

        async def is_limited():
            [response] = await admin.describe_configs([topic])
            return response.resources[0][-1][0][1] == str(size)

        await rig.until(is_limited, "the topic's new limit")


async def refused_alert(rig):
    await limit_alerts(rig, SMALL_MESSAGE_BYTES)
    parked = await rig.count("deliveries WHERE parked_at IS NOT NULL") + 1
    huge = rig.traffic.notice("suspension", title="长" * SMALL_MESSAGE_BYTES)
    rig.refused.add(huge.id)
    await rig.send([*rig.traffic.halts(30), huge, *rig.traffic.halts(30)])
    await rig.settle()
    assert await rig.count("deliveries WHERE parked_at IS NOT NULL AND error LIKE '%TooLarge%'") == parked

    async def is_counted():
        return await rig.daemons[0].metric("dlemc_alerts_parked") == parked

    await rig.until(is_counted, "the parked alert to show in /metrics")


async def loss_to_retention(rig):
    """It replaces the daemon, since messages can only be lost while nothing reads them."""
    await rig.stop(rig.daemons[0])
    lost = await rig.send(rig.traffic.halts(25, partition=2))
    await rig.send(rig.traffic.halts(10, partition=2))
    async with rig.servers.admin() as admin:
        await admin.delete_records({TopicPartition(rig.topics.input, 2): RecordsToDelete(lost[-1][1] + 1)})
    for place in lost:
        del rig.sent[place]
    assert "25 offsets were deleted" in await rig.command("doctor")

    daemon = await rig.start()
    [report] = await rig.until(lambda: daemon.logged("offsets lost"), "the loss to be reported")
    assert (report["level"], report["partition"]) == ("error", 2)
    assert (report["first"], report["last"]) == (lost[0][1], lost[-1][1])
    assert await daemon.metric("dlemc_offsets_lost_total") == 25


OF_THE_SERVERS = (database_restart, long_database_outage, long_broker_outage, frozen_broker)
OF_ONE_DEPLOYMENT = (read_only_database, silent_database, missing_alert_topic, refused_alert)
