"""A web page that shows each event's evidence and arguments in the text that they came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from model.events import Document, Event, Extraction, Field
from model.schema import Schema

_CONTEXT = 300
"""Characters kept on each side of a highlight, where a long stretch has none."""


@dataclass(frozen=True)
class Piece:
    text: str
    evidence: bool = False
    roles: tuple[str, ...] = ()
    left_out: int = 0


def render_page(results: Iterable[tuple[Document, Extraction]], schema: Schema) -> Iterator[str]:
    """The page in parts, so that it need not be held in memory."""
    import jinja2

    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    return templates.get_template("highlight.html").generate(results=results, schema=schema, pieces=_pieces)


def _pieces(document: Document, event: Event, field: Field) -> Iterator[Piece]:
    text = document.title if field == "title" else document.body
    marks = [(span, role) for role, argument in event.arguments.items() for span in argument.mentions]
    marks = [(span, role) for span, role in [*marks, (event.evidence, "")] if span.field == field]
    cuts = sorted({0, len(text), *(end for span, _ in marks for end in (span.start, span.end))})
    for start, end in pairwise(cuts):
        covering = [role for span, role in marks if span.start <= start and end <= span.end]
        if covering or end - start <= 3 * _CONTEXT:
            yield Piece(text[start:end], "" in covering, tuple(filter(None, covering)))
        else:
            yield Piece(text[start : start + _CONTEXT], left_out=end - start - 2 * _CONTEXT)
            yield Piece(text[end - _CONTEXT : end])
