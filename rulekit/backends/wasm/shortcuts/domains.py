"""The few values that something can have, and how they become an index."""

from collections.abc import Iterable

from attrs import frozen

from rulekit.core.nodes import NONE, Binary, Const, Select, Term, Value
from rulekit.core.state import bounds_of
from rulekit.model.game import Game
from rulekit.model.types import CARD, PAWN, PILE, PLAYER, SPACE, YESNO, Type

_WIDEST = 4_096


@frozen(cache_hash=True)
class Domain:
    """The `values` lie in the `span`, or are `none`, whose place is behind it."""

    span: range
    values: tuple[int | None, ...]

    @property
    def size(self) -> int:
        return len(self.span) + (None in self.values)

    def place(self, value: Value) -> int:
        return value - self.span.start if isinstance(value, int) else len(self.span)

    def index(self, value: Term) -> Term:
        place = Binary("-", value, Const(self.span.start))
        if None in self.values:
            return Select(Binary("==", value, NONE), Const(len(self.span)), place)
        return place


def domain_of_type(game: Game, players: int, of: Type, *, optional: bool = False) -> Domain | None:
    if of == SPACE:
        values = sorted(game.parts.spaces)
    elif of.is_kind or of in (YESNO, PLAYER, CARD, PILE, PAWN):
        values = [*(range(players) if of == PLAYER else bounds_of(game, of))]
    else:
        return None
    return domain_of_values([*values, *[None] * optional])


def domain_of_values(values: Iterable[Value], within: Domain | None = None) -> Domain | None:
    """With the span of `within`, if that is given."""
    distinct = set(values)
    numbers = sorted(int(value) for value in distinct if isinstance(value, int))
    if not numbers or len(numbers) + (None in distinct) < len(distinct) or numbers[-1] - numbers[0] > _WIDEST:
        return None
    span = within.span if within else range(numbers[0], numbers[-1] + 1)
    is_inside = numbers[0] in span and numbers[-1] in span
    return Domain(span, (*numbers, *[None] * (None in distinct))) if is_inside else None
