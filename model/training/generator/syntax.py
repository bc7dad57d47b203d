r"""The notation of a wording, and its parser.

(a|b)            one alternative
[a|b]            one alternative, or half of the time nothing
{date}           a slot: writes a value and records its label
<say>            one wording of the rule `say`
<susp past:…>    a scope: the text under these directives (see `render`)
<susp past say>  short for <susp past:<say>>
<each:…~、>      after `~` comes the separator of a directive that repeats
«…»              evidence: announces the scope's event types for the scope's securities
\n \( \|         a line break, a literal character
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Choice:
    options: tuple["Phrase", ...]
    optional: bool


@dataclass(frozen=True, slots=True)
class Slot:
    name: str


@dataclass(frozen=True, slots=True)
class Call:
    rule: str


@dataclass(frozen=True, slots=True)
class Scoped:
    directives: tuple[str, ...]
    options: tuple["Phrase", ...]
    separator: "Phrase"


@dataclass(frozen=True, slots=True)
class Evidence:
    phrase: "Phrase"


Node = str | Choice | Slot | Call | Scoped | Evidence
Phrase = tuple[Node, ...]

_TOKEN = re.compile(r"\\.|\{\w+\}|<[a-z0-9_ ]+[:>]|[^\\{}<>()\[\]|~«»]+|.", re.DOTALL)


def parse(source: str) -> Phrase:
    """Parse one wording; raises ValueError if its brackets do not match."""
    tokens = _TOKEN.findall(source)[::-1]
    try:
        phrase = _phrase(tokens)
        if tokens:
            raise ValueError(f"unexpected {tokens[-1]!r}")
    except ValueError as error:
        raise ValueError(f"{error} in wording {source!r}") from None
    return phrase


def _phrase(tokens: list[str]) -> Phrase:
    nodes: list[Node] = []
    while tokens and tokens[-1] not in {"|", "~", ")", "]", ">", "»", "<", "{", "}"}:
        nodes.append(_node(tokens.pop(), tokens))
    return tuple(nodes)


def _node(token: str, tokens: list[str]) -> Node:
    node: Node
    match token[0]:
        case "\\":
            return "\n" if token == r"\n" else token[1:]
        case "{":
            return Slot(token[1:-1])
        case "<" if token.endswith(">"):
            *directives, rule = token[1:-1].split()
            return Scoped(tuple(directives), ((Call(rule),),), ()) if directives else Call(rule)
        case "<":
            options = _options(tokens)
            node = Scoped(tuple(token[1:-1].split()), options, _phrase(tokens) if _take(tokens, "~") else ())
        case "(" | "[":
            node = Choice(_options(tokens), optional=token == "[")
        case "«":
            node = Evidence(_phrase(tokens))
        case _:
            return token
    closer = {"<": ">", "(": ")", "[": "]", "«": "»"}[token[0]]
    if not _take(tokens, closer):
        raise ValueError(f"missing {closer!r}")
    return node


def _options(tokens: list[str]) -> tuple[Phrase, ...]:
    options = [_phrase(tokens)]
    while _take(tokens, "|"):
        options.append(_phrase(tokens))
    return tuple(options)


def _take(tokens: list[str], token: str) -> bool:
    if tokens[-1:] != [token]:
        return False
    tokens.pop()
    return True
