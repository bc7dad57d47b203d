"""One line of a benchmark's table."""

from typing import NamedTuple


class Figure(NamedTuple):
    what: str
    ours: str
    against: str
    result: str
    accuracy: str = ""

    def __str__(self) -> str:
        return "| " + " | ".join(self) + " |"


HEADING = f"{Figure(*Figure._fields)}\n|{'---|' * len(Figure._fields)}"
