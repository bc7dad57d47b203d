"""Alerts as lines for a terminal."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple, Self

from rich.cells import cell_len

from model import BEIJING
from monitor.alerts.payload import NAME_ROLES, first_value
from monitor.terminal import printable

MAX_EVIDENCE_CHARACTERS = 40


class Summary(NamedTuple):
    first_alert_id: str
    kind: str
    raised: str
    code: str
    exchange: str | None
    names: tuple[str, ...]
    date: str
    time: str
    confidence: float
    is_master: bool
    evidence: str

    @classmethod
    def of(cls, alert: dict[str, Any]) -> Self:
        """Raises for a message that is not an alert."""
        event = alert["data"]
        code, date, time, *names = (
            str(first_value(event, role) or "")
            for role in ("security_code", "effective_date", "effective_time", *NAME_ROLES)
        )
        return cls(
            first_alert_id=str(event["first_alert_id"]),
            kind=alert["type"].rpartition(".")[2],
            raised=f"{datetime.fromisoformat(alert['time']).astimezone(BEIJING):%m-%d %H:%M:%S}",
            code=code,
            exchange=event.get("exchange"),
            names=tuple(filter(None, names)),
            date=date,
            time=time,
            confidence=float(event["confidence"]),
            is_master=bool(event["master"]),
            evidence=" ".join(event["evidence"]["text"].split()),
        )

    @property
    def leading_cells(self) -> tuple[str, str, str]:
        return self.code or "-", self.names[0] if self.names else "-", self.date or "-"


class Table:
    """Rows are printed as they come, so the widths are fixed, and a longer cell pushes the rest of its row along."""

    def __init__(self, topics: Sequence[str]) -> None:
        self._widths = {"topic": max(map(len, topics)), "code": 6, "name": 12, "date": 10, "time": 8}
        self._widths |= {"alert": 9, "conf": 4, "raised": 14, "evidence": 0}
        self.heading = self._line(list(self._widths))

    def row(self, topic: str, alert: Summary) -> str:
        more = "…" if len(alert.evidence) > MAX_EVIDENCE_CHARACTERS else ""
        rest = alert.time or "-", alert.kind, f"{alert.confidence:.2f}", alert.raised
        return self._line([topic, *alert.leading_cells, *rest, alert.evidence[:MAX_EVIDENCE_CHARACTERS] + more])

    def _line(self, cells: list[str]) -> str:
        sized = zip(map(printable, cells), self._widths.values(), strict=True)
        return "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in sized)
