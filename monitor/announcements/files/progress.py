"""Reading files for a person at a terminal."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.progress import Progress

from monitor.announcements.announcement import Announcement
from monitor.announcements.files.files import read_announcements
from monitor.announcements.files.records import Problem
from monitor.settings.feed_fields import FeedFields
from monitor.terminal import tell


class Inputs:
    """The announcements of some files. It tells each problem as it is met, and shows a bar while it is open."""

    def __init__(self, paths: Sequence[Path], feed_fields: FeedFields, description: str = "Reading") -> None:
        self.skipped = 0
        self._bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
        task = self._bar.add_task(description, total=1)
        self._items = read_announcements(paths, feed_fields, lambda share: self._bar.update(task, completed=share))

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def __iter__(self) -> Iterator[Announcement]:
        for item in self._items:
            if not isinstance(item, Problem):
                yield item
            elif item.skipped:
                self.skip(str(item))
            else:
                tell(str(item))

    def skip(self, problem: str) -> None:
        self.skipped += 1
        tell(problem)
