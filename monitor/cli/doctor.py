"""`dlemc doctor`."""

import asyncio
import json
from typing import Annotated

import typer

from monitor.terminal import printable


def doctor(
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each check.")] = False,
) -> None:
    """Check the settings, calendar, broker, topics, database, schema, model and device, and say what to do.

    It changes nothing, and may run beside the daemon. The exit status is 1 if a check failed; warnings don't count.
    """
    raise typer.Exit(1 if asyncio.run(_print_findings(as_json)) else 0)


async def _print_findings(as_json: bool) -> bool:
    from monitor.tools.doctor import examine

    failed = False
    async for result in examine():
        line = printable(f"{result.status:<9}{result.check:<10}{result.detail}")
        print(json.dumps(result._asdict(), ensure_ascii=False) if as_json else line, flush=True)
        failed |= result.status == "failed"
    return failed
