"""Joins two programs of a game into one. Within the tree, a playout needs the one that asks every question.

Past it all play at random, and a seeded program does that faster. It has the usual names of the entries.
"""

from collections.abc import Callable

from attrs import evolve

from rulekit.core import nodes as core
from rulekit.core.nodes import Body, Command, Function, Term
from rulekit.core.passes.slicing import pruned
from rulekit.core.program import RESUME_ENTRY, Program
from rulekit.core.state import Lifetime, constant

_ASKING, _RANDOM = "asking_", "random "
_OBSERVED = ("winners", "over", "turn", "phase", "work")


def with_random_play(asking: Program, seeded: Program, players: int, *, shortcuts: bool) -> Program:
    seating = {"bot_of": [seeded.game.bot_names.index("random")] * players, "errs": [0] * players}
    if shortcuts:
        # Imported late, as a single game has no use for it.
        from rulekit.backends.wasm.shortcuts.program import with_shortcuts

        seeded = with_shortcuts(seeded, players, seating, _OBSERVED, resumes=True)
    else:
        seeded = evolve(
            seeded,
            arrays={**seeded.arrays, **{name: constant(name, values) for name, values in seating.items()}},
            functions=pruned(seeded.functions, ("step", "play_until", "end_game"), _OBSERVED)
            | {RESUME_ENTRY: Function(RESUME_ENTRY, (), ())},
        )
    own = {
        name: evolve(array, name=_RANDOM + name)
        for name, array in seeded.arrays.items()
        if array.lifetime is Lifetime.CONSTANT or name not in asking.arrays
    }
    functions = [_renamed(found, lambda name: _ASKING + name, str) for found in asking.functions.values()]
    functions += (
        _renamed(found, str, lambda name: own[name].name if name in own else name)
        for found in seeded.functions.values()
    )
    return evolve(
        asking,
        arrays={**asking.arrays, **{array.name: array for array in own.values()}},
        functions={found.name: found for found in functions},
    )


def _renamed(whole: Function, function: Callable[[str], str], array: Callable[[str], str]) -> Function:
    def part(found: Term) -> Term:
        return core.Load(array(found.array), found.index) if isinstance(found, core.Load) else found

    def command(found: Command) -> Command:
        match found := core.map_command(found, lambda term: core.map_term(term, part), block):
            case core.Call():
                return core.Call(found.result, function(found.function), found.arguments)
            case core.Store():
                return core.Store(array(found.array), found.index, found.value)
        return found

    def block(body: Body) -> Body:
        return tuple(map(command, body))

    return Function(function(whole.name), whole.parameters, block(whole.body))
