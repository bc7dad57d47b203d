"""Draws training examples from labelled notices, the generator, and ordinary notices without events."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from model.schema import Schema, market_types
from model.text.passage import Passage
from model.training.alignment import Example, align, evidence_ranges, occurrences
from model.training.data import Notice
from model.training.digests import among_names, as_item, digest_of
from model.training.generator import Issuer, generate
from model.training.noise import roughen
from model.training.swaps import disguise

_ORDINARY_SHARE, _UNLABELLED_SHARE = 0.16, 0.45
_IN_A_DIGEST, _AMONG_NAMES = 0.1, 0.1
"""Shares of the drawn notices that are fit to be items of a round-up."""


@dataclass
class Mixture:
    schema: Schema
    labelled: Sequence[Notice]
    ordinary: Sequence[Notice] = ()
    issuers: Sequence[Issuer] = ()
    generated_share: float = 0.0
    rehearsed: Sequence[Notice] = ()
    """Notices that the model has learned before. They take two thirds of the generator's share."""
    unlabelled: Sequence[Notice] = ()
    """Their events are unknown, so they serve only where a model gives the answers."""
    most_windows: int = 5
    """A longer notice is abridged."""
    _cues: re.Pattern[str] = field(init=False)

    def __post_init__(self) -> None:
        # Near misses share words with the types' own names.
        self._cues = re.compile("|".join(map(re.escape, self.type_words)))

    @property
    def type_words(self) -> list[str]:
        names = [event_type.chinese for event_type in self.schema.types.values()]
        return sorted({name[i : i + 2] for name in names for i in range(0, len(name), 2)})

    def draw(self, rng: random.Random) -> Example:
        chance = rng.random()
        if self.ordinary and chance < _ORDINARY_SHARE:
            with_body = max(rng.choices(self.ordinary, k=3), key=lambda notice: bool(notice.body))
            passage = Passage.of(with_body.document)
            return align(passage.excerpt(self._telling_windows(passage, rng, 1)), [], self.schema, with_body.unlabelled)
        is_built_in = chance >= 1 - self.generated_share
        if is_built_in and (not self.rehearsed or rng.random() < 1 / 3):
            notice = Notice.model_validate(generate(rng, self.issuers) | {"unlabelled": market_types()})
        else:
            notice = rng.choice(self.rehearsed if is_built_in else self.labelled)
            if rng.random() < 0.9:
                notice = disguise(notice, rng, self.issuers)
            notice = self._among_others(notice, rng)
        notice = roughen(notice, rng, self._fillers, self._titles)
        return align(self._abridge(notice, rng), notice.events, self.schema, notice.unlabelled)

    def draw_passage(self, rng: random.Random) -> Passage:
        if not self.unlabelled or rng.random() >= _UNLABELLED_SHARE:
            return self.draw(rng).passage
        passage = Passage.of(rng.choice(self.unlabelled).document)
        return passage.excerpt(self._telling_windows(passage, rng, 2))

    def _among_others(self, notice: Notice, rng: random.Random) -> Notice:
        chance = rng.random()
        if chance >= _IN_A_DIGEST + _AMONG_NAMES or not self._items or not (item := as_item(notice)):
            return notice
        if chance < _AMONG_NAMES:
            return among_names(item, rng, self.issuers)
        others = [disguise(other, rng, self.issuers) for other in rng.choices(self._items, k=rng.randint(1, 4))]
        return digest_of([item, *others], rng)

    @cached_property
    def _items(self) -> list[Notice]:
        return [item for notice in (*self.labelled, *self.rehearsed) if (item := as_item(notice))]

    def _abridge(self, notice: Notice, rng: random.Random) -> Passage:
        """A long notice keeps the windows that its labels need, and two others."""
        passage = Passage.of(notice.document)
        if len(passage.window_starts) <= self.most_windows:
            return passage
        needed = [end for label in notice.events for span in evidence_ranges(passage, label)[:2] for end in span]
        for label in notice.events:
            for forms in label.arguments.values():
                needed += [span[0] for form in forms if (span := next(occurrences(passage, form), None))]
        windows = np.searchsorted(passage.window_starts, needed, side="right") - 1
        return passage.excerpt([*windows.tolist(), *self._telling_windows(passage, rng, 2)])

    def _telling_windows(self, passage: Passage, rng: random.Random, count: int) -> list[int]:
        return rng.choices(range(len(passage.window_starts)), self.window_weights(passage), k=count)

    def window_weights(self, passage: Passage) -> list[float]:
        """Highest for windows with those of the types' words that are rare in ordinary notices."""
        texts = (window.text for window in passage.windows)
        return [1 + sum(self._rarity.get(cue, 100) for cue in set(self._cues.findall(text))) for text in texts]

    @cached_property
    def _rarity(self) -> dict[str, float]:
        cues, counts = np.unique(
            [c for n in self.ordinary for c in set(self._cues.findall(n.body))], return_counts=True
        )
        return {str(cue): min(100.0, len(self.ordinary) / count) for cue, count in zip(cues, counts, strict=True)}

    @cached_property
    def _fillers(self) -> list[str]:
        sentences = (sentence for notice in self.ordinary for sentence in notice.body.split("。")[1:-1][::3])
        return [sentence + "。" for sentence in sentences if 15 < len(sentence) < 110]

    @cached_property
    def _titles(self) -> list[str]:
        return [notice.title for notice in self.ordinary if notice.title.startswith("关于")]
