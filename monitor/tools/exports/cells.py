"""Values as text, and the text that a spreadsheet would take for something else."""

import json
import re
from datetime import date, time
from decimal import Decimal

_FORMULA = re.compile(r"[\t\r\n]|[\s\0-\x1f\u200b\ufeff]*[-=+@－＝＋＠]")
_FIGURE = re.compile(r"\s*\.?\d[\d\s.,:/%eE+-]*")


def as_text(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case date() | time():
            return value.isoformat()
        case Decimal():
            return f"{value:f}"
        case dict():
            return json.dumps(value, ensure_ascii=False) if value else ""
    return "" if value is None else str(value)


def looks_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text))


def looks_like_figure(text: str) -> bool:
    """As a number or a date, a code would lose its zeros and a long id its last digits."""
    return bool(_FIGURE.fullmatch(text))
