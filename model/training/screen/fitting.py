"""Trains the spotter to tag the words in which the full model sees an event."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from model.network.screen.spotter import Spotter, Tag, Windows
from model.training.plan import Track

_ROWS = 64
_MINED_AT = (0.3, 0.6)
_MOST_MINED_FROM = 20_000


class Lesson(NamedTuple):
    text: str
    start: int = 0
    end: int = 0
    """The words that the full model finds most announcing, if any."""


def train_spotter(
    announcing: list[Lesson], silent: list[Lesson], rng: random.Random, steps: int, track: Track
) -> Spotter:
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
    """Often adds other text, so that the screen does not go by how a clause begins or ends."""
    if rng.random() < 0.6:
        return lesson
    text, start, end = lesson
    before, after = other.text[: rng.randint(0, 12)], other.text[len(other.text) - rng.randint(0, 12) :]
    return Lesson(before + text + after, start + len(before), end + len(before))


def _loss(spotter: Spotter, lessons: Sequence[Lesson]) -> Tensor:
    """The CRF's loss on the tags, and a larger one for dropping an announcing clause, wherever its tags fall."""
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
