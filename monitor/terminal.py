"""Text from feeds, made safe to show."""

import re
import sys

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, with whatever a terminal would obey written as an escape."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def tell(message: str) -> None:
    """Writes a line for the person at the terminal, on standard error so that it stays out of piped results."""
    print(printable(message), file=sys.stderr, flush=True)
