"""What happens to a notice on its way to a feed: lines are broken, parts go missing, other matter surrounds it."""

import random
import re
from collections.abc import Sequence

from model.events import SecurityKind
from model.market.securities import kind_of_code
from model.text.folding import fold
from model.training.data import Notice
from model.training.generator import invent_issuer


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
    if body and rng.random() < 0.3:
        body = _with_bystanders(notice, body, rng)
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


def _with_bystanders(notice: Notice, body: str, rng: random.Random) -> str:
    """Lists in the header securities that the notice is not about: a share over a bond's, bonds under a share's."""
    codes = [code for label in notice.events for code in label.arguments.get("security_code", [])]
    names = "".join(name for label in notice.events for name in label.arguments.get("short_name", []))
    header = match[0] if (match := re.match(r"(?:.*(?:代码|简称)[：:].*\n)+", body)) else ""
    issuer = invent_issuer(rng)
    stem = match[0] if (match := re.search(r"[\u4e00-\u9fff]{2}", names)) else issuer.short_name[:2]
    if codes and all(kind_of_code(code) is SecurityKind.BOND for code in codes):
        if "债" in stem or re.search("股票|正股|[AB]股", body) or header.count("代码") > 1:
            return body
        word = rng.choice(["证券", "股票"])
        name = rng.choice([stem + issuer.short_name[-2:], stem + "股份", "ST" + stem])
        return f"{word}代码：{issuer.code} {word}简称：{name}\n{body}"
    if not 0 < len(header) < 70 or re.search("债|基金", notice.title + body):
        return body
    lines = ""
    for number in range(1, rng.choice([2, 2, 3, 4])):
        word = rng.choice(["债券", "债券", "证券", "转债", "衍生证券"])
        code = rng.choice([112, 113, 122, 127, 136, 143, 149]) * 1000 + rng.randrange(1000)
        name = rng.choice([f"{rng.randint(8, 26):02}{stem}{rng.choice(['债', f'0{number}'])}", f"{stem}转{number}"])
        lines += f"{word}代码：{code} {word}简称：{name}\n"
    return header + lines + body[len(header) :]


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
