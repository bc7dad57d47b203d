"""From what a model sees in notices to its screen: the cues, the spotter and its threshold."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from model.errors import DataError
from model.runtime.engine import Engine
from model.runtime.inference import scores
from model.runtime.screen import Screen, ScreenSettings
from model.text.clauses import clauses_around
from model.text.mentions import Scores
from model.text.passage import window_texts
from model.text.words import spellings_of
from model.training.data import Notice
from model.training.mixture import Mixture
from model.training.plan import Track
from model.training.screen.cues import choose_cues
from model.training.screen.fitting import Lesson, train_spotter

_DRAWS_A_BATCH = 8
_TEMPTED = -1.5
"""The detector's logit from which a token counts as announcing. It is below 0, to leave a margin."""
_REACH_OF_A_CUE, _REACH = 12, 16
_ONE_IN = 8
"""The share of the notices that is kept to choose the threshold on."""
_RECALL = 0.995
_HIGHEST_THRESHOLD = 0.15

Seen = dict[str, Scores]
"""Windows, with each token's best logit."""


@dataclass(frozen=True)
class ScreenReport:
    """Shares of the windows that were kept from training."""

    announcing_with_cue: float
    announcing_passed: float
    ordinary_with_cue: float
    ordinary_passed: float


def distil(engine: Engine, mixture: Mixture, draws: int, steps: int, track: Track) -> tuple[Screen, ScreenReport]:
    rng = random.Random(0)
    learned, kept = _split(mixture)
    seen = _ask(engine, learned, rng, track(range(0, draws, _DRAWS_A_BATCH), "Asking the model"))
    trials = _ask(engine, kept, rng, track(range(0, draws // _ONE_IN, _DRAWS_A_BATCH), "Asking it for a test"))
    peaks = [lesson for text, logits in seen.items() if (lesson := _lesson(text, logits)).end]
    tried = [text for text, logits in trials.items() if logits.max() >= _TEMPTED]
    if not peaks or not tried:
        raise DataError("the model finds too few events in these notices to teach a screen")
    ordinary, ordinary_tried = _windows(learned.ordinary), _windows(kept.ordinary)
    near_peaks = [text[max(0, start - _REACH_OF_A_CUE) : end + _REACH_OF_A_CUE] for text, start, end in peaks]
    cues = choose_cues(near_peaks, ordinary, spellings_of(engine.schema, engine.schema.types))
    settings = ScreenSettings(threshold=0, cues=cues, reach=_REACH)
    pattern = settings.pattern
    lessons = dict.fromkeys(
        _lesson(text[start:end], logits[start:end])
        for text, logits in seen.items()
        for start, end in clauses_around(text, pattern, _REACH)
    )
    silent = [Lesson(text[start:end]) for text in ordinary for start, end in clauses_around(text, pattern, _REACH)]
    silent = list(dict.fromkeys(silent + [lesson for lesson in lessons if not lesson.end]))
    spotter = train_spotter([lesson for lesson in lessons if lesson.end], silent or [Lesson("。")], rng, steps, track)
    announcing, quiet = (_chances(Screen(settings, spotter), texts) for texts in (tried, ordinary_tried))
    threshold = min(_HIGHEST_THRESHOLD, float(np.quantile(announcing[announcing >= 0], 1 - _RECALL, method="lower")))
    shares = (float(np.mean(chances >= floor)) for chances in (announcing, quiet) for floor in (0, threshold))
    return Screen(settings.model_copy(update={"threshold": threshold}), spotter), ScreenReport(*shares)


def _split(mixture: Mixture) -> tuple[Mixture, Mixture]:
    def part(*, kept: bool) -> Mixture:
        labelled, ordinary, unlabelled = (
            [notice for number, notice in enumerate(notices) if (number % _ONE_IN == 0) == kept]
            for notices in (mixture.labelled, mixture.ordinary, mixture.unlabelled)
        )
        return replace(mixture, labelled=labelled, ordinary=ordinary, unlabelled=unlabelled)

    return part(kept=False), part(kept=True)


def _ask(engine: Engine, mixture: Mixture, rng: random.Random, batches: Iterable[int]) -> Seen:
    seen: Seen = {}
    for _ in batches:
        for detection in engine.detect([mixture.draw_passage(rng) for _ in range(_DRAWS_A_BATCH)]):
            passage = detection.passage
            logits = np.split(scores(detection.logits.amax(1)), passage.window_starts[1:])
            seen.update(zip((window.text for window in passage.windows), logits, strict=True))
    return seen


def _lesson(text: str, logits: Scores) -> Lesson:
    peak = int(logits.argmax())
    if logits[peak] < _TEMPTED:
        return Lesson(text)
    near = np.flatnonzero((logits > logits[peak] - 3) & (np.abs(np.arange(len(text)) - peak) <= 3))
    return Lesson(text, int(near[0]), int(near[-1]) + 1)


def _windows(notices: Sequence[Notice]) -> list[str]:
    return list(dict.fromkeys(text for notice in notices for text in window_texts(notice.document)))


def _chances(screen: Screen, windows: Sequence[str]) -> np.ndarray:
    """That of each window's likeliest clause, or -1 without a cue."""
    pattern = screen.settings.pattern
    found = [(n, text[a:b]) for n, text in enumerate(windows) for a, b in clauses_around(text, pattern, _REACH)]
    best = np.full(len(windows), -1.0)
    np.maximum.at(best, [number for number, _ in found], screen.spotter.chances([clause for _, clause in found]))
    return best
