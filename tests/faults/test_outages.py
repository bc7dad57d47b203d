import asyncio

import pytest

from tests.faults import outages


async def test_database_restart_and_crash_lose_nothing(rig):
    await outages.database_restart(rig)
    assert await rig.discrepancies() == []


async def test_daemon_pauses_in_its_group_through_a_database_outage_longer_than_the_poll_interval(rig):
    await outages.long_database_outage(rig)
    assert await rig.discrepancies() == []


async def test_daemon_waits_for_a_read_only_database(rig):
    await outages.read_only_database(rig)
    assert await rig.discrepancies() == []


async def test_broker_restart_loses_nothing(rig):
    await outages.broker_restart(rig)
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_alerts_owed_during_a_broker_outage_are_sent_after_it(rig):
    await outages.long_broker_outage(rig)
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_frozen_broker_shows_in_readyz_and_loses_nothing(rig):
    await outages.frozen_broker(rig)
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_missing_alert_topic_holds_up_only_its_own_alerts(rig):
    await outages.missing_alert_topic(rig)
    assert await rig.discrepancies() == []


async def test_alert_refused_for_good_is_parked_and_the_others_flow(rig):
    await outages.refused_alert(rig)
    assert await rig.discrepancies() == []


async def test_offsets_lost_to_retention_are_reported_and_the_rest_is_read(rig):
    await outages.loss_to_retention(rig)
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_daemon_gives_up_on_silent_connections_and_resumes_on_new_ones(idle_rig):
    await idle_rig.use_proxy()
    await idle_rig.warm_up()
    await outages.silent_database(idle_rig)
    assert await idle_rig.discrepancies() == []


@pytest.mark.soak
@pytest.mark.parametrize("name", ["postgres", "kafka"])
async def test_sigterm_ends_the_daemon_while_a_server_is_down(rig, name):
    server = getattr(rig.sandbox, name)
    await rig.send(rig.traffic.mixture(500))
    async with outages.down(server, server.crash):
        await rig.stop(rig.daemons[0])
    await rig.start()
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_daemon_that_starts_before_its_database_waits_for_it(idle_rig):
    rig, postgres = idle_rig, idle_rig.sandbox.postgres
    await rig.send(rig.traffic.mixture(50))
    async with outages.down(postgres, postgres.stop):
        starting = asyncio.create_task(rig.start())
        await rig.until(lambda: rig.daemons and rig.daemons[0].logged("waiting to start"), "the daemon to wait")
    await starting
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_parked_alert_goes_out_once_it_is_released_as_the_operations_page_says(rig):
    await outages.refused_alert(rig)
    await outages.limit_alerts(rig, 1_000_000)
    await rig.command("receivers", "retry", "kafka")
    rig.refused.clear()
    assert await rig.discrepancies() == []
