"""STHN (Chen, Li and Kong, CCL 2020): a Star-Transformer with highways, whose cost is linear in the length.

Shapes: B rows, N words a row, C characters a word, D the width, H heads.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, relu, scaled_dot_product_attention

_FAR = -1e4


class CharacterSummary(nn.Module):
    """One vector for a word's characters, weighted by self-attention: `softmax(w · tanh(W c)) c`."""

    def __init__(self, characters: nn.Module, longest_word: int, width: int) -> None:
        """`characters` turns ids into vectors of `width`."""
        super().__init__()
        self.characters = characters
        self.places = nn.Parameter(torch.randn(longest_word, width) / 2 + 1)
        self.weigh = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1))

    def forward(self, characters: Tensor) -> Tensor:
        """characters [B, N, C], 0 where the word has ended -> [B, N, width]."""
        vectors = self.characters(characters) * self.places
        weights = self.weigh(vectors).masked_fill(characters[..., None] == 0, _FAR).softmax(2)
        return (weights * vectors).sum(2)  # type: ignore[no-any-return]


class Highway(nn.Module):
    """`(1 - g) h + g (W₂ h + b₂)`, with `g = sigmoid(W₁ h + b₁)`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.both = nn.Linear(width, 2 * width)

    def forward(self, states: Tensor) -> Tensor:
        gate, changed = self.both(states).chunk(2, dim=-1)
        return torch.lerp(states, changed, gate.sigmoid())


class StarLayer(nn.Module):
    """Each word attends to its two neighbours, itself, its embedding and the relay; then the relay attends to all."""

    def __init__(self, width: int, heads: int, dropout: float, *, highway: bool) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.keys_values = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.merge, self.norm = nn.Linear(width, width), nn.LayerNorm(width)
        self.highway = Highway(width) if highway else None
        self.relay_query, self.relay_keys_values = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.relay_merge, self.relay_norm = nn.Linear(width, width), nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, embedded: Tensor, relay: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """states and embedded [B, N, D], zero at padding; relay [B, 1, D]; real [B, N] -> new states and relay."""
        ring = self.keys_values(pad(states, (0, 0, 1, 1)))
        seen = [ring[:, :-2], ring[:, 1:-1], ring[:, 2:], self.keys_values(embedded), self.keys_values(relay)]
        keys, values = zip(*(part.unflatten(-1, (2, self.heads, -1)).unbind(2) for part in seen), strict=True)
        query = self.query(states).unflatten(-1, (self.heads, -1))
        weights = (torch.stack([(query * key).sum(-1) for key in keys]) / query.shape[-1] ** 0.5).softmax(0)
        attended = weights[0, ..., None] * values[0]
        for weight, value in zip(weights[1:], values[1:], strict=True):
            attended = attended.addcmul(weight[..., None], value)
        attended = self.dropout(relu(self.merge(attended.flatten(2))))
        states = self.norm(attended + self.highway(states) if self.highway else attended) * real[..., None]
        return states, self._gather(relay, states, real)

    def _gather(self, relay: Tensor, states: Tensor, real: Tensor) -> Tensor:
        both = self.relay_keys_values(torch.cat([relay, states], dim=1))
        keys, values = both.unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query = self.relay_query(relay).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        attended = scaled_dot_product_attention(query, keys, values, pad(real, (1, 0), value=True)[:, None, None])
        return self.relay_norm(relu(self.relay_merge(attended.transpose(1, 2).flatten(2))))  # type: ignore[no-any-return]


class Sthn(nn.Module):
    """`words` and `summary` each give half of the width. Without `highway` it is the plain Star-Transformer."""

    def __init__(
        self,
        words: nn.Module,
        summary: CharacterSummary,
        width: int,
        heads: int,
        layers: int,
        dropout: float,
        *,
        highway: bool = True,
    ) -> None:
        super().__init__()
        self.words, self.summary = words, summary
        self.word_dropout = nn.Dropout1d(2 * dropout)
        self.norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(StarLayer(width, heads, dropout, highway=highway) for _ in range(layers))

    def forward(self, words: Tensor, characters: Tensor, real: Tensor) -> Tensor:
        """words [B, N], characters [B, N, C], real [B, N] -> [B, N, D]. Padding changes no real word's state."""
        joined = torch.cat([self.word_dropout(self.words(words)), self.summary(characters)], dim=-1)
        states = embedded = self.norm(joined) * real[..., None]
        relay = embedded.sum(1, keepdim=True) / real.sum(1)[:, None, None]
        for layer in self.layers:
            states, relay = layer(states, embedded, relay, real)
        return states  # type: ignore[no-any-return]
