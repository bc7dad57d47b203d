"""The text of a PDF."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from monitor.announcement import MAX_TEXT_LENGTH
from monitor.inputs.documents import document
from monitor.inputs.records import Problem, Record, Unreadable

MAX_PAGES = 5000
SCAN_CHARACTERS = 30
"""A page with a picture and less text than this is a scan: a page number or a scanner's mark is not its text."""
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
    yield document(place, file_name, text)


def _read_pages(pdf: pdfium.PdfDocument) -> tuple[list[str], list[int]]:
    """The text of each page, and the numbers of those that are scans."""
    if len(pdf) > MAX_PAGES:
        raise Unreadable(f"{len(pdf):,} pages is over the limit of {MAX_PAGES:,}")
    pages, scans, length = [], [], 0
    for number in range(1, len(pdf) + 1):
        with closing(pdf[number - 1]) as page:
            text = _tidy(page.get_textpage().get_text_range(), number)
            if len(text) < SCAN_CHARACTERS and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                scans.append(number)
        pages.append(text)
        length += len(text)
        if length > MAX_TEXT_LENGTH:
            raise Unreadable(f"its text is over the limit of {MAX_TEXT_LENGTH:,} characters")
    return pages, scans


def _tidy(text: str, number: int) -> str:
    """Drops the page's own number, which would join a date or a code that runs over the page's end."""
    text = _RADICALS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text).replace("\ufffe", "-")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    for edge in (0, -1):
        if lines and (match := _PAGE_NUMBER.fullmatch(lines[edge])) and int(match[1]) == number:
            del lines[edge]
            break
    return "\n".join(lines)
