"""UniRE (Wang et al., ACL 2021): entities are squares on the diagonal of one table, and relations its rectangles.

Shapes: B tables, N items, S spans, L labels.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot, pad

NULL = 0
SPLIT_DISTANCE = 1.4


class Biaffine(nn.Module):
    def __init__(self, width: int, hidden: int, labels: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.head = nn.Sequential(nn.Linear(width, hidden), nn.GELU(), nn.Dropout(dropout))
        self.tail = nn.Sequential(nn.Linear(width, hidden), nn.GELU(), nn.Dropout(dropout))
        self.weight = nn.Parameter(torch.zeros(labels, hidden + 1, hidden + 1))

    def forward(self, states: Tensor) -> Tensor:
        """[B, N, width] -> logits [B, N, N, L]. A constant 1 on each side gives the linear terms and the bias."""
        heads, tails = pad(self.head(states), [0, 1], value=1.0), pad(self.tail(states), [0, 1], value=1.0)
        return torch.einsum("bilg,bjg->bijl", torch.einsum("bih,lhg->bilg", heads, self.weight), tails)


class Decoded(NamedTuple):
    span_of: Tensor
    """[N]"""
    entities: Tensor
    """[S]: each span's label."""
    relations: Tensor
    """[S, S, L]: each rectangle's distribution over null and the relations; null unless both spans are entities."""


@dataclass(frozen=True)
class Table:
    """Label 0 is null, the next `entities` are entity types, and the rest relations."""

    entities: int
    undirected: tuple[int, ...] = ()

    @property
    def _symmetric(self) -> list[int]:
        return [*range(1, 1 + self.entities), *self.undirected]

    def loss(self, logits: Tensor, labels: Tensor, real: Tensor) -> Tensor:
        """Cells, symmetry and implication. logits [B, N, N, L], labels [B, N, N], real [B, N]."""
        cells = real[:, :, None] & real[:, None]
        chances = logits.softmax(-1) * cells[..., None]
        symmetric = chances[..., self._symmetric]
        asymmetry = (symmetric - symmetric.transpose(1, 2)).abs().sum(-1)[cells].mean()
        related = chances[..., 1 + self.entities :].amax(-1)
        entity = chances[..., 1 : 1 + self.entities].amax(-1).diagonal(dim1=1, dim2=2)
        unfounded = (related.amax(1).maximum(related.amax(2)) - entity).relu()[real].mean()
        return cross_entropy(logits[cells], labels[cells]) + asymmetry + unfounded

    def decode(self, chances: Tensor, split_distance: float = SPLIT_DISTANCE) -> Decoded:
        """chances [N, N, L]. Splits where adjacent rows and columns differ, types squares, then rectangles."""
        chances = chances.clone()
        symmetric = chances[..., self._symmetric]
        chances[..., self._symmetric] = (symmetric + symmetric.transpose(0, 1)) / 2
        rows, columns = (
            table.flatten(1).diff(dim=0).square().sum(1).sqrt() for table in (chances, chances.transpose(0, 1))
        )
        span_of = pad((rows + columns) / 2 > split_distance, (1, 0)).cumsum(0)
        shares = one_hot(span_of).to(chances.dtype)
        shares = shares / shares.sum(0)
        means = torch.einsum("is,ijl,jt->stl", shares, chances, shares)
        entities = means.diagonal()[: 1 + self.entities].argmax(0)
        means[..., 1 : 1 + self.entities] = 0
        means[..., 1:] *= ((entities != NULL)[:, None] & (entities != NULL)).fill_diagonal_(False)[..., None]
        means[..., NULL] += 1e-9
        return Decoded(span_of, entities, means / means.sum(-1, keepdim=True))
