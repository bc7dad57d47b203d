"""Assembles the default model's training files from our own notices and labels, and the reference corpus.

usage: python corpus/prepare.py REFERENCE_FOLDER OUT_FOLDER
"""

import gzip
import json
import random
import re
import sys
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from model import Schema
from model.text.folding import fold
from model.training.data import Label, Notice, write_notices
from model.training.files import read_notices
from model.training.generator import generate
from model.training.runs import WRITTEN_NOTICES

HERE = Path(__file__).parent
_ONE_IN = 16
"""The share of the written notices that is kept for validation."""
_TITLES_OF_A_SHAPE = 2
_LOOKS_LIKE_AN_EVENT = re.compile("停牌|复牌|摘牌|上市|兑付|付息|简称|名称|退市|风险警示")


def _rows(path: Path) -> list[dict[str, Any]]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def _with_text(row: dict[str, Any], events: list[dict[str, Any]]) -> Notice:
    """The labels here are offsets, because the text they describe may not be redistributed."""

    def quote(span: tuple[str, int, int]) -> str:
        return str(row[span[0]][span[1] : span[2]])

    labels = [
        Label.model_validate(
            event
            | {
                "evidence": quote(event["evidence"]),
                "arguments": {role: list(map(quote, spans)) for role, spans in event["arguments"].items()},
            }
        )
        for event in events
    ]
    return Notice.model_validate(row | {"events": labels})


def _few_of_each_shape(notices: Iterable[Notice]) -> list[Notice]:
    shapes: dict[str, list[Notice]] = {}
    for notice in notices:
        shape = re.sub(r"^.*?(?=关于)|「.*?」|\d+|第.{1,3}[次期]", "", fold(notice.title))[-22:]
        shapes.setdefault(shape + notice.body, []).append(notice)
    return [notice for alike in shapes.values() for notice in alike[:_TITLES_OF_A_SHAPE]]


def _generated(*, held_out: bool) -> list[Notice]:
    rng = random.Random("measurement")
    return [Notice.model_validate(generate(rng, held_out=held_out)) for _ in range(200)]


def main(reference: Path, out: Path) -> None:
    schema = Schema.load()
    development = read_notices(sorted(reference.glob("dev-*.jsonl")), schema)
    barred = {fold(notice.body or notice.title) for notice in development}
    barred_ids = {notice.id for notice in development} | set((HERE / "labels/unsure.txt").read_text().split())
    labels = {row["id"]: row["events"] for path in HERE.glob("labels/*.jsonl") for row in _rows(path)}
    real = [
        _with_text(row, labels.get(row["id"], []))
        for name in ("titles", "bodies")
        for row in _rows(reference / f"unlabelled-{name}.jsonl.gz")
        if row["id"] not in barred_ids and fold(row.get("body") or row["title"]) not in barred
    ]
    telling = {n.id for n in real if n.id in labels and (n.events or n.body or _LOOKS_LIKE_AN_EVENT.search(n.title))}
    written = read_notices(sorted(WRITTEN_NOTICES.glob("*.jsonl")), schema)
    kept = {notice.id for notice in written if zlib.crc32(notice.id.encode()) % _ONE_IN == 0}
    files = {
        "written": [notice for notice in written if notice.id not in kept],
        "validation": [notice for notice in written if notice.id in kept],
        "real": _few_of_each_shape(notice for notice in real if notice.id in telling),
        "ordinary": _few_of_each_shape(notice for notice in real if notice.id not in telling),
        "seen-wordings": _generated(held_out=False),
        "unseen-wordings": _generated(held_out=True),
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, notices in files.items():
        write_notices(out / f"{name}.jsonl", notices)
        print(f"{name}: {len(notices)} notices, {sum(bool(notice.events) for notice in notices)} with events")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
