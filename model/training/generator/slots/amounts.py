"""Slots for terms, rates, money and numbers of shares."""

from collections.abc import Callable

from .. import spellings
from ..scene import Scene, Scope
from .registry import SLOTS, Filler, distractor, of_security, settle, slot


def term_years(scene: Scene, scope: Scope) -> int:
    age = max(security.age for security in scope.securities)
    terms = (
        [age] if age and "has_redeem" in scene.tags else [n for n in (1, 2, 3, 3, 5, 5, 6, 7, 10, 15, 30) if n > age]
    )
    return settle(scene, scope, "years", lambda: scene.rng.choice(terms))


@slot
def _term(scene: Scene, scope: Scope) -> str:
    rng, years = scene.rng, term_years(scene, scope)

    def draw() -> str:
        if years == 1 and rng.random() < 0.6:
            return rng.choice(["180天", "270天", "365天", "91日", "12个月", "0.75年"])
        return f"{years - 2}+2年" if years == 5 and rng.random() < 0.2 else spellings.spell_term(rng, years)

    return of_security(scene, scope, "term", settle(scene, scope, "term", draw))


def _percent(scene: Scene, scope: Scope) -> float:
    low, high = (2, 25) if scope.securities[0].kind == "convertible" else (18, 85)
    rng = scene.rng
    return settle(scene, scope, "rate", lambda: rng.randint(low, high) / 10 + rng.choice([0, rng.randrange(10)]) / 100)


@slot
def _rate(scene: Scene, scope: Scope) -> str:
    percent = _percent(scene, scope)
    text = settle(scene, scope, "rate text", lambda: scene.rng.choice([f"{percent:.2f}%"] * 3 + [f"{percent:.3g}%"]))
    return of_security(scene, scope, "coupon_rate", text)


def _yuan(scene: Scene, scope: Scope, *, kept: float) -> str:
    face = scene.values.setdefault("face", scene.rng.choice([100, 1000]))
    amount = face * _percent(scene, scope) / 100 * kept + face * ("has_redeem" in scene.tags)
    return f"{amount:.2f}元" if scene.published.day % 3 else f"{amount:g}元"


@slot
def _per(scene: Scene, scope: Scope) -> str:
    if scene.values.setdefault("face", scene.rng.choice([100, 1000])) == 100:
        return scene.rng.choice(["每百元面值", "每张", "每百元", "每张（面值100元）", "每100元面值债券"])
    return scene.rng.choice(["每手", "每10张", "每手（面值1,000元）", "每10张（面值1000元）", "每千元面值"])


@slot
def _payment(scene: Scene, scope: Scope) -> str:
    if scope.mode != "live":
        return distractor(scene, f"{scene.rng.uniform(1, 9):.2f}元")
    return of_security(scene, scope, "payment_per_unit", _yuan(scene, scope, kept=1))


def _quantity(role: str, unit: str, draw: Callable[[Scene], int]) -> Filler:
    def fill(scene: Scene, scope: Scope) -> str:
        text = settle(scene, scope, role, lambda: spellings.spell_quantity(scene.rng, draw(scene), unit))
        return of_security(scene, scope, role, text.replace("股", "份") if "fund" in scope.tags else text)

    return fill


def _shares(scene: Scene, low: int, high: int) -> int:
    step = scene.rng.choice([1, 100, 10**4, 10**6])
    return scene.rng.randint(low * 10**6, high * 10**6) // step * step


def _principal(scene: Scene) -> int:
    return scene.rng.choice([scene.rng.randint(1, 60) * 10**8, scene.rng.randint(30, 2500) * 10**6])


@slot
def _unit(scene: Scene, scope: Scope) -> str:
    units = ["100份"] if "fund" in scope.tags else ["10张", "10张", "10张", "1手", "1000张", "100张"]
    unit = settle(scene, scope, "unit", lambda: scene.rng.choice(units), alike=1)
    return of_security(scene, scope, "trading_unit", unit)


SLOTS.update(
    {
        "amount": _quantity("issue_amount", "元", _principal),
        "total": _quantity("total_shares", "股", lambda scene: _shares(scene, 90, 2500)),
        "listed": _quantity("listed_shares", "股", lambda scene: _shares(scene, 10, 89)),
        # The rest are never labelled.
        "after_tax": lambda scene, scope: distractor(scene, _yuan(scene, scope, kept=0.8)),
        "percent": lambda scene, scope: distractor(scene, f"{scene.rng.uniform(1, 9.9):.2f}%"),
        "price": lambda scene, scope: distractor(scene, f"{scene.rng.uniform(2, 80):.2f}元"),
        "money": lambda scene, scope: distractor(scene, spellings.spell_quantity(scene.rng, _principal(scene), "元")),
        "shares": lambda scene, scope: distractor(
            scene, spellings.spell_quantity(scene.rng, _shares(scene, 1, 99), "股")
        ),
    }
)
