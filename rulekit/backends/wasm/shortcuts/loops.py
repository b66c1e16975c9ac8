"""Writes expressions: a comprehension with no list where none is needed, and nothing costly twice."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import reduce
from math import prod

from attrs import Factory, define, evolve

from rulekit.backends.wasm.shortcuts.bits import BitSet
from rulekit.backends.wasm.shortcuts.context import Context
from rulekit.backends.wasm.shortcuts.domains import Domain, domain_of_values
from rulekit.backends.wasm.shortcuts.lookups import MOST_WRITTEN_OUT, Lookup
from rulekit.backends.wasm.shortcuts.sets import SetWriter, is_within
from rulekit.backends.wasm.shortcuts.traits import all_of, conjuncts, opposite, with_condition
from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core.lowering.expressions import EMPTY, VIEWER
from rulekit.core.lowering.unit import Unit, local
from rulekit.core.nodes import NO, NONE, ONE, ZERO, Binary, Const, EditOp, Len, Load, Select, Term
from rulekit.core.state import Lifetime
from rulekit.model import logic
from rulekit.model.game import Slot
from rulekit.model.logic import Builtin, Clause, Comprehension, Expr, LocalName
from rulekit.model.types import CARD, NUMBER, YESNO, list_of

# In parts: the most that is worked out, to save a branch, where it may not be wanted.
_MOST_EAGER = 40
# A search through no more items than this is quicker if it does not stop early.
_FEW_ITEMS = 8
_MOST_REMEMBERED, _MOST_PAIRS = 10_000, 4_000
# Further from 0 than any number.
_BEYOND = 2**62

# It gets the test that an item has yet to pass, and the element.
Visit = Callable[[Expr, Expr], None]


@define
class _Loop:
    """What reads only `outer` locals is the same in every pass, and may add what must come `before`.

    A loop of the plain lowering's has none, and one that repeats nothing has no `name`.
    """

    name: int | None
    outer: frozenset[int] | None = None
    before: list[core.Command] = Factory(list)


def next_evaluation(context: Context) -> core.Command:
    """Whatever was remembered before it is forgotten. No state changes in the course of an evaluation."""
    return core.Store(_evaluation(context).array, ZERO, Binary("+", _evaluation(context), ONE))


def _evaluation(context: Context) -> Load:
    return core.scalar(context.cells("evaluation", Lifetime.TALLY, [1]))


class LoopWriter(SetWriter):
    def __init__(self, context: Context, unit: Unit, role: str, slots: Sequence[Slot] = ()) -> None:
        super().__init__(context, unit, role, slots)
        self.sets = {}
        # A bot is asked about one option after another, which is local 1, all in one evaluation.
        self._loops = [_Loop(1)] if self.is_bot else []
        self._is_evaluating = self.is_bot
        self._remembers = False
        self._used_twice: set[int] = set()
        self._parts_left = MOST_WRITTEN_OUT

    def term(self, expr: Expr) -> Term:
        if isinstance(expr, logic.Literal | LocalName) or self.analysis[expr].has_effect:
            return super().term(expr)
        if not self._is_evaluating:
            with self.evaluating():
                self._used_twice = self.analysis.used_twice(expr)
                return self.term(expr)
        if lookup := self.lookup(expr):
            return self.looked_up(lookup)
        if not self.is_paid and (price := self.price(expr)) is not None:
            with self.paid(price):
                return self._worked_out(expr)
        is_used_twice = isinstance(expr, logic.UseDefine) and expr.define in self._used_twice
        if self.analysis[expr].loops and (is_used_twice or self._is_repeated(expr)):
            return self._remembered(expr)
        return self._worked_out(expr)

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        self._is_evaluating, self._remembers, self._parts_left = True, False, MOST_WRITTEN_OUT
        with self.apart() as commands:
            yield
        self._is_evaluating = False
        self.add(*[next_evaluation(self.context)] * self._remembers, *commands)

    def _worked_out(self, expr: Expr) -> Term:
        match expr := self.unguarded(expr):
            case logic.UseDefine():
                if isinstance(opened := self.opened(expr), logic.UseDefine) and not self.lookup(opened):
                    return self._called(opened)
                return self.term(opened)
            case logic.And() | logic.Or() if self.is_paid and self.analysis[expr].size <= _MOST_EAGER:
                return self.all_at_once("&" if isinstance(expr, logic.And) else "|", expr.parts)
            case Comprehension():
                return self._list(expr)
            case logic.TokensOf() if self.is_bot and expr.holder.type == CARD:
                # With its defines written out, a card could seem to have been got at by its place.
                self.bind((card := self.analysis.fresh(expr.holder)).number, expr.holder)
                return self._term(evolve(expr, holder=card))
            case logic.InList() if found := self._among(expr):
                return found
            case logic.Apply(arguments=[first, *_]) if found := self._applied(expr, first):
                return found
        return self._term(expr)

    def _applied(self, expr: logic.Apply, first: Expr) -> Term | None:
        match expr.function, first:
            case Builtin.ANY, Comprehension():
                return self._exists(with_condition(first, first.element))
            case Builtin.ALL, Comprehension():
                return core.negation(self._exists(with_condition(first, opposite(first.element))))
            case Builtin.SUM, Comprehension():
                is_count = first.element.type == YESNO
                return self._count(with_condition(first, first.element)) if is_count else self._sum(first)
            case Builtin.LENGTH, _:
                if isinstance(items := self.opened(first), Comprehension) and not self.lookup(items):
                    return self._count(items)
                plan = self.set_plan(items, in_order=False)
                return plan.make().size if plan and not plan.is_listed else Len(self.term(items))
            case Builtin.FIRST, Comprehension() if not first.element.type.item and not self.set_plan(first):
                return self._first(first)
            case Builtin.MIN | Builtin.MAX, _:
                return self._extreme(first, ">" if expr.function is Builtin.MAX else "<")
            case Builtin.SORTED | Builtin.REACHABLE, _ if plan := self.set_plan(expr):
                return (members := plan.make()).order or self.listed(members)
        return None

    # ---- Defines

    def opened(self, expr: Expr) -> Expr:
        """Works out the arguments of a define, and gives its body unless that is too long or in a table."""
        while isinstance(expr, logic.UseDefine) and not self.lookup(expr):
            expr = evolve(expr, arguments=tuple(map(self._argument, expr.arguments)))
            body = self.unit.game.defines[expr.define].body
            if self.lookup(expr) or (
                not self.is_paid and self.analysis[body].size > max(20, self._parts_left)
            ):
                break
            self._used_twice |= self.analysis.used_twice(body)
            self._parts_left -= sum(1 for _ in body.walk())
            self.spend(limits.STEP_COST)
            expr = self.analysis.body_of(expr)
        return expr

    def _argument(self, expr: Expr) -> Expr:
        """One that no game changes stays as it is, so that what is made of it can go into a table too."""
        if isinstance(expr, logic.Literal | LocalName):
            return expr
        traits = self.analysis[expr]
        if traits.is_static and traits.size <= _MOST_EAGER and (price := self.price(expr)) is not None:
            self.spend(price)
            return expr
        name = self.name_for(expr)
        self.bind(name.number, expr)
        return name

    def bind(self, number: int, expr: Expr) -> None:
        """For a local that nothing else assigns. A list is made as a set too: what is not read is dropped."""
        expr = self.opened(expr) if expr.type.item and not self._is_repeated(expr) else expr
        plan = self.set_plan(expr) if expr.type.item and not isinstance(expr, LocalName) else None
        if not plan or plan.is_listed:
            self.add(core.Assign(local(number).name, self.term(expr)))
            return
        members = plan.make()
        self.add(core.Assign(local(number).name, self.listed(members)))
        order = members.order and local(number)
        kept = evolve(members, count=self.held(members.count), order=order)
        self.sets[number] = evolve(plan, make=lambda: kept)

    def _is_repeated(self, expr: Expr) -> bool:
        return any(
            loop.name is not None and loop.name not in self.analysis[expr].free for loop in self._loops
        )

    def _called(self, use: logic.UseDefine) -> Term:
        found, name = self.unit.game.defines[use.define], f"define {use.define} at once for a {self.role}"

        def write() -> core.Function:
            inner = LoopWriter(self.context, self.unit, self.role)
            inner._loops, inner._is_evaluating = [], True
            inner.spend(limits.STEP_COST)
            inner.add(core.Return(inner.term(found.body)))
            return inner.finish(name, *map(local, found.parameters), VIEWER)

        self.unit.writers[name], self._remembers = write, True
        return self.call(name, *self.terms(use.arguments), VIEWER if self.is_bot else ZERO)

    # ---- What is not worked out twice

    def _remembered(self, expr: Expr) -> Term:
        """It is worked out when it is first needed, and each later use pays what that cost."""
        free, loops = self.analysis[expr].free, self._loops
        self._loops = [loop for loop in loops if loop.name is None or loop.name in free]
        with self.apart() as working, self.measured() as cost:
            value = self.held(self._worked_out(expr))
        self._loops = loops
        is_costly = any(
            isinstance(found, core.For | core.While)
            or (isinstance(found, core.Call) and found.function != "spend")
            for found in core.commands_in(working)
        )
        for keep in (self._in_locals, self._in_memory) if is_costly else ():
            if kept := keep(expr, working, value, cost):
                return kept
        self.add(*working[1:-1])
        return value

    def _in_locals(self, expr: Expr, working: list[core.Command], value: Term, cost: Term) -> Term | None:
        outermost = None
        for loop in reversed(self._loops):
            if loop.outer is None or not loop.outer.issuperset(self.analysis[expr].free):
                break
            outermost = loop
        if outermost is None or (outermost is not self._loops[0] and self._memory_domains(expr) is not None):
            return None
        kept, paid = self.fresh(), self.fresh()
        outermost.before += core.Assign(kept.name, NONE), core.Assign(paid.name, NONE)
        with self.apart() as again:
            self.spend_again(paid)
        keeping = core.Assign(kept.name, value), core.Assign(paid.name, cost)
        self.add(core.If(Binary("==", paid, NONE), (*working, *keeping), tuple(again)))
        return kept

    def _memory_domains(self, expr: Expr) -> tuple[Domain, ...] | None:
        domains = []
        for name in self.analysis.key(expr)[1]:
            domain = self.domain(name)
            if domain and self.is_bot and name.type == CARD:
                # See the prelude's knowledge.
                domain = domain_of_values([*range(3 * len(self.unit.game.parts.cards)), None])
            if not domain:
                return None
            domains.append(domain)
        is_small = prod(domain.size for domain in domains) <= _MOST_REMEMBERED
        return tuple(domains) if is_small and not expr.type.item else None

    def _in_memory(self, expr: Expr, working: list[core.Command], value: Term, cost: Term) -> Term | None:
        if (domains := self._memory_domains(expr)) is None:
            return None
        shape, names = self.analysis.key(expr)
        number = self.context.memories.setdefault((shape, domains), len(self.context.memories))
        cells = [0] * (3 * prod(domain.size for domain in domains))
        array = self.context.cells(f"memory {number}", Lifetime.TALLY, cells)
        place: Term = ZERO
        for name, domain in zip(names, domains, strict=True):
            place = Binary("+", Binary("*", place, Const(domain.size)), domain.index(local(name.number)))
        first = self.held(Binary("*", place, Const(3)))
        when, kept, paid = (Load(array, Binary("+", first, Const(at))) for at in range(3))
        with self.apart() as again:
            self.spend_again(paid)
        now, self._remembers = _evaluation(self.context), True
        keeping = (core.Store(array, c.index, new) for c, new in ((when, now), (kept, value), (paid, cost)))
        self.add(core.If(Binary("!=", when, now), (*working, *keeping), tuple(again)))
        return self.variable(kept)

    @contextmanager
    def _looping(self, loop: _Loop) -> Iterator[None]:
        self._loops.append(loop)
        with self.apart() as commands:
            yield
        self._loops.pop()
        self.add(*loop.before, *commands)

    def _outlined(self, write: Callable[[], None]) -> Term:
        """No local is kept across the plain lowering's own functions and loops."""
        with self._looping(_Loop(None)):
            return super()._outlined(write)

    def for_all(self, clauses: Sequence[Clause], then: Callable[[], object]) -> None:
        with self._looping(_Loop(clauses[0].name.number if clauses and self._is_evaluating else None)):
            super().for_all(clauses, then)

    # ---- Comprehensions

    def _go_through(
        self,
        each: Comprehension,
        visit: Visit,
        at_once: Callable[[BitSet], None] | None = None,
        *,
        in_order: bool = True,
        stop: Term | None = None,
    ) -> None:
        """`at_once` takes the last clause's items if they are a set. The loops end when `stop` holds."""
        each = self._flattened(each)
        clause, later = each.clauses[0], each.clauses[1:]
        name, source = clause.name, self.opened(clause.source)
        inner = evolve(each, clauses=later) if later else each.element
        tests, lookup = [clause.condition] if clause.condition else [], self.lookup(source, is_needed=True)
        if lookup and name.type.item:
            name, lookup, item = self._numbered(name, lookup)
            inner, *tests = (
                self.analysis.substituted(e, {clause.name.number: item}) for e in (inner, *tests)
            )
        plan = self.table_plan(lookup, name.type) if lookup else self.set_plan(source, in_order=in_order)
        domain = plan.domain if plan else self.table_domain(lookup, name.type) if lookup else None
        outer = {number for part in (inner, *tests) for number in self.analysis[part].free} - {name.number}
        with self.ranging(name, domain):
            filters, tests = self.sifted(tests[0], name) if plan and tests else ([], tests)
            members = self.passing(plan, filters) if plan and (filters or not plan.is_listed) else None
            if members and at_once and not (tests or later):
                at_once(members)
                return
            if members:
                items = members.order if in_order else None
            else:
                items = self._paid_items(
                    self.looked_up(lookup) if lookup else self._in_place(source, in_order)
                )
                if lookup and not later and _is_short(lookup) and self._is_cheap(all_of(tests, each)):
                    stop = None
            with self._looping(_Loop(name.number, frozenset(outer))), self._passes(name, members, items):
                if members and items:
                    tests = [is_member := self.analysis.fresh(all_of([], each)), *tests]
                    self.add(core.Assign(local(is_member.number).name, members.has(local(name.number))))
                if isinstance(inner, Comprehension) and later:
                    with self.when(self.term(all_of(tests, each))):
                        self._go_through(inner, visit, at_once, in_order=in_order, stop=stop)
                else:
                    visit(all_of(tests, each), inner)
                if stop:
                    self.leave_if(stop)

    def _flattened(self, each: Comprehension) -> Comprehension:
        """Two loops are one, if no game changes which pairs of their items pass the first test."""
        if len(each.clauses) < 2 or each.clauses[0].condition or not each.clauses[1].condition:
            return each
        outer, inner, *later = each.clauses
        assert inner.condition
        first, *tests = conjuncts(inner.condition)
        pair = logic.ListOf(list_of(NUMBER), each.span, (outer.name, inner.name))
        pairs = Comprehension(list_of(pair.type), each.span, pair, (outer, evolve(inner, condition=first)))
        is_flat = not (outer.name.type.item or inner.name.type.item or self.analysis[pairs].free)
        if not (is_flat and (lookup := self.lookup(pairs)) and not lookup.table.may_fault):
            return each
        (listed,) = lookup.table.results.values()
        if not (isinstance(listed, tuple) and 0 < len(listed) <= _MOST_PAIRS):
            return each
        self.spend(lookup.table.price)
        number = self.analysis.fresh(outer.name, NUMBER)
        items: dict[int, Expr] = {
            name.number: _item_of(column, name, number)
            for name, column in zip((outer.name, inner.name), zip(*listed, strict=True), strict=True)
        }
        numbers = logic.Literal(list_of(NUMBER), each.span, range(1, len(listed) + 1))
        rest = self.analysis.substituted(evolve(each, clauses=tuple(later)), items)
        assert isinstance(rest, Comprehension)
        condition = self.analysis.substituted(all_of(tests, each), items) if tests else None
        return evolve(rest, clauses=(Clause(number, numbers, condition), *rest.clauses))

    def _passes(
        self, name: LocalName, members: BitSet | None, items: Term | None
    ) -> AbstractContextManager[None]:
        if items:
            return self.each_item(local(name.number), items)
        assert members
        return self.each_member(local(name.number), members)

    def _paid_items(self, items: Term) -> Term:
        match items:
            case core.OnList(core.ListOp.REVERSED, (lying,)):
                self.spend(limits.STEP_COST, Len(lying))
            case _:
                self.spend(limits.STEP_COST, Len(items := self.held(items)))
        return items

    def _in_place(self, source: Expr, in_order: bool) -> Term:
        """A pile is gone through where it lies."""
        if not (pile := self.pile_read(source)):
            return self.term(source)
        lying = Load("piles", self.held(self.term(pile)))
        self.spend(1, Len(lying))
        return core.OnList(core.ListOp.REVERSED, (lying,)) if in_order else lying

    def _numbered(self, name: LocalName, lookup: Lookup) -> tuple[LocalName, Lookup, Expr]:
        """Lists that no game changes go by their numbers, which can index a table. Last comes the list."""
        numbers: dict[core.Value, int] = {}
        results = {
            key: tuple(numbers.setdefault(item, len(numbers) + 1) for item in items)
            for key, items in lookup.table.results.items()
            if isinstance(items, tuple)
        }
        number = self.analysis.fresh(name, NUMBER)
        return (
            number,
            evolve(lookup, table=evolve(lookup.table, results=results)),
            _item_of((*numbers,), name, number),
        )

    def _is_cheap(self, expr: Expr) -> bool:
        return self.price(expr) is not None and self.analysis[expr].size <= _MOST_EAGER

    def _taking(self, take: Callable[[Term], core.Command]) -> Visit:
        """The back end needs no branch for a test that guards a single cheap command."""

        def visit(test: Expr, element: Expr) -> None:
            passes = self.held(self.term(test))
            if self._is_cheap(element):
                self.add(core.If(passes, (take(self.held(self.term(element))),)))
            else:
                with self.when(passes):
                    self.add(take(self.held(self.term(element))))

        return visit

    def _list(self, each: Comprehension) -> Term:
        if plan := self.set_plan(each):
            return self.listed(plan.make())
        found = self.variable(EMPTY)
        self._go_through(each, self._taking(lambda item: core.Mutate(EditOp.APPEND, found, (item,))))
        return found

    def _first(self, each: Comprehension) -> Term:
        """It goes on to the end all the same, as a later item may fault."""
        found = self.variable(NONE)

        def note(item: Term) -> core.Command:
            return core.Assign(found.name, self.held(Select(Binary("==", found, NONE), item, found)))

        self._go_through(each, self._taking(note))
        return found

    def _exists(self, each: Comprehension) -> Term:
        found = self.variable(NO)

        def note(test: Term) -> None:
            self.add(core.Assign(found.name, Binary("|", found, test)))

        self._go_through(
            each,
            lambda test, _: note(self.term(test)),
            lambda members: note(members.is_inhabited),
            stop=found,
        )
        return found

    def _count(self, each: Comprehension) -> Term:
        total = self.variable(ZERO)

        def add(number: Term) -> None:
            self.add(core.Assign(total.name, Binary("+", total, number)))

        def visit(test: Expr, element: Expr) -> None:
            add(passes := self.held(self.term(test)))
            with self.when(passes):
                self.term(element)

        is_plain = isinstance(each.element, LocalName | logic.Literal)
        self._go_through(
            each, visit, (lambda members: add(members.size)) if is_plain else None, in_order=False
        )
        return total

    def _sum(self, each: Comprehension) -> Term:
        total = self.variable(ZERO)

        def visit(test: Expr, element: Expr) -> None:
            with self.when(self.term(test)):
                self.add(core.Assign(total.name, self.arithmetic("+", total, self.term(element))))

        self._go_through(each, visit)
        return total

    def _extreme(self, items: Expr, sign: str) -> Term:
        def better(best: Term, item: Term) -> Term:
            return Select(Binary(sign, item, best), item, best)

        if isinstance(items, logic.ListOf) and items.items:
            self.spend(len(items.items))
            return reduce(lambda a, b: self.held(better(a, b)), [*map(self.held, self.terms(items.items))])
        best = self.variable(nothing := Const(-_BEYOND if sign == ">" else _BEYOND))

        def note(item: Term) -> None:
            self.spend(1)
            self.add(core.Assign(best.name, better(best, self.held(item))))

        self.for_any_order(items, note)
        return Select(Binary("==", best, nothing), NONE, best)

    def for_any_order(self, items: Expr, visit: Callable[[Term], None]) -> None:
        if not isinstance(items := self.opened(items), Comprehension) or self.lookup(items):
            with self.each(item := self.fresh(), self.held(self._in_place(items, in_order=False))):
                visit(item)
            return

        def each(test: Expr, element: Expr) -> None:
            with self.when(self.term(test)):
                visit(self.term(element))

        self._go_through(items, each, in_order=False)

    def _among(self, expr: logic.InList) -> Term | None:
        is_written = isinstance(expr.items, logic.Literal | logic.ListOf)
        if is_written or (self.is_bot and expr.item.type == CARD):
            return None
        plan = self.set_plan(expr.items, in_order=False)
        if not plan:
            return None
        item, members = self.held(self.term(expr.item)), plan.make()
        self.spend(1, members.count)
        inside = is_within(item, members.span)
        return Binary("&", Binary("&", Binary("!=", item, NONE), inside), members.has(item))


def _item_of(values: tuple[core.Value, ...], like: LocalName, number: LocalName) -> Expr:
    return logic.Apply(
        like.type, like.span, Builtin.ITEM, (logic.Literal(list_of(like.type), like.span, values), number)
    )


def _is_short(lookup: Lookup) -> bool:
    return all(
        isinstance(items, tuple) and len(items) <= _FEW_ITEMS for items in lookup.table.results.values()
    )
