"""What happens to a notice on its way to a feed: lines are broken, parts go missing, other matter surrounds it."""

import random
import re
from collections.abc import Sequence

from model.text import fold
from model.training.data import Notice


def roughen(notice: Notice, rng: random.Random, fillers: Sequence[str], titles: Sequence[str]) -> Notice:
    """`fillers` are sentences, and `titles` titles, of notices without events."""
    title, body, events = notice.title, notice.body, notice.events
    if body and all(fold(label.evidence) in fold(body) for label in events) and fold(title)[:12] not in fold(body):
        chance = rng.random()
        if chance < 0.16:
            title = rng.choice(titles) if titles and chance < 0.08 else ""
            events = [label.model_copy(update={"master": False}) for label in events]
        elif chance < 0.28 and (header := re.match(r".*代码.*简称.*\n", body)):
            body = f"{header[0]}{title}\n{body[header.end() :]}"
    if body and fillers and rng.random() < 0.25:
        sentences = re.split("(?<=。)", body)
        for _ in range(rng.randint(1, 3)):
            place = rng.randint(1, max(1, len(sentences) - 1))
            sentences.insert(place, rng.choice(fillers))
        body = "".join(sentences)
    published = notice.published if rng.random() < 0.85 else None
    return notice.model_copy(
        update={"title": title, "body": _lay_out(body, rng), "events": events, "published": published}
    )


def _lay_out(body: str, rng: random.Random) -> str:
    if rng.random() < 0.2:
        body = re.sub(
            r"[A-Za-z\d][A-Za-z\d.,:%/-]*", lambda run: f" {run[0]} " if rng.random() < 0.85 else run[0], body
        )
    if rng.random() < 0.25:
        body = re.sub(rf".{{{rng.randint(28, 46)}}}(?![\d.,])", lambda line: line[0] + "\n", body)
    if rng.random() < 0.05:
        body = re.sub(r"[\u4e00-\u9fff]", lambda han: han[0] + " " * (rng.random() < 0.12), body)
    if rng.random() < 0.15:
        body = body.replace("\n", rng.choice([" ", " ", ""]))
    return body
