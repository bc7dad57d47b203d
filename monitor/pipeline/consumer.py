"""Reads the input topic as a member of a group, and commits each partition as far as the database has it."""

import asyncio
import time
from collections.abc import Callable

import structlog
from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition, errors

from monitor import kafka, metrics
from monitor.announcements.job import Job
from monitor.announcements.message import Message
from monitor.errors import MonitorError, describe
from monitor.health import Health
from monitor.kafka import unpacking
from monitor.kafka.ledger import Ledger
from monitor.pipeline.backlog import Backlog
from monitor.settings import Settings
from monitor.waiting import wait_at_most

log = structlog.get_logger(__name__)

POLL_SECONDS = 0.5
PROBE_SECONDS = 2
ANSWER_SECONDS = 5
REBALANCE_SECONDS = 30
MAX_RECORDS = 500
RECORDS_A_TURN = 20
"""The others' round trips wait while these are parsed, and PostgreSQL idles meanwhile."""
_LOST = "the broker deleted them before this group read them; publish those announcements again"


class Consumer(ConsumerRebalanceListener):  # type: ignore[misc]
    """Work on a partition that comes back after a rebalance goes on. Work on one that doesn't is dropped."""

    def __init__(self, settings: Settings, backlog: Backlog, health: Health, accept: Callable[[Job], None]) -> None:
        self._settings = settings
        self._backlog = backlog
        self._health = health
        self._accept = accept
        self._ledgers: dict[TopicPartition, Ledger] = {}
        self._unplaced: set[TopicPartition] = set()
        """Assigned, but paused until we know where to read from."""
        self._assigned: frozenset[TopicPartition] | None = None
        """None during a rebalance."""
        self._holes: list[tuple[TopicPartition, range]] = []
        self._committing = asyncio.Lock()
        self.fetching = True

    async def start(self) -> None:
        unpacking.install()
        session_ms = int(self._settings.kafka_session_timeout * 1000)
        self._client = AIOKafkaConsumer(
            **kafka.client_options(self._settings),
            group_id=self._settings.group_id,
            enable_auto_commit=False,
            # Whatever `start_from` says: after a loss to retention, "latest" would lose the rest as well.
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(1000, session_ms // 3),
            max_poll_interval_ms=int(self._settings.kafka_max_poll_interval * 1000),
            rebalance_timeout_ms=REBALANCE_SECONDS * 1000,
            request_timeout_ms=max(REBALANCE_SECONDS * 1000, session_ms) + 10_000,
            fetch_max_bytes=8 * 1024 * 1024,
            metadata_max_age_ms=30_000,
        )
        await kafka.start(self._client, self._settings)
        self._client.subscribe([self._settings.input_topic], listener=self)

    async def stop(self) -> None:
        await self._commit_progress()
        await kafka.stop(self._client)

    @property
    def _placed(self) -> frozenset[TopicPartition]:
        return (self._assigned or frozenset()) - self._unplaced

    async def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        await self._commit_progress()
        self._assigned = None

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        self._assigned, self._unplaced = frozenset(assigned), set(assigned)
        self._client.pause(*assigned)
        for partition in self._ledgers.keys() - assigned:
            self._ledgers.pop(partition).abandoned = True
        metrics.LAG.clear()
        log.info("partitions assigned", partitions=sorted(partition.partition for partition in assigned))

    async def poll_forever(self) -> None:
        """Keeps polling when it may not fetch, or the group would take this member for dead."""
        while True:
            self._health.polled_at = time.monotonic()
            await self._place_partitions()
            if not self._backlog.room:
                # Pausing discards what was prefetched, so first give the model a moment to make room.
                await self._backlog.wait_for_removal(2 * POLL_SECONDS)
            room = self._backlog.room if self.fetching else 0
            (self._client.resume if room else self._client.pause)(*self._placed)
            if await self._take_record(POLL_SECONDS if room or not self.fetching else 0):
                for taken in range(1, MAX_RECORDS):
                    if taken % RECORDS_A_TURN == 0:
                        await asyncio.sleep(0)
                    if not (self.fetching and self._backlog.room and await self._take_record(0)):
                        break
            await self._pass_empty_offsets()
            await asyncio.sleep(0)  # `getmany` doesn't yield while it has records at hand.

    async def _take_record(self, seconds: float) -> bool:
        """One at a time, since a record's size is known only once it is unpacked."""
        try:
            fetched = await self._client.getmany(timeout_ms=seconds * 1000, max_records=1)
        except errors.KafkaError as error:
            # The failed call may have swallowed good records. Only a restart from the commits recovers them.
            raise MonitorError(f"cannot read {self._settings.input_topic}: {describe(error)}") from None
        for partition, [record] in fetched.items():
            ledger = self._move_to(partition, record.offset)
            job = Job.parse(Message.from_record(record), ledger, self._settings.feed_fields)
            self._backlog.add(job)
            self._accept(job)
        return bool(fetched)

    async def _place_partitions(self) -> None:
        assigned = self._assigned
        for partition in sorted(self._unplaced if assigned else ()):
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    committed = await self._client.committed(partition)
                    start = await self._first_offset(partition) if committed is None else committed
            except (errors.KafkaError, TimeoutError) as error:
                log.warning("cannot find a partition's offset", partition=partition.partition, error=describe(error))
                continue
            if self._assigned is not assigned:
                return
            ledger = self._ledgers.get(partition)
            if ledger is None or (committed or 0) > ledger.position:
                ledger = self._replace_ledger(partition, start)
                log.info("reading", partition=partition.partition, offset=start, resumed=committed is not None)
            ledger.committed = committed
            self._client.seek(partition, ledger.position)
            self._unplaced.remove(partition)
            self._backlog.moved.set()

    async def _first_offset(self, partition: TopicPartition) -> int:
        ask = self._client.end_offsets if self._settings.start_from == "latest" else self._client.beginning_offsets
        return int((await ask([partition]))[partition])

    def _replace_ledger(self, partition: TopicPartition, position: int) -> Ledger:
        if partition in self._ledgers:
            self._ledgers[partition].abandoned = True
        self._ledgers[partition] = Ledger(position)
        return self._ledgers[partition]

    def _move_to(self, partition: TopicPartition, offset: int) -> Ledger:
        ledger = self._ledgers[partition]
        if offset < ledger.position:
            log.error("partition was truncated or made anew", partition=partition.partition, reading_from=offset)
            # The old ledger is not abandoned: its messages may now exist nowhere else.
            ledger = self._ledgers[partition] = Ledger(offset)
        elif offset > ledger.position:
            self._holes.append((partition, range(ledger.position, offset)))
            ledger.skip_to(offset)
        return ledger

    async def _pass_empty_offsets(self) -> None:
        """The client moves past transaction markers and deleted offsets without a word."""
        for partition in self._placed:
            try:
                async with asyncio.timeout(0):  # A position that is known comes without yielding.
                    self._move_to(partition, await self._client.position(partition))
            except TimeoutError:
                return

    async def commit_forever(self) -> None:
        while True:
            await wait_at_most(self._backlog.moved, PROBE_SECONDS)
            self._backlog.moved.clear()
            await self._commit_progress()

    async def _commit_progress(self) -> None:
        async with self._committing:
            ledgers = {partition: self._ledgers[partition] for partition in self._placed}
            offsets = {
                at: ledger.committable for at, ledger in ledgers.items() if ledger.committable != ledger.committed
            }
            if offsets and await self.commit(offsets):
                for partition, offset in offsets.items():
                    ledgers[partition].committed = offset

    async def commit(self, offsets: dict[TopicPartition, int]) -> bool:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._client.commit(offsets)
        except (errors.KafkaError, TimeoutError) as error:
            metrics.COMMIT_FAILURES.inc()
            log.warning("offset commit failed", error=describe(error))
            return False
        return True

    async def probe_forever(self) -> None:
        """To a consumer, a broker that is down looks like a quiet topic. Only asking tells them apart."""
        while True:
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    await self._probe()
            except (errors.KafkaError, TimeoutError) as error:
                self._health.report("kafka", f"the broker does not answer: {describe(error)}")
                self._health.polled_at = time.monotonic()  # A poll may rightly block for as long as this lasts.
            else:
                joined = self._assigned is not None and not self._unplaced
                self._health.report("kafka", None if joined else "joining the group")
            await asyncio.sleep(PROBE_SECONDS if self._health.is_up("kafka") else POLL_SECONDS)

    async def _probe(self) -> None:
        partitions = list(self._ledgers) or [TopicPartition(self._settings.input_topic, 0)]
        for partition, end in (await self._client.end_offsets(partitions)).items():
            if ledger := self._ledgers.get(partition):
                metrics.LAG.labels(partition.partition).set(ledger.lag(end))
        if holes := self._holes[:]:
            # Transactions and compaction leave holes too. Only one below the start of the log is a loss.
            starts = await self._client.beginning_offsets(list({partition for partition, _ in holes}))
            del self._holes[: len(holes)]
            for partition, hole in holes:
                if lost := range(hole.start, min(hole.stop, starts[partition])):
                    metrics.OFFSETS_LOST.inc(len(lost))
                    log.error("offsets lost", partition=partition.partition, first=lost[0], last=lost[-1], cause=_LOST)
