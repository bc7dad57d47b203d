"""Our encoders against the same layers as ONNX Runtime's own tools export, fuse and quantise them."""

import logging
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from torch import Tensor

from benchmarks.figures import Figure
from benchmarks.paper import padded, random_bert, seconds
from benchmarks.workload import Workload
from model.network.bert.encoder import Bert
from model.network.graph import Graph
from model.runtime.folder import read_model
from model.runtime.student import Understudy, inputs_for
from model.text.passage import Passage, Window

_STUDENT_WINDOWS, _BERT_WINDOWS = 400, 64
_BATCH_SIZES = (1, 4, 16)

Feed = Callable[[Sequence[Window]], dict[str, np.ndarray]]


def against_onnx(folder: Path, encoder: str | None, workload: Workload) -> Iterator[Figure]:
    windows = [window for notice in workload.eventful for window in Passage.of(notice.document).windows]
    if understudy := Understudy.read(folder):
        graph = Graph(int8=True)
        run, feed = graph.compile(understudy.student.draw(graph)), partial(inputs_for, understudy.vocabulary)
        axes = {name: {int(name == "neighbours"): "tokens"} for name in feed(windows[:1])}
        stock = _exported(understudy.student, feed(windows[:2]), axes)
        yield _race("the student", lambda window: run(feed([window])), stock, feed, windows[:_STUDENT_WINDOWS])

    config = read_model(folder)[0].network
    bert = Bert(encoder or config.encoder, config.encoder_layers, torch.device("cpu"))

    def feed_bert(some: Sequence[Window]) -> dict[str, np.ndarray]:
        ids = padded([torch.from_numpy(bert.ids(window) + 1) for window in some])
        return {"ids": ids.numpy(), "mask": (ids > 0).long().numpy()}

    axes = {name: {0: "windows", 1: "tokens"} for name in ("ids", "mask")}
    exportable = _Exportable(random_bert(config.encoder_layers, attn_implementation="eager")).eval()
    stock = _exported(exportable, feed_bert(windows[:2]), axes)
    yield _race("BERT", bert.rounded_features, stock, feed_bert, windows[:_BERT_WINDOWS])


def _race(name: str, ours: Callable[[Window], object], stock: Any, feed: Feed, windows: Sequence[Window]) -> Figure:
    """The two take turns, and each counts with its best time: the stock one's over three sizes of batch."""
    by_length = sorted(windows, key=lambda window: len(window.text))

    def run_stock(batch: int) -> None:
        for start in range(0, len(by_length), batch):
            stock.run(None, feed(by_length[start : start + batch]))

    with ThreadPoolExecutor(torch.get_num_threads()) as threads:
        turns = [
            (seconds(lambda: list(threads.map(ours, windows))), seconds(partial(run_stock, size)))
            for size in _BATCH_SIZES * 2
        ]
    own, theirs = (sum(len(window.text) for window in windows) / min(times) for times in zip(*turns, strict=True))
    against = f"ONNX Runtime's own export, {theirs:,.0f}"
    return Figure(f"{name} in int8", f"{own:,.0f} tokens a second", against, f"{own / theirs:.2f} times")


def _exported(module: torch.nn.Module, example: dict[str, np.ndarray], axes: dict[str, dict[int, str]]) -> Any:
    logging.getLogger().setLevel(logging.ERROR)  # The quantiser gives advice on the root logger.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        plain, fused, quantised = (str(Path(folder, f"{name}.onnx")) for name in ("plain", "fused", "quantised"))
        inputs = tuple(map(torch.from_numpy, example.values()))
        torch.onnx.export(
            module, inputs, plain, input_names=list(example), dynamic_axes=axes, opset_version=17, dynamo=False
        )
        optimize_model(plain, "bert").save_model_to_file(fused)
        quantize_dynamic(fused, quantised, extra_options={"DefaultTensorType": 1})
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # Otherwise its threads would go on spinning through our turn.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        return onnxruntime.InferenceSession(quantised, options, providers=["CPUExecutionProvider"])


class _Exportable(torch.nn.Module):
    """Builds the mask in the form that ONNX Runtime's optimiser recognises."""

    def __init__(self, bert: Any) -> None:
        super().__init__()
        self.bert = bert

    def forward(self, ids: Tensor, mask: Tensor) -> Any:
        states = self.bert.embeddings(input_ids=ids, token_type_ids=torch.zeros_like(ids))
        return self.bert.encoder(states, attention_mask=(1.0 - mask[:, None, None].float()) * -10000.0)[0]
