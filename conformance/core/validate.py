"""Checks what every back end may take for granted of a core program."""

from collections.abc import Iterator

from rulekit.core import nodes as core
from rulekit.core.nodes import AskKind, Body, Command
from rulekit.core.program import Program
from rulekit.core.state import Lifetime

# How many arguments each Ask takes, and how many answers it gives.
_ASKS = {
    AskKind.SHUFFLE: (1, 1),
    AskKind.REVEAL: (3, 1),
    AskKind.CHANCE: (1, 1),
    AskKind.PICK: (2, 1),
    AskKind.RACE: (4, 2),
    **dict.fromkeys((AskKind.BELOW, AskKind.MISJUDGES, AskKind.ORDER), (1, 1)),
}


def problems_in(program: Program) -> list[str]:
    problems = [f"there is no entry {name}" for name in program.entries if name not in program.functions]
    for function in program.functions.values():
        found: list[str] = []
        _follow(program, function.body, set(function.parameters), False, found)
        problems += [f"in {function.name}: {problem}" for problem in found]
    return problems


def _follow(
    program: Program, body: Body, assigned: set[str], in_loop: bool, found: list[str]
) -> set[str] | None:
    """The locals that surely have a value after the body, or None if its end is never reached."""
    for command in body:
        found += _problems_of(program, command, assigned, in_loop)
        if isinstance(command, core.Break | core.Return | core.Fault | core.Halt):
            return None
        inside = assigned | set(core.assigned_by(command))
        loops = isinstance(command, core.For | core.While)
        if isinstance(command, core.Try):
            handled = _follow(program, command.handler, inside, in_loop, found)
            ends = [
                _follow(program, command.body, assigned, in_loop, found),
                handled and handled - {command.fault},
            ]
        else:
            ends = [_follow(program, b, inside, in_loop or loops, found) for b in core.inner_bodies(command)]
        if not ends:
            assigned = inside
        elif not loops:
            if not (reached := [end for end in ends if end is not None]):
                return None
            assigned = set.intersection(*reached)
    return assigned


def _problems_of(program: Program, command: Command, assigned: set[str], in_loop: bool) -> Iterator[str]:
    for term in core.terms_in([command]):
        if isinstance(term, core.Local) and term.name not in assigned:
            yield f"{term.name} may be read before it has a value"
        if isinstance(term, core.Load | core.Copy) and term.array not in program.arrays:
            yield f"there is no array {term.array}"
    match command:
        case core.Break() if not in_loop:
            yield "a break stands outside any loop"
        case core.Store(name) | core.Mutate(items=core.Load(name)):
            if name not in program.arrays or program.arrays[name].lifetime is Lifetime.CONSTANT:
                yield f"{name} cannot be changed"
        case core.Mutate(items=core.Const()):
            yield "a constant list is changed"
        case core.Call(_, name, arguments):
            if name not in program.functions or len(program.functions[name].parameters) != len(arguments):
                yield f"there is no function {name} of {len(arguments)} parameters"
        case core.Ask(results, kind, question, arguments):
            shape = len(arguments), len(results)
            is_known = [found.kind for found in program.questions[question : question + 1]] == [kind]
            if not is_known or _ASKS.get(kind, (shape[0], 0)) != shape:
                yield f"question {question} is asked wrongly"
