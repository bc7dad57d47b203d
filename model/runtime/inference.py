"""Runs the network's later steps on a passage in which it has detected something."""

import torch
from torch import Tensor

from model.decoding.events import NetworkOutput
from model.network.base import Detection, Network
from model.network.layout import Layout
from model.schema import Schema
from model.text.mentions import Scores, group_entities, tagged_mentions

WORTH_A_LOOK = -3.0
"""The detector's logit from which a type's arguments are sought, and the type is judged with them."""


def scores(tensor: Tensor) -> Scores:
    return tensor.detach().float().cpu().numpy()


@torch.no_grad()
def examine(network: Network, detection: Detection, schema: Schema) -> NetworkOutput | None:
    """None where no type is worth a look, as for nearly every announcement."""
    types = (detection.logits.amax(0) > WORTH_A_LOOK).nonzero()[:, 0]
    if not len(types):
        return None
    passage = detection.passage
    entities, calendar = group_entities(tagged_mentions(scores(network.tag(detection, types).exp()), passage), passage)
    judged = network.judge(detection, types, Layout(passage, entities, types.device))
    return NetworkOutput(
        passage=passage,
        types=[schema.type_names[index] for index in types.tolist()],
        entities=entities,
        calendar=calendar,
        announcing=scores(detection.logits[:, types].t().sigmoid()),
        announced=scores(judged.announced),
        master=scores(judged.master),
        roles=scores(judged.roles.sigmoid()),
        links=scores(judged.links.sigmoid()),
        similarity=scores(judged.similarity.sigmoid()),
    )
