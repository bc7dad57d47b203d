"""Deliveries and their outcomes."""

from enum import Enum, auto
from typing import Any, NamedTuple
from uuid import UUID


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
