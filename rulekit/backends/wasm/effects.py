"""What each function may do: whether it may raise, and whether the lists that it makes outlive it.

Lists are made by moving up the top of an arena. A function or a pass of a loop moves it back as it ends, if
no list made meanwhile can still be reached. The core has no types, so when in doubt a value counts as a list.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from attrs import frozen

from rulekit.backends.wasm.driver import DRIVER
from rulekit.core import nodes as core
from rulekit.core.nodes import Body, Command, EditOp, Function, ListOp, Local, Term

_MAKING = (ListOp.MAKE, ListOp.RANGE, ListOp.JOIN, ListOp.REVERSED, ListOp.SORTED, ListOp.DISTINCT)
_MAKING_PRIMITIVES = {DRIVER + name for name in ("new_list", "zeros", "list_copy")}
_STATE_PRIMITIVES = {DRIVER + name for name in ("reset_state", "save_state", "restore_state")}
# Nearly every rule changes this cell, so a function keeps it in a local.
WORK = core.scalar("work")


@frozen
class Summary:
    """Of a function and all that it calls.

    `leaks`: it leaves the arena higher. `changes`: the parameters whose lists it may change. `appends`: it
    may move the items of a list in the arena. `uses_work`: it may read or write WORK.
    """

    raises: bool = False
    leaks: bool = False
    returns_new: bool = False
    changes: frozenset[int] = frozenset()
    appends: bool = False
    uses_work: bool = False


class Effects:
    """Asks and Emits must have become Calls. A name that is not among the functions is a primitive's."""

    def __init__(self, functions: Mapping[str, Function]) -> None:
        self._summaries = dict.fromkeys(_MAKING_PRIMITIVES, Summary(leaks=True, returns_new=True))
        self._summaries |= dict.fromkeys(_STATE_PRIMITIVES, Summary(uses_work=True))
        self.facts = {name: FunctionFacts(function, self) for name, function in functions.items()}
        callers: dict[str, list[str]] = {}
        for name, facts in self.facts.items():
            for callee in {call.function for call in facts.calls}:
                callers.setdefault(callee, []).append(name)
        pending = dict.fromkeys(functions)
        while pending:
            name, _ = pending.popitem()
            if (summary := self.facts[name].summary()) != self[name]:
                self._summaries[name] = summary
                pending |= dict.fromkeys(callers.get(name, ()))

    def __getitem__(self, function: str) -> Summary:
        return self._summaries.get(function, Summary())


class FunctionFacts:
    def __init__(self, function: Function, effects: Effects) -> None:
        self._function = function
        self._effects = effects
        self._commands = commands = list(core.commands_in(function.body))
        self.calls = [found for found in commands if isinstance(found, core.Call)]
        # Each command's own terms are gone through once, as loops lie within loops.
        self._allocating: set[int] = set()
        self._mentioned: dict[int, list[str]] = {}
        self._uses_work = any(
            isinstance(found, core.Store) and found.array == WORK.array for found in commands
        )
        self._appends = any(map(_appends_in_the_arena, commands))
        for command in commands:
            terms = list(core.terms_in([command]))
            self._uses_work |= any(isinstance(term, core.Load) and term.array == WORK.array for term in terms)
            read = (term.name for term in terms if isinstance(term, Local))
            self._mentioned[id(command)] = [*read, *core.assigned_by(command)]
            if _allocates(command, terms):
                self._allocating.add(id(command))
        self._mentions = self._count_mentions(commands) + Counter(function.parameters)
        times = Counter(name for found in commands for name in core.assigned_by(found))
        self._assigned = set(times)
        times.update(function.parameters)
        self._times = times
        assignments = (found for found in commands if isinstance(found, core.Assign))
        self.definitions = {found.local: found.value for found in assignments if times[found.local] == 1}
        self.size = len(commands)
        # Locals that only ever hold a list made for them, or one that lies in an array.
        shared = (name for found in commands if not _gives_own(found) for name in core.assigned_by(found))
        self._own = self._assigned.difference(shared, function.parameters)
        # Locals that may hold a list made since the function began.
        self._new: set[str] = set()
        self.frees = False

    def summary(self) -> Summary:
        self._find_new()
        parameters = self._function.parameters
        changed = set(self._changed(self._commands)) - self._own
        is_known = changed.issubset(parameters) and changed.isdisjoint(self._assigned)
        changes = frozenset(at for at, name in enumerate(parameters) if name in changed or not is_known)
        returned = (found.value for found in self._commands if isinstance(found, core.Return) and found.value)
        returns_new = any(map(self._is_new, returned))
        leaks = self._leaks(self._commands)
        self.frees = leaks and not (returns_new or changes)
        callees = [self._effects[call.function] for call in self.calls]
        appends = self._appends or any(callee.appends for callee in callees)
        uses_work = self._uses_work or any(callee.uses_work for callee in callees)
        return Summary(self._raises(), leaks and not self.frees, returns_new, changes, appends, uses_work)

    def compact_lists(self) -> set[str]:
        """The locals that hold only lists whose items lie right behind their header."""
        if self._effects[self._function.name].appends:
            return set()
        made = (found for found in self.calls if found.function in _MAKING_PRIMITIVES)
        return {found.result for found in made if found.result and self._times[found.result] == 1}

    def frees_each_pass(self, body: Body) -> bool:
        commands = list(core.commands_in(body))
        if not self._leaks(commands):
            return False
        inner = {n for n, times in self._count_mentions(commands).items() if times == self._mentions[n]}
        assigned = {name for found in commands for name in core.assigned_by(found)}
        return (assigned & self._new) <= inner and set(self._changed(commands)) <= (inner & self._own)

    def mentions_in(self, body: Iterable[Command]) -> Counter[str]:
        return self._count_mentions(core.commands_in(body))

    def _count_mentions(self, commands: Iterable[Command]) -> Counter[str]:
        return Counter(name for found in commands for name in self._mentioned.get(id(found), ()))

    def _raises(self) -> bool:
        def may_raise(body: Body, caught: frozenset[bool]) -> bool:
            """`caught` has True within a Try for faults, and False within one for a Halt."""
            for found in body if len(caught) < 2 else ():
                if isinstance(found, core.Try):
                    if may_raise(found.body, caught | {bool(found.fault)}) or may_raise(
                        found.handler, caught
                    ):
                        return True
                elif (
                    isinstance(found, core.Fault | core.Halt)
                    or (isinstance(found, core.Call) and self._effects[found.function].raises)
                    or any(may_raise(inner, caught) for inner in core.inner_bodies(found))
                ):
                    return True
            return False

        return may_raise(self._function.body, frozenset())

    def _leaks(self, commands: Iterable[Command]) -> bool:
        return any(
            id(found) in self._allocating
            or (isinstance(found, core.Call) and self._effects[found.function].leaks)
            for found in commands
        )

    def _changed(self, commands: Iterable[Command]) -> Iterator[str]:
        """The locals whose lists may come to point to something new. "" stands for a list with no name."""
        for found in commands:
            targets: list[Term] = []
            if isinstance(found, core.Mutate) and found.op in (EditOp.APPEND, EditOp.SET):
                targets = [found.items]
            elif isinstance(found, core.Call):
                targets = [found.arguments[at] for at in self._effects[found.function].changes]
            for target in targets:
                if not isinstance(target, core.Load | core.Const):
                    yield target.name if isinstance(target, Local) else ""

    def _find_new(self) -> None:
        giving = [found for found in self._commands if core.assigned_by(found)]
        known = -1
        while known != len(self._new):
            known = len(self._new)
            for found in giving:
                if (isinstance(found, core.Call) and self._effects[found.function].returns_new) or (
                    any(map(self._is_new, core.inner_terms(found))) and not _is_range(found)
                ):
                    self._new.update(core.assigned_by(found))

    def _is_new(self, term: Term) -> bool:
        match term:
            case Local():
                return term.name in self._new
            case core.At():
                return self._is_new(term.items)
            case core.Select():
                return self._is_new(term.then) or self._is_new(term.otherwise)
        return _makes(term)


def _makes(term: Term) -> bool:
    return isinstance(term, core.Copy) or (isinstance(term, core.OnList) and term.op in _MAKING)


def _is_range(command: Command) -> bool:
    """A loop over a range makes no list."""
    items = command.items if isinstance(command, core.For) else None
    return isinstance(items, core.OnList) and items.op is ListOp.RANGE


def _appends_in_the_arena(command: Command) -> bool:
    match command:
        case core.Mutate(EditOp.APPEND, items):
            return not isinstance(items, core.Load)
    return False


def _allocates(command: Command, terms: list[Term]) -> bool:
    return _appends_in_the_arena(command) or sum(map(_makes, terms)) > _is_range(command)


def _gives_own(command: Command) -> bool:
    if isinstance(command, core.Assign):
        return _makes(command.value) or isinstance(command.value, core.Load | core.Const)
    return isinstance(command, core.Call) and command.function in _MAKING_PRIMITIVES
