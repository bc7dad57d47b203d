"""The rules in `wordings/*.toml`: which wordings a rule offers in a context, and which are held out.

A key is a rule's name and its value holds one wording a line; keys of the same name add up. Key and line may carry
guards on the context's tags: `@share/fund` needs one of them, `@!many` needs none. `3*` triples a line's weight.
"""

import re
import tomllib
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from .syntax import Phrase, parse

# Announcing clauses and near misses; small building blocks are never held out.
_TESTED_RULES = frozenset({"say", "lead", "headline", "miss", "false_friend", "quoted_rule", "history", "unreal"})
_LINE = re.compile(r"((?:@\S+ )*)(?:(\d+)\* )?(.*)")


@dataclass(frozen=True, slots=True, eq=False)
class Wording:
    source: str
    phrase: Phrase
    guards: tuple[tuple[frozenset[str], bool], ...]
    weight: int
    held_out: bool

    def fits(self, tags: frozenset[str]) -> bool:
        return all(names.isdisjoint(tags) == negated for names, negated in self.guards)


class Rule:
    def __init__(self, wordings: list[Wording]) -> None:
        self.wordings = wordings
        self._tags = frozenset(tag for wording in wordings for names, _ in wording.guards for tag in names)
        self._offers: dict[frozenset[str], tuple[list[Wording], list[Wording]]] = {}

    def offer(self, tags: frozenset[str]) -> tuple[list[Wording], list[Wording]]:
        """The training and the held-out wordings that fit, each repeated by its weight."""
        tags &= self._tags
        if tags not in self._offers:
            fitting = [wording for wording in self.wordings if wording.fits(tags) for _ in range(wording.weight)]
            self._offers[tags] = [w for w in fitting if not w.held_out], [w for w in fitting if w.held_out]
        return self._offers[tags]


@cache
def rules() -> dict[str, Rule]:
    wordings: dict[str, list[Wording]] = defaultdict(list)
    for file in sorted((files(__package__) / "wordings").iterdir(), key=lambda file: file.name):
        for key, block in tomllib.loads(file.read_text(encoding="utf-8")).items():
            name, *guards = key.split()
            for index, line in enumerate(block.strip().split("\n")):
                # A block's first line and the weighted, commonest wordings stay, so that no rule runs empty.
                wordings[name].append(_wording(line, guards, may_hold_out=name in _TESTED_RULES and index > 0))
    return {name: Rule(found) for name, found in wordings.items()}


def _wording(line: str, block_guards: list[str], *, may_hold_out: bool) -> Wording:
    match = _LINE.fullmatch(line)
    assert match
    own_guards, weight, source = match.groups()
    guards = tuple((frozenset(g.lstrip("@!").split("/")), g[1] == "!") for g in block_guards + own_guards.split())
    held_out = may_hold_out and not weight and zlib.crc32(source.encode()) % 8 == 0
    return Wording(source, parse(source), guards, int(weight or 1), held_out)
