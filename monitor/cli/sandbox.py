"""`dlemc sandbox`."""

import shlex
import signal
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.terminal import tell

if TYPE_CHECKING:
    from monitor.sandbox import Sandbox


def sandbox(
    secure: Annotated[
        bool, typer.Option("--secure", help="Point the settings at listeners with TLS and a SCRAM login.")
    ] = False,
) -> None:
    """Run a private Kafka and PostgreSQL until stopped. Their data is deleted at the end.

    Once both are ready, it prints the `export DLEMC_…=…` lines that point the other commands at them.
    """
    with suppress(KeyboardInterrupt), prepare_sandbox(secure=secure) as servers:
        settings = servers.secure_environment if secure else servers.environment
        print("\n".join(f"export {name}={shlex.quote(value)}" for name, value in settings.items()), flush=True)
        tell(f"Ready, in {servers.folder}. Paste the export lines into another shell. Ctrl-C stops it.")
        while True:
            time.sleep(1)
            servers.check()


def prepare_sandbox(*, secure: bool = False) -> "Sandbox":
    """A sandbox to enter. From here on, a request to end is a KeyboardInterrupt, so that `with` blocks unwind."""
    from monitor.sandbox import Sandbox, jar_folder

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if not jar_folder().is_dir():
        tell(f"Downloading Apache Kafka, once, into {jar_folder()}")
    tell("Starting Kafka and PostgreSQL")
    return Sandbox(secure=secure)
