"""Writes an expression as a look into a table where it can, and pays in one sum for what cannot fault."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import product
from math import prod

from attrs import evolve, frozen

from rulekit.backends.wasm.shortcuts.context import Context
from rulekit.backends.wasm.shortcuts.domains import Domain, domain_of_values
from rulekit.backends.wasm.shortcuts.tables import MOST_ENTRIES, Tabulation
from rulekit.backends.wasm.shortcuts.traits import is_none, kind_of, tested_for_none
from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core.lowering.expressions import Reader, as_value, depth_of
from rulekit.core.lowering.statements import StatementWriter
from rulekit.core.lowering.unit import Unit, local
from rulekit.core.nodes import NONE, ONE, ZERO, Binary, Const, Local, Term, Value
from rulekit.loader.secrets.offers import dependence
from rulekit.model import logic
from rulekit.model.game import Slot
from rulekit.model.logic import Builtin, Expr, Fact, LocalName
from rulekit.model.types import CARD, NUMBER, SPACE, TEXT

WORK = core.scalar("work")
# In parts, with defines written out.
MOST_WRITTEN_OUT = 400
_ENTRIES_FOR_EFFORT = 300
# These cost no work and cannot fault, unless a bot looks at a card.
_FREE = {
    *(logic.Literal, LocalName, logic.ListOf, logic.Not, logic.And, logic.Or, logic.Conditional),
    *(logic.InRange, logic.InPile, logic.Negate, logic.ColumnOf, logic.FaceOf, logic.ForSeat, logic.Held),
    *(logic.TokensOf, *Fact, Builtin.ABS, Builtin.LENGTH, Builtin.FIRST, Builtin.LAST, Builtin.ITEM),
    *(Builtin.TOP, Builtin.BOTTOM, Builtin.PILE_SIZE, Builtin.SPACE_OF, Builtin.NEXT, Builtin.PREVIOUS),
    *(Builtin.SEAT_NUMBER, Builtin.SPACE_NUMBER, Builtin.ROW_NUMBER, Builtin.COLUMN_NUMBER),
    *(Builtin.PAWN_OWNER, Builtin.PAWNS_OF, Builtin.NEIGHBOURS, Builtin.FINISHED, Builtin.PLACE_OF),
}


@frozen
class Lookup:
    """A table, with the locals that index it. A bot must first be able to see those `sides` of its cards."""

    table: Tabulation
    names: tuple[LocalName, ...]
    sides: Mapping[int, set[str]]


class LookupWriter(StatementWriter):
    def __init__(self, context: Context, unit: Unit, role: str, slots: Sequence[Slot] = ()) -> None:
        super().__init__(unit, role, slots)
        self.context = context
        self.analysis = context.analysis
        self.is_bot = self.reader is Reader.BOT
        # Of the locals about which more is known than their type says.
        self.domains: dict[int, Domain | None] = {}
        self.is_paid = False
        self._prices: dict[object, int | None] = {}
        self._unguarded: dict[Expr, Expr] = {}

    # ---- Domains

    def domain(self, expr: Expr) -> Domain | None:
        parts = self.unit.game.parts
        if isinstance(expr, LocalName):
            if known := self.domains.get(expr.number):
                return known
        elif lookup := self.lookup(expr):
            return domain_of_values(lookup.table.results.values())
        elif isinstance(expr, logic.ColumnOf) and expr.type == NUMBER:
            return domain_of_values(as_value(r[expr.column]) for r in parts.rows_of(expr.row.type).values())
        return self.context.domain(expr.type, optional=expr.optional)

    @contextmanager
    def ranging(self, name: LocalName, domain: Domain | None) -> Iterator[None]:
        outer, self.domains[name.number] = self.domains.get(name.number), domain
        yield
        self.domains[name.number] = outer

    def name_for(self, expr: Expr) -> LocalName:
        name = self.analysis.fresh(expr)
        self.domains[name.number] = self.domain(expr)
        return name

    # ---- Tables

    def lookup(self, expr: Expr, *, is_needed: bool = False) -> Lookup | None:
        """Only where a table saves enough, unless it `is_needed`."""
        traits = self.analysis[expr]
        effort = traits.effort + (is_needed and MOST_ENTRIES)
        if not (traits.is_static and effort) or expr.type.innermost == TEXT or depth_of(expr.type) > 2:
            return None
        shape, names = self.analysis.key(expr)
        domains = tuple(domain for name in names if (domain := self.domain(name)))
        entries = prod(domain.size for domain in domains)
        if len(domains) < len(names) or entries > min(MOST_ENTRIES, effort * _ENTRIES_FOR_EFFORT):
            return None
        if (sides := self.analysis.sides_read(expr) if self.is_bot else {}) is None:
            return None
        tables = self.context.tables
        if (shape, domains) not in tables:
            tables[shape, domains] = (
                Tabulation((), {(): as_value(expr.value)})
                if isinstance(expr, logic.Literal)
                else self.context.tabulator.table(expr, names, domains)
            )
        table = tables[shape, domains]
        return Lookup(table, names, sides) if table else None

    def looked_up(self, lookup: Lookup) -> Term:
        self.spend(lookup.table.price)
        return self.entry(lookup.table.domains, lookup.table.results, self.checked_index(lookup))

    def checked_index(self, lookup: Lookup) -> Term:
        table = lookup.table
        index = self.index(lookup.names, table.domains, lookup.sides)
        if table.may_fault:
            keys = product(*(domain.values for domain in table.domains))
            self.fail_if(self.entry(table.domains, {key: key not in table.results for key in keys}, index))
        return index

    def index(
        self, names: Sequence[LocalName], domains: Sequence[Domain], sides: Mapping[int, set[str]]
    ) -> Term:
        index: Term = ZERO
        for name, domain in zip(names, domains, strict=True):
            place = domain.index(self._seen(name, sides.get(name.number, set())))
            index = place if index is ZERO else Binary("+", Binary("*", index, Const(domain.size)), place)
        return self.held(index)

    def _seen(self, name: LocalName, sides: set[str]) -> Term:
        """A card that a bot only remembers has a higher number, and stands for the card itself."""
        if not (self.is_bot and name.type == CARD):
            return local(name.number)
        card = self.variable(local(name.number))
        with self.when(Binary("!=", card, NONE) if name.optional else core.YES):
            seen = [self._looked_at(card, side) for side in sorted(sides)]
            self.add(core.Assign(card.name, seen[0] if seen else ZERO))
        return card

    def entry(
        self, domains: Sequence[Domain], results: Mapping[tuple[Value, ...], Value], index: Term
    ) -> Term:
        values = [next(iter(results.values()))] * prod(domain.size for domain in domains)
        sizes = [domain.size for domain in domains]
        for key, result in results.items():
            at = 0
            for domain, size, value in zip(domains, sizes, key, strict=True):
                at = at * size + domain.place(value)
            values[at] = result
        return self.context.cell_of(values, index)

    def fail_if(self, test: Term) -> None:
        self.add(core.If(test, (core.Fault(self.site, "shortcut"),)))

    # ---- Prices

    def spend(self, price: int, times: Term = ONE) -> None:
        if price and not self.is_paid:
            super().spend(price, times)

    def spend_again(self, cost: Term, times: Term = ONE) -> None:
        self.run("spend", Binary("*", cost, times), self.site)

    @contextmanager
    def paid(self, price: int, times: Term = ONE) -> Iterator[None]:
        self.spend(price, times)
        outer, self.is_paid = self.is_paid, True
        yield
        self.is_paid = outer

    @contextmanager
    def measured(self) -> Iterator[Local]:
        """Afterwards the local has the work that was done meanwhile."""
        before, cost = self.variable(WORK), self.fresh()
        yield cost
        self.add(core.Assign(cost.name, Binary("-", before, WORK)))

    def price(self, expr: Expr) -> int | None:
        """The most work that it takes. None if that is not known, or if it may fault."""
        key = expr, *(self.domains.get(number) for number in self.analysis[expr].free)
        if key not in self._prices:
            self._prices[key] = self._price(expr)
        return self._prices[key]

    def _price(self, expr: Expr) -> int | None:
        if lookup := self.lookup(expr):
            return None if lookup.table.may_fault or lookup.sides else lookup.table.price
        if self.analysis[expr].size > MOST_WRITTEN_OUT:
            return None
        expr = self.unguarded(expr)
        own, parts = 0, expr.operands
        if self.is_bot and any(part.type.innermost == CARD for part in parts):
            return None
        match expr:
            case logic.Apply(function=Builtin.PILE_SIZE) if self.is_bot and dependence(self.unit.game).boxes:
                return None
            case logic.UseDefine():
                own, parts = limits.STEP_COST, [*parts, self.analysis.body_of(expr)]
            case logic.Compare() if not expr.left.type.item:
                pass
            case logic.InList(items=logic.Literal() | logic.ListOf()) if not expr.item.type.item:
                pass
            case logic.Apply(function=Builtin.MIN | Builtin.MAX, arguments=[logic.ListOf(items=items)]):
                own = len(items)
            case logic.StateOf():
                variable = self.unit.game.parts.variables[expr.variable]
                has_all_keys = variable.each != SPACE or len(variable.keys) == len(
                    self.unit.game.parts.spaces
                )
                if not has_all_keys or (self.is_secret(expr) and self.is_bot):
                    return None
            case _ if kind_of(expr) not in _FREE:
                return None
        for part in parts:
            if (price := self.price(part)) is None:
                return None
            own += price
        return own

    def unguarded(self, expr: Expr) -> Expr:
        """Where `and`, `or` or `if` has made sure that something is not `none`, it is not checked again."""
        if expr not in self._unguarded:
            found = expr
            if isinstance(expr, logic.And | logic.Or):
                parts = list(expr.parts)
                for at, test in enumerate(expr.parts):
                    if sure := tested_for_none(test, isinstance(expr, logic.And)):
                        parts[at + 1 :] = [self._given(sure, part) for part in parts[at + 1 :]]
                found = expr if parts == list(expr.parts) else evolve(expr, parts=tuple(parts))
            elif isinstance(expr, logic.Conditional):
                if sure := tested_for_none(expr.condition, True):
                    found = evolve(expr, then=self._given(sure, expr.then))
                elif sure := tested_for_none(expr.condition, False):
                    found = evolve(expr, otherwise=self._given(sure, expr.otherwise))
            self._unguarded[expr] = self._unguarded[found] = found
        return self._unguarded[expr]

    def _given(self, sure: Expr, expr: Expr) -> Expr:
        """Some other value stands in for `none`, so that it can be worked out even when it is not wanted."""
        domain = self.context.domain(sure.type)
        if not domain or self.price(sure) is None or (self.is_bot and sure.type == CARD):
            return expr
        other = logic.Literal(sure.type, sure.span, domain.span.start)
        either = logic.Conditional(sure.type, sure.span, is_none(sure), other, sure)
        return self.analysis.replaced(expr, logic.Present(sure.type, sure.span, sure), either)

    def all_at_once(self, sign: str, tests: Sequence[Expr]) -> Term:
        """With no branch, as tests of the game's own are hard to guess. None of them may fault."""
        return reduce(lambda left, right: Binary(sign, left, right), self.terms(tests))
