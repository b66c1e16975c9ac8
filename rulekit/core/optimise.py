"""Writes small functions out in place, and works out what is constant. Work has been charged already."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import count
from typing import Any

from rulekit.core import nodes as core
from rulekit.core.nodes import (
    Assign,
    Binary,
    Body,
    Call,
    Command,
    Const,
    Function,
    If,
    ListOp,
    Local,
    Return,
    Term,
)
from rulekit.core.state import Array

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod},
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge},
}
_UNARY: dict[str, Callable[[Any], Any]] = {"not": operator.not_, "-": operator.neg, "abs": abs}
_MOST_INLINED = 24
# Python nests at most 20 loops, and a rule's own may take 16.
_DEEPEST_LOOP_INLINED = 8
_DEEPEST_CHAIN = 30


def optimised(
    entries: Iterable[str], function: Callable[[str], Function], array: Callable[[str], Array]
) -> dict[str, Function]:
    return reachable(entries, _Optimiser(function, array).function, array)


def reachable(
    entries: Iterable[str], function: Callable[[str], Function], array: Callable[[str], Array]
) -> dict[str, Function]:
    """The entries and all that they call. It asks for each array that they read, so that it gets made."""
    pending = list(entries)
    needed: dict[str, Function] = {}
    for name in pending:
        if name not in needed:
            needed[name] = function(name)
            commands = list(core.commands_in(needed[name].body))
            pending += [found.function for found in commands if type(found) is Call]
            for term in core.terms_in(commands):
                if type(term) is core.Load:
                    array(term.array)
    return needed


class _Optimiser:
    def __init__(self, plain: Callable[[str], Function], array: Callable[[str], Array]) -> None:
        self._plain = plain
        self._array = array
        self._done: dict[str, Function] = {}
        self._templates: dict[str, _Template | None] = {}
        self._under_way: list[str] = []
        self._numbers = count(1)

    def function(self, name: str) -> Function:
        if name not in self._done:
            self._under_way.append(name)
            plain = self._plain(name)
            body = self._inlined(self._simplified(plain.body, {}), 0)
            if known := _constants(body, plain.parameters):
                body = self._simplified(body, known)
            self._done[name] = Function(name, plain.parameters, _without_dead_assignments(body))
            self._under_way.pop()
        return self._done[name]

    def _template(self, name: str) -> "_Template | None":
        if name not in self._templates:
            if name in self._under_way or len(self._under_way) > _DEEPEST_CHAIN:
                return None
            self._templates[name] = _Template.of(self.function(name))
        return self._templates[name]

    def _inlined(self, body: Body, loops: int) -> Body:
        commands: list[Command] = []
        for command in body:
            template = self._template(command.function) if isinstance(command, Call) else None
            if isinstance(command, Call) and template and loops + template.loops <= _DEEPEST_LOOP_INLINED:
                commands += self._written_out(template, command)
            elif core.inner_bodies(command):
                inner = partial(self._inlined, loops=loops + (not isinstance(command, If)))
                commands.append(core.map_command(command, lambda term: term, inner))
            else:
                commands.append(command)
        return tuple(commands)

    def _written_out(self, template: "_Template", call: Call) -> list[Command]:
        suffix = f".{next(self._numbers)}"
        names = {name: name.partition(".")[0] + f"{suffix}.{at}" for at, name in enumerate(template.locals)}
        names[_RESULT] = call.result or _RESULT
        known: dict[str, Term] = {name: Local(new) for name, new in names.items()}
        opening: list[Command] = []
        for parameter, argument in zip(template.parameters, call.arguments, strict=True):
            if isinstance(argument, Const | Local) and parameter not in template.assigned:
                known[parameter] = argument
            else:
                opening.append(Assign(names[parameter], argument))
        return [*opening, *self._simplified(template.body, known, names.__getitem__)]

    def _simplified(self, body: Body, known: Mapping[str, Term], rename: Callable[[str], str] = str) -> Body:
        def part(term: Term) -> Term:
            return known.get(term.name, term) if isinstance(term, Local) else self._folded(term)

        def whole(term: Term) -> Term:
            return core.map_term(term, part)

        def block(body: Body) -> Body:
            commands: list[Command] = []
            for command in body:
                if isinstance(command, If):
                    test = whole(command.test)
                    if isinstance(test, Const):
                        commands += block(command.then if test.value else command.otherwise)
                    else:
                        commands.append(If(test, block(command.then), block(command.otherwise)))
                else:
                    commands.append(core.map_command(command, whole, block, rename))
                if commands and isinstance(commands[-1], Return | core.Break | core.Fault | core.Halt):
                    break
            return tuple(commands)

        return block(body)

    def _folded(self, term: Term) -> Term:
        match term:
            case core.Load(name, index):
                array = self._array(name)
                if array.is_fixed and isinstance(index, Const):
                    values = array.initial(0)
                    if isinstance(index.value, int) and 0 <= index.value < len(values):
                        return Const(values[index.value])
            case Binary(sign, Const(left), Const(right)):
                are_numbers = isinstance(left, int) and isinstance(right, int)
                if sign in ("==", "!=") or (are_numbers and (right or sign not in ("//", "%"))):
                    value = OPERATORS[sign](left, right)
                    # Only code that is never reached can come to more.
                    return Const(value) if abs(value) < 2**63 else term
            case Binary("*", other, Const(1)) | Binary("+" | "-", other, Const(0)) if not isinstance(
                other, Const
            ):
                return other
            case core.Unary(sign, Const(int(value))):
                return Const(_UNARY[sign](value))
            case core.Unary("not", core.Unary("not", test)):
                return test
            case core.Logic(sign, operands):
                return _folded_logic(sign, operands)
            case core.Select(Const(test), then, otherwise):
                return then if test else otherwise
            case core.Len(Const(tuple(items))):
                return Const(len(items))
            case core.OnList(ListOp.MAKE, items) if items and all(isinstance(item, Const) for item in items):
                return Const(tuple(item.value for item in items if isinstance(item, Const)))
        return term


def _folded_logic(sign: str, operands: tuple[Term, ...]) -> Term:
    deciding = sign == "or"
    if any(isinstance(operand, Const) and bool(operand.value) == deciding for operand in operands):
        return Const(deciding)
    open_ones = tuple(operand for operand in operands if not isinstance(operand, Const))
    return (
        core.Logic(sign, open_ones) if open_ones[1:] else open_ones[0] if open_ones else Const(not deciding)
    )


_RESULT = "<result>"


class _Template:
    """A small function whose every `return` has become an assignment to _RESULT."""

    def __init__(self, function: Function, body: Body) -> None:
        self.parameters = function.parameters
        self.body = body
        self.assigned = {name for command in core.commands_in(body) for name in core.assigned_by(command)}
        self.locals = sorted({*self.parameters, *self.assigned})
        self.loops = _loop_depth(body)

    @classmethod
    def of(cls, function: Function) -> "_Template | None":
        commands = list(core.commands_in(function.body))
        is_recursive = any(isinstance(found, Call) and found.function == function.name for found in commands)
        body = None if is_recursive or len(commands) > _MOST_INLINED else _without_returns(function.body)
        return None if body is None else cls(function, body)


def _without_returns(body: Body) -> Body | None:
    """None if a `return` cannot be made the last thing that the body does."""
    for at, command in enumerate(body):
        if isinstance(command, Return):
            return (*body[:at], Assign(_RESULT, command.value or core.NONE))
        if any(isinstance(found, Return) for found in core.commands_in([command])):
            rest = body[at + 1 :]
            if not isinstance(command, If) or (rest and not any(map(_leaves, core.inner_bodies(command)))):
                return None
            then, otherwise = (
                _without_returns(b if _leaves(b) else b + rest) for b in core.inner_bodies(command)
            )
            return (
                None if then is None or otherwise is None else (*body[:at], If(command.test, then, otherwise))
            )
    return body


def _leaves(body: Body) -> bool:
    last = body[-1] if body else None
    if isinstance(last, If):
        return _leaves(last.then) and _leaves(last.otherwise)
    return isinstance(last, Return | core.Fault | core.Halt)


def _loop_depth(body: Body) -> int:
    depths = (_loop_depth(inner) + (not isinstance(c, If)) for c in body for inner in core.inner_bodies(c))
    return max(depths, default=0)


def _constants(body: Body, parameters: tuple[str, ...]) -> dict[str, Term]:
    """The locals that are given a value in one place only, and a constant one."""
    commands = list(core.commands_in(body))
    times = Counter([*parameters, *(name for command in commands for name in core.assigned_by(command))])
    assignments = (found for found in commands if isinstance(found, Assign) and times[found.local] == 1)
    return {found.local: found.value for found in assignments if isinstance(found.value, Const)}


def _without_dead_assignments(body: Body) -> Body:
    read = {term.name for term in core.terms_in(core.commands_in(body)) if isinstance(term, Local)}

    def kept(body: Body) -> Body:
        commands: list[Command] = []
        for command in body:
            if core.inner_bodies(command):
                command = core.map_command(command, lambda term: term, kept)
            elif isinstance(command, Call) and command.result not in read:
                command = Call(None, command.function, command.arguments)
            is_empty = isinstance(command, If) and not (command.then or command.otherwise)
            if not (is_empty or (isinstance(command, Assign) and command.local not in read)):
                commands.append(command)
        return tuple(commands)

    return kept(body)
