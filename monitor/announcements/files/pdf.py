"""The text of a PDF."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from monitor.announcements.announcement import MAX_TEXT_LENGTH
from monitor.announcements.files.documents import document
from monitor.announcements.files.records import Problem, Record, Unreadable

MAX_PAGES = 5000
SCAN_CHARACTERS = 30
"""A page with a picture and less text than this is a scan: a page number or a scanner's mark is not its text."""
HEADER_LINES = 2
_CHINESE = re.compile("[\u4e00-\u9fff]")
_PAGE_NUMBER = re.compile(r"[-—–第 ]*(\d{1,4}) ?页?(?:[ ,，/共]+\d{1,4} ?页?)?[-—– ]*")
_RADICALS = re.compile("[\u2f00-\u2fd5]")
"""Some fonts give ⽉ and ⽇ for 月 and 日."""


def read_pdf(place: str, file_name: str, content: bytes) -> Iterator[Record | Problem]:
    try:
        with closing(pdfium.PdfDocument(content)) as pdf:
            pages, scans = _read_pages(pdf)
    except pdfium.PdfiumError as error:
        locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        raise Unreadable("is a PDF that needs a password" if locked else "is a damaged PDF, or not a PDF") from None
    text = "\n".join(filter(None, pages))
    if not text or len(scans) == len(pages):
        raise Unreadable("is a scanned PDF, or has no text; run it through OCR first")
    if scans:
        cause = f"{len(scans)} of {len(pages)} pages are scanned and are not read, the first being page {scans[0]}"
        yield Problem(place, cause, skipped=False)
    if not _CHINESE.search(text):
        cause = "has no Chinese text; if its pages show some, the fonts hide it, so run it through OCR first"
        yield Problem(place, cause, skipped=False)
    yield document(place, file_name, text)


def _read_pages(pdf: pdfium.PdfDocument) -> tuple[list[str], list[int]]:
    """The text of each page, and the numbers of those that are scans."""
    if len(pdf) > MAX_PAGES:
        raise Unreadable(f"{len(pdf):,} pages is over the limit of {MAX_PAGES:,}")
    pages, scans, length = [], [], 0
    header: list[str] = []
    for number in range(1, len(pdf) + 1):
        with closing(pdf[number - 1]) as page:
            lines = _without_page_number(_lines(page.get_textpage().get_text_range()), number)
            # A header or a page number would split a date or a code that runs over the page's end.
            own_lines = _without_header(lines, header)
            header = lines[:HEADER_LINES]
            text = "\n".join(own_lines if own_lines == lines else _without_page_number(own_lines, number))
            if len(text) < SCAN_CHARACTERS and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                scans.append(number)
        pages.append(text)
        length += len(text)
        if length > MAX_TEXT_LENGTH:
            raise Unreadable(f"its text is over the limit of {MAX_TEXT_LENGTH:,} characters")
    return pages, scans


def _lines(text: str) -> list[str]:
    text = _RADICALS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text).replace("\ufffe", "-")
    return [line.strip() for line in text.splitlines() if line.strip()]


def _without_header(lines: list[str], header: list[str]) -> list[str]:
    """`header` is how the page before began."""
    return lines[max(count for count in range(len(header) + 1) if lines[:count] == header[:count]) :]


def _without_page_number(lines: list[str], number: int) -> list[str]:
    for edge, rest in (0, lines[1:]), (-1, lines[:-1]):
        if lines and (match := _PAGE_NUMBER.fullmatch(lines[edge])) and int(match[1]) == number:
            return rest
    return lines
