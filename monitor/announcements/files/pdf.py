"""The text of a PDF."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec

from monitor.announcements.announcement import MAX_TEXT_LENGTH
from monitor.announcements.files.documents import document
from monitor.announcements.files.records import Problem, Record, Unreadable
from monitor.announcements.pages.layout import CHINESE
from monitor.announcements.pages.limits import Limits

MAX_PAGES, MAX_OCR_PAGES = 5000, 50
MAX_PAGE_SECONDS, MAX_OCR_PAGE_SECONDS = 10, 60
MAX_MEMORY, MAX_OCR_MEMORY = 200 * 2**20, 2048 * 2**20
MAX_SECONDS = 600
INSTALL_OCR = "install the ocr extra to read it"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
"""Each thread's buffers would count against the limit of memory."""


def read_pdf(place: str, file_name: str, content: bytes) -> Iterator[Record | Problem]:
    warnings: list[str] = []
    text = pdf_text(content, warn=warnings.append)
    yield from (Problem(place, cause, skipped=False) for cause in warnings)
    yield document(place, file_name, text)


def pdf_text(
    content: bytes, *, ocr: bool = True, seconds: float = MAX_SECONDS, warn: Callable[[str], None] = lambda cause: None
) -> str:
    """The text of every page, without page numbers, headers and footers. Raises `Unreadable` with the cause.

    Blocks for up to about `seconds`, and may be called from several threads. A child process does the reading, so
    a file that hangs PDFium or fills the memory costs only itself, and OCR's memory is given back.
    """
    has_ocr = find_spec("rapidocr") and find_spec("onnxruntime")
    limits = Limits(
        seconds=seconds,
        pages=MAX_PAGES,
        characters=MAX_TEXT_LENGTH,
        page_seconds=MAX_PAGE_SECONDS,
        memory=MAX_MEMORY,
        ocr_pages=MAX_OCR_PAGES,
        ocr_page_seconds=MAX_OCR_PAGE_SECONDS,
        ocr_memory=MAX_OCR_MEMORY,
        without_ocr="OCR is turned off" if not ocr else "" if has_ocr else INSTALL_OCR,
    )
    # -P, or a Python file among the downloads in the working folder could be imported.
    command = [sys.executable, "-P", "-m", "monitor.announcements.pages", json.dumps(limits)]
    child = subprocess.run(command, input=content, capture_output=True, env=os.environ | _ONE_THREAD)
    if child.returncode == -signal.SIGALRM:
        raise Unreadable(f"reading it takes over the limit of {seconds:g} seconds")
    if child.returncode:
        raise Unreadable(_cause_of_death(child))
    outcome = json.loads(child.stdout)
    if "refused" in outcome:
        raise Unreadable(outcome["refused"])
    text: str = outcome["text"]
    if not text:
        raise Unreadable("is a PDF without text")
    for cause in outcome["warnings"]:
        warn(cause)
    if not CHINESE.search(text):
        warn("has no Chinese text; if its pages show some, the fonts hide it, so run it through OCR first")
    return text


def _cause_of_death(child: subprocess.CompletedProcess[bytes]) -> str:
    if child.returncode == -signal.SIGPROF:
        return f"a page takes over the limit of {MAX_PAGE_SECONDS:g} CPU seconds, or {MAX_OCR_PAGE_SECONDS:g} with OCR"
    last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
    if child.returncode > 0 and "MemoryError" not in last_words:
        return f"the PDF reader failed: {last_words}"
    limit = f"{MAX_MEMORY >> 20:,} MiB, or {MAX_OCR_MEMORY >> 20:,} with OCR"
    return f"is a damaged PDF, or needs memory over the limit of {limit}"
