"""The program that the solver reads. It plays as any other, and has the conditions of laws as functions."""

from collections.abc import Iterator
from functools import lru_cache

from attrs import evolve

from rulekit.backends.smt.claims import Holds
from rulekit.base.stack import collector_paused, room_for
from rulekit.core import nodes as core
from rulekit.core.lowering.games import FRAMES, declare, program_of
from rulekit.core.lowering.statements import StatementWriter
from rulekit.core.lowering.unit import Unit, local
from rulekit.core.nodes import Function, Local
from rulekit.core.optimise import optimiser
from rulekit.core.program import Mode, Program
from rulekit.core.state import SETUP
from rulekit.model import logic
from rulekit.model.game import Game, Law

KNOWN = "known"
# The executor has its own account of these functions of the prelude. The first only change KNOWN.
FORGETTING = ("note_leaving", "note_arriving", "note_all_arriving", "forget_pile")
TAKE_OUT, SEVERAL = "take_out", "ask_one_by_one"
# Events that have no slot, or only a player.
_PLAIN_EVENTS = ("starts", "takes", "ends", "round_ends", "game_ends")


@lru_cache(maxsize=2)
@room_for(FRAMES)
@collector_paused()
def solver_program(game: Game) -> tuple[Program, tuple[Holds, ...]]:
    """With it come the conditions that may hold between steps. Their phase is still to be filled in."""
    unit = Unit(game, Mode(laws=True))
    # A shuffle that is left open plays like one that put the cards as they turn out.
    unit.flags -= {"OPEN"}
    own = declare(unit, game.bot_names)
    conditions = [
        found for law in game.laws if law.name not in game.waivers for found in _conditions(unit, law)
    ]

    def function(name: str) -> Function:
        found = unit.function(name)
        if name.partition("<")[0] not in (*FORGETTING, TAKE_OUT, SEVERAL):
            return found
        # A function that emits is never inlined.
        return evolve(found, body=(core.Emit("modelled"), *found.body))

    entries = ("step", "end_game", *own, *(found.function for found in conditions))
    return program_of(unit, entries, optimiser(function, unit.array, game.players)), tuple(conditions)


def _conditions(unit: Unit, law: Law) -> Iterator[Holds]:
    """What a law expects at one moment of one player is often true of all players at every moment."""
    for condition in law.always:
        yield _as_function(unit, law, condition, is_always=True)
    for reaction in law.reactions:
        if unit.game.events[reaction.event].builtin not in _PLAIN_EVENTS or reaction.guard:
            continue
        for statement in reaction.body:
            if not isinstance(statement, logic.Expect):
                break
            whole = statement.condition
            for part in whole.parts if isinstance(whole, logic.And) else (whole,):
                if not any(isinstance(inner, logic.Old) for inner in part.walk()):
                    of_player = bool(unit.game.events[reaction.event].slots)
                    yield _as_function(unit, law, part, of_player=of_player)


def _as_function(
    unit: Unit, law: Law, condition: logic.Expr, *, is_always: bool = False, of_player: bool = False
) -> Holds:
    writer, name = StatementWriter(unit, "law"), f"condition {len(unit.functions)}"
    unit.functions[name] = Function(name, (), ())
    writer.name = law.name
    of_player = of_player and any(logic.is_local(part, 0) for part in condition.walk())
    with (
        writer.at(condition.span),
        writer.each(
            local(0) if of_player else Local("once"), core.scalar("seats") if of_player else core.Const((0,))
        ),
        writer.when(core.negation(writer.term(condition))),
    ):
        writer.add(core.Return(core.NO))
    writer.add(core.Return(core.YES))
    unit.functions[name] = writer.finish(name)
    return Holds(SETUP, name, law.name, is_always)
