"""Prepares a Game once, so that play looks up no name and walks no tree."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Mapping
from types import CodeType
from typing import Any

from attrs import frozen

from rulekit.engine.compiler import nodes
from rulekit.engine.compiler.events import compile_event, hoping, watching
from rulekit.engine.compiler.expressions import ExpressionCompiler
from rulekit.engine.compiler.statements import StatementCompiler
from rulekit.engine.compiler.unit import Check, Mode, Point, Site, Unit
from rulekit.engine.movement import Board
from rulekit.model.events import MOVEMENT
from rulekit.model.game import Game, Law, Reaction

FILE_NAME = "<rules>"


@frozen(eq=False)
class Program:
    """Serves any number of players and machines. `heard` has the events that some rule or law reacts to."""

    game: Game
    mode: Mode
    code: CodeType
    constants: Mapping[str, Any]
    board: Board
    heard: frozenset[int]
    sites: tuple[Site | None, ...]
    checks: tuple[Check, ...]
    points: tuple[Point, ...]


def prepare(
    game: Game,
    *,
    trace: bool = False,
    laws: bool = False,
    coverage: bool = False,
    examples: bool = False,
    branches: bool = True,
) -> Program:
    unit = Unit(game, Mode(trace, laws, coverage, examples, branches))
    rules_of = unit.rules_of
    laws_of: dict[int, list[tuple[Law, Reaction]]] = defaultdict(list)
    for law in game.laws if laws else ():
        for reaction in law.reactions:
            laws_of[reaction.event].append((law, reaction))
    heard = frozenset([*rules_of, *laws_of])
    for index in range(len(game.events)):
        compile_event(unit, index, rules_of[index], laws_of[index])
    _compile_bots_and_reports(unit)
    if laws:
        _compile_standing_laws(unit)
    for number, example in enumerate(game.examples if examples else ()):
        steps = StatementCompiler(unit, "example", example.title).block(example.steps)
        unit.functions.append(nodes.function(f"example{number}", [nodes.local_name(0)], steps))

    moves = {event.builtin: index for index, event in enumerate(game.events) if event.builtin in MOVEMENT}
    by_rules = {name: _spaces(unit, rules_of[index]) for name, index in moves.items()}
    watched = {name: by_rules[name] | _spaces(unit, laws_of[index]) for name, index in moves.items()}
    code = compile(ast.fix_missing_locations(ast.Module(unit.functions, [])), FILE_NAME, "exec")
    board = Board(game.parts, by_rules, watched)
    tables = tuple(unit.sites), tuple(unit.checks), tuple(unit.points)
    return Program(game, unit.mode, code, unit.constants, board, heard, *tables)


def _spaces(unit: Unit, reactions: Iterable[tuple[object, Reaction]]) -> frozenset[int]:
    return frozenset().union(*{unit.spaces_of(reaction) for _, reaction in reactions})


def _compile_bots_and_reports(unit: Unit) -> None:
    player, option = nodes.local_name(0), nodes.local_name(1)
    for number, bot in enumerate(unit.game.bots):
        for place, condition in enumerate(bot.accepts.values()):
            body = [
                nodes.assign("viewer", nodes.load(player)),
                *nodes.aside("bot", ExpressionCompiler(unit, "bot").returning(condition)),
            ]
            body = nodes.at_site(unit.site("bot", bot.name, condition.span), body)
            unit.functions.append(nodes.function(f"bot{number}_{place}", [player, option], body))
    for number, report in enumerate(unit.game.reports):
        site = unit.site("report", report.name, report.value.span)
        body = nodes.at_site(
            site, nodes.aside("report", [ast.Return(ExpressionCompiler(unit, "report")(report.value))])
        )
        unit.functions.append(nodes.function(f"report{number}", (), body))


def _compile_standing_laws(unit: Unit) -> None:
    checks: list[ast.stmt] = []
    for law in unit.game.laws:
        compiler = StatementCompiler(unit, "law", law.name)
        for condition in law.always:
            site = unit.site("law", law.name, condition.span)
            checks += nodes.at_site(site, watching(site, compiler.expect(condition)))
        for condition in law.sometimes:
            site = unit.site("law", law.name, condition.span)
            met = nodes.when(compiler.expression(condition), unit.count(condition, "sometimes"))
            still_unmet = nodes.negated(unit.hits_of(condition, "sometimes"))
            checks += nodes.at_site(site, nodes.when(still_unmet, hoping(met)))
    unit.functions.append(nodes.function("check_laws", (), checks))
