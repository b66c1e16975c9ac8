"""Tries a condition on all the members of a set at once.

Each part of it gets the members for which the plain program would work it out. So it faults if that would.
Planning writes nothing: it gives a function that does, or None.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import product

from attrs import evolve, frozen

from rulekit.backends.wasm.shortcuts.bits import BitSet, Inverse, Words, either, moved, without, words_of
from rulekit.backends.wasm.shortcuts.domains import Domain, domain_of_values
from rulekit.backends.wasm.shortcuts.lookups import MOST_WRITTEN_OUT, Lookup, LookupWriter
from rulekit.backends.wasm.shortcuts.traits import clauses_of, opposite
from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core.lowering.expressions import VIEWER
from rulekit.core.lowering.unit import local
from rulekit.core.nodes import ZERO, Binary, Const, Load, Select, Term, Value
from rulekit.core.state import EVERY_CARD, variable_array
from rulekit.model import logic
from rulekit.model.logic import Expr, LocalName
from rulekit.model.types import CARD, NUMBER, PILE, YESNO

# It gives those that pass.
Filter = Callable[[BitSet], BitSet]
# Of a state, the most values that are tried one by one.
_MOST_TRIED = 14


@frozen
class _StateSets:
    """How to find the members whose state has some value. `prepare` gives the run, once it is safe."""

    inverse: Inverse
    distance: int
    prepare: Callable[[BitSet], Term]


class FilterWriter(LookupWriter):
    def membership(self, items: Expr, span: range) -> Callable[[], BitSet] | None:
        raise NotImplementedError

    def sifted(self, test: Expr, name: LocalName) -> tuple[list[Filter], list[Expr]]:
        """Filters for as much of the test as has them, from its start, and the tests that are left."""
        if found := self._whole(test, name):
            return [found], []
        negated = isinstance(test, logic.Not)
        match inner := opposite(test) if negated else test:
            case logic.And() | logic.Or() if isinstance(inner, logic.Or) == negated:
                parts = [*map(opposite, inner.parts)] if negated else [*inner.parts]
                filters: list[Filter] = []
                for at, part in enumerate(parts):
                    more, rest = self.sifted(part, name)
                    filters += more
                    if rest:
                        return (filters, rest + parts[at + 1 :]) if filters else ([], [test])
                return filters, []
            case logic.And() | logic.Or():
                filters, rest = self.sifted(opposite(test), name)
                if not rest:
                    return [partial(self._failing, filters)], []
            case logic.Not():
                return self.sifted(inner.operand, name)
            case logic.UseDefine() if entering := self._entering(inner, name):
                body = self.analysis.body_of(inner)
                filters, rest = self.sifted(opposite(body) if negated else body, name)
                if filters:
                    return [entering, *filters], rest
            case _ if found := self._atom(inner, name):
                return [partial(self._failing, [found]) if negated else found], []
        return [], [test]

    def filtered(self, members: BitSet, filters: Iterable[Filter]) -> BitSet:
        for each in filters:
            members = self.settled(each(members))
        return members

    def settled(self, members: BitSet) -> BitSet:
        return evolve(members, words=[*map(self.held, members.words)])

    def _failing(self, filters: Sequence[Filter], members: BitSet) -> BitSet:
        return evolve(members, words=[*map(without, members.words, self.filtered(members, filters).words)])

    def _whole(self, test: Expr, name: LocalName) -> Filter | None:
        if name.number not in self.analysis[test].free:
            return partial(self._all_or_none, test)
        lookup = self.lookup(test, is_needed=True)
        return partial(self._by_table, lookup, name) if lookup else None

    def _entering(self, use: logic.UseDefine, name: LocalName) -> Filter | None:
        """Pays for the use of a define and for its arguments, which its body may leave unread."""
        prices = [self.price(argument) for argument in use.arguments]
        unsafe = [argument for argument, price in zip(use.arguments, prices, strict=True) if price is None]
        if any(name.number in self.analysis[argument].free for argument in unsafe):
            return None

        def enter(members: BitSet) -> BitSet:
            self.spend(limits.STEP_COST + sum(filter(None, prices)), members.count)
            for argument in unsafe:
                self._once(argument, members)
            return members

        return enter if self.analysis[self.analysis.body_of(use)].size <= MOST_WRITTEN_OUT else None

    # ---- What is the same for all members

    def _once(self, expr: Expr, members: BitSet) -> Term:
        """It is paid for as if it were worked out for each. With no member, it is any possible value."""
        if (price := self.price(expr)) is not None:
            with self.paid(price, members.count):
                return self.held(self.term(expr))
        domain = self.domain(expr)
        value = self.variable(Const(domain.span.start if domain else 0))
        with self.when(members.is_inhabited):
            with self.measured() as cost:
                self.add(core.Assign(value.name, self.term(expr)))
            self.spend_again(cost, members.count)
        return value

    def _all_or_none(self, test: Expr, members: BitSet) -> BitSet:
        holds = self._once(test, members)
        return evolve(
            members, words=[Select(holds, word, ZERO) if word != ZERO else word for word in members.words]
        )

    # ---- What no game changes

    def _by_table(self, lookup: Lookup, name: LocalName, members: BitSet) -> BitSet:
        table, at = lookup.table, [other.number for other in lookup.names].index(name.number)
        names, domains = (
            (lookup.names[:at] + lookup.names[at + 1 :]),
            table.domains[:at] + table.domains[at + 1 :],
        )
        for side in sorted(lookup.sides.get(name.number, ())):
            assert members.pile
            is_hidden = Binary("!=", core.At(Load(f"{side}_shown", members.pile), VIEWER), Const(EVERY_CARD))
            self.fail_if(core.Logic("and", (is_hidden, members.is_inhabited)))
        index = self.index(names, domains, lookup.sides)
        self.spend(table.price, members.count)

        def those(is_wanted: Callable[[tuple[Value, ...]], object]) -> Words:
            sets: dict[tuple[Value, ...], list[Value]] = {
                key: [v for v in table.domains[at].values if is_wanted((*key[:at], v, *key[at:]))]
                for key in product(*(domain.values for domain in domains))
            }
            return self.words_entry(domains, sets, members.span, index)

        if table.may_fault:
            self.fail_if(members.cut_to(those(lambda key: key not in table.results)).is_inhabited)
        return members.cut_to(those(table.results.get))

    def words_entry(
        self,
        domains: Sequence[Domain],
        sets: Mapping[tuple[Value, ...], Iterable[Value]],
        span: range,
        index: Term,
    ) -> Words:
        columns = zip(*(words_of(items, span) for items in sets.values()), strict=True)
        return [self.entry(domains, dict(zip(sets, column, strict=True)), index) for column in columns]

    def _atom(self, test: Expr, name: LocalName) -> Filter | None:
        return self._by_place(test, name) or self._by_state(test, name) or self._by_lifting(test, name)

    def _by_lifting(self, test: Expr, name: LocalName) -> Filter | None:
        """What a game changes is worked out first, if it is the same for all, and indexes a table."""
        lifted: list[tuple[LocalName, Expr, Domain | None]] = []

        def lift(expr: Expr) -> Expr:
            if name.number in self.analysis[expr].free:
                is_strict = not (
                    clauses_of(expr) or isinstance(expr, logic.And | logic.Or | logic.Conditional)
                )
                return expr.with_operands(lift) if is_strict else expr
            if isinstance(expr, logic.Literal) or (self.is_bot and expr.type == CARD):
                return expr
            hole, limited = self.name_for(expr), None
            if expr.type == NUMBER and isinstance(test, logic.Compare) and expr in test.operands:
                # All numbers beyond those of the other side compare alike.
                other = self.lookup(test.left if expr is test.right else test.right, is_needed=True)
                if not expr.optional and other and (near := domain_of_values(other.table.results.values())):
                    limited = domain_of_values(range(near.span.start - 1, near.span.stop + 1))
                    self.domains[hole.number] = limited
            lifted.append((hole, expr, limited))
            return hole

        if not (lookup := self.lookup(lift(test), is_needed=True)):
            return None

        def sift(members: BitSet) -> BitSet:
            for hole, expr, limited in lifted:
                value = self._once(expr, members)
                for sign, end in (("<", limited.span[0]), (">", limited.span[-1])) if limited else ():
                    value = self.held(Select(Binary(sign, value, Const(end)), Const(end), value))
                self.add(core.Assign(local(hole.number).name, value))
            return self._by_table(lookup, name, members)

        return sift

    # ---- What is kept as sets

    def cards_by_pile(self) -> Inverse | None:
        cards, piles = self.context.domain(CARD), self.context.domain(PILE, optional=True)
        return self.context.inverse("where", cards.span, cards.span, piles) if cards and piles else None

    def _by_place(self, test: Expr, name: LocalName) -> Filter | None:
        domain = self.domain(name)
        if not isinstance(test, logic.InPile | logic.InList) or (self.is_bot and name.type == CARD):
            return None
        item, whole = test.operands
        if not (domain and logic.is_local(item, name.number)) or name.number in self.analysis[whole].free:
            return None
        if isinstance(test, logic.InPile):
            if not (lying := self.cards_by_pile()):
                return None
            return lambda members: members.cut_to(lying.words(ZERO, self._once(whole, members)))
        if not (make := self.membership(whole, domain.span)):
            return None

        def sift(members: BitSet) -> BitSet:
            words = [self.variable(ZERO) for _ in members.words]
            with self.when(members.is_inhabited):
                with self.measured() as cost:
                    self.spend(1, (others := make()).count)
                self.spend_again(cost, members.count)
                self.add(*map(core.Assign, (word.name for word in words), others.words))
            return members.cut_to(words)

        return sift

    def _by_state(self, test: Expr, name: LocalName) -> Filter | None:
        reading = (part for part in test.walk() if isinstance(part, logic.StateOf))
        read = next((part for part in reading if name.number in self.analysis[part].free), None)
        if not read or self.analysis[test].loops or not (sets := self._state_sets(read, name)):
            return None

        def having(members: BitSet, run: Term, value: Term) -> BitSet:
            return members.cut_to(moved(sets.inverse.words(run, value), sets.distance, len(members.words)))

        if isinstance(test, logic.Compare) and test.sign in ("==", "!=") and read in test.operands:
            other = test.left if read is test.right else test.right
            is_same = name.number not in self.analysis[other].free
            if is_same and read.type not in (NUMBER, YESNO) and not (self.is_bot and read.type == CARD):

                def equal(members: BitSet) -> BitSet:
                    return having(members, sets.prepare(members), self._once(other, members))

                return equal if test.sign == "==" else partial(self._failing, [equal])
        cases: dict[int | None, list[Filter]] = {}
        if len(sets.inverse.values.values) > min(_MOST_TRIED, self.context.cases_left):
            return None
        self.context.cases_left -= len(sets.inverse.values.values)
        for value in sets.inverse.values.values:
            known = logic.Literal(read.type, read.span, value, optional=value is None)
            cases[value], rest = self.sifted(self.analysis.replaced(test, read, known), name)
            if rest:
                return None

        def sift(members: BitSet) -> BitSet:
            run = sets.prepare(members)
            words: Words = [ZERO] * len(members.words)
            for value, filters in cases.items():
                passing = self.filtered(self.settled(having(members, run, Const(value))), filters)
                words = [*map(either, words, passing.words)]
            return evolve(members, words=words)

        return sift

    def _state_sets(self, read: logic.StateOf, name: LocalName) -> _StateSets | None:
        """The state must be that of the member, or of the one a fixed distance from it."""
        variable, own = self.unit.game.parts.variables[read.variable], self.domain(name)
        owner = read.key or read.holder
        values = self.context.state_domain(read)
        cells, lookup = self.context.domain(owner.type), self.lookup(owner, is_needed=True)
        if not (values and cells and own and lookup) or len(lookup.names) != 1:
            return None
        if (self.is_bot and (self.is_secret(read) or CARD in (owner.type, read.holder.type))) or lookup.sides:
            return None
        if read.key and name.number in self.analysis[read.holder].free:
            return None
        keys = variable.keys if read.key else range(cells.span.stop)
        results = {key: value for (key,), value in lookup.table.results.items()}
        distances = {b - a for a, b in results.items() if isinstance(a, int) and isinstance(b, int)}
        if len(distances) != 1 or not set(results.values()) <= set(keys):
            return None
        faulting = [*map(Const, words_of(set(own.values) - set(results), own.span))]

        def prepare(members: BitSet) -> Term:
            self.spend(lookup.table.price, members.count)
            self.fail_if(members.cut_to(faulting).is_inhabited)
            return self._once(read.holder, members) if read.key else ZERO

        if not (inverse := self.context.inverse(variable_array(variable), keys, cells.span, values)):
            return None
        return _StateSets(inverse, own.span.start + distances.pop() - cells.span.start, prepare)
