import asyncio
import json
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any, TypeVar

import typer

from model import BEIJING
from monitor.errors import MonitorError
from monitor.terminal import printable, tell

T = TypeVar("T")
SHOWN_BYTES = 4000
MAX_ID = 2**63 - 1

dead_letters = typer.Typer(no_args_is_help=True, help="List, show and replay the messages that were set aside.")
Reason = Annotated[str | None, typer.Option(help="Only those with this reason, such as not_json or model_error.")]


@dead_letters.command("list")
def list_letters(
    reason: Reason = None,
    replayed: Annotated[bool, typer.Option("--all", help="Include those that have been replayed.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=MAX_ID, help="The most to list.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each.")] = False,
) -> None:
    """List dead letters, the newest first."""
    from monitor.store.dead_letters import find

    rows = _query(partial(find, reason=reason, replayed=replayed, limit=limit + 1))
    for fields in map(_summary, rows[:limit]):
        line = "{id:>6}  {created_at}  {topic}/{partition}@{offset}  {reason}: {cause}".format(**fields)
        mark = "  (replayed)" if fields["replayed_at"] else ""
        print(json.dumps(fields, ensure_ascii=False) if as_json else printable(line + mark))
    if not rows or len(rows) > limit:
        tell("there are more; raise --limit" if rows else "no dead letters")


@dead_letters.command()
def show(
    letter_id: Annotated[int, typer.Argument(metavar="ID", min=1, max=MAX_ID, help="As `list` prints it.")],
    raw: Annotated[bool, typer.Option("--raw", help="Write the message's bytes and nothing else.")] = False,
) -> None:
    """Show a dead letter's cause, position and content.

    To mend one: `dlemc dead-letters show 7 --raw > 7.json`, edit the file, and `dlemc publish 7.json`.
    """
    from monitor.store.dead_letters import load

    row, message = _query(partial(load, letter_id=letter_id))
    if raw:
        sys.stdout.buffer.write(message.value or b"")
        return
    fields = _summary(row) | {"key": _preview(message.key), "bytes": message.size, "value": _preview(message.value)}
    for name, value in fields.items():
        print(printable(f"{name + ':':<13}{'-' if value is None else value}"))


@dead_letters.command()
def replay(
    letter_ids: Annotated[
        list[int] | None, typer.Argument(metavar="[ID]...", min=1, max=MAX_ID, help="As `list` prints them.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="All that have not been replayed.")] = False,
    reason: Reason = None,
) -> None:
    """Send dead letters to the input topic again, as they came. One that fails again becomes a new dead letter."""
    from monitor.store.dead_letters import find

    if bool(letter_ids) == bool(everything or reason):
        raise MonitorError("give either ids, or --all or --reason")
    letter_ids = letter_ids or sorted(row.id for row in _query(partial(find, reason=reason)))
    asyncio.run(_replay(list(dict.fromkeys(letter_ids))))


async def _replay(letter_ids: list[int]) -> None:
    from monitor.settings import Settings
    from monitor.store.database import Database
    from monitor.tools.replay import replay

    settings = Settings.load()
    async with Database(settings) as database:
        refused = [str(letter_id) for letter_id in await replay(settings, database, letter_ids)]
    print(f"replayed {len(letter_ids) - len(refused)} to {settings.input_topic}")
    if refused:
        raise MonitorError(f"larger than the max.message.bytes of {settings.input_topic}: {', '.join(refused)}")


def _query(work: Callable[[Any], Awaitable[T]]) -> T:
    from monitor.settings import Settings
    from monitor.store.database import Database

    async def run() -> T:
        async with Database(Settings.load()) as database:
            return await database.attempt(work)

    return asyncio.run(run())


def _summary(row: Any) -> dict[str, Any]:
    times = {"created_at": row.created_at, "replayed_at": row.replayed_at}
    return {
        "id": row.id,
        "reason": row.reason,
        "cause": row.cause,
        "topic": row.kafka_topic,
        "partition": row.kafka_partition,
        "offset": row.kafka_offset,
        **{name: at and at.astimezone(BEIJING).isoformat(timespec="seconds") for name, at in times.items()},
    }


def _preview(content: bytes | None) -> str | None:
    if content is None:
        return None
    more = " … (--raw gives it all)" if len(content) > SHOWN_BYTES else ""
    return content[:SHOWN_BYTES].decode(errors="backslashreplace") + more
