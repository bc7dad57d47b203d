"""Text with its case, width and script made uniform, one character for one."""

import unicodedata
from functools import cache

import opencc

_QUOTES = {"“": "「", "”": "」", "『": "「", "』": "」", "‘": "'", "’": "'", "—": "-", "–": "-"}
CIRCLED_NUMBERS = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
"""They part items. As digits they would join the name or the date that follows."""


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


class _Folding(dict[int, str]):
    """One character for one, so that offsets hold. Filled as characters are met."""

    def __missing__(self, point: int) -> str:
        character = chr(point)
        if character in "\n\r\v\f\x85\u2028\u2029":
            folded = "\n"
        elif character.isspace() or unicodedata.category(character) in ("Cc", "Cf", "Cs"):
            folded = " "
        elif character in CIRCLED_NUMBERS:
            folded = "、"
        else:
            folded = _QUOTES.get(character) or _simplifier().convert(unicodedata.normalize("NFKC", character).lower())
        self[point] = folded if len(folded) == 1 else character
        return self[point]


FOLDING = _Folding()


def fold(text: str) -> str:
    """Lower case, half width and simplified script, without white space."""
    return text.translate(FOLDING).replace("\n", "").replace(" ", "")
