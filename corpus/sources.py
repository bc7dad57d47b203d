"""The real text that our labels point to. It may not be redistributed, so it is read from a reference folder."""

import gzip
import hashlib
import json
import lzma
import random
from functools import cache
from pathlib import Path
from typing import Any

Row = dict[str, Any]

FIRST_TESTED_DAY = "2026-07-03"
"""The newswire from this day on is kept for the back-test."""
_TESTED_SEEDS, _TESTED_SHARES = range(3), 200


def read_rows(path: Path) -> list[Row]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def text_digest(row: Row) -> str:
    return digest(f"{row['title']}\n{row.get('body', '')}")


@cache
def market_titles(reference: Path) -> list[Row]:
    """Without the shares that the back-test draws."""
    with lzma.open(reference / "market/titles.tsv.xz", "rt", encoding="utf-8") as file:
        lines = [line.rstrip("\n") for line in file]
    codes = sorted({line[:6] for line in lines})
    tested = {code for seed in _TESTED_SEEDS for code in random.Random(seed).sample(codes, _TESTED_SHARES)}
    return [
        {"id": f"m-{digest(line)}", "security_code": code, "published": day, "title": title}
        for line in lines
        for code, day, title in [line.split("\t")]
        if code not in tested
    ]


@cache
def newswire(reference: Path) -> list[Row]:
    rows = read_rows(reference / "market/newswire.jsonl.gz")
    return [row | {"id": f"{row['source']}-{row['id']}"} for row in rows if row["published"] < FIRST_TESTED_DAY]


@cache
def filings(reference: Path) -> list[Row]:
    """Recent titles, and whole notices."""
    return [row for name in ("titles", "bodies") for row in read_rows(reference / f"corpus/unlabelled-{name}.jsonl.gz")]


def texts_by_id(reference: Path) -> dict[str, Row]:
    return {row["id"]: row for source in (filings, market_titles, newswire) for row in source(reference)}
