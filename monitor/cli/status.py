import asyncio
import json
from pathlib import Path
from typing import Annotated

import typer

from monitor.errors import MonitorError
from monitor.terminal import tell


def status(
    securities: Annotated[
        list[str] | None, typer.Argument(help="Codes or names. [default: the whole market]", show_default=False)
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="In Beijing unless it has a zone. A date alone is its opening, 09:30. [default: now]",
        ),
    ] = None,
    watchlist: Annotated[Path | None, typer.Option(metavar="FILE", help="Codes or names, as for a rule.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.xlsx", help="Write a workbook, in Chinese.")
    ] = None,
    briefing: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print what the receivers of [briefings.NAME] would get now.")
    ] = None,
    send: Annotated[bool, typer.Option("--send", help="Send that briefing now, in place of printing it.")] = False,
) -> None:
    """Show what is not trading as usual, since when, why, and what changes next."""
    if briefing is not None:
        if securities or at is not None or watchlist or as_json or output:
            raise MonitorError("--briefing takes all but --send from its settings; leave out the other options")
        _brief(briefing, send)
    elif send:
        raise MonitorError("--send needs --briefing NAME")
    elif output and output.suffix.lower() != ".xlsx":
        raise MonitorError(f"--output writes a workbook, so {output} must end in .xlsx; for programs there is --json")
    else:
        _show(securities or [], at, watchlist, as_json, output)


def _show(securities: list[str], at: str | None, watchlist: Path | None, as_json: bool, output: Path | None) -> None:
    from monitor.alerts.board_json import board_json
    from monitor.settings import Settings
    from monitor.tools.status import fetch_board, read_moment, read_watchlist, table_of, warnings_of

    moment, held = None if at is None else read_moment(at), read_watchlist(securities, watchlist)
    board = asyncio.run(fetch_board(Settings.load(), moment, held))
    if output:
        from monitor.tools.exports.board_workbook import board_workbook
        from monitor.tools.exports.destination import write_whole

        write_whole(output, board_workbook(board))
        tell(f"lines in {output}: {len(board.lines):,}")
    if as_json:
        print(json.dumps(board_json(board), ensure_ascii=False))
    if as_json or output:
        for warning in warnings_of(board):
            tell(warning)
    else:
        print(*table_of(board), sep="\n")


def _brief(name: str, send: bool) -> None:
    from monitor.settings import Settings
    from monitor.tools.briefing import preview, send_now

    print(*asyncio.run((send_now if send else preview)(Settings.load(), name)), sep="\n")
