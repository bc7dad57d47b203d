"""The whole book against the whole list."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from model import Security, TradingCalendar, fold
from monitor.book.directory import is_one_name
from monitor.review.reconciling.agreement import Agreement
from monitor.review.reconciling.differences import Difference, Kind
from monitor.review.reconciling.evidence import Evidence
from monitor.review.reconciling.guard import Guard
from monitor.review.reconciling.intraday import Intraday
from monitor.review.reconciling.lacking import Lacking
from monitor.review.reconciling.listed import HaltList, Listed
from monitor.review.reconciling.standing import Standing
from monitor.review.reconciling.steps import Steps
from monitor.review.reconciling.stops import Books, Held, Uncoded
from monitor.review.reconciling.surplus import Surplus


class Comparison:
    def __init__(
        self, halt_list: HaltList, books: Books, calendar: TradingCalendar, today: date, *, is_vouched_for: bool = False
    ) -> None:
        self.list = replace(halt_list, securities=_under_the_books_codes(halt_list, books))
        self.books, self._calendar, self._today = books, calendar, today
        self._guard = Guard(self.list, books.securities, is_vouched_for=is_vouched_for)

    @property
    def securities(self) -> list[Security]:
        return sorted({*self.list.securities, *self.books.securities}, key=str)

    def differences(self, security: Security, now: Books | None = None) -> list[Difference]:
        """`now` has the security's book, if that has changed. The list is still trusted as far as it was."""
        books = now or self.books
        held, listed = books.securities.get(security, Held()), self.list.securities.get(security, Listed())
        evidence = Evidence(security, listed, self.list, self._guard, self._calendar)
        standing = Standing(held, evidence.last_day, self.books.newest_list, self._today, self._calendar)
        before = self.books.securities.get(security, Held()).stops
        day = self._calendar.before(self._today + timedelta(1))
        was_stopped = any(stop.covers(day) and not stop.has_lapsed_by(day) for stop in before)
        steps = Steps(evidence, self._today, was_stopped)
        parts = held.stops, _namesakes(listed, books.uncoded), evidence, standing, steps, self._calendar

        found = Lacking(*parts).differences()
        moved = {one.event_id for one in found if one.kind is Kind.MISDATED_START}
        found += [
            one for one in Surplus(*parts).differences() if not (one.kind is Kind.FALSE and one.event_id in moved)
        ]
        # The earliest first, since settling one may change those after it.
        found.sort(key=lambda one: one.first_day)
        return [*found, *Intraday(*parts).differences(), *Agreement(*parts).confirmations()]

    def is_out_of_reach(self, security: Security) -> bool:
        """The book has it as stopped on the list's day, and the list could not have said otherwise."""
        day, held = self.list.day, self.books.securities.get(security, Held())
        stop = next((one for one in held.stops if one.covers(day) and not one.is_off_the_market), None)
        if not stop or self.list.securities.get(security, Listed()).mentions(day):
            return False
        return not (self._guard.covers(security) and self._guard.speaks_of(stop, day))

    def may_have_resumed_wrongly(self, security: Security) -> bool:
        """It is halted in a list without a day, and the book ends that after the day that was inferred."""
        day, latest = self.list.day, self.list.latest_possible_day
        halt = self.list.securities.get(security, Listed()).halt_on(day)
        if not (latest and halt and halt.through == day) or halt.expected:
            return False
        stops = self.books.securities.get(security, Held()).stops
        return any(stop.covers(day) for stop in stops) and not any(stop.covers(latest) for stop in stops)


def _under_the_books_codes(halt_list: HaltList, books: Books) -> dict[Security, Listed]:
    """Either side may lack the exchange of a code."""
    by_digits = defaultdict(list)
    for security in books.securities:
        by_digits[security.code].append(security)

    def held_as(security: Security) -> Security:
        fitting = [one for one in by_digits[security.code] if one.may_be(security)]
        return fitting[0] if len(fitting) == 1 and fitting[0] not in halt_list.securities else security

    return {held_as(security): listed for security, listed in halt_list.securities.items()}


def _namesakes(listed: Listed, uncoded: Sequence[Uncoded]) -> list[Uncoded]:
    return [one for one in uncoded if listed.name and is_one_name(fold(one.name), fold(listed.name))]
