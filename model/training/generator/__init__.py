"""Labelled training notices, rendered from a grammar so that the labels are right by construction.

`stories` says what a notice is about, `wordings/` how it can be put (the notation is in `syntax`), and `render` walks
the wordings while `slots` record each value that they write in the `scene`.
"""

from .issuers import Issuer, invent_issuer
from .rows import generate

__all__ = ["Issuer", "generate", "invent_issuer"]
