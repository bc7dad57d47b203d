"""Codes as feeds and spreadsheets write them."""

import re
import unicodedata

_MARKET = r"S[HZS]|BJ|HK|NQ|OF|XSH[GE]|SSE|SZSE|BSE|SHSE"
_CODE = re.compile(rf"(?:({_MARKET})[.:]?)?([0-9]{{1,6}})(?:\.0+)?(?:\.?({_MARKET}))?")


def clean_code(written: str) -> str:
    """`600000.SH`, `sh600000` and `="600000"` become 600000, and 2528 gets its zeros back. Other text stays."""
    match = match_code(written)
    if match is None:
        return written.strip()
    digits = match[2]
    if "HK" in (match[1], match[3]):
        return digits.zfill(5)
    # Hong Kong's codes have five digits, and one that begins with a zero has lost none.
    return digits if len(digits) == 5 and digits[0] in "08" else digits.zfill(6)


def normal_code(written: str) -> str | None:
    """The code as events have it, or None for what is no code."""
    code = clean_code(
        re.sub(
            r"(?<=\d),(?=\d{3}$)|\.IB$",
            "",
            unicodedata.normalize("NFKC", written).upper().strip(" \t=\"'‘’“”\u200b\ufeff"),
        )
    )
    return code if re.fullmatch("[0-9]{5,9}", code) else None


def match_code(written: str) -> re.Match[str] | None:
    return _CODE.fullmatch(
        "".join(unicodedata.normalize("NFKC", written).split()).strip("='\"\u200b\ufeff\ufffd").upper()
    )
