"""The extractor alone, against the paper's way on the same device."""

import time
from collections.abc import Callable, Iterator, Sequence

import torch

from benchmarks.figures import Figure
from benchmarks.paper import PAPER_LAYERS, papers_seconds, token_windows
from benchmarks.workload import Workload, accuracy
from model import DEFAULT_ENCODER, Extraction, Extractor, Precision
from model.network.bert.encoder import Bert
from model.training import Notice

_PAPER_BATCHES = {"cpu": 8, "cuda": 200}


def timed(extractor: Extractor, notices: Sequence[Notice]) -> tuple[float, list[Extraction]]:
    documents = [notice.document for notice in notices]
    began = time.perf_counter()
    results = extractor.extract(documents)
    return time.perf_counter() - began, results


def papers_time(notices: Sequence[Notice], device: torch.device, layers: int = PAPER_LAYERS) -> float:
    windows = token_windows(Bert(DEFAULT_ENCODER, 1, torch.device("cpu"), Precision.FP32), notices)
    return papers_seconds(windows, device, _PAPER_BATCHES[device.type], layers)


def against_the_paper(load: Callable[[], Extractor], device: torch.device, workload: Workload) -> Iterator[Figure]:
    """Each row has an extractor of its own, which remembers none of the text."""
    for what, notices in (("market mix", workload.mix), ("notices with events", workload.eventful)):
        theirs, extractor = papers_time(notices, device), load()
        ours, results = timed(extractor, notices)
        yield Figure(
            f"{what}, {len(notices)} documents",
            f"{len(notices) / ours:.1f} a second",
            f"the paper's way, {len(notices) / theirs:.3g}",
            f"{theirs / ours:.1f} times",
            accuracy(notices, results, extractor.schema),
        )
