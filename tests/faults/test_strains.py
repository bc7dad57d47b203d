import re

import asyncpg
import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition

from tests.faults import strains
from tests.faults.scripted import RAISES
from tests.faults.traffic import PARTITIONS, REPEAT


@pytest.mark.soak
async def test_two_daemons_share_the_work_and_hand_it_back(rig):
    await strains.second_daemon_joins_and_leaves(rig)
    assert await rig.discrepancies() == []


async def test_three_daemons_lose_nothing_as_they_join_leave_and_die(rig):
    await strains.two_more_join_and_one_is_killed(rig)
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_member_that_wakes_after_its_eviction_doubles_nothing(rig):
    await strains.frozen_member_comes_back(rig)
    assert await rig.discrepancies() == []


async def test_batch_that_runs_out_of_memory_is_split_and_nothing_is_set_aside(rig):
    await strains.little_memory(rig)
    assert await rig.discrepancies() == []


async def test_document_that_fails_alone_is_set_aside_and_its_neighbours_are_not(rig):
    await strains.document_that_raises(rig)
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_webhook_that_hangs_and_fails_gets_every_alert_in_the_end(idle_rig):
    await idle_rig.use_webhook()
    await idle_rig.warm_up()
    await strains.slow_receiver(idle_rig)
    assert await idle_rig.discrepancies() == []


async def test_gzip_snappy_lz4_and_zstd_are_read(rig):
    await strains.compressed_input(rig)
    assert await rig.discrepancies() == []


async def test_committed_transactions_are_read_and_aborted_ones_are_not(rig):
    await strains.transactional_input(rig)
    assert await rig.discrepancies() == []


async def test_migrations_started_together_all_succeed(bare_rig):
    rig = bare_rig
    holder = await asyncpg.connect(rig.database_url)
    # Uncommitted, this table stops the first migration halfway until the others have begun.
    await holder.execute("BEGIN; CREATE TABLE dead_letters ()")
    migrations = [rig.spawn("migrate") for _ in range(3)]

    async def all_are_waiting():
        return await rig.count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") == 3

    try:
        await rig.until(all_are_waiting, "the migrations to overlap")
    finally:
        await holder.close()
    for migration in migrations:
        assert await rig.ended(migration) == 0, migration.output
    assert sum("up to date" in migration.output for migration in migrations) == 2
    await rig.warm_up()
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_document_set_aside_by_a_bad_model_gives_its_alert_when_replayed(rig):
    await rig.send([rig.traffic.notice("delisting", title=RAISES, dead="model_error")])
    assert await rig.discrepancies() == []
    [(letter,)] = await rig.query("SELECT id FROM dead_letters WHERE reason = 'model_error'")

    async def has_come():
        return [one for _, _, one in await rig.read_alerts() if RAISES in one["data"]["announcement"]["title"]]

    with rig.switch("mended"):
        await rig.command("dead-letters", "replay", str(letter))
        [alert] = await rig.until(has_come, "the replayed announcement's alert")
    assert alert["data"]["type"] == "delisting"


@pytest.mark.soak
async def test_reading_everything_again_after_a_restore_repeats_alerts_only_under_their_old_ids(rig):
    def alert_ids():
        """But for repeated facts, of which the other announcement may come first the second time."""
        repeated = {one.id.removesuffix(REPEAT) for one in rig.sent.values() if one.id and one.id.endswith(REPEAT)}
        causes = {alert["id"]: alert["data"]["announcement"]["id"] for _, _, alert in rig.received}
        return {alert_id for alert_id, cause in causes.items() if cause.removesuffix(REPEAT) not in repeated}

    await rig.send(rig.traffic.mixture(200))
    assert await rig.discrepancies() == []
    before = alert_ids()
    rig.received.clear()
    await rig.stop(rig.daemons[0])

    await rig.query("TRUNCATE announcements, alerts, alert_chains, dead_letters CASCADE")
    options = {"group_id": rig.topics.group_id, "enable_auto_commit": False}
    async with AIOKafkaConsumer(bootstrap_servers=rig.servers.kafka, **options) as consumer:
        partitions = [TopicPartition(rig.topics.input, number) for number in range(PARTITIONS)]
        consumer.assign(partitions)
        await consumer.commit(dict.fromkeys(partitions, 0))
    await rig.start()
    assert await rig.discrepancies() == []
    assert before and alert_ids() == before


@pytest.mark.soak
async def test_backfill_as_the_operations_page_says_stores_events_and_sends_no_alert(bare_rig):
    rig, halts = bare_rig, bare_rig.traffic.halts(50)
    archive = rig.folder / "archive.jsonl"
    archive.write_bytes(b"\n".join(halt.value for halt in halts))
    await rig.migrate()
    await rig.command("publish", "--no-alerts", str(archive))
    await rig.start()

    async def all_are_stored():
        return await rig.stored(halts) == len(halts)

    await rig.until(all_are_stored, "the archive to be stored")
    counts = [await rig.count(rows) for rows in ("current_events", "suppressions WHERE reason = 'no_alerts'", "alerts")]
    assert counts == [len(halts), len(halts), 0]


async def test_run_refuses_an_older_and_a_newer_schema_and_names_the_command(idle_rig):
    for version, complaint in (
        ("0001", r"\(0001\) is older .*; run `dlemc migrate`"),
        ("9999", r"\(9999\) is newer .*; upgrade dlemc-monitor, then run `dlemc migrate`"),
    ):
        await idle_rig.query("UPDATE alembic_version SET version_num = $1", version)
        assert re.search(complaint, await idle_rig.command("run", status=1))
