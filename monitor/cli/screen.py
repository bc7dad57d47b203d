from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.model_options import DeviceOption, Documents, UnlabelledOption, settings_with


def screen(
    files: Annotated[list[Path], typer.Argument(help="The labelled JSON Lines that the model was trained on.")],
    model: Annotated[Path, typer.Option(help="The trained model's folder, which gets the screen.")],
    ordinary: Annotated[list[Path], typer.Option(help="Notices without events, as the feed brings them.")],
    unlabelled: UnlabelledOption = None,
    issuers: Annotated[Path | None, typer.Option(help="As for `dlemc train`.")] = None,
    generated: Annotated[float, typer.Option(min=0, max=0.8, help="As for `dlemc train`.")] = 0.3,
    draws: Annotated[int, typer.Option(min=64, help="Notices that the model reads for the screen.")] = 4000,
    steps: Annotated[int, typer.Option(min=20, help="Batches that the screen is trained on.")] = 1500,
    device: DeviceOption = None,
) -> None:
    """Distil a screen from a model, so that only the text that may matter is read."""
    from rich.console import Console
    from rich.progress import track

    from model.training import screen_folder

    settings = settings_with(model, device)
    report = screen_folder(
        model,
        files,
        ordinary,
        unlabelled=Documents(unlabelled) if unlabelled else (),
        issuers=issuers,
        generated=generated,
        draws=draws,
        steps=steps,
        device=settings.device,
        encoder=settings.encoder,
        track=lambda loop, name: track(loop, name, console=Console(stderr=True)),
    )
    print("windows kept from training   have a cue   pass the screen")
    print(f"announcing{report.announcing_with_cue:>29.1%}{report.announcing_passed:>18.1%}")
    print(f"ordinary{report.ordinary_with_cue:>31.1%}{report.ordinary_passed:>18.1%}")
