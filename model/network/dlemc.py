"""DLEMC as this project runs it. docs/model.md sets it beside the paper's."""

import torch
from torch import Tensor, nn

from model.network.base import NEVER, Detection, EventLogits, Network, split_detections, title_vectors
from model.network.batch import Batch
from model.network.config import NetworkConfig
from model.network.context import ContextEncoder
from model.network.heads import Detector, EventJudge, RoleClassifier, Similarity, Tagger
from model.network.layout import PAIR_TRAITS, TRAITS, Layout
from model.network.linkers import LINKERS
from model.schema import Schema

_PAIR_WIDTH = 32


class Dlemc(Network):
    HEADS = ("detector", "tagger", "classifier", "event_judge", "linker", "similarity")

    def __init__(self, config: NetworkConfig, schema: Schema, feature_width: int) -> None:
        super().__init__()
        width, hidden, types, roles = config.width, config.head_width, len(schema.types), len(schema.roles)
        self.encoder = ContextEncoder(feature_width, width, config.dropout)
        self.type_vectors = nn.Embedding(types, width)
        self.announcement = nn.Linear(2 * width, width)
        self.span = nn.Linear(3 * width, hidden)
        self.namesakes = nn.Linear(hidden, hidden)
        self.traits = nn.Embedding(TRAITS, hidden)
        self.pair_traits = nn.EmbeddingBag(PAIR_TRAITS, _PAIR_WIDTH, mode="sum")
        nn.init.normal_(self.traits.weight, std=0.3)
        nn.init.normal_(self.pair_traits.weight, std=0.4)
        self.detector = Detector(width, types)
        self.tagger = Tagger(width, hidden)
        self.classifier = RoleClassifier(width, hidden, _PAIR_WIDTH, roles, config.dropout)
        self.event_judge = EventJudge(width, hidden, types)
        self.linking = LINKERS[config.linker]
        self.linker = self.linking(hidden, _PAIR_WIDTH, roles)
        self.similarity = Similarity(hidden)

    @property
    def contexts(self) -> list[ContextEncoder]:
        return [self.encoder]

    def detect(self, batch: Batch, states: Tensor) -> list[Detection]:
        titles = title_vectors(states, batch)
        return split_detections(batch, states, titles, self.detector(states, titles, batch.passage_of))

    def tag(self, detection: Detection, types: Tensor) -> Tensor:
        return self.tagger(detection.states, self._events(detection, types))  # type: ignore[no-any-return]

    def judge(self, detection: Detection, types: Tensor, layout: Layout, floors: Tensor | None = None) -> EventLogits:
        states = detection.states
        means = layout.means(states)
        mentions = self.span(torch.cat([states[layout.first_token], states[layout.last_token], means], dim=-1))
        mentions = mentions + self.traits(layout.traits).sum(1)
        mentions = mentions + self.namesakes(layout.best(mentions, 0))[layout.entity]
        pairs = self.pair_traits(layout.pair_traits.flatten(0, 1)).view(len(mentions), len(mentions), _PAIR_WIDTH)
        announcing = detection.logits.detach().sigmoid()[:, types]
        nearby = (announcing.t()[:, None] * layout.same_sentence).amax(-1)
        announcing = torch.stack([layout.means(announcing).t(), nearby], dim=-1)
        events = self._events(detection, types)
        roles, read, events = self.classifier(states, events, means, mentions, announcing, layout.same_window, pairs)
        announced, master = self.event_judge(events, detection.title, *_peaks(detection), types).unbind(-1)
        links, table = roles.new_full((len(types), layout.entities, layout.entities), NEVER), None
        linked = slice(None) if floors is None else announced > floors
        if layout.entities and len(chances := roles.detach().sigmoid()[linked]):
            table = layout.best(layout.best(self.linker(read[linked], chances, pairs, layout.is_first), 1), 2)
            links[linked] = torch.stack([self.linking.links(of_type) for of_type in table])
        similarity = self.similarity(layout.best(read.mean(0), 0), layout.overlap)
        return EventLogits(announced, master, layout.best(roles, 1), links, similarity, table)

    def _events(self, detection: Detection, types: Tensor) -> Tensor:
        """[T, D]: each type's vector, with the title and the words that announce it."""
        words = (detection.logits.detach()[:, types].t() / 2).softmax(-1) @ detection.states
        told = self.announcement(torch.cat([words, detection.title.expand_as(words)], dim=-1))
        return self.type_vectors(types) + told  # type: ignore[no-any-return]


def _peaks(detection: Detection) -> tuple[Tensor, Tensor]:
    """Each type's best logit in the title and in the body, and how far in it is first announced: both [2, types]."""
    peaks, places = [], []
    for logits in detection.logits.tensor_split([detection.passage.title_end]):
        logits = nn.functional.pad(logits, (0, 0, 0, 1), value=NEVER)
        peaks.append(logits.amax(0))
        near_peak = logits > (peaks[-1] - 2).clamp(max=1)
        places.append(near_peak.float().argmax(0) / len(logits))
    return torch.stack(peaks), torch.stack(places)
