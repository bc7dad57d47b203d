"""The `{slots}` of the wordings: each writes a value and records whose it is.

A value is drawn when first written, then kept. Written for several securities at once it is shared by them; names
and codes are listed instead. Outside the mode `live`, what belongs to one event becomes an unlabelled distractor.
"""

from . import amounts, furniture, names, times  # noqa: F401  (importing registers their slots)
from .registry import SLOTS

__all__ = ["SLOTS"]
