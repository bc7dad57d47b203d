"""Tokens a second through BERT and the detector, against the paper's way on the same device.

Speed does not depend on the weights, so BERT's are random and no hub is needed.
"""

import tempfile
from pathlib import Path
from typing import Annotated

import torch
import transformers
import typer

from benchmarks.encoders import papers_seconds, seconds, token_windows
from benchmarks.figures import HEADING, Figure
from benchmarks.workload import Workload
from model import Extractor, ModelError
from model.runtime.engine import Engine
from model.schema import DEFAULT_MODEL
from model.text.passage import Passage
from model.training import Notice
from monitor.pipeline.batcher import within_budget

_VOCABULARY = 21128


def write_random_bert(folder: Path, layers: int) -> None:
    han = (chr(point) for point in range(0x4E00, 0x4E00 + _VOCABULARY - 5))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *han]
    config = transformers.BertConfig(vocab_size=_VOCABULARY, num_hidden_layers=layers)
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(folder)


def measure(device: str, notices: list[Notice], layers: int = 12) -> Figure:
    with tempfile.TemporaryDirectory() as folder:
        write_random_bert(Path(folder), layers)
        engine = Engine(DEFAULT_MODEL, device, folder, screen=False)
        windows = token_windows(engine.bert, notices)
        theirs = papers_seconds(folder, windows, engine.device, most_batches=200)
    extractor = Extractor(engine)
    budget = extractor.token_budget

    def detect_all() -> None:
        waiting = [extractor.begin(notice.document) for notice in notices]
        while waiting:
            batch = within_budget(waiting, budget)
            passages: list[Passage] = [reading.passage for reading in batch]
            engine.detect(passages)
            for reading, passage in zip(batch, passages, strict=True):
                if reading.scanning:
                    reading.record_scan(-torch.ones(len(passage)).numpy())
            waiting = [one for one in batch if one.scanning] + waiting[len(batch) :]

    seconds(lambda: engine.detect([Passage.of(notices[0].document)]))
    ours, tokens = seconds(detect_all), sum(map(len, windows))
    return Figure(
        f"every window, on {engine.description}",
        f"{tokens / ours:,.0f} tokens a second",
        f"the paper's way, {tokens / theirs:,.0f}",
        f"{theirs / ours:.1f} times",
        "8 times",
    )


def main(
    ordinary: Annotated[Path | None, typer.Argument(help="JSON Lines. [default: invented]")] = None,
    device: str = "cuda",
) -> None:
    try:
        print(HEADING, measure(device, Workload.of(ordinary, None).mix), sep="\n")
    except ModelError as error:
        raise SystemExit(f"error: {error}") from None


if __name__ == "__main__":
    typer.run(main)
