"""Stored announcements as the pages show them: their events, and their text with the evidence marked."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Row
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Security, Span
from monitor.console.marking import Mark, Piece, marks_of, pieces, stretches
from monitor.store import notices
from monitor.store.notices import Stretch

SHORT_BODY_BYTES = 600
MOST_PASSAGES = 5


class Passage(NamedTuple):
    pieces: list[Piece]
    is_cut_before: bool
    is_cut_after: bool


class Notice(NamedTuple):
    head: Row[Any]
    events: list[Row[Any]]
    title: list[Piece]
    passages: list[Passage]


def about(security: Security) -> Callable[[Row[Any]], bool]:
    """Takes its events only, since a round-up tells of many securities."""
    return lambda event: (event.security_code, event.exchange) == security


async def read_notices(
    connection: AsyncConnection,
    revisions: Sequence[UUID],
    is_shown: Callable[[Row[Any]], bool] = lambda event: True,
    whole_up_to: float = SHORT_BODY_BYTES,
) -> list[Notice]:
    """With the events that `is_shown` takes. A body of more bytes than `whole_up_to` is cut around their evidence."""
    found = {head.revision: Notice(head, [], [], []) for head in await notices.heads(connection, revisions)}
    marks: dict[UUID, list[Mark]] = {revision: [] for revision in found}
    for event in filter(is_shown, await notices.events_in(connection, found)):
        found[event.revision].events.append(event)
        evidence = Span(event.evidence_field, event.evidence_start, event.evidence_end)
        marks[event.revision] += marks_of(evidence, event.arguments)

    wanted = []
    for revision, notice in found.items():
        notice.title.extend(pieces(notice.head.title, "title", marks[revision]))
        size = notice.head.body_bytes
        parts = [(0, size)] if size <= whole_up_to else stretches(marks[revision])[:MOST_PASSAGES]
        # One character more tells whether the body goes on.
        wanted += [Stretch(revision, start, end + 1) for start, end in parts if size]
    for (revision, start, end), text in zip(wanted, await notices.texts(connection, wanted), strict=True):
        shown = list(pieces(text[: end - start - 1], "body", marks[revision], start))
        found[revision].passages.append(Passage(shown, start > 0, len(text) == end - start))
    return list(found.values())
