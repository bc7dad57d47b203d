import asyncio
import json
import os
from datetime import date
from typing import Annotated

import typer

from monitor.errors import MonitorError
from monitor.terminal import printable, tell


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
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run", help="Change nothing, and show the events, facts, status and alerts that would change."
        ),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")] = False,
) -> None:
    """Extract stored announcements again with the model that DLEMC_MODEL names.

    Its events replace the earlier ones in current_events; the table `events` keeps both. Announcements that already
    have this model's events are passed over, so a run that was stopped resumes where it was.
    """
    from monitor.pipeline.inference import ModelHung
    from monitor.settings import Settings
    from monitor.tools import reprocess
    from monitor.tools.preview import preview

    if since and until and since > until:
        raise MonitorError(f"--since {since} is after --until {until}")
    try:
        if dry_run:
            report = asyncio.run(preview(Settings.load(), since, until))
            failures, result, lines = report.failures, report.to_json(), report.lines()
        else:
            counts = asyncio.run(reprocess.reprocess(Settings.load(), since, until, alerts=alerts))
            result = {name: counts[name] for name in ("announcements", "events", "alerts", "failures")}
            failures, lines = (
                counts["failures"],
                iter([", ".join(f"{name}: {count}" for name, count in result.items())]),
            )
    except ModelHung as error:
        tell(f"error: {error}")
        os._exit(1)  # An ordinary exit would wait for the model's thread.
    for line in [json.dumps(result, ensure_ascii=False)] if as_json else map(printable, lines):
        print(line)
    raise typer.Exit(1 if failures else 0)
