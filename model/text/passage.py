"""A document as the network reads it: one token a character, in windows, with a map back to the text as received."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from model.events import Document, Field, Span
from model.text.folding import FOLDING
from model.text.tables import Table, without_unread_rows

Indices = NDArray[np.int64]

WINDOW_TOKENS = 200
MARK = "\x02"
"""Opens each window, and stands for [CLS]. Folding drops control characters, so no text can forge it."""
NO_GAP, SPACE, LINE_BREAK = range(3)

_SHORTEST_CUT = 40
_CUTS = (re.compile(r"(?s).*[。;!?]"), re.compile(r"(?s).*(?:,(?!\d)|\|)"), re.compile(r"(?s).*[、)》]"))


def code_points(text: str) -> Indices:
    return np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32).astype(np.int64)


def window_bounds(folded: str) -> Iterator[tuple[int, int]]:
    """Cuts at the last sentence end that fits, else at a comma, else anywhere."""
    start = 0
    while len(folded) - start >= WINDOW_TOKENS:
        limit = start + WINDOW_TOKENS - 1
        cuts = (pattern.match(folded, start + _SHORTEST_CUT, limit) for pattern in _CUTS)
        end = next((cut.end() for cut in cuts if cut), limit)
        yield start, end
        start = end
    yield start, len(folded)


def _windows_of(spaced: str) -> list[str]:
    folded = spaced.replace("\n", "").replace(" ", "")
    return [MARK + folded[start:end] for start, end in window_bounds(folded)]


def _fields(document: Document, tables: Sequence[Table]) -> list[str]:
    if not document.body.strip():
        return [document.title]
    return [document.title, without_unread_rows(document.body, tables) if tables else document.body]


def window_texts(document: Document, tables: Sequence[Table] = ()) -> list[str]:
    """Those of `Passage.of`, without the cost of the map back, which most documents never need."""
    return [window for field in _fields(document, tables) for window in _windows_of(field.translate(FOLDING))]


def _read_field(text: str) -> tuple[str, Indices, Indices]:
    spaced = text.translate(FOLDING)
    points = code_points(spaced)
    breaks = points == ord("\n")
    origins = np.flatnonzero(~breaks & (points != ord(" ")))
    after_break = np.diff(np.cumsum(breaks)[origins], prepend=0) > 0
    gaps = np.where(after_break, LINE_BREAK, np.where(np.diff(origins, prepend=-1) > 1, SPACE, NO_GAP))
    windows = _windows_of(spaced)
    starts = [0, *accumulate(len(window) - 1 for window in windows[:-1])]
    return "".join(windows), np.insert(origins, starts, -1), np.insert(gaps, starts, NO_GAP)


@dataclass(frozen=True)
class Window:
    """All that an encoder sees at once, so equal windows need reading only once."""

    text: str
    _gaps: bytes
    in_title: bool

    @property
    def gaps(self) -> Indices:
        return np.frombuffer(self._gaps, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Passage:
    """Windows of a document, end to end. The first is the title's, even where the title is empty."""

    document: Document
    text: str
    origins: Indices
    """Each token's offset in its field as received; -1 at a window's mark."""
    gaps: Indices
    """The white space that stood before each token."""
    title_end: int

    @classmethod
    def of(cls, document: Document, tables: Sequence[Table] = ()) -> Self:
        """Without the unread rows of `tables`."""
        texts, origins, gaps = zip(*map(_read_field, _fields(document, tables)), strict=True)
        return cls(document, "".join(texts), np.concatenate(origins), np.concatenate(gaps), len(texts[0]))

    @classmethod
    def of_item(cls, document: Document, start: int, end: int) -> Self:
        """A stretch of the body, as if it were the whole document."""
        item = cls.of(Document(body=document.body[start:end]))
        return replace(item, document=document, origins=item.origins + start * (item.origins >= 0))

    def __len__(self) -> int:
        return len(self.text)

    @cached_property
    def window_starts(self) -> Indices:
        return np.flatnonzero(self.origins < 0)

    @cached_property
    def window_lengths(self) -> Indices:
        return np.diff(self.window_starts, append=len(self))

    @cached_property
    def windows(self) -> list[Window]:
        bounds = pairwise([*self.window_starts.tolist(), len(self)])
        return [Window(self.text[a:b], self.gaps[a:b].tobytes(), a < self.title_end) for a, b in bounds]

    def excerpt(self, windows: Sequence[int]) -> "Passage":
        """The title's first window and the given ones, in their order in the document."""
        chosen = sorted({0, *windows})
        bounds = [(start, start + self.window_lengths[w]) for w in chosen for start in [self.window_starts[w]]]
        kept = np.concatenate([np.arange(start, end) for start, end in bounds])
        text = "".join(self.text[start:end] for start, end in bounds)
        return Passage(self.document, text, self.origins[kept], self.gaps[kept], int((kept < self.title_end).sum()))

    def span(self, start: int, end: int) -> Span:
        """Where tokens `start` to `end`, none of them a mark, stand in the text as received."""
        field: Field = "title" if start < self.title_end else "body"
        return Span(field, int(self.origins[start]), int(self.origins[end - 1]) + 1)
