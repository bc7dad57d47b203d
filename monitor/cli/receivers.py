import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from monitor.errors import MonitorError
from monitor.terminal import printable

if TYPE_CHECKING:
    from monitor.delivery.receivers.endpoint import Endpoint, Failure
    from monitor.store.database import Database
    from monitor.store.receivers import Survey

receivers = typer.Typer(no_args_is_help=True, help="Test the receivers of alerts, and see what each is owed.")
Name = Annotated[str, typer.Argument(metavar="NAME", help="As in [receivers.NAME].")]


@receivers.command("list")
def list_receivers(
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each.")] = False,
) -> None:
    """List the receivers, with the alerts that each is owed and why."""
    from rich.cells import cell_len, set_cell_size

    survey = asyncio.run(_look())
    width = max(map(cell_len, ["receiver", *survey]))
    if not as_json:
        print(f"{'receiver':<{width}}  kind      unsent  parked  state")
    for name, row in survey.items():
        line = f"{set_cell_size(name, width)}  {row['kind'] or '-':<8}  {row['unsent']:>6}  {row['parked']:>6}"
        print(json.dumps(row, ensure_ascii=False) if as_json else printable(f"{line}  {_state(row)}"))


@receivers.command()
def test(name: Name) -> None:
    """Send one test message to a receiver. It needs neither Kafka nor PostgreSQL."""
    from monitor.delivery.receivers.kinds import new_endpoint
    from monitor.settings import Settings

    settings = Settings.load()
    if name == "kafka":
        raise MonitorError("`dlemc doctor` checks Kafka and the alert topics")
    if name not in settings.receivers:
        raise MonitorError(f"there is no [receivers.{name}]; configured: {', '.join(settings.receivers) or 'none'}")
    if failure := asyncio.run(_send_test(new_endpoint(name, settings.receivers[name], settings.load_schema()))):
        raise MonitorError(f"{name}: {failure.cause}")
    print(f"{name} took the test message")


@receivers.command()
def retry(name: Name) -> None:
    """Queue again the alerts that a receiver refused for good, but for those that it has had corrected since."""
    outdated, queued = asyncio.run(_unpark(name))
    print(f"queued {queued} for {name}")
    if outdated:
        print(f"dropped {outdated} that a later alert has corrected")


@receivers.command()
def discard(
    name: Name,
    parked: Annotated[bool, typer.Option("--parked", help="Only those that it refused for good.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Give up the alerts that a receiver is owed, as when it is retired. They will never be sent to it."""
    row = asyncio.run(_look(name))[name]
    count = row["parked"] + (0 if parked else row["unsent"])
    if count and not yes:
        typer.confirm(f"Never send {name} the {count} that it is owed?", abort=True, err=True)
    print(f"discarded {count and asyncio.run(_discard(name, parked))} for {name}")


async def _look(name: str | None = None) -> "Survey":
    async with _surveyed(name) as (_, survey):
        return survey


async def _unpark(name: str) -> tuple[int, int]:
    from monitor.store.receivers import retry

    async with _surveyed(name) as (database, _):
        return await database.attempt(partial(retry, name=name))


async def _discard(name: str, parked_only: bool) -> int:
    from monitor.store import pacing

    async with _surveyed(name) as (database, _):
        return await database.attempt(partial(pacing.discard, receiver=name, parked_only=parked_only))


@asynccontextmanager
async def _surveyed(name: str | None) -> AsyncIterator[tuple["Database", "Survey"]]:
    """A `name` must be of a receiver that is configured, or that is still owed alerts."""
    from monitor.settings import Settings
    from monitor.store.database import Database
    from monitor.store.migrate import check_version
    from monitor.store.receivers import survey

    settings = Settings.load()
    async with Database(settings) as database:
        await database.attempt(check_version)
        found = await database.attempt(partial(survey, settings=settings))
        if name is not None and name not in found:
            raise MonitorError(f"there is no receiver named {name}; known: {', '.join(found)}")
        yield database, found


def _state(row: dict[str, Any]) -> str:
    if row["kind"] is None:
        return f"not configured; restore it, or run `dlemc receivers discard {row['receiver']}`"
    notes = [
        row["unsent"] and f"the oldest has waited {row['oldest_unsent_seconds']} s",
        row["unsent"] and row["next_try_seconds"] and f"next try in {row['next_try_seconds']} s",
        row["error"],
    ]
    return "; ".join(filter(None, notes)) or "ok"


async def _send_test(endpoint: "Endpoint") -> "Failure | None":
    try:
        return await endpoint.post(endpoint.test_request())
    finally:
        await endpoint.close()
