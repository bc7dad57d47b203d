"""A security is a code on an exchange. `read_code` is the one place where a written code becomes one."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from model.events import SecurityKind

Exchange = Literal["SSE", "SZSE", "BSE", "NEEQ", "HKEX"]

_MARKS: dict[Exchange, tuple[str, ...]] = {
    "SSE": ("SH", "SS", "XSHG", "SSE", "SHSE"),
    "SZSE": ("SZ", "XSHE", "SZSE"),
    "BSE": ("BJ", "BSE"),
    "NEEQ": ("NQ",),
    "HKEX": ("HK",),
}
_EXCHANGE_OF_MARK = {mark: exchange for exchange, marks in _MARKS.items() for mark in marks}
_MARK = "|".join([*_EXCHANGE_OF_MARK, "OF", "IB"])
_WRITTEN = re.compile(rf"(?:({_MARK})[.:]?)?([0-9]{{1,9}}|[0-9]{{1,3}},[0-9]{{3}})(?:\.0+)?(?:\.?({_MARK}))?")
_LONGEST_WRITTEN = 256
_WRAPPING = "='\"‘’“”\u200b\ufeff\ufffd"

_KINDS = {
    SecurityKind.PREFERRED: re.compile(r"(?:360|1400|8200)\d+"),
    SecurityKind.SHARE: re.compile(r"(?:00[0-4]|20[01]|30[0-2]|60[0135]|68[89]|900|920|4[0-3]\d|8[378]\d)\d{3}|\d{5}"),
    SecurityKind.FUND: re.compile(r"(?:15[09]|16\d|18[04]|5[0168]\d|520|530)\d{3}"),
    SecurityKind.BOND: re.compile(r"(?:0[12]|1\d|2[1-9]|52)\d{4}"),
}
_OWN_RANGES: dict[Exchange, re.Pattern[str]] = {
    "SSE": re.compile(r"(?:60[0135]|68[89]|900|11[0138]|5[0168]\d|52[06]|530|551)\d{3}"),
    "SZSE": re.compile(r"(?:00[0-4]|20[01]|30[0-2])\d{3}"),
    "BSE": re.compile(r"920\d{3}"),
    "HKEX": re.compile(r"\d{5}"),
}
_SHARED_RANGE = re.compile(r"(?:12[378]|15[09]|16\d|18[04])\d{3}")
"""Bonds in Shanghai; funds and convertibles in Shenzhen."""
_NEWER_FUNDS = re.compile(r"(?:526|551)\d{3}")
_OVER_THE_COUNTER = re.compile(r"[48]\d{5}")
_SHANGHAI_BOND = re.compile(r"(?:\d\d|PR|H\d|[GS]\d\d)(?!.*(?:ETF|LOF|转))", re.IGNORECASE)
_SHENZHEN_PRODUCT = re.compile(r"转债|转\d|定[转\d]|转退|退债|ETF|LOF|REIT|基金", re.IGNORECASE)


class Security(NamedTuple):
    code: str
    """Bare digits."""
    exchange: Exchange | None = None
    """None while nothing has told it."""

    def __str__(self) -> str:
        """The shortest form that reads back as this security."""
        is_plain = self.exchange in (None, _exchange_of_range(self.code))
        return self.code if is_plain or not self.exchange else f"{self.code}.{_MARKS[self.exchange][0]}"

    @property
    def kinds(self) -> set[SecurityKind]:
        """What it may be. Empty for a range that is unknown."""
        if _NEWER_FUNDS.fullmatch(self.code):
            return {SecurityKind.FUND}
        usual = {kind} if (kind := kind_of_code(self.code)) else set()
        if not _SHARED_RANGE.fullmatch(self.code) or self.exchange == "SZSE":
            return usual
        return {SecurityKind.BOND} if self.exchange else usual | {SecurityKind.BOND}

    def may_be(self, other: "Security") -> bool:
        return self.code == other.code and (self.exchange == other.exchange or None in (self.exchange, other.exchange))

    def placed(self, exchange: str | None = None, name: str | None = None) -> "Security":
        """With its exchange, if that was open and either the `exchange` that a text names or its `name` settles it."""
        if self.exchange:
            return self
        possible: tuple[Exchange, ...] = ("BSE", "NEEQ") if _OVER_THE_COUNTER.fullmatch(self.code) else ("SSE", "SZSE")
        if name and exchange not in possible and _SHARED_RANGE.fullmatch(self.code):
            exchange = "SSE" if _SHANGHAI_BOND.match(name) else "SZSE" if _SHENZHEN_PRODUCT.search(name) else None
        return Security(self.code, next((one for one in possible if one == exchange), None))

    def may_share_an_issuer(self, other: "Security") -> bool:
        """An issuer has one share of each class, and any number of bonds."""
        return self != other and (self.share_class is None or self.share_class != other.share_class)

    @property
    def share_class(self) -> str | None:
        if self.kinds != {SecurityKind.SHARE}:
            return None
        return "H" if self.exchange == "HKEX" else "B" if self.code.startswith(("20", "900")) else "A"


def read_code(written: str, *, in_text: bool = False) -> Security | None:
    """The security of `600000.SH`, `sh600000` or `="600000"`, and None for what is no code, such as `--` or `nan`.

    A spreadsheet drops zeros, so 2528 is 002528. A notice's text does not: four digits `in_text` are Hong Kong's.
    """
    return _read_code(written, in_text) if len(written) <= _LONGEST_WRITTEN else None


@lru_cache(maxsize=16_384)
def _read_code(written: str, in_text: bool) -> Security | None:
    compact = "".join(unicodedata.normalize("NFKC", written).split())
    match = _WRITTEN.fullmatch(compact.strip(_WRAPPING).upper())
    if match is None or not (digits := match[2].replace(",", "")).strip("0"):
        return None
    exchange = _EXCHANGE_OF_MARK.get(match[3] or match[1])
    if in_text and not exchange and (len(digits) < 4 or "," in match[2]):
        return None
    # Hong Kong's codes have five digits, and one that begins with a zero has lost none.
    is_short = exchange == "HKEX" or (not exchange and (in_text or (len(digits) == 5 and digits[0] in "08")))
    code = digits.zfill(5 if is_short else 6)
    return Security(code, exchange or _exchange_of_range(code))


def kind_of_code(code: str) -> SecurityKind | None:
    """The usual kind of a range. The network learned from this, so a change needs new weights."""
    return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(code)), None)


def _exchange_of_range(code: str) -> Exchange | None:
    return next((name for name, pattern in _OWN_RANGES.items() if pattern.fullmatch(code)), None)
