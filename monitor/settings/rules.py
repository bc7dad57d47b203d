"""One `[[rules]]` table of the settings, and the age limit. docs/alerts.md explains each key."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, field_validator

from model import Exchange, Security, SecurityKind, read_code

KAFKA = "kafka"

_AGE = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([smhd]?)")
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_CHINESE = {
    "上交所": "SSE",
    "深交所": "SZSE",
    "北交所": "BSE",
    "新三板": "NEEQ",
    "港交所": "HKEX",
    "股票": "share",
    "优先股": "preferred",
    "债券": "bond",
    "基金": "fund",
}


def _read_age(written: object) -> object:
    match = _AGE.fullmatch(str(written).strip().lower())
    if match:
        return float(match[1]) * _SECONDS[match[2]]
    if isinstance(written, str) and not written.startswith("P"):
        raise ValueError("expected seconds, or a span such as 90m, 36h or 3d")
    return written


Age = Annotated[timedelta, Field(ge=timedelta(0)), BeforeValidator(_read_age)]


def take_one_as_a_list(value: object) -> object:
    return re.findall(r"[^\s,，、]+", value) if isinstance(value, str) else value


def _read_watchlist(value: object) -> frozenset[Security] | Path:
    if isinstance(value, str | Path):
        return Path(value)
    if not (isinstance(value, list) and value):
        raise ValueError("expected a list of codes, or the name of a file")
    codes = {str(written): read_code(str(written)) for written in value}
    if wrong := [written for written, code in codes.items() if code is None]:
        raise ValueError(f"{wrong[0]!r} is not a security's code")
    return frozenset(filter(None, codes.values()))


WatchlistSetting = Annotated[frozenset[Security] | Path | None, PlainValidator(_read_watchlist)]


class RuleSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str | None = None
    receivers: tuple[str, ...] = Field(min_length=1)
    types: tuple[str, ...] | None = Field(default=None, min_length=1)
    watchlist: WatchlistSetting = None
    exchanges: tuple[Exchange, ...] | None = Field(default=None, min_length=1)
    kinds: tuple[SecurityKind, ...] | None = Field(default=None, min_length=1)
    min_confidence: float = Field(default=0, ge=0, le=1)
    master_only: bool = False
    if_unknown: Literal["send", "skip"] = "send"

    @field_validator("receivers", "types", mode="before")
    @classmethod
    def _take_one_as_a_list(cls, value: object) -> object:
        return take_one_as_a_list(value)

    @field_validator("exchanges", "kinds", mode="before")
    @classmethod
    def _translate(cls, value: object) -> object:
        names = take_one_as_a_list(value)
        spellings = _CHINESE | {english.lower(): english for english in _CHINESE.values()}
        return [spellings.get(str(name).lower(), name) for name in names] if isinstance(names, list) else names


def find_lists_beside(config: Path, values: dict[str, Any]) -> None:
    """A list that the settings file names is looked for from that file's folder, wherever the daemon was started."""
    rules, briefings = values.get("rules"), values.get("briefings")
    tables = [(rule, "watchlist") for rule in rules] if isinstance(rules, list) else []
    tables += [(briefing, "watchlist") for briefing in briefings.values()] if isinstance(briefings, dict) else []
    for table, key in [*tables, *((values, key) for key in ("code_changes", "securities", "collect_watchlist"))]:
        if isinstance(table, dict) and isinstance(table.get(key), str):
            table[key] = config.parent / Path(table[key]).expanduser()


def explain_rule_problem(place: tuple[Any, ...], kind: str, message: str) -> str:
    """`place` is where pydantic found it, below `rules`."""
    if len(place) < 2:
        return "DLEMC_RULES: begin each rule with [[rules]], in double brackets"
    if kind == "extra_forbidden":
        message = f"a rule has only the keys {', '.join(RuleSettings.model_fields)}"
    return f"DLEMC_RULES: rule {place[0] + 1}, {place[1]}: {message}"
