"""The core language.

A value is a whole number of 64 bits, `none`, or a list of values. Yes and no are 1 and 0. An expression
neither fails nor asks: the code before it has made sure of each index, divisor and size. A list is changed
only while it is being built, or where it lies in an array.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from operator import attrgetter
from typing import Any, assert_never

from attrs import frozen

Value = int | None | tuple["Value", ...]


class ListOp(StrEnum):
    MAKE = "list"  # of its operands
    RANGE = "range"  # from the first operand up to, but not including, the second
    JOIN = "join"
    REVERSED = "reversed"
    SORTED = "sorted"
    DISTINCT = "distinct"  # keeps the first of equal items
    EQUAL = "equal"
    CONTAINS = "contains"  # list, item
    INDEX = "index"  # list, an item that is in it


class EditOp(StrEnum):
    APPEND = "append"
    POP = "pop"  # drops the last item
    REMOVE = "remove"  # an item that is in the list
    SET = "set"  # index, item


class AskKind(StrEnum):
    """Each comment gives the arguments, and after the arrow the answers.

    In a race, one list of options stands for that of each racer. A seeded program asks only SHUFFLE, and
    what the bots ask: BELOW, MISJUDGES and ORDER.
    """

    SHUFFLE = "shuffle"  # a pile's cards, to reorder in place -> whether each is still to be revealed
    REVEAL = "reveal"  # pile, the card lying there, the pile it goes to -> the card, or none for not yet
    CHANCE = "chance"  # options -> an index
    PICK = "pick"  # seat, options -> an index, or none
    RACE = "race"  # a list for the host's notes, racers, those with options, theirs -> seat or none, index
    BELOW = "below"  # a number above 0 -> any number from 0 that is less
    MISJUDGES = "misjudges"  # a seat -> whether its bot errs this time
    ORDER = "order"  # different seats -> the same, fastest first
    STAGE = "stage"  # the operands of an example's statement -> nothing


@frozen
class Const:
    value: Value


@frozen
class Local:
    name: str


@frozen
class Load:
    array: str
    index: Term


@frozen
class Copy:
    """All of an array as it is now, as a list."""

    array: str


@frozen
class Unary:
    """`sign` is not, - or abs."""

    sign: str
    operand: Term


@frozen
class Binary:
    """`sign` is +, -, *, //, %, ==, !=, <, <=, > or >=, on numbers. Division rounds down."""

    sign: str
    left: Term
    right: Term


@frozen
class Logic:
    """`sign` is `and` or `or`. It reads its operands only as far as it must."""

    sign: str
    operands: tuple[Term, ...]


@frozen
class Select:
    """Reads only the side that it picks."""

    test: Term
    then: Term
    otherwise: Term


@frozen
class Len:
    items: Term


@frozen
class At:
    items: Term
    index: Term


@frozen
class OnList:
    """For the operations that compare items, `depth` says how many levels of lists those are."""

    op: ListOp
    operands: tuple[Term, ...]
    depth: int = 0


Term = Const | Local | Load | Copy | Unary | Binary | Logic | Select | Len | At | OnList


@frozen
class Assign:
    local: str
    value: Term


@frozen
class Store:
    """A list is copied into the array."""

    array: str
    index: Term
    value: Term


@frozen
class Mutate:
    op: EditOp
    items: Term
    arguments: tuple[Term, ...] = ()


@frozen
class If:
    test: Term
    then: Body
    otherwise: Body = ()


@frozen
class For:
    """Its body does not change how long the list is."""

    local: str
    items: Term
    body: Body


@frozen
class While:
    test: Term
    body: Body


@frozen
class Break:
    pass


@frozen
class Call:
    result: str | None
    function: str
    arguments: tuple[Term, ...]


@frozen
class Return:
    value: Term | None = None


@frozen
class Fault:
    """`site` is an index into the program's sites, and `code` is put into words by `engine/faults.py`."""

    site: Term
    code: str
    arguments: tuple[Term, ...] = ()


@frozen
class Halt:
    """Leaves every function under way, as the game is over."""


@frozen
class Try:
    """Catches a Fault, which the local `fault` then stands for. With no such local, it catches a Halt."""

    body: Body
    fault: str | None
    handler: Body


@frozen
class Ask:
    """`question` is an index into the program's questions."""

    results: tuple[str, ...]
    kind: AskKind
    question: int
    arguments: tuple[Term, ...]


@frozen
class Emit:
    """Tells the host. Play is the same whether or not it listens."""

    kind: str
    arguments: tuple[Term, ...] = ()


Command = Assign | Store | Mutate | If | For | While | Break | Call | Return | Fault | Halt | Try | Ask | Emit
Body = tuple[Command, ...]
NESTING = frozenset({If, For, While, Try})


@frozen
class Function:
    name: str
    parameters: tuple[str, ...]
    body: Body


NONE, NO, YES, ZERO, ONE = Const(None), Const(False), Const(True), Const(0), Const(1)


def scalar(array: str) -> Load:
    return Load(array, ZERO)


def negation(test: Term) -> Term:
    return Unary("not", test)


def last_of(items: Term) -> Term:
    return At(items, Binary("-", Len(items), ONE))


# A table, as every pass looks here at every node, and `match` tries its cases one by one.
INNER_TERMS: dict[type, Callable[[Any], tuple[Term, ...]]] = {
    **dict.fromkeys((Const, Local, Copy, Break, Halt, Try), lambda _: ()),
    **dict.fromkeys((If, While), lambda node: (node.test,)),
    **dict.fromkeys((Len, For), lambda node: (node.items,)),
    **dict.fromkeys((Assign, Return), lambda node: (node.value,) if node.value else ()),
    **dict.fromkeys((Logic, OnList), attrgetter("operands")),
    **dict.fromkeys((Call, Ask, Emit), attrgetter("arguments")),
    Load: lambda node: (node.index,),
    Unary: lambda node: (node.operand,),
    Binary: attrgetter("left", "right"),
    Select: attrgetter("test", "then", "otherwise"),
    At: attrgetter("items", "index"),
    Store: attrgetter("index", "value"),
    Mutate: lambda node: (node.items, *node.arguments),
    Fault: lambda node: (node.site, *node.arguments),
}


def inner_terms(node: Term | Command) -> tuple[Term, ...]:
    """The terms directly inside a node."""
    return INNER_TERMS[type(node)](node)


def inner_bodies(command: Command) -> tuple[Body, ...]:
    if type(command) is If:
        return command.then, command.otherwise
    if type(command) is Try:
        return command.body, command.handler
    return (command.body,) if type(command) is For or type(command) is While else ()


def assigned_by(command: Command) -> tuple[str, ...]:
    """The locals that the command itself gives a value."""
    if type(command) is Assign or type(command) is For:
        return (command.local,)
    if type(command) is Ask:
        return command.results
    name = command.result if type(command) is Call else command.fault if type(command) is Try else None
    return (name,) if name else ()


def commands_in(body: Iterable[Command]) -> Iterator[Command]:
    pending = [*body][::-1]
    while pending:
        yield (command := pending.pop())
        if type(command) in NESTING:
            for inner in reversed(inner_bodies(command)):
                pending += reversed(inner)


def terms_in(nodes: Iterable[Term | Command]) -> list[Term]:
    """Every term inside the nodes, but not inside their bodies."""
    terms: list[Term] = []
    for node in nodes:
        terms += INNER_TERMS[type(node)](node)
    for term in terms:
        if type(term) is not Const and type(term) is not Local:
            terms += INNER_TERMS[type(term)](term)
    return terms


def map_term(term: Term, change: Callable[[Term], Term]) -> Term:
    """Changes every part, the innermost first."""
    match term:
        case Const() | Local() | Copy():
            pass
        case Load():
            term = Load(term.array, map_term(term.index, change))
        case Binary():
            term = Binary(term.sign, map_term(term.left, change), map_term(term.right, change))
        case Unary():
            term = Unary(term.sign, map_term(term.operand, change))
        case Logic():
            term = Logic(term.sign, tuple([map_term(part, change) for part in term.operands]))
        case Select():
            term = Select(*[map_term(part, change) for part in inner_terms(term)])
        case Len():
            term = Len(map_term(term.items, change))
        case At():
            term = At(map_term(term.items, change), map_term(term.index, change))
        case OnList():
            term = OnList(term.op, tuple([map_term(part, change) for part in term.operands]), term.depth)
        case _:
            assert_never(term)
    return change(term)


def map_command(
    command: Command,
    term: Callable[[Term], Term],
    body: Callable[[Body], Body],
    local: Callable[[str], str] = str,
) -> Command:
    """The command with its own terms, its bodies and the locals that it assigns changed."""
    match command:
        case Assign():
            return Assign(local(command.local), term(command.value))
        case If():
            return If(term(command.test), body(command.then), body(command.otherwise))
        case Store():
            return Store(command.array, term(command.index), term(command.value))
        case Call():
            result = command.result and local(command.result)
            return Call(result, command.function, tuple(map(term, command.arguments)))
        case Fault():
            return Fault(term(command.site), command.code, tuple(map(term, command.arguments)))
        case Return():
            return Return(command.value and term(command.value))
        case Mutate():
            return Mutate(command.op, term(command.items), tuple(map(term, command.arguments)))
        case For():
            return For(local(command.local), term(command.items), body(command.body))
        case While():
            return While(term(command.test), body(command.body))
        case Try():
            return Try(body(command.body), command.fault and local(command.fault), body(command.handler))
        case Ask():
            results = tuple(map(local, command.results))
            return Ask(results, command.kind, command.question, tuple(map(term, command.arguments)))
        case Emit():
            return Emit(command.kind, tuple(map(term, command.arguments)))
        case Break() | Halt():
            return command
        case _:
            assert_never(command)
