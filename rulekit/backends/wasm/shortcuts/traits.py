"""What an expression reads and how large it is, and how to put other expressions in place of its locals."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import count

from attrs import evolve, frozen

from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Builtin, Clause, Effect, Expr, Fact, LocalName, effect_of
from rulekit.model.types import CARD, YESNO, Type

# These read nothing that a game changes. The first are no slower than looking them up would be.
_PLAIN = {
    *(logic.Literal, LocalName, logic.ListOf, logic.Not, logic.And, logic.Or, logic.Conditional),
    *(logic.Compare, logic.InRange, logic.Negate, logic.ColumnOf, logic.ForSeat, logic.Held, Fact.PLAYERS),
    *(Builtin.ABS, Builtin.SEAT_NUMBER, Builtin.SPACE_NUMBER, Builtin.ROW_NUMBER, Builtin.COLUMN_NUMBER),
    *(Builtin.PAWN_OWNER, Builtin.PAWNS_OF, Builtin.NEIGHBOURS),
}
_CHECKED = {
    *(logic.Present, logic.Arithmetic, logic.InList, logic.UseDefine, Builtin.LENGTH, Builtin.DISTANCE),
    *(Builtin.FIRST, Builtin.LAST, Builtin.ITEM, Builtin.SPACE_NUMBERED, Builtin.PLAYER_IN_SEAT),
}
_LOOPING = {
    *(logic.Comprehension, logic.Leaders, logic.Range, logic.Join, Builtin.LINE, Builtin.REACHABLE),
    *(Builtin.ANY, Builtin.ALL, Builtin.SUM, Builtin.MIN, Builtin.MAX),
    *(Builtin.SORTED, Builtin.REVERSED, Builtin.DISTINCT),
}
_LOOP_EFFORT = 30
# Far above the numbers that the loader gives.
_FIRST_FRESH = 10**9


@frozen
class Traits:
    """With its defines written out. `effort` is a guess at what a table would save.

    What `has_effect` asks chance or is watched, and so is worked out just as often as without shortcuts.
    """

    free: Mapping[int, LocalName]
    is_static: bool
    has_effect: bool
    loops: bool
    size: int
    effort: int


def kind_of(expr: Expr) -> object:
    if isinstance(expr, logic.Apply):
        return expr.function
    return expr.fact if isinstance(expr, logic.Status) else type(expr)


def clauses_of(expr: Expr) -> Sequence[Clause]:
    return expr.clauses if isinstance(expr, logic.Comprehension | logic.Leaders) else ()


def all_of(tests: Sequence[Expr], near: Expr) -> Expr:
    if not tests:
        return logic.Literal(YESNO, near.span, True)
    return logic.And(YESNO, near.span, tuple(tests)) if tests[1:] else tests[0]


def conjuncts(test: Expr) -> list[Expr]:
    return (
        [each for part in test.parts for each in conjuncts(part)] if isinstance(test, logic.And) else [test]
    )


def opposite(test: Expr) -> Expr:
    return test.operand if isinstance(test, logic.Not) else logic.Not(YESNO, test.span, test)


def is_none(expr: Expr) -> Expr:
    return logic.Compare(
        YESNO, expr.span, "==", expr, logic.Literal(expr.type, expr.span, None, optional=True)
    )


def tested_for_none(test: Expr, outcome: bool) -> Expr | None:
    """What cannot be `none`, if the test has that outcome."""
    match test:
        case logic.Not():
            return tested_for_none(test.operand, not outcome)
        case logic.Compare(right=logic.Literal(value=None)) if (test.sign == "!=") == outcome:
            return test.left
    return None


class TraitFinder:
    """`order_is_fixed` says that nobody finishes, and that the turn order never reverses."""

    def __init__(self, game: Game, is_watched: Callable[[Expr], bool], *, order_is_fixed: bool) -> None:
        self._is_watched = is_watched
        self._game = game
        self._static = _PLAIN | _CHECKED | _LOOPING
        if order_is_fixed:
            self._static |= {Builtin.NEXT, Builtin.PREVIOUS}
        self._traits: dict[Expr, Traits] = {}
        self._shapes: dict[object, int] = {}
        self._keys: dict[Expr, tuple[int, tuple[LocalName, ...]]] = {}
        self._bodies: dict[Expr, Expr] = {}
        self._numbers = count(_FIRST_FRESH)

    def __getitem__(self, expr: Expr) -> Traits:
        if expr not in self._traits:
            self._traits[expr] = self._find(expr)
        return self._traits[expr]

    def _find(self, expr: Expr) -> Traits:
        kind, parts = kind_of(expr), [self[part] for part in expr.operands]
        free = {number: name for part in parts for number, name in part.free.items()}
        for clause in clauses_of(expr):
            free.pop(clause.name.number, None)
        if isinstance(expr, logic.UseDefine):
            parts.append(self[self._game.defines[expr.define].body])
        own_effort = _LOOP_EFFORT if kind in _LOOPING else kind not in _PLAIN
        has_effect = Effect.ASKS_CHANCE in effect_of(expr) or self._is_watched(expr)
        return Traits(
            {expr.number: expr} if isinstance(expr, LocalName) else free,
            kind in self._static and not has_effect and all(part.is_static for part in parts),
            has_effect or any(part.has_effect for part in parts),
            kind in _LOOPING or any(part.loops for part in parts),
            1 + sum(part.size for part in parts),
            own_effort + sum(part.effort for part in parts),
        )

    def key(self, expr: Expr) -> tuple[int, tuple[LocalName, ...]]:
        """A number shared by the expressions that differ only in their locals, and its free ones in order."""
        if expr not in self._keys:
            places: dict[int, int] = {}

            def place(name: LocalName) -> int:
                return places.setdefault(name.number, len(places))

            shape = tuple(
                (place(part), part.type, part.optional)
                if isinstance(part, LocalName)
                else (part.outline, *((place(c.name), not c.condition) for c in clauses_of(part)))
                for part in expr.walk()
            )
            free = self[expr].free
            names = tuple(free[number] for number in places if number in free)
            self._keys[expr] = self._shapes.setdefault(shape, len(self._shapes)), names
        return self._keys[expr]

    def are_same(self, one: Expr, other: Expr) -> bool:
        (shape, names), (other_shape, others) = self.key(one), self.key(other)
        return shape == other_shape and [n.number for n in names] == [n.number for n in others]

    def used_twice(self, expr: Expr) -> set[int]:
        """The defines that it uses more than once with the same arguments."""
        uses = [part for part in expr.walk() if isinstance(part, logic.UseDefine) and self[part].loops]
        seen = Counter((use.define, self.key(use)[0], *(n.number for n in self.key(use)[1])) for use in uses)
        return {key[0] for key, times in seen.items() if times > 1}

    def fresh(self, like: Expr, of: Type | None = None) -> LocalName:
        return LocalName(of or like.type, like.span, next(self._numbers), optional=like.optional)

    def body_of(self, use: logic.UseDefine) -> Expr:
        """With the arguments in place of the parameters."""
        if use not in self._bodies:
            define = self._game.defines[use.define]
            given = dict(zip(define.parameters, use.arguments, strict=True))
            self._bodies[use] = self.substituted(define.body, given)
        return self._bodies[use]

    def substituted(self, expr: Expr, given: Mapping[int, Expr]) -> Expr:
        """Its loops get new names, as what is put inside them may hold another copy of them."""
        if isinstance(expr, LocalName):
            return given.get(expr.number, expr)
        if given.keys().isdisjoint(self[expr].free):
            return expr
        renamed = {clause.name.number: self.fresh(clause.name) for clause in clauses_of(expr)}
        expr = expr.with_operands(lambda part: self.substituted(part, {**given, **renamed}))
        if isinstance(expr, logic.Comprehension | logic.Leaders):
            return evolve(expr, clauses=tuple(evolve(c, name=renamed[c.name.number]) for c in expr.clauses))
        return expr

    def replaced(self, expr: Expr, old: Expr, new: Expr) -> Expr:
        if kind_of(expr) == kind_of(old) and self.are_same(expr, old):
            return new
        if isinstance(expr, logic.Old):
            return expr
        return expr.with_operands(lambda part: self.replaced(part, old, new))

    def sides_read(self, expr: Expr) -> dict[int, set[str]] | None:
        """Of each free card. None if it does more with a card than to read the columns of a free one."""
        found: dict[int, set[str]] = {}
        others = expr.operands
        if expr.type.innermost == CARD:
            return None
        if isinstance(expr, logic.ColumnOf) and (card := _card_named(expr.row)) is not None:
            return {card: {self._game.parts.card_columns[expr.column].side}}
        if isinstance(expr, logic.UseDefine):
            define = self._game.defines[expr.define]
            if (inner := self.sides_read(define.body)) is None:
                return None
            others = [argument for argument in others if _card_named(argument) is None]
            for parameter, argument in zip(define.parameters, expr.arguments, strict=True):
                if (card := _card_named(argument)) is not None:
                    found.setdefault(card, set()).update(inner.get(parameter, ()))
        for part in others:
            if (inner := self.sides_read(part)) is None:
                return None
            for card, sides in inner.items():
                found.setdefault(card, set()).update(sides)
        return found


def _card_named(expr: Expr) -> int | None:
    name = expr.operand if isinstance(expr, logic.Present) else expr
    return name.number if isinstance(name, LocalName) and name.type == CARD else None


def with_condition(each: logic.Comprehension, test: Expr) -> logic.Comprehension:
    """The items of its last clause that also pass the test."""
    *outer, last = each.clauses
    tests = [last.condition, test] if last.condition else [test]
    return evolve(each, element=last.name, clauses=(*outer, evolve(last, condition=all_of(tests, each))))
