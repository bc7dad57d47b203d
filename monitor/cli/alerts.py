import asyncio
import json
from typing import Annotated

import typer

from monitor.errors import MonitorError
from monitor.terminal import tell


def alerts(
    types: Annotated[
        list[str] | None,
        typer.Option("--type", help="A type or group, in English or Chinese; may be repeated. [default: DLEMC_WATCH]"),
    ] = None,
    from_start: Annotated[
        bool, typer.Option("--from-start/--new", help="Begin with the alerts that the topics hold, or with new ones.")
    ] = True,
    follow: Annotated[bool, typer.Option(help="Wait for more alerts, until Ctrl-C.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print each alert whole, as a line of JSON.")] = False,
) -> None:
    """Print alerts as a subscriber receives them: topic, code, name and date."""
    asyncio.run(_print_alerts(types, from_start, follow, as_json))


async def _print_alerts(names: list[str] | None, from_start: bool, follow: bool, as_json: bool) -> None:
    from monitor.alerts.follow import one_line, subscribe
    from monitor.settings import Settings

    settings = Settings.load()
    schema = settings.load_schema()
    try:
        types = {found for name in names or () for found in schema.resolve(name)} or settings.watched_types(schema)
    except ValueError as error:
        raise MonitorError(f"--type: {error}") from None
    if not types:
        raise MonitorError("DLEMC_WATCH names no type; give --type")
    async with subscribe(settings, sorted(types), from_start=from_start, follow=follow) as received:
        if follow:
            tell(f"following {', '.join(settings.alert_topic(event_type) for event_type in sorted(types))}")
        async for topic, alert in received:
            print(json.dumps(alert, ensure_ascii=False) if as_json else one_line(topic, alert), flush=True)
