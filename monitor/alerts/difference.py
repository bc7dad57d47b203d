"""Changes the books one announcement at a time, and says how they then differ from what receivers were told."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from monitor.alerts.chains import Alert, Chain, Kind, Reason, Suppression, Terms
from monitor.alerts.pairing import pair
from monitor.alerts.payload import as_told, subject_of, terms_of
from monitor.alerts.rules import Rules
from monitor.book.chapters import Chapter, OpenBooks
from monitor.book.directory import Directory
from monitor.book.entries import Entry, EventJson, Origin, details, value
from monitor.book.facts import Fact
from monitor.book.notices import Filing
from monitor.book.rulings import Rank
from monitor.identifiers import digest


@dataclass
class _Change:
    before: Sequence[Chapter]
    after: Sequence[Chapter]
    is_muted: bool
    origin: Origin | None = None
    """The announcement that made it, if one did."""
    removed: Sequence[Entry] = ()
    added: Sequence[Entry] = ()
    successors: dict[UUID, Entry] = field(default_factory=dict)
    is_history: bool | None = None

    def __post_init__(self) -> None:
        self.facts = [fact for chapter in self.after for fact in chapter.facts]
        self.fact_of = {entry.id: fact for fact in self.facts for entry in fact.entries}

    @property
    def is_undoing(self) -> bool:
        return not self.added and any(entry.ruling for entry in self.removed)

    def heir(self, entry_id: UUID) -> UUID:
        return self.successors[entry_id].id if entry_id in self.successors else entry_id

    def is_own(self, identity: UUID) -> bool:
        return self.origin is not None and self.origin.identity == identity


class Difference:
    """Updates its chains as if each alert were sent. A suppressed alert changes nothing that was told.

    Without `rules` nothing is alerted or recorded, and the chains only follow their facts.
    """

    def __init__(self, books: OpenBooks, chains: Iterable[Chain], directory: Directory, rules: Rules | None) -> None:
        self.chains = list(chains)
        self.alerts: list[Alert] = []
        self.suppressions: list[Suppression] = []
        self._books, self._directory, self._rules = books, directory, rules
        self._taken = {alert_id for chain in self.chains for alert_id in chain.alert_ids}
        # Dicts serve as sets that keep their order. A chain may stay listed where it no longer belongs.
        self._linked_to: dict[UUID, dict[Chain, None]] = defaultdict(dict)
        for chain in self.chains:
            for event_id in chain.links:
                self._linked_to[event_id][chain] = None
        self._unlinked = dict.fromkeys(chain for chain in self.chains if not (chain.links or chain.is_retracted))

    def file(self, filing: Filing) -> None:
        removed = self._books.entries_of(filing.origin.identity)
        if not (removed or filing.entries or any(one.stated_by == filing.origin.identity for one in self._unlinked)):
            return
        added = [entry.filed(self._directory) for entry in filing.entries]
        before, after = self._books.change(removed, added)
        successors = pair(removed, added)
        change = _Change(before, after, filing.is_muted, filing.origin, removed, added, successors, filing.is_history)
        self._announce(change, self._follow(change))

    def refile(self, entries: Iterable[Entry], *, is_muted: bool, is_live: bool) -> None:
        """Moves those of `entries` that the directory now gives to another security.

        That can bring a fact to light. It is news only if a live announcement, and not a list, taught the name.
        """
        moves = {old: new for old in entries if (new := old.filed(self._directory)).book != old.book}
        change = _Change(*self._books.change(moves.keys(), moves.values()), is_muted)
        told = self._follow(change)
        if is_live:
            self._announce(change, told)

    def review(self, book: str) -> None:
        """For a book that may have changed without an announcement, as with the calendar."""
        chapters = self._books.chapters(book)
        self._follow(_Change(chapters, chapters, is_muted=False))

    def _follow(self, change: _Change) -> dict[Fact, list[Chain]]:
        """Corrects the chains that the change bears on, and returns those that stand for each fact."""
        entries = [entry for chapter in (*change.before, *change.after) for entry in chapter.entries if entry.event]
        linked = (chain for entry in entries for chain in self._linked_to[entry.id] if entry.id in chain.links)
        matches = {chain: self._match(chain, change) for chain in dict.fromkeys([*linked, *self._unlinked])}
        told: dict[Fact, list[Chain]] = defaultdict(list)
        # Retractions go first, so that a reader's last word on a security is what stands.
        for chain, fact in sorted(matches.items(), key=lambda match: bool(match[1] and match[1].stands)):
            if fact and fact.stands:
                self._continue(chain, fact, change)
                told[fact].append(chain)
            elif chain.links or change.is_own(chain.stated_by):
                self._retract(chain, fact, change)
        return told

    def _match(self, chain: Chain, change: _Change) -> Fact | None:
        day = value(chain.event, "effective_date")
        facts = [fact for event_id in chain.links if (fact := change.fact_of.get(change.heir(event_id)))]
        moves = (fact.ruling.moved_to for fact in facts if fact.ruling)
        facts += [change.fact_of[entry_id] for entry_id in moves if entry_id in change.fact_of]
        if not chain.links:  # Its events went without a word, in a backfill or a quiet reprocessing.
            facts = [fact for fact in change.facts if self._is_told_by(chain, fact)]

        def likeness(fact: Fact) -> tuple[bool, bool, bool]:
            is_stated = any(entry.origin.identity == chain.stated_by for entry in fact.entries)
            return fact.stands, terms_of(fact)["effective_date"] == day, is_stated

        return max(sorted(set(facts), key=lambda fact: fact.entries[0].order), key=likeness, default=None)

    def _is_told_by(self, chain: Chain, fact: Fact) -> bool:
        code, day = value(chain.event, "security_code"), value(chain.event, "effective_date")
        terms = terms_of(fact)
        if fact.type != chain.event["type"] or (code and self._directory.latest_code(code) != terms["security_code"]):
            return False
        is_stated = any(entry.origin.identity == chain.stated_by for entry in fact.entries)
        return is_stated or bool(code and day and day == terms["effective_date"])

    def _continue(self, chain: Chain, fact: Fact, change: _Change) -> None:
        terms = terms_of(fact)
        own = next((entry for entry in fact.entries if change.is_own(entry.origin.identity)), None)
        dropped = [old for old in change.removed if old.id in chain.links and not own]
        if chain.terms is None:
            chain.terms = terms
        basis = own or fact.lead
        is_revised = (own and self._is_revised(chain, own, fact, change)) or _is_decided_anew(
            chain, basis, fact, change
        )
        if is_revised or self._differ(chain.terms, terms):
            event = as_told(basis, fact)
            if details(event) != details(chain.event) and self._may_correct(chain, "updated", basis.id, change):
                chain.terms, chain.stated_by = terms, basis.origin.identity
                is_by_hand = basis.ruling and basis.ruling.rank is Rank.PERSON  # The other day was a misreading.
                dissent = {entry.origin.identity: entry.origin for entry in fact.dissent if not is_by_hand}
                self._send(chain, "updated", event, basis.origin, list(dissent.values()))
        elif dropped:
            self._suppress(change, dropped[0].id, chain.event, "retracted", chain.receivers, "still_stated", chain)
        self._link(chain, fact)

    def _differ(self, told: Terms, terms: Terms) -> bool:
        """A renumbering is no news."""
        code = told["security_code"]
        return told != terms and told | {"security_code": code and self._directory.latest_code(code)} != terms

    def _is_revised(self, chain: Chain, own: Entry, fact: Fact, change: _Change) -> bool:
        """Whether a revision changes another argument. A repeat speaks up only with what it has itself changed."""
        now, told = (_other_details(event) for event in (as_told(own, fact), chain.event))
        if fact.end and fact.end.entry is not own:  # Its own length is left out then, which is no revision.
            told.pop("duration", None)
        if change.is_own(chain.stated_by):
            return now != told
        olds = [details(old.event or {}) for old in change.removed if change.successors.get(old.id) is own]
        return bool(olds) and all(now.items() - told.items() - old.items() for old in olds)

    def _retract(self, chain: Chain, fact: Fact | None, change: _Change) -> None:
        cause = (fact.withdrawn_by.origin if fact and fact.withdrawn_by else None) or change.origin
        cause = cause or next(entry.origin for chapter in change.before for entry in chapter.entries)
        if self._may_correct(chain, "retracted", next(iter(chain.links), None), change):
            chain.stated_by, chain.is_retracted, fact = cause.identity, True, None
            self._send(chain, "retracted", chain.event, cause, [])
        elif change.origin and not fact:
            chain.stated_by = cause.identity  # The retraction is sent when that announcement comes live.
        self._link(chain, fact)

    def _may_correct(self, chain: Chain, kind: Kind, event_id: UUID | None, change: _Change) -> bool:
        """Neither the rules nor age have a say: whoever was told must hear the correction."""
        if change.is_muted:
            self._suppress(change, event_id, chain.event, kind, chain.receivers, "no_alerts", chain)
        return not change.is_muted and self._rules is not None

    def _link(self, chain: Chain, fact: Fact | None) -> None:
        chain.links = {entry.id: entry.origin.identity for entry in fact.entries} if fact else {}
        for event_id in chain.links:
            self._linked_to[event_id][chain] = None
        self._unlinked.pop(chain, None)
        if not (chain.links or chain.is_retracted):
            self._unlinked[chain] = None

    def _announce(self, change: _Change, told: dict[Fact, list[Chain]]) -> None:
        """Tells of what the announcement states, and of a fact that it has brought to light."""
        if not (rules := self._rules):
            return
        for entry in [*change.added, *self._uncovered(change)]:
            if not (entry.event and (wanting := rules.receivers(entry, self._directory))):
                continue
            fact = change.fact_of.get(entry.id)
            event = as_told(entry, fact)
            if not (fact and fact.stands):
                self._suppress(change, entry.id, event, "created", wanting, "overruled", None)
                continue
            for chain in told[fact]:
                is_own = change.is_own(chain.stated_by) or change.is_own(chain.identity)
                heard = [one for one in wanting if one in chain.receivers and (is_own or one not in chain.refused_by)]
                is_repeat = not (is_own or change.is_undoing)
                self._suppress(change, entry.id, event, "created", heard if is_repeat else (), "repeat", chain)
                wanting = [one for one in wanting if one not in heard]
            if change.is_muted or (rules.is_too_old(entry) if change.is_history is None else change.is_history):
                reason: Reason = "no_alerts" if change.is_muted else "too_old"
                self._suppress(change, entry.id, event, "created", wanting, reason, None)
            elif wanting:
                chain = Chain(
                    identity=entry.origin.identity,
                    stated_by=entry.origin.identity,
                    event=event,
                    terms=terms_of(fact),
                    key=subject_of(event, entry.origin),
                    receivers=wanting,
                    alert_ids=[self._first_id(entry, rules)],
                )
                self.chains.append(chain)
                self.alerts.append(Alert(chain.first_alert_id, "created", chain, event, entry.origin, event, []))
                self._link(chain, fact)
                told[fact].append(chain)

    def _uncovered(self, change: _Change) -> list[Entry]:
        """A late resumption can part one stop into two, and a withdrawn notice can bring back what it called off."""
        stood = (fact for chapter in change.before for fact in chapter.facts if fact.stands)
        parts = ({change.fact_of.get(change.heir(entry.id)) for entry in fact.entries} - {None} for fact in stood)
        known: set[Fact | None] = set()
        parted: set[Fact | None] = set()
        for facts in parts:
            (known if len(facts) == 1 else parted).update(facts)
        known -= parted
        known |= {change.fact_of.get(entry.id) for entry in change.added}
        new = [fact for fact in change.facts if fact.stands and fact not in known and not change.is_muted]
        if change.is_undoing and any(chain.is_retracted and change.is_own(chain.stated_by) for chain in self.chains):
            # Whoever heard it retracted must hear that it is back, whichever of its notices their rules want.
            return [entry for fact in new for entry in fact.entries]
        return [entry for fact in new for entry in [one for one in fact.entries if not one.is_muted][:1]]

    def _first_id(self, entry: Entry, rules: Rules) -> UUID:
        """It comes from the text alone, so an alert that is made again after a restore has the id that it had."""
        stated = details(entry.event or {})
        anchor = next((stated[role] for role in rules.anchors(entry.type) if role in stated), None)
        parts = ["created", entry.origin.revision.hex, entry.type, anchor]
        parts += [entry.value("effective_date"), entry.value("effective_time")]
        found = next(one for count in itertools.count() if (one := digest(*parts, count)) not in self._taken)
        self._taken.add(found)
        return found

    def _send(self, chain: Chain, kind: Kind, event: EventJson, origin: Origin, dissent: list[Origin]) -> None:
        alert_id = digest(kind, chain.first_alert_id.hex, len(chain.alert_ids), origin.revision.hex)
        self.alerts.append(Alert(alert_id, kind, chain, event, origin, chain.event, dissent))
        chain.alert_ids.append(alert_id)
        chain.event, chain.refused_by = event, set()

    def _suppress(
        self,
        change: _Change,
        event_id: UUID | None,
        event: EventJson,
        kind: Kind,
        receivers: Iterable[str],
        reason: Reason,
        chain: Chain | None,
    ) -> None:
        if change.origin and self._rules:
            revision, first = change.origin.revision, chain.first_alert_id if chain else None
            self.suppressions += [Suppression(revision, event_id, event, kind, one, reason, first) for one in receivers]


def _is_decided_anew(chain: Chain, basis: Entry, fact: Fact, change: _Change) -> bool:
    """Whether a decision, or its undoing, changes a role from what was told."""
    roles = {role for entry in (*change.added, *change.removed) if entry.ruling for role in entry.ruling.changed}
    is_party = any(entry in fact.entries for entry in change.added) or any(
        old.id in chain.links for old in change.removed
    )
    if not (roles and is_party):
        return False
    now, told = details(as_told(basis, fact)), details(chain.event)
    return any(now.get(role) != told.get(role) for role in roles)


def _other_details(event: EventJson) -> dict[str, str]:
    """The arguments that a fact's terms do not cover."""
    covered = ("security_code", "effective_date", "effective_time", "until")
    return {role: text for role, text in details(event).items() if role not in covered}
