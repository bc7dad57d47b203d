"""What the commands that read files or run the model without the daemon share."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from model import Document, DocumentRefused, Extraction, Extractor
from monitor.errors import MonitorError
from monitor.terminal import tell

if TYPE_CHECKING:
    from monitor.settings import Settings

FilesArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        readable=False,  # An unreadable file is named later, and does not stop the rest.
        help="JSON, JSON Lines, CSV, xlsx, text, HTML or PDF, or a folder of them; - is standard input.",
    ),
]
ModelOption = Annotated[Path | None, typer.Option(help="A trained model's folder. [default: DLEMC_MODEL, or ours]")]
DeviceOption = Annotated[str | None, typer.Option(help="auto, cpu, cuda or cuda:N. [default: DLEMC_DEVICE, or auto]")]
UnlabelledOption = Annotated[
    list[Path] | None, typer.Option(help="Announcements from your feed, in any form that `dlemc extract` reads.")
]


def settings_with(model: Path | None, device: str | None = None) -> "Settings":
    from monitor.settings import Settings

    given = {"model": model, "device": device}
    return Settings.load().model_copy(update={name: value for name, value in given.items() if value})


def load_extractor(settings: "Settings") -> Extractor:
    from monitor.alerts.rules import alerted_types

    try:
        watched = alerted_types(settings)
    except MonitorError:  # A model that is only being tried need not have the types that the rules name.
        watched = frozenset()
    return Extractor.load(
        settings.model,
        device=settings.device,
        encoder=settings.encoder,
        precision=settings.precision,
        screen=settings.screen,
        calendar=settings.calendar,
        watched=watched,
    )


def extract_with_progress(
    extractor: Extractor, documents: Sequence[Document], refused: list[Document] | None = None
) -> Iterator[Extraction]:
    """A document that is refused is named, gives no events, and is added to `refused`."""
    import sys

    from rich.console import Console
    from rich.progress import Progress

    def on_refusal(refusal: DocumentRefused) -> None:
        tell(f"error: {refusal}")
        if refused is not None:
            refused.append(refusal.document)

    console = Console(stderr=True)
    # Results that go to a pipe must not be diverted to the bar's terminal.
    bar = Progress(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=sys.stdout.isatty()
    )
    with bar:
        yield from bar.track(extractor.stream(documents, on_refusal), len(documents), description="Extracting")


class Documents(list[Document]):
    """The announcements of some files. Each problem is told as it is met."""

    def __init__(self, files: Sequence[Path]) -> None:
        from monitor.announcements.files import Inputs
        from monitor.settings import Settings

        with Inputs(files, Settings.load().feed_fields) as inputs:
            super().__init__(announcement.document for announcement in inputs)
        self.skipped = inputs.skipped
