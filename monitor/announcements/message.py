"""A Kafka message as it came, whether or not it is an announcement."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, Self
from uuid import UUID

from monitor.identifiers import digest

REPLAY_HEADER = "dlemc-replay-of-timestamp"
"""Carries a replayed dead letter's first timestamp, so that it cannot displace a later revision."""
ALERTS_HEADER, ALERTS_OFF = "dlemc-alerts", b"off"
"""Marks a backfill: the announcement is stored, and causes no alert."""

Headers = tuple[tuple[str, bytes | None], ...]
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_YEAR_9999 = 253_370_764_800_000


@dataclass(frozen=True, kw_only=True)
class Message:
    topic: str
    partition: int
    offset: int
    timestamp: datetime
    key: bytes | None = None
    value: bytes | None = None
    headers: Headers = ()

    @classmethod
    def from_record(cls, record: Any) -> Self:
        headers = tuple(record.headers)
        first = dict(headers).get(REPLAY_HEADER) or b""
        milliseconds = int(first[:20]) if first.isdigit() else record.timestamp or 0
        return cls(
            topic=record.topic,
            partition=record.partition,
            offset=record.offset,
            # A producer may send no timestamp, or one in nanoseconds.
            timestamp=_EPOCH + min(max(milliseconds, 0), _YEAR_9999) * _MILLISECOND,
            key=record.key,
            value=record.value,
            headers=headers,
        )

    @cached_property
    def fingerprint(self) -> UUID:
        """The same each time this message is read. A position alone comes again when a topic is made anew."""
        content = hashlib.sha256(self.value or b"").hexdigest()
        return digest(self.topic, self.partition, self.offset, self._milliseconds, content)

    @property
    def size(self) -> int:
        headers = sum(len(name) + len(content or b"") for name, content in self.headers) if self.headers else 0
        return len(self.key or b"") + len(self.value or b"") + headers

    @property
    def place(self) -> str:
        return f"{self.topic}/{self.partition}@{self.offset}"

    @property
    def is_muted(self) -> bool:
        return (dict(self.headers).get(ALERTS_HEADER) or b"").strip().lower() == ALERTS_OFF

    @property
    def replay_headers(self) -> list[tuple[str, bytes | None]]:
        kept = [header for header in self.headers if header[0] != REPLAY_HEADER]
        return [*kept, (REPLAY_HEADER, str(self._milliseconds).encode())]

    @property
    def _milliseconds(self) -> int:
        return (self.timestamp - _EPOCH) // _MILLISECOND
