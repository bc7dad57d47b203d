"""A message on its way from Kafka to the database."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from model import Extraction
from monitor import metrics
from monitor.announcements import known_good
from monitor.announcements.announcement import Announcement, InvalidMessage
from monitor.announcements.message import Message
from monitor.errors import MonitorError, describe
from monitor.kafka.ledger import Ledger
from monitor.kafka.unpacking import UNOPENED_CAUSES, UNOPENED_HEADER
from monitor.settings.feed_fields import NO_FEED_FIELDS, FeedFields


class Rejection(NamedTuple):
    reason: str
    cause: str


@dataclass(eq=False)
class Job:
    """It reaches the database with a `rejection`, with an `extraction`, or with neither if it is there already."""

    message: Message
    ledger: Ledger
    announcement: Announcement | None = None
    extraction: Extraction | None = None
    rejection: Rejection | None = None
    fetched_at: float = field(default_factory=time.monotonic)

    @classmethod
    def parse(cls, message: Message, ledger: Ledger, feed_fields: FeedFields = NO_FEED_FIELDS) -> Self:
        if message.value is None:
            reason = (dict(message.headers).get(UNOPENED_HEADER) or b"").decode(errors="replace")
            if cause := UNOPENED_CAUSES.get(reason):
                return cls(message, ledger, rejection=Rejection(reason, f"{cause}; the content is only in Kafka"))
        began = time.perf_counter()
        try:
            return cls(message, ledger, Announcement.from_message(message.value, feed_fields))
        except InvalidMessage as error:
            rejection = Rejection(error.reason, str(error))
        except Exception as error:
            rejection = Rejection("unreadable", describe(error))
        finally:
            metrics.PARSE_SECONDS.observe(time.perf_counter() - began)
        cls.known_good(feed_fields)
        return cls(message, ledger, rejection=rejection)

    @classmethod
    def known_good(cls, feed_fields: FeedFields = NO_FEED_FIELDS) -> Self:
        """Ready to be stored. Raises `MonitorError` if even this message cannot be parsed."""
        try:
            announcement = Announcement.from_message(known_good.MESSAGE.value, feed_fields)
        except Exception as error:
            raise MonitorError(
                f"a known good message cannot be parsed, so no input is blamed: {describe(error)}"
            ) from None
        return cls(known_good.MESSAGE, Ledger(0), announcement, known_good.EXTRACTION)
