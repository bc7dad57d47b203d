"""Finds every record of a search, in few requests, by counting.

The order of records proves nothing: many bear the same midnight, so a new one may stand on any page, and paging may
skip one. A search is therefore done only when as many different records have been seen as the service says it has.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from math import ceil

from monitor.collector.search import MAX_PAGES, PAGE_SIZE, Page, Query


@dataclass
class _Tally:
    total: int = 0
    keys: set[str] = field(default_factory=set)
    missing: int = 0
    """Counted by the service at the last look, but on no page."""
    out_of_reach: int = 0
    """Missing at two looks in a row. They are not looked for again."""
    parts: dict[Query, "_Tally"] = field(default_factory=lambda: defaultdict(_Tally))

    @property
    def is_full(self) -> bool:
        return len(self.keys) + self.out_of_reach >= self.total

    def begin_with(self, first: Page) -> bool:
        """Returns whether anything has changed."""
        has_changed = first.total != self.total or not first.keys <= self.keys
        if first.total < max(self.total, len(self.keys | first.keys)):  # Some were withdrawn. We cannot tell which.
            self.keys, self.out_of_reach = set(), 0
        self.total = first.total
        self.keys |= first.keys
        return has_changed


class Survey:
    """One record that is withdrawn while another is added leaves the count unchanged. A new survey finds it."""

    def __init__(self, read_page: Callable[[Query, int], Awaitable[Page]]) -> None:
        self._read_page = read_page
        self._tallies: dict[Query, _Tally] = defaultdict(_Tally)

    async def look(self, query: Query) -> int:
        """Reads pages until nothing is left unseen. Returns how many records could not be reached."""
        await self._look(query, self._tallies[query])
        return self._tallies[query].missing

    async def _look(self, query: Query, tally: _Tally) -> None:
        page = await self._read_page(query, 1)
        has_changed, is_one_day = tally.begin_with(page), query.first_day == query.last_day
        is_split = page.total > (MAX_PAGES if is_one_day else 1) * PAGE_SIZE
        if not is_split:
            tally.parts.clear()
        elif has_changed or not tally.is_full:
            for part in query.parts:
                await self._look(part, tally.parts[part])
                tally.keys |= tally.parts[part].keys
        if is_one_day:
            await self._page_on(query, tally, page)
        if not is_split and page.total > PAGE_SIZE:
            for part in query.parts:  # Paging has skipped some.
                if not tally.is_full:
                    await self._look(part, narrower := _Tally())
                    tally.keys |= narrower.keys
        missing = max(tally.total - len(tally.keys), 0)
        tally.missing, tally.out_of_reach = missing, min(missing, tally.missing)

    async def _page_on(self, query: Query, tally: _Tally, page: Page) -> None:
        for number in range(2, MAX_PAGES + 1):
            if tally.is_full or not page.records or number > ceil(page.total / PAGE_SIZE):
                return
            page = await self._read_page(query, number)
            tally.keys |= page.keys
