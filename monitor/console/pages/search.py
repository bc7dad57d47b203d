"""Finding a security. A search that can mean only one leads straight to it."""

from aiohttp import web
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Security, read_code
from monitor.console.links import security_page
from monitor.console.visit import Visit, redirect
from monitor.store import securities

MOST_FOUND = 50
MOST_UNCODED = 10
LONGEST_QUERY = 100


async def show(visit: Visit) -> web.Response:
    return await results(visit, visit.query.text("q"))


async def results(visit: Visit, written: str, status_if_none: int = 200) -> web.Response:
    written = written[:LONGEST_QUERY]

    async def read(connection: AsyncConnection) -> dict[str, object] | Security:
        code = read_code(written)
        coded = await securities.with_digits(connection, code.code) if code else []
        if code and (meant := the_one_meant(code, coded)) and not _may_be_a_beginning(written):
            return meant
        rows = await securities.matching(connection, written, MOST_FOUND + 1)
        matches = dict.fromkeys(coded) | {Security(row.code, row.exchange): row for row in rows}
        uncoded = await securities.events_without_a_code(connection, written, MOST_UNCODED) if written else []
        whole = [one for one, row in matches.items() if row and row.distance < 2]
        if not (uncoded or (code and code.exchange and not _may_be_a_beginning(written))):
            for only in (list(matches), whole):
                if len(only) == 1:
                    return only[0]
        shown = list(matches)[:MOST_FOUND]
        statuses = await securities.statuses(connection, shown)
        return {
            "found": [(one, statuses[one], matches[one]) for one in shown],
            "has_more": len(matches) > MOST_FOUND,
            "uncoded": uncoded,
        }

    found = await visit.read(read)
    if isinstance(found, Security):
        return redirect(security_page(*found))
    return await visit.render("search", 200 if found["found"] else status_if_none, query=written, **found)


def the_one_meant(written: Security, known: list[Security]) -> Security | None:
    """Of those with its digits. A code that was renumbered may have moved to another exchange."""
    exact = [one for one in known if one.exchange == written.exchange]
    possible = [one for one in known if one.may_be(written) or one.code != written.code]
    return next((found[0] for found in (exact, possible) if len(found) == 1), None)


def _may_be_a_beginning(written: str) -> bool:
    """2528 is 002528 from a spreadsheet, or the start of 252801."""
    return written.isdecimal() and len(written) < 6
