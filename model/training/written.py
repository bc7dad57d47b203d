"""The model-written notices that ship with the package."""

import zlib
from pathlib import Path

from model.schema import Schema
from model.training.data import Notice
from model.training.files import read_notices

WRITTEN_NOTICES = Path(__file__).parent / "notices"
_ONE_IN = 16


def written_notices(schema: Schema) -> tuple[list[Notice], list[Notice]]:
    """Those to learn from, and those that no model learns from. Events of types that `schema` lacks are left out."""
    built_in = Schema.load()
    notices = read_notices(sorted(WRITTEN_NOTICES.glob("*.jsonl")), built_in)
    learned: list[Notice] = []
    kept: list[Notice] = []
    for notice in notices:
        notice.events = [label for label in notice.events if label.type in schema.types]
        notice.unlabelled = frozenset(schema.types.keys() - built_in.types.keys())
        (learned if zlib.crc32(notice.id.encode()) % _ONE_IN else kept).append(notice)
    return learned, kept
