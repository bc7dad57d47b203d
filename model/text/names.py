"""When two written names are one security's."""

import re

from model.text.folding import fold

_MARKS = re.compile(r"^(?:xd|xr|dr)?(?:s?\*?st|pt|退市|[ncs](?![a-z]))?|(?:-[uwd]+)?(?:退|(?<![a-z])a股?|(?<=b)股)?$")
_CUT_SHORT = re.compile(r"xd|xr|dr")


def name_stem(name: str) -> str:
    """Folded, and without the marks that come and go, such as ST, N, 退 and -U. A B share keeps its B."""
    return _MARKS.sub("", fold(name)) or fold(name)


def is_cut_short(name: str) -> bool:
    """On an ex-dividend day a mark such as XD takes the place of a name's last character."""
    return bool(_CUT_SHORT.match(fold(name)))


def may_be_one_company(first: str, second: str) -> bool:
    """A marked name abbreviates the plain one, as ST宜纸 does 宜宾纸业."""
    stems = [name_stem(name).removesuffix("b") for name in (first, second)]
    short, long = sorted(stems, key=len)
    is_marked = any(stem != fold(name) for stem, name in zip(stems, (first, second), strict=True))
    letters = iter(long)
    return short in long or (is_marked and all(letter in letters for letter in short))
