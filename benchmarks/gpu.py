"""The extractor on a GPU, against the paper's way on it. It needs no network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.extraction import against_the_paper, papers_time
from benchmarks.figures import HEADING, Figure
from benchmarks.paper import PAPER_LAYERS, seconds
from benchmarks.workload import Workload
from model import DEFAULT_MODEL, Extractor, ModelError
from model.runtime.device import choose_device
from model.runtime.engine import Engine
from model.text.passage import Passage
from model.training import Notice

_NOTICES_A_CALL = 32


def every_window(device: str, notices: Sequence[Notice], layers: int = PAPER_LAYERS) -> Figure:
    """Without the screen, from text to the detector."""
    engine = Engine(DEFAULT_MODEL, device, screen=False)
    tokens = sum(len(Passage.of(notice.document)) for notice in notices)

    def detect(some: Sequence[Notice]) -> None:
        for start in range(0, len(some), _NOTICES_A_CALL):
            engine.detect([Passage.of(notice.document) for notice in some[start : start + _NOTICES_A_CALL]])

    seconds(lambda: detect(notices[-1:]))
    ours, theirs = seconds(lambda: detect(notices)), papers_time(notices, engine.device, layers)
    return Figure(
        f"every window, on {engine.description}",
        f"{tokens / ours:,.0f} tokens a second",
        f"the paper's way, {tokens / theirs:,.0f}",
        f"{theirs / ours:.1f} times",
    )


def main(
    ordinary: Annotated[Path | None, typer.Argument(help="JSON Lines. [default: invented]")] = None,
    eventful: Annotated[Path | None, typer.Option(help="JSON Lines. [default: generated]")] = None,
    device: str = "cuda",
) -> None:
    try:
        chosen = choose_device(device)
    except ModelError as error:
        raise SystemExit(f"error: {error}") from None
    workload = Workload.of(ordinary, eventful)
    print(HEADING, every_window(device, workload.mix), sep="\n")
    print(*against_the_paper(lambda: Extractor.load(device=device), chosen, workload), sep="\n")


if __name__ == "__main__":
    typer.run(main)
