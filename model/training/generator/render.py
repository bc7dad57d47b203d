"""Renders wordings for a scene.

The directives of a scope, `<directives:…>`:

    susp, resume, …                 speak of these event types
    past, risk, cond, plan, deny    the same words as history, risk, condition, proposal or negation: no event
    first, rest, all, sibling       speak of these securities
    each                            once for each security
    pairs                           once for each security, with its own one of the types
    every, pick                     once for each type; once for each of some of the types, shuffled
    some, mix                       some of the alternatives, or all of them, shuffled
    table                           the alternatives are slots, set out as columns under the headings `k_<slot>`

Any other word is added to the tags that guards can ask for.
"""

from .grammar import Wording, rules
from .scene import TYPES, InconsistentError, Scene, Scope
from .slots import SLOTS
from .syntax import Call, Choice, Phrase, Scoped, Slot

_MODES = frozenset({"live", "past", "risk", "cond", "plan", "deny"})
_DEBT = frozenset({"bond", "convertible", "government", "tranche"})


class Renderer:
    def __init__(self, scene: Scene, *, held_out: bool) -> None:
        self.scene = scene
        self.used: list[Wording] = []
        self._held_out = held_out
        self._rng = scene.rng
        self._rules = rules()

    def render(self, phrase: Phrase, scope: Scope) -> str:
        return self._phrase(phrase, scope, _context(scope))

    def _phrase(self, phrase: Phrase, scope: Scope, context: frozenset[str]) -> str:
        text = ""
        for node in phrase:
            if isinstance(node, str):
                text += node
            elif isinstance(node, Choice):
                if not node.optional or self._rng.random() < 0.5:
                    text += self._phrase(self._rng.choice(node.options), scope, context)
            elif isinstance(node, Call):
                text += self._phrase(self._wording(node.rule, context).phrase, scope, context)
            elif isinstance(node, Slot):
                text += SLOTS[node.name](self.scene, scope._replace(tags=context))
            elif isinstance(node, Scoped):
                text += self._scoped(node, self._narrow(scope, node.directives))
            else:
                quotation = self._phrase(node.phrase, scope, context)
                if scope.mode == "live":
                    self.scene.announce(scope, quotation)
                text += quotation
        return text

    def _wording(self, rule: str, context: frozenset[str]) -> Wording:
        training, held_out = self._rules[rule].offer(context)
        offered = held_out if self._held_out and held_out and self._rng.random() < 0.7 else training
        if not offered:
            raise InconsistentError(f"no wording of {rule} fits")
        wording = self._rng.choice(offered)
        self.used.append(wording)
        return wording

    def _narrow(self, scope: Scope, directives: tuple[str, ...]) -> Scope:
        securities, types, mode, tags = scope
        everyone = self.scene.securities
        groups = {"first": everyone[:1], "rest": everyone[1:], "all": everyone, "sibling": (self.scene.sibling,)}
        for word in directives:
            if word in groups:
                securities = groups[word]
            elif word in _MODES:
                mode = word
            elif word not in TYPES:
                tags |= {word}
        return Scope(securities, tuple(word for word in directives if word in TYPES) or types, mode, tags)

    def _scoped(self, node: Scoped, scope: Scope) -> str:
        rng, words = self._rng, node.directives
        if "table" in words:
            return self._table(node, scope)
        if "some" in words or "mix" in words:
            count = len(node.options) if "mix" in words else rng.randint(1, len(node.options))
            parts = [self.render(option, scope) for option in rng.sample(node.options, count)]
        else:
            phrase = rng.choice(node.options)
            parts = [self.render(phrase, turn) for turn in self._turns(scope, words)]
        parts = [part for part in parts if part]
        if len(parts) < 2:
            return "".join(parts)
        separator = self.render(node.separator, scope)
        last = rng.choice("、、、和及") if separator == "、" else separator
        return separator.join(parts[:-1]) + last + parts[-1]

    def _turns(self, scope: Scope, words: tuple[str, ...]) -> list[Scope]:
        securities, types = scope.securities, scope.types
        if "each" in words:
            return [scope._replace(securities=(security,)) for security in securities]
        if "pairs" in words:
            return [scope._replace(securities=(s,), types=(t,)) for s, t in zip(securities, types, strict=True)]
        if "pick" in words:
            types = tuple(self._rng.sample(types, self._rng.randint(1, len(types))))
        elif "every" not in words:
            return [scope]
        return [scope._replace(types=(type_,)) for type_ in types]

    def _table(self, node: Scoped, scope: Scope) -> str:
        rng = self._rng
        scope = scope._replace(tags=scope.tags | {"in_table"})
        columns = [c for i, (c,) in enumerate(node.options) if isinstance(c, Slot) and (not i or rng.random() < 0.75)]
        if rng.random() < 0.5:
            columns[:2] = columns[1::-1]
        rows = [[self.render((Call(f"k_{column.name}"),), scope) for column in columns]]
        rows += [[self.render((column,), turn) for column in columns] for turn in self._turns(scope, ("each",))]
        if rng.random() < 0.25:
            rows = [[str(number or "序号"), *row] for number, row in enumerate(rows)]
        if rng.random() < 0.35:
            rows.insert(1, ["---"] * len(rows[0]))
            return "".join(f"\n| {' | '.join(row)} |" for row in rows) + "\n"
        gap, line_end = rng.choice("  \t"), rng.choice("\n\n ")
        return "\n" + line_end.join(gap.join(row) for row in rows) + "\n"


def _context(scope: Scope) -> frozenset[str]:
    """The scope's tags with its types, its mode, the number of its securities and, if they agree, their kind."""
    kinds = {security.kind for security in scope.securities}
    derived = [*scope.types, scope.mode, "many" if len(scope.securities) > 1 else "one"]
    if len(kinds) == 1:
        derived += kinds
    if kinds <= _DEBT:
        derived.append("debt")
    return scope.tags.union(derived)
