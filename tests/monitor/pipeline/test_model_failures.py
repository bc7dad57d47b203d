"""Who is blamed when the model raises, hangs or kills the process."""

import asyncio
from dataclasses import replace

import pytest

from model import Document
from monitor.daemon import lifecycle
from monitor.errors import MonitorError
from monitor.pipeline import trial
from monitor.pipeline.inference import ModelHung
from monitor.pipeline.worker import DEATHS_BEFORE_TRIAL, MAX_DEATHS
from tests.monitor.helpers import halt, scripted_extraction
from tests.support.waiting import eventually

NOTICES = [{"id": f"n{number}", "body": halt(f"60000{number}")} for number in range(6)]


def fail_when(condition):
    def before_step(documents):
        if condition([document.id for document in documents]):
            raise RuntimeError("CUDA out of memory \0")

    return before_step


async def leave_deaths(system, extractor, deaths):
    """Leaves the counts as if so many processes had died while reading the messages that are waiting."""
    extractor.before_step = fail_when(lambda ids: True)
    async with system.daemon() as running:
        with pytest.raises(MonitorError, match="known good"):
            await running
    await system.store.rows(f"UPDATE attempts SET deaths = {deaths}")
    extractor.before_step = fail_when(lambda ids: False)
    extractor.batches.clear()


async def test_batch_too_large_is_split_and_nothing_is_set_aside(system, store, extractor):
    extractor.before_step = fail_when(lambda ids: len(ids) > 2)
    await system.send(*NOTICES)
    async with system.daemon():
        await system.commits(6)

    assert max(map(len, extractor.batches)) > 2
    assert (await store.count("announcements"), await store.count("dead_letters")) == (6, 0)


async def test_document_that_fails_alone_is_set_aside(system, store, extractor):
    extractor.before_step = fail_when(lambda ids: "n3" in ids)
    await system.send(*NOTICES)
    async with system.daemon():
        await system.commits(6)

    assert await store.rows("SELECT kafka_offset, reason, cause FROM dead_letters") == [
        (3, "model_error", "RuntimeError: CUDA out of memory \ufffd")
    ]
    assert await store.count("announcements") == 5


async def test_passing_failure_sets_nothing_aside(system, store, extractor):
    extractor.before_step = fail_when(lambda ids: len(extractor.batches) == 1)
    await system.send(NOTICES[0])
    async with system.daemon():
        await system.commits(1)

    assert (await store.count("announcements"), await store.count("dead_letters")) == (1, 0)


@pytest.mark.parametrize("fault", ["raises", "gives NaN"])
async def test_broken_model_stops_the_daemon_and_blames_no_document(system, store, extractor, fault):
    def not_a_number(document):
        extraction = scripted_extraction(replace(document, body=halt()))
        return replace(extraction, events=(replace(extraction.events[0], confidence=float("nan")),))

    extractor.before_step = fail_when(lambda ids: fault == "raises")
    extractor.read = not_a_number
    await system.send(*NOTICES)
    async with system.daemon() as running:
        with pytest.raises(MonitorError, match="known good document"):
            await running

    assert await store.count("dead_letters") == await store.count("attempts WHERE deaths > 0") == 0
    assert not await system.committed()


async def test_hung_model_fails_healthz_ends_the_daemon_and_counts_as_a_death(system, store, extractor, monkeypatch):
    monkeypatch.setattr(lifecycle, "HUNG_NOTICE_SECONDS", 3)
    extractor.gate.clear()
    await system.send(NOTICES[0])
    async with system.daemon(model_timeout=1) as running:
        assert "DLEMC_MODEL_TIMEOUT" in await system.answers("/healthz", 503)
        with pytest.raises(ModelHung):
            await running

    assert await store.column("SELECT deaths FROM attempts") == [1]


async def test_suspects_are_read_singly_and_only_the_one_in_the_model_is_counted(system, store, extractor):
    await system.send(*NOTICES)
    await leave_deaths(system, extractor, 1)
    extractor.before_step = lambda documents: documents[0].id == "known-good" and extractor.gate.clear()
    async with system.daemon():
        await eventually(lambda: len(extractor.batches) == 2)
        assert await store.column("SELECT deaths FROM attempts ORDER BY 1") == [1, 1, 1, 1, 1, 2]
        extractor.gate.set()
        await system.commits(6)

    assert extractor.batches == [["known-good"], *([notice["id"]] for notice in NOTICES)]
    assert (await store.count("announcements"), await store.count("attempts")) == (6, 0)


@pytest.fixture
def verdicts(monkeypatch):
    """Each trial waits for the next of these."""
    queue = asyncio.Queue()
    monkeypatch.setattr(trial, "hold", lambda *_: queue.get())
    return queue


async def test_a_trial_holds_up_no_other_text_and_a_copy_gets_its_own(system, store, extractor, verdicts):
    await system.send(NOTICES[0])
    await leave_deaths(system, extractor, DEATHS_BEFORE_TRIAL)
    async with system.daemon():
        await system.send(NOTICES[1])
        await store.reaches("announcements", 1)
        verdicts.put_nowait(trial.Verdict.DEADLY)
        await system.commits(2)
        assert await store.column("SELECT reason FROM dead_letters") == ["model_crash"]

        verdicts.put_nowait(scripted_extraction(Document(id="n0", body=NOTICES[0]["body"])))
        await system.send(NOTICES[0])
        await store.reaches("current_events", 2)
    assert ["n0"] not in extractor.batches


async def test_a_trial_that_decides_nothing_leaves_the_text_to_the_daemon(system, store, extractor, verdicts):
    await system.send(NOTICES[0])
    await leave_deaths(system, extractor, DEATHS_BEFORE_TRIAL)
    verdicts.put_nowait(trial.Verdict.UNDECIDED)
    async with system.daemon():
        await system.commits(1)
    assert (await store.count("current_events"), verdicts.qsize()) == (1, 0)


async def test_a_stop_during_a_trial_counts_no_death(system, store, extractor, verdicts):
    await system.send(NOTICES[0])
    await leave_deaths(system, extractor, DEATHS_BEFORE_TRIAL)
    async with system.daemon(shutdown_timeout=2):
        await store.reaches(f"attempts WHERE deaths > {DEATHS_BEFORE_TRIAL}", 1)
    assert await store.column("SELECT deaths FROM attempts") == [DEATHS_BEFORE_TRIAL]


async def test_deaths_that_no_trial_explains_end_at_a_limit_but_not_while_the_model_is_broken(
    system, store, extractor, verdicts, dlemc
):
    await system.send(NOTICES[0])
    await leave_deaths(system, extractor, MAX_DEATHS)
    await leave_deaths(system, extractor, MAX_DEATHS)
    assert await store.count("dead_letters") == 0

    async with system.daemon():
        await system.commits(1)
        assert await store.column("SELECT reason FROM dead_letters") == ["model_crash"]
        verdicts.put_nowait(trial.Verdict.UNDECIDED)
        assert (await dlemc("dead-letters", "replay", 1))[0] == 0
        await store.reaches("current_events", 1)
