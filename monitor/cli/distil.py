from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.model_options import DeviceOption, Documents, UnlabelledOption, settings_with
from monitor.terminal import tell


def distil(
    files: Annotated[list[Path], typer.Argument(help="The labelled JSON Lines that the model was trained on.")],
    model: Annotated[Path, typer.Option(help="The trained model's folder, which gets the student.")],
    work: Annotated[Path, typer.Option(help="A folder for the lessons. A run that stopped there is resumed.")],
    unlabelled: UnlabelledOption = None,
    ordinary: Annotated[list[Path] | None, typer.Option(help="As for `dlemc train`.")] = None,
    issuers: Annotated[Path | None, typer.Option(help="As for `dlemc train`.")] = None,
    generated: Annotated[float, typer.Option(min=0, max=0.95, help="As for `dlemc train`.")] = 0.3,
    sheets: Annotated[int, typer.Option(min=1, help="BERT reads 400 passages for each, into about 30 MB.")] = 30,
    feature_rounds: Annotated[int, typer.Option(min=0, help="Rounds in which it learns BERT's features.")] = 10,
    head_rounds: Annotated[int, typer.Option(min=1, help="Rounds in which it learns the heads' answers.")] = 10,
    device: DeviceOption = None,
) -> None:
    """Distil a small encoder from a model, so that BERT reads only what the small one is unsure of."""
    from rich.console import Console
    from rich.progress import track

    from model.training import Course, distil_folder

    settings = settings_with(model, device)
    distil_folder(
        model,
        files,
        work,
        Course(sheets=sheets, feature_rounds=feature_rounds, head_rounds=head_rounds),
        unlabelled=Documents(unlabelled) if unlabelled else (),
        ordinary=ordinary or (),
        issuers=issuers,
        generated=generated,
        device=settings.device,
        encoder=settings.encoder,
        track=lambda loop, name: track(loop, name, console=Console(stderr=True)),
    )
    tell(f"the student is in {model}; compare `dlemc evaluate` with and without DLEMC_PRECISION=fp32")
