"""DLEMC as its paper states it, and the paper's two pipelines: the baselines that the extensions are measured by."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from model.network.base import NEVER, Detection, EventLogits, Network, split_detections, title_vectors
from model.network.batch import Batch
from model.network.config import NetworkConfig, Variant
from model.network.context import ContextEncoder
from model.network.heads import BEGIN, CLASSES, OUTSIDE, RARE, attend
from model.network.layout import Layout
from model.schema import Schema

_DETECTION, _TAGGING, _ROLES = range(3)
_GAMMA = 0.9


class PaperDlemc(Network):
    """Detection `sigmoid(W h_j)`, tags `softmax(W [h_i ; t])`, roles `softmax(W V)`; one event a type.

    In a pipeline each step has an encoder and type vectors of its own, so that no step learns from another's loss.
    """

    HEADS = ("detector", "tagger", "classifier")
    knows_no_role = False

    def __init__(self, config: NetworkConfig, schema: Schema, feature_width: int) -> None:
        super().__init__()
        self.width = config.width
        self.steps = 1 if config.variant is Variant.DLEMC else 3
        self.conditioned = config.variant is not Variant.BERT_P
        self.encoders = nn.ModuleList(
            ContextEncoder(feature_width, config.width, config.dropout) for _ in range(self.steps)
        )
        self.type_vectors = nn.Embedding(len(schema.types), self.steps * config.width)
        self.detector = nn.Linear(config.width, len(schema.types))
        self.tagger = nn.Linear(2 * config.width, 1 + 2 * CLASSES)
        self.classifier = nn.Linear(config.width, len(schema.roles))
        nn.init.constant_(self.detector.bias, RARE)
        nn.init.constant_(self.tagger.bias[1:], RARE)

    def _of_step(self, vectors: Tensor, step: int) -> Tensor:
        return vectors.narrow(-1, step % self.steps * self.width, self.width)

    @property
    def contexts(self) -> list[ContextEncoder]:
        return cast(list[ContextEncoder], list(self.encoders))

    def detect(self, batch: Batch, states: Tensor) -> list[Detection]:
        detecting = self._of_step(states, _DETECTION)
        # Under an LSTM the mark sees its window from one side only, so the window's vector is pooled into it.
        into_mark = batch.window_start[:, None].expand_as(detecting)
        windows = detecting.scatter_reduce(0, into_mark, detecting, "amax")
        return split_detections(batch, states, title_vectors(states, batch), self.detector(windows)[batch.window_start])

    def tag(self, detection: Detection, types: Tensor) -> Tensor:
        states = self._of_step(detection.states, _TAGGING).expand(len(types), -1, -1)
        vectors = self._of_step(self.type_vectors(types), _TAGGING)[:, None].expand_as(states) * self.conditioned
        spans = self.tagger(torch.cat([states, vectors], dim=-1)).softmax(-1)[..., 1:].unflatten(-1, (CLASSES, 2))
        return torch.cat([1 - spans.sum(-1, keepdim=True), spans], dim=-1).clamp(min=1e-7).log()

    def judge(self, detection: Detection, types: Tensor, layout: Layout, floors: Tensor | None = None) -> EventLogits:
        states = self._of_step(detection.states, _ROLES)
        means = layout.means(states)
        read = means.expand(len(types), -1, -1)
        if self.conditioned:
            queries = (self._of_step(self.type_vectors(types), _ROLES)[:, None] + means) / 2
            read = attend(states, queries / self.width**0.5, layout.same_window)
        roles = self.classifier(read).softmax(-1).logit(eps=1e-6)
        if not self.training:
            # Every span that is tagged for a type takes its likeliest role.
            tags = self.tag(detection, types)[:, layout.first_token, layout.entity_class]
            chosen = (roles == roles.amax(-1, keepdim=True)) & (tags[..., BEGIN] > tags[..., OUTSIDE])[..., None]
            roles = torch.where(chosen, roles.sigmoid(), NEVER)
        windows = detection.logits[:, types].t().softmax(-1) @ detection.states
        directions = normalize(layout.best(means, 0), dim=-1).detach()
        return EventLogits(
            announced=detection.logits[:, types].amax(0),
            master=torch.cosine_similarity(windows, detection.title[None]).detach(),
            roles=layout.best(roles, 1),
            links=roles.new_full((len(types), layout.entities, layout.entities), -NEVER),
            similarity=100 * (directions @ directions.t() - _GAMMA),
        )
