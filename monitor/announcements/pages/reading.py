"""A PDF's text, page by page. It sets limits on the process that calls it."""

import resource
import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from monitor.announcements.pages import typed
from monitor.announcements.pages.damage import has_damaged_stream
from monitor.announcements.pages.furniture import PageLine, find_furniture
from monitor.announcements.pages.halt_tables import with_labelled_cells
from monitor.announcements.pages.layout import Line, in_reading_order, text_of, usual_size
from monitor.announcements.pages.limits import Limits
from monitor.announcements.pages.pictures import FORM_DEPTH, pictured_characters

_SPECKS, _SIGNATURE, _STAMP = 10, 25, 100
"""The most characters that each amounts to."""
_MARGIN_SHARE, _SMALL_TYPE = 0.07, 0.9
_PAGES_AN_OPENING = 100
"""PDFium keeps what it has parsed until the document is closed."""


class Refused(Exception):
    """The message follows the file's name."""


class _Page(NamedTuple):
    lines: list[PageLine]
    """From top to bottom. Their places are the order of reading."""
    unread: str = ""
    """Why its text is not all that it says."""
    has_picture: bool = False


def read(content: bytes, limits: Limits, warn: Callable[[str], None]) -> str:
    typed.ignore_installed_fonts()
    _limit_memory(limits.memory + len(content))
    pages = _typed_pages(content, _page_count(content, limits), limits)
    # Only a warning, since a wrong checksum need not have cost any text.
    if b"/Encrypt" not in content and has_damaged_stream(content):
        warn("is partly damaged, so text may be missing; download it again")
    needed = [number for number, page in enumerate(pages, 1) if page.unread]
    pictured = [number for number, page in enumerate(pages, 1) if page.has_picture]
    tried = [] if limits.without_ocr else [*needed, *pictured][: limits.ocr_pages]
    if tried:
        _limit_memory(limits.ocr_memory + len(content))
    for number in tried:
        with _open(content) as pdf, _page(pdf, number, limits.ocr_page_seconds) as page:
            pages[number - 1] = _recognised_page(page, number, pages[number - 1].unread)
    if left := [str(number) for number, page in enumerate(pages, 1) if page.has_picture]:
        warn(f"any writing in the pictures on page {', '.join(left[:5])}{' and more' if left[5:] else ''} is not read")

    furniture = find_furniture([page.lines for page in pages])
    return "\n".join(
        line.text
        for page, gone in zip(pages, furniture, strict=True)
        for line in sorted(page.lines, key=lambda line: line.place)
        if line.place not in gone
    )


def _page_count(content: bytes, limits: Limits) -> int:
    with _open(content) as pdf:
        count = len(pdf)
        # PDFium mends such a file, and shows its lost pages as blank.
        if b"%%EOF" not in content[-1024:] and not raw.FPDF_DocumentHasValidCrossReferenceTable(pdf):
            raise Refused("is a PDF that is cut short; download it again")
    if count > limits.pages:
        raise Refused(f"{count:,} pages is over the limit of {limits.pages:,}")
    if count > _PAGES_AN_OPENING:  # Counting is several times faster than reading.
        length = 0
        for _, page in _pages(content, count, limits):
            with closing(page.get_textpage()) as text_page:
                length += len(text_page.get_text_range().replace("\r", "")) + 1
            _check_length(length, limits)
    return count


def _typed_pages(content: bytes, count: int, limits: Limits) -> list[_Page]:
    pages, length, unread = [], 0, 0
    for number, page in _pages(content, count, limits):
        pages.append(found := _typed_page(page))
        _check_length(length := length + sum(len(line.text) + 1 for line in found.lines), limits)
        if found.unread and limits.without_ocr:
            raise Refused(f"page {number} {found.unread}; {limits.without_ocr}")
        if (unread := unread + bool(found.unread)) > limits.ocr_pages:
            raise Refused(f"its pages that need OCR are over the limit of {limits.ocr_pages:,}")
    return pages


def _check_length(length: int, limits: Limits) -> None:
    if length > limits.characters:
        raise Refused(f"its text is over the limit of {limits.characters:,} characters")


def _typed_page(page: pdfium.PdfPage) -> _Page:
    lines, pictured = _examine(page)
    if typed.is_garbled(lines):
        return _Page([], "has a font that hides its characters")
    characters = sum(map(len, lines))
    if pictured > (characters if characters > _STAMP else _SPECKS):
        return _Page([], "is scanned")
    return _Page(_page_lines(lines, page), has_picture=pictured > _SIGNATURE)


def _recognised_page(page: pdfium.PdfPage, number: int, unread: str) -> _Page:
    from monitor.announcements.pages.ocr import with_recognised

    lines, pictured = _examine(page)
    is_garbled = typed.is_garbled(lines)
    legible = [line for line in lines if not (is_garbled and typed.UNKNOWN in text_of(line))]
    if seen := with_recognised(page, legible):
        return _Page(_page_lines(seen, page))
    # Beside typed prose, the picture is a chart or a photograph.
    if lines and not is_garbled and (pictured <= _SIGNATURE or sum(map(len, lines)) > _STAMP):
        return _Page(_page_lines(lines, page), has_picture=True)
    raise Refused(f"page {number} {unread}, and OCR cannot read it")


def _examine(page: pdfium.PdfPage) -> tuple[list[Line], float]:
    """The typed lines, and about how many more characters there are in pictures."""
    objects = list(page.get_objects(max_depth=FORM_DEPTH))
    typed.keep_characters_without_outlines([one for one in objects if one.type == raw.FPDF_PAGEOBJ_TEXT])
    lines = in_reading_order(typed.typed_lines(page))
    return lines, 0 if typed.is_garbled(lines) else pictured_characters(page, objects, lines)


def _page_lines(lines: list[Line], page: pdfium.PdfPage) -> list[PageLine]:
    height, small = page.get_height(), _SMALL_TYPE * usual_size(lines)

    def is_in_margin(line: Line) -> bool:
        is_outside = not _MARGIN_SHARE < line[0].baseline / height < 1 - _MARGIN_SHARE
        return is_outside and all(glyph.size < small for glyph in line)

    placed = sorted(enumerate(with_labelled_cells(lines)), key=lambda pair: round(pair[1][0].baseline))
    return [PageLine(_paired(text_of(line)), place, is_in_margin(line)) for place, line in placed]


def _paired(text: str) -> str:
    """PDFium gives a rare character as its two surrogates."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _open(content: bytes) -> closing[pdfium.PdfDocument]:
    try:
        return closing(pdfium.PdfDocument(content))
    except pdfium.PdfiumError as error:
        locked = error.err_code == raw.FPDF_ERR_PASSWORD
        raise Refused("is a PDF that needs a password" if locked else "is a damaged PDF, or not a PDF") from None


def _pages(content: bytes, count: int, limits: Limits) -> Iterator[tuple[int, pdfium.PdfPage]]:
    for first in range(1, count + 1, _PAGES_AN_OPENING):
        with _open(content) as pdf:
            for number in range(first, min(first + _PAGES_AN_OPENING, count + 1)):
                with _page(pdf, number, limits.page_seconds) as page:
                    yield number, page


@contextmanager
def _page(pdf: pdfium.PdfDocument, number: int, seconds: float) -> Iterator[pdfium.PdfPage]:
    """After `seconds` of CPU time SIGPROF ends the process, even inside PDFium."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        with closing(pdf[number - 1]) as page:
            yield page
    except pdfium.PdfiumError:
        raise Refused(f"page {number} is damaged") from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _limit_memory(size: int) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (size if most == resource.RLIM_INFINITY else min(size, most), most))
