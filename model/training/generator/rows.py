"""Draws a story and renders it as a labelled row."""

import random
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .grammar import Wording
from .issuers import Issuer
from .render import Renderer
from .scene import InconsistentError
from .stories import Story, stage, stories
from .syntax import parse

_TITLE, _BODY = parse("<in_title title>"), parse("<body>")
_UNTITLED, _BARE_TITLE = 0.15, 0.08
_DRAFTS_PER_STORY, _STORIES = 12, 100


def generate(rng: random.Random, issuers: Sequence[Issuer] = (), *, held_out: bool = False) -> dict[str, Any]:
    """One labelled notice about some of `issuers`, or about invented companies if there are none.

    With `held_out`, the notice has at least one wording that no other call ever uses.
    """
    return compose(rng, issuers, held_out=held_out)[0]


def compose(rng: random.Random, issuers: Sequence[Issuer], *, held_out: bool) -> tuple[dict[str, Any], list[Wording]]:
    """A row, and the wordings that it was made of."""
    for _ in range(_STORIES):
        # Redrafting the same story keeps the ones that often fail at their share of the rows.
        story = rng.choice(stories())
        for _ in range(_DRAFTS_PER_STORY):
            with suppress(InconsistentError):
                row, used = _draft(rng, story, issuers, held_out=held_out)
                if not held_out or any(wording.held_out for wording in used):
                    return row, used
    raise ValueError("no consistent notice can be written about these issuers")


def _draft(
    rng: random.Random, story: Story, issuers: Sequence[Issuer], *, held_out: bool
) -> tuple[dict[str, Any], list[Wording]]:
    scene, scope = stage(rng, story, issuers)
    renderer = Renderer(scene, held_out=held_out)
    shape = rng.random()
    if shape >= _UNTITLED:
        scene.title = renderer.render(_TITLE, scope)
        scope = scope._replace(tags=scope.tags | {"titled"})
    body = renderer.render(_BODY, scope).strip() if shape < 1 - _BARE_TITLE else ""
    row = {
        "id": f"generated-{rng.getrandbits(48):012x}",
        "title": scene.title,
        "body": body,
        "published": scene.published.isoformat(),
        "events": scene.events(),
        "source": "generated",
    }
    return row, renderer.used
