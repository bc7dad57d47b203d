"""Cuts a text into pieces, so that a template can highlight evidence and arguments without taking text for markup."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from model import Span

AROUND = 70
"""Characters kept on each side of the evidence, where a body is cut."""
LONGEST_EVIDENCE = 1500


class Mark(NamedTuple):
    span: Span
    role: str | None = None
    """None for the evidence."""


class Piece(NamedTuple):
    text: str
    is_evidence: bool
    role: str | None


def marks_of(evidence: Span, arguments: Mapping[str, Any]) -> list[Mark]:
    """`arguments` are as JSON has them."""
    mentions = [Mark(Span(**span), role) for role, argument in arguments.items() for span in argument["mentions"]]
    return [Mark(evidence), *mentions]


def pieces(text: str, field: str, marks: Iterable[Mark], offset: int = 0) -> Iterator[Piece]:
    """`text` is the part of the title or the body that begins at `offset`."""
    edges: dict[int, list[tuple[str | None, int]]] = {0: [], len(text): []}
    for span, role in marks:
        start, end = max(span.start - offset, 0), min(span.end - offset, len(text))
        if span.field == field and start < end:
            edges.setdefault(start, []).append((role, 1))
            edges.setdefault(end, []).append((role, -1))
    depths: dict[str | None, int] = {None: 0}
    for start, end in pairwise(sorted(edges)):
        for role, step in edges[start]:
            depths[role] = depths.get(role, 0) + step
        role = next((role for role, depth in depths.items() if role and depth), None)
        yield Piece(text[start:end], depths[None] > 0, role)


def stretches(marks: Iterable[Mark]) -> list[tuple[int, int]]:
    """The parts of a long body to show: those around the evidence, or else its beginning."""
    found: list[tuple[int, int]] = []
    for start, end in sorted((span.start, span.end) for span, role in marks if not role and span.field == "body"):
        start, end = max(start - AROUND, 0), min(end, start + LONGEST_EVIDENCE) + AROUND
        if found and start <= found[-1][1]:
            start, before = found.pop()
            end = max(end, before)
        found.append((start, end))
    return found or [(0, 2 * AROUND)]
