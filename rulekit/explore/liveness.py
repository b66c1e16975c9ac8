"""Works out, from the core program, which arrays and locals may still be read at each place."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Set

from attrs import evolve, frozen

from rulekit.core import nodes as core
from rulekit.core.nodes import Body, Command, Function

# An array is its name after this sign, and a local is its plain name.
ARRAY = "@"
Names = frozenset[str]
_NOTHING: Names = frozenset()


def arrays_read(command: Command) -> set[str]:
    return {term.array for term in core.terms_in([command]) if isinstance(term, core.Load | core.Copy)}


def callers_of(functions: Mapping[str, Function], test: Callable[[Command], bool]) -> set[str]:
    """The functions that hold such a command, or call one that does."""
    found, callers = [], defaultdict(list)
    for name, function in functions.items():
        for command in core.commands_in(function.body):
            if test(command):
                found.append(name)
            elif isinstance(command, core.Call):
                callers[command.function].append(name)
    for name in found:
        found += callers.pop(name, ())
    return set(found)


@frozen
class _Exits:
    """What is live after each way of leaving a body early."""

    returning: Names = _NOTHING
    halting: Names = _NOTHING
    faulting: Names = _NOTHING
    breaking: Names = _NOTHING


class Liveness:
    """It may call live what is never read again, but never the reverse.

    Only the `tracked` arrays are followed. Of them, only the `single` ones are overwritten whole by a Store.
    Commands are known by identity, so none may stand in two places.
    """

    def __init__(self, functions: Mapping[str, Function], tracked: Set[str], single: Set[str]) -> None:
        self._tracked, self._single = tracked, single
        self._reads: dict[int, Names] = {}
        # For a Call or an Ask, what is live once it is over. For a loop, what is live before each pass.
        self.at: dict[int, Names] = defaultdict(frozenset)
        self.on_entry: dict[str, Names] = defaultdict(frozenset)
        self._exits: dict[str, _Exits] = defaultdict(_Exits)
        # What is live after any other function is live before it, so its callers need not be mixed up.
        self._followed = callers_of(
            functions,
            lambda found: (
                isinstance(found, core.Ask | core.Halt)
                or (isinstance(found, core.Store) and found.array in single)
            ),
        )
        before = None
        while before != (now := (dict(self.at), dict(self.on_entry), dict(self._exits))):
            before = now
            for name, function in reversed([*functions.items()]):
                exits = self._exits[name]
                self.on_entry[name] = self._before(function.body, exits.returning, exits)

    def _before(self, body: Body, live: Names, exits: _Exits) -> Names:
        for command in reversed(body):
            live = self._passing(command, live, exits) | self._read_by(command)
        return live

    def _passing(self, command: Command, live: Names, exits: _Exits) -> Names:
        match command:
            case core.If():
                return self._before(command.then, live, exits) | self._before(command.otherwise, live, exits)
            case core.For() | core.While():
                head = self.at[id(command)] | live | self._read_by(command)
                inner = self._before(command.body, head, evolve(exits, breaking=live))
                self.at[id(command)] = head | inner.difference(core.assigned_by(command))
                return self.at[id(command)]
            case core.Try():
                caught = self._before(command.handler, live, exits).difference(core.assigned_by(command))
                within = evolve(exits, faulting=caught) if command.fault else evolve(exits, halting=caught)
                return self._before(command.body, live, within)
            case core.Call():
                return self._calling(command, live.difference(core.assigned_by(command)), exits)
            case core.Ask():
                self.at[id(command)] = live.difference(command.results)
                return self.at[id(command)]
            case core.Break():
                return exits.breaking
            case core.Return():
                return exits.returning
            case core.Halt():
                return exits.halting
            case core.Fault():
                return exits.faulting
            case core.Store() if command.array in self._single:
                return live - {ARRAY + command.array}
            case _:
                return live.difference(core.assigned_by(command))

    def _calling(self, call: core.Call, live: Names, exits: _Exits) -> Names:
        needed = _arrays_in(self.on_entry[call.function])
        if call.function not in self._followed:
            return needed | live | exits.faulting
        known = self._exits[call.function]
        self._exits[call.function] = _Exits(
            known.returning | _arrays_in(live),
            known.halting | _arrays_in(exits.halting),
            known.faulting | _arrays_in(exits.faulting),
        )
        after = self.at[id(call)] = live | exits.halting | exits.faulting
        return needed | (after - _arrays_in(after))

    def _read_by(self, command: Command) -> Names:
        if id(command) not in self._reads:
            names = {term.name for term in core.terms_in([command]) if isinstance(term, core.Local)}
            arrays = {ARRAY + name for name in arrays_read(command) & self._tracked}
            self._reads[id(command)] = frozenset(names | arrays)
        return self._reads[id(command)]


def _arrays_in(names: Names) -> Names:
    return frozenset(name for name in names if name.startswith(ARRAY))
