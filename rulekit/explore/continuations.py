"""Rewrites a core program so that it pauses at each question, with all that it still needs in plain lists.

Playing a step again from its start would reach the same places, but could not tell that two of them are
one. Here, a function that pauses adds a frame to FRAMES and returns. The frame holds the number of its
point, the question's arguments and the live locals. A function for each point does the rest.
"""

from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from itertools import count

from attrs import evolve, frozen

from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core.nodes import (
    NO,
    NONE,
    ONE,
    YES,
    ZERO,
    AskKind,
    Binary,
    Body,
    Command,
    Const,
    Function,
    Local,
)
from rulekit.core.optimise import reachable
from rulekit.core.program import Program, Question, report_entry
from rulekit.core.state import TAKES, Array, Lifetime
from rulekit.explore.liveness import ARRAY, Liveness, arrays_read, callers_of
from rulekit.model.types import GAME, NUMBER, YESNO, list_of

FRAMES, HALTING, MAIN = "frames", "halting", "whole game"
# The host fills these up after each pause, so they are no part of a position.
BUDGETS = ("work", "law_work")
_ANSWER = Local("the answer")
Rewrite = Callable[[Command], Iterable[Command]]
_Rests = list[tuple[int, Body]]


class Boundary(Enum):
    """The pauses that are no question of the game's. END has the winners and each report as arguments."""

    TURN = auto()
    END = auto()


# They are asked under numbers that no question has.
_BOUNDARIES = {-1: Boundary.TURN, -2: Boundary.END}


@frozen
class Pause:
    """`are_constant` says of each argument whether it is always the same."""

    question: Question | Boundary
    are_constant: tuple[bool, ...]
    live: tuple[str, ...]

    @property
    def arguments(self) -> int:
        return len(self.are_constant)


@frozen
class Pausing:
    """`pauses` has the points that ask. The others wait for a call to come back."""

    program: Program
    points: int
    pauses: Mapping[int, Pause]
    shuffles: bool


def continuation(point: int) -> str:
    """The function that takes the answer, and then the frame's items."""
    return f"after point {point}"


def pausing(program: Program, players: int, rewrite: Rewrite, *, open_shuffles: bool) -> Pausing:
    """Its entry MAIN plays a whole game. `rewrite` may first put other commands in the place of each."""
    known = {**program.functions, MAIN: _main(program, players)}
    functions = reachable([MAIN], lambda name: rewritten(known[name], rewrite), program.arrays.__getitem__)
    if not program.mode.laws:
        functions = {name: rewritten(function, _counting_work_aside) for name, function in functions.items()}
    functions = _without_unread_stores(functions)

    def pauses(command: Command) -> bool:
        return isinstance(command, core.Ask) and not (open_shuffles and command.kind is AskKind.SHUFFLE)

    pausers, numbers = callers_of(functions, pauses), count()

    def may_pause(command: Command) -> bool:
        return pauses(command) or (isinstance(command, core.Call) and command.function in pausers)

    def unrolled(command: Command) -> Body:
        if isinstance(command, core.For) and any(map(may_pause, core.commands_in(command.body))):
            return _as_while(command, next(numbers))
        return (command,)

    functions = {name: rewritten(function, unrolled) for name, function in functions.items()}
    tracked = _changing(program, functions, players)
    single = {name for name in tracked if len(program.arrays[name].initial(players)) == 1}
    splitter = _Splitter(program, Liveness(functions, tracked, single), may_pause)
    for name in sorted(pausers):
        functions |= {found.name: found for found in splitter.split(functions[name])}
    arrays = {
        **program.arrays,
        FRAMES: Array(FRAMES, Lifetime.BUDGET, GAME, list_of(NUMBER), lambda _: [()]),
        HALTING: Array(HALTING, Lifetime.BUDGET, GAME, YESNO, lambda _: [False]),
    }
    points = len(splitter.parameters)
    entries = (MAIN, *map(continuation, range(points)))
    shuffles = callers_of(
        functions, lambda found: isinstance(found, core.Ask) and found.kind is AskKind.SHUFFLE
    )
    paused = evolve(program, arrays=arrays, functions=functions, entries=entries)
    return Pausing(paused, points, splitter.pauses, bool(shuffles) or not open_shuffles)


def _main(program: Program, players: int) -> Function:
    """The pause at the end stands inside the loop, so that it keeps all that a pause between turns keeps."""

    def run(function: str) -> Command:
        return core.Call(None, function, ())

    # They only tell one walk from another within a step, and would make every position a new one.
    moves = range(len(program.arrays["moves"].initial(players)))
    no_moves = tuple(core.Store("moves", Const(pawn), ZERO) for pawn in moves)
    reports = [report_entry(report.name) for report in program.game.reports]
    ending = (
        run("end_game"),
        *(core.Call(name, name, ()) for name in reports),
        *no_moves,
        core.Store("trail", ZERO, core.OnList(core.ListOp.MAKE, ())),
        core.Ask((), AskKind.STAGE, -2, (core.scalar("winners"), *map(Local, reports))),
    )
    goes = core.While(Binary("==", core.scalar("phase"), Const(TAKES)), (*no_moves, run("take_turn")))
    turn = (*no_moves, core.Ask((), AskKind.STAGE, -1, ()), run("start_turn"), goes, run("finish_turn"))
    setup = core.Try((run("step"),), None, ending)
    return Function(MAIN, (), (setup, core.While(YES, (core.Try(turn, None, ending),))))


def rewritten(function: Function, rewrite: Rewrite) -> Function:
    def body(commands: Body) -> Body:
        return tuple(
            new for old in commands for new in rewrite(core.map_command(old, lambda term: term, body))
        )

    return Function(function.name, function.parameters, body(function.body))


def _counting_work_aside(command: Command) -> Body:
    """A bot or a report hands the rules' budget back untouched. The laws' idle one gets what it spent."""
    if not (isinstance(command, core.Store) and command.array == "work" and isinstance(command.value, Local)):
        return (command,)
    spent = Binary("-", Const(limits.WORK_PER_TURN), core.scalar("work"))
    return core.Store("law_work", ZERO, Binary("-", core.scalar("law_work"), spent)), command


def _without_unread_stores(functions: Mapping[str, Function]) -> dict[str, Function]:
    """Leaves alone what is read only to work out its own next value, as the turn number mostly is."""
    read = {*BUDGETS}
    for function in functions.values():
        for command in core.commands_in(function.body):
            read |= arrays_read(command) - ({command.array} if isinstance(command, core.Store) else set())

    def kept(command: Command) -> Body:
        return () if isinstance(command, core.Store) and command.array not in read else (command,)

    return {name: rewritten(function, kept) for name, function in functions.items()}


def _changing(program: Program, functions: Mapping[str, Function], players: int) -> set[str]:
    """The arrays that may differ from one position to the next."""
    initial = {
        name: {*array.initial(players)}
        for name, array in program.arrays.items()
        if array.lifetime is not Lifetime.CONSTANT and name not in BUDGETS
    }
    # A list can change without a Store.
    changing = {name for name, values in initial.items() if values and program.arrays[name].type.item}
    for function in functions.values():
        for command in core.commands_in(function.body):
            if isinstance(command, core.Store) and (values := initial.get(command.array)):
                is_idle = isinstance(command.value, Const) and values == {command.value.value}
                changing |= set() if is_idle else {command.array}
    return changing


def _as_while(loop: core.For, number: int) -> Body:
    """What is left to do lies in locals, and what has been done is forgotten."""
    left, end = Local(f"left {number}"), Local(f"end {number}")
    if isinstance(loop.items, core.OnList) and loop.items.op is core.ListOp.RANGE:
        counting = core.Assign(loop.local, left), core.Assign(left.name, Binary("+", left, ONE))
        return (
            *map(core.Assign, (left.name, end.name), loop.items.operands),
            core.While(Binary("<", left, end), (*counting, *loop.body)),
        )
    taking = core.Assign(loop.local, core.last_of(left)), core.Mutate(core.EditOp.POP, left)
    return (
        core.Assign(left.name, core.OnList(core.ListOp.REVERSED, (loop.items,))),
        core.While(Binary(">", core.Len(left), ZERO), (*taking, *loop.body)),
    )


class _Splitter:
    def __init__(self, program: Program, liveness: Liveness, may_pause: Callable[[Command], bool]) -> None:
        self._questions = program.questions
        self._liveness = liveness
        self._may_pause = may_pause
        self.parameters: list[tuple[str, ...]] = []
        self.pauses: dict[int, Pause] = {}

    def split(self, function: Function) -> list[Function]:
        """The function, and its continuations."""
        body, rests = self._body(function.body)
        # A frame may save a local that was set only on another path.
        unset = _locals_in(self._liveness.on_entry[function.name] - {*function.parameters})
        return [
            Function(function.name, function.parameters, (*(core.Assign(n, NONE) for n in unset), *body)),
            *(Function(continuation(point), self.parameters[point], rest) for point, rest in rests),
        ]

    def _body(self, body: Body) -> tuple[Body, _Rests]:
        """The new body, and for each point in it what is left of it to do."""
        commands: list[Command] = []
        begun = []
        for command in body:
            new, rests = self._command(command)
            commands += new
            begun += [(point, rest, len(commands)) for point, rest in rests]
        return tuple(commands), [(point, (*rest, *commands[done:])) for point, rest, done in begun]

    def _command(self, command: Command) -> tuple[Body, _Rests]:
        match command:
            case core.If():
                (then, first), (otherwise, second) = map(self._body, (command.then, command.otherwise))
                return (core.If(command.test, then, otherwise),), first + second
            case core.While():
                body, rests = self._body(command.body)
                loop = core.While(command.test, body)
                return (loop,), [(point, _entered_at(loop, rest)) for point, rest in rests]
            case core.Try():
                (body, tried), (handler, handling) = map(self._body, (command.body, command.handler))
                rests = [(point, (core.Try(rest, command.fault, handler),)) for point, rest in tried]
                return (core.Try(body, command.fault, handler),), [*rests, *handling]
            case core.Ask() if self._may_pause(command):
                return self._ask(command)
            case core.Call() if self._may_pause(command):
                point, saving = self._point(command, ())
                halt = core.If(core.scalar(HALTING), (core.Store(HALTING, ZERO, NO), core.Halt()))
                taking = [core.Assign(command.result, _ANSWER)] if command.result else []
                return (command, core.If(core.Len(core.scalar(FRAMES)), saving)), [(point, (halt, *taking))]
            case _:
                return (command,), []

    def _ask(self, ask: core.Ask) -> tuple[Body, _Rests]:
        point, saving = self._point(ask, ask.arguments)
        self.pauses[point] = Pause(
            _BOUNDARIES.get(ask.question) or self._questions[ask.question],
            tuple(isinstance(found, Const) for found in ask.arguments),
            tuple(sorted(n.removeprefix(ARRAY) for n in self._liveness.at[id(ask)] if n.startswith(ARRAY))),
        )
        parts = [core.At(_ANSWER, Const(n)) if ask.results[1:] else _ANSWER for n in range(len(ask.results))]
        return saving, [(point, tuple(map(core.Assign, ask.results, parts)))]

    def _point(self, command: Command, arguments: tuple[core.Term, ...]) -> tuple[int, Body]:
        point, saved = len(self.parameters), _locals_in(self._liveness.at[id(command)])
        unused = (f"unused {n}" for n in range(1 + len(arguments)))
        self.parameters.append((_ANSWER.name, *unused, *saved))
        frame = core.OnList(core.ListOp.MAKE, (Const(point), *arguments, *map(Local, saved)))
        return point, (core.Mutate(core.EditOp.APPEND, core.scalar(FRAMES), (frame,)), core.Return())


def _entered_at(loop: core.While, rest: Body) -> Body:
    """The loop, with `rest` in the place of its first pass."""
    first = Local("is first pass")
    either = core.If(first, (core.Assign(first.name, NO), *rest), loop.body)
    return core.Assign(first.name, YES), core.While(core.Logic("or", (first, loop.test)), (either,))


def _locals_in(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith(ARRAY))
