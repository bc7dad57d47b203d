"""Opens each file, and hands it to the reader of its format."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from monitor.announcements.announcement import Announcement, InvalidMessage
from monitor.announcements.files.documents import document
from monitor.announcements.files.folders import NOT_READ, STANDARD_INPUT, SUFFIXES, list_files
from monitor.announcements.files.json_records import looks_like_json, read_json
from monitor.announcements.files.records import Problem, Record, Unreadable
from monitor.announcements.files.tables import looks_like_table, read_records
from monitor.announcements.files.web_pages import read_html
from monitor.formats.markup import looks_like_html
from monitor.formats.tables import OLD_OFFICE, ZIP
from monitor.formats.text import decode, without_fence
from monitor.settings.feed_fields import NO_FEED_FIELDS, FeedFields

MAX_FILE_BYTES = 512 * 1024 * 1024
UNREAD_SUFFIXES = {".doc", ".docx", ".rtf", ".wps", ".xml", ".mht", ".mhtml", ".parquet", ".gz", ".zip"}
UNREAD_SUFFIXES |= {".rar", ".7z", ".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff"}
"""Taken for the text of one announcement, these would give wrong events and no error."""


def read_announcements(
    paths: Iterable[Path],
    feed_fields: FeedFields = NO_FEED_FIELDS,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Iterator[Announcement | Problem]:
    """Each announcement of each file, in order. A bad file or record is named, and does not stop the rest."""
    files = list(list_files(paths))
    for index, file in enumerate(files):
        for record in [file] if isinstance(file, Problem) else _read_file(file, feed_fields):
            if isinstance(record, Problem):
                yield record
                continue
            on_progress((index + record.progress) / len(files))
            try:
                announcement = Announcement.from_record(record.content, feed_fields)
            except InvalidMessage as error:
                yield Problem(record.place, str(error))
                continue
            if announcement.warning:
                yield Problem(record.place, announcement.warning, skipped=False)
            yield announcement


def _read_file(path: Path, feed_fields: FeedFields) -> Iterator[Record | Problem]:
    place, file_name = ("standard input", "") if path == STANDARD_INPUT else (str(path), path.name)
    try:
        if path.suffix.lower() in UNREAD_SUFFIXES:
            raise Unreadable(NOT_READ)
        yield from _read_content(place, file_name, _load(path), SUFFIXES.get(path.suffix.lower(), "text"), feed_fields)
    except Unreadable as error:
        yield Problem(place, str(error))


def _load(path: Path) -> bytes:
    too_large = Unreadable(f"is over the limit of {MAX_FILE_BYTES:,} bytes; split it")
    try:
        if path != STANDARD_INPUT and path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        raise too_large
    return content


def _read_content(
    place: str, file_name: str, content: bytes, named: str, feed_fields: FeedFields
) -> Iterable[Record | Problem]:
    """`named` is the format that the file's name claims. A site's error page saved as .pdf is a bad PDF, not news."""
    if not content:
        raise Unreadable("is empty")
    if content.startswith(OLD_OFFICE):
        raise Unreadable("is an old Office file or needs a password; save it as plain xlsx or PDF")
    # The PDF library is slow to import.
    if content.startswith(b"%PDF-") or named == "pdf":
        from monitor.announcements.files.pdf import read_pdf

        return read_pdf(place, file_name, content)
    if content.startswith(ZIP) or named == "table":
        return read_records(place, content, feed_fields)

    if not (text := decode(content)):
        raise Unreadable("is empty")
    if named == "html" or (named == "text" and looks_like_html(text)):
        return [read_html(place, file_name, text)]
    if named == "text" and looks_like_table(text, feed_fields):
        return read_records(place, content, feed_fields)
    if named == "json" or looks_like_json(text):
        return read_json(place, without_fence(text), feed_fields)
    return [document(place, file_name, text)]
