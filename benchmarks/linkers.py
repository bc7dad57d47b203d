"""Multi-head selection against UniRE, each trained from scratch on top of one frozen model."""

import random
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import torch
import typer

from model import DEFAULT_MODEL, LinkerName
from model.decoding.events import decode
from model.network.base import Detection
from model.network.dlemc import Dlemc
from model.runtime.engine import Engine
from model.runtime.folder import read_model
from model.runtime.inference import examine
from model.text.passage import Passage
from model.training import Notice, read_notices, score
from model.training.alignment import Example
from model.training.losses import joint_loss
from model.training.mixture import Mixture

_DRAWS, _EPOCHS, _BATCH = 700, 4, 4
_GENERATED_SHARE = 0.3


def has_rivals(types: Sequence[object]) -> bool:
    return max(Counter(types).values(), default=0) > 1


def trained(name: LinkerName, engine: Engine, lessons: list[tuple[Detection, Example]], seed: int) -> Dlemc:
    torch.manual_seed(seed)
    network = Dlemc(engine.manifest.network.model_copy(update={"linker": name}), engine.schema, engine.bert.width)
    kept = {key: tensor for key, tensor in read_model(DEFAULT_MODEL)[2].items() if not key.startswith("linker.")}
    network.load_state_dict(kept, strict=False)
    learning = [tensor for key, tensor in network.eval().requires_grad_(False).named_parameters() if key not in kept]
    optimizer = torch.optim.AdamW([tensor.requires_grad_() for tensor in learning])
    queue = random.Random(seed).sample(lessons * _EPOCHS, len(lessons) * _EPOCHS)
    for start in range(0, len(queue), _BATCH):
        optimizer.param_groups[0]["lr"] = 3e-3 * (1 - start / len(queue))
        optimizer.zero_grad()
        losses = [joint_loss(network, *lesson, engine.schema)["links"] for lesson in queue[start : start + _BATCH]]
        torch.stack(losses).mean().backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(learning, 3.0)
        optimizer.step()
    return network


def row(name: str, network: Dlemc, engine: Engine, notices: list[Notice], detections: list[Detection]) -> str:
    began = time.process_time()
    output = [examine(network, detection, engine.schema) for detection in detections]
    events = [decode(found, engine.schema, engine.manifest.thresholds).events if found else () for found in output]
    milliseconds = 1000 * (time.process_time() - began) / len(notices)
    measures = score(notices, events, engine.schema).measures
    return f"| {name} | {measures['arguments'].f1:.1f} | {measures['alerts'].f1:.1f} | {milliseconds:.1f} |"


def main(
    files: Annotated[list[Path], typer.Argument(help="Labelled notices to learn from.")],
    held: Annotated[list[Path], typer.Option(help="Labelled notices to score.")],
    seed: int = 0,
) -> None:
    """Compare the linkers on notices with several events of one type."""
    engine, rng = Engine(DEFAULT_MODEL, "cpu", screen=False, student=False), random.Random(seed)
    mixture = Mixture(engine.schema, read_notices(files, engine.schema), generated_share=_GENERATED_SHARE)
    lessons: list[tuple[Detection, Example]] = []
    while len(lessons) < _DRAWS:
        example = mixture.draw(rng)
        if example.mentions and (has_rivals(example.event_types) or rng.random() < 0.05):
            lessons.append((engine.detect([example.passage])[0], example))
    notices = [n for n in read_notices(held, engine.schema) if has_rivals([label.type for label in n.events])]
    detections = [engine.detect([Passage.of(notice.document)])[0] for notice in notices]
    print(f"{len(notices)} notices, {sum(len(notice.events) for notice in notices)} events\n")
    print("| linker | arguments | alerts | ms a notice after detection |\n|---|---|---|---|")
    for name in LinkerName:
        print(row(name, trained(name, engine, lessons, seed), engine, notices, detections), flush=True)


if __name__ == "__main__":
    typer.run(main)
