"""Cuts a whole program down to what its results depend on, for a host that reads only some of its arrays."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from attrs import evolve

from rulekit.core import nodes as core
from rulekit.core.nodes import (
    ONE,
    Binary,
    Body,
    Command,
    Const,
    EditOp,
    Function,
    Load,
    Local,
    Mutate,
    Store,
    Term,
)
from rulekit.core.passes.fold import OPERATORS
from rulekit.core.program import Program
from rulekit.core.state import SETUP, Lifetime
from rulekit.model.types import NUMBER

# An array's name, a function's name with one of its locals, or the id of a command.
# With _RESULT, a function's name stands for how it returns, and with _EFFECT for all the calls of it.
_Key = str | tuple[str | int, str] | int
_ALWAYS, _RESULT, _EFFECT = range(3)
_TRAIL = core.scalar("trail")


def sliced(program: Program, players: int, observed: Collection[str]) -> Program:
    """For that many players, and games that begin at the setup. Only the `observed` arrays stay true.

    It asks, halts and faults just where the whole program does, but cannot say why it faulted.
    """
    unchanging = unchanging_arrays(program, players)
    # Of the steps, only the setup is played by itself. `play_until` has the others.
    in_step = {**unchanging, "phase": [SETUP]}
    functions = {
        name: evolve(
            found, body=_simplified(found.body, in_step if name == "step" else unchanging, unchanging)
        )
        for name, found in program.functions.items()
    }
    depth = evolve(program.arrays[_TRAIL.array], type=NUMBER, initial=lambda _: [0])
    return evolve(
        program,
        arrays={**program.arrays, depth.name: depth},
        functions=pruned(functions, program.entries, observed),
    )


def unchanging_arrays(program: Program, players: int) -> dict[str, Sequence[core.Value]]:
    """Those that hold no lists, and into which no command writes anything but what they hold throughout."""
    initial = {
        name: array.initial(players)
        for name, array in program.arrays.items()
        if array.lifetime in (Lifetime.POSITION, Lifetime.CONSTANT) and not array.type.item
    }
    for command in core.commands_in(chain.from_iterable(found.body for found in program.functions.values())):
        if isinstance(command, Store) and command.array in initial:
            value = command.value
            if not (isinstance(value, Const) and {*initial[command.array]} == {value.value}):
                del initial[command.array]
    return initial


def pruned(
    functions: Mapping[str, Function], entries: Iterable[str], observed: Iterable[str]
) -> dict[str, Function]:
    """Without the commands that neither the entries' results nor the `observed` arrays depend on."""
    needs: dict[_Key, list[_Key]] = defaultdict(list)
    needs[_ALWAYS] += [*observed, *((_RESULT, entry) for entry in entries)]
    # A command may stand in several places, and each copy is judged by itself.
    bodies = {name: _copied(found.body) for name, found in functions.items()}
    for name, body in bodies.items():
        _note_needs(evolve(functions[name], body=body), needs)
    needed: set[_Key] = set()
    pending: list[_Key] = [_ALWAYS]
    while pending:
        if (key := pending.pop()) not in needed:
            needed.add(key)
            pending += needs[key]

    def kept(body: Body) -> Body:
        return tuple(
            core.map_command(found, _same, kept) if type(found) in core.NESTING else found
            for found in body
            if id(found) in needed
        )

    return {name: evolve(found, body=kept(bodies[name])) for name, found in functions.items()}


def _same(term: Term) -> Term:
    return term


def _copied(body: Body) -> Body:
    return tuple(core.Break() if type(c) is core.Break else core.map_command(c, _same, _copied) for c in body)


def _written_by(command: Command) -> str | None:
    match command:
        case Store(array) | Mutate(_, Load(array)):
            return array
    return None


def _simplified(body: Body, first: Mapping[str, Collection[core.Value]], unchanging: Container[str]) -> Body:
    """Decides the tests of arrays whose `first` cell is known, and drops what is stored in `unchanging` ones.

    Of the trail, which explains a fault, it keeps the length.
    """

    def known(term: Term) -> Term:
        match term:
            case core.Len(Load(_TRAIL.array)):
                return _TRAIL
            case Load(array, core.ZERO) if array in first:
                return next(map(Const, first[array]), term)
            case Binary("==" | "!=" | "<" | "<=" | ">" | ">=" as sign, Const(int(left)), Const(int(right))):
                return Const(OPERATORS[sign](left, right))
        return term

    def block(body: Body) -> Body:
        commands: list[Command] = []
        for command in body:
            match command := core.map_command(command, lambda term: core.map_term(term, known), block):
                case core.If(Const(answer), then, otherwise):
                    commands += then if answer else otherwise
                case Store(array) if array in unchanging:
                    pass
                case Mutate(op, Load(_TRAIL.array)):
                    sign = "+" if op is EditOp.APPEND else "-"
                    commands.append(Store(_TRAIL.array, _TRAIL.index, Binary(sign, _TRAIL, ONE)))
                case _:
                    commands.append(command)
        return tuple(commands)

    return block(body)


def _note_needs(function: Function, needs: dict[_Key, list[_Key]]) -> None:
    """A command needs what it reads and the commands round it. A value needs each command that gives it."""
    name = function.name
    giving = [
        (found, local) for found in core.commands_in(function.body) for local in core.assigned_by(found)
    ]
    # Any other list may be known by a second name.
    shared = {local for found, local in giving if not isinstance(getattr(found, "value", None), core.OnList)}
    own = {local for _, local in giving} - shared - set(function.parameters)

    def visit(body: Body, around: int, loop: int) -> None:
        for command in body:
            key = id(command)
            needs[key] += [around, *_read_by(command, name)]
            for local in core.assigned_by(command):
                needs[name, local].append(key)
            match command:
                case core.Assign() | core.If() | core.For() | core.While() | core.Try():
                    pass
                case core.Break():
                    needs[loop].append(key)
                case core.Return():
                    needs[_RESULT, name].append(key)
                case core.Call():
                    needs[key].append((_RESULT, command.function))
                    needs[_EFFECT, command.function] += key, (_EFFECT, name)
                case Mutate(_, Local(items)) if items in own:
                    needs[name, items].append(key)
                case _:
                    needs[_written_by(command) or _ALWAYS] += key, (_EFFECT, name)
            for inner in core.inner_bodies(command):
                visit(inner, key, key if isinstance(command, core.For | core.While) else loop)

    visit(function.body, _ALWAYS, _ALWAYS)


def _read_by(command: Command, function: str) -> Iterator[_Key]:
    for term in core.terms_in([command]):
        if isinstance(term, Local):
            yield function, term.name
        elif isinstance(term, Load | core.Copy):
            yield term.array
