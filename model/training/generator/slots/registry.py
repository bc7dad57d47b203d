"""The table of slots, and how a slot keeps its value and records a mention."""

from collections.abc import Callable
from datetime import date
from typing import TypeVar

from ..scene import InconsistentError, Scene, Scope

T = TypeVar("T")
Stated = TypeVar("Stated", str, date)
Filler = Callable[[Scene, Scope], str]
SLOTS: dict[str, Filler] = {}


def slot(filler: Filler) -> Filler:
    SLOTS[filler.__name__.strip("_")] = filler
    return filler


def settle(scene: Scene, scope: Scope, key: str, draw: Callable[[], T], *, alike: float = 0.0) -> T:
    """The one value of `key` for the scope's securities; `alike` is the chance that all in a notice have the same."""
    values = scene.values
    known: list[T] = [values[s, key] for s in scope.securities if (s, key) in values]
    if any(other != known[0] for other in known):
        raise InconsistentError(f"{key} is stated as shared, but differs")
    value = known[0] if known else draw()
    owners = scope.securities
    if key not in values:
        values[key] = True
        if owners[0] in scene.securities and scene.rng.random() < alike:
            owners = scene.securities
    for security in owners:
        values[security, key] = value
    return value


def of_security(scene: Scene, scope: Scope, role: str, value: Stated) -> Stated:
    for security in scope.securities:
        scene.mentions[security, role].append(value)
    return value


def of_event(scene: Scene, scope: Scope, role: str, value: str | date) -> None:
    if scope.mode == "live":
        for security in scope.securities:
            for type_ in scope.types:
                scene.mentions[(security, type_), role].append(value)


def distractor(scene: Scene, text: str) -> str:
    scene.distractors.append(text)
    return text
