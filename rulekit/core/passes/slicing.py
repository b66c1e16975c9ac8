"""Cuts a whole program down to what its results depend on, for a host that reads only some of its arrays."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain

from attrs import evolve

from rulekit.core import nodes as core
from rulekit.core.nodes import ONE, Binary, Body, Command, Const, EditOp, Load, Local, Mutate, Store, Term
from rulekit.core.passes.fold import OPERATORS
from rulekit.core.program import Program
from rulekit.core.state import Lifetime
from rulekit.model.types import NUMBER

# An array's name, a function's name with one of its locals, or the id of a command.
_Key = str | tuple[str, str] | int
_ALWAYS = 0
_TRAIL = core.scalar("trail")


def sliced(program: Program, players: int, observed: Collection[str]) -> Program:
    """For that many players, and games that begin at the setup. Only the `observed` arrays stay true.

    It asks, halts and faults just where the whole program does, but cannot say why it faulted.
    """
    commands = core.commands_in(chain.from_iterable(found.body for found in program.functions.values()))
    written = {array for command in commands if (array := _written_by(command))}
    unchanging = {
        name: array.initial(players)
        for name, array in program.arrays.items()
        if array.lifetime in (Lifetime.POSITION, Lifetime.CONSTANT) and not array.type.item
        if name not in written
    }
    bodies = {name: _simplified(found.body, unchanging) for name, found in program.functions.items()}
    needed = _needed(bodies, observed)

    def kept(body: Body) -> Body:
        return tuple(
            core.map_command(found, lambda term: term, kept) for found in body if id(found) in needed
        )

    depth = evolve(program.arrays[_TRAIL.array], type=NUMBER, initial=lambda _: [0])
    return evolve(
        program,
        arrays={**program.arrays, depth.name: depth},
        functions={name: evolve(found, body=kept(bodies[name])) for name, found in program.functions.items()},
    )


def _written_by(command: Command) -> str | None:
    match command:
        case Store(array) | Mutate(_, Load(array)):
            return array
    return None


def _simplified(body: Body, unchanging: Mapping[str, Collection[core.Value]]) -> Body:
    """Decides the tests of what never changes. Of the trail, which explains a fault, it keeps the length."""

    def known(term: Term) -> Term:
        match term:
            case core.Len(Load(_TRAIL.array)):
                return _TRAIL
            case Load(array, core.ZERO) if array in unchanging:
                return next(map(Const, unchanging[array]), term)
            case Binary("==" | "!=" | "<" | "<=" | ">" | ">=" as sign, Const(int(left)), Const(int(right))):
                return Const(OPERATORS[sign](left, right))
        return term

    def block(body: Body) -> Body:
        commands: list[Command] = []
        for command in body:
            match command := core.map_command(command, lambda term: core.map_term(term, known), block):
                case core.If(Const(answer), then, otherwise):
                    commands += then if answer else otherwise
                case Mutate(op, Load(_TRAIL.array)):
                    sign = "+" if op is EditOp.APPEND else "-"
                    commands.append(Store(_TRAIL.array, _TRAIL.index, Binary(sign, _TRAIL, ONE)))
                case _:
                    commands.append(command)
        return tuple(commands)

    return block(body)


def _needed(bodies: Mapping[str, Body], observed: Iterable[str]) -> set[_Key]:
    """A command needs what it reads and the commands round it. A value needs each command that gives it."""
    needs: dict[_Key, list[_Key]] = defaultdict(list, {_ALWAYS: [*observed]})

    def visit(function: str, body: Body, around: int) -> None:
        for command in body:
            needs[id(command)] += [around, *_read_by(command, function)]
            if isinstance(command, core.Assign):
                needs[function, command.local].append(id(command))
            elif not isinstance(command, core.If | core.For):
                needs[_written_by(command) or _ALWAYS].append(id(command))
            for inner in core.inner_bodies(command):
                visit(function, inner, id(command))
            if isinstance(command, core.For):
                needs[function, command.local].append(id(command))

    for name, body in bodies.items():
        visit(name, body, _ALWAYS)
    needed: set[_Key] = set()
    pending: list[_Key] = [_ALWAYS]
    while pending:
        if (key := pending.pop()) not in needed:
            needed.add(key)
            pending += needs[key]
    return needed


def _read_by(command: Command, function: str) -> Iterator[_Key]:
    for term in core.terms_in([command]):
        if isinstance(term, Local):
            yield function, term.name
        elif isinstance(term, Load | core.Copy):
            yield term.array
