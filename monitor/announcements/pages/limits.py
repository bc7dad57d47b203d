"""What the process that reads a PDF is allowed."""

from typing import NamedTuple


class Limits(NamedTuple):
    """A page's seconds are of CPU time. Memory is in bytes, beside the file itself."""

    seconds: float
    pages: int
    characters: int
    page_seconds: float
    memory: int
    ocr_pages: int
    ocr_page_seconds: float
    ocr_memory: int
    without_ocr: str
    """If OCR cannot be used, what a refusal says about that."""
