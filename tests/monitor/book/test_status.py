"""What security_status and suspension_periods make of a security's announcements."""

import random
from datetime import date

import pytest
from sqlalchemy import text

from tests.monitor.notices import CODE, SUSPENDED, at, event, halt, in_days, notice, resumption, suspension

EXPECTED, GOES_ON = {"note": "预计"}, {"note": "继续停牌"}
DELISTED = ("03-01", event("delisting", "03-02"))

# Each case has its notices, the status at some moments, and its stops as (start, end, what ended it).
CASES = {
    "suspension ends at its resumption": (
        [SUSPENDED, ("03-06", resumption("03-09 09:30"))],
        {"03-01 23:59": "unknown", "03-02": "suspended", "03-09 09:29": "suspended", "03-09 09:30": "trading"},
        [("03-02", "03-09 09:30", "resumption")],
    ),
    "suspension past its until is not trading": (
        [("03-01", suspension("03-02", until="03-09"))],
        {"03-08": "suspended", "03-09": "resumption_expected", "03-30": "resumption_expected", "03-31": "unconfirmed"},
        [("03-02", None, None)],
    ),
    "a definite day ends by itself, at the next opening": (
        [("03-05", suspension("03-06", duration="P1D"))],
        {"03-06 14:00": "suspended", "03-09 09:29": "suspended", "03-09 09:30": "trading"},
        [("03-06", "03-09 09:30", "duration")],
    ),
    "a postponement undoes a definite end": (
        [("03-05", suspension("03-06", duration="P1D")), ("03-06 18:00", suspension(**GOES_ON))],
        {"03-10": "suspended"},
        [("03-06", None, None)],
    ),
    "suspension past its expected duration is not trading": (
        [("03-01", suspension("03-02", duration="P1M", **EXPECTED))],
        {"04-01": "suspended", "04-02": "resumption_expected"},
        [("03-02", None, None)],
    ),
    "trading days pass over a holiday": (
        [("04-01", suspension("04-02", duration="?5个交易日"))],
        {"04-09 14:00": "suspended", "04-10 09:30": "trading"},
        [("04-02", "04-10 09:30", "duration")],
    ),
    "expected trading days end nothing": (
        [("04-01", suspension("04-02", duration="?5个交易日", **EXPECTED))],
        {"04-09 14:00": "suspended", "04-10 09:30": "resumption_expected"},
        [("04-02", None, None)],
    ),
    "silence leaves a stop unconfirmed, and a later stop is another": (
        [("03-02", suspension()), ("04-01", suspension())],
        {"03-23 14:00": "suspended", "03-24": "unconfirmed", "04-01": "suspended"},
        [("03-02", "04-01", "suspension"), ("04-01", None, None)],
    ),
    "a clear continuation revives it": (
        [("03-02", suspension()), ("04-01", suspension(**GOES_ON))],
        {"03-24": "suspended", "04-20": "suspended"},
        [("03-02", None, None)],
    ),
    "a year later it is of another stop": (
        [("01-02", suspension()), ("12-01", suspension(**GOES_ON))],
        {"06-01": "unconfirmed", "12-02": "suspended"},
        [("01-02", "12-01", "suspension"), ("12-01", None, None)],
    ),
    "a later first day is another stop": (
        [SUSPENDED, ("03-06", suspension("03-09"))],
        {"03-10": "suspended"},
        [("03-02", "03-09", "suspension"), ("03-09", None, None)],
    ),
    "notices that disagree leave it stopped": (
        [SUSPENDED, ("03-01 19:00", resumption("03-02"))],
        {"03-02 11:00": "suspended"},
        [("03-02", None, None)],
    ),
    "a suspended listing never lapses": (
        [("03-01", event("listing_suspension", "03-02"))],
        {"12-31": "listing_suspended"},
        [],
    ),
    "absurd duration is no end": (
        [("03-01", suspension("03-02", duration="P99999999Y"))],
        {"03-20": "suspended", "12-31": "unconfirmed"},
        [("03-02", None, None)],
    ),
    "repeats are one period, even after its end": (
        [
            ("03-01", suspension("03-02 09:30", duration="P1D"), resumption("03-03 09:30")),
            ("03-02", suspension("03-02", duration="P1D")),
            ("03-02 08:00", suspension()),
            ("03-04", suspension("03-02")),
            ("03-04", resumption("03-03")),
            ("03-04", resumption()),
        ],
        {"03-02 12:00": "suspended", "03-03 10:00": "trading", "03-05": "trading"},
        [("03-02 09:30", "03-03 09:30", "resumption")],
    ),
    "continuation moves the expected end": (
        [("03-01", suspension("03-02", until="03-09")), ("03-06", suspension("03-09", until="04-09", **GOES_ON))],
        {"03-20": "suspended", "04-09": "resumption_expected"},
        [("03-02", None, None)],
    ),
    "latest notice wins, though it recites the first day and shortens": (
        [
            SUSPENDED,
            ("03-06", suspension("03-09", until="06-09", **GOES_ON)),
            ("03-20", suspension("03-02", until="04-01")),
        ],
        {"03-31": "suspended", "04-01": "resumption_expected"},
        [("03-02", None, None)],
    ),
    "progress notice keeps an end that lies ahead": (
        [("03-01", suspension("03-02", until="04-01")), ("03-10", suspension())],
        {"04-01": "resumption_expected"},
        [("03-02", None, None)],
    ),
    "progress notice clears an end that has passed": (
        [("03-01", suspension("03-02", until="03-09")), ("03-10", suspension())],
        {"03-11": "suspended"},
        [("03-02", None, None)],
    ),
    "continuation by trading days moves the end": (
        [
            ("03-01", suspension("03-02", until="03-10")),
            ("03-06", suspension("03-09", duration="?5个交易日", **GOES_ON)),
        ],
        {"03-11": "suspended", "03-16 09:30": "resumption_expected"},
        [("03-02", None, None)],
    ),
    "resumption called off for its own day": (
        [SUSPENDED, ("03-04", resumption("03-09")), ("03-06", suspension("03-09 09:30"))],
        {"03-09 09:00": "suspended", "03-10": "suspended"},
        [("03-02", None, None)],
    ),
    "continuation called off for its own day": (
        [SUSPENDED, ("03-04", suspension("03-09 09:30", **GOES_ON)), ("03-06", resumption("03-09"))],
        {"03-09 10:00": "trading"},
        [("03-02", "03-09", "resumption")],
    ),
    "resumption put in doubt by a later title": (
        [SUSPENDED, ("03-04", resumption("03-09")), ("03-06", "停牌公告：", suspension())],
        {"03-08": "suspended", "03-10": "suspended"},
        [("03-02", None, None)],
    ),
    "resumption overtaken by a later expected end": (
        [SUSPENDED, ("03-04", resumption("03-09")), ("03-06", suspension(until="04-01"))],
        {"03-10": "suspended"},
        [("03-02", None, None)],
    ),
    "resumption moved to a later day": (
        [SUSPENDED, ("03-04", resumption("03-09")), ("03-06", resumption("03-12"))],
        {"03-10": "suspended", "03-12": "trading"},
        [("03-02", "03-12", "resumption")],
    ),
    "progress and resumption in one notice": (
        [SUSPENDED, ("03-09", suspension(), resumption("03-09"))],
        {"03-09 10:00": "trading"},
        [("03-02", "03-09", "resumption")],
    ),
    "suspended again on the evening of a resumption": (
        [SUSPENDED, ("03-06", resumption("03-09")), ("03-09 18:00", suspension())],
        {"03-09 10:00": "trading", "03-09 19:00": "suspended"},
        [("03-02", "03-09", "resumption"), ("03-09 18:00", None, None)],
    ),
    "an undated resumption takes effect by the next opening": (
        [("03-02", suspension()), ("03-05", suspension()), ("03-09", resumption()), ("06-01", suspension())],
        {"03-02": "suspended", "03-09": "suspended", "03-09 09:30": "trading", "06-01": "suspended"},
        [("03-02", "03-09 09:30", "resumption"), ("06-01", None, None)],
    ),
    "on a Friday evening that is Monday's": (
        [SUSPENDED, ("03-06 18:00", resumption())],
        {"03-09 09:29": "suspended", "03-09 09:30": "trading"},
        [("03-02", "03-09 09:30", "resumption")],
    ),
    "one title for both": (
        [("03-02", resumption(), suspension())],
        {"03-02 12:00": "suspended", "03-03 09:30": "trading"},
        [("03-02", "03-03 09:30", "resumption")],
    ),
    "undated resumption follows the suspension of its notice": (
        [("03-01", suspension("03-05", duration="P2D"), resumption())],
        {"03-06": "suspended", "03-09 09:30": "trading"},
        [("03-05", "03-09 09:30", "resumption")],
    ),
    "titles give way to dates from another feed": (
        [
            ("03-01 18:00", suspension()),
            ("03-02", suspension("03-03")),
            ("03-06 18:00", resumption()),
            ("03-07", resumption("03-09")),
        ],
        {"03-02": "unknown", "03-08": "suspended", "03-09": "trading"},
        [("03-03", "03-09", "resumption")],
    ),
    "halt ends at its until": (
        [("03-01", halt("03-02 09:30", until="03-02 10:30"))],
        {"03-02 10:29": "halted", "03-02 10:30": "trading"},
        [("03-02 09:30", "03-02 10:30", "until")],
    ),
    "halt ends at its duration": (
        [("03-02", halt("03-02 10:00", duration="PT10M")), ("03-02", halt("03-02 10:10", duration="PT30M"))],
        {"03-02 10:39": "halted", "03-02 10:40": "trading"},
        [("03-02 10:00", "03-02 10:10", "duration"), ("03-02 10:10", "03-02 10:40", "duration")],
    ),
    "halt ends at an earlier resumption": (
        [("03-02", halt("03-02 10:00", duration="PT1H")), ("03-02", resumption("03-02 10:20"))],
        {"03-02 10:20": "trading"},
        [("03-02 10:00", "03-02 10:20", "resumption")],
    ),
    "resumption in the notice beats its duration": (
        [("03-02", halt("03-02 11:00", duration="PT1H"), resumption("03-02 13:30"))],
        {"03-02 13:15": "resumption_expected", "03-02 13:30": "trading"},
        [("03-02 11:00", "03-02 13:30", "resumption")],
    ),
    "halt is extended": (
        [
            ("03-02 09:00", halt("03-02 09:30", until="03-02 10:30")),
            ("03-02 10:00", halt("03-02 10:00", until="03-02 14:57")),
        ],
        {"03-02 11:00": "halted", "03-02 14:57": "trading"},
        [("03-02 09:30", "03-02 14:57", "until")],
    ),
    "halt with no end is overdue after its day": (
        [("03-02", halt("03-02 10:00")), ("04-01", halt("04-01 10:00", duration="PT10M"))],
        {"03-02 23:59": "halted", "03-03": "resumption_expected", "04-01 10:10": "trading"},
        [("03-02 10:00", "04-01 10:00", "temporary_halt"), ("04-01 10:00", "04-01 10:10", "duration")],
    ),
    "undated halt may be tomorrow's": (
        [("03-02 20:00", halt(duration="PT1H"))],
        {"03-03 10:00": "halted", "03-04": "resumption_expected"},
        [("03-02 20:00", None, None)],
    ),
    "short halt with no time lasts its day": (
        [("03-02", halt("03-02", duration="PT30M"))],
        {"03-02 14:00": "halted", "03-03": "trading"},
        [("03-02", "03-03", "duration")],
    ),
    "halt until its own day lasts that day": (
        [("03-02", halt("03-02 09:30", until="03-02"))],
        {"03-02 14:00": "halted", "03-03": "trading"},
        [("03-02 09:30", "03-03", "until")],
    ),
    "report of a halt gives way to its times": (
        [("03-02 10:01", halt("03-02 10:00"), resumption("03-02 10:10")), ("03-02 10:15", halt("03-02"))],
        {"03-02 09:45": "unknown", "03-02 10:20": "trading"},
        [("03-02 10:00", "03-02 10:10", "resumption")],
    ),
    "resumption with no time follows its halt": (
        [("03-02", resumption("03-02"), halt("03-02 10:00"))],
        {"03-02 10:05": "halted", "03-03": "trading"},
        [("03-02 10:00", "03-03", "resumption")],
    ),
    "halted on the day of resumption": (
        [SUSPENDED, ("03-06", resumption("03-09")), ("03-09", halt("03-09 09:30"), resumption("03-09 09:40"))],
        {"03-09 09:35": "halted", "03-09 09:40": "trading"},
        [("03-02", "03-09", "resumption"), ("03-09 09:30", "03-09 09:40", "resumption")],
    ),
    "halted at the moment of resumption": (
        [SUSPENDED, ("03-06", resumption("03-09 09:30")), ("03-09", halt("03-09 09:30", duration="PT10M"))],
        {"03-09 09:35": "halted", "03-09 09:40": "trading"},
        [("03-02", "03-09 09:30", "resumption"), ("03-09 09:30", "03-09 09:40", "duration")],
    ),
    "a fund halted every morning": (
        [(f"03-0{day - 1}", halt(f"03-0{day} 09:30"), resumption(f"03-0{day} 10:30")) for day in (2, 3)],
        {"03-02 11:00": "trading", "03-03 10:00": "halted"},
        [("03-02 09:30", "03-02 10:30", "resumption"), ("03-03 09:30", "03-03 10:30", "resumption")],
    ),
    "end of a halt does not end a suspension": (
        [SUSPENDED, ("03-02", halt("03-02 09:30", duration="PT1H"))],
        {"03-03": "suspended"},
        [("03-02", None, None)],
    ),
    "halt turns into a suspension": (
        [("03-02", halt("03-02 10:00", until="03-02 14:00")), ("03-02", suspension("03-02 13:00"))],
        {"03-02 14:30": "suspended"},
        [("03-02 10:00", "03-02 13:00", "suspension"), ("03-02 13:00", None, None)],
    ),
    "new shares do not end a suspension": (
        [("01-02", event("listing", "01-06")), SUSPENDED, ("03-04", event("listing", "03-05"))],
        {"01-05": "unknown", "01-06": "trading", "03-06": "suspended"},
        [("03-02", None, None)],
    ),
    "the way out of the market": (
        [
            SUSPENDED,
            ("04-01", event("listing_termination", last_trading_date="2020-04-28"), resumption("04-08")),
            ("04-28", event("listing_termination", "05-06"), event("delisting", "05-06")),
        ],
        {
            "03-20": "suspended",
            "04-01": "delisting_announced",
            "04-28 14:00": "delisting_period",
            "04-29": "trading_ended",
            "05-06": "delisted",
        },
        [("03-02", "04-08", "resumption")],
    ),
    "a delisting period trades from its first day to its last": (
        [
            SUSPENDED,
            ("03-10", event("listing_termination"), event("delisting_period", "03-18", last_trading_date="2020-04-08")),
        ],
        {
            "03-17": "delisting_announced",
            "03-18": "delisting_period",
            "04-08 14:00": "delisting_period",
            "04-09": "trading_ended",
        },
        [("03-02", "03-18", "delisting_period")],
    ),
    "an undated delisting period does not end a stop": (
        [SUSPENDED, ("03-10", event("delisting_period"))],
        {"03-11": "delisting_announced"},
        [("03-02", None, None)],
    ),
    "a called bond trades until its last day": (
        [
            ("01-02", event("listing", "01-06")),
            ("03-02", event("early_redemption", "03-24", last_trading_date="2020-03-18")),
        ],
        {"03-18 14:00": "trading", "03-19": "trading_ended", "03-25": "trading_ended"},
        [],
    ),
    "a risk warning, or a call without days, changes no status": (
        [("01-02", event("listing", "01-06")), ("03-02", event("risk_warning", "03-04"), event("early_redemption"))],
        {"03-25": "trading"},
        [],
    ),
    "undated delisting is only announced": (
        [("01-02", event("listing", "01-06")), ("03-02", event("delisting"), event("maturity_redemption"))],
        {"03-01": "trading", "12-31": "delisting_announced"},
        [],
    ),
    "termination ends a suspension": (
        [SUSPENDED, ("04-01", event("listing_termination", "04-08"))],
        {"03-20": "suspended", "04-07": "unconfirmed", "04-08": "listing_terminated"},
        [("03-02", "04-08", "listing_termination")],
    ),
    "terminated shares trade for a last time": (
        [("03-01", event("listing_termination", "03-02")), ("03-04", resumption("03-09"))],
        {"03-08": "listing_terminated", "03-09": "delisting_period"},
        [],
    ),
    "nothing but a listing undoes a delisting": (
        [
            DELISTED,
            ("03-03", halt("03-03 10:00", duration="PT1H"), event("delisting")),
            ("03-04", suspension("03-04"), resumption("03-05"), event("listing_termination", "03-06")),
            ("09-01", event("listing", "09-08")),
        ],
        {"03-03 12:00": "delisted", "09-07": "delisted", "09-08": "trading"},
        [],
    ),
    "undated relisting is unknown": ([DELISTED, ("09-01", event("listing"))], {"09-02": "unknown"}, []),
    "listing is suspended and restored": (
        [
            SUSPENDED,
            ("05-01", event("listing_suspension", "05-06"), suspension("05-06")),
            ("09-01", event("listing", "09-08"), resumption("09-08")),
        ],
        {"05-06": "listing_suspended", "09-08": "trading"},
        [("03-02", "05-06", "listing_suspension")],
    ),
    "bond matures": (
        [
            ("01-02", event("bond_transfer", "01-06")),
            ("03-02", event("maturity_redemption", "03-09", last_trading_date="2020-03-05")),
        ],
        {"03-05 14:00": "trading", "03-06": "trading_ended", "03-09": "matured"},
        [],
    ),
}


async def observe(store, code, moments):
    statuses = {}
    for moment in moments:
        query = f"SELECT status FROM security_status_at('{at(moment)}') WHERE security_code = '{code}'"
        (statuses[moment],) = await store.column(query)
    query = f"SELECT starts_at, ends_at, ended_by FROM suspension_periods WHERE security_code = '{code}' ORDER BY 1"
    return statuses, await store.rows(query)


async def test_status_follows_the_rules(store, subtests):
    """One database serves all cases, each under a code of its own. Their notices arrive in any order."""
    codes = {name: str(600100 + number) for number, name in enumerate(CASES)}
    jobs = [
        notice(published, *(one.replace(CODE, codes[name]) for one in events), title=events[0].partition("<")[0])
        for name, (notices, _, _) in CASES.items()
        for published, *events in notices
    ]
    random.Random(0).shuffle(jobs)
    for start in range(0, len(jobs), 10):
        await store.write(*jobs[start : start + 10])

    for name, (_, statuses, stops) in CASES.items():
        with subtests.test(name):
            found_statuses, found_stops = await observe(store, codes[name], statuses)
            assert found_statuses == statuses
            assert found_stops == [(at(start), end and at(end), cause) for start, end, cause in stops]


@pytest.mark.parametrize("zone", ["Pacific/Pago_Pago", "Pacific/Kiritimati", "America/New_York"])
async def test_time_zone_of_the_session_changes_nothing(store, zone):
    await store.write(
        notice("03-01", suspension("03-07", duration="P2D", **EXPECTED)),  # Over the start of summer time in New York.
        notice(in_days(-2), suspension(in_days(0), code="000002"), resumption(in_days(2), code="000002")),
        notice(in_days(-2), event("interest_payment", in_days(-1), code="000003")),
    )

    async def read(connection):
        await connection.execute(text(f"SET LOCAL timezone = '{zone}'"))
        queries = (
            "SELECT status, next_status, expected_end FROM security_status ORDER BY security_code",
            "SELECT start_date FROM suspension_periods ORDER BY security_code",
            "SELECT effective_date - beijing_today() = days_ahead, effective_date FROM upcoming_events ORDER BY 2",
        )
        return [(await connection.execute(text(query))).all() for query in queries]

    statuses, starts, upcoming = await store.database.attempt(read)
    assert statuses == [("suspended", "trading", None), ("unconfirmed", None, at("03-09"))]
    assert starts == [(in_days(0),), (date(2020, 3, 7),)]
    assert upcoming == [(True, in_days(0)), (True, in_days(2))]


async def test_status_and_period_lead_to_their_evidence(store):
    first = notice("03-02", suspension(short_name="甲股份"), url="https://example.com/1")
    second = notice("03-06", suspension("03-09", short_name="甲股份", duration="?5个交易日", **GOES_ON))
    await store.write(first, second)
    assert await store.rows(
        "SELECT short_name, status, since, start_is_stated, stated_end, evidence, announcement_id"
        " FROM security_status_at('2020-03-10')"
    ) == [("甲股份", "suspended", at("03-02"), False, "5个交易日", second.announcement.body, second.announcement.id)]

    last = notice("03-13", resumption("03-16", short_name="甲股份"))
    await store.write(last)
    assert await store.rows(
        "SELECT p.type, p.url, p.evidence, end_is_stated, latest.announcement_id, ending.announcement_id"
        " FROM suspension_periods p JOIN current_events latest ON latest.event_id = last_event_id"
        " JOIN current_events ending ON ending.event_id = end_event_id"
    ) == [
        (
            "suspension",
            "https://example.com/1",
            first.announcement.body,
            True,
            *(job.announcement.id for job in (second, last)),
        )
    ]


async def test_status_shows_the_name_that_is_in_force(store):
    renaming = event("name_change", "03-03", short_name="*ST甲", new_short_name="甲股份")
    await store.write(
        notice("03-01", suspension("03-02", short_name="*ST甲"), resumption("03-03", short_name="*ST甲"), renaming)
    )
    query = "SELECT short_name FROM security_status_at('{}')"
    assert [await store.column(query.format(at(day))) for day in ("03-02", "03-03")] == [["*ST甲"], ["甲股份"]]


async def test_undated_notice_without_published_counts_from_its_kafka_timestamp(store):
    job = notice(None, suspension())
    await store.write(job)
    assert await store.rows("SELECT starts_at, start_is_stated FROM suspension_periods") == [
        (job.message.timestamp, False)
    ]


async def test_events_without_a_code_and_coupons_give_no_status(store):
    await store.write(
        notice("03-01", suspension("03-02", code=None, short_name="甲"), event("interest_payment", "03-02"))
    )
    assert [await store.count(view) for view in ("security_status", "suspension_periods")] == [0, 0]
