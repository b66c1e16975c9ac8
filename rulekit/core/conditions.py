"""The conditions of a game's rules and laws, taken apart and numbered, so that a search can watch each."""

from collections.abc import Iterable

from attrs import evolve, frozen

from rulekit.base.spans import Span
from rulekit.model import logic
from rulekit.model.builtin_events import MOVEMENT, SPACE_SLOT
from rulekit.model.game import Game, Reaction
from rulekit.model.logic import Builtin, Expr, is_local, statements_in
from rulekit.model.types import NUMBER, SPACE, YESNO

# What the two values of an Emit "condition" are. A NESTED one has none, and is also told as it begins.
FLAT, NUMBERS, LISTS, AMONG, NESTED = range(5)


@frozen
class Condition:
    """`role` is rule, law or sometimes, or names a test that nobody wrote: divisor, that a divisor is 0, and
    cap, that the first number of a `min` or `max` of two is the smaller, and right after it the greater.

    `owner` is the first rule or law to use it. `span` takes in any `not` before it, which makes it `negated`.
    It `is_part` of an `and` or an `or`, or decides an `if` inside an expression.
    One that `is_trigger` says when a rule is due, and may never be seen to fail.
    `inner` has the numbers of the conditions within a NESTED one.
    """

    role: str
    owner: str
    span: Span
    negated: bool = False
    is_part: bool = False
    is_trigger: bool = False
    measure: int = FLAT
    inner: frozenset[int] = frozenset()


class Conditions:
    """Numbered alike in every mode. A define has one set for the rules that use it, and one for the laws."""

    def __init__(self, game: Game) -> None:
        self.all: list[Condition] = []
        self._game = game
        self._numbers: dict[tuple[int, bool], int] = {}
        self._in_defines: dict[tuple[int, bool], frozenset[int]] = {}
        for rule, reaction in game.reactions():
            self._reaction(reaction, Condition("rule", rule.name, rule.span))
        for law in game.laws:
            for reaction in law.reactions:
                self._reaction(reaction, Condition("law", law.name, law.span))
            self._each(law.always, Condition("law", law.name, law.span))
        for law in game.laws:
            self._each(law.sometimes, Condition("sometimes", law.name, law.span))

    def number_of(self, expr: Expr, *, in_rule: bool) -> int | None:
        return self._numbers.get((id(expr), in_rule))

    def _reaction(self, reaction: Reaction, owner: Condition) -> None:
        self._each([reaction.guard] if reaction.guard else [], owner)
        moves = self._game.events[reaction.event].builtin in MOVEMENT
        for part in reaction.guard.walk() if reaction.guard else ():
            number = self.number_of(part, in_rule=owner.role == "rule")
            is_constant = isinstance(part, logic.Compare) and part.right.span == part.span
            picks_spaces = moves and any(is_local(inner, SPACE_SLOT) for inner in part.walk())
            if number is not None and (is_constant or picks_spaces):
                for each in (number, *self.all[number].inner):
                    self.all[each] = evolve(self.all[each], is_trigger=True)
        for statement in statements_in(reaction.body):
            # What is set or shown is a place, and not a value.
            place = getattr(statement, "shown" if isinstance(statement, logic.Sees) else "target", None)
            for operand in statement.operands:
                self._each(operand.operands if operand is place else [operand], owner)

    def _each(self, exprs: Iterable[Expr], owner: Condition, *, is_part: bool = False) -> frozenset[int]:
        return frozenset().union(*(self._within(expr, owner, is_part) for expr in exprs))

    def _within(self, written: Expr, owner: Condition, is_part: bool) -> frozenset[int]:
        expr, negated, in_rule = written, False, owner.role == "rule"
        while isinstance(expr, logic.Not):
            expr, negated = expr.operand, not negated
        match expr:
            case logic.Literal() | logic.Old():
                return frozenset()
            case logic.And() | logic.Or():
                return self._each(expr.parts, owner, is_part=True)
            case logic.Conditional():
                sides = self._each([expr.then, expr.otherwise], owner)
                return sides | self._within(expr.condition, owner, True)
        inner = self._each(expr.operands, owner)
        if isinstance(expr, logic.UseDefine):
            if (key := (expr.define, in_rule)) not in self._in_defines:
                self._in_defines[key] = self._each([self._game.defines[expr.define].body], owner)
            inner |= self._in_defines[key]
        if isinstance(expr, logic.Arithmetic) and expr.sign in ("/", "mod") and _is_divisor(expr.right):
            inner |= {
                self._add(expr.right, in_rule, Condition("divisor", owner.owner, expr.span, measure=NUMBERS))
            }
        if in_rule and (pair := _capped_pair(expr)):
            cap = Condition("cap", owner.owner, expr.span, measure=NUMBERS)
            inner |= {self._add(key, in_rule, cap) for key in (pair, pair.items)}
        if expr.type != YESNO:
            return inner
        measure = _measure(expr, has_inner=bool(inner))
        found = evolve(
            owner, span=written.span, negated=negated, is_part=is_part, measure=measure, inner=inner
        )
        return inner | {self._add(expr, in_rule, found)}

    def _add(self, key: object, in_rule: bool, condition: Condition) -> int:
        number = self._numbers.setdefault((id(key), in_rule), len(self.all))
        if number == len(self.all):
            self.all.append(condition)
        return number


def _is_divisor(expr: Expr) -> bool:
    return expr.type == NUMBER and not isinstance(expr, logic.Literal)


def _capped_pair(expr: Expr) -> logic.ListOf | None:
    match expr:
        case logic.Apply(function=Builtin.MIN | Builtin.MAX, arguments=[logic.ListOf(items=[a, b]) as pair]):
            return pair if a.type == b.type == NUMBER and not (a.optional or b.optional) else None
    return None


def _measure(expr: Expr, *, has_inner: bool) -> int:
    match expr:
        case logic.Compare(left=side) | logic.InRange(item=side) if side.type in (NUMBER, SPACE):
            return NUMBERS
        case logic.Compare(left=side) if side.type.item and not side.type.item.item:
            return FLAT if side.optional or expr.right.optional else LISTS
        case logic.InList(item=side, items=logic.Literal(value=items)) if side.type in (NUMBER, SPACE):
            return FLAT if side.optional else NUMBERS if isinstance(items, range) else AMONG
        case logic.UseDefine() | logic.Apply(function=Builtin.ANY | Builtin.ALL) if has_inner:
            return NESTED
    return FLAT
