"""Checked logic: a class for each expression and statement, with every name resolved, and their effects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, Flag, StrEnum, auto
from functools import cache
from typing import Any, Self, cast

from attrs import evolve, field, fields, frozen

from rulekit.base.spans import Span
from rulekit.model.types import Type

# Locals are numbered. An event's slots are 0, 1, ..., and all others start here.
FIRST_FREE_LOCAL = 100
# In an example's answer: whichever option comes first.
ANY_OPTION = -1


class Fact(StrEnum):
    """The built-in values that depend on the game under way."""

    PLAYERS = "players"
    WINNERS = "winners"
    CURRENT_PLAYER = "current_player"
    NEXT_PLAYER = "next_player"
    TURN_NUMBER = "turn_number"
    ROUND_NUMBER = "round_number"
    GAME_OVER = "game_over"


class Builtin(Enum):
    """The built-in functions, among them what stands after a dot and what the checker puts in."""

    ABS = auto()
    AHEAD = auto()
    ALL = auto()
    ANY = auto()
    BOTTOM = auto()
    CARDS_IN = auto()
    COLUMN_NUMBER = auto()
    DISTANCE = auto()
    DISTINCT = auto()
    FINISHED = auto()
    FIRST = auto()
    ITEM = auto()
    KNOWN = auto()
    LAST = auto()
    LENGTH = auto()
    LINE = auto()
    MAX = auto()
    MIN = auto()
    MISSING_TURN = auto()
    NEIGHBOURS = auto()
    NEXT = auto()
    PAWN_OWNER = auto()
    PAWNS_OF = auto()
    PILE_SIZE = auto()
    PLACE_OF = auto()
    PLAYER_IN_SEAT = auto()
    PREVIOUS = auto()
    RANDOM = auto()
    REACHABLE = auto()
    REVERSED = auto()
    ROUTE_DISTANCE = auto()
    ROW_NUMBER = auto()
    SEAT_NUMBER = auto()
    SITTING_OUT = auto()
    SORTED = auto()
    SPACE_NUMBER = auto()
    SPACE_NUMBERED = auto()
    SPACE_OF = auto()
    SPACES_OF = auto()
    SUM = auto()
    TOP = auto()


@cache
def _fields_holding(kind: type, *names: str) -> tuple[str, ...]:
    return tuple(found.name for found in fields(kind) if any(name in str(found.type) for name in names))


@frozen(eq=False)
class _Part:
    @property
    def operands(self) -> list[Expr]:
        """The expressions directly inside it, in the order of its fields."""
        found: list[Expr] = []
        for name in _fields_holding(cast(type, type(self)), "Expr", "Clause", "Assignable"):
            value = getattr(self, name)
            for part in value if isinstance(value, tuple) else (value,) if value else ():
                found += part.operands if isinstance(part, Clause) else (part,)
        return found

    def with_operands(self, change: Callable[[Expr], Expr]) -> Self:
        def changed(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(changed, value))
            return value.with_operands(change) if isinstance(value, Clause) else value and change(value)

        names = _fields_holding(cast(type, type(self)), "Expr", "Clause", "Assignable")
        return evolve(self, **{name: changed(getattr(self, name)) for name in names}) if names else self


# ---- Expressions


@frozen(eq=False)
class _Value(_Part):
    """`optional` says that the result may be `none`."""

    type: Type
    span: Span
    optional: bool = field(default=False, kw_only=True)

    @property
    def outline(self) -> tuple[object, ...]:
        """All that it says, apart from its place and from what its operands are."""
        skipped = ("span", *_fields_holding(cast(type, type(self)), "Expr", "Clause"))
        own = (getattr(self, found.name) for found in fields(type(self)) if found.name not in skipped)
        return type(self).__name__, len(self.operands), *own

    def walk(self) -> Iterator[Expr]:
        """Itself, and every expression inside it."""
        pending: list[Any] = [self]
        while pending:
            yield (expr := pending.pop())
            pending += reversed(expr.operands)


@frozen(eq=False)
class Literal(_Value):
    """Anything that is known on loading, such as a setting, a named space or a set of cards."""

    value: Any


@frozen(eq=False)
class LocalName(_Value):
    number: int


@frozen(eq=False)
class Status(_Value):
    fact: Fact


@frozen(eq=False)
class ListOf(_Value):
    items: tuple[Expr, ...]


@frozen(eq=False)
class Range(_Value):
    low: Expr
    high: Expr


@frozen(eq=False)
class Join(_Value):
    lists: tuple[Expr, ...]


@frozen(eq=False)
class Clause(_Part):
    """`for name in source if condition`."""

    name: LocalName
    source: Expr
    condition: Expr | None = None


@frozen(eq=False)
class Comprehension(_Value):
    element: Expr
    clauses: tuple[Clause, ...]


@frozen(eq=False)
class Leaders(_Value):
    """The items of the first clause whose score is highest."""

    score: Expr
    clauses: tuple[Clause, ...]


@frozen(eq=False)
class Not(_Value):
    operand: Expr


@frozen(eq=False)
class And(_Value):
    parts: tuple[Expr, ...]


@frozen(eq=False)
class Or(_Value):
    parts: tuple[Expr, ...]


@frozen(eq=False)
class Conditional(_Value):
    condition: Expr
    then: Expr
    otherwise: Expr


@frozen(eq=False)
class Compare(_Value):
    """`sign` is ==, !=, <, <=, > or >=."""

    sign: str
    left: Expr
    right: Expr


@frozen(eq=False)
class InList(_Value):
    item: Expr
    items: Expr


@frozen(eq=False)
class InRange(_Value):
    item: Expr
    low: Expr
    high: Expr


@frozen(eq=False)
class InPile(_Value):
    card: Expr
    pile: Expr


@frozen(eq=False)
class Arithmetic(_Value):
    """`sign` is +, -, *, / or mod."""

    sign: str
    left: Expr
    right: Expr


@frozen(eq=False)
class Negate(_Value):
    operand: Expr


@frozen(eq=False)
class ColumnOf(_Value):
    """`row` is a card, a space or a value of a kind."""

    row: Expr
    column: str


@frozen(eq=False)
class StateOf(_Value):
    """`variable` is an index into the game's variables. State `for each` needs a `key`."""

    holder: Expr
    variable: int
    key: Expr | None = None


@frozen(eq=False)
class FaceOf(_Value):
    """What a die in a pile shows. Of a plain card, it is the column of that name."""

    card: Expr
    column: str


@frozen(eq=False)
class ForSeat(_Value):
    """A route or a setting, which has a value for each seat."""

    holder: Expr
    name: str
    values: tuple[Any, ...]


@frozen(eq=False)
class TokensOf(_Value):
    holder: Expr
    tokens: str


@frozen(eq=False)
class Held(_Value):
    """A holder's pile or first pawn. Each holder has `each` of them, and the first holder's is `first`."""

    holder: Expr
    first: int
    each: int


@frozen(eq=False)
class UseDefine(_Value):
    """`define` is an index into the game's defines."""

    define: int
    arguments: tuple[Expr, ...]


@frozen(eq=False)
class Apply(_Value):
    function: Builtin
    arguments: tuple[Expr, ...]


@frozen(eq=False)
class Old(_Value):
    operand: Expr


@frozen(eq=False)
class Present(_Value):
    """Its operand, which is a fault if it is `none`."""

    operand: Expr


Expr = (
    (Literal | LocalName | Status | ListOf | Range | Join | Comprehension | Leaders)
    | (Not | And | Or | Conditional | Compare | InList | InRange | InPile | Arithmetic | Negate)
    | (ColumnOf | FaceOf | ForSeat | StateOf | TokensOf | Held | UseDefine | Apply | Old | Present)
)
Assignable = StateOf | LocalName
# What follows a holder and a dot.
Member = StateOf | ForSeat | TokensOf | Held


def argument_of(function: Builtin, expr: Expr) -> Expr | None:
    """The first argument, if the expression applies that function."""
    return expr.arguments[0] if isinstance(expr, Apply) and expr.function is function else None


def is_local(expr: Expr, number: int) -> bool:
    return isinstance(expr, LocalName) and expr.number == number


# ---- Statements. A field called `local` is the number of the name that the statement binds.


@frozen(eq=False)
class _Action(_Part):
    span: Span

    @property
    def blocks(self) -> dict[str, Block]:
        """The blocks directly inside it, by the name of their field."""
        return {name: getattr(self, name) for name in _fields_holding(cast(type, type(self)), "Block")}

    def with_blocks(self, change: Callable[[Block], Block]) -> Self:
        changed: dict[str, Any] = {name: change(block) for name, block in self.blocks.items()}
        return evolve(self, **changed)


@frozen(eq=False)
class Put(_Action):
    card: Expr
    target: Expr
    under: bool


@frozen(eq=False)
class PutAll(_Action):
    """`cards` is a pile or a list."""

    cards: Expr
    target: Expr
    under: bool


@frozen(eq=False)
class Draw(_Action):
    count: Expr
    source: Expr
    target: Expr
    under: bool
    local: int | None = None


@frozen(eq=False)
class Shuffle(_Action):
    pile: Expr


@frozen(eq=False)
class Transfer(_Action):
    """Without an `amount`, all that the giver has."""

    amount: Expr | None
    giver: Expr
    taker: Expr
    tokens: str


@frozen(eq=False)
class Move(_Action):
    pawn: Expr
    steps: Expr


@frozen(eq=False)
class Jump(_Action):
    pawn: Expr
    space: Expr


@frozen(eq=False)
class Place(_Action):
    pawn: Expr
    space: Expr


@frozen(eq=False)
class Swap(_Action):
    pawn: Expr
    other: Expr


@frozen(eq=False)
class AsUsual(_Action):
    pass


@frozen(eq=False)
class Stop(_Action):
    pass


@frozen(eq=False)
class Follow(_Action):
    path: str


@frozen(eq=False)
class SetTo(_Action):
    target: Assignable
    value: Expr


@frozen(eq=False)
class AddTo(_Action):
    """`sign` is + for `add` and - for `subtract`."""

    target: Assignable
    amount: Expr
    sign: str


@frozen(eq=False)
class Let(_Action):
    value: Expr
    local: int


@frozen(eq=False)
class Roll(_Action):
    die: str
    local: int


@frozen(eq=False)
class RollDice(_Action):
    dice: Expr


@frozen(eq=False)
class Sees(_Action):
    """`shown` is a list of cards, or secret state."""

    viewers: Expr
    shown: Expr


@frozen(eq=False)
class Announce(_Action):
    """`event` is an index into the game's events."""

    event: int
    slots: tuple[Expr, ...]


@frozen(eq=False)
class Nothing(_Action):
    pass


@frozen(eq=False)
class GoAgain(_Action):
    pass


@frozen(eq=False)
class EndTurn(_Action):
    pass


@frozen(eq=False)
class PassTurn(_Action):
    player: Expr


@frozen(eq=False)
class MissTurn(_Action):
    player: Expr


@frozen(eq=False)
class MissNoTurn(_Action):
    player: Expr


@frozen(eq=False)
class SitOut(_Action):
    player: Expr


@frozen(eq=False)
class SitIn(_Action):
    player: Expr


@frozen(eq=False)
class ReverseOrder(_Action):
    pass


@frozen(eq=False)
class EverybodyReturns(_Action):
    pass


@frozen(eq=False)
class Win(_Action):
    players: Expr


@frozen(eq=False)
class Finish(_Action):
    player: Expr


@frozen(eq=False)
class IfElse(_Action):
    condition: Expr
    body: Block
    orelse: Block


@frozen(eq=False)
class ForEach(_Action):
    items: Expr
    local: int
    body: Block


@frozen(eq=False)
class WhileLoop(_Action):
    condition: Expr
    body: Block


@frozen(eq=False)
class Repeat(_Action):
    count: Expr
    body: Block


@frozen(eq=False)
class Choose(_Action):
    """`optional` says that the player may decline. A yes or no has no `local`.

    Its one option is `yes`, and it has none where its `if` does not hold.
    A choice of several has one or two `counts`. Its `local` is the list, which must meet `condition`.
    """

    player: Expr
    options: Expr
    choice: str
    optional: bool
    local: int | None
    body: Block
    orelse: Block
    counts: tuple[Expr, ...] = ()
    condition: Expr | None = None
    secret: bool = False


@frozen(eq=False)
class RaceFor(_Action):
    """`body` is one Choose, whose player is the racer. `until` is tested before each try."""

    racers: Expr
    local: int
    body: Block
    until: Expr | None = None


@frozen(eq=False)
class Expect(_Action):
    condition: Expr


# ---- Statements of examples only


@frozen(eq=False)
class StackPile(_Action):
    """`cards` has, for each place from the top, the cards that would do."""

    pile: Expr
    cards: tuple[tuple[int, ...], ...]


@frozen(eq=False)
class StackDie(_Action):
    die: str
    faces: tuple[int, ...]


@frozen(eq=False)
class GiveAnswers(_Action):
    """Each answer is a list of the options that would do, or ANY_OPTION. With no `player`, all decline."""

    player: Expr | None
    answers: tuple[Expr, ...]
    choice: str


@frozen(eq=False)
class Happen(_Action):
    """A `when` line. `body` is what it sets off."""

    body: Block


@frozen(eq=False)
class PlayTurn(_Action):
    player: Expr


@frozen(eq=False)
class PlayTurns(_Action):
    """Without a `count`, the rest of the game."""

    count: Expr | None


Stmt = (
    (Put | PutAll | Draw | Shuffle | Transfer | Move | Jump | Place | Swap | Stop | Follow)
    | (SetTo | AddTo | Let | Roll | RollDice | Sees | Announce | AsUsual | Nothing)
    | (GoAgain | EndTurn | PassTurn | MissTurn | MissNoTurn | ReverseOrder | EverybodyReturns | Win | Finish)
    | (IfElse | ForEach | WhileLoop | Repeat | Choose | RaceFor | SitOut | SitIn | Expect)
    | (StackPile | StackDie | GiveAnswers | Happen | PlayTurn | PlayTurns)
)
Block = tuple[Stmt, ...]


def statements_in(block: Iterable[Stmt]) -> Iterator[Stmt]:
    for statement in block:
        yield statement
        for inner in statement.blocks.values():
            yield from statements_in(inner)


def expressions_in(block: Iterable[Stmt]) -> Iterator[Expr]:
    for statement in statements_in(block):
        for operand in statement.operands:
            yield from operand.walk()


# ---- Effects


class Effect(Flag):
    """What a node may do by itself, apart from its operands, its blocks and the defines that it uses.

    Only what some analysis asks about has a flag, so NONE does not mean that a node does nothing.
    """

    NONE = 0
    READS_CARDS = auto()  # which card lies where
    WRITES_CARDS = auto()
    WRITES_PAWNS = auto()
    WRITES_ROUTE = auto()  # of the walk under way
    RAISES_WALK = auto()  # leaves, enters and overshoots
    RAISES_LANDING = auto()
    RAISES_RUNS_OUT = auto()
    RAISES_NAMED = auto()
    ASKS_CHANCE = auto()
    ASKS_PLAYER = auto()

    RAISES = RAISES_WALK | RAISES_LANDING | RAISES_RUNS_OUT | RAISES_NAMED


EFFECTS: tuple[tuple[Effect, tuple[object, ...]], ...] = (
    (Effect.NONE, (Literal, LocalName, ListOf, Range, Comprehension, Leaders, Not, And, Or, Conditional)),
    (Effect.NONE, (Compare, InList, InRange, Negate, ColumnOf, Held, UseDefine)),
    (Effect.NONE, (Builtin.ABS, Builtin.ALL, Builtin.ANY, Builtin.DISTINCT, Builtin.FIRST, Builtin.ITEM)),
    (Effect.NONE, (Builtin.LAST, Builtin.LENGTH, Builtin.MAX, Builtin.MIN, Builtin.REVERSED, Builtin.SORTED)),
    (Effect.NONE, (Builtin.PAWN_OWNER, Builtin.PAWNS_OF, Builtin.SEAT_NUMBER, Builtin.SPACE_NUMBER)),
    (Effect.NONE, (ForSeat, Builtin.COLUMN_NUMBER, Builtin.ROW_NUMBER)),
    (Effect.NONE, (Join, Arithmetic, Present, FaceOf, StateOf, TokensOf, Old, Builtin.SUM, Builtin.LINE)),
    (Effect.NONE, (Builtin.AHEAD, Builtin.DISTANCE, Builtin.ROUTE_DISTANCE, Builtin.PILE_SIZE)),
    (Effect.NONE, (Builtin.PLAYER_IN_SEAT, Builtin.SPACE_NUMBERED, Builtin.SPACE_OF, Builtin.SPACES_OF)),
    (Effect.NONE, (Builtin.FINISHED, Builtin.PLACE_OF, Builtin.MISSING_TURN, Builtin.SITTING_OUT)),
    (Effect.NONE, (Builtin.NEIGHBOURS, Builtin.REACHABLE, Builtin.NEXT, Builtin.PREVIOUS, *Fact)),
    (Effect.NONE, (Let, Nothing, IfElse, ForEach, WhileLoop, Repeat, Expect, StackDie, GiveAnswers, Happen)),
    (Effect.NONE, (Transfer, SetTo, AddTo, Sees, Win, GoAgain, EndTurn, PassTurn, MissTurn, Finish)),
    (Effect.NONE, (MissNoTurn, ReverseOrder, EverybodyReturns, SitOut, SitIn, AsUsual)),
    (Effect.READS_CARDS, (InPile, Builtin.TOP, Builtin.BOTTOM, Builtin.CARDS_IN, Builtin.KNOWN)),
    (Effect.WRITES_CARDS, (Put, PutAll, StackPile)),
    (Effect.WRITES_CARDS | Effect.ASKS_CHANCE, (Shuffle, RollDice)),
    (Effect.WRITES_CARDS | Effect.READS_CARDS | Effect.RAISES_RUNS_OUT, (Draw,)),
    (Effect.WRITES_PAWNS | Effect.RAISES_WALK | Effect.RAISES_LANDING, (Move,)),
    (Effect.WRITES_PAWNS | Effect.RAISES_LANDING, (Jump,)),
    (Effect.WRITES_PAWNS, (Place, Swap)),
    (Effect.WRITES_ROUTE, (Stop, Follow)),
    (Effect.RAISES_NAMED, (Announce, PlayTurn, PlayTurns)),
    (Effect.ASKS_CHANCE, (Roll, Builtin.RANDOM)),
    (Effect.ASKS_PLAYER, (Choose, RaceFor)),
)
_EFFECT_OF = {kind: effect for effect, kinds in EFFECTS for kind in kinds}


def effect_of(node: Expr | Stmt) -> Effect:
    kind = node.function if isinstance(node, Apply) else node.fact if isinstance(node, Status) else type(node)
    return _EFFECT_OF[kind]


def any_has(effect: Effect, nodes: Iterable[Expr | Stmt]) -> bool:
    """Whether any of the nodes has any of those effects."""
    return any(effect_of(node) & effect for node in nodes)
