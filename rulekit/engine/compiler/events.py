"""Compiles an event to one function that runs its laws and its rules."""

import ast
from collections.abc import Sequence

from rulekit import limits
from rulekit.engine.compiler import nodes
from rulekit.engine.compiler.nodes import assign, call, const, item, load, local_name, run, thunk, when
from rulekit.engine.compiler.statements import StatementCompiler
from rulekit.engine.compiler.unit import Unit
from rulekit.model.events import MOVEMENT, PAWN_SLOT, SPACE_SLOT
from rulekit.model.game import Event, Law, Reaction, Rule, Slot
from rulekit.model.logic import FIRST_FREE_LOCAL, Do, Expr, Op, expressions_in, statements_in
from rulekit.model.types import PLAYER

_MAY_MOVE_A_PAWN = (Do.MOVE, Do.JUMP, Do.PLACE, Do.ANNOUNCE, Do.DRAW)


def compile_event(
    unit: Unit,
    index: int,
    rules: Sequence[tuple[Rule, Reaction]],
    laws: Sequence[tuple[Law, Reaction]],
) -> None:
    event = unit.game.events[index]
    parameters = [local_name(number) for number in range(len(event.slots))]
    unit.functions.append(
        nodes.function(f"r{index}" if laws else f"e{index}", parameters, _rules(unit, event, rules))
    )
    if not laws:
        return
    checks: dict[str, list[ast.stmt]] = {"when": [], "after": []}
    noting: list[ast.stmt] = []
    for law, reaction in laws:
        compiler = StatementCompiler(
            unit, "law", law.name, [part for part in event.phrase if isinstance(part, Slot)]
        )
        site = unit.site("law", law.name, reaction.span)
        place = _on_its_spaces(unit, reaction) if event.builtin in MOVEMENT else None
        if notes := _note_old_values(compiler, reaction, site):
            noting += nodes.at_site(site, when(place, notes))
        guard = compiler.expression(reaction.guard) if reaction.guard else None
        body = when(guard, [*unit.count(reaction, "law"), *compiler.block(reaction.body)])
        check = watching(site, [nodes.spend(limits.STEP_COST), *body])
        checks[reaction.timing] += nodes.at_site(site, when(place, check))
    running = assign("route", call(f"r{index}", *map(load, parameters)))
    body = [*checks["when"], running]
    if checks["after"]:
        # An `after` law is also checked when the event has ended the game.
        ending = nodes.catching([running], "GameOver", [assign("route", load("GameOver"))])
        passing_on = when(
            nodes.compare(load("route"), ast.Is(), load("GameOver")), [ast.Raise(load("route"))]
        )
        body[-1:] = [*noting, ending, *checks["after"], *passing_on]
    unit.functions.append(nodes.function(f"e{index}", parameters, [*body, ast.Return(load("route"))]))


def watching(site: int, checks: list[ast.stmt]) -> list[ast.stmt]:
    """A law changes nothing: neither its own faults nor its work may disturb the game."""
    return _aside(checks, run("law_faulted", const(site), load("caught")))


def hoping(checks: list[ast.stmt]) -> list[ast.stmt]:
    """A `sometimes` that cannot be worked out is merely not met."""
    return _aside(checks, ast.Pass())


def _aside(body: list[ast.stmt], on_fault: ast.stmt) -> list[ast.stmt]:
    return nodes.aside("law", body, [ast.ExceptHandler(load("RuleFault"), "caught", [on_fault])])


def _rules(unit: Unit, event: Event, rules: Sequence[tuple[Rule, Reaction]]) -> list[ast.stmt]:
    moving = event.builtin in MOVEMENT
    steers = event.builtin in ("leaves", "enters")
    moves_so_far = item("moves", load(local_name(PAWN_SLOT)))

    def finished() -> list[ast.stmt]:
        return [ast.Return(load("route") if steers else None)]

    by_timing = {
        timing: [pair for pair in rules if pair[1].timing == timing]
        for timing in ("before", "instead", "when")
    }
    in_order = [*by_timing["before"], *reversed(by_timing["instead"]), *by_timing["when"]]
    last_words = _last_on_their_spaces(unit, in_order) if moving else set()
    opening = {"route": assign("route", const(None))} if steers else {}
    compiled = []
    for rule, reaction in in_order:
        compiler = StatementCompiler(unit, "rule", rule.name)
        body = [*unit.count(reaction, "rule"), *compiler.block(reaction.body)]
        if unit.mode.trace:
            body = [run("enter_rule", unit.shared(rule)), *body, run("leave_rule")]
        if reaction.timing == "instead" or reaction in last_words:
            body += finished()
        elif moving and any(found.do in _MAY_MOVE_A_PAWN for found in statements_in(reaction.body)):
            opening["stamp"] = assign("stamp", moves_so_far)
            body += when(nodes.compare(moves_so_far, ast.NotEq(), load("stamp")), finished())
        body = when(compiler.expression(reaction.guard) if reaction.guard else None, body)
        place = _on_its_spaces(unit, reaction) if moving else None
        compiled += nodes.at_site(unit.site("rule", rule.name, reaction.span), when(place, body))
    return [*opening.values(), *compiled, *finished()]


def _on_its_spaces(unit: Unit, reaction: Reaction) -> ast.expr | None:
    """A guard is read only on its own spaces. Else a law on another space could change what it does."""
    spaces = unit.spaces_of(reaction)
    if len(spaces) == len(unit.game.parts.spaces):
        return None
    return nodes.compare(load(local_name(SPACE_SLOT)), ast.In(), unit.shared(spaces))


def _last_on_their_spaces(unit: Unit, rules: Sequence[tuple[Rule, Reaction]]) -> set[Reaction]:
    """Where one of these applies, no later rule can, so their guards need not be read."""
    last: set[Reaction] = set()
    taken: set[int] = set()
    for _, reaction in reversed(rules):
        if taken.isdisjoint(spaces := unit.spaces_of(reaction)):
            last.add(reaction)
        taken |= spaces
    return last


def _note_old_values(compiler: StatementCompiler, reaction: Reaction, site: int) -> list[ast.stmt]:
    """Works out each `old(...)` beforehand where that is possible, since saving the whole state is slow."""
    parts = [*(reaction.guard.walk() if reaction.guard else ()), *expressions_in(reaction.body)]
    noting: list[ast.stmt] = []
    for old in (part for part in parts if part.op is Op.OLD):
        name, unknown = f"o{site}_{len(noting)}", _later_locals(old)
        value = compiler.expression(old.args[0])
        if not unknown:
            noting += _aside([assign(name, value)], assign(name, load("caught")))
            compiler.expression.noted[old] = call("noted", load(name))
        elif len(unknown) == 1 and unknown[0].type == PLAYER and not unknown[0].optional:
            seat = local_name(unknown[0].value)
            seats = [ast.comprehension(nodes.store(seat), load("players"), [], 0)]
            one_by_one = ast.ListComp(call("attempt", thunk(value)), seats)
            noting += _aside([assign(name, ast.ListComp(value, seats))], assign(name, one_by_one))
            compiler.expression.noted[old] = call("noted", item(name, load(seat)))
        else:
            noting.append(assign("earlier", call("position")))
    return noting


def _later_locals(old: Expr) -> list[Expr]:
    """The locals inside `old(...)` that have no value yet when the event is raised."""
    own = {part.value for part in old.walk() if part.op is Op.CLAUSE}
    used = {part.value: part for part in old.walk() if part.op is Op.LOCAL}
    return [part for number, part in used.items() if number >= FIRST_FREE_LOCAL and number not in own]
