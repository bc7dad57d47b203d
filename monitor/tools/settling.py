"""Makes a list's decisions on one security, looking at its book again after each."""

from dataclasses import dataclass, field, replace
from datetime import date

from sqlalchemy.ext.asyncio import AsyncConnection

from model import Security
from monitor.book.rulings import Rank
from monitor.pipeline import deciding
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.review.reconciling.comparison import Comparison
from monitor.review.reconciling.differences import Difference, Kind, Step
from monitor.review.request import Refused, Request
from monitor.store import reconciling

_Key = tuple[Security, Kind, date]
_UNSETTLED = "the book's other facts prevail; decide it with `dlemc review`"


@dataclass
class Settled:
    decisions: list[int] = field(default_factory=list)
    extended: set[int] = field(default_factory=set)
    """Earlier lists' decisions, whose halts now run to a later day."""
    alerts: int = 0
    refusals: dict[_Key, str] = field(default_factory=dict)

    def take(self, other: "Settled") -> None:
        self.decisions += other.decisions
        self.extended = (self.extended | other.extended).difference(self.decisions)
        self.alerts += other.alerts
        self.refusals |= other.refusals

    def explained(self, difference: Difference) -> Difference:
        return replace(difference, left_because=difference.left_because or self.refusals.get(_key(difference)))


@dataclass(frozen=True)
class Settler:
    keeper: Bookkeeper
    who: str
    reason: str

    async def settle(self, connection: AsyncConnection, comparison: Comparison, security: Security) -> Settled:
        """What does not help is rolled back, so a second run finds nothing to add."""
        await deciding.hold(connection, security)
        days = comparison.list.first_day, comparison.list.day

        async def look() -> list[Difference]:
            books = await reconciling.load(connection, days, [security.code], self.keeper.calendar, only_these=True)
            return comparison.differences(security, books)

        settled, differences = Settled(), await look()
        seen = {tuple(differences)}
        while due := next((one for one in map(settled.explained, differences) if not one.left_because), None):
            try:
                async with connection.begin_nested():
                    own = await self._decide(connection, due)
                    after = await look()
                    if due in after or tuple(after) in seen:
                        raise Refused(_UNSETTLED)
            except Refused as refusal:
                settled.refusals[_key(due)] = str(refusal)
            else:
                settled.take(own)
                settled.refusals.clear()  # The book has changed, so they may go through now.
                differences = after
                seen.add(tuple(after))
        return settled

    async def _decide(self, connection: AsyncConnection, difference: Difference) -> Settled:
        own = Settled()
        for step in difference.steps:
            decided = await deciding.decide(connection, self.keeper, self._request(step))
            if decided.is_extension:
                own.extended.add(decided.decision_id)
            else:
                own.decisions.append(decided.decision_id)
            own.alerts += len(decided.alerts)
        return own

    def _request(self, step: Step) -> Request:
        return Request(
            action=step.action,
            who=self.who,
            reason=self.reason,
            event_id=step.event_id,
            type=step.type,
            values=dict(step.values),
            rank=Rank.LIST,
            stopped_through=step.stopped_through,
            is_history=not step.is_news,
        )


def _key(difference: Difference) -> _Key:
    return difference.security, difference.kind, difference.first_day
