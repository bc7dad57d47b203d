"""Finding a security by its code or any of its names, and reading its names, status and periods."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, text
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Security, fold, name_stem
from monitor.book.directory import Role, lookup_of
from monitor.book.entries import STOPS

_CODES = "ARRAY(SELECT CAST(:code AS text) UNION SELECT old_code FROM code_changes WHERE new_code = :code)"
_LATEST_CODE = text("SELECT current_code(:code)")
_OLD_CODES = text("SELECT old_code FROM code_changes WHERE new_code = :code ORDER BY 1")
_EVERY_CODE = text("""
    WITH latest (code) AS (SELECT current_code(unnest(CAST(:codes AS text[]))))
    SELECT code FROM latest UNION SELECT old_code FROM code_changes JOIN latest ON new_code = code
""")
_EXCHANGES = text("""
    SELECT exchange FROM book_entries WHERE security_code = :code
    UNION SELECT exchange FROM security_names WHERE security_code = :code AND exchange <> ''
    ORDER BY 1
""")
_IS_NAMED = text(f"SELECT EXISTS (SELECT FROM security_names WHERE security_code = ANY ({_CODES}))")
_MATCHES = text("""
    WITH found AS (
        SELECT coalesce(new_code, security_code) AS code, nullif(exchange, '') AS exchange, role, name,
               CASE WHEN name = :folded THEN 0 WHEN lookup = :lookup THEN 1 ELSE 2 END AS distance
        FROM security_names LEFT JOIN code_changes ON old_code = security_code
        WHERE starts_with(security_code, :folded)
           OR (role IN ('short_name', 'company') AND (strpos(name, :stem) > 0 OR lookup = :lookup))
    )
    SELECT * FROM (
        SELECT DISTINCT ON (code, exchange) * FROM found f
        WHERE exchange IS NOT NULL
           OR NOT EXISTS (SELECT FROM security_names WHERE security_code = f.code AND exchange <> '')
           OR EXISTS (SELECT FROM book_entries WHERE book = f.code || '/')
        ORDER BY code, exchange, distance, role DESC, name
    ) best ORDER BY distance, code, exchange LIMIT :limit
""")
_UNCODED = text("""
    SELECT e.*, coalesce(short_name, security_name, company) AS name
    FROM (
        SELECT event_id FROM book_entries WHERE lookup = :lookup AND security_code IS NULL AND event_id IS NOT NULL
        ORDER BY announced_at + interval '0' DESC LIMIT :limit
    ) waiting, LATERAL (SELECT * FROM security_events WHERE event_id = waiting.event_id OFFSET 0) e
    ORDER BY announced_at DESC
""")
_STATUSES = text("""
    SELECT wanted.code, wanted.exchange AS place, s.*, coalesce(s.short_name, (
        SELECT upper(name) FROM security_names n
        WHERE n.security_code = wanted.code AND role = 'short_name' AND n.exchange IN ('', wanted.exchange)
        ORDER BY since <= beijing_today() DESC, since DESC, name LIMIT 1
    )) AS name
    FROM unnest(CAST(:codes AS text[]), CAST(:exchanges AS text[])) AS wanted (code, exchange)
    LEFT JOIN LATERAL (
        SELECT * FROM security_status
        WHERE security_code = wanted.code AND exchange IS NOT DISTINCT FROM wanted.exchange OFFSET 0
    ) s ON true
""")
_NAMES = text(f"""
    SELECT role, upper(name) AS name FROM security_names
    WHERE security_code = ANY ({_CODES}) AND role <> 'code'
      AND (security_code <> :code OR exchange IN ('', CAST(:exchange AS text)))
    GROUP BY role, name ORDER BY min(since) DESC, name
""")
_PERIODS = text(f"""
    SELECT p.*, e.revision, p.begun_by IN {STOPS} AS is_stop
    FROM (
        SELECT * FROM status_periods WHERE book = :book AND starts_at IS NOT NULL
        ORDER BY ordinal DESC LIMIT :limit OFFSET :offset
    ) p LEFT JOIN events e USING (event_id) ORDER BY p.ordinal DESC
""")


async def with_digits(connection: AsyncConnection, code: str) -> list[Security]:
    """Every known security that has this code or once had it, under its latest code."""
    latest = {"code": await connection.scalar(_LATEST_CODE, {"code": code})}
    found = [Security(latest["code"], exchange) for exchange in await connection.scalars(_EXCHANGES, latest)]
    return found or ([Security(latest["code"])] if await connection.scalar(_IS_NAMED, latest) else [])


async def matching(connection: AsyncConnection, written: str, limit: int) -> Sequence[Row[Any]]:
    """By the start of a code, or by any part of any name. A `distance` below 2 is the whole name, but for its marks."""
    words = {"folded": fold(written), "stem": name_stem(written), "lookup": lookup_of(Role.SHORT_NAME, written)}
    return (await connection.execute(_MATCHES, words | {"limit": limit})).all() if words["folded"] else []


async def events_without_a_code(connection: AsyncConnection, name: str, limit: int) -> Sequence[Row[Any]]:
    return (await connection.execute(_UNCODED, {"lookup": lookup_of(Role.SHORT_NAME, name), "limit": limit})).all()


async def statuses(connection: AsyncConnection, securities: Sequence[Security]) -> dict[Security, Row[Any]]:
    """The columns of `security_status`, null where nothing was said of its trading, and its `name`."""
    wanted = {"codes": [one.code for one in securities], "exchanges": [one.exchange for one in securities]}
    return {Security(row.code, row.place): row for row in await connection.execute(_STATUSES, wanted)}


async def statuses_by_digits(connection: AsyncConnection, code: str | None) -> list[Row[Any]]:
    """Of each security with that code, and of the code alone if none is known."""
    if not code:
        return []
    return list((await statuses(connection, await with_digits(connection, code) or [Security(code)])).values())


async def names(connection: AsyncConnection, security: Security) -> Sequence[Row[Any]]:
    """Each `role` and `name` that the directory has, the latest first."""
    return (await connection.execute(_NAMES, security._asdict())).all()


async def old_codes(connection: AsyncConnection, security: Security) -> Sequence[str]:
    return (await connection.scalars(_OLD_CODES, {"code": security.code})).all()


async def every_code(connection: AsyncConnection, codes: Sequence[str]) -> list[str]:
    """Those, with all that their securities have or had."""
    return list(await connection.scalars(_EVERY_CODE, {"codes": codes}))


async def periods(connection: AsyncConnection, security: Security, limit: int, offset: int) -> Sequence[Row[Any]]:
    """The latest first."""
    book = f"{security.code}/{security.exchange or ''}"
    return (await connection.execute(_PERIODS, {"book": book, "limit": limit, "offset": offset})).all()
