"""Opens each file, and hands it to the reader of its format."""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from monitor.announcement import Announcement, InvalidMessage
from monitor.inputs.json_records import read_json
from monitor.inputs.records import Problem, Record

STANDARD_INPUT = Path("-")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
UNREAD_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx", ".doc", ".docx", ".pdf", ".htm", ".html", ".gz", ".zip")
"""Taken for the text of one announcement, these would give wrong events and no error."""

_LOOKS_LIKE_JSON = re.compile(r'\A\s*(\{|\[\s*[{\]])|^\{ *"', re.MULTILINE)
"""It opens as JSON does, or has a line that does: JSON Lines whose first line is broken."""


def read_announcements(paths: Iterable[Path]) -> Iterator[Announcement | Problem]:
    """Each announcement of each file, in order. A bad file or record is named, and does not stop the rest."""
    for path in paths:
        for record in _read_file(path):
            if isinstance(record, Problem):
                yield record
                continue
            try:
                announcement = Announcement.from_record(record.content)
            except InvalidMessage as error:
                yield Problem(record.place, str(error))
                continue
            if announcement.warning:
                yield Problem(record.place, announcement.warning, skipped=False)
            yield announcement


def _read_file(path: Path) -> Iterable[Record | Problem]:
    name, suffix = "standard input" if path == STANDARD_INPUT else str(path), path.suffix.lower()
    if suffix in UNREAD_SUFFIXES:
        return [Problem(name, f"{suffix} files are not supported; give text, JSON or JSON Lines")]
    try:
        content = sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()
    except OSError as error:
        return [Problem(name, f"cannot be read: {error.strerror}")]
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1).best()
    if decoded is None:
        return [Problem(name, "is not text in UTF-8, UTF-16 or GB18030")]
    text = io.StringIO(str(decoded), newline=None).read().rstrip()
    if not text:
        return [Problem(name, "is empty")]
    if suffix in JSON_SUFFIXES or _LOOKS_LIKE_JSON.search(text):
        return read_json(name, text)
    return [Record(name, {"body": text})]
