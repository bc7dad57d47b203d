"""The files that some paths stand for."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from monitor.announcements.files.records import Problem

STANDARD_INPUT = Path("-")
SUFFIXES = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".xlsm", ".xls"), "table"),
    **dict.fromkeys((".html", ".htm", ".shtml", ".xhtml"), "html"),
    **dict.fromkeys((".txt", ".text", ".md"), "text"),
    ".pdf": "pdf",
}
NOT_READ = "is not in a format that is read; give JSON, JSON Lines, CSV, xlsx, text, HTML or PDF"
_LEFT_BY_SYSTEMS = ("thumbs.db", "desktop.ini", "__macosx")


def list_files(paths: Iterable[Path]) -> Iterator[Path | Problem]:
    """A folder stands for the files in and below it, in the order of their names."""
    for path in paths:
        try:
            is_folder = path != STANDARD_INPUT and path.is_dir()
        except OSError:
            is_folder = False  # Reading it gives the cause.
        if is_folder:
            yield from list(_walk(path, set())) or [Problem(str(path), "is a folder without files")]
        else:
            yield path


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path | Problem]:
    try:
        visited.add(folder.resolve())
        entries = sorted(folder.iterdir())
        # A browser saves a page's pictures and scripts in a folder beside it.
        assets = {f"{entry.stem}_files" for entry in entries if SUFFIXES.get(entry.suffix.lower()) == "html"}
        for entry in entries:
            if entry.name.startswith((".", "~$")) or entry.name.lower() in _LEFT_BY_SYSTEMS or entry.name in assets:
                continue
            if not entry.is_dir():
                is_read = entry.suffix.lower() in SUFFIXES and (entry.is_file() or not entry.exists())
                yield entry if is_read else Problem(str(entry), NOT_READ)
            elif entry.resolve() not in visited:
                yield from _walk(entry, visited)
    except OSError as error:
        yield Problem(str(folder), f"cannot be read: {error.strerror}")
