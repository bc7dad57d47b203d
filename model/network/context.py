"""The trained top of the encoder: BERT's features, narrowed and read in both directions within each window."""

from typing import cast

import torch
from torch import Tensor, nn

from model.network.batch import Batch, Sweep
from model.network.graph import Graph, rounded

_LAYERS = 2
_TOKEN_DROPOUT = 0.03
_SKIP = 0.3
"""The skip connection is damped, or a token's own vector drowns its context."""
_GATES_IN_ONNX = [0, 3, 1, 2]


class ContextEncoder(nn.Module):
    """Features that `narrow` has taken to [tokens, width] -> states [tokens, width].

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

    def forward(self, narrowed: Tensor, batch: Batch) -> Tensor:
        states = self.norms[0](
            self.token_dropout(narrowed) + self.gap(batch.gaps) + self.in_title(batch.in_title.long())
        )
        for layer in range(_LAYERS):
            dropped = self.dropout(states)
            directions = zip((self.rightward[layer], self.leftward[layer]), batch.sweeps, strict=True)
            read = torch.cat([_read(lstm, dropped, sweep) for lstm, sweep in directions], dim=-1)
            states = self.norms[layer + 1](_SKIP * states + read)
        return self.dropout(states)  # type: ignore[no-any-return]

    def draw(self, graph: Graph, narrowed: str, gaps: str, in_title: str) -> str:
        """The same as `forward`, for one window."""
        placed = graph.op(
            "Add", graph.op("Gather", self.gap.weight, gaps), graph.op("Gather", self.in_title.weight, in_title)
        )
        first, *later = cast(list[nn.LayerNorm], self.norms)
        states = graph.norm(graph.op("Add", narrowed, placed), first)
        for norm, *lstms in zip(later, self.rightward, self.leftward, strict=True):
            skipped = graph.op("Mul", states, torch.tensor(_SKIP))
            states = graph.norm(graph.op("Add", skipped, _draw_both_ways(graph, states, lstms)), norm)
        return states


def _read(lstm: nn.Module, states: Tensor, sweep: Sweep) -> Tensor:
    outputs = [lstm(nn.functional.embedding(tokens, states))[0].flatten(0, 1) for tokens in sweep.groups]
    return torch.cat(outputs).index_select(0, sweep.places)


def _draw_both_ways(graph: Graph, states: str, lstms: list[nn.Module]) -> str:
    def of_both(name: str) -> Tensor:
        gates = torch.stack([lstm.get_parameter(f"{name}_l0").detach() for lstm in lstms])
        return torch.unflatten(gates, 1, (4, -1))[:, _GATES_IN_ONNX].flatten(1, 2)

    inward, recurrent = of_both("weight_ih"), of_both("weight_hh")
    biases = torch.cat([of_both("bias_ih"), of_both("bias_hh")], dim=1)
    steps = graph.op("Unsqueeze", states, torch.tensor([1]))
    shape = {"direction": "bidirectional", "hidden_size": recurrent.shape[2]}
    if not graph.int8:
        return graph.op("Flatten", graph.op("LSTM", steps, inward, recurrent, biases, **shape))
    (inward, inward_scales), (recurrent, recurrent_scales) = rounded(inward.mT), rounded(recurrent.mT)
    zeros = torch.zeros_like(inward_scales).char()
    scales = inward_scales, zeros, recurrent_scales, zeros
    return graph.op(
        "Flatten", graph.op("DynamicQuantizeLSTM", steps, inward, recurrent, biases, *[""] * 4, *scales, **shape)
    )
