"""The `dlemc` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from model import DataError, ModelError
from monitor.cli.alerts import alerts
from monitor.cli.calibrate import calibrate
from monitor.cli.collect import collect
from monitor.cli.console import console
from monitor.cli.dead_letters import dead_letters
from monitor.cli.demo import demo
from monitor.cli.distil import distil
from monitor.cli.doctor import doctor
from monitor.cli.evaluate import evaluate
from monitor.cli.events import events
from monitor.cli.extract import extract
from monitor.cli.label import label
from monitor.cli.migrate import migrate
from monitor.cli.publish import publish
from monitor.cli.receivers import receivers
from monitor.cli.reconcile import reconcile
from monitor.cli.reprocess import reprocess
from monitor.cli.review import review
from monitor.cli.review_export import export
from monitor.cli.rules import rules
from monitor.cli.run import run
from monitor.cli.sandbox import sandbox
from monitor.cli.schema import schema
from monitor.cli.screen import screen
from monitor.cli.status import status
from monitor.cli.train import train
from monitor.errors import MonitorError
from monitor.terminal import tell

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("dlemc-monitor"))
        raise typer.Exit


@app.callback()
def options(
    config: Annotated[
        Path | None, typer.Option(envvar="DLEMC_CONFIG", help="A TOML file of settings. DLEMC_* variables win over it.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Turn Chinese stock-exchange announcements in Kafka into events in PostgreSQL and alerts."""
    if config:
        os.environ["DLEMC_CONFIG"] = str(config)
    _keep_logs_out_of_the_output()


def _keep_logs_out_of_the_output() -> None:
    """Only the servers set up logging, and structlog's default is standard output, which scripts read."""
    import structlog

    if not structlog.is_configured():
        structlog.configure(logger_factory=lambda *_: structlog.PrintLogger(sys.stderr))


app.command()(demo)
app.command()(sandbox)
app.command()(doctor)
app.command()(migrate)
app.command()(run)
app.command()(collect)
app.command()(publish)
app.command()(alerts)
app.command()(events)
app.command()(status)
review.command()(export)
app.add_typer(review, name="review")
app.command()(reconcile)
app.command()(console)
app.add_typer(rules, name="rules")
app.add_typer(receivers, name="receivers")
app.add_typer(dead_letters, name="dead-letters")
app.command()(reprocess)
app.command()(schema)
app.command()(extract)
app.command()(label)
app.command()(train)
app.command()(calibrate)
app.command()(distil)
app.command()(screen)
app.command()(evaluate)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # What is piped is UTF-8 in any locale. A terminal keeps its own encoding.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        app(prog_name="dlemc")
    except DataError as error:
        for fault in str(error).split("\n"):
            tell(f"error: {fault}")
        sys.exit(1)
    except (MonitorError, ModelError) as error:
        tell(f"error: {' '.join(str(error).split())}")
        sys.exit(1)
