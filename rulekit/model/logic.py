"""Checked logic: expressions and statements with every name resolved."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import Any

from attrs import frozen

from rulekit.model.types import Type
from rulekit.spans import Span

# Locals are numbered. An event's slots are 0, 1, ..., and all others start here.
FIRST_FREE_LOCAL = 100
BOX_HOLDER = -1
JOINED = "joined"


class Op(Enum):
    """Each comment gives an expression's `args`, then its `value`."""

    CONST = auto()  # ; the value
    LOCAL = auto()  # ; the local's number
    STATUS = auto()  # ; players, turn_number, round_number, current_player, next_player, winners, game_over
    LIST = auto()  # items
    RANGE = auto()  # low, high
    EACH = auto()  # element, CLAUSE...; JOINED if it was written as `+` on lists
    CLAUSE = auto()  # list, and perhaps a filter; the local that it binds
    NOT = auto()  # operand
    AND = auto()  # operands
    OR = auto()  # operands
    IF = auto()  # condition, then, otherwise
    COMPARE = auto()  # left, right; == != < <= > >=
    IN = auto()  # item, list
    IN_RANGE = auto()  # item, low, high
    IN_PILE = auto()  # card, pile
    ARITHMETIC = auto()  # left, right; + - * / mod
    NEGATE = auto()  # operand
    COLUMN = auto()  # a card, a space or a value of a kind; the column's name
    VARIABLE = auto()  # holder; the variable's index
    TOKENS = auto()  # a player or the box; the tokens' name
    HELD = auto()  # holder; (index of the first pile or pawn, how many each holder has)
    CALL = auto()  # arguments; the define's index
    BUILTIN = auto()  # arguments; the function's name
    OLD = auto()  # operand
    SOME = auto()  # an operand that must not be none


@frozen(eq=False)
class Expr:
    """`optional` says that the result may be `none`."""

    op: Op
    type: Type
    span: Span
    args: tuple["Expr", ...] = ()
    value: Any = None
    optional: bool = False

    def walk(self) -> Iterator["Expr"]:
        pending = [self]
        while pending:
            yield (expr := pending.pop())
            pending.extend(reversed(expr.args))


class Do(Enum):
    """Each comment gives a statement's `args`, then its `value`."""

    PUT = auto()  # card, pile; whether under
    PUT_ALL = auto()  # a pile or a list of cards, pile; whether under
    DRAW = auto()  # count, from, onto; whether under. May bind `local`.
    SHUFFLE = auto()  # pile
    TRANSFER = auto()  # amount, from, to; the tokens' name
    MOVE = auto()  # pawn, steps
    JUMP = auto()  # pawn, space
    PLACE = auto()  # pawn, space
    STOP = auto()
    FOLLOW = auto()  # ; the path's name
    SET = auto()  # a VARIABLE or a LOCAL, new value
    LET = auto()  # value. Binds `local`.
    ROLL = auto()  # ; the die's name. Binds `local`.
    ANNOUNCE = auto()  # slots; the event's index
    NOTHING = auto()
    GO_AGAIN = auto()
    END_TURN = auto()
    PASS_TURN = auto()  # player
    MISS_TURN = auto()  # player
    WIN = auto()  # list of players
    FINISH = auto()  # player
    IF = auto()  # condition
    FOR = auto()  # list. Binds `local`.
    WHILE = auto()  # condition
    REPEAT = auto()  # count
    CHOOSE = auto()  # player, options; (the choice's name, whether it may be declined). Binds `local`.
    RACE = auto()  # racers. Binds `local`; the body is one CHOOSE.
    EXPECT = auto()  # condition
    # The rest occur in examples only.
    STACK_PILE = auto()  # pile; for each card from the top, the set of cards that would do
    STACK_DIE = auto()  # ; (the die's name, faces)
    ANSWER = auto()  # player or nothing, then for each answer a list of options that would do; the choice
    HAPPEN = auto()  # The body is what a `when` line sets off.
    PLAY_TURN = auto()  # player
    PLAY_TURNS = auto()  # count, or nothing for the rest of the game


@frozen(eq=False)
class Stmt:
    do: Do
    span: Span
    args: tuple[Expr, ...] = ()
    value: Any = None
    local: int | None = None
    body: tuple["Stmt", ...] = ()
    orelse: tuple["Stmt", ...] = ()

    @property
    def updates(self) -> bool:
        """Whether this is `add` or `subtract`. The new value's first operand is then the target itself."""
        return self.do is Do.SET and self.args[1].op is Op.ARITHMETIC and _reads(self.args[1], self.args[0])

    @property
    def moves_all(self) -> bool:
        """Whether this gives or takes `all`. The amount's holder is then the giver itself."""
        return self.do is Do.TRANSFER and self.args[0].op is Op.TOKENS and _reads(self.args[0], self.args[1])


def _reads(expr: Expr, operand: Expr) -> bool:
    first = expr.args[0]
    return first is operand or (first.op is Op.SOME and first.args[0] is operand)


def statements_in(block: Iterable[Stmt]) -> Iterator[Stmt]:
    for statement in block:
        yield statement
        yield from statements_in(statement.body)
        yield from statements_in(statement.orelse)


def expressions_in(block: Iterable[Stmt]) -> Iterator[Expr]:
    for statement in statements_in(block):
        for argument in statement.args:
            yield from argument.walk()
