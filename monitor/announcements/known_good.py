"""A built-in announcement that every working stage can handle. It tells a bad message from a fault of our own."""

import json
from datetime import UTC, date, datetime

from model import Argument, Document, Event, Extraction, Span
from monitor.announcements.message import Message

_RECORD = {
    "id": "known-good",
    "source": "dlemc-monitor",
    "title": "澄江精工股份有限公司关于股票停牌的公告",
    "body": "因筹划控制权变更，本公司股票（证券简称：澄江精工，证券代码：999998）自2026年3月9日开市起停牌。",
    "published": "2026-03-06",
}


def _argument(text: str, value: str) -> Argument:
    start = _RECORD["body"].index(text)
    return Argument(text, value, (Span("body", start, start + len(text)),))


MESSAGE = Message(
    topic="known-good",
    partition=0,
    offset=0,
    timestamp=datetime(2026, 3, 6, tzinfo=UTC),
    value=json.dumps(_RECORD).encode(),
)
"""Its code is no security's, so no real book bears on it."""
DOCUMENT = Document(id=_RECORD["id"], title=_RECORD["title"], body=_RECORD["body"], published=date(2026, 3, 6))
_ARGUMENTS = {"security_code": _argument("999998", "999998"), "effective_date": _argument("2026年3月9日", "2026-03-09")}
EXTRACTION = Extraction("known-good", (Event("suspension", True, 1.0, Span("title", 12, 16), _ARGUMENTS),))
