"""The characters that a page holds as text."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from monitor.announcements.pages.layout import Glyph, Line, text_of

UNKNOWN = "\ufffd"
_LOST_NUMBER = re.compile(rf"{UNKNOWN}\s*[年月日]|\d\s*{UNKNOWN}\s*\d|{UNKNOWN}{{6}}")
_GARBLED_SHARE = 0.1
_HYPHEN_AT_LINE_END = 2
_MOST_TILT = 10
"""Degrees. Text that leans more is a watermark or a seal."""


class _Drawn(NamedTuple):
    """In the PDF's own coordinates. `turns` counts quarter turns to the left."""

    text: str
    x: float
    y: float
    width: float
    size: float
    turns: int


def ignore_installed_fonts() -> None:
    """PDFium would take the widths of a font that is not embedded from whatever the machine has."""
    raw.FPDF_SetSystemFontInfo(None)


def keep_characters_without_outlines(texts: list[pdfium.PdfObject]) -> None:
    """PDFium drops a text object without width, such as a lone character of a missing font. A stroke gives it one."""
    for text in texts:
        left, _, right, _ = text.get_bounds()
        if right - left < 0.1:
            raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
            raw.FPDFPageObj_SetStrokeWidth(text, 1)
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0)  # Has the bounds worked out again.


def typed_lines(page: pdfium.PdfPage) -> list[Line]:
    """In the order of drawing. Turns the page so that most of them are upright."""
    with closing(page.get_textpage()) as text_page:
        drawn = list(_drawn(text_page))
    if turns := Counter(one.turns for one in drawn if isinstance(one, _Drawn)):
        page.set_rotation(90 * turns.most_common(1)[0][0])
    to_view, upright = view_of(page), page.get_rotation() // 90
    lines: list[Line] = []
    space = ""
    for one in drawn:
        if isinstance(one, str):
            space += one
            continue
        left, baseline = to_view.on_point(one.x, one.y)
        glyph = Glyph(one.text, left, left + one.width, baseline, one.size, len(lines))
        if not lines or (_begins_a_line(lines[-1][-1], space, glyph) if one.turns == upright else "\n" in space):
            lines.append([glyph._replace(line=len(lines) + 1)])
        else:
            if space and "\n" not in space:
                lines[-1][-1] = lines[-1][-1]._replace(text=lines[-1][-1].text + space)
            lines[-1].append(glyph)
        space = ""
    return lines


def _begins_a_line(last: Glyph, space: str, glyph: Glyph) -> bool:
    """PDFium goes by outlines, so where a font has none it may break a line between two neighbours."""
    size, drop = max(last.size, glyph.size), abs(glyph.baseline - last.baseline)
    if "\n" in space:
        return max(drop, abs(glyph.left - last.right)) > size / 5
    return max(drop, last.left - glyph.left) > size


def is_garbled(lines: list[Line]) -> bool:
    """A font may not say which characters its shapes are. A few unknown ones are only bullets and check boxes."""
    text = "\n".join(map(text_of, lines))
    return text.count(UNKNOWN) > max(_GARBLED_SHARE * len(text), 5) or bool(_LOST_NUMBER.search(text))


def view_of(page: pdfium.PdfPage) -> pdfium.PdfMatrix:
    """From the PDF's coordinates to points from the top left corner of the page as it is shown."""
    left, bottom, right, top = page.get_bbox()
    return pdfium.PdfMatrix(
        *{
            0: (1, 0, 0, -1, -left, top),
            90: (0, 1, 1, 0, -bottom, -left),
            180: (-1, 0, 0, 1, right, -bottom),
            270: (0, -1, -1, 0, top, right),
        }[page.get_rotation()]
    )


def _drawn(text_page: pdfium.PdfTextPage) -> Iterator[_Drawn | str]:
    """White space comes as a string."""
    handle, matrix, box, x, y = text_page.raw, raw.FS_MATRIX(), raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    for index in range(text_page.count_chars()):
        point = raw.FPDFText_GetUnicode(handle, index)
        text = UNKNOWN if raw.FPDFText_HasUnicodeMapError(handle, index) == 1 else _character(point)
        if text.isspace() or point == ord(" "):
            yield "\n" if chr(point) in "\r\n\v\f" else chr(point)
            continue
        raw.FPDFText_GetMatrix(handle, index, matrix)
        turns, tilt = divmod(math.degrees(math.atan2(matrix.b, matrix.a)) + _MOST_TILT, 90)
        if tilt > 2 * _MOST_TILT:
            continue
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
        width = box.top - box.bottom if turns % 2 else box.right - box.left
        if width < size / 10:  # Neither the font nor its measures are in the file.
            width = size / 2 if text.isascii() else size
        yield _Drawn(text, x.value, y.value, width, size, int(turns) % 4)


def _character(point: int) -> str:
    if point == _HYPHEN_AT_LINE_END:
        return "-"
    if not 0 < point <= 0x10FFFF:
        return UNKNOWN
    # Some fonts give the radicals ⽉ and ⽇ for 月 and 日.
    return unicodedata.normalize("NFKC", chr(point)) if 0x2F00 <= point <= 0x2FD5 else chr(point)
