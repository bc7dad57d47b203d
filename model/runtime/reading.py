"""A document on its way through the extractor, in steps of bounded size."""

import re
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model.decoding.events import with_masters
from model.errors import DocumentRefused
from model.events import Document, Extraction
from model.text.clauses import clauses_around
from model.text.passage import MARK, WINDOW_TOKENS, Passage, window_texts
from model.text.round_ups import items_of
from model.text.tables import Table, long_tables

WORTH_A_LOOK = -3.0
"""The detector's logit from which a type's arguments are sought, and the type is judged with them."""
WINDOWS_A_STEP = 12
"""A longer document is first scanned for events in steps of this many windows."""
CLAUSES_A_SCREENING = 256
SCREEN_DISCOUNT = 4
"""About how many tokens the screen reads in the time that the student takes for one."""
MOST_WINDOWS_EXAMINED = 40
_HEADER_WINDOWS = 3
MOST_ANNOUNCING_WINDOWS = MOST_WINDOWS_EXAMINED - _HEADER_WINDOWS - 2
_LEAD_IN = 12
_LIKELY = -1.0
"""Below this logit a window is examined without its neighbours, since it is all but sure to be turned down."""
_NEIGHBOURS = (1, -1, 2, 3, -2, 4, 5, 6)


class Cues(NamedTuple):
    sure: re.Pattern[str]
    """The watched types' words. The encoder reads a window that has one, whatever the screen would make of it."""
    possible: re.Pattern[str]
    reach: int | None


class Reading:
    """Screening drops windows that cannot matter, and scanning passes the rest through the detector. Arguments are
    then sought in the whole of a short document. In a long one they are sought in the windows that announce something,
    their neighbours, the header and the signature, so that memory does not grow with the document. A round-up
    is read one item at a time.

    `words` are those of all event types. Without a `screen` there is no screening.
    """

    passage: Passage
    """What the next step reads, once the screening is over."""
    _unscreened: list[tuple[int, str]]
    """Clauses with a cue, each after its window's number."""

    def __init__(self, document: Document, words: re.Pattern[str], screen: Cues | None = None) -> None:
        self.document = document
        self.result: Extraction | None = None
        self.scanning = False
        self.tables: Sequence[Table] = ()
        self._words, self._screen = words, screen
        self._has_sought_tables = False
        self._of_items: list[Extraction] = []
        items = items_of(document, words)
        self._items = deque([] if items and self._seek_tables() else items)
        self._sift()
        if self._items:
            self._unscreened = []
            self.passage = Passage.of_item(document, *self._items.popleft())
        elif not self._unscreened:
            self._end_screening()

    @property
    def to_screen(self) -> list[str]:
        """The clauses of the next step, while there is screening to do."""
        return [clause for _, clause in self._unscreened[:CLAUSES_A_SCREENING]]

    @property
    def cost(self) -> int:
        """The tokens of the next step, or for a step of the screen as many as would take the same time."""
        if self._unscreened:
            return sum(map(len, self.to_screen)) // SCREEN_DISCOUNT + 1
        return 0 if self.result else len(self.passage)

    def record_screening(self, passes: Sequence[bool]) -> None:
        passed = {window for window, _ in compress(self._unscreened, passes)} & self._suspected
        self._suspected -= passed
        self._unscanned += passed
        del self._unscreened[: len(passes)]
        if not self._unscreened:
            self.windows_screened_out = len(self._suspected)
            self._end_screening()

    def record_scan(self, promise: NDArray[np.float32]) -> None:
        """Takes each token's best logit in the step just read, counted from the least that is worth a look."""
        read = sorted({0, *self._unscanned[:WINDOWS_A_STEP]})
        self._promise[read] = np.maximum.reduceat(promise, self.passage.window_starts)
        del self._unscanned[:WINDOWS_A_STEP]
        self._scan_on()

    def record_events(self, extraction: Extraction) -> None:
        """Takes what was found in the step just read."""
        self._of_items.append(extraction)
        if self._items:
            self.passage = Passage.of_item(self.document, *self._items.popleft())
            return
        events = with_masters([event for part in self._of_items for event in part.events])
        considered = sorted((pair for part in self._of_items for pair in part.considered.items()), key=itemgetter(1))
        self.result = Extraction(self.document.id, tuple(events), dict(considered))

    def check_limit(self) -> None:
        """Before arguments are sought. An announcing window may be left out only if it repeats one that is read."""
        announcing = np.flatnonzero(self._promise > -WORTH_A_LOOK).tolist()
        if len(announcing) <= MOST_ANNOUNCING_WINDOWS:
            return
        gist = re.compile(rf"\d{{6}}|[^{MARK},。;]{{0,{_LEAD_IN}}}(?:{self._words.pattern})")
        said = {words for window in announcing for words in gist.findall(self._whole.windows[window].text)}
        if any(words not in self.passage.text for words in said):
            limit = f"{MOST_ANNOUNCING_WINDOWS} passages of up to {WINDOW_TOKENS} characters"
            raise DocumentRefused(self.document, f"it announces events in more than the limit of {limit}")

    @property
    def _is_short(self) -> bool:
        return self.windows <= WINDOWS_A_STEP + 1

    @cached_property
    def _whole(self) -> Passage:
        return Passage.of(self.document, self.tables)

    @cached_property
    def _promise(self) -> NDArray[np.float32]:
        return np.zeros(self.windows, dtype=np.float32)

    def _sift(self) -> None:
        texts, screen = window_texts(self.document, self.tables), self._screen
        self._unscanned: list[int] = []
        self._unscreened = []
        self._suspected: set[int] = set()
        for window, text in enumerate(texts):
            if not screen or screen.sure.search(text):
                self._unscanned.append(window)
            elif clauses := clauses_around(text, screen.possible, screen.reach):
                self._unscreened += [(window, text[start:end]) for start, end in clauses]
                self._suspected.add(window)
        self.windows = len(texts)
        self.windows_without_cue = self.windows - len(self._suspected) - len(self._unscanned)
        self.windows_screened_out = 0

    def _seek_tables(self) -> bool:
        """Whether there are any. It is slow, so it waits until something has passed the screen."""
        if not self._has_sought_tables:
            self._has_sought_tables, self.tables = True, long_tables(self.document.body, self._words)
        return bool(self.tables)

    def _end_screening(self) -> None:
        if self._unscanned and not self._has_sought_tables and self._seek_tables():
            self._sift()
            if self._unscreened:
                return
        if not self._unscanned:
            self.result = Extraction(self.document.id, ())
        elif self._is_short and 2 * len(self._unscanned) >= self.windows:
            self.passage = self._whole
        else:
            self._unscanned.sort()
            self._scan_on()

    def _scan_on(self) -> None:
        self.scanning = bool(self._unscanned)
        if self.scanning:
            self.passage = self._whole.excerpt(self._unscanned[:WINDOWS_A_STEP])
        elif self._promise.max() > 0:
            self.passage = self._whole if self._is_short else self._whole.excerpt(self._worth_examining())
        else:
            self.result = Extraction(self.document.id, ())

    def _worth_examining(self) -> list[int]:
        best = [w for w in np.argsort(-self._promise, kind="stable").tolist() if self._promise[w] > 0]
        wanted = [*range(_HEADER_WINDOWS + 1), self.windows - 1, *best]
        likely = [window for window in best[:MOST_WINDOWS_EXAMINED] if self._promise[window] > _LIKELY - WORTH_A_LOOK]
        wanted += [window + step for step in _NEIGHBOURS for window in likely]
        return [window for window in dict.fromkeys(wanted) if 0 <= window < self.windows][:MOST_WINDOWS_EXAMINED]
