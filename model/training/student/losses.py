"""How far the heads' outputs on the student's states are from those on BERT's."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, kl_div

from model.network.base import Detection, Network
from model.network.layout import Layout
from model.runtime.inference import scores
from model.runtime.reading import WORTH_A_LOOK
from model.text.mentions import group_entities, tagged_mentions

_TEMPERATURE = 2.0
"""Above 1 a sure answer still teaches, so the student learns how sure to be. That is what tells when to hand over."""
_MOST_TYPES = 4


def disagreement(network: Network, taught: Detection, guessed: Detection) -> dict[str, Tensor]:
    """Both are judged on the same types and mentions: those that either of them finds."""
    peaks = taught.logits.amax(0), guessed.logits.amax(0)
    losses = {"detection": 0.1 * _apart(taught.logits, guessed.logits) + _apart(*peaks)}
    best, types = torch.maximum(*peaks).topk(min(_MOST_TYPES, len(peaks[0])))
    if not len(types := types[best > WORTH_A_LOOK]):
        return losses
    tags = network.tag(taught, types), network.tag(guessed, types)
    wanted, given = ((one / _TEMPERATURE).log_softmax(-1) for one in tags)
    losses["tagging"] = 0.2 * kl_div(given, wanted, reduction="sum", log_target=True)
    passage = taught.passage
    mentions = tagged_mentions(scores(tags[1].exp()), passage) | tagged_mentions(scores(tags[0].exp()), passage)
    layout = Layout(passage, group_entities(mentions, passage)[0], types.device)
    right, own = network.judge(taught, types, layout), network.judge(guessed, types, layout)
    entities = max(1, layout.entities)
    return losses | {
        "confirmation": _apart(right.announced, own.announced),
        "master": 0.3 * _apart(right.master - right.master[:, None], own.master - own.master[:, None]),
        "roles": _apart(right.roles, own.roles),
        "pairs": (_apart(right.links, own.links) + _apart(right.similarity, own.similarity)) / entities,
    }


def _apart(wanted: Tensor, given: Tensor) -> Tensor:
    """The Kullback-Leibler divergence between two sets of yes-or-no logits."""
    chances = (wanted / _TEMPERATURE).sigmoid()
    cost, least = (
        binary_cross_entropy_with_logits(x / _TEMPERATURE, chances, reduction="sum") for x in (given, wanted)
    )
    return cost - least
