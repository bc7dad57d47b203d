"""All that bears on the comparison of one security."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from model import TradingCalendar
from monitor.review.reconciling.differences import Difference, Kind, Step
from monitor.review.reconciling.evidence import Evidence
from monitor.review.reconciling.standing import Standing
from monitor.review.reconciling.steps import Steps
from monitor.review.reconciling.stops import Stop, Uncoded
from monitor.review.reconciling.words import stop_in_words


@dataclass(frozen=True)
class Check:
    stops: Sequence[Stop]
    namesakes: Sequence[Uncoded]
    """Stops without a code, under the name that the list gives this security."""
    evidence: Evidence
    standing: Standing
    steps: Steps
    calendar: TradingCalendar

    def _difference(
        self,
        kind: Kind,
        first: date,
        last: date,
        stop: Stop | Uncoded | None,
        list_says: str,
        steps: Sequence[Step],
        left_because: str | None,
    ) -> Difference:
        event_id: UUID | None = stop.event_id if stop else None
        book_says = "no halt" if stop is None else f"halted {stop.day}, no code" if isinstance(stop, Uncoded) else ""
        if isinstance(stop, Stop):
            book_says = stop_in_words(stop, first)
            event_id = (kind is Kind.MISDATED_END and stop.resumption_id) or event_id
        return Difference(
            kind=kind,
            security=self.evidence.security,
            name=self.evidence.listed.name or next((one.name for one in reversed(self.stops) if one.name), None),
            first_day=first,
            last_day=last,
            book_says=book_says,
            list_says=list_says,
            event_id=event_id,
            steps=tuple(steps),
            left_because=left_because,
        )
