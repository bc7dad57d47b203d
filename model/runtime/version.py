"""A name for everything that decides what a document's events are."""

import hashlib
from pathlib import Path

from model.runtime.folder import MODEL_FILES

_PACKAGE = Path(__file__).parents[1]
_READING_CODE = ("text", "market", "network", "decoding", "runtime")


def model_version(folder: Path, *setup: str) -> str:
    """It changes with the folder's files, the code that reads with them, and `setup`, such as the precision."""
    files = [folder / name for name in MODEL_FILES if (folder / name).exists()]
    files += [path for part in _READING_CODE for path in sorted((_PACKAGE / part).rglob("*.py"))]
    parts = [*(path.read_bytes() for path in files), *(fact.encode() for fact in setup)]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]
