"""Which arguments belong together, where a notice has several events of one type.

Shapes: T types, M mentions in the order of the text, E entities, R roles, W the heads' width, L a linker's labels.
"""

from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, gelu

from model.network.config import LinkerName
from model.network.linkers.selection import HeadSelection
from model.network.linkers.unire import NULL, Biaffine, Table

_ORDER_TRAITS = 9


class Linker(Protocol):
    """A head that fills a table. `links` and `loss` are static, since a compiled head keeps only its forward pass."""

    def __init__(self, width: int, pair_width: int, roles: int) -> None: ...

    def __call__(self, mentions: Tensor, roles: Tensor, pairs: Tensor, is_first: Tensor) -> Tensor:
        """mentions [T, M, W]; roles [T, M, R], probabilities; pairs [M, M, pair width], how two mentions lie in the
        text; is_first [M], 1 at an entity's first mention -> logits [T, M, M, L].
        """

    @staticmethod
    def links(table: Tensor) -> Tensor:
        """[E, E, L] -> [E, E]: the logit that the row's entity belongs to the event that the column's anchors."""

    @staticmethod
    def loss(table: Tensor, belongs: Tensor, anchors: Tensor) -> Tensor:
        """table [E, E, L]; belongs and anchors [events, E], 1 where the entity is an argument, or an anchor."""


class MultiHeadSelection(HeadSelection):
    """Each argument selects its anchors. The paper's bias here depends on how the pair lies in the text."""

    def __init__(self, width: int, pair_width: int, roles: int) -> None:
        super().__init__(width, roles, relations=1)
        self.pair = nn.Linear(pair_width, self.hidden, bias=False)
        self.order = nn.Linear(_ORDER_TRAITS, self.hidden, bias=False)

    def forward(self, mentions: Tensor, roles: Tensor, pairs: Tensor, is_first: Tensor) -> Tensor:
        return self.select(mentions, roles, self.pair(pairs) + 3 * self.order(_order(roles, is_first)))

    @staticmethod
    def links(table: Tensor) -> Tensor:
        return table[..., 0]

    @staticmethod
    def loss(table: Tensor, belongs: Tensor, anchors: Tensor) -> Tensor:
        counted = (belongs.amax(0)[:, None] * anchors.amax(0)).fill_diagonal_(0)
        linked = (belongs.t() @ anchors).clamp(max=1)
        loss = binary_cross_entropy_with_logits(table[..., 0], linked, counted, reduction="sum")
        return loss / max(1, int(anchors.sum()))


_ARGUMENT, _ANCHOR, _TOGETHER = 1, 2, 3
_TABLE = Table(entities=2, undirected=(_TOGETHER,))


class UniRe(nn.Module):
    """The diagonal says whether an entity is an argument or an anchor; the other cells, whether one anchors the other.

    The biaffine layer cannot see how a pair lies in the text, so that is added, from the traits that selection has.
    """

    def __init__(self, width: int, pair_width: int, roles: int) -> None:
        super().__init__()
        hidden = width // 2
        self.label = nn.Linear(roles, width, bias=False)
        self.cells = Biaffine(2 * width, hidden, _TOGETHER + 1)
        self.pair = nn.Linear(pair_width, hidden)
        self.order = nn.Linear(_ORDER_TRAITS, hidden, bias=False)
        self.out = nn.Sequential(nn.Linear(hidden, hidden // 2), nn.GELU(), nn.Linear(hidden // 2, _TOGETHER + 1))

    def forward(self, mentions: Tensor, roles: Tensor, pairs: Tensor, is_first: Tensor) -> Tensor:
        placed = self.out(gelu(self.pair(pairs) + 3 * self.order(_order(roles, is_first))))
        logits: Tensor = self.cells(torch.cat([mentions, self.label(roles)], dim=-1)) + placed
        return logits

    @staticmethod
    def links(table: Tensor) -> Tensor:
        span_of, entities, relations = _TABLE.decode(table.detach().softmax(-1))
        together = relations[..., _TOGETHER] + torch.diag(entities != NULL)
        return together[span_of][:, span_of].logit(eps=1e-6)

    @staticmethod
    def loss(table: Tensor, belongs: Tensor, anchors: Tensor) -> Tensor:
        linked = belongs.t() @ anchors
        diagonal = _ARGUMENT * belongs.amax(0) + (_ANCHOR - _ARGUMENT) * anchors.amax(0)
        labels = (_TOGETHER * (linked + linked.t() > 0)).diagonal_scatter(diagonal.long())
        real = torch.ones_like(diagonal, dtype=torch.bool)
        return _TABLE.loss(table[None], labels[None], real[None]) * len(table) / 2


LINKERS: dict[LinkerName, type[Linker]] = {LinkerName.SELECTION: MultiHeadSelection, LinkerName.UNIRE: UniRe}


def _order(roles: Tensor, is_first: Tensor) -> Tensor:
    """[T, M, M, traits]: the rivals between two mentions, and whether they hold one place in two lists (分别为)."""
    share = roles / roles.sum(-1, keepdim=True).clamp(min=1e-3)
    # seen[t, i, j]: mentions in j's role up to i.
    seen = roles.cumsum(1) @ share.transpose(1, 2)
    ahead = seen - seen.diagonal(dim1=1, dim2=2)[:, None]
    behind = ahead.transpose(1, 2)
    distinct = (roles * is_first[:, None]).cumsum(1)
    place = (distinct * share).sum(-1)
    total = (distinct[:, -1:] * share).sum(-1)
    closeness = [
        ahead,
        ahead + 1,
        behind,
        behind + 1,
        place[:, :, None] - place[:, None],
        total[:, :, None] - total[:, None],
        (total[:, :, None] - 1).expand_as(ahead),
        (total[:, None] - 1).expand_as(ahead),
        1 - share @ share.transpose(1, 2),
    ]
    return torch.exp(-2 * torch.stack(closeness, dim=-1) ** 2)
