"""`dlemc demo`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.sandbox import prepare_sandbox
from monitor.errors import MonitorError
from monitor.terminal import tell


def demo(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", readable=False, help="Your own announcements, in place of the examples."),
    ] = None,
) -> None:
    """Send example announcements through a private Kafka, the daemon and PostgreSQL, and show what comes out.

    It prints each alert as a subscriber receives it, then the stored events, and stops everything. Of your settings
    it uses only DLEMC_MODEL, DLEMC_ENCODER, DLEMC_DEVICE and DLEMC_WATCH, so it cannot touch your own servers.
    """
    from monitor.announcements.files import Problem, read_announcements
    from monitor.sandbox.demo import EXAMPLES, forget_own_servers, run_demo

    forget_own_servers()
    items = list(read_announcements(files or [EXAMPLES]))
    problems = [item for item in items if isinstance(item, Problem)]
    announcements = [item for item in items if not isinstance(item, Problem)]
    for problem in problems:
        tell(str(problem))
    if not announcements:
        raise MonitorError("there is no announcement to send")
    with prepare_sandbox() as sandbox:
        asyncio.run(run_demo(sandbox, announcements))
    tell("Everything is stopped. `dlemc sandbox` keeps such servers running, for trying the other commands.")
    raise typer.Exit(1 if any(problem.skipped for problem in problems) else 0)
