"""Lowers a whole game."""

from rulekit import limits
from rulekit.core import nodes as core
from rulekit.core.lowering.events import declare_events
from rulekit.core.lowering.expressions import VIEWER
from rulekit.core.lowering.statements import StatementWriter
from rulekit.core.lowering.unit import Unit, local
from rulekit.core.nodes import ZERO, Const, Function, Local
from rulekit.core.optimise import optimised
from rulekit.core.program import Mode, Program, bot_entry, example_entry, report_entry
from rulekit.model.game import Example, Game
from rulekit.model.logic import Expr
from rulekit.stack import room_for

# For the deepest blocks, expressions and defines that a file may have.
_FRAMES = 20_000


@room_for(_FRAMES)
def lower(game: Game, mode: Mode) -> Program:
    unit = Unit(game, mode)
    declare_events(unit)
    own = [
        *(
            _aside(unit, "bot", bot.name, bot_entry(bot.name, choice), accepts, local(0), local(1))
            for bot in game.bots
            for choice, accepts in bot.accepts.items()
        ),
        *(
            _aside(unit, "report", found.name, report_entry(found.name), found.value)
            for found in game.reports
        ),
        *(_example(unit, number, found) for number, found in enumerate(game.examples) if mode.examples),
    ]
    unit.functions |= {function.name: function for function in own}
    entries = ("step", "play_until", "end_game", "upcoming", "reveal", *(function.name for function in own))
    functions = optimised(entries, unit.function, unit.array)
    tables = tuple(unit.sites), tuple(unit.checks), tuple(unit.points), tuple(unit.questions)
    return Program(game, mode, unit.arrays, functions, entries, *tables)


def _aside(unit: Unit, role: str, owner: str, name: str, value: Expr, *parameters: Local) -> Function:
    """A bot's condition or a report. Each use has a budget of its own, as a replay runs neither."""
    writer = StatementWriter(unit, role)
    writer.name = owner
    if parameters:
        writer.add(core.Assign(VIEWER.name, parameters[0]))
    work = writer.variable(core.scalar("work"))
    writer.add(core.Store("work", ZERO, Const(limits.WORK_PER_TURN)))
    with writer.at(value.span):
        result = writer.held(writer.term(value))
    writer.add(core.Store("work", ZERO, work), core.Return(result))
    return writer.finish(name, *parameters)


def _example(unit: Unit, number: int, example: Example) -> Function:
    writer = StatementWriter(unit, "example")
    writer.name = example.title
    writer.add(core.Assign(local(0).name, ZERO))
    writer.block(example.steps)
    return Function(example_entry(number), (), writer.remembering(writer.commands))
