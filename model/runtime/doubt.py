"""When a quicker encoder's reading is too close to call, so that a more exact one reads the passage again."""

import re
from collections.abc import Collection
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from model.decoding.events import NetworkOutput, possible_roles
from model.market.securities import read_code
from model.schema import Schema, ValueKind
from model.text.mentions import Scores
from model.thresholds import Thresholds

_NEAR = 0.25
_TYPE_MARGIN, _ROLE_MARGIN, _LINK_MARGIN, _MASTER_MARGIN = 2.0, 1.0, 0.5, 0.7
"""In logits."""
_MAY_MATTER = 0.04
_LONGEST_USUAL_CODE = 6
_DAY = re.compile(r"月[\d一二三四五六七八九十]{1,3}[日号]")
_MOMENTS = (ValueKind.DATE, ValueKind.TIME, ValueKind.DATETIME, ValueKind.DURATION)


def is_near_miss(output: NetworkOutput, thresholds: Thresholds, watched: Collection[str]) -> bool:
    """Whether rounding to int8 may be what kept a watched type below its threshold."""
    return any(
        0 < thresholds.of_type(name) - thresholds.confidence(logit) < _NEAR
        for name, logit in zip(output.types, output.announced.tolist(), strict=True)
        if name in watched
    )


def is_unsure(output: NetworkOutput, thresholds: Thresholds, schema: Schema, watched: Collection[str]) -> bool:
    """Whether the student may have any type wrong, or a watched event's security or moment."""
    leads = output.announced - [thresholds.logit_of_type(name) for name in output.types]
    kept = np.flatnonzero(leads > 0).tolist()
    if (abs(leads) < _TYPE_MARGIN).any() or (np.diff(np.sort(output.master[kept]))[-1:] < _MASTER_MARGIN).any():
        return True
    if kept and output.is_cut:
        return True
    return any(_has_unsure_argument(output, t, thresholds, schema) for t in kept if output.types[t] in watched)


def windows_that_matter(output: NetworkOutput) -> list[int]:
    """Those that may announce something or hold an argument. Of the others, the student's reading is good enough."""
    passage = output.passage
    arguments = np.flatnonzero(output.roles.max(axis=(0, 2), initial=0) > _MAY_MATTER).tolist()
    tokens = np.flatnonzero(output.announcing.max(axis=0) > _MAY_MATTER).tolist()
    tokens += [mention.start for index in arguments for mention in output.entities[index].read]
    return sorted({0, *(np.searchsorted(passage.window_starts, tokens, side="right") - 1).tolist()})


def _has_unsure_argument(output: NetworkOutput, t: int, thresholds: Thresholds, schema: Schema) -> bool:
    roles = possible_roles(output, t, schema)
    anchors = roles[:, [schema.role_names.index(name) for name in schema.types[output.types[t]].anchors]]
    moments = roles[:, [role.kind in _MOMENTS for role in schema.roles.values()]]
    deciding = np.concatenate([anchors, moments], axis=1)
    if _is_near(deciding, thresholds.role, _ROLE_MARGIN) or _is_odd(output, roles >= thresholds.role, schema):
        return True
    is_anchor = anchors >= thresholds.role
    if not (is_anchor.sum(axis=0) > 1).any():
        return False
    links = np.where(np.eye(len(roles), dtype=bool), 0, output.links[t])
    return _is_near(links[(deciding >= thresholds.role).any(axis=1)][:, is_anchor.any(axis=1)], 0.5, _LINK_MARGIN)


def _is_odd(output: NetworkOutput, fills: NDArray[np.bool_], schema: Schema) -> bool:
    """However sure the student is: an unusual code, such as 20270309, or no day in a text that names one."""

    def texts(kind: ValueKind) -> list[str]:
        of_kind = fills[:, [role.kind is kind for role in schema.roles.values()]].any(axis=1)
        return [entity.text for entity in compress(output.entities, of_kind)]

    securities = (read_code(text, in_text=True) for text in texts(ValueKind.CODE))
    if not all(security and len(security.code) <= _LONGEST_USUAL_CODE for security in securities):
        return True
    return not texts(ValueKind.DATE) and bool(_DAY.search(output.passage.text))


def _is_near(chances: Scores, threshold: float, margin: float) -> bool:
    odds = threshold / (1 - threshold) * np.exp([-margin, margin])
    lowest, highest = odds / (1 + odds)
    return bool(((chances > lowest) & (chances < highest)).any())
