"""Which arguments belong together, where a notice has several events of one type."""

from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu


class Linker(Protocol):
    def __call__(self, mentions: Tensor, roles: Tensor, pairs: Tensor, is_first: Tensor) -> Tensor:
        """The logit that mention i belongs to the event that mention j anchors, for each type: [T, M, M].

        mentions [T, M, W] in the order of the text; roles [T, M, R], probabilities; pairs [M, M, pair width], how two
        mentions lie in the text; is_first [M], 1 at an entity's first mention.
        """


class MultiHeadSelection(nn.Module):
    """Bekoulis, Deleu, Demeester and Develder, 2018: `V f(U z_j + W z_i + b)` with `z = [h ; label embedding]`.

    The sigmoid lets a shared date select several anchors. Here `b` depends on the pair: on their distance, on the
    rivals that stand between them, and on whether they hold the same place in two lists (分别为).
    """

    def __init__(self, width: int, pair_width: int, roles: int) -> None:
        super().__init__()
        hidden = width // 2
        self.label = nn.Linear(roles, width, bias=False)
        self.argument = nn.Linear(2 * width, hidden)
        self.anchor = nn.Linear(2 * width, hidden, bias=False)
        self.pair = nn.Linear(pair_width, hidden, bias=False)
        self.order = nn.Linear(9, hidden, bias=False)
        self.out = nn.Sequential(nn.Linear(hidden, hidden // 2), nn.GELU(), nn.Linear(hidden // 2, 1))

    def forward(self, mentions: Tensor, roles: Tensor, pairs: Tensor, is_first: Tensor) -> Tensor:
        z = torch.cat([mentions, self.label(roles)], dim=-1)
        bias = self.pair(pairs) + 3 * self.order(self._order(roles, is_first))
        logits: Tensor = self.out(gelu(self.argument(z)[:, :, None] + self.anchor(z)[:, None] + bias))[..., 0]
        return logits

    def _order(self, roles: Tensor, is_first: Tensor) -> Tensor:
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
