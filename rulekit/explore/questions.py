"""Makes every question one of a number of answers, which are known by their places from 0."""

from enum import Enum, auto

from attrs import frozen

from rulekit.backends.wasm.driver import DRIVER
from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core.nodes import (
    NONE,
    ONE,
    ZERO,
    AskKind,
    Binary,
    Body,
    Command,
    Const,
    Len,
    Local,
    Select,
    Term,
)
from rulekit.core.program import Program, Question
from rulekit.explore.saving import in_scratch, put


class Boundary(Enum):
    """The pauses that are no question of the game's."""

    TURN = auto()
    END = auto()


# They are asked under numbers that no question has. END has the winners and each report as arguments.
TURN, END = -1, -2
BOUNDARIES = {TURN: Boundary.TURN, END: Boundary.END}


@frozen
class Pause:
    """Its positions have `head` cells before their arrays. Those that are `live` may be read again."""

    question: Question | Boundary
    head: int
    live: tuple[str, ...]

    @property
    def kind(self) -> AskKind | Boundary:
        return self.question.kind if isinstance(self.question, Question) else self.question


def asking_by_place(ask: core.Ask, program: Program, number: int) -> Body:
    """The new Ask has the number of answers and their subject as arguments, and at the end the reports too.

    The subject is the seat that picks or misjudges, the card that lies there, the racers or the winners.
    Afterwards the scratch array `answer` has what the old Ask got.
    """
    place, count, subject, listed = (
        Local(f"{name} {number}") for name in ("place", "count", "subject", "listed")
    )
    is_last = Binary("==", place, Binary("-", in_scratch("count"), ONE))
    before: list[Command] = []
    after: list[Command] = []
    answers: list[Term] = [place]
    head: tuple[Term, ...]

    def called(result: Local, function: str, *arguments: Term) -> Command:
        return core.Call(result.name, DRIVER + function, arguments)

    match ask.kind, ask.arguments:
        case AskKind.STAGE, () if ask.question == TURN:
            head = ONE, ZERO
        case AskKind.STAGE, (winners, *reports) if ask.question == END:
            before, head = [called(subject, "seats_as_bits", winners)], (ZERO, subject, *reports)
        case AskKind.CHANCE, (options,):
            head = Len(options), ZERO
        case AskKind.BELOW, (ways,):
            head = ways, ZERO
        case AskKind.PICK, (seat, options):
            optional = program.questions[ask.question].optional
            head = Binary("+", Len(options), Const(int(optional))), seat
            answers = [Select(is_last, NONE, place) if optional else place]
        case AskKind.MISJUDGES, (seat,):
            # What has no chance is no part of any game.
            head, answers = (Binary("-", Const(2), in_scratch("always_errs", seat)), seat), [is_last]
        case AskKind.REVEAL, (_, lying, _):
            # The driver counts them.
            head, answers = (ONE, lying), [in_scratch("candidates", place)]
        case AskKind.ORDER | AskKind.SHUFFLE, (items,):
            copy = core.OnList(core.ListOp.JOIN, (items, core.OnList(core.ListOp.MAKE, ())))
            before = [core.Assign(listed.name, copy), called(count, "count_orders", listed)]
            before += [called(subject, "seats_as_number", listed)] * (ask.kind is AskKind.ORDER)
            head = count, subject if ask.kind is AskKind.ORDER else ZERO
            after, answers = [called(order := Local(f"order {number}"), "order_at", listed, place)], [order]
        case AskKind.RACE, (passed, _, able, offers):
            optional = program.questions[ask.question].optional
            before, head = (
                [called(listed, "acts_in_race", passed, able, offers, Const(optional))],
                (Len(listed), ZERO),
            )
            act, seats = core.At(listed, place), Const(limits.PLAYERS)
            nobody = Binary("==", act, NONE)
            answers = [
                Select(nobody, NONE, Binary("%", act, seats)),
                Select(nobody, ZERO, Binary("//", act, seats)),
            ]
        case _:
            raise NotImplementedError(ask.kind)
    for at, (result, answer) in enumerate(zip(ask.results, answers, strict=False)):
        after += core.Assign(result, answer), put("answer", Const(at), Local(result))
    return *before, core.Ask((place.name,), ask.kind, ask.question, head), *after
