"""The lower layers of a pretrained BERT, which turn windows into features. They are never trained."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from model.network.bert.padded import PaddedLayers, middle_and_top
from model.network.bert.sources import load_pretrained
from model.network.config import Precision
from model.network.graph import Graph
from model.text.mentions import Scores
from model.text.passage import Indices, Passage, Window


class Bert:
    def __init__(self, name: str, layers: int, device: torch.device, precision: Precision = Precision.AUTO) -> None:
        pretrained = load_pretrained(name, layers)
        self.fingerprint, self.vocabulary = pretrained.fingerprint, pretrained.vocabulary
        self.width = 2 * pretrained.width
        if precision is Precision.AUTO and device.type == "cpu" and pretrained.plain:
            graph = Graph(int8=True)
            self._in_int8 = graph.compile(graph.op("Concat", *middle_and_top(pretrained.plain.draw(graph)), axis=-1))
            self.precision, self._in_floats = "int8", PaddedLayers(pretrained.plain, device)
        else:
            self.precision, dtype = float_precision(device, precision)
            self._in_floats = PaddedLayers(pretrained.on(device, dtype), device)

    def ids(self, window: Window) -> Indices:
        return np.append(self.vocabulary.ids(window.text, window.gaps), self.vocabulary.separator)

    def features(self, passages: Sequence[Passage]) -> list[Tensor]:
        """For each passage, [tokens, width]: the middle and the top layer side by side. Repeats are read once."""
        windows = list(dict.fromkeys(window for passage in passages for window in passage.windows))
        if self.precision == "int8":
            with ThreadPoolExecutor(torch.get_num_threads()) as threads:
                read = list(map(torch.from_numpy, threads.map(self.rounded_features, windows)))
        else:
            read = self.unrounded_features([self.ids(window) for window in windows])
        of_window = dict(zip(windows, read, strict=True))
        return [torch.cat([of_window[window] for window in passage.windows]) for passage in passages]

    def rounded_features(self, window: Window) -> Scores:
        """Only where the precision is int8."""
        ids = self.ids(window)
        return self._in_int8({"ids": ids[None], "places": np.arange(len(ids))})[0, :-1]

    def unrounded_features(self, windows: Sequence[Indices]) -> list[Tensor]:
        """For the `ids` of each window. In fp32, where the precision is int8."""
        return [features[:-1] for features in self._in_floats(windows)]


def float_precision(device: torch.device, asked: Precision) -> tuple[str, torch.dtype]:
    if device.type == "cpu" or asked is Precision.FP32:
        return "fp32", torch.float32
    has_bf16 = torch.cuda.get_device_capability(device)[0] >= 8
    return ("bf16", torch.bfloat16) if has_bf16 else ("fp16", torch.float16)
