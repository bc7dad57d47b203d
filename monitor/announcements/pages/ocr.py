"""The lines that RapidOCR sees on a page. Only the `ocr` extra can import this."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from rapidocr import RapidOCR

from monitor.announcements.pages.layout import Box, Glyph, Line, box_of, rows_of, spaced
from monitor.announcements.pages.pictures import render

_LONGER_SIDE = 1600
"""Pixels: 137 dots an inch on A4."""
_SURE = 0.8
_DOUBTFUL_SHARE = 0.15
"""Of a page's characters. A seal or a signature is less."""
_LONG_LINE = 8
"""Times its height. Such a line may be the one that announces the event."""
_COVERED_SHARE = 0.6
_TYPE_IN_BOX = 0.75
"""The type's size, as a share of the height of RapidOCR's box."""


class _Seen(NamedTuple):
    text: str
    score: float
    corners: NDArray[np.float32]
    """Clockwise from the top left."""


def with_recognised(page: pdfium.PdfPage, typed: list[Line]) -> list[Line] | None:
    """All the page's lines from top to bottom, or None if nothing is seen or too much of it is in doubt."""
    pixels, scale = render(page, _LONGER_SIDE)
    if not (seen := _see(pixels)):
        return None
    other_ways, turns = [3, 1] if _is_sideways(seen).mean() > 0.5 else [2], 0
    while not (seen and _is_legible(seen)):
        if not other_ways:
            return None
        seen = _see(np.rot90(pixels, turns := other_ways.pop()))
    # A speck or a piece of a seal would land inside a date.
    seen = [one for one in seen if one.score >= _SURE]
    slope = _slope(seen)
    lines = [_line(one, slope, scale) for one in seen]
    if turns:
        return [*typed, *map(spaced, rows_of(lines))]
    boxes = list(map(box_of, typed))
    lines = [line for line in lines if not _is_covered(box_of(line), boxes)]
    return sorted([*typed, *map(spaced, rows_of(lines))], key=lambda line: line[0].baseline)


@cache
def _engine() -> RapidOCR:
    settings = {
        "Global.log_level": "critical",
        "Global.text_score": 0.0,  # It would drop what it can't read without a word.
        "Global.use_cls": False,  # It would turn each line of a page that is upside down, but not their order.
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "Rec.rec_batch_num": 1,  # A batch is padded to its longest line.
    }
    return RapidOCR(params=settings)


def _see(pixels: NDArray[np.uint8]) -> list[_Seen]:
    found: Any = _engine()(np.ascontiguousarray(pixels))
    lines = zip(found.txts, found.scores, found.boxes, strict=True) if getattr(found, "txts", None) else ()
    return [_Seen(text.strip(), score, corners) for text, score, corners in lines if text.strip()]


def _is_legible(seen: list[_Seen]) -> bool:
    """Counted by each line's length on the page, since an illegible one gives few characters."""
    sides = np.linalg.norm(np.diff([one.corners[:3] for one in seen], axis=1), axis=2)
    lengths = sides.max(axis=1)
    is_unsure = np.array([one.score for one in seen]) < _SURE
    if (is_unsure & (lengths > _LONG_LINE * sides.min(axis=1))).any():
        return False
    return bool(lengths[is_unsure | _is_sideways(seen)].sum() <= _DOUBTFUL_SHARE * lengths.sum())


def _is_sideways(seen: list[_Seen]) -> NDArray[np.bool]:
    spans: NDArray[np.float32] = np.ptp([one.corners for one in seen], axis=1)
    return spans[:, 1] > 2 * spans[:, 0]


def _slope(seen: list[_Seen]) -> float:
    """How askew the paper lay."""
    run, rise = np.sum([one.corners[1] - one.corners[0] for one in seen], axis=0)
    return float(rise / run)


def _line(seen: _Seen, slope: float, scale: float) -> Line:
    """RapidOCR places only whole lines, so the characters are spread over it."""
    corners = seen.corners / scale
    (x, y), left, right = corners.mean(axis=0).tolist(), float(corners[:, 0].min()), float(corners[:, 0].max())
    size = _TYPE_IN_BOX * float(np.linalg.norm(corners[3] - corners[0]))
    widths = np.array([1 if character.isascii() else 2 for character in seen.text])
    edges = (left + (right - left) * np.cumsum([0, *widths]) / widths.sum()).tolist()
    return [
        Glyph(character, edges[at], edges[at + 1], y - slope * x + size / 3, size)
        for at, character in enumerate(seen.text)
        if not character.isspace()
    ]


def _is_covered(box: Box, typed: list[Box]) -> bool:
    return sum(box.within(other).area for other in typed) > _COVERED_SHARE * box.area
