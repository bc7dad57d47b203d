"""Where a quicker encoder's reading is too close to call, so that a more exact one reads those windows again."""

import re
from collections.abc import Collection, Iterator
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from model.decoding.events import NetworkOutput, possible_roles
from model.market.securities import read_code
from model.schema import Schema, ValueKind
from model.text.mentions import Scores
from model.thresholds import Thresholds

Flags = NDArray[np.bool_]

_NEAR = 0.25
_TYPE_MARGIN, _ROLE_MARGIN, _LINK_MARGIN, _MASTER_MARGIN = 2.0, 1.0, 0.5, 0.7
"""In logits."""
_MAY_ANNOUNCE = 0.04
_LONGEST_USUAL_CODE = 6
_DAY = re.compile(r"月[\d一二三四五六七八九十]{1,3}[日号]")
_MOMENTS = (ValueKind.DATE, ValueKind.TIME, ValueKind.DATETIME, ValueKind.DURATION)


def near_misses(output: NetworkOutput, thresholds: Thresholds, watched: Collection[str]) -> list[int]:
    """All windows, if rounding to int8 may be what kept a watched type below its threshold."""
    is_near = any(
        0 < thresholds.of_type(name) - thresholds.confidence(logit) < _NEAR
        for name, logit in zip(output.types, output.announced.tolist(), strict=True)
        if name in watched
    )
    return list(range(len(output.passage.window_starts))) if is_near else []


def unsure_windows(
    output: NetworkOutput, thresholds: Thresholds, schema: Schema, watched: Collection[str]
) -> list[int]:
    """Where the student may have any type wrong, or a watched event's security or moment."""
    leads = output.announced - [thresholds.logit_of_type(name) for name in output.types]
    is_kept, is_unsure = leads > 0, abs(leads) < _TYPE_MARGIN
    if is_kept.any() and output.is_cut:
        return list(range(len(output.passage.window_starts)))
    if (np.diff(np.sort(output.master[is_kept]))[-1:] < _MASTER_MARGIN).any():
        is_unsure |= is_kept
    tokens = np.flatnonzero((output.announcing[is_unsure] > _MAY_ANNOUNCE).any(axis=0)).tolist()
    for t in np.flatnonzero(is_kept).tolist():
        if output.types[t] in watched:
            tokens += _unsure_arguments(output, t, thresholds, schema)
    return sorted({*(np.searchsorted(output.passage.window_starts, tokens, side="right") - 1).tolist()})


def _unsure_arguments(output: NetworkOutput, t: int, thresholds: Thresholds, schema: Schema) -> Iterator[int]:
    """The tokens at which they start."""
    roles = possible_roles(output, t, schema)

    def of_kinds(*kinds: ValueKind) -> Scores:
        return roles[:, [role.kind in kinds for role in schema.roles.values()]]

    anchors = roles[:, [schema.role_names.index(name) for name in schema.types[output.types[t]].anchors]]
    deciding = np.concatenate([anchors, of_kinds(*_MOMENTS)], axis=1)
    is_unsure: Flags = _is_near(deciding, thresholds.role, _ROLE_MARGIN).sum(axis=1) > 0
    is_anchor = anchors >= thresholds.role
    if (is_anchor.sum(axis=0) > 1).any():
        counts = np.outer((deciding >= thresholds.role).any(axis=1), is_anchor.any(axis=1))
        pairs = _is_near(output.links[t], 0.5, _LINK_MARGIN) & counts & ~np.eye(len(roles), dtype=bool)
        is_unsure |= pairs.any(axis=0) | pairs.any(axis=1)

    # However sure the student is, these are odd: a security's code that it tags but leaves out, an unusual code
    # such as 20270309, and no day in a text that names one.
    as_code = of_kinds(ValueKind.CODE).max(axis=1, initial=0)
    for index in np.flatnonzero(as_code).tolist():
        security = read_code(output.entities[index].text, in_text=True)
        is_usual = security is not None and len(security.code) <= _LONGEST_USUAL_CODE
        is_unsure[index] |= is_usual != (as_code[index] >= thresholds.role)
    if not (of_kinds(ValueKind.DATE) >= thresholds.role).any():
        yield from (day.start() for day in _DAY.finditer(output.passage.text))
    yield from (mention.start for entity in compress(output.entities, is_unsure) for mention in entity.read)


def _is_near(chances: Scores, threshold: float, margin: float) -> Flags:
    odds = threshold / (1 - threshold) * np.exp([-margin, margin])
    lowest, highest = (odds / (1 + odds)).tolist()
    is_near: Flags = (chances > lowest) & (chances < highest)
    return is_near
