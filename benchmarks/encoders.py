"""BERT's speed: the paper's way, ONNX Runtime's, and ours."""

import random
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from model.network.bert.encoder import Bert
from model.text.passage import Passage
from model.training import Notice

PAPER_BATCH = 16


def token_windows(bert: Bert, notices: Sequence[Notice]) -> list[Tensor]:
    return [torch.from_numpy(window) for notice in notices for window in bert.windows(Passage.of(notice.document))]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    with torch.no_grad():
        work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - began


def papers_seconds(encoder: str, windows: Sequence[Tensor], device: torch.device, most_batches: int) -> float:
    """All layers in fp32, on every window, 16 at a time. The heads are left out, which favours this baseline.

    A market would take hours, so a random sample of the batches is timed and scaled by the padded tokens.
    """
    bert = transformers.AutoModel.from_pretrained(encoder).eval().to(device, torch.float32)
    batches = [_padded(windows[start : start + PAPER_BATCH]) for start in range(0, len(windows), PAPER_BATCH)]
    sample = random.Random(0).sample(batches, min(most_batches, len(batches)))

    def run(some: Sequence[Tensor]) -> None:
        for ids in some:
            bert(ids.to(device), ids.to(device) > 0)

    seconds(lambda: run([sample[0][:2]]))
    return seconds(lambda: run(sample)) * sum(ids.numel() for ids in batches) / sum(ids.numel() for ids in sample)


def onnx_runner(encoder: str, layers: int, windows: Sequence[Tensor]) -> Callable[[int], None]:
    """The same layers, fused by ONNX Runtime's own optimiser and quantised. It runs batches of the size asked for."""
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    bert = transformers.AutoModel.from_pretrained(encoder, num_hidden_layers=layers, attn_implementation="eager").eval()
    axes = {0: "windows", 1: "tokens"}
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        plain, fused, quantised = (str(Path(folder, f"{name}.onnx")) for name in ("plain", "fused", "quantised"))
        ids = _padded(windows[:2])
        torch.onnx.export(
            _Exportable(bert).eval(),
            (ids, (ids > 0).long()),
            plain,
            input_names=["ids", "mask"],
            dynamic_axes={"ids": axes, "mask": axes},
            opset_version=17,
            dynamo=False,
        )
        optimize_model(plain, "bert").save_model_to_file(fused)
        quantize_dynamic(fused, quantised, extra_options={"DefaultTensorType": 1})
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        session = onnxruntime.InferenceSession(quantised, options, providers=["CPUExecutionProvider"])
    by_length = sorted(windows, key=len)

    def run(batch: int) -> None:
        for start in range(0, len(by_length), batch):
            ids = _padded(by_length[start : start + batch])
            session.run(None, {"ids": ids.numpy(), "mask": (ids > 0).long().numpy()})

    return run


class _Exportable(torch.nn.Module):
    """Builds the mask in the form that ONNX Runtime's optimiser recognises."""

    def __init__(self, bert: Any) -> None:
        super().__init__()
        self.bert = bert

    def forward(self, ids: Tensor, mask: Tensor) -> Any:
        states = self.bert.embeddings(input_ids=ids, token_type_ids=torch.zeros_like(ids))
        return self.bert.encoder(states, attention_mask=(1.0 - mask[:, None, None].float()) * -10000.0)[0]


def _padded(windows: Sequence[Tensor]) -> Tensor:
    return pad_sequence(list(windows), batch_first=True)
