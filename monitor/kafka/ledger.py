"""How far a partition may be committed while its messages finish out of order."""

from collections import OrderedDict


class Ledger:
    """The offsets of one partition that are fetched and not yet stored. Offsets may have holes."""

    def __init__(self, position: int, committed: int | None = None) -> None:
        self.position = position
        """The next offset to fetch."""
        self.committed = committed
        self.abandoned = False
        """The partition went to another member, which will read the open offsets again."""
        self._open: OrderedDict[int, None] = OrderedDict()

    def open(self, offset: int) -> None:
        self.skip_to(offset)
        self._open[offset] = None
        self.position = offset + 1

    def skip_to(self, position: int) -> None:
        """Passes offsets that hold no message, such as the markers of transactions."""
        if position < self.position:
            raise ValueError(f"offset {position} comes before {self.position}")
        self.position = position

    def close(self, offset: int) -> None:
        del self._open[offset]

    @property
    def committable(self) -> int:
        """The lowest offset that is not yet stored."""
        return next(iter(self._open), self.position)

    def lag(self, end: int) -> int:
        return max(end - self.position, 0) + len(self._open)
