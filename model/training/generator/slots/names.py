"""Slots for the names and codes of securities, companies and exchanges."""

from collections.abc import Callable

from ..issuers import invent_brand, invent_issuer
from ..scene import InconsistentError, Scene, Scope
from ..securities import Security, marked, unmarked
from .registry import SLOTS, Filler, distractor, of_security, settle, slot


def _listed(scene: Scene, scope: Scope, role: str, read: Callable[[Security], str]) -> str:
    for security in scope.securities:
        if not read(security):
            raise InconsistentError(f"a {security.kind} has no {role}")
        scene.mentions[security.company if role == "company" else security, role].append(read(security))
    return "、".join(dict.fromkeys(map(read, scope.securities)))


@slot
def _short(scene: Scene, scope: Scope) -> str:
    return _listed(scene, scope, "short_name", lambda security: security.short_name)


@slot
def _code(scene: Scene, scope: Scope) -> str:
    return _listed(scene, scope, "security_code", lambda security: security.code)


@slot
def _company(scene: Scene, scope: Scope) -> str:
    return _listed(scene, scope, "company", lambda security: security.company)


@slot
def _name(scene: Scene, scope: Scope) -> str:
    for security in scope.securities:
        if security.company and security.company in security.name:
            scene.mentions[security.company, "company"].append(security.company)
    if "tranche" in scope.tags:
        # A plan's name is the name of all its tranches, whichever of them it is written beside.
        scope = scope._replace(securities=scene.securities)
    return _listed(scene, scope, "security_name", lambda security: security.name)


def _changed_short_name(scene: Scene, scope: Scope) -> str:
    rng, security = scene.rng, scope.securities[0]
    old = security.short_name

    def draw() -> str:
        if security.kind != "share":
            return rng.choice([old.replace(old[2:4], invent_brand(rng)), "H" + old, invent_brand(rng) + old[-3:]])
        if "warned" in scope.tags:
            return marked(old, "*ST" if old.startswith("ST") else rng.choice(["ST", "*ST", "*ST"]))
        if "retiring" in scope.tags:
            return marked(old, rng.choice(["退", "退市"]))
        fresh = invent_issuer(rng).short_name
        kept = unmarked(old)[:2] + fresh[-2:]
        if "cleared" in scope.tags:
            return marked(old, "ST") if old.startswith("*") and rng.random() < 0.25 else kept
        return rng.choice([fresh, kept])

    new = settle(scene, scope, "new_short_name", draw)
    if new == old or len(scope.securities) > 1:
        raise InconsistentError("a new name must be new, and one security's")
    return new


@slot
def _old_short(scene: Scene, scope: Scope) -> str:
    """In history the name that is current is the new one."""
    return invent_issuer(scene.rng).short_name if scope.mode == "past" else _short(scene, scope)


@slot
def _new_short(scene: Scene, scope: Scope) -> str:
    if scope.mode == "past":
        return _short(scene, scope)
    new = _changed_short_name(scene, scope)
    return of_security(scene, scope, "new_short_name", new) if scope.mode == "live" else new


@slot
def _old_company(scene: Scene, scope: Scope) -> str:
    return invent_issuer(scene.rng).company if scope.mode == "past" else _company(scene, scope)


@slot
def _new_company(scene: Scene, scope: Scope) -> str:
    if scope.mode == "past":
        return _company(scene, scope)
    old, rng = scope.securities[0].company, scene.rng
    fresh = invent_issuer(rng).company
    new = settle(scene, scope, "new_company", lambda: rng.choice([fresh, old[:4] + fresh[-8:].lstrip("）")]))
    if new == old or new.count("（") != new.count("）"):
        raise InconsistentError("a new name must be new and whole")
    return of_security(scene, scope, "new_company", new) if scope.mode == "live" else new


def _executor(read: Callable[[Scene], str]) -> Filler:
    def fill(scene: Scene, scope: Scope) -> str:
        scene.mentions[scene.exchange, "executor"].append(read(scene))
        return read(scene)

    return fill


SLOTS.update(
    {
        "exchange": _executor(lambda scene: scene.exchange.name),
        "exchange_short": _executor(lambda scene: scene.exchange.abbreviation),
        "this_exchange": _executor(lambda scene: "本所"),
        # The rest are never labelled.
        "venue": lambda scene, scope: scene.exchange.name,
        "website": lambda scene, scope: scene.exchange.website,
        "suffix": lambda scene, scope: scene.exchange.suffix,
        "brand": lambda scene, scope: invent_brand(scene.rng),
        "other_company": lambda scene, scope: distractor(scene, invent_issuer(scene.rng).company),
        "other_short": lambda scene, scope: distractor(scene, invent_issuer(scene.rng).short_name),
        "other_code": lambda scene, scope: distractor(scene, invent_issuer(scene.rng).code),
    }
)
