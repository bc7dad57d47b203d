"""Trains a student: first to give BERT's features, which is quick, and then to get the same answers from the heads."""

import random
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import torch
from torch import Tensor, nn

from model.errors import ModelError
from model.network.base import Network
from model.network.batch import Batch, send
from model.runtime.student import Understudy, inputs_for
from model.training.plan import Course
from model.training.student.lessons import Lesson
from model.training.student.losses import disagreement
from model.training.student.optimizer import Optimizer

STEPS_A_ROUND = 50
_BATCH_SIZE, _BATCH_SIZE_WITH_HEADS = 32, 20
_LONG = 400
"""With the heads, lessons are drawn by their length up to this. Titles are soon learned."""
_WARM_UP_STEPS = 30
_PACE_WITH_HEADS = 0.2
_FEATURES_WEIGHT, _STATES_WEIGHT = 5.0, 12.0


class Schooling:
    """Takes up the `checkpoint` if it is there. `network` is frozen, and not compiled."""

    def __init__(
        self, understudy: Understudy, network: Network, lessons: Sequence[Lesson], course: Course, checkpoint: Path
    ) -> None:
        self._understudy, self._student, self._lessons = understudy, understudy.student, lessons
        self._course, self._checkpoint = course, checkpoint
        self._network = network.eval().requires_grad_(False)
        self._device = next(network.parameters()).device
        for module in self._student.to(self._device).eval().modules():
            module.training = isinstance(module, nn.LSTM)  # Without dropout; but cuDNN refuses gradients otherwise.
        self._variance = torch.cat([lesson.features for lesson in lessons[:200]]).float().var(0).mean().item()
        self._lengths_so_far = list(accumulate(min(len(lesson.passage), _LONG) for lesson in lessons))
        self._optimizer = Optimizer(self._student)
        self.rounds_done = 0
        if checkpoint.exists():
            self._resume()

    def learn_a_round(self) -> None:
        rng = random.Random(self.rounds_done)
        with_heads = self.rounds_done >= self._course.feature_rounds
        for step in range(STEPS_A_ROUND):
            losses = self._losses(self._draw(rng, with_heads), with_heads)
            self._student.zero_grad()
            torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(self._student.parameters(), 2.0)
            self._optimizer.step(self._pace(step, with_heads))
        self.rounds_done += 1
        self._save()

    def _draw(self, rng: random.Random, with_heads: bool) -> list[Lesson]:
        if with_heads:
            return rng.choices(self._lessons, cum_weights=self._lengths_so_far, k=_BATCH_SIZE_WITH_HEADS)
        return rng.choices(self._lessons, k=_BATCH_SIZE)

    def _pace(self, step: int, with_heads: bool) -> float:
        """Each stage warms up, and falls to nothing. The heads' gradients are noisy, so with them it falls at once."""
        steps = STEPS_A_ROUND * (self._course.head_rounds if with_heads else self._course.feature_rounds)
        done = STEPS_A_ROUND * (self.rounds_done - with_heads * self._course.feature_rounds) + step
        return min(1, (done + 1) / _WARM_UP_STEPS) * min(
            1, (1 - done / steps) * (_PACE_WITH_HEADS if with_heads else 2)
        )

    def _losses(self, lessons: Sequence[Lesson], with_heads: bool) -> dict[str, Tensor]:
        batch = Batch([lesson.passage for lesson in lessons], self._device)
        features = torch.cat([lesson.features for lesson in lessons]).to(self._device, torch.float32)
        inputs = inputs_for(self._understudy.vocabulary, batch.windows)
        guess = self._student(**{name: send(own, self._device) for name, own in inputs.items()})
        losses = {"features": _FEATURES_WEIGHT * nn.functional.mse_loss(guess, features) / self._variance}
        if with_heads:
            (context,) = self._network.contexts
            states = context(features, batch), self._student.context(guess, batch)
            losses["states"] = _STATES_WEIGHT * nn.functional.mse_loss(*states)
            for taught, guessed in zip(*(self._network.detect(batch, one) for one in states), strict=True):
                for name, loss in disagreement(self._network, taught, guessed).items():
                    losses[name] = losses.get(name, 0) + loss / len(lessons)
        return losses

    def _save(self) -> None:
        state = {
            "student": self._student.state_dict(),
            "adam": self._optimizer.adam.state_dict(),
            "momenta": self._optimizer.momenta,
            "settings": self._understudy.settings.model_dump(),
            "done": self.rounds_done,
        }
        torch.save(state, unfinished := self._checkpoint.with_suffix(".part"))
        unfinished.replace(self._checkpoint)

    def _resume(self) -> None:
        state = torch.load(self._checkpoint, map_location=self._device)
        if state["settings"] != self._understudy.settings.model_dump():
            raise ModelError(f"{self._checkpoint} is of another student: repeat its options, or delete it")
        self._student.load_state_dict(state["student"])
        self._optimizer.adam.load_state_dict(state["adam"])
        self._optimizer.momenta, self.rounds_done = state["momenta"], state["done"]
