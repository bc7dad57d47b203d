"""A document as the network reads it: one token a character, in windows, with a map back to the text as received."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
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


def _read_field(text: str) -> tuple[str, Indices, Indices]:
    spaced = text.translate(FOLDING)
    points = code_points(spaced)
    breaks = points == ord("\n")
    origins = np.flatnonzero(~breaks & (points != ord(" ")))
    after_break = np.diff(np.cumsum(breaks)[origins], prepend=0) > 0
    gaps = np.where(after_break, LINE_BREAK, np.where(np.diff(origins, prepend=-1) > 1, SPACE, NO_GAP))
    folded = spaced.replace("\n", "").replace(" ", "")
    bounds = list(window_bounds(folded))
    starts = [start for start, _ in bounds]
    marked = "".join(MARK + folded[start:end] for start, end in bounds)
    return marked, np.insert(origins, starts, -1), np.insert(gaps, starts, NO_GAP)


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
        fields = [_read_field(document.title)]
        if document.body.strip():
            fields.append(_read_field(without_unread_rows(document.body, tables) if tables else document.body))
        texts, origins, gaps = zip(*fields, strict=True)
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

    def window_text(self, window: int) -> str:
        start = self.window_starts[window]
        return self.text[start : start + self.window_lengths[window]]

    def windows_with(self, pattern: re.Pattern[str]) -> list[int]:
        places = [match.start() for match in pattern.finditer(self.text)]
        return np.unique(np.searchsorted(self.window_starts, places, side="right") - 1).tolist()  # type: ignore[no-any-return]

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
