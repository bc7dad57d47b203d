"""Multi-head selection (Bekoulis, Deleu, Demeester and Develder, 2018). Shapes: B rows, N items, K relations."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu


class HeadSelection(nn.Module):
    """`V f(U z_j + W z_i + b)` with `z = [h ; label embedding]`. Read through a sigmoid, an item has several heads."""

    def __init__(self, width: int, labels: int, relations: int) -> None:
        super().__init__()
        self.hidden = width // 2
        self.label = nn.Linear(labels, width, bias=False)
        self.argument = nn.Linear(2 * width, self.hidden)
        self.anchor = nn.Linear(2 * width, self.hidden, bias=False)
        self.out = nn.Sequential(
            nn.Linear(self.hidden, self.hidden // 2), nn.GELU(), nn.Linear(self.hidden // 2, relations)
        )

    def select(self, states: Tensor, labels: Tensor, bias: Tensor) -> Tensor:
        """states [B, N, width], labels [B, N, labels], bias broadcast to [B, N, N, hidden] -> [B, N, N, K]: the logit
        that the column's item is a head of the row's.
        """
        z = torch.cat([states, self.label(labels)], dim=-1)
        logits: Tensor = self.out(gelu(self.argument(z)[:, :, None] + self.anchor(z)[:, None] + bias))
        return logits
