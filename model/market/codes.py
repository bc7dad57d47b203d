"""What a security's code tells of its kind and its exchange."""

import re

from model.events import SecurityKind

_CODES = {
    SecurityKind.PREFERRED: re.compile(r"(?:360|1400|8200)\d+"),
    SecurityKind.SHARE: re.compile(r"(?:00[0-4]|20[01]|30[0-2]|60[0135]|68[89]|900|920|4[0-3]\d|8[378]\d)\d{3}|\d{5}"),
    SecurityKind.FUND: re.compile(r"(?:15[09]|16\d|18[04]|5[0168]\d|520|530)\d{3}"),
    SecurityKind.BOND: re.compile(r"(?:0[12]|1\d|2[1-9]|52)\d{4}"),
}
_EXCHANGES = {
    "SSE": re.compile(r"(?:60[0135]|68[89]|900|11[0138]|5[0168]\d)\d{3}"),
    "SZSE": re.compile(r"(?:00[0-4]|20[01]|30[0-2]|12[378]|159|16\d)\d{3}"),
    "BSE": re.compile(r"920\d{3}"),
    "HKEX": re.compile(r"\d{5}"),
}


def kind_of_code(code: str) -> SecurityKind | None:
    return next((kind for kind, pattern in _CODES.items() if pattern.fullmatch(code)), None)


def exchange_of_code(code: str) -> str | None:
    """None for the ranges that two exchanges share, as they do for most bonds."""
    return next((name for name, pattern in _EXCHANGES.items() if pattern.fullmatch(code)), None)
