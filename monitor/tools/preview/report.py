"""What a new model would change, for a person or as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from monitor.tools.listing import aligned
from monitor.tools.preview.changes import Row

_CHANGES = "gained", "lost", "changed"
_KINDS = "created", "updated", "retracted"
_NAMING_ROLES = "security_code", "short_name", "security_name", "company", "executor"


@dataclass
class Report:
    model_version: str
    announcements: int = 0
    failures: int = 0
    events: list[Row] = field(default_factory=list)
    facts: list[Row] = field(default_factory=list)
    statuses: list[Row] = field(default_factory=list)
    alerts: list[Row] = field(default_factory=list)

    def finish(self, announcements: int, failures: int) -> None:
        self.announcements, self.failures = announcements, failures
        for rows in self.facts, self.statuses:
            rows.sort(key=lambda row: (row["security_code"] or "~", row["name"] or ""))
        # A decision leaves open what it does not speak of, such as the end of a halt whose start it confirms.
        outflanked = {fact["decision_id"] for fact in self.facts}
        for event in self.events:
            if event["kept_by_decision"] in outflanked:
                event["kept_by_decision"] = None

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "announcements": self.announcements,
            "failures": self.failures,
            "events": _count(self.events, "change", _CHANGES),
            "kept_by_decisions": sum(bool(event["kept_by_decision"]) for event in self.events),
            "facts": _count(self.facts, "change", _CHANGES),
            "statuses": len(self.statuses),
            "alerts": _count(self.alerts, "kind", _KINDS),
        }

    def to_json(self) -> dict[str, Any]:
        lists = {name: getattr(self, name) for name in ("events", "facts", "statuses", "alerts")}
        return {"model_version": self.model_version, "summary": self.summary, **lists}

    def lines(self) -> Iterator[str]:
        """The summary comes last, where a terminal leaves it in view."""
        kept = [event for event in self.events if event["kept_by_decision"]]
        for heading, rows in (
            ("Events", [_event(row) for row in self.events if not row["kept_by_decision"]]),
            ("Events that change, but a decision keeps the result as it is", [_event(row) for row in kept]),
            ("Facts", [_change(row) for row in self.facts]),
            ("Status now", [_status(row) for row in self.statuses]),
            ("Alerts that --alerts would send", [_alert(row) for row in self.alerts]),
        ):
            if rows:
                yield from (heading, *(f"  {line}" for line in aligned(rows, list(rows[0]))), "")
        summary = self.summary
        yield f"Dry run of {self.model_version}: nothing was changed."
        yield f"  announcements: {self.announcements:,} read, {self.failures:,} failed"
        if not (self.announcements or self.failures):
            yield "  none of those days has an announcement that this model has not read; DLEMC_MODEL names another"
        yield f"  events: {_listed(summary['events'])}; decisions keep the result of {len(kept):,}"
        yield f"  facts: {_listed(summary['facts'])}"
        yield f"  securities whose status changes: {len(self.statuses):,}"
        yield f"  alerts, with --alerts: {_listed(summary['alerts'])}"


def _count(rows: Sequence[Row], column: str, names: Sequence[str]) -> dict[str, int]:
    counts = Counter(row[column] for row in rows)
    return {name: counts[name] for name in names}


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _security(row: Row) -> str:
    return " ".join(filter(None, [row["security_code"], row["name"]]))


def _change(row: Row) -> Row:
    before, after = row["before"], row["after"]
    if row["change"] == "changed":
        roles = [role for role in before | after if before.get(role) != after.get(role)]
        values = [f"{role} {_short(before.get(role))} → {_short(after.get(role))}" for role in roles]
    else:
        values = [f"{role} {_short(one)}" for role, one in (before or after or {}).items() if role not in _NAMING_ROLES]
    return {"change": row["change"], "security": _security(row), "type": row["type"], "values": ", ".join(values)}


def _event(row: Row) -> Row:
    decision = {"decision": row["kept_by_decision"]} if row["kept_by_decision"] else {}
    return decision | {"announcement": row["announcement"]["id"]} | _change(row) | {"evidence": row["evidence"][:40]}


def _status(row: Row) -> Row:
    return {"security": _security(row), "before": _in_words(row["before"]), "after": _in_words(row["after"])}


def _in_words(status: Row | None) -> str | None:
    if not status:
        return None
    since = f" since {_short(status['since'])}" if status["since"] else ""
    then = f", {status['next_status']} from {_short(status['next_change_at'])}" if status["next_change_at"] else ""
    return f"{status['status']}{since}{then}"


def _alert(row: Row) -> Row:
    what = {"kind": row["kind"], "security": _security(row), "type": row["type"], "date": row["effective_date"]}
    return what | {"receivers": ", ".join(row["receivers"]), "announcement": row["announcement"]["id"]}


def _short(value: object) -> str:
    """A time in Beijing loses its zone, and a midnight its time."""
    written = "-" if value is None else str(value)
    return written[:16].replace("T", " ").removesuffix(" 00:00") if written.endswith("+08:00") else written
