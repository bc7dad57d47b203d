"""Says things in one language. Times are Beijing's."""

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Any

from model import BEIJING, Schema, ValueKind
from monitor.alerts.board_words import BoardWords
from monitor.console.vocabulary import REFUSALS, TERMS
from monitor.settings.receivers import Language

_WEEKDAYS = "一二三四五六日", ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_UNITS = (86_400, "天", "d"), (3600, "小时", "h"), (60, "分钟", "min"), (1, "秒", "s")
_ROLES = {"security_code": "Code", "effective_date": "Date", "effective_time": "Time", "executor": "Exchange"}
_BETTER_AS_WRITTEN = (ValueKind.DURATION, ValueKind.NUMBER, ValueKind.EXCHANGE)


class Words:
    def __init__(self, language: Language, schema: Schema) -> None:
        self.language = language
        self.board = BoardWords(language)
        """As `dlemc status`, the workbook and briefings say it."""
        self._schema = schema

    def __call__(self, chinese: str, english: str, *values: object) -> str:
        chosen = chinese if self.language == "zh" else english
        return chosen.format(*values) if values else chosen

    def term(self, table: str, key: str | None) -> str:
        return self(*TERMS[table].get(key or "", (key or "", key or "")))

    def type(self, name: str) -> str:
        known = self._schema.types.get(name)
        return self(known.chinese if known else name, name.replace("_", " ").capitalize())

    def role(self, name: str) -> str:
        if name == "type":
            return self("类型", "Type")
        known = self._schema.roles.get(name)
        return self(known.chinese if known else name, _ROLES.get(name) or name.replace("_", " ").capitalize())

    def argument(self, role: str, argument: Mapping[str, Any]) -> str:
        """Typed values such as PT1H and 0.04 are for programs."""
        known = self._schema.roles.get(role)
        if not argument["value"] or (known and known.kind in _BETTER_AS_WRITTEN):
            return str(argument["text"])
        return self.value(role, argument["value"])

    def value(self, role: str, value: str | None) -> str:
        if not value:
            return "—"
        if role == "type":
            return self.type(value)
        if re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+08:00", value):
            return value[:16].replace("T", " ").removesuffix(" 00:00")
        return value.removesuffix(":00") if re.fullmatch(r"\d\d:\d\d:00", value) else value

    def moment(self, at: date | None) -> str:
        """A midnight stands for its day."""
        if isinstance(at, datetime):
            return at.astimezone(BEIJING).isoformat(" ", "minutes")[:16].removesuffix(" 00:00")
        return at.isoformat() if at else "—"

    def clock(self, at: datetime) -> str:
        return f"{at.astimezone(BEIJING):%H:%M:%S}"

    def day(self, at: datetime) -> str:
        day = at.astimezone(BEIJING).date()
        return f"{day} " + self(f"周{_WEEKDAYS[0][day.weekday()]}", _WEEKDAYS[1][day.weekday()])

    def days_away(self, at: date, now: datetime) -> str:
        day = at.astimezone(BEIJING).date() if isinstance(at, datetime) else at
        days = (day - now.astimezone(BEIJING).date()).days
        if near := {-1: ("昨天", "yesterday"), 0: ("今天", "today"), 1: ("明天", "tomorrow")}.get(days):
            return self(*near)
        return self("{} 天后", "in {} days", days) if days > 0 else self("{} 天前", "{} days ago", -days)

    def length(self, span: timedelta | float) -> str:
        seconds = max(span.total_seconds() if isinstance(span, timedelta) else span, 0)
        size, *names = next((unit for unit in _UNITS if seconds >= unit[0]), _UNITS[-1])
        return f"{seconds // size:,.0f} {self(*names)}"

    def refusal(self, cause: str) -> str:
        """Roles and types get the names that the form gives them."""
        for pattern, chinese in REFUSALS.items():
            if self.language == "zh" and (match := re.fullmatch(pattern, cause)):
                return chinese.format(*map(self._named, match.groups())).replace(" or ", " 或 ")
        role, colon, rest = cause.partition(": cannot read ")
        return self._named(role) + colon + rest if colon else cause

    def _named(self, word: str) -> str:
        return (
            self.role(word) if word in self._schema.roles else self.type(word) if word in self._schema.types else word
        )
