"""Writes statements: a random pick from a set, what `so that` allows, and a `repeat` that settles."""

from collections.abc import Iterator
from functools import partial

from attrs import evolve

from rulekit.backends.wasm.shortcuts.bits import member_at
from rulekit.backends.wasm.shortcuts.domains import domain_of_values
from rulekit.backends.wasm.shortcuts.loops import LoopWriter
from rulekit.backends.wasm.shortcuts.traits import kind_of
from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core.lowering.expressions import EMPTY, depth_of
from rulekit.core.lowering.unit import local
from rulekit.core.nodes import (
    NONE,
    ONE,
    ZERO,
    AskKind,
    Binary,
    Const,
    EditOp,
    Len,
    ListOp,
    Local,
    OnList,
    Term,
)
from rulekit.core.program import PRELUDE_QUESTIONS, Question, policy_entry
from rulekit.core.translate import HOOK
from rulekit.model import logic
from rulekit.model.logic import Builtin, Comprehension, Expr, LocalName, Stmt, is_local


class ShortcutWriter(LoopWriter):
    def _statement(self, statement: Stmt) -> None:
        if any(self.analysis[operand].has_effect for operand in statement.operands):
            super()._statement(statement)
            return
        match statement:
            case logic.Let() if statement.local not in self.context.changed_locals:
                with self.evaluating():
                    self.domains[statement.local] = self.domain(statement.value)
                    self.bind(statement.local, statement.value)
            case logic.Roll() if statement.local not in self.context.changed_locals:
                self.domains[statement.local] = domain_of_values(
                    self.unit.game.parts.dice[statement.die].faces
                )
                super()._statement(statement)
            case logic.Repeat(body=[logic.SetTo(target=LocalName() as name, value=value)]) if not (
                name.optional or self.analysis[value].has_effect
            ):
                self._settle(statement.count, name, value)
            case logic.Choose() if self._pick(statement):
                pass
            case _:
                super()._statement(statement)

    def _settle(self, count: Expr, name: LocalName, value: Expr) -> None:
        """Once a pass changes nothing, all later ones would do the same."""
        passes, old = self.call("passes", self.term(count), self.site), local(name.number)
        with self.each(done := self.fresh(), OnList(ListOp.RANGE, (ZERO, passes))):
            with self.measured() as cost:
                new = self.variable(self.term(value))
            depth = depth_of(name.type)
            # Lists that hold each other many times would take long to compare.
            is_same = OnList(ListOp.EQUAL, (old, new)) if depth else Binary("==", old, new)
            with self.when(is_same if depth < 2 else core.NO):
                self.spend_again(cost, Binary("-", passes, done))
                self.add(core.Break())
            self.add(core.Assign(old.name, new))

    def _pick(self, choice: logic.Choose) -> bool:
        """Where every bot picks at random, the options need no list. Says whether it wrote the choice."""
        viewers = (bot for bot in self.unit.game.bots if bot.name in self.context.bots)
        if choice.counts or self.unit.mode.options or any(choice.choice in bot.accepts for bot in viewers):
            return False
        plan = self.set_plan(choice.options)
        if not (plan and plan.is_ascending and not plan.is_listed and choice.local is not None):
            return False
        with self.evaluating():
            self.term(choice.player)
            members = plan.make()
        count, option = self.held(members.size), self.variable(NONE)
        with self.when(Binary(">", count, ZERO)):
            self.run(HOOK + "check_laws")
            index = self.below(Binary("+", count, Const(int(choice.optional))))
            with self.when(Binary("<", index, count) if choice.optional else core.YES):
                self.add(core.Assign(option.name, member_at(self, self.context.cell_of, members, index)))
        if choice.local not in self.context.changed_locals:
            self.domains[choice.local] = plan.domain
        self._branches(choice, Binary("!=", option, NONE), core.Assign(local(choice.local).name, option))
        return True

    def below(self, number: Term) -> Local:
        return self.index_by_chance(0, OnList(ListOp.RANGE, (ZERO, number)))

    def _race(self, race: logic.RaceFor) -> None:
        """Where all players race for the same options, each in turn simply decides."""
        (choice,), racer = race.body, local(race.local)
        assert isinstance(choice, logic.Choose)
        traits = [self.analysis[part] for part in (choice.options, race.until) if part]
        is_same = not any(found.has_effect or race.local in found.free for found in traits)
        is_everybody = kind_of(race.racers) is logic.Fact.PLAYERS and "SITS_OUT" not in self.unit.flags
        if not (is_same and is_everybody) or self.unit.mode.options:
            super()._race(race)
            return
        order, tried, players = self.variable(NONE), self.variable(ZERO), Const(self.context.players)
        with self.each(self.fresh(), OnList(ListOp.RANGE, (ZERO, players))):
            if race.until:
                self.leave_if(self.term(race.until))
            self.leave_if(Binary("==", Len(options := self.held(self.term(choice.options))), ZERO))
            self.run(HOOK + "check_laws")
            with self.when(Binary("==", tried, ZERO)):
                ordering = PRELUDE_QUESTIONS.index(Question(AskKind.ORDER))
                self.add(core.Assign(order.name, *self.ask(ordering, core.scalar("seats"))))
            index, seat = self.variable(NONE), self.variable(ZERO)
            with self.inside(partial(core.While, Binary("<", tried, players))):
                self.add(core.Assign(seat.name, core.At(order, tried)))
                self.add(core.Assign(tried.name, Binary("+", tried, ONE)))
                answer = self.call(
                    policy_entry("decide", choice.choice), seat, options, Const(choice.optional)
                )
                self.add(core.Assign(index.name, answer))
                self.leave_if(Binary("!=", index, NONE))
            self.leave_if(Binary("==", index, NONE))
            self.add(core.Assign(racer.name, seat))
            self._bind(choice.local, core.At(options, index))
            self.spend(limits.PASS_COST)
            self.count(choice, "then")
            self.block(choice.body)

    # ---- `so that`

    def _sets(self, choice: logic.Choose, options: Term, fewest: Term, most: Term) -> Local:
        """A set is not extended if the condition is sure to fail on all that begin with it."""
        pruning = (
            choice.condition and choice.local is not None and self._pruning(choice.condition, choice.local)
        )
        if not (pruning and choice.condition and choice.local is not None):
            return super()._sets(choice, options, fewest, most)
        test, price, loops = pruning
        self._pay_for_sets(options, fewest, most, price, loops)
        sets, begun = self.variable(EMPTY), self.variable(OnList(ListOp.MAKE, (EMPTY,)))
        with self.each(size := self.fresh(), OnList(ListOp.RANGE, (ONE, Binary("+", most, ONE)))):
            longer = self.variable(EMPTY)
            with self.each(start := self.fresh(), begun):
                lowest = core.Select(Binary("==", size, ONE), ZERO, Binary("+", core.last_of(start), ONE))
                with self.each(index := self.fresh(), OnList(ListOp.RANGE, (lowest, Len(options)))):
                    indices = self.variable(OnList(ListOp.JOIN, (start, OnList(ListOp.MAKE, (index,)))))
                    self._bind(choice.local, self.call("items_at", options, indices))
                    with self.when(self.term(test)):
                        self.add(core.Mutate(EditOp.APPEND, longer, (indices,)))
                        with self.when(Binary(">=", size, fewest)), self.when(self.term(choice.condition)):
                            self.add(core.Mutate(EditOp.APPEND, sets, (indices,)))
            self.add(core.Assign(begun.name, longer))
        return sets

    def _pay_for_sets(self, options: Term, fewest: Term, most: Term, price: int, loops: int) -> None:
        """As if each were tried, at that price for each pass of so many loops over it, one within another."""
        ways = self.variable(ONE)
        with self.each(size := self.fresh(), OnList(ListOp.RANGE, (ONE, Binary("+", most, ONE)))):
            left = Binary("-", Binary("+", Len(options), ONE), size)
            self.add(core.Assign(ways.name, Binary("//", self.arithmetic("*", ways, left), size)))
            with self.when(Binary(">=", size, fewest)):
                each: Term = Const(price)
                for _ in range(loops):
                    each = self.arithmetic("*", each, size)
                self.spend(1, self.arithmetic("*", ways, Binary("+", each, Const(limits.PASS_COST))))

    def _pruning(self, test: Expr, chosen: int) -> tuple[Expr, int, int] | None:
        """A test that is passed by every start of a list that passes this one, and what this one may cost.

        The cost is of a list that fails the first, on which this one must not be able to fault. It is a price
        for each pass, and the depth of the loops.
        """
        weaker, others, price = test, [], 0
        if self.analysis[test].has_effect:
            return None
        match test:
            case logic.UseDefine() if all(isinstance(a, LocalName | logic.Literal) for a in test.arguments):
                inner = self._pruning(self.analysis.body_of(test), chosen)
                return inner and (inner[0], inner[1] + limits.STEP_COST, inner[2])
            case logic.And():
                return self._pruning(test.parts[0], chosen)
            case logic.Or():
                sides = [side for part in test.parts if (side := self._pruning(part, chosen))]
                if len(sides) < len(test.parts):
                    return None
                tests, prices, depths = zip(*sides, strict=True)
                return evolve(test, parts=tests), sum(prices), max(depths)
            case logic.Apply(function=Builtin.ALL, arguments=[Comprehension() as each]):
                pass
            case logic.Not(operand=logic.Apply(function=Builtin.ANY, arguments=[Comprehension() as each])):
                pass
            case logic.Compare(sign="==" | "<=" | "<") if found := self._growing(test.left):
                each, others = found, [test.right]
                weaker = evolve(test, sign="<" if test.sign == "<" else "<=")
            case _:
                return None
        if any(part.optional for part in others) or not all(is_local(c.source, chosen) for c in each.clauses):
            return None
        for part in (*others, *self._inner_parts(each, chosen)):
            if chosen in self.analysis[part].free or (own := self.price(part)) is None:
                return None
            price += own
        return weaker, price + len(each.clauses) * limits.STEP_COST + 1, len(each.clauses)

    def _inner_parts(self, each: Comprehension, chosen: int) -> Iterator[Expr]:
        """The first of those chosen is the same for every start of the list, and is always there."""
        for part in (each.element, *(clause.condition for clause in each.clauses if clause.condition)):
            found = part
            for first in part.walk():
                listed = logic.argument_of(Builtin.FIRST, first)
                if listed and is_local(listed, chosen):
                    name = self.analysis.fresh(each.clauses[0].name)
                    found = self.analysis.replaced(found, logic.Present(first.type, first.span, first), name)
                    found = self.analysis.replaced(found, first, name)
            yield found

    def _growing(self, number: Expr) -> Comprehension | None:
        """Its comprehension, if it is a number that more items can only make larger, and not by much."""
        if items := logic.argument_of(Builtin.LENGTH, number):
            items = logic.argument_of(Builtin.DISTINCT, items) or items
            return items if isinstance(items, Comprehension) and not items.element.type.item else None
        if not isinstance(items := logic.argument_of(Builtin.SUM, number), Comprehension):
            return None
        domain = self.domain(items.element)
        return items if domain and 0 <= domain.span.start <= limits.WORK_PER_TURN else None
