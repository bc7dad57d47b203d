"""A document on its way through the extractor, in steps of bounded size."""

import numpy as np
from numpy.typing import NDArray

from model.events import Document, Extraction
from model.text import Passage

WINDOWS_A_STEP = 12
"""A longer document is first scanned for events in steps of this many windows."""
MOST_WINDOWS_EXAMINED = 40
_HEADER_WINDOWS = 3
_NEIGHBOURS = (1, -1, 2, 3, -2, 4, 5, 6)


class Reading:
    """Every window passes the detector. Arguments are then sought in the windows that announce something, their
    neighbours, the header and the signature, so that memory does not grow with the document.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.result: Extraction | None = None
        self._whole = Passage.of(document)
        self._windows = len(self._whole.window_starts)
        self._promise = np.zeros(self._windows, dtype=np.float32)
        self._scanned = 0
        self.scanning = self._windows > WINDOWS_A_STEP + 1
        self.passage = self._next_scan() if self.scanning else self._whole
        """What the next step reads."""

    @property
    def cost(self) -> int:
        """The tokens of the next step."""
        return 0 if self.result else len(self.passage)

    def record_scan(self, promise: NDArray[np.float32]) -> None:
        """Takes each token's best logit in the step just read, counted from the least that is worth a look."""
        by_window = np.maximum.reduceat(promise, self.passage.window_starts)
        self._promise[0] = by_window[0]
        self._promise[self._scanned + 1 : self._scanned + len(by_window)] = by_window[1:]
        self._scanned += len(by_window) - 1
        if self._scanned + 1 < self._windows:
            self.passage = self._next_scan()
        elif self._promise.max() > 0:
            self.scanning = False
            self.passage = self._whole.excerpt(self._worth_examining())
        else:
            self.result = Extraction(self.document.id, ())

    def _next_scan(self) -> Passage:
        return self._whole.excerpt(range(self._scanned + 1, min(self._scanned + 1 + WINDOWS_A_STEP, self._windows)))

    def _worth_examining(self) -> list[int]:
        best = [w for w in np.argsort(-self._promise, kind="stable").tolist() if self._promise[w] > 0]
        wanted = [*range(_HEADER_WINDOWS + 1), self._windows - 1, *best]
        wanted += [window + step for step in _NEIGHBOURS for window in best[:MOST_WINDOWS_EXAMINED]]
        return [window for window in dict.fromkeys(wanted) if 0 <= window < self._windows][:MOST_WINDOWS_EXAMINED]
