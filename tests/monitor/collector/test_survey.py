"""Every record is found, wherever it stands, and a quiet service is asked once."""

import random

import pytest

from monitor.collector.search import Query, _page_of
from monitor.collector.survey import Survey
from tests.monitor.collector.cninfo import Cninfo, day

OPEN_DAYS = Query("shares", day(-1), day(14))


class Surveyed(Cninfo):
    def __init__(self):
        super().__init__()
        self.seen, self.survey = set(), Survey(self._read_page)

    async def _read_page(self, query, number):
        page = _page_of(self.answer(query.form(number)))
        self.seen |= page.keys
        return page

    async def requests_to_look(self, missing=0):
        self.searches.clear()
        assert await self.survey.look(OPEN_DAYS) == missing
        return len(self.searches)

    @property
    def unseen(self):
        return {"{announcementId}/{secCode}".format(**row["record"]) for row in self.rows} - self.seen


async def test_a_day_past_the_hundredth_page_is_split_until_all_is_found():
    service = Surveyed()
    service.fill(2000, plate="szcy", category="category_ndbg_szsh")
    service.fill(1100, plate="szcy")
    service.fill(40, plate="szcy", trade="教育")
    service.fill(40, plate="bj")
    await service.requests_to_look()
    assert service.unseen == set()
    assert max(int(form["pageNum"]) for form in service.searches) <= 100
    assert await service.requests_to_look() == 1


@pytest.mark.parametrize("seed", range(5))
async def test_records_that_come_and_go_on_any_page_are_all_found(seed):
    service, draw = Surveyed(), random.Random(seed)
    for number in range(25):
        if draw.random() < 0.2 and service.rows:
            service.rows.pop(draw.randrange(len(service.rows)))
        else:
            for one in range(draw.choice((1, 2, 50))):
                service.add("制度", on=day(draw.choice((-1, 0, 0, 1, 3))), number=1000 * number + one + 1)
        await service.requests_to_look()
        assert service.unseen == set()


async def test_a_joint_notice_counts_once_under_each_security():
    service = Surveyed()
    service.add("吸收合并", "605971", number=7)
    service.add("吸收合并", "605972", number=7)
    assert (await service.requests_to_look(), len(service.seen)) == (1, 2)


async def test_what_unsteady_paging_skips_is_found_in_narrower_searches():
    service = Surveyed()
    service.unsteady = random.Random(0)
    for plate in ("szmb", "shmb", "bj"):
        service.fill(25, plate=plate)
    await service.requests_to_look()
    assert service.unseen == set()


async def test_records_out_of_reach_are_counted_and_not_chased_for_ever():
    service = Surveyed()
    service.fill(3005, category="none")
    await service.requests_to_look(missing=5)
    await service.requests_to_look(missing=5)
    assert await service.requests_to_look(missing=5) == 1
