from pathlib import Path
from typing import Annotated

import typer

from model import DEFAULT_ENCODER, NetworkConfig, Variant
from monitor.cli.model_options import DeviceOption, settings_with
from monitor.terminal import tell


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
    from rich.console import Console
    from rich.progress import track

    from model.training import Plan, open_training

    settings = settings_with(None, device)
    network = NetworkConfig(encoder=encoder, encoder_layers=layers, variant=variant)
    training = open_training(
        files,
        out,
        Plan(network=network, rounds=rounds, learning_rate=learning_rate, validate_every=validate_every, seed=seed),
        validation=validation or (),
        ordinary=ordinary or (),
        issuers=issuers,
        generated=generated,
        start_from=start_from,
        device=settings.device,
        encoder=settings.encoder,
    )
    tell(f"training on {training.device}, from round {training.rounds_done} of {rounds}")
    for progress in track(training.run(), "Training", rounds, training.rounds_done, console=Console(stderr=True)):
        tell(str(progress))
    tell(f"the best weights are in {out}; set its thresholds with: dlemc calibrate --model {out} FILE")
