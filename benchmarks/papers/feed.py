"""DLEMC with its linker on FEED, through the path that a user's own schema takes."""

import sys
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

import torch

from benchmarks.papers.sentences import micro_f1
from model import Extractor, NetworkConfig, Schema
from model.training import Notice, Plan, read_notices, schema_for
from model.training.data import split_off
from model.training.loop import Training
from model.training.metrics import Tally
from model.training.mixture import Mixture

_SCHEMA = Path(__file__).parents[2] / "examples/chfinann.toml"
_PLAN = Plan(
    network=NetworkConfig(encoder_layers=1, width=192, head_width=128, dropout=0.1),
    rounds=24,
    batch_size=6,
    learning_rate=2.5e-3,
    validate_every=6,
)

Record = dict[str, str]


def tally_records(labelled: Sequence[Record], found: Sequence[Record]) -> Tally:
    """The peers' metric for one document and type: the fullest record first takes the label with most equal slots.

    Two empty slots are equal when records are paired, but only filled ones are counted.
    """
    tally = Tally(predicted=sum(map(len, found)), labelled=sum(map(len, labelled)))
    unused = list(labelled)
    for record in sorted(found, key=len, reverse=True)[: len(labelled)]:
        closest = min(unused, key=lambda label: sum(label.get(role) != record.get(role) for role in label | record))
        unused.remove(closest)
        tally.add(right=len(closest.items() & record.items()))
    return tally


def figures(extractor: Extractor, notices: Sequence[Notice]) -> dict[str, float]:
    tallies = []
    for notice, result in zip(notices, extractor.stream(notice.document for notice in notices), strict=True):
        for name in extractor.schema.types:
            labelled = [{r: forms[0] for r, forms in e.arguments.items()} for e in notice.events if e.type == name]
            found = [{role: given.text for role, given in e.arguments.items()} for e in result.events if e.type == name]
            tallies.append((name, "single" if len(notice.events) == 1 else "several", tally_records(labelled, found)))
    parts = ("single", "several", *extractor.schema.types)
    by_part = {part: micro_f1(tally for *keys, tally in tallies if part in keys) for part in parts}
    return {"f1": micro_f1(tally for *_, tally in tallies), **by_part}


def _read(folder: Path, name: str, schema: Schema, work: Path) -> list[Notice]:
    with zipfile.ZipFile(folder / f"{name}.zip") as archive:
        return read_notices([Path(archive.extract(name, work))], schema)


def run(folder: Path, seed: int) -> dict[str, object]:
    schema = schema_for(_SCHEMA, None)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        training, development = split_off(_read(folder, "dev.json", schema, work))
        test = _read(folder, "test.json", schema, work)
        mixture, plan = Mixture(schema, training, most_windows=7), _PLAN.model_copy(update={"seed": seed})
        for progress in Training(plan, mixture, development, work / "model", torch.device("cpu")).run():
            print(progress, file=sys.stderr, flush=True)
        extractor = Extractor.load(work / "model", device="cpu")
    return {**figures(extractor, test), "development": figures(extractor, development)["f1"]}
