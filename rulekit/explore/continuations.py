"""Rewrites a core program so that it pauses at each question, with all that it still needs in a row of cells.

Playing a step again from its start would reach the same places, but could not tell that two of them are
one. Here, a function that pauses saves its live locals and the number of its point, and returns. To resume,
it is called with that number, goes straight to the point, and takes its locals back.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import count, groupby

from attrs import evolve, frozen

from rulekit.backends.wasm.driver import DRIVER
from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core.nodes import NONE, ONE, YES, ZERO, AskKind, Binary, Body, Command, Const, Function, Local
from rulekit.core.optimise import reachable
from rulekit.core.program import Program, report_entry
from rulekit.core.state import TAKES, Lifetime
from rulekit.explore.liveness import ARRAY, Liveness, arrays_read, callers_of
from rulekit.explore.questions import BOUNDARIES, END, TURN, Pause, asking_by_place
from rulekit.explore.saving import TOP, driver_call, in_scratch, popping, pushing, put
from rulekit.explore.shapes import Shapes

MAIN = "whole_game"
# The host fills these up after each pause, so they are no part of a position.
BUDGETS = ("work", "law_work")
# The points below this one stand for a fault, and for the game before its setup.
FIRST_POINT = 2
# The point that a function is on its way to, or 0 once it is there.
_AT = Local("the point")
_IS_THERE = Binary("==", _AT, ZERO)
_RESULT = Local("what came back")
Rewrite = Callable[[Command], Iterable[Command]]


@frozen
class Pausing:
    """`pauses` has the points that ask. The others wait for a call to come back.

    At a pause, the program calls the function that `saving` names. `changing` are the arrays that may differ
    from one position to the next. No frame has more cells than `largest_frame`, but for its lists.
    """

    program: Program
    points: int
    pauses: Mapping[int, Pause]
    changing: Collection[str]
    largest_frame: int
    shuffles: bool


def saving(point: int) -> str:
    return f"save at {point}"


def pausing(
    program: Program,
    players: int,
    rewrite: Rewrite,
    driver: Mapping[str, Function],
    marks: Mapping[str, range],
    *,
    open_shuffles: bool,
) -> Pausing:
    """Its entry MAIN plays a whole game. `rewrite` may first put other commands in the place of each.

    An Emit of a kind among the `marks` is noted. If the kind has several, its first argument says which.
    """
    known = {**program.functions, MAIN: _main(program, players)}
    functions = reachable([MAIN], lambda name: rewritten(known[name], rewrite), program.arrays.__getitem__)
    shuffles = any(
        isinstance(found, core.Ask) and found.kind is AskKind.SHUFFLE
        for function in functions.values()
        for found in core.commands_in(function.body)
    )

    def plain(command: Command) -> Body:
        if isinstance(command, core.Emit) and command.kind not in marks:
            return ()
        if isinstance(command, core.Ask) and command.kind is AskKind.SHUFFLE and open_shuffles:
            return tuple(core.Assign(result, YES) for result in command.results)
        return (command,) if program.mode.laws else _counting_work_aside(command)

    functions = _without_unread_stores({name: rewritten(found, plain) for name, found in functions.items()})
    pausers, numbers = callers_of(functions, lambda found: isinstance(found, core.Ask)), count()

    def may_pause(command: Command) -> bool:
        return isinstance(command, core.Ask) or (
            isinstance(command, core.Call) and command.function in pausers
        )

    def prepared(command: Command) -> Body:
        match command:
            case core.For() if any(map(may_pause, core.commands_in(command.body))):
                return _as_while(command, next(numbers))
            case core.Ask():
                return asking_by_place(command, program, next(numbers))
            case core.Emit(kind, arguments):
                first = Const(marks[kind].start)
                mark = Binary("+", first, arguments[0]) if len(marks[kind]) > 1 else first
                return command, driver_call("note", mark)
        return (command,)

    functions = {name: rewritten(function, prepared) for name, function in functions.items()}
    tracked = _changing(program, functions, players)
    single = {name for name in tracked if len(program.arrays[name].initial(players)) == 1}
    shapes = Shapes({**functions, **driver}, program.arrays, players, MAIN, pausers)
    splitter = _Splitter(program, Liveness(functions, tracked, single), shapes, may_pause)
    functions |= {name: splitter.resumable(functions[name]) for name in sorted(pausers)}
    paused = evolve(program, functions=functions, entries=(MAIN,))
    return Pausing(
        paused,
        splitter.points,
        splitter.pauses,
        tracked,
        splitter.largest_frame,
        shuffles or not open_shuffles,
    )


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
        core.Ask((), AskKind.STAGE, END, (core.scalar("winners"), *map(Local, reports))),
    )
    goes = core.While(Binary("==", core.scalar("phase"), Const(TAKES)), (*no_moves, run("take_turn")))
    turn = (*no_moves, core.Ask((), AskKind.STAGE, TURN, ()), run("start_turn"), goes, run("finish_turn"))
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
    """Points are numbered in the order of the text, so those of any one command are a range."""

    def __init__(
        self, program: Program, liveness: Liveness, shapes: Shapes, may_pause: Callable[[Command], bool]
    ) -> None:
        self._questions = program.questions
        self._liveness, self._shapes, self._may_pause = liveness, shapes, may_pause
        self.points, self.largest_frame = FIRST_POINT, 0
        self.pauses: dict[int, Pause] = {}

    def resumable(self, function: Function) -> Function:
        """It takes one more argument: the point to resume at, or 0 to begin."""
        self._saved: set[str] = set()
        body = self._body(function.body)
        # A frame may save a local that was set only on another path.
        unset = self._saved.intersection(self._liveness.on_entry[function.name]) - {*function.parameters}
        opening = (core.Assign(name, NONE) for name in sorted(unset))
        return Function(function.name, (*function.parameters, _AT.name), (*opening, *body))

    def _body(self, body: Body) -> Body:
        """It is entered on the way to one of its points, or from its top."""
        made = []
        for command in body:
            first, new = self.points, self._command(command)
            made.append((self.points if self.points > first else 0, new))
        commands: list[Command] = []
        last = max((end for end, _ in made), default=0)
        for end, group in groupby(made, lambda found: found[0]):
            run = tuple(command for _, new in group for command in new)
            if end == last or not last:
                commands += run
                last = 0
            else:
                commands.append(core.If(Binary("<", _AT, Const(end)) if end else _IS_THERE, run))
        return tuple(commands)

    def _command(self, command: Command) -> Body:
        first = self.points
        match command:
            case core.If():
                then, middle = self._body(command.then), self.points
                otherwise = self._body(command.otherwise)
                test = core.Select(_IS_THERE, command.test, Binary("<", _AT, Const(middle)))
                return (core.If(test, then, otherwise) if self.points > first else command,)
            case core.While():
                body = self._body(command.body)
                test = core.Select(_IS_THERE, command.test, YES)
                return (core.While(test, body) if self.points > first else command,)
            case core.Try():
                body, middle = self._body(command.body), self.points
                handler = self._body(command.handler)
                if self.points > middle:
                    assert not command.fault
                    body = core.If(Binary(">=", _AT, Const(middle)), (core.Halt(),)), *body
                return (core.Try(body, command.fault, handler),)
            case core.Ask():
                return self._ask(command)
            case core.Call() if self._may_pause(command):
                return self._call(command)
        return (command,)

    def _ask(self, ask: core.Ask) -> Body:
        point, saves, restores = self._point(ask)
        live = sorted(
            name.removeprefix(ARRAY) for name in self._liveness.at[id(ask)] if name.startswith(ARRAY)
        )
        question = BOUNDARIES.get(ask.question) or self._questions[ask.question]
        self.pauses[point] = Pause(question, 1 + len(ask.arguments), tuple(live))
        head = (put("cells", Const(at), cell) for at, cell in enumerate((Const(point), *ask.arguments)))
        pausing = *head, core.Call(None, saving(point), ()), *saves
        taking = (core.Assign(result, in_scratch("place")) for result in ask.results)
        return core.If(_IS_THERE, pausing), *restores, *taking

    def _call(self, call: core.Call) -> Body:
        """On the way to a point, the arguments are not needed, and might not be there to work out."""
        _, saves, restores = self._point(call)
        inner, unused = Local("the inner point"), (NONE,) * len(call.arguments)
        resuming = (
            *restores,
            core.Call(inner.name, DRIVER + "pop_point", ()),
            evolve(call, arguments=(*unused, inner), result=_RESULT.name),
        )
        beginning = evolve(call, arguments=(*call.arguments, ZERO), result=_RESULT.name)
        taking = [core.Assign(call.result, _RESULT)] if call.result else []
        return core.If(_IS_THERE, (beginning,), resuming), core.If(Binary(">", TOP, ZERO), saves), *taking

    def _point(self, command: Command) -> tuple[int, Body, Body]:
        """Its number, the commands that save its frame and return, and those that take the frame back."""
        point, known = self.points, self._shapes.at[id(command)]
        live = sorted(name for name in self._liveness.at[id(command)] if not name.startswith(ARRAY))
        shapes = {name: known.get(name, 0) for name in live}
        self.points, self.largest_frame = point + 1, max(self.largest_frame, len(live) + 1)
        self._saved.update(live)
        saves = *pushing(shapes), driver_call("push_point", Const(point)), core.Return()
        return point, saves, (*popping(shapes), core.Assign(_AT.name, ZERO))
