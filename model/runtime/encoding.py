"""The ways from passages to the states that the heads read. Each works ahead of the caller, who decodes meanwhile."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from model.network.base import Detection, Network
from model.network.batch import Batch, send
from model.network.bert.encoder import Bert
from model.network.graph import Graph
from model.runtime.inference import unoptimised
from model.runtime.student import Understudy, inputs_for
from model.text.mentions import Scores
from model.text.passage import Indices, Passage, Window

_CPU = torch.device("cpu")
_WINDOWS_REMEMBERED = 128
"""At most 33 MB. A long document's title comes with every step, and its best windows are read twice."""
_TOKENS_A_PART = 16384

Prepared = Callable[[], Tensor]
"""Runs the encoder on passages whose ids are ready."""


class Encoder(Protocol):
    def detect(self, passages: Sequence[Passage]) -> Iterator[Detection]: ...


class ByWindow:
    """On ONNX Runtime. Each core reads a window of its own, so nothing is padded and no core waits for another."""

    def __init__(self, network: Network, read: Callable[[Window], Scores]) -> None:
        self._network, self._read = network, read
        self._threads = ThreadPoolExecutor(torch.get_num_threads(), thread_name_prefix="encoder")
        self._recent: OrderedDict[Window, Scores] = OrderedDict()

    def detect(self, passages: Sequence[Passage]) -> Iterator[Detection]:
        windows = dict.fromkeys(window for passage in passages for window in passage.windows)
        known = {window: self._recent[window] for window in windows if window in self._recent}
        coming = {window: self._threads.submit(self._read, window) for window in windows if window not in known}
        for passage in passages:
            states = [known[window] if window in known else coming[window].result() for window in passage.windows]
            self._remember(passage.windows, states)
            yield from _detections(self._network, Batch([passage], _CPU), torch.from_numpy(np.concatenate(states)))

    def _remember(self, windows: Sequence[Window], states: Sequence[Scores]) -> None:
        for window, own in zip(windows, states, strict=True):
            self._recent[window] = own
            self._recent.move_to_end(window)
        while len(self._recent) > _WINDOWS_REMEMBERED:
            self._recent.popitem(last=False)


class InParts:
    """On PyTorch. One thread tokenizes a part, while another runs the part before it."""

    def __init__(self, network: Network, device: torch.device, prepare: Callable[[Batch], Prepared]) -> None:
        self._network, self._device, self._prepare = network, device, prepare
        self._tokenizer, self._feeder = (ThreadPoolExecutor(1, name) for name in ("tokenizer", "encoder"))
        self.tokens_a_part = _TOKENS_A_PART

    def detect(self, passages: Sequence[Passage]) -> Iterator[Detection]:
        ready = [self._tokenizer.submit(self._tokenize, part) for part in self._parts(passages)]
        return chain.from_iterable(self._feeder.map(self._run, ready))

    def _parts(self, passages: Sequence[Passage]) -> list[list[Passage]]:
        parts: list[list[Passage]] = []
        room = 0
        for passage in passages:
            if room <= 0:
                parts.append([])
                room = self.tokens_a_part
            parts[-1].append(passage)
            room -= len(passage)
        return parts

    def _tokenize(self, passages: Sequence[Passage]) -> tuple[Batch, Prepared]:
        batch = Batch(passages, self._device)
        _ = batch.sweeps
        return batch, self._prepare(batch)

    @torch.no_grad()
    def _run(self, ready: Future[tuple[Batch, Prepared]]) -> list[Detection]:
        batch, encode = ready.result()
        return _detections(self._network, batch, encode())


def with_student(understudy: Understudy, network: Network, device: torch.device) -> Encoder:
    if device.type != "cpu":
        return with_student_in_pytorch(understudy, network, device)
    graph, vocabulary = Graph(int8=True), understudy.vocabulary
    context, narrowed = understudy.student.context, understudy.student.draw(graph)
    run = graph.compile(context.draw(graph, narrowed, graph.indices("gaps"), graph.indices("in_title")))
    return ByWindow(network, lambda window: run(inputs_for(vocabulary, [window]) | _setting(window)))


def with_student_in_pytorch(understudy: Understudy, network: Network, device: torch.device) -> InParts:
    student = understudy.student.to(device)

    def prepare(batch: Batch) -> Prepared:
        inputs = {name: send(own, device) for name, own in inputs_for(understudy.vocabulary, batch.windows).items()}
        return lambda: student.context(student(**inputs), batch)

    return InParts(network, device, prepare)


def with_rounded_bert(bert: Bert, network: Network) -> ByWindow:
    graph = Graph(int8=False)
    features, gaps, in_title = graph.numbers("features"), graph.indices("gaps"), graph.indices("in_title")
    states = [
        context.draw(graph, graph.linear(features, context.narrow), gaps, in_title) for context in network.contexts
    ]
    run = graph.compile(graph.op("Concat", *states, axis=-1))
    return ByWindow(network, lambda window: run({"features": bert.rounded_features(window)} | _setting(window)))


def with_unrounded_bert(bert: Bert, network: Network, device: torch.device) -> InParts:
    def prepare(batch: Batch) -> Prepared:
        ids = {window: bert.ids(window) for window in dict.fromkeys(batch.windows)}

        def encode() -> Tensor:
            features = dict(zip(ids, bert.unrounded_features(list(ids.values())), strict=True))
            return network.encode(batch, torch.cat([features[window] for window in batch.windows]))

        return encode

    return InParts(network, device, prepare)


def _setting(window: Window) -> dict[str, Indices]:
    return {"gaps": window.gaps, "in_title": np.array([window.in_title], dtype=np.int64)}


@torch.no_grad()
def _detections(network: Network, batch: Batch, states: Tensor) -> list[Detection]:
    with unoptimised():
        return network.detect(batch, states)
