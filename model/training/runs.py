"""Training, calibration and distillation from files, for the commands. Importing this does not import torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from model.errors import DataError, ModelError
from model.events import Document
from model.network.config import NetworkConfig
from model.schema import Schema, built_in, market_types
from model.thresholds import Thresholds
from model.training.calibration import Trial, calibrate
from model.training.data import Notice, split_off
from model.training.files import Warn, read_notices
from model.training.mixture import Mixture
from model.training.plan import Course, Plan, Track
from model.training.schema_file import read_schema
from model.training.tables import read_issuers
from model.training.written import written_notices

if TYPE_CHECKING:
    from model.training.loop import Training
    from model.training.screen.run import ScreenReport

_USUAL_SHARE, _REHEARSING_SHARE = 0.3, 0.65
_MOST_DRAWS_OF_A_NOTICE = 30


def open_training(
    files: Sequence[Path],
    out: Path,
    plan: Plan,
    *,
    validation: Sequence[Path] = (),
    ordinary: Sequence[Path] = (),
    issuers: Path | None = None,
    generated: float | None = 0.0,
    schema_file: Path | None = None,
    start_from: Path | None = None,
    device: str = "auto",
    encoder: str | None = None,
    warn: Warn | None = None,
) -> "Training":
    """Checks the data, and returns a run that is ready to start or resume. `encoder` is a local copy of the plan's.

    With `generated` None, the generator has its usual share if the schema has its types. A plan that pulls
    the model back also rehearses the notices that the default model learned from, and is checked on the others.
    """
    schema = schema_for(schema_file, start_from)
    labelled, held = read_training_data(files, validation, schema, warn)
    if generated is None:
        generated = (_rehearsing_share(plan, len(labelled)) if plan.pull else _USUAL_SHARE) * _has_built_in_types(
            schema
        )
    mixture = _mixture(schema, labelled, ordinary, issuers, generated)
    known: list[Notice] = []
    if plan.pull and _has_built_in_types(schema):
        mixture.rehearsed, known = written_notices(schema)

    from model.runtime.device import choose_device
    from model.runtime.folder import read_model
    from model.training.loop import Training

    network = read_model(start_from)[0].network if start_from else _with_lasting_encoder(plan.network)
    plan = plan.model_copy(update={"network": network})
    return Training(
        plan, mixture, held, out, choose_device(device), start_from=start_from, encoder=encoder, known=known
    )


def _rehearsing_share(plan: Plan, notices: int) -> float:
    """A handful of notices that made up a third of all draws would outweigh everything else."""
    return max(_REHEARSING_SHARE, 1 - notices * _MOST_DRAWS_OF_A_NOTICE / (plan.rounds * plan.round_size))


def schema_for(schema_file: Path | None, start_from: Path | None) -> Schema:
    """A schema file stands alone, unless it adds to the model that is trained further."""
    try:
        base = Schema.load(start_from)
    except (OSError, ValueError) as error:
        raise ModelError(f"{start_from} is not a trained model: {error}") from error
    return read_schema(schema_file, base if start_from else None) if schema_file else base


def read_training_data(
    files: Sequence[Path], validation: Sequence[Path], schema: Schema, warn: Warn | None = None
) -> tuple[list[Notice], list[Notice]]:
    """The notices to learn from, and those that choose the best weights."""
    labelled = read_notices(files, schema, warn)
    labelled, held = (labelled, read_notices(validation, schema, warn)) if validation else split_off(labelled)
    if held and not (labelled or validation):
        labelled = held
        if warn:
            warn("there is only one text, so it is both learned from and validated on")
    if not labelled or not held:
        raise DataError("training needs at least one notice to learn from and one to validate on")
    taught = {label.type for notice in labelled for label in notice.events}
    if warn and (untaught := schema.types.keys() - taught - built_in()["types"].keys()):
        warn(f"no notice to learn from has the type {' or '.join(sorted(untaught))}")
    return labelled, held


def calibrate_folder(folder: Path, tried: Sequence[Trial]) -> Thresholds:
    """Fits the model's confidence and thresholds to its own trials, and saves them."""
    from model.runtime.folder import read_model, write_manifest

    manifest, _, _ = read_model(folder)
    thresholds = calibrate(tried, manifest.thresholds)
    write_manifest(folder, manifest.model_copy(update={"thresholds": thresholds}))
    return thresholds


def screen_folder(
    folder: Path,
    files: Sequence[Path],
    ordinary: Sequence[Path],
    *,
    unlabelled: Sequence[Document] = (),
    issuers: Path | None = None,
    generated: float = 0.0,
    draws: int = 4000,
    steps: int = 1500,
    device: str = "auto",
    encoder: str | None = None,
    track: Track = lambda loop, _: loop,
) -> "ScreenReport":
    """Distils a screen from the model, and saves it in the model's folder."""
    from model.runtime.engine import Engine
    from model.training.screen.run import distil

    engine = Engine(folder, device, encoder, screen=False)
    mixture = _mixture(engine.schema, read_notices(files, engine.schema), ordinary, issuers, generated)
    mixture.unlabelled = _without_labels(unlabelled)
    if min(len(mixture.labelled), len(mixture.ordinary)) < 2:
        raise DataError("a screen needs at least two labelled notices and two ordinary ones")
    screen, report = distil(engine, mixture, draws, steps, track)
    screen.write(folder)
    return report


def distil_folder(
    folder: Path,
    files: Sequence[Path],
    work: Path,
    course: Course,
    *,
    unlabelled: Sequence[Document] = (),
    ordinary: Sequence[Path] = (),
    issuers: Path | None = None,
    generated: float = 0.0,
    device: str = "auto",
    encoder: str | None = None,
    track: Track = lambda loop, _: loop,
) -> None:
    """Distils a student from the model, and saves it in the model's folder. A run that stopped in `work` goes on."""
    from model.runtime.engine import Engine
    from model.runtime.student import digest_of_weights
    from model.training.student.run import school, write_lessons

    engine = Engine(folder, device, encoder, screen=False, student=False)
    mixture = _mixture(engine.schema, read_notices(files, engine.schema), ordinary, issuers, generated)
    mixture.unlabelled = _without_labels(unlabelled)
    if not mixture.labelled:
        raise DataError("a student needs at least one labelled notice")
    work = work / digest_of_weights(folder)
    try:
        work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(f"cannot make the folder {work}: {error.strerror}") from error
    lessons = write_lessons(engine, mixture, work, course.sheets, track)
    school(folder, engine, lessons, course, work / "checkpoint.pt", track).write(folder)


def _mixture(
    schema: Schema, labelled: Sequence[Notice], ordinary: Sequence[Path], issuers: Path | None, generated: float
) -> Mixture:
    if generated and not _has_built_in_types(schema):
        raise DataError("the generator writes the built-in types, which this schema lacks: use --generated 0")
    negatives = read_notices(ordinary, schema)
    if eventful := next((notice for notice in negatives if notice.events), None):
        raise DataError(f"ordinary notices must have no events, but {eventful.id} has one")
    return Mixture(schema, labelled, negatives, read_issuers(issuers) if issuers else [], generated)


def _without_labels(documents: Sequence[Document]) -> list[Notice]:
    return [Notice(title=one.title, body=one.body, published=one.published, events=[]) for one in documents]


def _has_built_in_types(schema: Schema) -> bool:
    types, roles = built_in()["types"].keys() - market_types(), built_in()["roles"].keys()
    return schema.types.keys() >= set(types) and schema.roles.keys() >= set(roles)


def _with_lasting_encoder(network: NetworkConfig) -> NetworkConfig:
    """A folder's relative path would mean another place to the daemon."""
    folder = Path(network.encoder)
    return network.model_copy(update={"encoder": str(folder.resolve())}) if folder.is_dir() else network
