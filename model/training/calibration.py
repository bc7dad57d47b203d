"""Makes confidence a probability, chooses each type's threshold, and measures how far both can be trusted."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from model.events import Extraction
from model.thresholds import Thresholds
from model.training.data import Notice
from model.training.metrics import Tally

_BINS = 10
_THRESHOLDS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)
_ERRORS_WORTH_A_MOVE = 2
"""A threshold leaves 0.5 only to save this many errors, so that no single notice sets it."""


class Trial(NamedTuple):
    """One type in one notice, that is labelled, or came into question, or both."""

    type: str
    confidence: float
    labelled: bool


def trials(notices: Sequence[Notice], results: Sequence[Extraction]) -> list[Trial]:
    found = []
    for notice, result in zip(notices, results, strict=True):
        labelled = {label.type for label in notice.events}
        for name in sorted(labelled | (result.considered.keys() - notice.unlabelled)):
            found.append(Trial(name, result.considered.get(name, 0.0), name in labelled))
    return found


def calibration_error(tried: Sequence[Trial]) -> float:
    """The expected gap between confidence and the share that is right, over ten bins of equal width."""
    bins = np.minimum([int(trial.confidence * _BINS) for trial in tried], _BINS - 1).astype(int)
    gaps = np.bincount(bins, [trial.confidence - trial.labelled for trial in tried], _BINS)
    return float(np.abs(gaps).sum() / max(1, len(tried)))


def at_threshold(tried: Sequence[Trial], types: Collection[str], threshold: float) -> Tally:
    tally = Tally()
    for trial in tried:
        if trial.type in types:
            reported = trial.confidence >= threshold
            tally.add(reported and trial.labelled, reported, trial.labelled)
    return tally


def calibrate(tried: Sequence[Trial], current: Thresholds) -> Thresholds:
    """`tried` holds confidences under `current`."""
    seen = [trial for trial in tried if trial.confidence > 0]
    logits = [current.logit(trial.confidence) for trial in seen]
    scale, shift = _platt(np.array(logits), np.array([trial.labelled for trial in seen]))
    fitted = current.model_copy(update={"scale": round(scale, 3), "shift": round(shift, 3)})
    seen = [trial._replace(confidence=fitted.confidence(logit)) for trial, logit in zip(seen, logits, strict=True)]
    types = {name: _best_threshold(seen, name) for name in sorted({trial.type for trial in seen})}
    return fitted.model_copy(update={"types": types})


def _platt(logits: np.ndarray, labelled: np.ndarray) -> tuple[float, float]:
    """Platt's logistic fit. A prior on leaving the logits as they are keeps few or separable trials in bounds."""
    inputs = np.stack([logits, np.ones_like(logits)], axis=1)
    prior = np.array([1.0, 0.0])

    def cost(weights: np.ndarray) -> float:
        margins = inputs @ weights * np.where(labelled, -1, 1)
        return float(np.logaddexp(0, margins).sum() + ((weights - prior) ** 2).sum())

    grid = [np.array([scale, shift]) for scale in np.arange(0.1, 2.01, 0.02) for shift in np.arange(-2, 2.01, 0.05)]
    scale, shift = min(grid, key=cost)
    return float(scale), float(shift)


def _best_threshold(tried: Sequence[Trial], name: str) -> float:
    def errors(threshold: float) -> int:
        tally = at_threshold(tried, {name}, threshold)
        return tally.predicted + tally.labelled - 2 * tally.right

    best = min(_THRESHOLDS, key=errors)
    return best if errors(0.5) - errors(best) >= _ERRORS_WORTH_A_MOVE else 0.5
