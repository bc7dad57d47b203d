import asyncio
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.days import parse_day
from monitor.errors import MonitorError
from monitor.terminal import tell


def collect(
    watchlist: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Send only the announcements of these securities.")
    ] = None,
    since: Annotated[
        date | None, typer.Option(parser=parse_day, metavar="DAY", help="Backfill from this day, without alerts.")
    ] = None,
    until: Annotated[
        date | None, typer.Option(parser=parse_day, metavar="DAY", help="The backfill's last day. By default, today.")
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, metavar="DIR", help="Follow this folder in place of cninfo."),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Make one request, and say if the answer is sound.")] = False,
) -> None:
    """Follow cninfo's announcements, and send them to the input topic.

    Each title goes out at once. Where it may announce an event, the PDF follows with the body. After a stop or a
    crash, it goes on where it was.
    """
    from monitor.collector import cninfo, process
    from monitor.log import configure_logging
    from monitor.settings import Settings

    if sum(map(bool, (since, folder, check))) > 1 or (folder and watchlist):
        raise MonitorError("--since, --folder and --check exclude each other, and --folder takes no --watchlist")
    if until and not since:
        raise MonitorError("--until needs --since")
    settings = Settings.load()
    settings = settings.model_copy(update={"collect_watchlist": watchlist or settings.collect_watchlist})
    configure_logging(settings.log_level)
    if unknown := Settings.unknown_variables():
        tell(f"warning: these variables are not settings, and are ignored: {', '.join(unknown)}")
    if check:
        print(asyncio.run(process.check(settings)))
    elif folder:
        process.run_until_stopped(process.follow_folder(settings, folder.resolve()))
    elif since:
        if since > (until := until or cninfo.today()):
            raise MonitorError(f"--since {since} is after {until}")
        sent, lost, owed = asyncio.run(process.backfill(settings, since, until))
        print(f"published {sent} to {settings.input_topic}" + (f", gave up {lost}" if lost else ""))
        if owed:
            print(f"{owed} PDFs could not be fetched yet; run the same command to try them again")
        raise typer.Exit(1 if lost or owed else 0)
    else:
        process.run_until_stopped(process.follow_cninfo(settings))
