"""The extractor alone, against the paper's way and ONNX Runtime."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

import torch

from benchmarks.encoders import onnx_runner, papers_seconds, seconds, token_windows
from benchmarks.figures import Figure
from benchmarks.workload import Workload, accuracy
from model import Extraction, Extractor, NetworkConfig
from model.network.bert.encoder import Bert
from model.training import Notice

_PAPER_BATCHES = 6
_ENCODER_WINDOWS = 96


def timed(extractor: Extractor, notices: Sequence[Notice]) -> tuple[float, list[Extraction]]:
    documents = [notice.document for notice in notices]
    began = time.perf_counter()
    results = extractor.extract(documents)
    return time.perf_counter() - began, results


def against_the_paper(extractor: Extractor, config: NetworkConfig, workload: Workload) -> Iterator[Figure]:
    cpu = torch.device("cpu")
    bert = Bert(config.encoder, 1, cpu)
    for what, notices, target in (("market mix", workload.mix, 200), ("notices with events", workload.eventful, 10)):
        theirs = papers_seconds(config.encoder, token_windows(bert, notices), cpu, _PAPER_BATCHES)
        ours, results = timed(extractor, notices)
        yield Figure(
            f"{what}, {len(notices)} documents",
            f"{len(notices) / ours:.1f} a second",
            f"the paper's way, {len(notices) / theirs:.3g}",
            f"{theirs / ours:.1f} times",
            f"{target} times",
            accuracy(notices, results, extractor.schema),
        )


def against_onnx(config: NetworkConfig, workload: Workload) -> Iterator[Figure]:
    """The two take turns, and each counts with its best time: ONNX Runtime's over three sizes of batch."""
    bert = Bert(config.encoder, config.encoder_layers, torch.device("cpu"))
    windows = token_windows(bert, workload.eventful)[:_ENCODER_WINDOWS]
    run_onnx = onnx_runner(config.encoder, config.encoder_layers, windows)
    turns = [(seconds(partial(bert.layers, windows)), seconds(partial(run_onnx, size))) for size in (1, 4, 16) * 2]
    ours, theirs = (sum(map(len, windows)) / min(times) for times in zip(*turns, strict=True))
    yield Figure(
        f"the encoder in {bert.precision}",
        f"{ours:,.0f} tokens a second",
        f"ONNX Runtime in int8, {theirs:,.0f}",
        f"{ours / theirs:.2f} times",
        "1 time",
    )
