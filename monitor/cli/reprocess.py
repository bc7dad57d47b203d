import asyncio
import os
from datetime import date
from typing import Annotated

import typer

from monitor.errors import MonitorError
from monitor.terminal import tell


def _day(written: str) -> date:
    from monitor.announcements.published import parse_published

    try:
        moment = parse_published(written)
    except ValueError:
        raise typer.BadParameter("expected a date such as 2026-04-03") from None
    return date(moment.year, moment.month, moment.day)


def reprocess(
    since: Annotated[
        date | None, typer.Option(parser=_day, metavar="DATE", help="The first day of publication, in Beijing.")
    ] = None,
    until: Annotated[date | None, typer.Option(parser=_day, metavar="DATE", help="The last day, included.")] = None,
    alerts: Annotated[
        bool, typer.Option("--alerts", help="Queue alerts for events that differ from what subscribers were told.")
    ] = False,
) -> None:
    """Extract stored announcements again with the model that DLEMC_MODEL names.

    Its events replace the earlier ones in current_events; the table `events` keeps both. Announcements that already
    have this model's events are passed over, so a run that was stopped resumes where it was.
    """
    from monitor.pipeline.inference import ModelHung
    from monitor.settings import Settings
    from monitor.tools import reprocess

    if since and until and since > until:
        raise MonitorError(f"--since {since} is after --until {until}")
    try:
        counts = asyncio.run(reprocess.reprocess(Settings.load(), since, until, alerts=alerts))
    except ModelHung as error:
        tell(f"error: {error}")
        os._exit(1)  # An ordinary exit would wait for the model's thread.
    print(", ".join(f"{name}: {counts[name]}" for name in ("announcements", "events", "alerts", "failures")))
    raise typer.Exit(1 if counts["failures"] else 0)
