"""Runs the network's later steps on a passage in which it has detected something."""

from contextlib import AbstractContextManager

import torch
from torch import Tensor

from model.decoding.events import NetworkOutput
from model.errors import DocumentRefused
from model.network.base import Detection, Network
from model.network.layout import Layout
from model.runtime.reading import WORTH_A_LOOK
from model.schema import Schema
from model.text.mentions import Scores, group_entities, is_cut, tagged_mentions
from model.text.passage import Passage
from model.thresholds import Thresholds


def scores(tensor: Tensor) -> Scores:
    return tensor.detach().float().cpu().numpy()


def unoptimised() -> AbstractContextManager[None]:
    """TorchScript's optimising executor recompiles for each new shape, and no two documents have the same one."""
    return torch.jit.optimized_execution(False)  # type: ignore[attr-defined]


def require_numbers(passage: Passage, *tensors: Tensor) -> None:
    """A NaN fails every comparison, and so would pass for "no event"."""
    if any(tensor.isnan().any() for tensor in tensors):
        raise DocumentRefused(passage.document, "the network's output is not a number (NaN)")


@torch.inference_mode()
def examine(
    network: Network, detection: Detection, schema: Schema, thresholds: Thresholds | None = None
) -> NetworkOutput | None:
    """None where no type is worth a look, as for nearly every announcement. With `thresholds`, a type that falls
    well short of its own gets no links.
    """
    passage = detection.passage
    require_numbers(passage, detection.logits)
    types = (detection.logits.amax(0) > WORTH_A_LOOK).nonzero()[:, 0]
    if not len(types):
        return None
    tags = network.tag(detection, types)
    require_numbers(passage, tags)
    mentions = tagged_mentions(scores(tags.exp()), passage)
    entities, calendar = group_entities(mentions, passage)
    names = [schema.type_names[index] for index in types.tolist()]
    floors = tags.new_tensor([thresholds.logit_of_type(name) - 1 for name in names]) if thresholds else None
    judged = network.judge(detection, types, Layout(passage, entities, types.device), floors)
    require_numbers(passage, judged.announced, judged.master, judged.roles, judged.links, judged.similarity)
    return NetworkOutput(
        is_cut=is_cut(mentions, entities),
        passage=passage,
        types=names,
        entities=entities,
        calendar=calendar,
        announcing=scores(detection.logits[:, types].t().sigmoid()),
        announced=scores(judged.announced),
        master=scores(judged.master),
        roles=scores(judged.roles.sigmoid()),
        links=scores(judged.links.sigmoid()),
        similarity=scores(judged.similarity.sigmoid()),
    )
