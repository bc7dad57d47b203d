from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.days import parse_day
from monitor.terminal import printable, tell

DIFFERS = 3


def reconcile(
    file: Annotated[Path, typer.Argument(help="Tushare's or akshare's list of halts, or your own: CSV, xlsx or JSON.")],
    apply: Annotated[
        bool, typer.Option("--apply", help="Let the list enter the book, and alert what changes.")
    ] = False,
    day: Annotated[
        date | None,
        typer.Option("--date", parser=parse_day, metavar="DATE", help="The day of the list. akshare's has none."),
    ] = None,
    since: Annotated[
        date | None,
        typer.Option(parser=parse_day, metavar="DATE", help="The first day for which the list has every halt."),
    ] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="You vouch for the list: a security that it lacks is not halted.")
    ] = False,
    watchlist: Annotated[Path | None, typer.Option(metavar="FILE", help="Only these securities.")] = None,
    who: Annotated[str, typer.Option("--who", "--by", help="Who applies it.")] = "reconcile",
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object for each difference.")] = False,
) -> None:
    """Check the book against the exchanges' list of halts. Exits with 3 if differences or unread rows are left."""
    import asyncio

    from monitor.settings import Settings
    from monitor.tools import reconcile_report as report
    from monitor.tools.reconcile import Options, Outcome, reconcile

    options, outcome = Options(file, day, since, watchlist, complete, who if apply else None), Outcome()
    try:
        asyncio.run(reconcile(Settings.load(), options, outcome))
    except BaseException:
        for line in report.decisions(outcome.settled):
            tell(f"stopped halfway, after {line}")
        raise
    found = report.records(outcome, is_applied=apply)
    for line in report.as_json(found) if as_json else report.as_table(found):
        print(printable(line))
    for line in report.summary(outcome, found), *report.decisions(outcome.settled):
        tell(line) if as_json else print(line)
    for line in report.remarks(outcome):
        tell(line)
    if outcome.left or (outcome.list and outcome.list.faults):
        raise typer.Exit(DIFFERS)
