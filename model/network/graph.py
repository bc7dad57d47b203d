"""Layers drawn as a graph for ONNX Runtime, which is the faster on a CPU. The weights stay in one format that way."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np
import onnxruntime
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from torch import Tensor

from model.text.mentions import Scores

Run = Callable[[Mapping[str, np.ndarray]], Scores]

_EXTRAS = "com.microsoft"
_EXTRA_OPERATORS = ("DynamicQuantizeMatMul", "DynamicQuantizeLSTM", "MultiHeadAttention")
_LARGEST_WEIGHT = 63
"""Seven bits: without VNNI the processor adds pairs of products in 16 bits, which eight would overflow."""


class Affine(Protocol):
    @property
    def weight(self) -> Tensor: ...

    @property
    def bias(self) -> Tensor: ...


class Graph:
    """A call reads one window, on one thread. In int8 a call has one scale, so no result may share it with another."""

    def __init__(self, *, int8: bool) -> None:
        self.int8 = int8
        self._inputs: list[ValueInfoProto] = []
        self._constants: list[TensorProto] = []
        self._nodes: list[NodeProto] = []

    def indices(self, name: str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.INT64, None))
        return name

    def numbers(self, name: str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return name

    def op(self, kind: str, *inputs: str | Tensor | np.ndarray, **attributes: Any) -> str:
        """Returns the name of its output. An input is such a name, a constant, or "" for one that is left out."""
        name, domain = f"{kind}{len(self._nodes)}", _EXTRAS if kind in _EXTRA_OPERATORS else ""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        self._nodes.append(helper.make_node(kind, names, [name], domain=domain, **attributes))
        return name

    def rows(self, table: Tensor, indices: str) -> str:
        """A large table is kept in half precision."""
        return self.op("Cast", self.op("Gather", table.half(), indices), to=TensorProto.FLOAT)

    def linear(self, inputs: str, layer: Affine) -> str:
        weight = layer.weight.detach().t()
        if self.int8:
            return self.op("DynamicQuantizeMatMul", inputs, *rounded(weight), "", layer.bias)
        return self.op("Add", self.op("MatMul", inputs, weight), layer.bias)

    def norm(self, inputs: str, layer: Affine, epsilon: float = 1e-5) -> str:
        return self.op("LayerNormalization", inputs, layer.weight, layer.bias, epsilon=epsilon)

    def compile(self, output: str) -> Run:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "window", self._inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 20), helper.make_opsetid(_EXTRAS, 1)]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for each length of window.
        session = onnxruntime.InferenceSession(
            helper.make_model(graph, opset_imports=operators, ir_version=10).SerializeToString(),
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # Its kernel is slower than the two that it replaces.
        )
        session._model_bytes = None  # A second copy of the weights, kept only to try another provider.
        return lambda inputs: session.run(None, inputs)[0]

    def _constant(self, value: Tensor | np.ndarray) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else value
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name


def rounded(weight: Tensor, largest: int = _LARGEST_WEIGHT) -> tuple[Tensor, Tensor]:
    """[..., inputs, outputs] -> the same in int8, and each output's scale [..., outputs]."""
    scales = weight.abs().amax(-2).clamp(min=1e-8) / largest
    return (weight / scales.unsqueeze(-2)).round().char(), scales
