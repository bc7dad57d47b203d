"""From a model and notices to a student in the model's folder."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch

from model.errors import ModelError
from model.network.config import Variant
from model.network.student import StudentShape
from model.runtime.engine import Engine
from model.runtime.folder import build_network, load_weights, read_model
from model.runtime.student import StudentSettings, Understudy, digest_of_weights
from model.schema import DEFAULT_MODEL
from model.text.folding import fold
from model.training.mixture import Mixture
from model.training.plan import Course, Track
from model.training.student.lessons import PASSAGES_A_SHEET, Lesson, read_sheet, scrambled, write_sheet
from model.training.student.loop import Schooling
from model.training.student.start import new_student

_SHEETS_A_SCRAMBLING = 4
_PASSAGES_A_CALL = 16


@torch.no_grad()
def write_lessons(engine: Engine, mixture: Mixture, work: Path, sheets: int, track: Track) -> list[Lesson]:
    """Sheets that are in `work` already are kept."""
    if engine.manifest.network.variant is not Variant.OURS:
        raise ModelError(f"a student needs the variant ours, not {engine.manifest.network.variant}")
    (context,) = engine.network.contexts
    characters = [token for token in engine.bert.vocabulary.tokens if len(token) == 1 and fold(token) == token]
    paths = [work / f"{number:04}.safetensors" for number in range(sheets)]
    for number in track(range(sheets), "Asking BERT"):
        if not paths[number].exists():
            rng = random.Random(number)
            passages = [mixture.draw_passage(rng) for _ in range(PASSAGES_A_SHEET)]
            passages += scrambled(characters, rng) if number % _SHEETS_A_SCRAMBLING == 0 else []
            parts = (passages[start : start + _PASSAGES_A_CALL] for start in range(0, len(passages), _PASSAGES_A_CALL))
            narrowed = [context.narrow(features) for part in parts for features in engine.bert.features(part)]
            write_sheet(paths[number], passages, narrowed)
    return [lesson for path in paths for lesson in read_sheet(path)]


def school(
    folder: Path,
    engine: Engine,
    lessons: Sequence[Lesson],
    course: Course,
    checkpoint: Path,
    track: Track,
    *,
    afresh: bool = False,
) -> Understudy:
    """Unless `afresh`, it begins from the default model's student, if that has the same shape and vocabulary."""
    manifest, schema, weights = read_model(folder)
    network = build_network(manifest.network, schema, engine.bert.width)
    load_weights(network, weights, folder)
    settings = StudentSettings(
        teacher=digest_of_weights(folder),
        shape=StudentShape(width=course.width, layers=course.layers),
        feature_width=manifest.network.width,
        tokens=list(engine.bert.vocabulary.tokens),
    )
    understudy = new_student(settings, network, lessons, None if afresh else Understudy.read(DEFAULT_MODEL))
    schooling = Schooling(understudy, network.to(engine.device), lessons, course, checkpoint)
    for _ in track(range(schooling.rounds_done, course.feature_rounds + course.head_rounds), "Training the student"):
        schooling.learn_a_round()
    return understudy
