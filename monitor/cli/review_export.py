from pathlib import Path
from typing import Annotated

import typer

from monitor.terminal import tell


def export(
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "--out", "-o", metavar="FILE", help="The JSON Lines to write. [default: standard output]"
        ),
    ] = None,
) -> None:
    """Write the decisions in force as training data for `dlemc train`.

    Each announcement that a person decided on is one labelled notice. What its text does not bear out is left out,
    and standard error says why.
    """
    from monitor.settings import Settings
    from monitor.tools import training_export

    for line in training_export.export(Settings.load(), output):
        tell(line)
