"""Text from feeds, made safe to show."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, with whatever a terminal would obey written as an escape."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def tell(message: str) -> None:
    """Writes a line for the person at the terminal, on standard error so that it stays out of piped results."""
    print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields a function that counts work done. The bar shows only on a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    hidden = not sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=hidden) as progress:
        task = progress.add_task(description, total=total)
        yield lambda count: progress.advance(task, count)
