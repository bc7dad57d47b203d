"""What a reader of any format yields."""

from dataclasses import dataclass
from typing import NamedTuple


class Record(NamedTuple):
    """Decoded, but not yet checked. `place` is the file, with the line or the item if it holds several."""

    place: str
    content: object


@dataclass(frozen=True)
class Problem:
    """Something wrong with a file or a record. If nothing was `skipped`, the announcement follows."""

    place: str
    cause: str
    skipped: bool = True

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"
