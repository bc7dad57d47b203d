"""Deliveries and their outcomes, and what Kafka's relay asks of its receiver."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol
from uuid import UUID

SEND_SECONDS = 20
"""The longest that `send` may take. The relay's transaction stays open meanwhile."""


class Delivery(NamedTuple):
    alert_id: UUID
    destination: str
    key: str
    payload: dict[str, Any]


class Result(Enum):
    SENT = auto()
    RETRY = auto()
    """The destination cannot take alerts now."""
    REFUSED = auto()
    """The destination will never take this alert, though it may take others."""


class Outcome(NamedTuple):
    delivery: Delivery
    result: Result
    error: str | None = None


class Receiver(Protocol):
    name: str

    async def send(self, deliveries: Sequence[Delivery]) -> list[Outcome]:
        """Sends those with one destination and key in order. A delivery with no outcome was not tried."""

    async def close(self) -> None: ...
