"""Slots that carry no label: counters, serial numbers and the repeated title."""

from .. import spellings
from ..scene import Scene, Scope
from .registry import SLOTS, slot


@slot
def _item(scene: Scene, scope: Scope) -> str:
    """The next number of an enumeration."""
    scene.counter += 1
    number, word = scene.counter, spellings.numeral(scene.counter)
    return [f"{number}、", f"{word}、", f"（{word}）", f"{number}. ", f"（{number}）", "● "][scene.published.day % 6]


SLOTS.update(
    {
        "title": lambda scene, scope: scene.title,
        "count": lambda scene, scope: spellings.numeral(len(scope.securities)).replace("二", "两"),
        "nth": lambda scene, scope: spellings.numeral(scene.rng.randint(2, 9)),
        "number": lambda scene, scope: str(scene.rng.randint(2, 98)),
        "serial": lambda scene, scope: f"{scene.rng.randint(1, 140):03}",
    }
)
