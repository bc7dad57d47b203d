"""The joint loss: the sum of detection, tagging, roles, links, similarity, confirmation and master, for one example."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss
from torch.nn.functional import softplus

from model.network.base import Detection, EventLogits, Network
from model.network.heads import BEGIN, CLASSES, INSIDE, OUTSIDE
from model.network.layout import Layout
from model.runtime.inference import scores
from model.runtime.reading import WORTH_A_LOOK
from model.schema import Schema
from model.text.mentions import Entity, group_entities, tagged_mentions
from model.training.alignment import Example

_MOST_FALSE_TYPES = 2
_MOST_FALSE_MENTIONS = 30
_TAGGING_WEIGHT = 0.12
_UNKNOWN = -100


def joint_loss(network: Network, detection: Detection, example: Example, schema: Schema) -> dict[str, Tensor]:
    """The later steps also see the network's own false types and false mentions, and so learn to reject them."""
    device = detection.logits.device
    true_types = sorted(set(example.event_types))
    losses = {"detection": _detection_loss(detection, example, true_types)}
    peaks = detection.logits.detach().amax(0)
    not_false = {*true_types, *example.open_types}
    suspected = [t for t in peaks.argsort(descending=True).tolist() if peaks[t] > WORTH_A_LOOK and t not in not_false]
    type_list = true_types + suspected[:_MOST_FALSE_TYPES] * network.knows_no_role
    if not type_list:
        return losses
    types = torch.tensor(type_list, device=device)
    tags = network.tag(detection, types)
    tagged = tagged_mentions(scores(tags.exp()), example.passage) if network.knows_no_role else {}
    false = sorted(tagged.keys() - example.mentions.keys(), key=lambda mention: (-tagged[mention], mention))
    offered = {mention: tagged[mention] for mention in false[:_MOST_FALSE_MENTIONS]}
    entities, _ = group_entities(offered | dict.fromkeys(example.mentions, 1.0), example.passage)
    judged = network.judge(detection, types, Layout(example.passage, entities, device))
    if network.knows_no_role:
        announced = (torch.arange(len(types), device=device) < len(true_types)).float()
        losses["confirmation"] = 0.5 * binary_loss(judged.announced, announced, reduction="sum")
    if len(true_types) > 1 and example.master is not None:
        losses["master"] = -judged.master[: len(true_types)].log_softmax(0)[true_types.index(example.master)]
    if true_types:
        losses["tagging"] = _tagging_loss(tags, example, true_types)
    if true_types and entities:
        losses |= _argument_losses(network, judged, entities, example, schema)
    return losses


def _detection_loss(detection: Detection, example: Example, true_types: list[int]) -> Tensor:
    """No token may announce an absent type. A present type's evidence must; the rest is unlabelled, since notices
    repeat themselves, and is pressed down only lightly.
    """
    logits = detection.logits
    absent = torch.ones(logits.shape[1], dtype=torch.bool, device=logits.device)
    absent[true_types + example.open_types] = False
    loss = softplus(logits.amax(0)[absent]).sum() + softplus(logits[:, absent]).mean(0).sum()
    for t in true_types:
        evidence = torch.from_numpy(example.evidence[:, t]).to(logits.device)
        if not evidence.any():
            loss = loss + softplus(-logits[:, t].max())
            continue
        loss = loss + softplus(-logits[evidence, t].max()) + softplus(-logits[evidence, t]).mean()
        elsewhere = ~evidence
        elsewhere[: example.passage.title_end] &= len(example.passage) == example.passage.title_end
        loss = loss + softplus(logits[elsewhere, t]).sum() / len(logits)
    return loss


def _tagging_loss(tags: Tensor, example: Example, true_types: list[int]) -> Tensor:
    wanted = np.full((len(true_types), len(example.passage), CLASSES), OUTSIDE)
    # Another type's argument is left open: the role classifier is better placed to turn it down.
    for start, end, entity_class in example.mentions:
        wanted[:, start:end, entity_class] = _UNKNOWN
    for (start, end, entity_class), fills in example.mentions.items():
        for row in {true_types.index(example.event_types[event]) for event, _ in fills}:
            wanted[row, start, entity_class] = BEGIN
            wanted[row, start + 1 : end, entity_class] = INSIDE
    target = torch.from_numpy(wanted).flatten().to(tags.device)
    loss = torch.nn.functional.nll_loss(tags[: len(true_types)].flatten(0, 2), target, reduction="sum")
    return _TAGGING_WEIGHT * loss / math.sqrt(len(true_types))


def _argument_losses(
    network: Network, judged: EventLogits, entities: list[Entity], example: Example, schema: Schema
) -> dict[str, Tensor]:
    fills = torch.zeros(len(example.event_types), len(entities), len(schema.roles))
    for index, entity in enumerate(entities):
        for event, role in (fill for mention in entity.mentions for fill in example.mentions.get(mention, ())):
            fills[event, index, role] = 1
    fills = fills.to(judged.roles.device)
    true_types = sorted(set(example.event_types))
    role_loss, link_loss = fills.new_zeros(()), fills.new_zeros(())
    for row, t in enumerate(true_types):
        events = fills[[event for event, own in enumerate(example.event_types) if own == t]]
        wanted = events.amax(0)
        counted = torch.ones_like(wanted) if network.knows_no_role else wanted
        role_loss = role_loss + binary_loss(judged.roles[row], wanted, counted, reduction="sum")
        anchor_roles = [schema.role_names.index(role) for role in schema.types[schema.type_names[t]].anchors]
        if judged.table is not None:
            anchors = events[:, :, anchor_roles].sum(2).clamp(max=1)
            link_loss = link_loss + network.linking.loss(judged.table[row], events.amax(2), anchors)
    losses = {"roles": 0.6 * role_loss / math.sqrt(len(true_types))}
    if network.knows_no_role:
        # Pairs that compete for one role are the ones that fusion will be asked about.
        likely = judged.roles[: len(true_types)].detach().sigmoid()
        single = fills * fills.new_tensor([not role.multiple for role in schema.roles.values()])
        same = torch.einsum("eir,ejr->ij", single, single).clamp(max=1)
        rivalry = (likely[:, :, None] * likely[:, None]).amax((0, 3)).maximum(same).fill_diagonal_(0)
        losses["similarity"] = binary_loss(judged.similarity, same, rivalry, reduction="sum") / (4 + rivalry.sum())
        losses["links"] = link_loss
    return losses
