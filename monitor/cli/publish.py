import asyncio
from typing import Annotated

import typer

from monitor.cli.model_options import FilesArgument


def publish(
    files: FilesArgument,
    no_alerts: Annotated[
        bool, typer.Option("--no-alerts", help="Have the events stored without alerts, as for a backfill.")
    ] = False,
) -> None:
    """Send announcements to the input topic.

    Records of cninfo, Eastmoney, Tushare, akshare, the SSE and the SZSE are taken as they are, and so are whole
    responses. A bad file or record is named and skipped, and the exit status is then 1. To send the same file again is
    harmless.
    """
    from monitor.announcements import publisher
    from monitor.announcements.files import Inputs
    from monitor.settings import Settings

    settings = Settings.load()
    with Inputs(files, settings.feed_fields, "Publishing") as inputs:
        sent = asyncio.run(publisher.publish(settings, inputs, on_refusal=inputs.skip, alerts=not no_alerts))
    print(f"published {sent} to {settings.input_topic}" + (f", skipped {inputs.skipped}" if inputs.skipped else ""))
    raise typer.Exit(1 if inputs.skipped else 0)
