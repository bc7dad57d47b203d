"""What a training run is asked to do, and what it tells of each round."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from model.network.config import NetworkConfig
from model.training.metrics import Report

Track = Callable[[range, str], Iterable[int]]
"""Wraps a loop, with its name, as a progress bar does."""

_NOISE = 0.5
"""Points of F1: about two borderline events among the built-in notices."""


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    network: NetworkConfig = NetworkConfig()
    rounds: int = 100
    round_size: int = 240
    """Examples drawn for each round."""
    passes: int = 2
    """Each round's BERT features are learned from this often, which saves computing new ones."""
    batch_size: int = 16
    learning_rate: float = 1.5e-3
    pull: float = 0.0
    """The share by which each step draws a model that is trained further back towards its start."""
    validate_every: int = 10
    seed: int = 0


class Course(BaseModel):
    """A student's shape, and how long it learns."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    width: int = 192
    layers: int = 6
    sheets: int = 30
    """Of 400 passages that BERT reads."""
    feature_rounds: int = 10
    head_rounds: int = 10


@dataclass(frozen=True)
class Comparison:
    """A model before and after fine-tuning, on built-in notices and on the user's own for validation."""

    known_before: Report
    own_before: Report
    known_after: Report
    own_after: Report
    undone: float
    """The share of the tuning that was taken back."""

    @property
    def is_worse(self) -> bool:
        before, after = (report.measures["alerts"].f1 for report in (self.known_before, self.known_after))
        return after < before - _NOISE or self.own_after.merit < self.own_before.merit

    def __str__(self) -> str:
        before, after = (report.measures["alerts"] for report in (self.known_before, self.known_after))
        return (
            f"of {before.labelled} built-in alerts, {before.right} were right before and {after.right} are now, "
            f"with {before.predicted - before.right} and {after.predicted - after.right} wrong ones; "
            f"your validation F1 went from {self.own_before.merit / 2:.1f} to {self.own_after.merit / 2:.1f}"
        ) + (f", with {self.undone:.0%} of the tuning undone" if self.undone else "")


@dataclass(frozen=True)
class Progress:
    round: int
    losses: dict[str, float]
    validation: Report | None
    is_best: bool
    comparison: Comparison | None = None

    def __str__(self) -> str:
        line = f"round {self.round}: loss " + " ".join(f"{name} {x:.3f}" for name, x in sorted(self.losses.items()))
        if report := self.validation:
            line += "; validation F1 " + " ".join(f"{name} {tally.f1:.1f}" for name, tally in report.measures.items())
        line += " (best so far)" if self.is_best else ""
        return f"{line}; {self.comparison}" if self.comparison else line
