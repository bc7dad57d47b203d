"""The heads of DLEMC (Zhang, Song, Wang and Xu, CCL 2020), as extended here. All of them compile with TorchScript.

Shapes: N tokens, T event types in question, M mentions, R roles, D the encoder's width, W the heads' width.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize

from model.schema import EntityClass

CLASSES = len(EntityClass)
OUTSIDE, BEGIN, INSIDE = range(3)
RARE = -4.0
"""The starting bias of outputs that are mostly off."""


class Detector(nn.Module):
    """How strongly each token announces each type: `W₂ f(W₁ h + W₃ title)`. A window scores as its best token."""

    def __init__(self, width: int, types: int) -> None:
        super().__init__()
        self.token = nn.Linear(width, width)
        self.title = nn.Linear(width, width, bias=False)
        self.out = nn.Linear(width, types)
        nn.init.zeros_(self.title.weight)
        nn.init.constant_(self.out.bias, RARE)

    def forward(self, states: Tensor, titles: Tensor, passage_of: Tensor) -> Tensor:
        """states [N, D], titles [passages, D], passage_of [N] -> logits [N, types]."""
        logits: Tensor = self.out(gelu(self.token(states) + self.title(titles).index_select(0, passage_of)))
        return logits


class Tagger(nn.Module):
    """BIO tags from `W₂ f(W₁ [h ; t])`, one row of tags for each entity class, so that classes may nest."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.token = nn.Linear(width, hidden)
        self.event = nn.Linear(width, hidden, bias=False)
        self.out = nn.Linear(hidden, CLASSES * 3)
        self.out.bias.data.view(CLASSES, 3)[:, BEGIN:] = RARE

    def forward(self, states: Tensor, events: Tensor) -> Tensor:
        """states [N, D], events [T, D] -> log-probabilities [T, N, classes, 3]."""
        logits = self.out(gelu(self.token(states)[None] + self.event(events)[:, None]))
        return torch.unflatten(logits, -1, [-1, 3]).log_softmax(-1)


def attend(states: Tensor, queries: Tensor, same_window: Tensor) -> Tensor:
    """The paper's `V = softmax(H q) H`, over each mention's window.

    states [N, D], queries [T, M, D], same_window [M, N] -> [T, M, D].
    """
    return (queries @ states.t()).masked_fill(~same_window, -1e4).softmax(-1) @ states


class MentionLayer(nn.Module):
    """Self-attention among a document's mentions, biased by how each pair lies in the text."""

    def __init__(self, width: int, pair_width: int, dropout: float) -> None:
        super().__init__()
        self.heads = 4
        self.attention_norm = nn.LayerNorm(width)
        self.queries_keys_values = nn.Linear(width, 3 * width)
        self.pair_bias = nn.Linear(pair_width, self.heads)
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.dropout = dropout / 2

    def forward(self, items: Tensor, pairs: Tensor) -> Tensor:
        """items [T, M, W], pairs [M, M, pair width] -> [T, M, W]."""
        parts = self.queries_keys_values(self.attention_norm(items)).unflatten(-1, [3, self.heads, -1])
        queries, keys, values = parts.permute(2, 0, 3, 1, 4).unbind(0)
        scores = queries @ keys.transpose(-1, -2) / keys.shape[-1] ** 0.5 + 2 * self.pair_bias(pairs).permute(2, 0, 1)
        attended = self.merge((scores.softmax(-1) @ values).transpose(1, 2).flatten(2))
        items = items + torch.dropout(attended, self.dropout, self.training)
        return items + torch.dropout(self.feed_forward(items), self.dropout, self.training)


class RoleClassifier(nn.Module):
    """Reads each mention with its type, its window and the other mentions, and scores each role by a sigmoid.

    With every role off a mention has none, and one date may be both the record date and the last trading day.
    The event itself takes part as one more item, and comes out knowing its arguments.
    """

    def __init__(self, width: int, hidden: int, pair_width: int, roles: int, dropout: float) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)
        self.attended = nn.Linear(width, hidden)
        self.event = nn.Linear(width, hidden)
        self.announcing = nn.Linear(2, hidden)
        self.blend = nn.Sequential(
            nn.LayerNorm(hidden), nn.Linear(hidden, hidden), nn.GELU(), nn.Linear(hidden, hidden)
        )
        self.layers = nn.ModuleList(MentionLayer(hidden, pair_width, dropout) for _ in range(2))
        self.norm = nn.LayerNorm(hidden)
        self.out = nn.Linear(hidden, roles)
        nn.init.constant_(self.out.bias, RARE / 2)

    def forward(
        self,
        states: Tensor,
        events: Tensor,
        means: Tensor,
        mentions: Tensor,
        announcing: Tensor,
        same_window: Tensor,
        pairs: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """states [N, D], events [T, D], means [M, D], mentions [M, W], announcing [T, M, 2], same_window [M, N],
        pairs [M, M, pair width] -> role logits [T, M, R], mention states [T, M, W], event states [T, W].
        """
        queries = self.query((events[:, None] + means[None]) / 2) / states.shape[-1] ** 0.5
        event_items = self.event(events)[:, None]
        items = mentions + event_items + self.attended(attend(states, queries, same_window))
        items = torch.cat([event_items, items + self.announcing(announcing)], dim=1)
        items = items + self.blend(items)
        pairs = nn.functional.pad(pairs, [0, 0, 1, 0, 1, 0])
        for layer in self.layers:
            items = layer(items, pairs)
        items = self.norm(items)
        return self.out(items[:, 1:]), items[:, 1:], items[:, 0]


class EventJudge(nn.Module):
    """Confirms a detected type in the light of its arguments, and ranks the types for master by the title."""

    def __init__(self, width: int, hidden: int, types: int) -> None:
        super().__init__()
        self.title = nn.Linear(width, hidden)
        self.event = nn.Linear(hidden, hidden)
        self.rest = nn.Sequential(nn.Linear(hidden + 2 * types + 5, hidden), nn.GELU(), nn.Linear(hidden, 2))

    def forward(self, events: Tensor, title: Tensor, peaks: Tensor, places: Tensor, types: Tensor) -> Tensor:
        """events [T, W], title [D], peaks [2, all types] (logits in title and body), places [2, all types] (where
        those peaks stand), types [T] -> [T, 2]: the logits of being announced, and of being master.
        """
        best = peaks.amax(0)[types]
        found = peaks.detach().sigmoid()
        own = torch.cat([found[:, types], (found * places)[:, types], best.detach()[None] / 4]).t()
        scores = self.rest(torch.cat([events, found.flatten().expand(events.shape[0], -1), 2 * own], dim=-1))
        cosine = normalize(self.event(events), dim=-1) @ normalize(self.title(title), dim=-1)
        return torch.stack([scores[:, 0] + best, scores[:, 1] + 4 * cosine], dim=-1)


class Similarity(nn.Module):
    """Whether two entities name one thing: a scaled cosine of learned projections, and the characters they share."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.project = nn.Linear(hidden, hidden // 2)
        self.out = nn.Linear(2, 1)
        self.out.weight.data = torch.tensor([[1.0, 0.5]])
        nn.init.constant_(self.out.bias, -1.0)

    def forward(self, entities: Tensor, overlap: Tensor) -> Tensor:
        """entities [E, W], overlap [E, E] -> logits [E, E]."""
        directions = normalize(self.project(entities), dim=-1)
        logits: Tensor = 5 * self.out(torch.stack([directions @ directions.t(), overlap], dim=-1))[..., 0]
        return logits
