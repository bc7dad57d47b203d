import json
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.papers import conll04, feed, scierc, weibo
from model import DataError, ModelError


class Name(StrEnum):
    WEIBO = "weibo"
    CONLL04 = "conll04"
    SCIERC = "scierc"
    FEED = "feed"


_RUNS = {Name.WEIBO: weibo.run, Name.CONLL04: conll04.run, Name.SCIERC: scierc.run, Name.FEED: feed.run}


def main(
    name: Name,
    data: Annotated[Path, typer.Option(exists=True, file_okay=False, help="The set's folder, or the one above it.")],
    seed: int = 0,
) -> None:
    """Train from scratch, choose on the development split, score the test split once, and print JSON with its f1."""
    began = time.monotonic()
    try:
        figures = _RUNS[name](data / name if (data / name).is_dir() else data, seed)
    except (OSError, DataError, ModelError) as error:
        raise SystemExit(f"error: {error}") from None
    print(json.dumps({"name": name, **figures, "seed": seed, "minutes": round((time.monotonic() - began) / 60, 1)}))


typer.run(main)
