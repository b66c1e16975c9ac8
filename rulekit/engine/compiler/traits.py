"""What can be told about an expression without running it."""

from math import inf, prod

from rulekit.engine.sight import SIDES
from rulekit.model.game import Define, Game
from rulekit.model.logic import Expr, Op
from rulekit.model.types import CARD, PLAYER, SPACE, YESNO, Type

_MOST_REMEMBERED = 100_000
_FREE = (Op.CONST, Op.LOCAL, Op.LIST, Op.HELD, Op.VARIABLE, Op.STATUS)
_READING_STATE = (Op.STATUS, Op.IN_PILE, Op.VARIABLE, Op.TOKENS, Op.OLD)
_STATELESS_BUILTINS = {
    *("abs", "all", "any", "distinct", "first", "in_order", "item", "last", "leaders", "length"),
    *("max", "min", "reversed", "sorted", "sum", ".number", ".seat"),
}


def holds_cards(of: Type) -> bool:
    return holds_cards(of.item) if of.item else of == CARD


def is_simple(expr: Expr) -> bool:
    """It is cheap and cannot fail, so its code may run twice, or not at all."""
    return expr.op in (Op.CONST, Op.LOCAL) or (expr.op is Op.HELD and is_simple(expr.args[0]))


def is_worth_remembering(call: Expr, game: Game) -> bool:
    """Whether a define loops, and its arguments alone settle both its value and the work that it counts."""
    define = game.defines[call.value]
    cases = prod(_values_of(argument.type, game) for argument in call.args)
    if call.type.item or not call.args or cases > _MOST_REMEMBERED:
        return False
    parts = game.with_defines(define.body.walk())
    return (
        any(part.op is Op.EACH for part in parts)
        and not any(part.op in _READING_STATE for part in parts)
        and all(part.value in _STATELESS_BUILTINS for part in parts if part.op is Op.BUILTIN)
    )


def _values_of(of: Type, game: Game) -> float:
    if of.is_kind:
        return len(game.parts.kinds[of.name].values)
    sizes = {CARD: len(game.parts.cards), SPACE: len(game.parts.spaces), PLAYER: game.players[-1], YESNO: 2}
    return sizes.get(of) or inf


def sides_read(define: Define, game: Game) -> dict[int, int] | None:
    """The sides that may be read of each parameter that is a card, or None if cards are put to other uses."""
    read: dict[int, int] = {}
    for part in define.body.walk():
        for place, argument in enumerate(part.args):
            if not holds_cards(argument.type) or part.op is Op.SOME:
                continue
            card = argument.args[0] if argument.op is Op.SOME else argument
            if card.op is not Op.LOCAL or card.value not in define.parameters:
                return None
            if part.op is Op.COLUMN:
                sides = SIDES[game.parts.card_columns[part.value].side]
            elif part.op is Op.CALL and (inner := sides_read(game.defines[part.value], game)) is not None:
                sides = inner.get(game.defines[part.value].parameters[place], 0)
            else:
                return None
            read[card.value] = read.get(card.value, 0) | sides
    return read


def is_same_for_all(options: Expr, racer: int | None) -> bool:
    """Whether a race's options may be worked out once for all its racers, with no change to the work."""
    return all(part.op in _FREE and (part.op, part.value) != (Op.LOCAL, racer) for part in options.walk())
