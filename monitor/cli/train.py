from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from model import DEFAULT_ENCODER, DEFAULT_MODEL, LinkerName, NetworkConfig, Variant
from monitor.cli.model_options import DeviceOption, settings_with
from monitor.terminal import tell


def train(
    files: Annotated[
        list[Path],
        typer.Argument(help="Our JSON Lines, ChFinAnn, DuEE-fin or doccano. A file named twice counts twice."),
    ],
    out: Annotated[
        Path | None, typer.Option(help="The model's folder. A run that was interrupted there is resumed.")
    ] = None,
    schema: Annotated[
        Path | None, typer.Option(help="A TOML file of your own types and roles. With --start-from they are added.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Check the schema and the notices, and stop.")] = False,
    validation: Annotated[
        list[Path] | None,
        typer.Option(help="Labelled notices that choose the best weights. [default: a tenth of FILES]"),
    ] = None,
    ordinary: Annotated[list[Path] | None, typer.Option(help="Notices without events, read in excerpts.")] = None,
    issuers: Annotated[
        Path | None, typer.Option(help="A CSV of code, short_name and full_name, to swap into the notices.")
    ] = None,
    generated: Annotated[
        float | None,
        typer.Option(
            min=0, max=0.95, help="The share of built-in notices. [default: 0.3, or at least 0.65 with a pull]"
        ),
    ] = None,
    start_from: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="A model to train further, or `default`. Its shape is kept.")
    ] = None,
    pull: Annotated[
        float, typer.Option(min=0, max=1, help="How far each step draws that model back, so that it does not forget.")
    ] = 0.03,
    encoder: Annotated[str, typer.Option(help="A Hugging Face BERT, by name or folder.")] = DEFAULT_ENCODER,
    layers: Annotated[int, typer.Option(min=1, help="How many of its lower layers are used.")] = 4,
    variant: Annotated[Variant, typer.Option(help="Our heads, the paper's, or one of its pipelines.")] = Variant.OURS,
    linker: Annotated[LinkerName, typer.Option(help="What tells events of one type apart.")] = LinkerName.SELECTION,
    rounds: Annotated[
        int | None, typer.Option(min=1, help="Rounds of 240 notices. [default: 100, or 8 with --start-from]")
    ] = None,
    validate_every: Annotated[int, typer.Option(min=1, help="Rounds between two validations.")] = 10,
    learning_rate: Annotated[float, typer.Option(min=0, help="The highest learning rate.")] = 1.5e-3,
    seed: Annotated[int, typer.Option(help="The same seed and files give the same model.")] = 0,
    device: DeviceOption = None,
) -> None:
    """Train a model on labelled notices, for use as DLEMC_MODEL."""
    from rich.console import Console
    from rich.progress import track

    from model.training import Plan, open_training, read_training_data, schema_for

    start = DEFAULT_MODEL if start_from == "default" else Path(start_from) if start_from else None
    if check:
        labelled, held = read_training_data(files, validation or (), schema_for(schema, start), _warn)
        counts = Counter(label.type for notice in labelled for label in notice.events)
        tell(f"{len(labelled)} notices to learn from and {len(held)} to validate on")
        tell("events: " + (", ".join(f"{name} {count}" for name, count in counts.most_common()) or "none"))
        return
    if out is None:
        raise typer.BadParameter("name the model's folder, or give --check", param_hint="--out")
    settings = settings_with(None, device)
    rounds = rounds or (8 if start else 100)
    plan = Plan(
        network=NetworkConfig(encoder=encoder, encoder_layers=layers, variant=variant, linker=linker),
        rounds=rounds,
        learning_rate=learning_rate,
        pull=pull if start else 0,
        validate_every=validate_every,
        seed=seed,
    )
    training = open_training(
        files,
        out,
        plan,
        validation=validation or (),
        ordinary=ordinary or (),
        issuers=issuers,
        generated=generated,
        schema_file=schema,
        start_from=start,
        device=settings.device,
        encoder=settings.encoder,
        warn=_warn,
    )
    tell(f"training on {training.device}, from round {training.rounds_done} of {rounds}")
    for progress in track(training.run(), "Training", rounds, training.rounds_done, console=Console(stderr=True)):
        tell(str(progress))
    tell(f"the best weights are in {out}; set its thresholds with: dlemc calibrate --model {out} FILE")


def _warn(doubt: str) -> None:
    tell(f"warning: {doubt}")
