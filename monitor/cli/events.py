import asyncio
import re
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.days import parse_day
from monitor.errors import MonitorError
from monitor.terminal import progress_bar, tell
from monitor.tools.exports import Format

if TYPE_CHECKING:
    from monitor.settings import Settings
    from monitor.store.search import Search

TABLE_ROWS = 100


def events(
    securities: Annotated[
        list[str] | None, typer.Option("--security", help="A code or short name, old or new; may be repeated.")
    ] = None,
    types: Annotated[
        list[str] | None, typer.Option("--type", help="A type or group, in English or Chinese; may be repeated.")
    ] = None,
    since: Annotated[
        date | None, typer.Option(parser=parse_day, metavar="DATE", help="The first day, in Beijing.")
    ] = None,
    until: Annotated[
        date | None, typer.Option(parser=parse_day, metavar="DATE", help="The last day, included.")
    ] = None,
    published: Annotated[
        bool, typer.Option("--published", help="Go by the day of publication, not the day on which events take effect.")
    ] = False,
    with_overruled: Annotated[
        bool, typer.Option("--all", help="Include events that were called off, corrected or overruled.")
    ] = False,
    limit: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, help=f"Keep only the latest so many. [default: all; {TABLE_ROWS} in a table]"),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file to write: .csv, .jsonl or .xlsx.")
    ] = None,
    chosen: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="csv is for Excel, and plain-csv for programs. [default: by the name of --output, else table]",
        ),
    ] = None,
) -> None:
    """List stored events, oldest first, or export them.

    An event that states no date counts on the day of its publication.
    """
    from monitor.settings import Settings
    from monitor.store.search import Search

    if since and until and since > until:
        raise MonitorError(f"--since {since} is after --until {until}")
    form = chosen or (Format.of(output) if output else Format.TABLE)
    if form is Format.XLSX and output is None:
        raise MonitorError("--format xlsx needs --output")
    settings = Settings.load()
    schema = settings.load_schema()
    try:
        wanted = [found for name in _items("--type", types) for found in schema.resolve(name)]
    except ValueError as error:
        raise MonitorError(f"--type: {error}") from None
    limit = limit or (TABLE_ROWS if form is Format.TABLE else None)
    search = Search(_items("--security", securities), wanted, since, until, published, limit, with_overruled)

    written, matching, overruled = asyncio.run(_export(settings, search, form, output))
    if written < matching:
        tell(f"these are the latest {written:,} of {matching:,} events; --limit sets how many")
    elif output or not written:
        tell(f"events: {written:,}")
    if overruled:
        tell(f"left out as called off, corrected or overruled: {overruled:,}; --all includes them")


def _items(option: str, values: list[str] | None) -> list[str]:
    """An empty value, as an unset shell variable leaves, must not come to mean everything."""
    items = [item.strip() for value in values or () for item in re.split("[,，、]", value) if item.strip()]
    if values and not items:
        raise MonitorError(f"{option} is empty")
    return items


async def _export(settings: "Settings", search: "Search", form: Format, output: Path | None) -> tuple[int, int, int]:
    """Returns how many events were written, how many match, and how many were left out as overruled."""
    from sqlalchemy.ext.asyncio import AsyncConnection

    from monitor.store.database import Database
    from monitor.store.migrate import check_version
    from monitor.store.search import COLUMNS
    from monitor.tools.exports.destination import exporting

    async with Database(settings, patient=True) as database:
        await database.attempt(check_version)
        matching, overruled = await database.attempt(search.count)
        expected = min(matching, search.limit or matching)
        with exporting(form, output, COLUMNS, expected) as write, progress_bar("Exporting", expected) as advance:

            async def copy(connection: AsyncConnection) -> int:
                written = 0
                async for records in search.batches(connection):
                    write(records)
                    advance(len(records))
                    written += len(records)
                return written

            return await database.attempt(copy), matching, overruled
