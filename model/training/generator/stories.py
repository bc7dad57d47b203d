"""What a notice can be about (`stories.toml`), and the scene that one story is told in."""

import random
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from importlib.resources import files

from .issuers import BEIJING, Issuer, exchange_of, invent_issuer
from .scene import InconsistentError, Scene, Scope
from .securities import Security, make_security, make_tranches, marked
from .spellings import DATE_STYLES
from .timeline import shift

_FIRST_DAY, _DAYS = date(1998, 1, 5), 10_560
# The marks that a share's name bears, by what is happening to it.
_MARKS = {
    "warned": ["", "", "", "ST"],
    "cleared": ["*ST", "*ST", "ST"],
    "retiring": ["*ST"],
    "has_pause": ["*ST", "*ST", "ST", "S*ST"],
    "has_end": ["*ST", "*ST", "ST", "退", "退市", ""],
    "has_delist": ["*ST", "退", "退市", ""],
    "relisted": ["*ST", "ST", ""],
    "intraday": ["N", "N", "C", ""],
    "has_list": [""] * 6 + ["N"],
    "solo": [""] * 12 + ["ST", "*ST", "*ST"],
}


@dataclass(frozen=True)
class Story:
    types: str
    kinds: str
    tags: str = ""
    weight: int = 1


@cache
def stories() -> list[Story]:
    """Every story, repeated by its weight."""
    groups = tomllib.loads((files(__package__) / "stories.toml").read_text(encoding="utf-8"))
    told = [Story(**entry) for group in groups.values() for entry in group]
    return [story for story in told for _ in range(story.weight)]


def stage(rng: random.Random, story: Story, issuers: Sequence[Issuer]) -> tuple[Scene, Scope]:
    """Settle the story's open choices, and cast its securities."""
    types, kinds = _choose(rng, story.types), _choose(rng, story.kinds)
    tags = {*_choose(rng, story.tags)}
    if "several" in tags:
        kinds *= rng.choice([2, 2, 2, 3, 3, 4, 5])
    if "quiet" not in tags:
        tags |= {f"has_{type_}" for type_ in types}
    one_issuer = kinds.count("share") < 2 and "split" not in tags and ("several" not in tags or rng.random() < 0.6)
    voices = ["exchange", "wire"]
    if "government" in kinds or "tranche" in kinds:
        voices += ["exchange"] * 3
    elif one_issuer:
        voices += ["company"] * 3
    if "intraday" in tags:
        voices = ["exchange", "exchange", "wire"]
    tags |= {rng.choice(voices), "solo" if len(kinds) == 1 else "group", "compound" if len(types) > 1 else "simple"}
    if one_issuer:
        tags.add("one_issuer")

    published = _FIRST_DAY + timedelta(max(rng.randrange(_DAYS), rng.randrange(_DAYS)))
    published = shift(published - timedelta(published.weekday()), rng.randrange(5))
    issuer = rng.choice(issuers) if issuers else invent_issuer(rng)
    exchange = exchange_of(issuer.code)
    if exchange is BEIJING and kinds != ["share"]:
        raise InconsistentError("only single shares are invented for the Beijing exchange")
    fresh = bool(tags & {"has_list", "has_transfer"}) and "relisted" not in tags

    def cast(kind: str, owner: Issuer) -> Security:
        security = make_security(rng, kind, owner, exchange, published.year, 0 if fresh else rng.randint(1, 6))
        if kind == "share":
            mark = rng.choice(next((marks for tag, marks in _MARKS.items() if tag in tags), [""]))
            if mark or "warned" in tags:
                security.short_name = marked(security.short_name, mark)
        return security

    def neighbour() -> Issuer:
        drawn = (rng.choice(issuers) if len(issuers) > 20 else invent_issuer(rng) for _ in range(8))
        return next((other for other in drawn if exchange_of(other.code) is exchange), invent_issuer(rng))

    if kinds[0] == "tranche":
        securities = make_tranches(rng, len(kinds), published.year, 0 if fresh else rng.randint(1, 3))
    else:
        securities = [cast(kind, issuer if one_issuer or not i else neighbour()) for i, kind in enumerate(kinds)]
    if "share" in kinds:
        sibling = cast("bond" if "convertible" in kinds else rng.choice(["convertible", "bond"]), issuer)
    else:
        sibling = make_security(rng, "share", issuer, exchange, published.year, 0)
    everyone = [*securities, sibling]
    names = [security.name for security in securities if security.name and security.kind != "tranche"]
    labels = names + [security.short_name for security in everyone] + [security.code for security in everyone]
    if len(set(labels)) < len(labels):
        raise InconsistentError("two securities have one name or code")
    date_style = "yearless" if "wire" in tags and rng.random() < 0.6 else rng.choice(DATE_STYLES)
    scene = Scene(rng, published, exchange, tuple(securities), sibling, frozenset(tags), date_style)
    return scene, Scope(scene.securities, tuple(types), "live", scene.tags)


def _choose(rng: random.Random, words: str) -> list[str]:
    """One of the `/` alternatives of each word; `-` stands for none."""
    return [choice for word in words.split() if (choice := rng.choice(word.split("/"))) != "-"]
