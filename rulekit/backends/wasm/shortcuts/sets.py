"""Writes a list as a set of bits, where it has no item twice."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from attrs import evolve, frozen

from rulekit.backends.wasm.shortcuts.bits import (
    MOST_MEMBERS,
    WORD,
    BitSet,
    Inverse,
    both,
    either,
    with_member,
    without,
    word_count,
    words_of,
)
from rulekit.backends.wasm.shortcuts.domains import Domain, domain_of_values
from rulekit.backends.wasm.shortcuts.filters import Filter, FilterWriter
from rulekit.backends.wasm.shortcuts.lookups import MOST_WRITTEN_OUT, Lookup
from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core.lowering.expressions import EMPTY
from rulekit.core.lowering.unit import local
from rulekit.core.nodes import ONE, ZERO, At, Binary, Const, EditOp, Len, ListOp, Load, Local, OnList, Term
from rulekit.model import logic
from rulekit.model.logic import Builtin, Expr, LocalName
from rulekit.model.types import CARD, NUMBER, SPACE, Type


@frozen
class SetPlan:
    """`make` writes the set. One that `is_listed` is at hand as a list too, at no cost."""

    domain: Domain
    make: Callable[[], BitSet]
    is_ascending: bool
    is_listed: bool = False


class SetWriter(FilterWriter):
    # The locals whose lists are also at hand as sets.
    sets: dict[int, SetPlan]

    def set_plan(self, expr: Expr, *, in_order: bool = True) -> SetPlan | None:
        """Unless it is wanted `in_order`, the set may not know its order."""
        of = expr.type.item
        if isinstance(expr, LocalName):
            return self.sets.get(expr.number)
        if not of or of.item:
            return None
        if lookup := self.lookup(expr, is_needed=True):
            return self.table_plan(lookup, of)
        match expr:
            case logic.Apply(function=Builtin.CARDS_IN, arguments=[pile]) if self.pile_read(expr):
                if (cards := self._narrow(CARD)) and (lying := self.cards_by_pile()):
                    return SetPlan(cards, partial(self._pile, pile, lying), False, is_listed=True)
            case logic.Comprehension(clauses=[clause]) if logic.is_local(expr.element, clause.name.number):
                return self._selection(clause, in_order)
            case logic.Apply(function=Builtin.SORTED, arguments=[items]):
                plan = self.set_plan(items, in_order=False)
                return plan and SetPlan(plan.domain, partial(self._sorted, plan), True)
            case logic.Apply(function=Builtin.DISTINCT, arguments=[items]) if not in_order:
                if domain := self._items_domain(items):
                    return SetPlan(domain, partial(self._distinct, items, domain.span), False)
            case logic.Apply(function=Builtin.REACHABLE, arguments=[start, through]):
                return self._reachable(start, through)
            case logic.Conditional():
                return self._one_of_two(expr)
            case logic.UseDefine() if self.analysis[self.analysis.body_of(expr)].size <= MOST_WRITTEN_OUT:
                prices = [price for part in expr.arguments if (price := self.price(part)) is not None]
                plan = self.set_plan(self.analysis.body_of(expr), in_order=in_order)
                if plan and len(prices) == len(expr.arguments):
                    return evolve(
                        plan, make=partial(self._after_paying, limits.STEP_COST + sum(prices), plan)
                    )
        return None

    def pile_read(self, expr: Expr) -> Expr | None:
        """The pile whose cards it lists as they lie. A bot gets those of a known pile in another way."""
        is_plain = not (self.is_bot and "KNOWN_PILES" in self.unit.flags)
        return logic.argument_of(Builtin.CARDS_IN, expr) if is_plain else None

    def _narrow(self, of: Type) -> Domain | None:
        domain = self.context.domain(of)
        return domain if domain and len(domain.span) <= MOST_MEMBERS else None

    def _items_domain(self, items: Expr) -> Domain | None:
        """Of a list whose items are to be compared, which a bot cannot do with all cards."""
        assert items.type.item
        if self.is_bot and items.type.item == CARD:
            return None
        if isinstance(items, logic.Comprehension) and items.element.type == NUMBER:
            domain = self.domain(items.element) if isinstance(items.element, logic.ColumnOf) else None
            return domain if domain and len(domain.span) <= MOST_MEMBERS else None
        return self._narrow(items.type.item)

    def _after_paying(self, price: int, plan: SetPlan) -> BitSet:
        self.spend(price)
        return plan.make()

    def table_domain(self, lookup: Lookup, of: Type) -> Domain | None:
        lists = (items for items in lookup.table.results.values() if isinstance(items, tuple))
        return domain_of_values((item for items in lists for item in items), self.context.domain(of))

    def table_plan(self, lookup: Lookup, of: Type) -> SetPlan | None:
        table, domain = lookup.table, self.table_domain(lookup, of)
        lists = {key: [*items] for key, items in table.results.items() if isinstance(items, tuple)}
        if not domain or None in domain.values or len(domain.span) > MOST_MEMBERS:
            return None
        if len(lists) < len(table.results) or any(len(set(items)) < len(items) for items in lists.values()):
            return None
        numbers = {key: [domain.place(i) + domain.span.start for i in items] for key, items in lists.items()}
        is_ascending = all(items == sorted(items) for items in numbers.values())

        def make() -> BitSet:
            self.spend(table.price)
            index = self.checked_index(lookup)
            words = self.words_entry(table.domains, numbers, domain.span, index)
            order = None if is_ascending else self.entry(table.domains, table.results, index)
            return self.settled(BitSet(domain.span, words, Const(max(map(len, lists.values()))), order))

        return SetPlan(domain, make, is_ascending, is_listed=True)

    def _pile(self, named: Expr, by_pile: Inverse) -> BitSet:
        pile = self.held(self.term(named))
        lying = Load("piles", pile)
        self.spend(1, Len(lying))
        order = OnList(ListOp.REVERSED, (lying,))
        return self.settled(BitSet(by_pile.span, by_pile.words(ZERO, pile), Len(lying), order, pile))

    def _selection(self, clause: logic.Clause, in_order: bool) -> SetPlan | None:
        if not (plan := self.set_plan(clause.source, in_order=in_order)):
            return None
        with self.ranging(clause.name, plan.domain):
            filters, rest = self.sifted(clause.condition, clause.name) if clause.condition else ([], [])
        if rest:
            return None

        def make() -> BitSet:
            members = self.passing(plan, filters)
            return evolve(members, count=members.size)

        return SetPlan(plan.domain, make, plan.is_ascending)

    def passing(self, plan: SetPlan, filters: Sequence[Filter]) -> BitSet:
        members = plan.make()
        self.spend(limits.STEP_COST, members.count)
        return self.filtered(members, filters)

    def _sorted(self, plan: SetPlan) -> BitSet:
        self.spend(1, (members := plan.make()).count)
        return evolve(members, order=None)

    def _distinct(self, items: Expr, span: range) -> BitSet:
        words = [self.variable(ZERO) for _ in range(word_count(span))]

        def note(item: Term) -> None:
            self.spend(1)
            self.add(*with_member(words, span, self.held(item)))

        self.for_any_order(items, note)
        members = BitSet(span, words, ZERO)
        return evolve(members, count=members.size)

    def for_any_order(self, items: Expr, visit: Callable[[Term], None]) -> None:
        raise NotImplementedError

    def membership(self, items: Expr, span: range) -> Callable[[], BitSet] | None:
        """For a test of whether something is in the list. The count is at least the list's length."""
        if (plan := self.set_plan(items, in_order=False)) and plan.domain.span == span:
            return plan.make
        domain = self._items_domain(items) if isinstance(items, LocalName) else None
        if not (isinstance(items, LocalName) and domain and domain.span == span):
            return None

        def make() -> BitSet:
            # Numbers may stand where spaces are looked for, and then those that are none never match.
            words, listed = [self.variable(ZERO) for _ in range(word_count(span))], local(items.number)
            with self.each(item := self.fresh(), listed):
                self.add(*with_member(words, span, item, is_within(item, span)))
            return BitSet(span, words, Len(listed))

        return make

    def _one_of_two(self, expr: logic.Conditional) -> SetPlan | None:
        then, otherwise = self.set_plan(expr.then), self.set_plan(expr.otherwise)
        if not (then and otherwise and then.is_ascending and otherwise.is_ascending):
            return None
        domain = domain_of_values([*then.domain.values, *otherwise.domain.values], then.domain)
        if not domain or domain.span != otherwise.domain.span or (self.is_bot and expr.type.item == CARD):
            return None

        def make() -> BitSet:
            count, *words = names = [self.fresh() for _ in range(1 + word_count(domain.span))]
            test, sides = self.term(expr.condition), []
            for plan in (then, otherwise):
                with self.apart() as commands:
                    members = plan.make()
                    self.add(
                        *map(core.Assign, (name.name for name in names), (members.count, *members.words))
                    )
                sides.append(tuple(commands))
            self.add(core.If(test, *sides))
            return BitSet(domain.span, words, count)

        return SetPlan(domain, make, True)

    def _reachable(self, start: Expr, through: Expr) -> SetPlan | None:
        """The plain search tries the list's condition only on the spaces that it comes to."""
        spaces, plan = self._narrow(SPACE), self.set_plan(through, in_order=False)
        if not (spaces and plan and plan.domain.span == spaces.span):
            return None
        span, linked = spaces.span, self.unit.array("neighbours").initial(0)
        around = [words_of(others, span) for others in linked if isinstance(others, tuple)]
        most_links = max(len(others) for others in linked if isinstance(others, tuple))

        def make() -> BitSet:
            first, allowed = self.held(self.term(start)), plan.make()
            waiting = [self.variable(ZERO) for _ in allowed.words]
            self.add(*with_member(waiting, span, first))
            only_first = [*map(self.variable, waiting)]
            unvisited = [*map(self.variable, map(without, allowed.words, waiting))]
            pending = BitSet(span, waiting, ZERO)
            with self.inside(partial(core.While, pending.is_inhabited)):
                space = self.take_lowest(waiting, span)
                for at, (queue, left) in enumerate(zip(waiting, unvisited, strict=True)):
                    new = self.variable(both(left, self.context.cell_of([row[at] for row in around], space)))
                    self.add(core.Assign(left.name, Binary("^", left, new)))
                    self.add(core.Assign(queue.name, Binary("|", queue, new)))
            words = map(either, map(without, allowed.words, unvisited), only_first)
            found = self.settled(BitSet(span, [*words], ZERO))
            self.spend(len(linked))
            self.spend(1, allowed.count)
            self.spend(limits.STEP_COST * most_links, found.size)
            return evolve(found, count=found.size, order=self._outwards(first, found))

        return SetPlan(spaces, make, False)

    def _outwards(self, first: Term, members: BitSet) -> Term:
        """In the order of the plain search. It costs nothing, so it is dropped if nothing reads it."""
        found, done = self.variable(OnList(ListOp.MAKE, (first,))), self.variable(ZERO)
        seen = [self.variable(ZERO) for _ in members.words]
        self.add(*with_member(seen, members.span, first))
        unseen = evolve(members, words=[*map(without, members.words, seen)])
        with self.inside(partial(core.While, Binary("<", done, Len(found)))):
            with self.each(space := self.fresh(), Load("neighbours", At(found, done))):
                is_new = self.variable(unseen.has(space))
                self.add(core.If(is_new, (core.Mutate(EditOp.APPEND, found, (space,)),)))
                self.add(*with_member(seen, members.span, space))
            self.add(core.Assign(done.name, Binary("+", done, ONE)))
        return found

    def take_lowest(self, words: Sequence[Local], span: range) -> Local:
        """Takes it out of the words, which must have a member."""
        found: Term = ZERO
        for at, word in reversed([*enumerate(words)]):
            lowest = Binary("+", core.Unary("lowest", word), Const(span.start + WORD * at))
            found = lowest if word is words[-1] else core.Select(Binary("!=", word, ZERO), lowest, found)
        member = self.variable(found)
        for at, word in reversed([*enumerate(words)]):
            rest: Term = Binary("&", word, Binary("-", word, ONE))
            if at:
                rest = core.Select(BitSet(span, words[:at], ZERO).is_inhabited, word, rest)
            self.add(core.Assign(word.name, rest))
        return member

    @contextmanager
    def each_member(self, name: Local, members: BitSet) -> Iterator[None]:
        """Lowest first."""
        words = [*map(self.variable, members.words)]
        with self.inside(partial(core.While, evolve(members, words=words).is_inhabited)):
            self.add(core.Assign(name.name, self.take_lowest(words, members.span)))
            yield

    @contextmanager
    def each_item(self, name: Local, items: Term) -> Iterator[None]:
        """For a loop that changes no pile, and so needs no copy of one."""
        if not (isinstance(items, OnList) and items.op is ListOp.REVERSED):
            with self.each(name, items):
                yield
            return
        lying = self.variable(items.operands[0])
        last = self.variable(Binary("-", Len(lying), ONE))
        with self.each(depth := self.fresh(), OnList(ListOp.RANGE, (ZERO, Len(lying)))):
            self.add(core.Assign(name.name, At(lying, Binary("-", last, depth))))
            yield

    def listed(self, members: BitSet) -> Local:
        found, item = self.variable(EMPTY), self.fresh()
        adding = core.Mutate(EditOp.APPEND, found, (item,))
        if members.order:
            with self.when(members.is_inhabited), self.each_item(item, members.order):
                self.add(core.If(members.has(item), (adding,)))
        else:
            with self.each_member(item, members):
                self.add(adding)
        return found


def is_within(item: Term, span: range) -> Term:
    return Binary("&", Binary(">=", item, Const(span.start)), Binary("<", item, Const(span.stop)))
