from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.model_options import DeviceOption, extract_with_progress, load_extractor, settings_with


def calibrate(
    files: Annotated[list[Path], typer.Argument(help="Labelled JSON Lines that the model was not trained on.")],
    model: Annotated[Path, typer.Option(help="The trained model's folder, whose model.json is rewritten.")],
    device: DeviceOption = None,
) -> None:
    """Make a model's confidence a probability, and choose each type's threshold."""
    from model.training import calibrate_folder, read_notices, trials

    settings = settings_with(model, device)
    schema = settings.load_schema()
    notices = read_notices(files, schema)
    tried = trials(notices, list(extract_with_progress(load_extractor(settings), [n.document for n in notices])))
    thresholds = calibrate_folder(model, tried)
    print(f"confidence = sigmoid({thresholds.scale} × logit {thresholds.shift:+}), from {len(tried)} trials")
    for name in schema.types:
        print(f"  {name:<24}{thresholds.of_type(name)}")
