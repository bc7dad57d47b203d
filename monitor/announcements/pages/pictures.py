"""How much of a page's writing is not text: a scan, a pasted picture, or letters drawn as outlines."""

import math
from contextlib import closing
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from pypdfium2 import raw

from monitor.announcements.pages.layout import Box, Line, box_of
from monitor.announcements.pages.typed import view_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

FORM_DEPTH = 32
_A4_HEIGHT = 842
_LOGO_SHARE = 0.03
"""Pictures that cover less of a page with text are a logo, a seal or a signature."""
_LETTER_SEGMENTS, _LINE_SEGMENTS = 12, 300
"""A rule or a cell has fewer segments than a letter, and an emblem fewer than a line of letters."""
_INK = 200
"""In its brightest colour ink is darker than this. Red seals and pale watermarks are not."""
_STROKES_A_CHARACTER = 20
"""How often the rows of pixels enter ink in one character, at 72 dots an inch."""


def pictured_characters(page: pdfium.PdfPage, objects: list[pdfium.PdfObject], typed: list[Line]) -> float:
    """An estimate from the ink that no typed line accounts for. It makes the page's text invisible."""
    whole = Box(0, 0, *page.get_size())
    pictures = [one for one in objects if one.type == raw.FPDF_PAGEOBJ_IMAGE]
    boxes = [_box(one, page).within(whole) for one in pictures]
    if typed and sum(box.area for box in boxes) < _LOGO_SHARE * whole.area:
        boxes = []
    paths = [(one, raw.FPDFPath_CountSegments(one)) for one in objects if one.type == raw.FPDF_PAGEOBJ_PATH]
    letters = [(one, segments) for one, segments in paths if segments >= _LETTER_SEGMENTS]
    if sum(segments for _, segments in letters) >= _LINE_SEGMENTS:
        boxes += [_box(one, page).within(whole) for one, _ in letters]
    if not boxes:
        return 0

    import numpy as np  # Most files need none, and it would double the time to start.

    for one in objects:
        if one.type == raw.FPDF_PAGEOBJ_TEXT:
            raw.FPDFTextObj_SetTextRenderMode(one, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    pixels, scale = render(page, _A4_HEIGHT)
    if pixels.min() == 255 and not all(map(_can_be_decoded, pictures)):
        return math.inf  # It only looks blank.
    is_counted = np.zeros(pixels.shape[:2], dtype=bool)
    # A scan that has been through OCR has its text over its ink.
    for box, counts in [*((box, True) for box in boxes), *((box_of(line), False) for line in typed)]:
        left, top, right, bottom = (max(round(edge * scale), 0) for edge in box)
        is_counted[top:bottom, left:right] = counts
    is_dark = pixels < _INK
    ink = is_dark[:, :, 0] & is_dark[:, :, 1] & is_dark[:, :, 2] & is_counted
    return int(ink[:, 0].sum() + (ink[:, 1:] > ink[:, :-1]).sum()) / _STROKES_A_CHARACTER


def render(page: pdfium.PdfPage, longer_side: int) -> tuple["NDArray[np.uint8]", float]:
    """Blue, green and red, and the pixels to a point. The memory is the same whatever size the page claims."""
    scale = longer_side / max(page.get_size())
    with closing(page.render(scale=scale, draw_annots=False)) as bitmap:
        return bitmap.to_numpy()[:, :, :3].copy(), scale


def _box(one: pdfium.PdfObject, page: pdfium.PdfPage) -> Box:
    bounds = one.get_bounds()
    while (one := one.container) is not None:
        bounds = one.get_matrix().on_rect(*bounds)
    return Box(*view_of(page).on_rect(*bounds))


def _can_be_decoded(picture: pdfium.PdfImage) -> bool:
    try:
        picture.get_bitmap()
    except pdfium.PdfiumError:
        return False
    return True
