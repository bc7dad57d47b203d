import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from monitor.announcement import Announcement
from monitor.terminal import progress_bar, tell


def publish(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", readable=False, help="JSON, JSON Lines, or the text of one announcement; - is stdin."
        ),
    ],
) -> None:
    """Send announcements to the input topic.

    A bad file or record is named and skipped, and the exit status is then 1. To send the same file again is harmless.
    """
    from monitor import publisher
    from monitor.inputs import Problem, read_announcements
    from monitor.settings import Settings

    settings = Settings.load()
    skipped = 0

    def skip(problem: str) -> None:
        nonlocal skipped
        skipped += 1
        tell(problem)

    def announcements() -> Iterator[Announcement]:
        for item in read_announcements(files):
            if not isinstance(item, Problem):
                advance(1)
                yield item
            elif item.skipped:
                skip(str(item))
            else:
                tell(str(item))

    with progress_bar("publishing") as advance:
        sent = asyncio.run(publisher.publish(settings, announcements(), on_refusal=skip))
    print(f"published {sent} to {settings.input_topic}" + (f", skipped {skipped}" if skipped else ""))
    raise typer.Exit(1 if skipped else 0)
