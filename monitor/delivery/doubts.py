"""Alerts that a receiver turned down alone, for no sure reason. They wait on a clock of their own."""

import time
from collections import deque

from monitor.alerts.delivery import Delivery


class Doubts:
    """They are tried again in turn, and share one pause, so that a thousand of them call no more often than one."""

    def __init__(self) -> None:
        self.deliveries: deque[Delivery] = deque()
        self.failures = 0
        """Of their tries, in a row."""
        self._due_at = 0.0

    @property
    def seconds_until_due(self) -> float:
        return max(self._due_at - time.monotonic(), 0)

    def add(self, delivery: Delivery) -> None:
        self.deliveries.append(delivery)

    def put_off(self, seconds: float) -> None:
        self.failures += 1
        self._due_at = time.monotonic() + seconds

    def hurry(self) -> None:
        self.failures, self._due_at = 0, 0.0
