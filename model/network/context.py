"""The trained top of the encoder: BERT's features, narrowed and read in both directions within each window."""

import torch
from torch import Tensor, nn

from model.network.batch import Batch

_LAYERS = 2
_TOKEN_DROPOUT = 0.03


class ContextEncoder(nn.Module):
    """features [tokens, feature width] -> states [tokens, width].

    Each direction is an LSTM of its own over rows padded at the end, so that padding never reaches a real token and a
    window's states do not depend on the rest of the batch.
    """

    def __init__(self, feature_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.narrow = nn.Linear(feature_width, width)
        self.gap = nn.Embedding(3, width)
        self.in_title = nn.Embedding(2, width)
        nn.init.normal_(self.gap.weight, std=0.1)
        nn.init.normal_(self.in_title.weight, std=0.1)
        self.rightward = nn.ModuleList(nn.LSTM(width, width // 2, batch_first=True) for _ in range(_LAYERS))
        self.leftward = nn.ModuleList(nn.LSTM(width, width // 2, batch_first=True) for _ in range(_LAYERS))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(_LAYERS + 1))
        self.dropout = nn.Dropout(dropout)
        self.token_dropout = nn.Dropout1d(_TOKEN_DROPOUT)
        for name, bias in self.named_parameters():
            if "bias_hh" in name:
                # Open forget gates: a 若 or 已于 governs a clause of dozens of characters.
                nn.init.uniform_(bias.data[width // 2 : width], 0, 3)

    def forward(self, features: Tensor, batch: Batch) -> Tensor:
        states = self.token_dropout(self.narrow(features)) + self.gap(batch.gaps) + self.in_title(batch.in_title.long())
        states = self.norms[0](states)
        for layer in range(_LAYERS):
            dropped = self.dropout(states)
            rightward = _sweep(self.rightward[layer], dropped, [(g.forward, g.real) for g in batch.groups])
            leftward = _sweep(self.leftward[layer], dropped, [(g.backward, g.real) for g in batch.groups])
            # The skip connection is damped, or a token's own vector drowns its context.
            states = self.norms[layer + 1](0.3 * states + torch.cat([rightward, leftward], dim=-1))
        return self.dropout(states)  # type: ignore[no-any-return]


def _sweep(lstm: nn.Module, states: Tensor, groups: list[tuple[Tensor, Tensor]]) -> Tensor:
    outputs = [lstm(nn.functional.embedding(rows, states))[0][real] for rows, real in groups]
    order = torch.cat([rows[real] for rows, real in groups])
    return torch.cat(outputs).index_select(0, order.argsort())
