from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.announcements.message import Message
from monitor.kafka.ledger import Ledger


@given(st.lists(st.tuples(st.sampled_from(["fetch", "store", "skip"]), st.integers(0, 5)), max_size=60))
def test_commit_never_passes_an_unstored_offset_never_goes_back_and_catches_up(steps):
    ledger, unstored, position, last_commit = Ledger(100), [], 100, 100
    for action, number in steps:
        if action == "fetch":
            ledger.open(position + number)
            unstored.append(position + number)
            position += number + 1
        elif action == "skip":
            position += number
            ledger.skip_to(position)
        elif unstored:
            ledger.close(unstored.pop(number % len(unstored)))
        assert last_commit <= ledger.committable == min(unstored, default=position)
        assert ledger.lag(position + 3) == len(unstored) + 3
        last_commit = ledger.committable


def test_offset_cannot_be_opened_twice():
    ledger = Ledger(0)
    ledger.open(5)
    with pytest.raises(ValueError, match="comes before"):
        ledger.open(5)


@given(st.integers(-(2**63), 2**63 - 1) | st.none())
def test_any_kafka_timestamp_is_usable_and_survives_a_replay(timestamp):
    def record(**fields):
        return Message.from_record(SimpleNamespace(topic="in", partition=0, key=None, value=b"x", **fields))

    first = record(offset=1, timestamp=timestamp, headers=[("trace", b"7")])
    replayed = record(offset=2, timestamp=1_800_000_000_000, headers=first.replay_headers)
    assert replayed.timestamp == first.timestamp
    assert replayed.replay_headers == first.replay_headers
