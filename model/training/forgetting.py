"""Keeps fine-tuning from making a model worse at what it could do before."""

import copy
from functools import cached_property

from model.network.base import Network
from model.training.exam import Exam
from model.training.inheritance import Inheritance
from model.training.metrics import Report
from model.training.plan import Comparison

_SHARES_UNDONE = (0.0, 0.2, 0.4, 0.6)


class Guard:
    """`known` holds notices that the `first` network handles without having learned from them."""

    def __init__(self, first: Network, inheritance: Inheritance, known: Exam, validation: Exam) -> None:
        self._first, self._inheritance, self._known, self._validation = first, inheritance, known, validation

    def review(self, tuned: Network) -> tuple[Network, Comparison]:
        """Undoes as little of the tuning as it takes, by blending the weights (Wortsman et al., CVPR 2022).

        The comparison says whether that was enough.
        """
        for share in _SHARES_UNDONE:
            blend = copy.deepcopy(tuned)
            self._inheritance.pull_back(blend, share)
            comparison = Comparison(*self._before, self._known.score(blend), self._validation.score(blend), share)
            if not comparison.is_worse:
                break
        return blend, comparison

    @cached_property
    def _before(self) -> tuple[Report, Report]:
        return self._known.score(self._first), self._validation.score(self._first)
