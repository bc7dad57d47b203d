"""Alerts as plain text for people: one alone, or several as a digest. Markdown would eat the star of `*ST`."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from model import BEIJING, Schema
from monitor.alerts.payload import NAME_ROLES
from monitor.delivery.receivers.endpoint import Payload
from monitor.settings.receivers import Language
from monitor.terminal import printable

_SAID_ELSEWHERE = {*NAME_ROLES, "security_code", "effective_date", "effective_time", "executor"}
_BETTER_AS_WRITTEN = ("duration", "number")
"""Kinds of role whose typed values, such as PT1H and 0.04, are for programs."""

# Chats obey <at>, <a href>, <@user>, @all and [text](link), even in plain text. 【】 begin our own headings.
_LOOKALIKES = str.maketrans("<>@[]【】", "＜＞＠［］〖〗")
# They also turn whatever looks like an address into a link, and only the announcement's own should be one.
_DOT_OF_A_HOST = re.compile(r"(?<=\w)\.(?=[A-Za-z]{2})")
_GAP_IN_CHINESE = re.compile(r"(?<=[\u3001-\u9fff\uff01-\uff5e]) (?=[\u3001-\u9fff\uff01-\uff5e])")
MAX_LINK_BYTES = 500


class Room(NamedTuple):
    """The bytes that each part may take. With the link, the names and our own words, all fit WeCom's 2,048."""

    details: int
    evidence: int
    title: int


FULL = Room(details=210, evidence=390, title=150)
BRIEF = Room(details=120, evidence=120, title=0)

_PHRASES = {
    "created": ("【{}】", "[{}] "),
    "updated": ("【更新：{}】", "[UPDATED: {}] "),
    "retracted": ("【撤回：{}】", "[RETRACTED: {}] "),
    "updated note": ("以本条为准，取代此前的提醒。", "This replaces the earlier alert."),
    "retracted note": (
        "此前的提醒作废，请核对公告。原提醒内容：",
        "Disregard the earlier alert and check the announcement. It said:",
    ),
    "previous": ("此前", "Before"),
    "contradicted": ("注意：另有公告载明不同的日期或时间。", "Note: another announcement states another date or time."),
    "field": ("{}：{}", "{}: {}"),
    "and": ("；", "; "),
    "date": ("日期", "Date"),
    "delisting_period date": ("整理期首日", "First day"),
    "early_redemption date": ("赎回日", "Call date"),
    "inferred": ("{}（推算）", "{} (inferred)"),
    "expected": ("{}（预计）", "{} (expected)"),
    "no date": ("未载明", "not stated"),
    "no security": ("未载明证券", "security not stated"),
    "evidence": ("原文：“{}”", "Evidence: “{}”"),
    "announcement": ("公告", "Announcement"),
    "published": ("发布", "Published"),
    "long link": ("（链接过长，未附）", "(the link is too long to include)"),
    "digest": ("{} 条提醒", "{} alerts"),
    "test": (
        "dlemc-monitor 测试消息：接收方 {} 可以收到提醒。本条不是提醒。",
        "A test from dlemc-monitor: the receiver {} can get alerts. This is not an alert.",
    ),
}


class Wording:
    def __init__(self, schema: Schema, language: Language, keyword: str | None = None) -> None:
        self._schema = schema
        self._chinese = language == "zh"
        self._ending = f"\n\n{keyword}" if keyword else ""

    def message(self, alerts: Sequence[Payload], max_bytes: int) -> tuple[str, int]:
        """A text of at most `max_bytes`, and how many of the first `alerts` it tells of.

        If they don't all fit in full, it holds as many as it can in brief.
        """
        text = self._join([self._entry(alert, FULL) for alert in alerts])
        if len(alerts) == 1 or len(text.encode()) <= max_bytes:
            return text, len(alerts)
        entries = [self._entry(alert, BRIEF) for alert in alerts]
        while len(entries) > 1 and len(self._join(entries).encode()) > max_bytes:
            entries.pop()
        return self._join(entries), len(entries)

    def test_message(self, receiver: str) -> str:
        return self._join([self._say("test", receiver)])

    def _join(self, entries: list[str]) -> str:
        heading = [self._say("digest", len(entries))] if len(entries) > 1 else []
        return "\n\n".join([*heading, *entries]) + self._ending

    def _say(self, phrase: str, *parts: object) -> str:
        return _PHRASES[phrase][0 if self._chinese else 1].format(*parts)

    def _entry(self, alert: Payload, room: Room) -> str:
        event, kind = alert["data"], alert["type"].rpartition(".")[2]
        told = {role: self._reading(role, argument) for role, argument in event["arguments"].items()}
        name = next((told[role] for role in NAME_ROLES if role in told), "")
        security = f"{fit(name, 90)} {fit(told.get('security_code', ''), 24)}".strip()
        when = " ".join(told[role] for role in ("effective_date", "effective_time") if role in told)
        # The last day to sell comes first, so that it is never the part that is cut.
        roles = sorted(
            (role for role in told if role not in _SAID_ELSEWHERE), key=lambda role: role != "last_trading_date"
        )
        details = [self._say("field", self._role(role), told[role]) for role in roles]
        date = own if (own := f"{event['type']} date") in _PHRASES else "date"
        lines = [
            self._say(kind, fit(self._type(event["type"]), 60)) + (security or self._say("no security")),
            kind != "created" and self._say(f"{kind} note"),
            self._say("field", self._say(date), fit(when, 60) or self._say("no date")),
            fit(self._say("and").join(details), room.details),
            *self._changes(event),
            self._say("evidence", fit(event["evidence"]["text"], room.evidence)),
            *self._source(event["announcement"], room if security else FULL),
        ]
        return "\n".join(line for line in lines if line)

    def _changes(self, event: dict[str, Any]) -> list[str]:
        lines = []
        # A body that follows its title adds many roles. That they were unknown is no news, but for the date.
        was = event.get("previous") or {}
        if previous := {role: value for role, value in was.items() if value or role == "effective_date"}:
            roles = sorted(previous, key=lambda role: not role.startswith("effective_"))
            values = {role: self._typed(role, previous[role] or self._say("no date")) for role in roles}
            before = [f"{self._role(role)} {value}" for role, value in values.items()]
            lines.append(self._say("field", self._say("previous"), fit(self._say("and").join(before), 120)))
        if event.get("contradicted_by"):
            lines.append(self._say("contradicted"))
        return lines

    def _source(self, announcement: dict[str, Any], room: Room) -> list[str]:
        lines = []
        if room.title and announcement["title"]:
            lines.append(self._say("field", self._say("announcement"), fit(announcement["title"], room.title)))
        if room.title and announcement["published"]:
            lines.append(self._say("field", self._say("published"), _moment(announcement["published"])))
        if (url := (announcement["url"] or "").strip()).lower().startswith(("http://", "https://")):
            link = quote(url, safe=":/?#&=%+,;!$")
            lines.append(link if len(link) <= MAX_LINK_BYTES else self._say("long link"))
        return lines

    def _type(self, name: str) -> str:
        """English keeps the Chinese name too, since "delisting" could be 摘牌 or 终止上市."""
        declared = self._schema.types.get(name)
        if declared and self._chinese:
            return declared.chinese
        return f"{_english(name)} {declared.chinese if declared else ''}"

    def _role(self, name: str) -> str:
        declared = self._schema.roles.get(name)
        return declared.chinese if declared and self._chinese else _english(name)

    def _reading(self, role: str, argument: dict[str, Any]) -> str:
        """The typed value where there is one, since 明日 means another day by the time that it is read."""
        is_as_written = argument["value"] is None or self._kind(role) in _BETTER_AS_WRITTEN
        reading = str(argument["text"]) if is_as_written else self._typed(role, argument["value"])
        doubt = next((doubt for doubt in ("expected", "inferred") if argument.get(doubt)), None)
        return self._say(doubt, reading) if doubt and role not in ("security_code", "effective_time") else reading

    def _typed(self, role: str, value: str) -> str:
        return _moment(value) if self._kind(role) == "datetime" else _clock(value)

    def _kind(self, role: str) -> str | None:
        return self._schema.roles[role].kind if role in self._schema.roles else None


def _english(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _clock(time: str) -> str:
    return re.sub(r"^(\d\d:\d\d):00$", r"\1", time)


def _moment(stamp: str) -> str:
    """In Beijing time. Midnight is how feeds write a date."""
    try:
        moment = datetime.fromisoformat(stamp)
        moment = moment.astimezone(BEIJING) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return fit(stamp, 30)
    return f"{moment:%Y-%m-%d} {_clock(f'{moment:%H:%M:%S}')}".removesuffix(" 00:00")


def fit(text: str, max_bytes: int) -> str:
    """Text from a feed as one line that a chat will not obey, cut to `max_bytes`."""
    start = _GAP_IN_CHINESE.sub("", " ".join(text.split()))[: max_bytes + 1]
    line = _DOT_OF_A_HOST.sub("．", printable(start)).replace("://", "：//").translate(_LOOKALIKES).encode()
    return line.decode() if len(line) <= max_bytes else line[: max_bytes - 3].decode(errors="ignore") + "…"
