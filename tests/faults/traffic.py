"""Seeded messages, each with what must become of it."""

import json
import random
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from tests.faults.scripted import sentence

PARTITIONS = 6
WATCHED = ("suspension", "temporary_halt", "resumption", "delisting", "listing_suspension", "listing_termination")
UNWATCHED = ("listing", "interest_payment", "name_change")
REPEAT = "-repeat"
"""Ends the id of an announcement that says again what another has said."""
YEARS_APART = timedelta(days=400)
"""Nearer notices of one security would move or repeat each other's facts."""
FILLER = "请投资者留意后续公告，注意投资风险。"

JUNK = (
    (None, "tombstone"),
    (b"\x80\x81\xfe", "not_text"),
    (b'{"title": "cut short', "not_json"),
    (b"[1, 2]", "not_object"),
    (b'{"id": "no-text"}', "no_text"),
    (b'{"title": "deep", "x": ' + b"[" * 200 + b"]" * 200 + b"}", "too_deep"),
)


class Fact(NamedTuple):
    type: str
    code: str
    day: str


@dataclass(frozen=True)
class Message:
    value: bytes | None
    key: bytes | None
    partition: int
    id: str | None = None
    title: str = ""
    published: str = ""
    facts: tuple[Fact, ...] = ()
    alerts: tuple[tuple[str, Fact], ...] = ()
    """The kind of each alert that it causes, and the fact."""
    dead: str | None = None
    """The reason, if it must end as a dead letter."""


class Traffic:
    def __init__(self, seed, securities=300):
        self._securities = securities
        self.random = random.Random(seed)
        self._count = 0
        self._notices_of = Counter()

    def notice(self, *types, title="", length=0, partition=None, dead=None):
        """A new announcement, with an event of each of `types`. No other of its code is near it in time."""
        self._count += 1
        code = f"{600000 + self.random.randrange(self._securities)}"
        self._notices_of[code] += 1
        day = date(2026, 1, 5) + YEARS_APART * self._notices_of[code]
        facts = tuple(Fact(event_type, code, str(day)) for event_type in types)
        partition = int(code) % PARTITIONS if partition is None else partition
        alerts = [("created", fact) for fact in facts]
        return _message(
            f"n{self._count}",
            f"公告{title}",
            str(day - timedelta(3)),
            facts,
            alerts,
            code.encode(),
            partition,
            length,
            dead,
        )

    def halts(self, count, **options):
        return [self.notice("suspension", **options) for _ in range(count)]

    def mixture(self, count):
        """What a feed sends: mostly notices, some long, copied, repeated, corrected or withdrawn, and some junk."""
        messages = []
        while len(messages) < count:
            messages += self._story()
        return messages

    def _story(self):
        draw = self.random.random()
        if draw < 0.03:
            value, reason = self.random.choice(JUNK)
            return [Message(value, b"junk", self.random.randrange(PARTITIONS), dead=reason)]
        types = self.random.sample(WATCHED + UNWATCHED, self.random.choice((0, 1, 1, 1, 2)))
        if draw < 0.04:
            return [self.notice(*types, length=30_000)]
        first = self.notice(*types, length=self.random.randrange(600))
        if draw < 0.08:
            return [first, first]
        if draw < 0.12:
            facts = tuple(
                fact._replace(day=str(date.fromisoformat(fact.day) + timedelta(days=1))) for fact in first.facts
            )
            return [first, _revision(first, "（更正）", facts, [("updated", fact) for fact in facts])]
        if draw < 0.14:
            return [first, _revision(first, "（撤回）", (), [("retracted", fact) for fact in first.facts])]
        if draw < 0.20:
            # As from another feed: on another partition, so that two daemons may store the two at once.
            elsewhere = (first.partition + self.random.randrange(1, PARTITIONS)) % PARTITIONS
            return [first, _message(first.id + REPEAT, "提示性公告", first.published, first.facts, [], None, elsewhere)]
        return [first]


def _revision(first, mark, facts, alerts):
    return _message(first.id, first.title + mark, first.published, facts, alerts, first.key, first.partition)


def _message(identifier, title, published, facts, alerts, key, partition, length=0, dead=None):
    body = FILLER * (1 + length // len(FILLER)) + "".join(sentence(*fact) for fact in facts)
    record = {"id": identifier, "source": "faults", "title": title, "body": body, "published": published}
    owed = tuple((kind, fact) for kind, fact in alerts if fact.type in WATCHED)
    return Message(
        json.dumps(record, ensure_ascii=False).encode(), key, partition, identifier, title, published, facts, owed, dead
    )
