"""Changes of the group, failures of the model and unusual input. The rig's first daemon must outlive each of them."""

import signal

from aiohttp import web

from tests.faults.rig import WEBHOOK_TYPES
from tests.faults.scripted import RAISES
from tests.faults.traffic import PARTITIONS

CODECS = ("gzip", "snappy", "lz4", "zstd")


async def _shared_out(rig):
    def everyone_has_a_share():
        shares = [daemon.partitions for daemon in rig.daemons]
        return all(shares) and sorted(number for share in shares for number in share) == list(range(PARTITIONS))

    await rig.until(everyone_has_a_share, "the partitions to be shared out")


async def _join(rig):
    daemon = await rig.start()
    await _shared_out(rig)
    await rig.until(lambda: daemon.metric("dlemc_announcements_total"), "the new daemon to do some of the work")
    await rig.send(rig.traffic.mixture(300))
    return daemon


async def second_daemon_joins_and_leaves(rig):
    async with rig.under_load():
        await rig.stop(await _join(rig))
        await _shared_out(rig)


async def two_more_join_and_one_is_killed(rig):
    async with rig.under_load():
        second, third = await _join(rig), await _join(rig)
        rig.release(second).kill()
        await _shared_out(rig)
        await rig.send(rig.traffic.mixture(300))
        await rig.stop(third)
        await _shared_out(rig)


async def frozen_member_comes_back(rig):
    """It wakes with work in hand that another daemon has been given since."""
    async with rig.under_load():
        second = await _join(rig)
        assignments = len(second.logged("partitions assigned"))
        second.signal(signal.SIGSTOP)
        await rig.until(lambda: len(rig.daemons[0].partitions) == PARTITIONS, "the group to give up on it")
        second.signal(signal.SIGCONT)
        await rig.until(lambda: len(second.logged("partitions assigned")) > assignments, "it to join again")
        await _shared_out(rig)
        await rig.stop(second)
        await _shared_out(rig)


async def little_memory(rig):
    failures = await rig.daemons[0].metric("dlemc_model_failures_total")
    with rig.switch("little-memory"):
        await rig.send(rig.traffic.mixture(100))
        await rig.settle()
    assert await rig.daemons[0].metric("dlemc_model_failures_total") > failures


async def document_that_raises(rig):
    bad = rig.traffic.notice("suspension", title=RAISES, partition=0, dead="model_error")
    [*_, place] = await rig.send([*rig.traffic.halts(15, partition=0), bad])
    await rig.send(rig.traffic.halts(15, partition=0))
    await rig.settle()
    [(cause,)] = await rig.query(
        "SELECT cause FROM dead_letters WHERE (kafka_partition, kafka_offset) = ($1, $2)", *place
    )
    assert "index out of range" in cause


async def compressed_input(rig):
    for codec in CODECS:
        async with rig.producer(compression_type=codec, linger_ms=20) as producer:
            await rig.send(rig.traffic.mixture(50), producer)


async def transactional_input(rig):
    """Aborted messages must leave no trace, and the holes that they and the markers leave are no loss."""
    async with rig.producer(transactional_id=rig.topics.prefix) as producer:
        for commits in (True, False, True, False):
            await producer.begin_transaction()
            places = await rig.send(rig.traffic.mixture(30), producer)
            await (producer.commit_transaction() if commits else producer.abort_transaction())
            for place in () if commits else places:
                del rig.sent[place]
    # Behind the last abort, so that settling waits until the daemon has passed it.
    await rig.send([rig.traffic.notice(partition=number) for number in range(PARTITIONS)])
    await rig.settle()

    async def has_no_lag():
        return await rig.daemons[0].metric("dlemc_consumer_lag") == 0

    await rig.until(has_no_lag, "the lag to be zero")
    assert rig.daemons[0].logged("offsets lost") == []


async def slow_receiver(rig):
    """Needs `rig.use_webhook()`. It hangs, then fails, and Kafka's alerts go on meanwhile."""
    webhook, halts = rig.webhook, rig.traffic.halts(20)
    timeouts = "deliveries WHERE receiver = 'desk' AND sent_at IS NULL AND error LIKE 'no answer%'"
    webhook.gate.clear()
    try:
        await rig.send([*(rig.traffic.notice(*WEBHOOK_TYPES) for _ in range(20)), *halts])
        await rig.until_alerted(halts)
        await rig.until(lambda: rig.count(timeouts), "a request to time out")
        webhook.script += [web.Response(status=status) for status in (500, 503, 500)]
    finally:
        webhook.gate.set()


FAULTS = (
    slow_receiver,
    second_daemon_joins_and_leaves,
    two_more_join_and_one_is_killed,
    frozen_member_comes_back,
    little_memory,
    document_that_raises,
    compressed_input,
    transactional_input,
)
