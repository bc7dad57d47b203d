import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from model import DataError
from model.network.config import DEFAULT_ENCODER, NetworkConfig, Variant
from monitor.cli.model_options import DeviceOption, settings_with
from monitor.terminal import tell

if TYPE_CHECKING:
    from model.training.generator import Issuer
    from model.training.loop import Progress


def train(
    files: Annotated[
        list[Path], typer.Argument(help="Labelled JSON Lines. A file named twice is drawn twice as often.")
    ],
    out: Annotated[Path, typer.Option(help="The model's folder. A run that was interrupted there is resumed.")],
    validation: Annotated[
        list[Path] | None,
        typer.Option(help="Labelled notices that choose the best weights. [default: a tenth of FILES]"),
    ] = None,
    ordinary: Annotated[list[Path] | None, typer.Option(help="Notices without events, read in excerpts.")] = None,
    issuers: Annotated[
        Path | None, typer.Option(help="A CSV of code, short_name and full_name, to swap into the notices.")
    ] = None,
    generated: Annotated[float, typer.Option(min=0, max=0.8, help="The share of notices from the generator.")] = 0.3,
    start_from: Annotated[Path | None, typer.Option(help="A model to train further, whose shape is kept.")] = None,
    encoder: Annotated[str, typer.Option(help="A Hugging Face BERT, by name or folder.")] = DEFAULT_ENCODER,
    layers: Annotated[int, typer.Option(min=1, help="How many of its lower layers are used.")] = 4,
    variant: Annotated[Variant, typer.Option(help="Our heads, the paper's, or one of its pipelines.")] = Variant.OURS,
    rounds: Annotated[int, typer.Option(min=1, help="Rounds of 240 notices, with a checkpoint after each.")] = 100,
    validate_every: Annotated[int, typer.Option(min=1, help="Rounds between two validations.")] = 10,
    learning_rate: Annotated[float, typer.Option(min=0, help="The highest learning rate.")] = 1.5e-3,
    seed: Annotated[int, typer.Option(help="The same seed and files give the same model.")] = 0,
    device: DeviceOption = None,
) -> None:
    """Train a model on labelled notices, for use as DLEMC_MODEL."""
    import torch
    from rich.console import Console
    from rich.progress import track

    from model import Schema
    from model.device import choose_device
    from model.folder import read_model
    from model.training.data import read_notices, split_off
    from model.training.loop import Plan, Training
    from model.training.mixture import Mixture

    if start_from:
        manifest, schema, _ = read_model(start_from)
        network = manifest.network
    else:
        schema = Schema.load()
        network = NetworkConfig(encoder=_lasting_name(encoder), encoder_layers=layers, variant=variant)
    labelled = read_notices(files, schema)
    labelled, held = (labelled, read_notices(validation, schema)) if validation else split_off(labelled)
    if not labelled or not held:
        raise DataError("training needs at least one notice to learn from and one to validate on")
    negatives = read_notices(ordinary or [], schema)
    if eventful := next((notice for notice in negatives if notice.events), None):
        raise DataError(f"--ordinary takes notices without events, but {eventful.id} has one")
    mixture = Mixture(schema, labelled, negatives, list(_read_issuers(issuers)) if issuers else [], generated)
    plan = Plan(network, rounds, learning_rate=learning_rate, validate_every=validate_every, seed=seed)
    # BERT and the layers above it each have a thread, and share the cores.
    torch.set_num_threads(max(1, torch.get_num_threads() // 2))
    settings = settings_with(None, device)
    chosen = choose_device(settings.device)
    training = Training(plan, mixture, held, out, chosen, start_from=start_from, encoder=settings.encoder)
    tell(f"training on {training.device} with {len(labelled)} notices, from round {training.rounds_done} of {rounds}")
    console = Console(stderr=True)
    for progress in track(training.run(), "Training", rounds, training.rounds_done, console=console):
        tell(_describe(progress))
    tell(f"the best weights are in {out}; set its thresholds with: dlemc calibrate --model {out} FILE")


def _lasting_name(encoder: str) -> str:
    return str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder


def _read_issuers(path: Path) -> Iterator["Issuer"]:
    from model.decoding.values import clean_name
    from model.training.data import read_text
    from model.training.generator import Issuer

    rows = csv.DictReader(io.StringIO(read_text(path)), restval="")
    if missing := {"code", "short_name", "full_name"} - set(rows.fieldnames or ()):
        raise DataError(f"{path} lacks the columns {', '.join(sorted(missing))}")
    for row in rows:
        if len(name := clean_name(row["short_name"])) > 2 and row["full_name"]:
            yield Issuer(row["code"].zfill(6), name, clean_name(row["full_name"]))


def _describe(progress: "Progress") -> str:
    line = f"round {progress.round}: loss " + " ".join(
        f"{name} {loss:.3f}" for name, loss in sorted(progress.losses.items())
    )
    if report := progress.validation:
        line += "; validation F1 " + " ".join(f"{name} {tally.f1:.1f}" for name, tally in report.measures.items())
    return line + (" (best so far)" if progress.is_best else "")
