"""Which events are alerted, and to which receivers."""

from datetime import UTC, datetime

from model import Schema
from monitor.alerts.age import is_too_old
from monitor.alerts.rule import Rule
from monitor.alerts.watchlist import Subject
from monitor.book.directory import Directory
from monitor.book.entries import Entry
from monitor.lists.user_lists import UserLists
from monitor.settings import Settings
from monitor.settings.rules import KAFKA, RuleSettings


def alerted_types(settings: Settings) -> frozenset[str]:
    """The types that can reach any receiver."""
    schema = settings.load_schema()
    return settings.watched_types(schema).union(*(settings.types_of(rule, schema) for rule in settings.rules))


class Rules:
    """The configured rules, and one that sends DLEMC_WATCH to Kafka unless another names Kafka."""

    def __init__(self, settings: Settings, schema: Schema, lists: UserLists) -> None:
        self._settings = settings
        self._schema = schema
        named = [(rule.name or f"rule {number}", rule) for number, rule in enumerate(settings.rules, 1)]
        if not any(KAFKA in rule.receivers for rule in settings.rules):
            named.append(("DLEMC_WATCH", RuleSettings(receivers=(KAFKA,))))
        self.all = [Rule(name, rule, settings.types_of(rule, schema), lists.watchlists) for name, rule in named]
        self.watched = settings.watched_types(schema)
        """The types that can reach Kafka."""

    def receivers(self, entry: Entry, directory: Directory) -> list[str]:
        """Each once, however many rules name it."""
        event, subject = entry.event or {}, Subject.of(entry, directory)
        taking = [rule for rule in self.all if all(found.passes for found in rule.examine(event, subject))]
        return list(dict.fromkeys(receiver for rule in taking for receiver in rule.settings.receivers))

    def is_too_old(self, entry: Entry) -> bool:
        return is_too_old(entry, self._settings.max_alert_age, datetime.now(UTC))

    def destination(self, receiver: str, event_type: str) -> str:
        return self._settings.alert_topic(event_type) if receiver == KAFKA else receiver

    def anchors(self, event_type: str) -> tuple[str, ...]:
        declared = self._schema.types.get(event_type)
        return declared.anchors if declared else ()

    @property
    def warnings(self) -> list[str]:
        found = []
        for receiver in (KAFKA, *self._settings.receivers):
            rules = [rule for rule in self.all if receiver in rule.settings.receivers]
            types = {event_type for rule in rules for event_type in rule.types}
            if not rules and receiver in self._settings.briefed_receivers:
                continue
            if not rules:
                found.append(f"no rule names the receiver {receiver}, so it gets no alerts")
            elif not types:
                found.append(f"DLEMC_WATCH names no type, so {receiver} gets no alerts")
            elif "delisting" in types and "listing_termination" not in types:
                found.append(
                    f"{receiver} gets delisting (摘牌) without listing_termination (终止上市); `delistings` has both"
                )
        return found
