"""`dlemc console`."""

import asyncio
import sys
from typing import Annotated

import typer

from monitor.cli.sandbox import prepare_sandbox
from monitor.errors import MonitorError
from monitor.terminal import tell


def console(
    port: Annotated[
        int | None, typer.Option(min=0, max=65_535, help="Where to listen. [default: DLEMC_CONSOLE_PORT, or 9484]")
    ] = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Show an invented market, on a private Kafka and PostgreSQL.")
    ] = False,
    add_login: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Ask for a password, put the login in DLEMC_CONSOLE_LOGINS, and exit."),
    ] = None,
    reader: Annotated[bool, typer.Option("--reader", help="With --add-login: it may look, but not act.")] = False,
    remove_login: Annotated[str | None, typer.Option(metavar="NAME", help="Take a login out, and exit.")] = None,
) -> None:
    """Serve web pages that show what is halted, and let people correct it. Run it with the daemon's settings."""
    if demo + (add_login is not None) + (remove_login is not None) > 1 or (reader and add_login is None):
        raise MonitorError("give only one of --demo, --add-login and --remove-login; --reader goes with --add-login")
    if add_login is not None or remove_login is not None:
        return _change_logins(add_login, reader, remove_login)

    from monitor.console.server import serve
    from monitor.log import configure_logging
    from monitor.settings import Settings

    if demo:
        from monitor.console.demo import run_demo
        from monitor.sandbox.demo import forget_own_servers

        forget_own_servers()
        configure_logging("WARNING")
        with prepare_sandbox() as sandbox:
            return asyncio.run(run_demo(sandbox, port))
    settings = Settings.load()
    configure_logging(settings.log_level)
    return asyncio.run(serve(settings if port is None else settings.model_copy(update={"console_port": port})))


def _change_logins(added: str | None, is_reader: bool, removed: str | None) -> None:
    from monitor.console.logins import Login, LoginsFile
    from monitor.settings import Settings

    if not (path := Settings.load().console_logins):
        raise MonitorError("DLEMC_CONSOLE_LOGINS is not set; name the file that is to hold the logins")
    if added is not None:
        login = Login.new(added, "reader" if is_reader else "reviewer", _password())
        LoginsFile(path).add(login)
        tell(f"{added} is a {login.role} in {path}")
    elif removed is not None:
        LoginsFile(path).remove(removed)
        tell(f"{removed} is no longer in {path}")


def _password() -> str:
    """Never an argument, which other users of the machine could see."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
