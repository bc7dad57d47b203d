"""What one notice is about, what its text has said so far, and the labels that follow from that."""

import random
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from .issuers import Exchange
from .securities import Security

# The wordings' short names for the event types.
TYPES = {
    "list": "listing",
    "susp": "suspension",
    "halt": "temporary_halt",
    "resume": "resumption",
    "delist": "delisting",
    "rename": "name_change",
    "coupon": "interest_payment",
    "transfer": "bond_transfer",
    "pause": "listing_suspension",
    "end": "listing_termination",
    "redeem": "maturity_redemption",
}
_BOND_TYPES = ("list", "transfer", "coupon", "redeem")
# Roles that belong to a security, and the types whose events on that security take them.
_SECURITY_ROLES = {
    "security_name": tuple(TYPES),
    "short_name": tuple(TYPES),
    "security_code": tuple(TYPES),
    "new_company": ("rename",),
    "new_short_name": ("rename",),
    "decision_date": ("pause", "end", "delist"),
    "last_trading_date": ("delist", "end", "redeem"),
    "record_date": ("coupon", "redeem"),
    "interest_period": ("coupon", "redeem"),
    "term": _BOND_TYPES,
    "total_shares": ("list",),
    "listed_shares": ("list",),
    "coupon_rate": _BOND_TYPES,
    "issue_amount": _BOND_TYPES,
    "payment_per_unit": ("coupon", "redeem"),
    "trading_unit": ("list", "transfer"),
}


class InconsistentError(Exception):
    """The wordings drawn contradict each other or would make a label ambiguous: draw the notice again."""


class Scope(NamedTuple):
    """What the words being rendered are about. Only in the mode `live` do they announce anything."""

    securities: tuple[Security, ...]
    types: tuple[str, ...]
    mode: str
    tags: frozenset[str]


@dataclass
class Scene:
    rng: random.Random
    published: date
    exchange: Exchange
    securities: tuple[Security, ...]
    sibling: Security  # of the same issuer, and not affected
    tags: frozenset[str]
    date_style: str
    title: str = ""
    counter: int = 0
    values: dict[Hashable, Any] = field(default_factory=dict)
    # By (owner, role); the owner is a security, a (security, type), a company's name or the exchange.
    mentions: dict[tuple[Hashable, str], list[str | date]] = field(default_factory=lambda: defaultdict(list))
    date_forms: dict[date, list[str]] = field(default_factory=lambda: defaultdict(list))
    distractors: list[str] = field(default_factory=list)
    evidence: dict[tuple[Security, str], list[str]] = field(default_factory=lambda: defaultdict(list))
    intraday: set[tuple[Security, str]] = field(default_factory=set)

    def announce(self, scope: Scope, quotation: str) -> None:
        for type_ in scope.types:
            for security in scope.securities:
                self.evidence[security, type_].append(quotation)
                if type_ == "halt" and ("盘中" in quotation or "触发临停" in quotation):
                    self.intraday.add((security, type_))

    def events(self) -> list[dict[str, Any]]:
        """The labels. The title is rendered first, so the first type announced is the master."""
        leading = next((type_ for _, type_ in self.evidence), None)
        return [self._event(security, type_, master=type_ == leading) for security, type_ in self.evidence]

    def _event(self, security: Security, type_: str, *, master: bool) -> dict[str, Any]:
        owners: dict[str, Hashable] = {"company": security.company, "executor": self.exchange}
        owners |= {role: security for role, types in _SECURITY_ROLES.items() if type_ in types}
        owners |= dict.fromkeys(("effective_date", "effective_time", "until", "duration"), (security, type_))
        intraday = (security, type_) in self.intraday
        if type_ == "resume" and self.tags & {"intraday", "hour"} and (security, "halt") in self.evidence:
            # A short halt ends on the day it starts, so one date serves both events.
            self.mentions[(security, type_), "effective_date"] += self.mentions[(security, "halt"), "effective_date"]
            intraday |= (security, "halt") in self.intraday
        arguments = {
            role: self._forms(found) for role, owner in owners.items() if (found := self.mentions.get((owner, role)))
        }
        if len(self.securities) > 1 and not arguments.keys() & {"short_name", "security_code", "security_name"}:
            raise InconsistentError("one of several securities is never named")
        if any(form in other for forms in arguments.values() for form in forms for other in self.distractors):
            raise InconsistentError("a distractor repeats a labelled value")
        stated = self.mentions.get(((security, type_), "effective_date"))
        day = stated[0] if stated else self.published if intraday else None
        quotations = self.evidence[security, type_]
        if not stated:
            self._refuse_close_calls(security, type_)
        return {
            "type": TYPES[type_],
            "master": master,
            "on": str(day) if day else None,
            "evidence": next((q for q in quotations if q not in self.title), quotations[0]),
            "arguments": arguments,
        }

    def _refuse_close_calls(self, security: Security, undated_type: str) -> None:
        if undated_type == "delist" and "摘牌" not in self.title:
            raise InconsistentError("an undated 摘牌 counts only in the title")
        delisted = self.mentions.get(((security, "delist"), "effective_date"))
        if undated_type == "end" and delisted and "终止" in self.title and "摘牌" in self.title:
            raise InconsistentError("终止上市暨摘牌 in the title would give its date to both events")

    def _forms(self, mentions: list[str | date]) -> list[str]:
        forms = (form for m in mentions for form in (self.date_forms[m] if isinstance(m, date) else [m]))
        return list(dict.fromkeys(forms))
