"""Today: the board that `dlemc status` prints, for the market or a watchlist."""

import asyncio
from functools import partial
from urllib.parse import quote, unquote

from aiohttp import web

from monitor.alerts.watchlist import Watchlist
from monitor.console import watchlists
from monitor.console.inputs import Inputs, Problem, posted
from monitor.console.visit import Visit, redirect
from monitor.console.watchlists import Choice
from monitor.store.board import Board, Group, read_board
from monitor.tools.exports.board_workbook import board_workbook

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


async def show(visit: Visit) -> web.Response:
    response = await _render(visit, watchlists.as_text(watchlists.from_cookie(visit.cookie("codes"))))
    # Two tabs with different lists would otherwise take turns at being remembered.
    if (chosen := visit.query.text("list")) and "X-Refresh" not in visit.request.headers:
        visit.remember(response, "list", quote(chosen))
    return response


async def save_watchlist(visit: Visit) -> web.Response:
    typed = Inputs(await posted(visit.request)).text("codes")
    try:
        cookie = watchlists.to_cookie(watchlists.read_typed(typed))
    except Problem as problem:
        return await _render(visit, typed, problem)
    response = redirect("/?list=mine" if cookie else "/?list=all")
    visit.remember(response, "codes", cookie)
    return response


async def export(visit: Visit) -> web.Response:
    board = await _read(visit, _choose(visit)[1])
    headers = {"Content-Disposition": f'attachment; filename="status-{board.at:%Y%m%d-%H%M}.xlsx"'}
    return web.Response(body=await asyncio.to_thread(board_workbook, board), content_type=XLSX, headers=headers)


async def _render(visit: Visit, typed: str, problem: Problem | None = None) -> web.Response:
    choices, chosen = _choose(visit)
    board = await _read(visit, chosen)
    return await visit.render(
        "today",
        problem.status if problem else 200,
        board=board,
        groups={group: board.group(group) for group in Group if chosen or group is not Group.UNIDENTIFIED},
        is_trading_day=visit.desk.settings.calendar.is_open(board.at.date()),
        choices=choices,
        chosen=chosen,
        typed=typed,
        refusal=problem and visit.words(*problem.wording),
    )


async def _read(visit: Visit, chosen: Choice | None) -> Board:
    watchlist = chosen.watchlist if chosen else None
    return await visit.read(partial(read_board, settings=visit.desk.settings, watchlist=watchlist))


def _choose(visit: Visit) -> tuple[list[Choice], Choice | None]:
    """None is the whole market. It also stands in for a remembered list that is gone."""
    choices = {choice.key: choice for choice in watchlists.of_rules(visit.desk.rules)}
    if own := watchlists.from_cookie(visit.cookie("codes")):
        choices["mine"] = Choice("mine", visit.words("我的自选", "My list"), Watchlist(own))
    key = visit.query.choice("list", dict.fromkeys(["all", *choices, "mine"])) or unquote(visit.cookie("list"))
    return list(choices.values()), choices.get(key)
