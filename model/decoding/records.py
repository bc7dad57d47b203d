"""Role and link scores become records: one for each security that an event type is announced for."""

from dataclasses import dataclass

import numpy as np

from model.text.mentions import Scores
from model.thresholds import Thresholds

_LINKED = 0.5
_UNRELATED = 0.1
_INCOMPLETE = 0.65
_MATCH = 0.05
_BELONGS = 0.5


@dataclass(frozen=True)
class Record:
    anchors: list[int]
    """The entities that name its security."""
    candidates: dict[int, list[int]]
    """For each filled role, the entities that may fill it, the best first."""
    likelihood: float
    """That this security is among those which the type is announced for."""


Security = dict[int, int]
"""The entity that fills each anchor role."""


def find_records(roles: Scores, links: Scores, anchor_roles: list[int], thresholds: Thresholds) -> list[Record]:
    """roles [entities, roles] and links [entities, entities] are one type's probabilities."""
    roles = roles * (roles >= thresholds.role)
    securities = _securities(roles, (links + links.T) / 2, anchor_roles)
    likelihoods = [_likelihood(security, securities, roles, anchor_roles) for security in securities]
    kept = [index for index, p in enumerate(likelihoods) if p >= thresholds.anchor or p == max(likelihoods)]
    if not kept:
        return [Record([], _ranked(roles), 1.0)]
    belonging = np.stack([links[:, list(security.values())].mean(axis=1) for security in securities])
    records = []
    for index in sorted(kept, key=lambda index: min(securities[index].values())):
        own = securities[index]
        # A value that selects no security strongly still goes to the one that it selects most.
        belongs = belonging[index] >= np.minimum(_BELONGS, 0.9 * belonging[kept].max(axis=0))
        scores = roles * (belongs * (_UNRELATED + belonging[index]))[:, None]
        for security in securities:
            for role, entity in security.items():
                if own.get(role) == entity:
                    scores[entity, role] = 2
                elif role in own or belonging[index, entity] < _LINKED or role == anchor_roles[0]:
                    scores[entity, role] = 0
        records.append(Record(list(own.values()), _ranked(scores), likelihoods[index] if len(kept) > 1 else 1.0))
    return records


def _securities(roles: Scores, links: Scores, anchor_roles: list[int]) -> list[Security]:
    """Role by role, securities and anchors are matched one to one, the strongest link first.

    An anchor left over founds a security, unless it is linked to one. Once a surer role has told the securities
    apart, a leftover is most often a second name, so even a weak link is enough.
    """
    securities: list[Security] = []
    for role in anchor_roles:
        waiting = [entity for entity in np.argsort(-roles[:, role], kind="stable").tolist() if roles[entity, role]]
        floor = _UNRELATED if securities else _LINKED

        def link(entity: int, security: Security) -> float:
            return float(links[entity, list(security.values())].mean())

        offers = [(link(e, s) * roles[e, role], e, index) for e in waiting for index, s in enumerate(securities)]
        for strength, entity, index in sorted(offers, reverse=True):
            if entity in waiting and role not in securities[index] and strength >= _MATCH:
                securities[index][role] = entity
                waiting.remove(entity)
        for entity in waiting:
            if all(link(entity, security) < floor for security in securities):
                securities.append({role: entity})
    return securities


def _likelihood(security: Security, rivals: list[Security], roles: Scores, anchor_roles: list[int]) -> float:
    """Securities that share an event are named alike, so one that lacks the code or name of the others is doubtful."""
    likelihood = float(np.mean([roles[entity, role] for role, entity in security.items()]))
    lacking = [role for role in anchor_roles[:2] if role not in security and any(role in rival for rival in rivals)]
    return likelihood * (_INCOMPLETE if lacking else 1)


def _ranked(scores: Scores) -> dict[int, list[int]]:
    order = np.argsort(-scores, axis=0, kind="stable")
    filled = np.flatnonzero(scores.any(axis=0)).tolist()
    return {role: [entity for entity in order[:, role].tolist() if scores[entity, role]] for role in filled}
