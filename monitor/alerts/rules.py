"""Which events are alerted, and to which receivers."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from model import Event, Schema, normal_code
from monitor.alerts.age import is_too_old
from monitor.alerts.facts import EventJson, Fact, fact_of, value
from monitor.alerts.rule import Condition, Rule
from monitor.announcements.announcement import Announcement
from monitor.lists.code_lists import read_code_changes, read_watchlist
from monitor.lists.list_file import ListFile
from monitor.settings import Settings
from monitor.settings.rules import KAFKA, RuleSettings

__all__ = ["KAFKA", "Rules"]


class Rules:
    """The configured rules, and one that sends DLEMC_WATCH to Kafka unless another names Kafka."""

    def __init__(self, settings: Settings, schema: Schema) -> None:
        self._settings = settings
        self._schema = schema
        paths = {rule.watchlist for rule in settings.rules if isinstance(rule.watchlist, Path)}
        self._watchlists = {path: ListFile(path, read_watchlist) for path in paths}
        self._code_table = ListFile(settings.code_changes, read_code_changes) if settings.code_changes else None
        named = [(rule.name or f"rule {number}", rule) for number, rule in enumerate(settings.rules, 1)]
        if not any(KAFKA in rule.receivers for rule in settings.rules):
            named.append(("DLEMC_WATCH", RuleSettings(receivers=(KAFKA,))))
        self.all = [Rule(name, rule, settings.types_of(rule, schema), self._watchlists) for name, rule in named]
        self.watched = settings.watched_types(schema)
        """The types that can reach Kafka."""
        self._renumber()

    @property
    def code_changes(self) -> dict[str, str] | None:
        return self._code_table.entries if self._code_table else None

    @property
    def files(self) -> list[ListFile]:
        return [*self._watchlists.values(), *filter(None, [self._code_table])]

    def refresh(self) -> None:
        """Follows the files of the lists. It blocks, and must not run while events are being judged."""
        before = [file.entries for file in self.files]
        for file in self.files:
            file.refresh()
        if any(file.entries is not entries for file, entries in zip(self.files, before, strict=True)):
            self._renumber()

    def examine(self, rule: Rule, event: Event, announcement: Announcement) -> Iterator[Condition]:
        filed_under = normal_code(announcement.security_code or "")
        return rule.examine(event, self.latest_code(event.value("security_code")), self.latest_code(filed_under))

    def receivers(self, event: Event, announcement: Announcement) -> list[str]:
        """Each once, however many rules name it."""
        taking = [rule for rule in self.all if all(found.passes for found in self.examine(rule, event, announcement))]
        return list(dict.fromkeys(receiver for rule in taking for receiver in rule.settings.receivers))

    def is_too_old(self, event: Event, announcement: Announcement) -> bool:
        return is_too_old(event, announcement.published, self._settings.max_alert_age, datetime.now(UTC))

    def destination(self, receiver: str, event_type: str) -> str:
        return self._settings.alert_topic(event_type) if receiver == KAFKA else receiver

    def latest_code(self, code: str | None) -> str | None:
        if code and len(code) == 4:
            code = f"0{code}"  # Hong Kong's notices write either four digits or five.
        return code and (self.code_changes or {}).get(code, code)

    def spellings(self, code: str) -> set[str]:
        """Every code that the security has had, as events may have it."""
        latest = self.latest_code(code) or code
        codes = {code, latest, *self._old_codes.get(latest, ())}
        return codes | {one.removeprefix("0") for one in codes if len(one) == 5}

    def fact(self, event: EventJson) -> Fact | None:
        return fact_of(event, self.latest_code(value(event, "security_code")), self._schema)

    def anchors(self, event_type: str) -> tuple[str, ...]:
        declared = self._schema.types.get(event_type)
        return declared.anchors if declared else ()

    @property
    def warnings(self) -> list[str]:
        found = []
        for receiver in (KAFKA, *self._settings.receivers):
            rules = [rule for rule in self.all if receiver in rule.settings.receivers]
            types = {event_type for rule in rules for event_type in rule.types}
            if not rules:
                found.append(f"no rule names the receiver {receiver}, so it gets no alerts")
            elif not types:
                found.append(f"DLEMC_WATCH names no type, so {receiver} gets no alerts")
            elif "delisting" in types and "listing_termination" not in types:
                found.append(
                    f"{receiver} gets delisting (摘牌) without listing_termination (终止上市); `delistings` has both"
                )
        return found

    def _renumber(self) -> None:
        changes = self.code_changes or {}
        self._old_codes: dict[str, list[str]] = {}
        for old, new in changes.items():
            self._old_codes.setdefault(new, []).append(old)
        for rule in self.all:
            rule.renumber(changes)
