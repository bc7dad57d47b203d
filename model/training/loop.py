"""The training loop: rounds of fresh examples, a checkpoint after each, and the best weights on validation kept."""

import copy
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor

from model.errors import ModelError
from model.network.batch import Batch
from model.network.bert.encoder import Bert
from model.runtime.folder import (
    WEIGHTS_FILE,
    Manifest,
    build_network,
    read_model,
    write_manifest,
    write_schema,
    write_weights,
)
from model.schema import Schema
from model.thresholds import Thresholds
from model.training.alignment import Example
from model.training.data import Notice
from model.training.exam import Exam
from model.training.forgetting import Guard
from model.training.inheritance import Inheritance
from model.training.losses import joint_loss
from model.training.mixture import Mixture
from model.training.plan import Plan, Progress

CHECKPOINT_FILE = "checkpoint.pt"
_WARM_UP_STEPS = 60
_AVERAGING = 0.99

Round = list[tuple[Example, Tensor]]


@contextmanager
def _half_the_cores() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, threads // 2))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


class Training:
    """Writes a model to `folder`, and takes up the checkpoint that it finds there.

    With `known` notices, a model that is trained further is written only if it is no worse on them.
    """

    def __init__(
        self,
        plan: Plan,
        mixture: Mixture,
        validation: Sequence[Notice],
        folder: Path,
        device: torch.device,
        *,
        start_from: Path | None = None,
        encoder: str | None = None,
        known: Sequence[Notice] = (),
    ) -> None:
        self.plan, self.mixture, self.folder, self.device = plan, mixture, folder, device
        self.schema = mixture.schema
        config = plan.network
        self.bert = Bert(encoder or config.encoder, config.encoder_layers, device)
        torch.manual_seed(plan.seed)
        self.network = build_network(config, self.schema, self.bert.width).to(device)
        self._inheritance = start_from and Inheritance(self.network, read_model(start_from)[2], start_from)
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        self.optimizer = torch.optim.AdamW(self.network.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
        self.rounds_done, self.steps_done, self.best = 0, 0, -1.0
        thresholds = read_model(start_from)[0].thresholds if start_from and plan.pull else Thresholds()
        self._validation = Exam(validation, self.bert, self.schema, thresholds, device)
        self._guard = None
        if self._inheritance and known:
            exam = Exam(known, self.bert, self.schema, thresholds, device)
            self._guard = Guard(copy.deepcopy(self.average), self._inheritance, exam, self._validation)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ModelError(f"cannot make the folder {folder}: {error.strerror}") from error
        if (folder / CHECKPOINT_FILE).exists():
            self._resume()
        elif (folder / WEIGHTS_FILE).exists():
            raise ModelError(f"{folder} holds a model that training would overwrite: choose another folder")
        else:
            write_manifest(folder, Manifest(network=config, thresholds=thresholds))
            write_schema(folder, self.schema)

    def run(self) -> Iterator[Progress]:
        """Yields after each round. BERT reads the next round on a second thread meanwhile."""
        plan = self.plan
        with _half_the_cores(), ThreadPoolExecutor(1) as reader:
            coming = reader.submit(self._draw, self.rounds_done)
            while self.rounds_done < plan.rounds:
                examples = coming.result()
                if self.rounds_done + 1 < plan.rounds:
                    coming = reader.submit(self._draw, self.rounds_done + 1)
                losses = self._learn(examples)
                self.rounds_done += 1
                is_due = self.rounds_done % plan.validate_every == 0 or self.rounds_done == plan.rounds
                progress = self._validate(losses) if is_due else Progress(self.rounds_done, losses, None, is_best=False)
                self._checkpoint()
                yield progress
        if not (self.folder / WEIGHTS_FILE).exists():
            raise ModelError(
                "the tuned model is worse than the one that it started from, so no weights were written. "
                "Check the labels, add notices, or lower --learning-rate, and train into another folder"
            )

    def _draw(self, number: int) -> Round:
        rng = random.Random(f"{self.plan.seed} {number}")
        examples = [self.mixture.draw(rng) for _ in range(self.plan.round_size)]
        return list(zip(examples, self.bert.features([example.passage for example in examples]), strict=True))

    def _learn(self, examples: Round) -> dict[str, float]:
        plan = self.plan
        rng = random.Random(f"{plan.seed} {self.rounds_done} order")
        torch.manual_seed(rng.getrandbits(32))
        queue = [example for _ in range(plan.passes) for example in rng.sample(examples, len(examples))]
        means: dict[str, float] = defaultdict(float)
        for start in range(0, len(queue), plan.batch_size):
            batch, features = zip(*queue[start : start + plan.batch_size], strict=True)
            passages = Batch([example.passage for example in batch], self.device)
            detections = self.network.detect(passages, self.network.encode(passages, torch.cat(features)))
            total = torch.zeros((), device=self.device)
            for detection, example in zip(detections, batch, strict=True):
                for name, loss in joint_loss(self.network, detection, example, self.schema).items():
                    total = total + loss / len(batch)
                    means[name] += loss.item() / len(queue)
            self._step(total, (self.rounds_done + start / len(queue)) / plan.rounds)
        return dict(means)

    def _step(self, loss: Tensor, share_done: float) -> None:
        self.steps_done += 1
        pace = min(1, self.steps_done / _WARM_UP_STEPS) * (0.02 + 0.98 * math.cos(share_done * math.pi / 2) ** 2)
        self.optimizer.param_groups[0]["lr"] = self.plan.learning_rate * pace
        self.optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 3.0)
        self.optimizer.step()
        if self._inheritance and self.plan.pull:
            self._inheritance.pull_back(self.network, self.plan.pull * pace)
        kept = min(_AVERAGING, self.steps_done / (self.steps_done + 10))
        for average, current in zip(self.average.parameters(), self.network.parameters(), strict=True):
            average.lerp_(current.detach(), 1 - kept)

    def _validate(self, losses: dict[str, float]) -> Progress:
        network, comparison = self._guard.review(self.average) if self._guard else (self.average, None)
        report = comparison.own_after if comparison else self._validation.score(network)
        if is_best := report.merit >= self.best and not (comparison and comparison.is_worse):
            self.best = report.merit
            write_weights(self.folder, network)
        return Progress(self.rounds_done, losses, report, is_best, comparison)

    def _checkpoint(self) -> None:
        state = {name: getattr(self, name).state_dict() for name in ("network", "average", "optimizer")}
        unfinished = self.folder / f"{CHECKPOINT_FILE}.part"
        torch.save(
            state | {"plan": self.plan.model_dump(mode="json"), "done": (self.rounds_done, self.steps_done, self.best)},
            unfinished,
        )
        unfinished.replace(self.folder / CHECKPOINT_FILE)

    def _resume(self) -> None:
        state = torch.load(self.folder / CHECKPOINT_FILE, map_location=self.device)
        asked = self.plan.model_dump(mode="json")
        changed = [name for name, value in asked.items() if state["plan"].get(name) != value]
        if changed := changed + ["schema"] * (Schema.load(self.folder) != self.schema):
            raise ModelError(
                f"{self.folder} holds a run with another {', '.join(changed)}: repeat its options to resume it, "
                "or choose another folder"
            )
        for name in ("network", "average", "optimizer"):
            getattr(self, name).load_state_dict(state[name])
        self.rounds_done, self.steps_done, self.best = state["done"]
