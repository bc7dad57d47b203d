"""Compares each new revision with what receivers have been told, and says what to tell them now."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from uuid import UUID

from monitor.alerts.chains import Alert, Chain, Kind, Reason, Suppression
from monitor.alerts.facts import Fact, Origin, Statement, details
from monitor.alerts.pairing import pair
from monitor.alerts.rules import Rules


class Candidate(NamedTuple):
    """An event of the new revision, and what the rules make of it."""

    statement: Statement
    receivers: Sequence[str]
    is_too_old: bool


class Turn(NamedTuple):
    """A revision that has become current."""

    origin: Origin
    candidates: Sequence[Candidate]
    is_muted: bool


class Reconciler:
    """Updates its chains as if each alert were sent. A suppressed alert changes nothing that was told.

    Every statement of a fact is linked to every standing chain of that fact, whichever came first.
    """

    def __init__(self, chains: Iterable[Chain], statements: Iterable[Statement], rules: Rules) -> None:
        self.chains = list(chains)
        self.alerts: list[Alert] = []
        self.suppressions: list[Suppression] = []
        self._rules = rules
        self._taken = {alert_id for chain in self.chains for alert_id in chain.alert_ids}
        # Dicts serve as sets that keep their order. A chain may stay listed where it no longer belongs.
        self._chains_of: dict[UUID | Fact | None, dict[Chain, None]] = defaultdict(dict)
        self._statements_of: dict[Fact, list[Statement]] = defaultdict(list)
        self._stated_by: dict[UUID, list[Statement]] = defaultdict(list)
        self._add(statements)
        for chain in self.chains:
            if not chain.is_retracted:
                self._link(chain)

    def take(self, turn: Turn) -> None:
        identity, later = turn.origin.identity, [candidate.statement for candidate in turn.candidates]
        earlier = self._unlink(turn.origin)
        successors = pair(dict.fromkeys(old for olds in earlier.values() for old in olds), later, self._rules)
        self._add(later)

        continued: dict[Statement, list[Chain]] = defaultdict(list)
        # Retractions go first, so that a reader's last word on a security is what stands.
        for chain, olds in sorted(earlier.items(), key=lambda item: any(old in successors for old in item[1])):
            heirs = [successors[old] for old in olds if old in successors]
            heirs += [twin for twin in self._stating(chain) if twin.origin.identity == identity]
            if heirs:
                heir = max(
                    heirs, key=lambda new: (details(new.event) == details(chain.event), self._agrees(new, chain))
                )
                self._continue(chain, olds, heir, turn)
                continued[heir].append(chain)
            else:
                self._withdraw(chain, olds[0], turn)
        for candidate in turn.candidates:
            self._announce(candidate, continued[candidate.statement], turn)

    def _add(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            self._stated_by[statement.origin.identity].append(statement)
            if fact := self._rules.fact(statement.event):
                self._statements_of[fact].append(statement)

    def _link(self, chain: Chain) -> None:
        chain.statements = list(dict.fromkeys([*chain.statements, *self._stating(chain)]))
        identities = [chain.stated_by, *(statement.origin.identity for statement in chain.statements)]
        for key in (*identities, self._rules.fact(chain.event)):
            self._chains_of[key][chain] = None

    def _unlink(self, origin: Origin) -> dict[Chain, list[Statement]]:
        """Forgets what the announcement stated before, and returns that for each chain that it stood behind."""
        for old in self._stated_by.pop(origin.identity, ()):
            if fact := self._rules.fact(old.event):
                self._statements_of[fact].remove(old)
        earlier, remembered = {}, dict[str, Statement]()
        for chain in [chain for chain in self._chains_of[origin.identity] if not chain.is_retracted]:
            olds = [old for old in chain.statements if old.origin.identity == origin.identity]
            chain.statements = [other for other in chain.statements if other not in olds]
            if not olds and chain.stated_by == origin.identity:
                # Its event went without a word, in a muted revision or a quiet reprocessing.
                key = json.dumps(chain.event, sort_keys=True)
                olds = [remembered.setdefault(key, Statement(None, chain.event, origin))]
            if olds:
                earlier[chain] = olds
        return earlier

    def _stating(self, chain: Chain) -> list[Statement]:
        fact = self._rules.fact(chain.event)
        return self._statements_of[fact] if fact else []

    def _agrees(self, statement: Statement, chain: Chain) -> bool:
        fact = self._rules.fact(statement.event)
        return fact is not None and fact == self._rules.fact(chain.event)

    def _continue(self, chain: Chain, olds: Sequence[Statement], heir: Statement, turn: Turn) -> None:
        chain.statements.append(heir)
        now, told = details(heir.event), details(chain.event)
        if chain.stated_by == turn.origin.identity:
            is_news = now != told
        else:
            # A repeat speaks up only with what it has itself changed, and never to undo a correction that it missed.
            fact = self._rules.fact(heir.event)
            is_stale = fact and not self._agrees(heir, chain) and fact in [self._rules.fact(old.event) for old in olds]
            is_news = not is_stale and all(now.items() - told.items() - details(old.event).items() for old in olds)
        if is_news:
            self._correct(chain, "updated", heir, turn)
        self._link(chain)

    def _withdraw(self, chain: Chain, old: Statement, turn: Turn) -> None:
        if not chain.statements:
            self._correct(chain, "retracted", Statement(old.event_id, chain.event, turn.origin), turn)
            return
        self._suppress(old, "retracted", chain.receivers, "still_stated", chain, turn)
        if all(other.origin.identity != chain.stated_by for other in chain.statements):
            if agreeing := self._stating(chain):
                chain.stated_by = agreeing[-1].origin.identity
            else:
                self._correct(chain, "updated", chain.statements[-1], turn)
            self._link(chain)

    def _announce(self, candidate: Candidate, continued: Sequence[Chain], turn: Turn) -> None:
        """Begins a chain for the receivers that want the event and have not heard of it."""
        statement, identity = candidate.statement, turn.origin.identity
        own = [chain for chain in continued if chain.stated_by == identity]
        untold = [receiver for receiver in candidate.receivers if all(receiver not in chain.receivers for chain in own)]
        fact = self._rules.fact(statement.event)
        for chain in list(self._chains_of[fact]) if fact else ():
            if not chain.is_retracted and self._agrees(statement, chain):
                self._link(chain)
                told = [receiver for receiver in untold if receiver in {*chain.receivers} - chain.refused_by]
                self._suppress(statement, "created", told, "repeat", chain, turn)
                untold = [receiver for receiver in untold if receiver not in told]
        if turn.is_muted or candidate.is_too_old:
            self._suppress(statement, "created", untold, "no_alerts" if turn.is_muted else "too_old", None, turn)
        elif untold:
            chain = Chain(identity=identity, stated_by=identity, event=statement.event, receivers=untold)
            chain.statements.append(statement)
            self.chains.append(chain)
            self._send(chain, "created", statement, turn)
            self._link(chain)

    def _correct(self, chain: Chain, kind: Kind, statement: Statement, turn: Turn) -> None:
        """Neither the rules nor age have a say: whoever was told must hear the correction."""
        if turn.is_muted:
            self._suppress(statement, kind, chain.receivers, "no_alerts", chain, turn)
        else:
            self._send(chain, kind, statement, turn)

    def _send(self, chain: Chain, kind: Kind, statement: Statement, turn: Turn) -> None:
        event, previous = statement.event, chain.event
        alert_id = chain.next_id(kind, event, turn.origin, self._rules.anchors(event["type"]), self._taken)
        self._taken.add(alert_id)
        chain.alert_ids.append(alert_id)
        chain.event, chain.stated_by, chain.is_retracted = event, statement.origin.identity, kind == "retracted"
        chain.refused_by = set()
        dissent = {
            other.origin.identity: other.origin
            for other in chain.statements
            if other is not statement and self._rules.fact(other.event) and not self._agrees(other, chain)
        }
        self.alerts.append(Alert(alert_id, kind, chain, event, statement.origin, previous, list(dissent.values())))

    def _suppress(
        self,
        statement: Statement,
        kind: Kind,
        receivers: Iterable[str],
        reason: Reason,
        chain: Chain | None,
        turn: Turn,
    ) -> None:
        first = chain.first_alert_id if chain else None
        self.suppressions += [
            Suppression(turn.origin.revision, statement, kind, one, reason, first) for one in receivers
        ]
