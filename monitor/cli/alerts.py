import asyncio
import json
import re
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.errors import MonitorError
from monitor.terminal import tell

if TYPE_CHECKING:
    from monitor.settings import Settings
    from monitor.tools.alert_filter import AlertFilter


class Kind(StrEnum):
    CREATED = auto()
    UPDATED = auto()
    RETRACTED = auto()


def alerts(
    types: Annotated[
        list[str] | None,
        typer.Option("--type", help="A type or group, in English or Chinese, or all. [default: those sent to Kafka]"),
    ] = None,
    securities: Annotated[
        list[str] | None, typer.Option("--security", help="A code, such as 002528.SZ, or part of a name.")
    ] = None,
    watchlist: Annotated[Path | None, typer.Option(help="A file of codes or names, as for a rule.")] = None,
    kinds: Annotated[list[Kind] | None, typer.Option("--alert", help="Only alerts of this kind.")] = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="The least confidence.")] = 0,
    master_only: Annotated[
        bool, typer.Option("--master-only", help="Only what an announcement is mainly about.")
    ] = False,
    from_start: Annotated[
        bool, typer.Option("--from-start/--new", help="Begin with the alerts that the topics hold, or with new ones.")
    ] = True,
    follow: Annotated[bool, typer.Option(help="Wait for more alerts, until Ctrl-C.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print each alert whole, as a line of JSON.")] = False,
) -> None:
    """Follow the alert topics, as a table or as JSON.

    --type, --security and --alert may be repeated. No filter but --alert hides the corrections of an alert that was
    shown.
    """
    from monitor.lists.list_file import ListFile
    from monitor.lists.securities import read_securities
    from monitor.lists.user_lists import UserLists
    from monitor.settings import Settings, resolve_types
    from monitor.tools.alert_filter import AlertFilter

    settings = Settings.load()
    schema = settings.load_schema()
    code_changes = UserLists(settings).code_changes
    event_types = resolve_types(_split(types, "--type"), schema, "--type") or settings.watched_types(schema)
    if not event_types:
        raise MonitorError("DLEMC_WATCH names no type; give --type")
    held = [*_split(securities, "--security"), *(ListFile(watchlist, read_securities).entries if watchlist else ())]
    wanted = AlertFilter(code_changes.entries if code_changes else {}, held, kinds or (), min_confidence, master_only)
    asyncio.run(_print_alerts(settings, sorted(event_types), wanted, from_start, follow, as_json))


def _split(values: list[str] | None, option: str) -> list[str]:
    parts = [part.strip() for value in values or () for part in re.split("[,，、]", value) if part.strip()]
    if values and not parts:
        raise MonitorError(f"{option} is empty")
    return parts


async def _print_alerts(
    settings: "Settings", event_types: list[str], wanted: "AlertFilter", from_start: bool, follow: bool, as_json: bool
) -> None:
    from monitor.delivery.subscriber import subscribe
    from monitor.delivery.summary import Summary, Table

    topics = [settings.alert_topic(event_type) for event_type in event_types]
    table, shown = Table(topics), set[str]()
    async with subscribe(settings, event_types, from_start=from_start, follow=follow) as received:
        if follow:
            tell(f"following {', '.join(topics)}")
        async for topic, alert in received:
            if not wanted.passes(summary := Summary.of(alert)) or str(alert.get("id")) in shown:
                continue
            if not (shown or as_json):
                print(table.heading)
            print(json.dumps(alert, ensure_ascii=False) if as_json else table.row(topic, summary), flush=True)
            shown.add(str(alert.get("id")))
    if not shown:
        tell("no alerts")
