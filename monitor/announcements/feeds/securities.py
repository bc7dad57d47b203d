"""The security under which a record is filed, from codes as feeds and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Sequence

from model import SecurityKind, read_code

_SEPARATORS = re.compile(r"[,，、;；]")
_SUBJECT = re.compile(r"关于(?:公司)?[“\"「]?(.*)")


def choose_security(codes: Sequence[str], names: Sequence[str], title: str) -> tuple[str, str]:
    """Of several, the one that the title is about or names first, else the first mainland share, with its name."""
    if len(parts := _each(codes)) > len(codes):
        codes, names = parts, [part for name in names for part in _SEPARATORS.split(name)]
    codes = [str(read_code(code) or code.strip()) for code in codes] or [""] * len(names)
    if len(names) != len(codes):
        names = [names[0] if len(names) == 1 else ""] * len(codes)
    if len(codes) == 1:
        return codes[0], names[0]
    heading = _compact(title[:200])
    # In 甲股份:关于“甲转债”摘牌的公告 the share is only the filer. If 股票 is there too, its events need its code.
    subject = match[1] if "股票" not in heading and (match := _SUBJECT.search(heading)) else ""

    def rank(security: tuple[str, str]) -> tuple[bool, bool, int, bool]:
        code, name = read_code(security[0]), _compact(security[1])
        place = heading.find(name) if name and name in heading else len(heading)
        kinds = code.kinds if code and len(code.code) == 6 else None
        is_share = kinds == {SecurityKind.SHARE}
        is_subject = kinds is not None and not is_share and bool(name) and subject.startswith(name)
        return not code, not is_subject, place, not is_share

    return min(zip(codes, names, strict=True), key=rank, default=("", ""))


def other_codes(codes: Sequence[str], chosen: str) -> list[str]:
    securities = dict.fromkeys(str(security) for code in _each(codes) if (security := read_code(code)))
    return [code for code in securities if code != chosen]


def _each(codes: Sequence[str]) -> Sequence[str]:
    """One cell may hold several codes."""
    parts = _SEPARATORS.split(codes[0]) if len(codes) == 1 else []
    return parts if len(parts) > 1 and all(map(read_code, parts)) else codes


def _compact(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())
