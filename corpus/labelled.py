"""Joins our labels, which are offsets, with the text that they describe."""

from collections.abc import Mapping
from pathlib import Path

from corpus.sources import Row, read_rows, text_digest
from model import DataError
from model.text.folding import fold
from model.text.names import name_stem
from model.training import Label, Notice

LABELS = Path(__file__).parent / "labels"
_DAYS_OF_A_STORY = 5


def read_labelled(name: str, texts: Mapping[str, Row]) -> list[Notice]:
    return [_with_text(labels, texts[labels["id"]]) for labels in read_rows(LABELS / f"{name}.jsonl")]


def _with_text(labels: Row, row: Row) -> Notice:
    if labels["sha256"] != text_digest(row):
        raise DataError(f"the text of {row['id']} is not the one that was labelled")

    def quote(span: tuple[str, int, int]) -> str:
        return str(row[span[0]][span[1] : span[2]])

    events = [
        event
        | {
            "evidence": quote(event["evidence"]),
            "arguments": {role: list(map(quote, spans)) for role, spans in event["arguments"].items()},
        }
        for event in labels["events"]
    ]
    passage = {"body": quote(labels["passage"])} if "passage" in labels else {}
    return Notice.model_validate(row | passage | {"events": events})


def tell_one_fact(one: Notice, other: Notice) -> bool:
    """Whether two newswire items relay one announcement, so that only one of them may be learned from."""
    days = [day for notice in (one, other) if (day := notice.document.day)]
    gap = (max(days) - min(days)).days
    if not (one.events and other.events):
        subjects = {fold(notice.title).partition(":")[0] for notice in (one, other)}
        return gap <= 1 and len(subjects) == 1 and subjects != {""}
    return any(
        first.on == second.on if first.on and second.on else gap <= _DAYS_OF_A_STORY
        for first in one.events
        for second in other.events
        if first.type == second.type and names_in(first) & names_in(second)
    )


def names_in(label: Label) -> set[str]:
    return {name_stem(form) for role in ("short_name", "security_code") for form in label.arguments.get(role, [])}
