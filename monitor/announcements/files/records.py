"""What a reader of any format yields."""

from dataclasses import dataclass
from typing import NamedTuple

from monitor.formats.text import Unreadable

__all__ = ["Problem", "Record", "Unreadable"]


class Record(NamedTuple):
    """Decoded, but not yet checked. `place` is the file, with the line or the item if it holds several."""

    place: str
    content: object
    progress: float = 1
    """The share of the file that has been read."""


@dataclass(frozen=True)
class Problem:
    """Something wrong with a file or a record. Unless something was `skipped`, it is only a warning."""

    place: str
    cause: str
    skipped: bool = True

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"
