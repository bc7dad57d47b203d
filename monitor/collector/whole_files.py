"""What a file must be before the collector reads it."""

from pathlib import Path

MAX_FILE_BYTES = 32 * 1024 * 1024
_MARK_BYTES = 2048


def is_whole_pdf(path: Path) -> bool:
    """An error page has no first mark, and a file that was cut has no last one."""
    with path.open("rb") as file:
        head = file.read(_MARK_BYTES)
        file.seek(max(path.stat().st_size - _MARK_BYTES, 0))
        return b"%PDF-" in head and b"%%EOF" in file.read()
