"""Lowers a game with shortcuts, for one number of players and perhaps for one seating."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from attrs import evolve

from rulekit.backends.wasm.shortcuts.branches import without_small_branches
from rulekit.backends.wasm.shortcuts.charges import with_charges_in_advance
from rulekit.backends.wasm.shortcuts.context import Context
from rulekit.backends.wasm.shortcuts.laws import LawWriter
from rulekit.backends.wasm.shortcuts.loops import next_evaluation
from rulekit.backends.wasm.shortcuts.tables import Tabulator
from rulekit.backends.wasm.shortcuts.traits import TraitFinder
from rulekit.backends.wasm.shortcuts.walks import with_walks_looked_up
from rulekit.base import limits
from rulekit.base.stack import collector_paused, room_for
from rulekit.core import nodes as core
from rulekit.core.lowering.games import FRAMES, declare, program_of
from rulekit.core.lowering.unit import Unit
from rulekit.core.nodes import Body, Function, Value
from rulekit.core.optimise import optimiser, reachable
from rulekit.core.passes.inline import Inliner
from rulekit.core.passes.slicing import pruned, unchanging_arrays
from rulekit.core.program import RESUME_ENTRY, Mode, Program
from rulekit.core.state import Lifetime
from rulekit.core.translate import HOOK
from rulekit.model.game import Game
from rulekit.model.logic import Expr

# The second pass numbers its locals from here, apart from those of the first.
_SECOND_PASS = 1_000_000


@room_for(FRAMES)
@collector_paused()
def with_shortcuts(
    plain: Program,
    players: int,
    seating: Mapping[str, Sequence[int]],
    observed: Collection[str],
    parts: Collection[int] = (),
    *,
    resumes: bool = False,
) -> Program:
    """`plain` is seeded. `seating` has those of the seating's arrays that will not change.

    As with slicing, games begin at the setup, and only the `observed` arrays stay true. Of the
    conditions in rules, it tells how those `parts` come out. If it `resumes`, it has the RESUME_ENTRY.
    """
    game = plain.game
    fixed: dict[str, Sequence[Value]] = {**unchanging_arrays(plain, players), **seating}
    fixed["seats"] = plain.arrays["seats"].initial(players)
    unit, own = _Unit(game, plain.mode, parts), Unit(game, evolve(plain.mode, parts=False))
    for name in fixed.keys() & unit.arrays.keys():
        unit.arrays[name] = own.arrays[name] = evolve(
            unit.arrays[name], lifetime=Lifetime.CONSTANT, initial=partial(_given, fixed[name]), is_fixed=True
        )
    analysis = TraitFinder(
        game, unit.is_watched, order_is_fixed="place" in fixed and "way_round" not in unit.arrays
    )
    bots = [game.bot_names[bot] for bot in seating.get("bot_of", range(len(game.bot_names)))]
    context = Context(unit, players, bots, analysis, Tabulator(own, plain, players))
    asides = declare(unit, bots, partial(LawWriter, context))
    entries = ("step", "play_until", "end_game", *(name for name in asides if not name.startswith("bot ")))
    functions = {
        name: evolve(found, body=_kept_up(context, name, found.body))
        for name, found in reachable(entries, unit.function, unit.array).items()
    }
    with_walks_looked_up(context, functions)
    if resumes:
        anew = (
            command for found in context.inverses.values() for command in found.made_anew(context.cell_of)
        )
        functions[RESUME_ENTRY], entries = Function(RESUME_ENTRY, (), tuple(anew)), (*entries, RESUME_ENTRY)
    # An event that may nest costs so much that the work runs out before the events get too deep.
    cost = core.Const(limits.WORK_PER_TURN // limits.EVENT_DEPTH + 1)
    functions["deeper"] = Function("deeper", ("site",), (core.Call(None, "spend", (cost, core.ZERO)),))
    functions["shallower"] = Function("shallower", (), ())
    # What the first pass and the slicing drop makes room for the second to write more functions out.
    for settle, first in ((lambda body, _: body, 1), (_finished, _SECOND_PASS)):
        functions["spend"] = unit.function("spend")
        function = optimiser(functions.__getitem__, unit.array, [players], settle, first)
        program = program_of(unit, entries, function)
        functions = pruned(program.functions, entries, observed)
    return evolve(program, functions=functions)


class _Unit(Unit):
    def __init__(self, game: Game, mode: Mode, parts: Collection[int]) -> None:
        super().__init__(game, mode)
        self._parts = parts

    def condition(self, expr: Expr, in_rule: bool) -> int | None:
        number = super().condition(expr, in_rule)
        return number if number in self._parts else None

    def is_watched(self, expr: Expr) -> bool:
        return self.condition(expr, True) is not None

    def heard(self, event: int) -> frozenset[int]:
        """Where many landings set off a rule, it is quicker to try the rules than to guess whether to."""
        spaces, every = super().heard(event), frozenset(self.game.parts.spaces)
        return every if event == self.builtin_events["lands"] and 4 * len(spaces) > len(every) else spaces


def _finished(body: Body, inliner: Inliner) -> Body:
    return without_small_branches(with_charges_in_advance(body, inliner), inliner)


def _given(values: Sequence[Value], players: int) -> Sequence[Value]:
    return values


def _is_of_a_law(attempt: core.Try) -> bool:
    """A law's fault need not be caught, as any fault stops the game."""
    return any(
        isinstance(found, core.Emit) and found.kind == "law_faulted"
        for found in core.commands_in(attempt.handler)
    )


def _kept_up(context: Context, name: str, body: Body) -> Body:
    """Keeps the sets of `bits.py` up to date. Each decision of a bot begins by asking if it has a view."""

    def block(body: Body) -> Body:
        commands: list[core.Command] = []
        for command in body:
            if isinstance(command, core.Store) and context.unit.array(command.array).is_fixed:
                continue
            if isinstance(command, core.Try) and _is_of_a_law(command):
                commands += block(command.body)
                continue
            if isinstance(command, core.Store) and command.array in context.inverses:
                commands += context.inverses[command.array].before(command, context.cell_of)
            commands.append(core.map_command(command, lambda term: term, block))
        return tuple(commands)

    return (*[next_evaluation(context)] * name.startswith(HOOK + "has_view"), *block(body))
