"""A trained model's weights in a network that may have more types and roles."""

from pathlib import Path

import torch
from torch import Tensor

from model.network.base import Network
from model.network.heads import RARE
from model.runtime.folder import load_weights

_JUDGE = "event_judge.rest.0.weight"


class Inheritance:
    """Loads the weights. New outputs start switched off, so that at first the network finds what the old one found."""

    def __init__(self, network: Network, weights: dict[str, Tensor], folder: Path) -> None:
        self._start: dict[str, tuple[Tensor, Tensor]] = {}
        """Each parameter's first value, and 1 where that was inherited."""
        for name, fresh in network.named_parameters():
            old = weights[name].to(fresh)
            first, inherited = fresh.detach().clone(), torch.zeros_like(fresh)
            if old.shape == fresh.shape or name.startswith("encoder"):
                self._start[name] = old, torch.ones_like(old)
                continue
            if not name.startswith("type_vectors"):
                first.fill_(RARE if name.endswith("bias") else 0)
            place = _judge_columns(old, fresh) if name == _JUDGE else tuple(slice(size) for size in old.shape)
            first[place], inherited[place] = old, 1
            self._start[name] = first, inherited
        load_weights(network, {name: first for name, (first, _) in self._start.items()}, folder)

    @torch.no_grad()
    def pull_back(self, network: Network, share: float) -> None:
        """Moves what was inherited towards where it began, so that only a steady gradient changes it."""
        for name, parameter in network.named_parameters():
            first, inherited = self._start[name]
            parameter.lerp_(first, share * inherited)


def _judge_columns(old: Tensor, fresh: Tensor) -> tuple[slice, list[int]]:
    """The judge reads the event, each type's peak in the title, each type's in the body, and five figures more."""
    hidden, columns = old.shape
    types, added = (columns - hidden - 5) // 2, (fresh.shape[1] - columns) // 2
    shifts = [0] * (hidden + types) + [added] * types + [2 * added] * 5
    return slice(None), [column + shift for column, shift in enumerate(shifts)]
