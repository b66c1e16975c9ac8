"""Compiles the statements of one rule, law or example."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from rulekit import limits
from rulekit.engine.compiler import actions, nodes, shortcuts, traits
from rulekit.engine.compiler.expressions import ExpressionCompiler
from rulekit.engine.compiler.nodes import (
    assign,
    call,
    const,
    item,
    load,
    local_name,
    of_state,
    run,
    thunk,
    when,
)
from rulekit.engine.compiler.unit import Check, Site, Unit
from rulekit.engine.movement import STOP
from rulekit.engine.sources import Chance, Pick
from rulekit.model.game import Slot
from rulekit.model.logic import JOINED, Do, Expr, Op, Stmt
from rulekit.model.types import BOX, GAME, NUMBER, PAWN, PILE, YESNO, list_of

_CALLS = {
    Do.SHUFFLE: "shuffle",
    Do.MOVE: "move",
    Do.JUMP: "jump",
    Do.PLACE: "place",
    Do.WIN: "win",
    Do.FINISH: "finish",
    Do.PLAY_TURN: "play_turn_of",
    Do.PLAY_TURNS: "play_turns",
}
_MOST_PROBES = 8
_MOST_UNROLLED = 3


class StatementCompiler:
    """`slots` are those of the event at hand, which help to explain a failed `expect`."""

    def __init__(self, unit: Unit, role: str, name: str, slots: Sequence[Slot] = ()) -> None:
        self.unit = unit
        self.role = role
        self.name = name
        self.slots = slots
        self.expression = ExpressionCompiler(unit, role)

    def block(self, statements: Iterable[Stmt]) -> list[ast.stmt]:
        compiled = []
        for statement in statements:
            site = self.unit.site(self.role, self.name, statement.span)
            compiled += nodes.at_site(site, self._statement(statement, site))
        return compiled

    def _told(self, teller: str, *args: ast.expr) -> list[ast.stmt]:
        return [run(f"tell_{teller}", *args)] if self.unit.mode.trace else []

    def _statement(self, statement: Stmt, site: int) -> list[ast.stmt]:
        do, value = statement.do, statement.value
        if do in (Do.IF, Do.FOR, Do.WHILE, Do.REPEAT):
            return self._control(statement)
        if do in (Do.SET, Do.LET):
            return self._set(statement)
        if do in (Do.CHOOSE, Do.RACE):
            return self._choice(statement) if do is Do.CHOOSE else self._race(statement)
        if do is Do.EXPECT:
            return self.expect(statement.args[0])
        args = [self.expression(argument) for argument in statement.args]
        if do in actions.ON_COMPONENTS:
            return actions.compiled(self.expression, statement, args)
        if do in _CALLS:
            return [run(_CALLS[do], *args)]
        match do:
            case Do.STOP:
                return [assign("route", const(STOP))]
            case Do.FOLLOW:
                return [assign("route", const(self.unit.game.parts.tracks[value].spaces[0]))]
            case Do.ROLL:
                die = self.unit.game.parts.dice[value]
                request = self.unit.shared(Chance(die.name, die.type, die.faces), ("die", value))
                rolled = call("roll", request) if self.unit.mode.trace else shortcuts.roll(die.faces, request)
                return [assign(local_name(statement.local), rolled)]
            case Do.ANNOUNCE:
                return self._announce(value, args)
            case Do.GO_AGAIN:
                return [assign(of_state("again", storing=True), const(site)), *self._told("go_again")]
            case Do.END_TURN:
                return [assign(of_state("ended", storing=True), const(True)), *self._told("end_turn")]
            case Do.PASS_TURN:
                return [assign(of_state("next", storing=True), args[0]), *self._told("pass_turn")]
            case Do.MISS_TURN:
                flag = item("missing_turn", load("who"), storing=True)
                return [
                    assign("who", args[0]),
                    assign(flag, const(True)),
                    *self._told("miss_turn", load("who")),
                ]
            case Do.STACK_PILE | Do.STACK_DIE | Do.ANSWER:
                return [run(do.name.lower(), const(value), *args)]
            case Do.HAPPEN:
                action = nodes.function("action", (), self.block(statement.body))
                return [assign("earlier", call("position")), action, run("happen", load("action"))]
        assert do is Do.NOTHING
        return [ast.Pass()]

    def _announce(self, event: int, args: list[ast.expr]) -> list[ast.stmt]:
        slots = [load(f"slot{number}") for number in range(len(args))]
        opening = [assign(f"slot{number}", code) for number, code in enumerate(args)]
        opening += self._told("event", const(event), *slots)
        raising = run(f"e{event}", *slots)
        if not self.unit.rules_of[event]:
            return [*opening, raising]
        leaving = ast.AugAssign(of_state("depth", storing=True), ast.Sub(), const(1))
        return [*opening, run("enter_event"), raising, leaving]

    def _control(self, statement: Stmt) -> list[ast.stmt]:
        head, body = self.expression(statement.args[0]), self.block(statement.body)
        if statement.do is Do.IF:
            return self._branches(statement, head, body)
        if statement.do is Do.WHILE:
            return [ast.While(head, [nodes.spend(limits.PASS_COST), *body], [])]
        items = (
            call("passes", head)
            if statement.do is Do.REPEAT
            else call("metered", head, const(limits.PASS_COST))
        )
        return [nodes.loop(nodes.store(local_name(statement.local)), items, body)]

    def _branches(self, statement: Stmt, test: ast.expr, body: list[ast.stmt]) -> list[ast.stmt]:
        orelse = [*self.unit.count(statement, "else"), *self.block(statement.orelse)]
        return when(test, [*self.unit.count(statement, "then"), *body], orelse)

    def _set(self, statement: Stmt) -> list[ast.stmt]:
        target, value = statement.args[0], statement.args[-1]
        if statement.do is Do.LET or target.op is Op.LOCAL:
            return [assign(local_name(statement.local or target.value), self.expression(value))]
        holder = assign("holder", self.expression(target.args[0]))
        if statement.updates:
            self.expression.noted[target] = item(f"v{target.value}", load("holder"))
            compiled = [holder, assign("value", self.expression(value))]
        else:
            compiled = [assign("value", self.expression(value)), holder]
        told = self._told("set", const(target.value), load("holder"), load("value"))
        stored = item(f"v{target.value}", load("holder"), storing=True)
        return compiled + (told or [assign(stored, load("value"))])

    def _choice(self, statement: Stmt) -> list[ast.stmt]:
        (name, optional), (chooser, options) = statement.value, statement.args
        of, seat = self.unit.game.choices[name], self.expression(chooser)
        if options.op is Op.CONST:
            requests = [
                Pick(name, of, each, tuple(options.value), optional)
                for each in range(self.unit.game.players[-1])
            ]
            request: ast.expr = item(self.unit.shared(requests), seat)
        else:
            request = call(
                "Pick", const(name), self.unit.shared(of), seat, self.expression(options), const(optional)
            )
        chosen = local_name(statement.local)
        test = nodes.is_some(load(chosen))
        if options.op is Op.CONST and options.value and not (self.unit.mode.trace or self.unit.mode.laws):
            choosing = shortcuts.choose(chosen, self.expression(options), request)
        else:
            choosing = [assign(chosen, call("choose", request))]
        return [*choosing, *self._branches(statement, test, self.block(statement.body))]

    def _race(self, statement: Stmt) -> list[ast.stmt]:
        choice, racer = statement.body[0], local_name(statement.local)
        name, optional = choice.value
        options_of = thunk(self.expression(choice.args[1]), [racer])
        of, racers = self.unit.shared(self.unit.game.choices[name]), self.expression(statement.args[0])
        mode, race = self.unit.mode, load("race")
        if not (mode.trace or mode.laws) and traits.is_same_for_all(choice.args[1], statement.local):
            race = ast.BoolOp(ast.Or(), [ast.Attribute(of_state("source"), "whole_race", ast.Load()), race])
        acting = ast.Call(race, [const(name), of, const(optional), racers, options_of], [])
        targets = ast.Tuple([nodes.store(racer), nodes.store(local_name(choice.local))], ast.Store())
        return [
            nodes.loop(
                targets,
                acting,
                [nodes.spend(limits.PASS_COST), *self.unit.count(choice, "then"), *self.block(choice.body)],
            )
        ]

    def expect(self, condition: Expr, witnesses: tuple[Expr, ...] = ()) -> list[ast.stmt]:
        """Takes `and` and `all` apart, so that a failure names the very part and item that failed."""
        if condition.op is Op.AND:
            return [compiled for part in condition.args for compiled in self.expect(part, witnesses)]
        each = condition.args[0] if condition.op is Op.BUILTIN and condition.value == "all" else None
        if (
            each
            and each.op is Op.EACH
            and each.value != JOINED
            and len(witnesses) + len(each.args) - 1 <= _MOST_UNROLLED
        ):
            element, *clauses = each.args
            bound = (Expr(Op.LOCAL, clause.type, clause.span, value=clause.value) for clause in clauses)
            body = self.expect(element, (*witnesses, *bound))
            for clause in reversed(clauses):
                source, *filters = clause.args
                filtered = when(next(map(self.expression, filters), None), body)
                items = self.expression.metered(source, limits.STEP_COST)
                body = [nodes.loop(nodes.store(local_name(clause.value)), items, filtered)]
            return body
        probes = {slot.name: (slot.type, load(local_name(number))) for number, slot in enumerate(self.slots)}
        for probe in [*witnesses, *_telling_parts(condition, 0)]:
            if len(probes) < _MOST_PROBES:
                probes.setdefault(" ".join(probe.span.text.split()), (probe.type, self.expression(probe)))
        described = tuple((text, of) for text, (of, _) in probes.items())
        self.unit.checks.append(Check(Site(self.role, self.name, condition.span), described))
        values = nodes.tuple_of(thunk(code) for _, code in probes.values())
        return when(
            nodes.negated(self.expression(condition)),
            [run("broken", const(len(self.unit.checks) - 1), values)],
        )


def _telling_parts(expr: Expr, depth: int) -> Iterator[Expr]:
    """The parts of a condition whose values a reader would ask for."""
    connects = expr.op in (
        Op.COMPARE,
        Op.AND,
        Op.OR,
        Op.NOT,
        Op.IN,
        Op.IN_RANGE,
        Op.IN_PILE,
        Op.LIST,
        Op.SOME,
    )
    is_plain = expr.op is Op.CONST and (expr.type != NUMBER or not expr.span.text[0].isalpha())
    names_itself = expr.op is Op.HELD and expr.type == PAWN
    if not (connects or is_plain or names_itself) and expr.type not in (PILE, BOX, GAME, list_of(YESNO)):
        yield expr
    scores = expr.op is Op.BUILTIN and expr.value == "leaders"
    if expr.op not in (Op.EACH, Op.OLD) and not scores and depth < 3:
        for argument in expr.args:
            yield from _telling_parts(argument, depth + (not connects))
