from hypothesis import given
from hypothesis import strategies as st

from model import Document
from monitor.announcements.job import Job
from monitor.kafka.ledger import Ledger
from monitor.pipeline.batcher import BUDGETS_CLAIMED_AHEAD, LONG_DOCUMENT, MAX_DOCUMENTS, Batcher, Task
from tests.monitor.helpers import STEP, ScriptedExtractor, message

BUDGET = ScriptedExtractor.token_budget


def add(batcher, name, length, key=None):
    task = Task(Job(message(b"", key=key), Ledger(0)), Document(id=name, body="文" * length), deaths=0)
    task.reading = ScriptedExtractor().begin(task.document)
    batcher.add(task)
    return task


def turn(batcher):
    """Reads one batch, and returns the names of the documents that may now be stored."""
    extractor, batch = ScriptedExtractor(), batcher.next_batch()
    assert len(batch) == 1 or sum(task.cost for task in batch) <= BUDGET
    for task in batch:
        extractor.advance([task.reading])
        task.finished = task.reading.result is not None
    return [task.document.id for task in batcher.pop_finished()]


def drain(batcher):
    names = []
    while batcher.tasks:
        names += turn(batcher)
    return names


def test_batch_takes_what_has_queued_up_to_the_budget():
    batcher = Batcher(BUDGET)
    assert batcher.next_batch() == []
    for number in range(15):
        add(batcher, str(number), BUDGET // 10)
    assert [len(turn(batcher)), len(turn(batcher))] == [10, 5]


def test_documents_that_are_not_yet_tokenized_are_taken_on_many_at_a_time():
    batcher = Batcher(BUDGET)
    for number in range(100):
        add(batcher, str(number), BUDGET).reading = None
    assert 10 < len(batcher.next_batch()) < 100


def test_tiny_documents_do_not_make_an_endless_batch():
    batcher = Batcher(BUDGET)
    for number in range(BUDGET):
        add(batcher, str(number), 1)
    assert len(batcher.next_batch()) == MAX_DOCUMENTS


def test_short_document_is_done_within_two_batches_behind_many_long_ones():
    batcher = Batcher(BUDGET)
    for number in range(50):
        add(batcher, f"long{number}", 100 * STEP)
    for _ in range(3):
        turn(batcher)
        add(batcher, "short", 50)
        assert turn(batcher) + turn(batcher) == ["short"]


def test_long_document_gets_every_second_batch_in_a_flood_of_short_ones():
    batcher = Batcher(BUDGET)
    add(batcher, "long", 10 * STEP)
    done = []
    for _ in range(20):
        for _ in range(30):
            add(batcher, "short", 100)
        done += turn(batcher)
    assert "long" in done


def test_only_a_long_document_is_overtaken_by_one_with_its_key():
    batcher = Batcher(BUDGET)
    add(batcher, "prospectus", LONG_DOCUMENT + 1, key=b"a")
    add(batcher, "halt", 4 * STEP, key=b"a")
    add(batcher, "resumption", 20, key=b"a")
    add(batcher, "other", 20, key=b"b")
    assert drain(batcher) == ["other", "halt", "resumption", "prospectus"]


def test_tasks_of_a_lost_partition_are_dropped():
    batcher = Batcher(BUDGET)
    lost, _ = add(batcher, "lost", 10), add(batcher, "kept", 10)
    lost.job.ledger.abandoned = True
    assert (batcher.pop_abandoned(), drain(batcher)) == ([lost], ["kept"])


@given(st.lists(st.tuples(st.integers(1, 5 * STEP), st.sampled_from([b"a", b"b", None])), max_size=20))
def test_every_document_comes_out_once_and_in_order_within_its_key(documents):
    batcher = Batcher(BUDGET)
    for number, (length, key) in enumerate(documents):
        add(batcher, number, length, key)
    order = drain(batcher)
    assert sorted(order) == list(range(len(documents)))
    for key in (b"a", b"b"):
        with_key = [number for number in order if documents[number][1] == key]
        assert with_key == sorted(with_key)


def test_only_claimed_documents_are_read_and_claims_keep_a_few_batches_ahead():
    batcher = Batcher(BUDGET)
    tasks = [add(batcher, str(number), BUDGET // 2) for number in range(100)]
    for task in tasks:
        task.deaths = None
    assert batcher.next_batch() == []

    claimed = batcher.to_claim()
    assert claimed == tasks[: 2 * BUDGETS_CLAIMED_AHEAD]
    for task in claimed:
        task.deaths = 0
    assert batcher.to_claim() == []

    short = add(batcher, "short", 1)
    short.deaths = None
    assert batcher.to_claim() == [short]
