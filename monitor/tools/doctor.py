"""Checks everything that the daemon needs, without changing anything, and says what to do about each failure."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import datetime
from typing import Literal, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, ModelError
from monitor import kafka
from monitor.alerts.rules import Rules
from monitor.announcements import known_good
from monitor.errors import MonitorError
from monitor.lists.user_lists import UserLists
from monitor.pipeline.inference import Inference, ModelFailed
from monitor.settings import Settings
from monitor.settings.rules import KAFKA
from monitor.store import briefings, migrate, pacing
from monitor.store.database import Database, Work, require_writable
from monitor.store.tables import metadata

Status = Literal["ok", "warning", "failed", "skipped"]
Diagnosis = tuple[Status, str]
Check = Callable[[], Awaitable[Diagnosis]]

OVERDUE_SECONDS = 60

_FORBIDDEN_TABLES = text("""
    SELECT name FROM unnest(CAST(:tables AS text[])) AS name
    WHERE NOT (SELECT bool_and(has_table_privilege(name, privilege))
               FROM unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) AS privilege)
""")


class CheckResult(NamedTuple):
    check: str
    status: Status
    detail: str


async def examine() -> AsyncIterator[CheckResult]:
    """One result for each check, as soon as it is known. A failure skips only the checks that depend on it."""
    try:
        settings = Settings.load()
        rules = Rules(settings, settings.load_schema(), UserLists(settings))
    except MonitorError as error:
        yield CheckResult("settings", "failed", str(error))
        return
    watching = f"watching {', '.join(sorted(rules.watched))}"
    yield CheckResult("settings", "warning" if rules.warnings else "ok", "; ".join(rules.warnings) or watching)
    yield CheckResult("calendar", *_calendar(settings))

    cluster, store, reader = _KafkaChecks(settings, rules), _DatabaseChecks(settings), _ModelChecks(settings)
    chains: list[list[Check]] = [
        [cluster.broker, cluster.topics, cluster.group],
        [store.database, store.schema, store.alerts, *([store.briefings] if settings.briefings else [])],
        [reader.model, reader.device],
    ]
    for chain in chains:
        failed = None
        for check in chain:
            if failed:
                yield CheckResult(check.__name__, "skipped", f"mend the {failed} first")
                continue
            status, detail = await _diagnose(check)
            failed = check.__name__ if status == "failed" else None
            yield CheckResult(check.__name__, status, detail)


def _calendar(settings: Settings) -> Diagnosis:
    year = datetime.now(BEIJING).year
    if settings.calendar.is_estimate(year):
        advice = "put the exchanges' published holidays in closed_days, and any day wrongly closed in open_days"
        return "warning", f"the holidays of {year} are only an estimate; {advice}"
    return "ok", f"the holidays of {year} are known"


async def _diagnose(check: Check) -> Diagnosis:
    try:
        return await check()
    except (MonitorError, ModelError) as error:
        return "failed", " ".join(str(error).split())


class _KafkaChecks:
    def __init__(self, settings: Settings, rules: Rules) -> None:
        self._settings = settings
        self._rules = rules

    async def broker(self) -> Diagnosis:
        """The first address only leads to those that the brokers advertise, and these must answer too."""
        async with kafka.connected(kafka.new_producer(self._settings), self._settings) as producer:
            brokers = {f"{node.host}:{node.port}": node.nodeId for node in producer.client.cluster.brokers()}
            answers = await asyncio.gather(*map(producer.client.ready, brokers.values()))
        if silent := sorted(address for address, answered in zip(brokers, answers, strict=True) if not answered):
            advice = "check the route to it, and the broker's advertised.listeners"
            return "warning" if any(answers) else "failed", f"Kafka advertises {', '.join(silent)}, in vain; {advice}"
        return "ok", f"{', '.join(sorted(brokers))} over {self._settings.kafka_security_protocol}"

    async def topics(self) -> Diagnosis:
        alert_topics = [self._settings.alert_topic(event_type) for event_type in self._rules.watched]
        briefed = [self._settings.briefing_topic] if KAFKA in self._settings.briefed_receivers else []
        await kafka.require_topics(self._settings, [self._settings.input_topic, *alert_topics, *briefed])
        return "ok", f"{self._settings.input_topic} and {len(alert_topics)} alert topics"

    async def group(self) -> Diagnosis:
        """It reads the group's offsets without joining, so running daemons are not disturbed."""
        topic, group = self._settings.input_topic, self._settings.group_id
        async with kafka.connected(kafka.new_producer(self._settings), self._settings) as producer:
            partitions = [TopicPartition(topic, number) for number in await producer.partitions_for(topic)]
        consumer = AIOKafkaConsumer(**kafka.client_options(self._settings), group_id=group, enable_auto_commit=False)
        async with kafka.connected(consumer, self._settings):
            try:
                async with asyncio.timeout(2 * kafka.REQUEST_SECONDS):
                    committed = {partition: await consumer.committed(partition) for partition in partitions}
                    starts, ends = await consumer.beginning_offsets(partitions), await consumer.end_offsets(partitions)
            except TimeoutError:
                return "failed", f"Kafka does not give the offsets of {group}; look for partitions without a leader"
        known = {partition: offset for partition, offset in committed.items() if offset is not None}
        if not known:
            return "ok", f"{group} has read nothing yet, and will start from the {self._settings.start_from}"
        if lost := sum(max(starts[partition] - offset, 0) for partition, offset in known.items()):
            advice = "publish those announcements again, and raise the topic's retention.ms"
            return "warning", f"{lost} offsets were deleted before {group} read them; {advice}"
        behind = sum(max(ends[partition] - known.get(partition, starts[partition]), 0) for partition in partitions)
        return "ok", f"{group} is {behind} offsets behind, over {len(partitions)} partitions"


class _DatabaseChecks:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def database(self) -> Diagnosis:
        async def check(connection: AsyncConnection) -> Diagnosis:
            await require_writable(connection)
            about = "SELECT current_database(), current_user, split_part(current_setting('server_version'), ' ', 1)"
            name, user, version = (await connection.execute(text(about))).one()
            encrypted = await connection.scalar(text("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))
            return "ok", f"{name} as {user}, PostgreSQL {version}, {'with' if encrypted else 'without'} TLS"

        return await self._ask(check)

    async def schema(self) -> Diagnosis:
        async def check(connection: AsyncConnection) -> Diagnosis:
            version = await migrate.check_version(connection)
            if forbidden := (await connection.scalars(_FORBIDDEN_TABLES, {"tables": sorted(metadata.tables)})).all():
                return "failed", f"GRANT this user SELECT, INSERT, UPDATE and DELETE on {', '.join(forbidden)}"
            return "ok", f"version {version}"

        return await self._ask(check)

    async def alerts(self) -> Diagnosis:
        async def check(connection: AsyncConnection) -> Diagnosis:
            configured, problems = self._settings.receiver_names, []
            for name, standing in (await pacing.standings(connection, configured)).items():
                if name not in configured:
                    problems.append(f"{standing.unsent + standing.parked} owed to {name}, which is not configured")
                    continue
                if (age := standing.oldest_unsent_seconds) > OVERDUE_SECONDS:
                    cause = await pacing.first_error(connection, name) or "see that `dlemc run` is running"
                    problems.append(f"{standing.unsent} unsent to {name}, the oldest for {age:.0f} s ({cause})")
                if standing.parked:
                    problems.append(f"{standing.parked} refused for good by {name}")
            if problems:
                return "warning", "; ".join([*problems, "see `dlemc receivers list`"])
            return "ok", "none is overdue"

        return await self._ask(check)

    async def briefings(self) -> Diagnosis:
        async def check(connection: AsyncConnection) -> Diagnosis:
            configured = self._settings.briefings
            failed = [
                f"{one.name} of {one.due_at.astimezone(BEIJING):%Y-%m-%d %H:%M} did not reach {one.receiver} "
                f"({one.error or 'it expired'})"
                for one in await briefings.progress(connection)
                if one.has_failed and one.name in configured and one.receiver in configured[one.name].receivers
            ]
            return ("warning", "; ".join(failed)) if failed else ("ok", f"no failure of {', '.join(configured)}")

        return await self._ask(check)

    async def _ask(self, check: Work[Diagnosis]) -> Diagnosis:
        async with Database(self._settings) as database:
            return await database.attempt(check)


class _ModelChecks:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def model(self) -> Diagnosis:
        inference = await Inference.load(self._settings)
        self._extractor = inference.extractor
        try:
            [extraction] = await inference.read([known_good.DOCUMENT])
        except ModelFailed as error:
            return "failed", f"it fails on a known good notice: {error}; check DLEMC_MODEL, or try DLEMC_DEVICE=cpu"
        version = f"version {self._extractor.version}"
        if "suspension" in self._extractor.schema.types and not extraction.events:
            return "warning", f"{version} finds no event in a plain suspension notice; try it with `dlemc evaluate`"
        return "ok", version

    async def device(self) -> Diagnosis:
        device = self._extractor.device
        if self._settings.device == "auto" and device.startswith("cpu") and shutil.which("nvidia-smi"):
            advice = "check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or set DLEMC_DEVICE=cpu if that is meant"
            return "warning", f"{device}, though an NVIDIA driver is installed; {advice}"
        return "ok", device
