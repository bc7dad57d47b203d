"""Teaches a screen to pass the windows in which the full model sees something."""

import random
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from model.errors import DataError
from model.network.screen.spotter import Spotter, Tag, Windows
from model.runtime.engine import Engine
from model.runtime.screen import Screen, ScreenSettings
from model.text.passage import Passage
from model.training.cues import choose_cues
from model.training.mixture import Mixture

Track = Callable[[range, str], Iterable[int]]
"""Wraps a loop, with its name, as a progress bar does."""

_DRAWS_A_BATCH = 8
_ROWS = 32
_TEMPTED = -1.5
"""The detector's logit from which a window counts as announcing. It is below 0, to leave a margin."""
_CLAUSE_REACH = 12
_ONE_IN = 8
"""The share of the labelled and the ordinary notices that is kept to choose the threshold on."""
_RECALL = 0.995
_HIGHEST_THRESHOLD = 0.15
_MINED_AT = (0.3, 0.6)
_MOST_MINED_FROM = 20_000


class Lesson(NamedTuple):
    text: str
    start: int = 0
    end: int = 0
    """The words that the full model finds most announcing, if any."""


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
    lessons = _teach(engine, learned, rng, track(range(0, draws, _DRAWS_A_BATCH), "Asking the model"))
    trials = _teach(engine, kept, rng, track(range(0, draws // _ONE_IN, _DRAWS_A_BATCH), "Asking it for a test"))
    announcing, tried = [lesson for lesson in lessons if lesson.end], [trial.text for trial in trials if trial.end]
    if not announcing or not tried:
        raise DataError("the model finds too few events in these notices to teach a screen")
    ordinary, ordinary_tried = _ordinary_windows(learned), _ordinary_windows(kept)
    clauses = [text[max(0, start - _CLAUSE_REACH) : end + _CLAUSE_REACH] for text, start, end in announcing]
    settings = ScreenSettings(threshold=0, cues=choose_cues(clauses, ordinary, mixture.type_words))
    cues = settings.pattern
    silent = [lesson for lesson in lessons if not lesson.end] + [Lesson(text) for text in _cued(cues, ordinary)]
    spotter = _train(announcing, silent, rng, steps, track)
    chances = np.array(spotter.chances(_cued(cues, tried)))
    threshold = min(_HIGHEST_THRESHOLD, float(np.quantile(chances, 1 - _RECALL, method="lower")))
    screen = Screen(settings.model_copy(update={"threshold": threshold}), spotter)
    return screen, ScreenReport(*_shares(screen, tried), *_shares(screen, ordinary_tried))


def _split(mixture: Mixture) -> tuple[Mixture, Mixture]:
    def part(*, kept: bool) -> Mixture:
        labelled, ordinary = (
            [notice for number, notice in enumerate(notices) if (number % _ONE_IN == 0) == kept]
            for notices in (mixture.labelled, mixture.ordinary)
        )
        return Mixture(mixture.schema, labelled, ordinary, mixture.issuers, mixture.generated_share)

    return part(kept=False), part(kept=True)


def _teach(engine: Engine, mixture: Mixture, rng: random.Random, batches: Iterable[int]) -> list[Lesson]:
    lessons = []
    for _ in batches:
        for detection in engine.detect([mixture.draw(rng).passage for _ in range(_DRAWS_A_BATCH)]):
            passage = detection.passage
            logits = np.split(detection.logits.amax(1).cpu().numpy(), passage.window_starts[1:])
            lessons += [_lesson(passage.window_text(window), own) for window, own in enumerate(logits)]
    return lessons


def _lesson(text: str, logits: np.ndarray) -> Lesson:
    peak = int(logits.argmax())
    if logits[peak] < _TEMPTED:
        return Lesson(text)
    near = np.flatnonzero((logits > logits[peak] - 3) & (np.abs(np.arange(len(text)) - peak) <= 3))
    return Lesson(text, int(near[0]), int(near[-1]) + 1)


def _ordinary_windows(mixture: Mixture) -> list[str]:
    passages = (Passage.of(notice.document) for notice in mixture.ordinary)
    texts = (passage.window_text(window) for passage in passages for window in range(len(passage.window_starts)))
    return list(dict.fromkeys(texts))


def _cued(cues: re.Pattern[str], texts: Sequence[str]) -> list[str]:
    return [text for text in texts if cues.search(text)]


def _shares(screen: Screen, texts: Sequence[str]) -> tuple[float, float]:
    cued = _cued(screen.settings.pattern, texts)
    return len(cued) / max(1, len(texts)), sum(screen.passes(cued)) / max(1, len(texts))


def _train(announcing: list[Lesson], silent: list[Lesson], rng: random.Random, steps: int, track: Track) -> Spotter:
    torch.manual_seed(0)
    spotter = Spotter()
    optimizer = torch.optim.AdamW(spotter.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=steps, pct_start=0.1)
    hard = silent
    for step in track(range(steps), "Training the screen"):
        if step in (int(share * steps) for share in _MINED_AT):
            hard = _most_tempting(spotter, rng.sample(silent, min(len(silent), _MOST_MINED_FROM)))
        lessons = [_in_other_company(rng.choice(announcing), rng.choice(silent), rng) for _ in range(_ROWS // 2)]
        lessons += rng.choices(silent, k=_ROWS // 4) + rng.choices(hard, k=_ROWS // 4)
        optimizer.zero_grad()
        _loss(spotter, lessons).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(spotter.parameters(), 2.0)
        optimizer.step()
        schedule.step()
    return spotter.eval()


def _most_tempting(spotter: Spotter, silent: list[Lesson]) -> list[Lesson]:
    """The tenth that the screen is likeliest to pass. The rest soon teaches it nothing."""
    chances = np.array(spotter.eval().chances([lesson.text for lesson in silent]))
    spotter.train()
    return [silent[index] for index in np.argsort(-chances, kind="stable")[: len(silent) // 10 + 1]]


def _in_other_company(lesson: Lesson, other: Lesson, rng: random.Random) -> Lesson:
    """Often moves the announcing sentence into other text, so that the screen does not go by a notice's look."""
    if rng.random() < 0.5:
        return lesson
    text, start, end = lesson
    first, last = max(1, text.rfind("。", 0, start) + 1), text.find("。", end) + 1 or len(text)
    room = max(1, len(other.text) - (last - first))
    place = other.text.rfind("。", 0, rng.randint(1, room)) + 1 or 1
    spliced = other.text[:place] + text[first:last] + other.text[place:room]
    return Lesson(spliced, start - first + place, end - first + place)


def _loss(spotter: Spotter, lessons: Sequence[Lesson]) -> Tensor:
    """The CRF's loss on the tags, and a larger one for dropping an announcing window, wherever its tags fall."""
    windows = Windows.of([lesson.text for lesson in lessons])
    tags = torch.zeros_like(windows.words)
    for row, (_, start, end) in enumerate(lessons):
        if end:
            tags[row, start:end] = Tag.MIDDLE
            tags[row, start] = Tag.BEGIN
            tags[row, end - 1] = Tag.END if end - start > 1 else Tag.SINGLE
    emissions = spotter.emissions(windows)
    announces = tags.any(1)
    tagging = -spotter.crf.log_likelihood(emissions, tags, windows.real)
    nothing = spotter.log_of_nothing(emissions[announces], windows.real[announces])
    passing = -(-nothing.clamp(max=-1e-6).expm1()).log()
    return (0.3 * tagging[announces].sum() + 2 * passing.sum() + tagging[~announces].sum()) / len(lessons)
