"""The paper's way: all twelve layers of BERT in fp32, on every window, 16 at a time.

The heads are left out, which favours it. Speed does not depend on the weights, so they are random and need no hub.
"""

import random
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from model.network.bert.encoder import Bert
from model.text.passage import Passage
from model.training import Notice

PAPER_LAYERS = 12
_BATCH = 16
_VOCABULARY = 21128


def random_bert(layers: int, **options: Any) -> Any:
    config = transformers.BertConfig(vocab_size=_VOCABULARY, num_hidden_layers=layers, **options)
    return transformers.BertModel(config).train(False)


def token_windows(bert: Bert, notices: Sequence[Notice]) -> list[Tensor]:
    # Id 0 is the padding.
    return [torch.from_numpy(bert.ids(one) + 1) for notice in notices for one in Passage.of(notice.document).windows]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    with torch.no_grad():
        work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - began


def papers_seconds(windows: Sequence[Tensor], device: torch.device, most_batches: int, layers: int) -> float:
    """A market would take hours, so a random sample of the batches is timed and scaled by the padded tokens."""
    bert = random_bert(layers).to(device)
    batches = [padded(windows[start : start + _BATCH]) for start in range(0, len(windows), _BATCH)]
    sample = random.Random(0).sample(batches, min(most_batches, len(batches)))

    def run(some: Sequence[Tensor]) -> None:
        for ids in some:
            bert(ids.to(device), ids.to(device) > 0)

    seconds(lambda: run(sample[:1]))
    return seconds(lambda: run(sample)) * sum(ids.numel() for ids in batches) / sum(ids.numel() for ids in sample)


def padded(windows: Sequence[Tensor]) -> Tensor:
    return pad_sequence(list(windows), batch_first=True)
