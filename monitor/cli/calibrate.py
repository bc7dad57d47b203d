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
    from model.folder import read_model, write_manifest
    from model.training import calibration
    from model.training.data import read_notices

    manifest, schema, _ = read_model(model)
    notices = read_notices(files, schema)
    extractor = load_extractor(settings_with(model, device))
    tried = calibration.trials(notices, list(extract_with_progress(extractor, [n.document for n in notices])))
    thresholds = calibration.calibrate(tried, manifest.thresholds)
    write_manifest(model, manifest.model_copy(update={"thresholds": thresholds}))
    print(f"confidence = sigmoid({thresholds.scale} × logit {thresholds.shift:+}), from {len(tried)} trials")
    for name in schema.types:
        print(f"  {name:<24}{thresholds.of_type(name)}")
