"""Role and link scores become records: one for each security that an event type is announced for."""

from dataclasses import dataclass

import numpy as np

from model.decoding.mentions import Scores
from model.network.config import Thresholds

_LINKED = 0.5
_LINKED_ENOUGH_FOR_A_ROLE = 0.3


@dataclass(frozen=True)
class Record:
    anchors: list[int]
    """The entities that name its security."""
    candidates: dict[int, list[int]]
    """For each filled role, the entities that may fill it, the best first."""
    likelihood: float
    """That this security is among those which the type is announced for."""


def find_records(roles: Scores, links: Scores, anchor_roles: list[int], thresholds: Thresholds) -> list[Record]:
    """roles [entities, roles] and links [entities, entities] are one type's probabilities."""
    securities = _securities(roles, (links + links.T) / 2, anchor_roles, thresholds)
    if len(securities) < 2:
        anchors = securities[0] if securities else []
        # The links only break ties, which keeps a share's name from being paired with its bond's code.
        belonging = 0.9 + 0.1 * _belonging(links, anchors) if anchors else np.ones(len(roles), np.float32)
        return [Record(anchors, _candidates(roles, belonging, anchors[:1], thresholds), 1.0)]
    founders = [anchors[0] for anchors in securities]
    records = []
    for anchors in sorted(securities):
        belonging = _belonging(links, anchors)
        belonging[[founder for founder in founders if founder != anchors[0]]] = 0
        belonging[belonging < _LINKED_ENOUGH_FOR_A_ROLE] = 0
        likelihood = float(roles[anchors][:, anchor_roles].max())
        records.append(Record(anchors, _candidates(roles, belonging, anchors[:1], thresholds), likelihood))
    return records


def _securities(roles: Scores, links: Scores, anchor_roles: list[int], thresholds: Thresholds) -> list[list[int]]:
    """An anchor joins the security that it selects most strongly, or founds another where it selects none."""
    securities: list[list[int]] = []
    placed: set[int] = set()
    for role in anchor_roles:
        for entity in np.argsort(-roles[:, role], kind="stable").tolist():
            if roles[entity, role] < thresholds.role:
                break
            if entity in placed:
                continue
            placed.add(entity)
            selected = [anchors for anchors in securities if links[entity, anchors].mean() >= _LINKED]
            if len(selected) == 1:
                selected[0].append(entity)
            elif not selected and (not securities or roles[entity, role] >= thresholds.anchor):
                securities.append([entity])
    return securities


def _belonging(links: Scores, anchors: list[int]) -> Scores:
    belonging: Scores = links[:, anchors].mean(axis=1)
    belonging[anchors] = np.maximum(belonging[anchors], _LINKED)
    return belonging


def _candidates(roles: Scores, belonging: Scores, founder: list[int], thresholds: Thresholds) -> dict[int, list[int]]:
    scores = roles * (roles >= thresholds.role) * belonging[:, None]
    scores[founder] *= 100
    ranked = np.argsort(-scores, axis=0, kind="stable")
    filled = np.flatnonzero(scores.any(axis=0)).tolist()
    return {role: [entity for entity in ranked[:, role].tolist() if scores[entity, role]] for role in filled}
