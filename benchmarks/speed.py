"""Prints the table of docs/performance.md, a row at a time."""

import asyncio
from collections.abc import AsyncIterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import torch
import typer

from benchmarks import encoders, extraction, latency, throughput
from benchmarks.figures import HEADING, Figure
from benchmarks.workload import Workload
from model.schema import DEFAULT_MODEL
from monitor.cli.model_options import load_extractor, settings_with
from monitor.sandbox import Sandbox


class Part(StrEnum):
    PAPER = "paper"
    ONNX = "onnx"
    DAEMON = "daemon"
    TITLES = "titles"
    FASTSTREAM = "faststream"
    LATENCY = "latency"
    LOAD = "load"
    SCALING = "scaling"
    MEMORY = "memory"


def main(
    ordinary: Annotated[
        Path | None, typer.Argument(exists=True, help="JSON Lines of a market's announcements. [default: invented]")
    ] = None,
    eventful: Annotated[
        Path | None, typer.Option(exists=True, help="JSON Lines of notices with events. [default: generated]")
    ] = None,
    titles: Annotated[
        Path | None, typer.Option(exists=True, help="Lines of code, day and title, in TSV or .xz. [default: invented]")
    ] = None,
    against: Annotated[str, typer.Option(help="The git revision whose daemon reads the same titles.")] = "352ffc1",
    only: Annotated[list[Part] | None, typer.Option(help="[default: all]")] = None,
    plot: Annotated[Path, typer.Option(help="Where latency against load is drawn.")] = Path("latency.png"),
    memory_minutes: Annotated[float, typer.Option(min=0.1)] = 3,
) -> None:
    """Measure the extractor and the daemon on the CPU. DLEMC_MODEL, DLEMC_PRECISION and DLEMC_SCREEN apply."""
    parts, workload = only or list(Part), Workload.of(ordinary, eventful)
    settings = settings_with(None, "cpu")
    extractor = load_extractor(settings)
    print(f"model {extractor.version} on {extractor.device}, {torch.get_num_threads()} threads\n\n{HEADING}")
    alone = {
        Part.PAPER: extraction.against_the_paper(lambda: load_extractor(settings), torch.device("cpu"), workload),
        Part.ONNX: encoders.against_onnx(settings.model or DEFAULT_MODEL, settings.encoder, workload),
    }
    for part in parts:
        for figure in alone.get(part, ()):
            print(figure, flush=True)
    if served := [part for part in parts if part not in alone]:
        with Sandbox() as sandbox:
            measures = {
                Part.DAEMON: throughput.against_the_extractor(sandbox, extractor, workload),
                Part.TITLES: throughput.against_a_revision(sandbox, titles, against),
                Part.FASTSTREAM: throughput.against_faststream(sandbox, workload),
                Part.LATENCY: latency.when_quiet(sandbox, extractor, workload),
                Part.LOAD: latency.under_load(sandbox, workload, plot),
                Part.SCALING: throughput.scaling(sandbox, workload),
                Part.MEMORY: throughput.memory(sandbox, workload, memory_minutes),
            }
            asyncio.run(_print([measures[part] for part in served]))


async def _print(measures: list[AsyncIterator[Figure]]) -> None:
    for measure in measures:
        async for figure in measure:
            print(figure, flush=True)


if __name__ == "__main__":
    typer.run(main)
