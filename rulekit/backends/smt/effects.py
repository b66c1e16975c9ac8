"""What can be told from a program's text, without running it."""

from collections import Counter

from attrs import frozen

from rulekit.backends.smt.formulas import GaveUp
from rulekit.core import nodes as core
from rulekit.core.program import Program
from rulekit.core.state import Array
from rulekit.model.game import Game
from rulekit.model.types import SPACE

BROKEN = "broken"


@frozen
class Footprint:
    """The arrays that a function may change and read, the laws it may break, and if it may end the game."""

    arrays: frozenset[str]
    laws: frozenset[int]
    halts: bool
    reads: frozenset[str]


class Footprints:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._found: dict[str, Footprint] = {}
        self._checked: set[str] = set()

    def function(self, name: str) -> core.Function:
        if name not in self._checked:
            _check_lists_are_values(self._program.functions[name])
            self._checked.add(name)
        return self._program.functions[name]

    def of(self, name: str) -> Footprint:
        if name not in self._found:
            names, commands = [name], []
            for called in names:
                commands += (own := list(core.commands_in(self._program.functions[called].body)))
                names += {c.function for c in own if isinstance(c, core.Call)}.difference(names)
            places = [place for command in commands for place in _changed_by(command)]
            loads = [place for place in places if isinstance(place, core.Load)]
            flags = {load.index for load in loads if load.array == BROKEN}
            any_law = any(not isinstance(flag, core.Const) for flag in flags)
            self._found[name] = Footprint(
                frozenset(load.array for load in loads),
                frozenset(
                    n for n in range(len(self._program.game.laws)) if any_law or core.Const(n) in flags
                ),
                any(isinstance(command, core.Halt) for command in commands),
                frozenset(t.array for t in core.terms_in(commands) if isinstance(t, core.Load | core.Copy)),
            )
        return self._found[name]


def unused_cells(game: Game, array: Array) -> frozenset[int]:
    """Spaces are numbered with gaps. No value is ever such a number, so nothing is stored for it."""
    if (
        array.holder != SPACE
        or len(cells := array.initial(game.players[0])) != max(game.parts.spaces, default=-1) + 1
    ):
        return frozenset()
    return frozenset(range(len(cells)) - game.parts.spaces.keys())


def _changed_by(command: core.Command) -> tuple[core.Term, ...]:
    match command:
        case core.Store():
            return (core.Load(command.array, command.index),)
        case core.Mutate():
            return (command.items,)
        case core.Ask(kind=core.AskKind.SHUFFLE):
            return command.arguments[:1]
    return ()


def _check_lists_are_values(function: core.Function) -> None:
    """The executor changes a list under one name only, so a list that is changed must have no other."""
    commands = list(core.commands_in(function.body))
    changed = {place.name for c in commands for place in _changed_by(c) if isinstance(place, core.Local)}
    borrowed = set(function.parameters)
    for command in commands:
        if not (isinstance(command, core.Assign) and isinstance(command.value, core.OnList)):
            borrowed.update(core.assigned_by(command))
    if changed & borrowed:
        raise GaveUp("a list is changed under two names")


def breach_in(command: core.If) -> int | None:
    """The law, if this marks it as broken. All else that such a command does is to tell the host."""
    match command:
        case core.If(
            core.Unary("not", core.Load("broken", core.Const(int(law)))), (core.Store("broken"), *_), ()
        ):
            return law
    return None


def stores_at_each(loop: core.For) -> list[core.Store]:
    """Its body, if that only gives arrays a value at each item of the list, and the same one each time."""
    item = core.Local(loop.local)
    stores = [c for c in loop.body if isinstance(c, core.Store) and c.index == item]
    arrays = {store.array for store in stores}
    read = [term for store in stores for term in (store.value, *core.terms_in([store.value]))]
    varies = any(t == item or (isinstance(t, core.Load | core.Copy) and t.array in arrays) for t in read)
    return stores if len(stores) == len(loop.body) and not varies else []


def only_appended_to(loop: core.For | core.While) -> frozenset[str]:
    """The locals that the loop appends to, and does not otherwise read or change."""
    commands = list(core.commands_in([loop]))
    appends = Counter(
        c.items.name
        for c in commands
        if isinstance(c, core.Mutate) and c.op is core.EditOp.APPEND and isinstance(c.items, core.Local)
    )
    uses = Counter(term.name for term in core.terms_in(commands) if isinstance(term, core.Local))
    uses.update(name for command in commands for name in core.assigned_by(command))
    return frozenset(name for name, times in appends.items() if uses[name] == times)


def floors_of(loop: core.For | core.While) -> dict[str, int]:
    """The least that a local can be as a pass begins, where the loop's test says."""
    match loop:
        case core.While(core.Binary(">", core.Local(name), core.Const(int(bound)))):
            return {name: bound + 1}
    return {}


def only_given_items(loop: core.For) -> frozenset[str]:
    """The locals to which the loop appends nothing but the item of the pass."""
    commands = list(core.commands_in(loop.body))
    if any(loop.local in core.assigned_by(command) for command in commands):
        return frozenset()
    edits = (c for c in commands if isinstance(c, core.Mutate) and c.arguments != (core.Local(loop.local),))
    return only_appended_to(loop) - {edit.items.name for edit in edits if isinstance(edit.items, core.Local)}


def racers_left(loop: core.For | core.While) -> frozenset[str]:
    """Of a race, the locals from which every pass removes an item, and that change in no other way."""
    if not any(isinstance(c, core.Ask) and c.kind is core.AskKind.RACE for c in loop.body):
        return frozenset()
    commands = list(core.commands_in(loop.body))
    changes = Counter(p.name for c in commands for p in _changed_by(c) if isinstance(p, core.Local))
    changes.update(name for command in commands for name in core.assigned_by(command))
    removals = (c.items for c in loop.body if isinstance(c, core.Mutate) and c.op is core.EditOp.REMOVE)
    return frozenset(p.name for p in removals if isinstance(p, core.Local) and changes[p.name] == 1)
