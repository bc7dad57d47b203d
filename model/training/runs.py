"""Training, calibration and screening from files, for the commands. Importing this does not import torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from model.errors import DataError
from model.network.config import NetworkConfig, Thresholds
from model.schema import Schema
from model.training.calibration import Trial, calibrate
from model.training.data import Notice, read_notices, split_off
from model.training.mixture import Mixture
from model.training.plan import Plan
from model.training.tables import read_issuers

if TYPE_CHECKING:
    from model.training.distillation import ScreenReport, Track
    from model.training.loop import Training


def open_training(
    files: Sequence[Path],
    out: Path,
    plan: Plan,
    *,
    validation: Sequence[Path] = (),
    ordinary: Sequence[Path] = (),
    issuers: Path | None = None,
    generated: float = 0.0,
    start_from: Path | None = None,
    device: str = "auto",
    encoder: str | None = None,
) -> "Training":
    """Checks the data, and returns a run that is ready to start or resume. `encoder` is a local copy of the plan's."""
    from model.device import choose_device
    from model.folder import read_model
    from model.training.loop import Training

    if start_from:
        manifest, schema, _ = read_model(start_from)
        plan = plan.model_copy(update={"network": manifest.network})
    else:
        schema = Schema.load()
        plan = plan.model_copy(update={"network": _with_lasting_encoder(plan.network)})
    labelled = read_notices(files, schema)
    labelled, held = (labelled, read_notices(validation, schema)) if validation else split_off(labelled)
    if not labelled or not held:
        raise DataError("training needs at least one notice to learn from and one to validate on")
    mixture = _mixture(schema, labelled, ordinary, issuers, generated)
    return Training(plan, mixture, held, out, choose_device(device), start_from=start_from, encoder=encoder)


def calibrate_folder(folder: Path, tried: Sequence[Trial]) -> Thresholds:
    """Fits the model's confidence and thresholds to its own trials, and saves them."""
    from model.folder import read_model, write_manifest

    manifest, _, _ = read_model(folder)
    thresholds = calibrate(tried, manifest.thresholds)
    write_manifest(folder, manifest.model_copy(update={"thresholds": thresholds}))
    return thresholds


def screen_folder(
    folder: Path,
    files: Sequence[Path],
    ordinary: Sequence[Path],
    *,
    issuers: Path | None = None,
    generated: float = 0.0,
    draws: int = 4000,
    steps: int = 1500,
    device: str = "auto",
    encoder: str | None = None,
    track: "Track" = lambda loop, _: loop,
) -> "ScreenReport":
    """Distils a screen from the model, and saves it in the model's folder."""
    from model.engine import Engine
    from model.training.distillation import distil

    engine = Engine(folder, device, encoder, screen=False)
    mixture = _mixture(engine.schema, read_notices(files, engine.schema), ordinary, issuers, generated)
    if min(len(mixture.labelled), len(mixture.ordinary)) < 2:
        raise DataError("a screen needs at least two labelled notices and two ordinary ones")
    screen, report = distil(engine, mixture, draws, steps, track)
    screen.write(folder)
    return report


def _mixture(
    schema: Schema, labelled: Sequence[Notice], ordinary: Sequence[Path], issuers: Path | None, generated: float
) -> Mixture:
    negatives = read_notices(ordinary, schema)
    if eventful := next((notice for notice in negatives if notice.events), None):
        raise DataError(f"ordinary notices must have no events, but {eventful.id} has one")
    return Mixture(schema, labelled, negatives, read_issuers(issuers) if issuers else [], generated)


def _with_lasting_encoder(network: NetworkConfig) -> NetworkConfig:
    """A folder's relative path would mean another place to the daemon."""
    folder = Path(network.encoder)
    return network.model_copy(update={"encoder": str(folder.resolve())}) if folder.is_dir() else network
