"""What the board shows of each kind of security, at a moment and for a watchlist."""

from datetime import date, timedelta
from functools import partial

from sqlalchemy import text

from monitor.alerts.board_words import BoardWords
from monitor.alerts.watchlist import Watchlist
from monitor.lists.securities import read_one
from monitor.store import analysts
from monitor.store.board import Group, read_board, read_freshness
from tests.monitor.boards import market
from tests.monitor.deciding import decide
from tests.monitor.notices import at, event, in_days, notice, resumption, suspension


async def board_of(store, settings, moment="03-10 12:00", *held):
    watchlist = Watchlist(map(read_one, held)) if held else None
    return await store.database.attempt(
        partial(read_board, settings=settings, at=moment and at(moment), watchlist=watchlist)
    )


def shown(board):
    return [f"{line.group} {line.security_code or line.short_name} {line.status}" for line in board.lines]


async def test_market_is_sorted_under_its_headings_and_agrees_with_the_view(store, settings):
    await store.write(*market())
    board = await board_of(store, settings)
    assert shown(board) == [
        "halted 600013 halted",
        "halted 浦原生物 suspended",
        "halted 600001 suspended",
        "halted 600003 suspended",
        "halted 600002 unconfirmed",
        "halting 600005 unknown",
        "resuming 600004 trading",
        "resuming 600003 suspended",
        "resuming 600012 unknown",
        "leaving 600007 delisting_period",
        "leaving 600011 listing_suspended",
        "called 113001 unknown",
        "risk_warning 600008 unknown",
        "gone 600010 delisted",
    ]
    [halting], [called] = board.group(Group.HALTING), board.group(Group.CALLED)
    assert (halting.next_change_at, halting.expected_end) == (at("03-12"), at("03-13 09:30"))
    assert (called.last_trading_date, called.effective_date) == (date(2020, 3, 17), date(2020, 3, 20))
    assert board.group(Group.LEAVING)[0].last_trading_date == date(2020, 3, 24)

    view = {
        row.security_code: row for row in await store.rows("SELECT * FROM security_status_at('2020-03-10 12:00+08')")
    }
    for line in board.group(Group.HALTED):
        if row := view.get(line.security_code):
            assert {name: getattr(line, name) for name in row._fields} == row._asdict()


async def test_watchlist_shows_a_holding_that_left_long_ago_and_what_may_be_held(store, settings):
    await store.write(*market())
    assert shown(await board_of(store, settings, "03-10 12:00", "600009", "600001", "600999")) == [
        "halted 600001 suspended",
        "gone 600009 delisted",
        "unidentified 浦原生物 suspended",
    ]
    assert shown(await board_of(store, settings, "03-10 12:00", "113001")) == [
        "called 113001 unknown",
        "unidentified 浦原生物 suspended",
    ]
    by_name = await board_of(store, settings, "03-10 12:00", "*ST岚湖精机", "浦原生物", "沅舟退", "没有这家")
    assert [line for line in shown(by_name) if not line.startswith("unidentified")] == [
        "halted 浦原生物 suspended",
        "halted 600001 suspended",
        "gone 600009 delisted",
    ]
    assert "unidentified 600003 suspended" in shown(by_name)  # Nothing has told its name.
    assert by_name.unknown_names == ("没有这家",)


async def test_watchlist_follows_a_renumbered_code(store, settings, tmp_path):
    (changes := tmp_path / "changes.csv").write_text("830001,920001\n")
    await store.restart(code_changes=changes)
    await store.write(notice("03-01", suspension("03-02", code="830001")))
    for code in ("830001", "920001"):
        assert shown(await board_of(store, settings, "03-10", code)) == ["halted 920001 suspended"]


async def test_stop_without_a_code_lasts_until_its_resumption(store, settings):
    named = {"code": None, "short_name": "浦原生物"}
    await store.write(notice("03-05", suspension("03-06", **named)), notice("05-06", resumption("05-07", **named)))
    days = ("03-05 12:00", "04-20", "05-06 12:00", "05-07 12:00", "05-08")
    assert [shown(await board_of(store, settings, day)) for day in days] == [
        ["halting 浦原生物 unknown"],
        ["halted 浦原生物 unconfirmed"],
        ["halted 浦原生物 unconfirmed", "resuming 浦原生物 unconfirmed"],
        ["resuming 浦原生物 trading"],
        [],
    ]


async def test_delisting_during_a_stop_is_under_both_headings_and_does_not_stay_for_ever(store, settings):
    await store.write(notice("03-01", suspension("03-02")), notice("03-05", event("listing_termination")))
    assert shown(await board_of(store, settings)) == [
        "halted 600001 delisting_announced",
        "leaving 600001 delisting_announced",
    ]
    assert shown(await board_of(store, settings, None)) == []
    assert shown(await board_of(store, settings, None, "600001")) == ["leaving 600001 delisting_announced"]


async def test_notice_with_tomorrows_stamp_counts_now_and_an_analyst_sees_its_decision(store, settings):
    await store.write(notice(in_days(1), suspension(in_days(1)), id="evening"))
    number = await decide(store, "confirm", "evening")

    async def as_analyst(connection):
        await analysts.admit(connection, settings.analyst_role)
        await connection.execute(text(f"SET LOCAL ROLE {settings.analyst_role}"))
        return await read_board(connection, settings, watchlist=Watchlist(map(read_one, ["600001", "岚湖精机"])))

    [line] = (await store.database.attempt(as_analyst)).lines
    assert (line.group, line.next_status) == (Group.HALTING, "suspended")
    assert (line.decision_id, line.authority, line.decided_by) == (number, "review", "lin")


async def test_feed_is_stale_when_empty_or_silent_whatever_was_decided(store, settings):
    freshness = partial(store.database.attempt, partial(read_freshness, settings=settings))
    assert (await freshness()).is_stale and (await freshness()).age is None
    await store.write(notice("03-01", suspension("03-02"), id="a"))
    assert not (await freshness()).is_stale
    await store.rows("UPDATE announcements SET stored_at = '2020-03-02 22:30+08'")
    await decide(store, "confirm", "a")
    assert (await freshness()).is_stale and (await freshness()).age >= timedelta(days=365)
    mornings = [partial(read_freshness, settings=settings, at=at(f"03-03 {clock}")) for clock in ("08:45", "09:05")]
    assert [(await store.database.attempt(read)).is_stale for read in mornings] == [False, True]


async def test_call_is_shown_until_its_date_and_changes_the_status_only_when_trading_ends(store, settings):
    call = event("early_redemption", "03-20", code="113001", last_trading_date="2020-03-17")
    await store.write(notice("01-02", event("listing", "01-03", code="113001")), notice("03-02", call))
    days = ("03-01", "03-17 14:00", "03-18", "03-21", "04-01")
    assert [shown(await board_of(store, settings, day)) for day in days] == [
        [],
        ["called 113001 trading"],
        ["called 113001 trading_ended"],
        ["gone 113001 trading_ended"],
        [],
    ]


async def test_resumption_without_a_stated_day_is_not_shown_as_if_it_had_one(store, settings):
    await store.write(
        notice("03-01", suspension("03-02"), suspension("03-02", code="600002")),
        notice("03-09 18:00", resumption()),
        notice("03-09 18:00", "<resumption security_code=600002 effective_date=?期满后>"),
    )
    lines = (await board_of(store, settings, "03-10 08:00")).group(Group.RESUMING)
    assert [(line.status, BoardWords("en").outlook(line)) for line in lines] == [
        ("suspended", "resumes 2020-03-10 09:30 (inferred)"),
        ("suspended", "will resume, on a day not known"),
    ]
