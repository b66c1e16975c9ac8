"""Picks the parts of a condition whose values a reader would ask for, once it has failed."""

from collections.abc import Iterator

from rulekit.model import logic
from rulekit.model.logic import Expr
from rulekit.model.types import BOX, GAME, NUMBER, PAWN, PILE, YESNO, list_of

_CONNECTING = (
    *(logic.Compare, logic.And, logic.Or, logic.Not, logic.InList, logic.InRange, logic.InPile),
    *(logic.ListOf, logic.Present),
)
_WHOLE = (logic.Comprehension, logic.Leaders, logic.Join, logic.Old)


def telling_parts(expr: Expr, depth: int = 0) -> Iterator[Expr]:
    connects = isinstance(expr, _CONNECTING)
    is_plain = isinstance(expr, logic.Literal) and (expr.type != NUMBER or not expr.span.text[0].isalpha())
    names_itself = isinstance(expr, logic.Held) and expr.type == PAWN
    if not (connects or is_plain or names_itself) and expr.type not in (PILE, BOX, GAME, list_of(YESNO)):
        yield expr
    if not isinstance(expr, _WHOLE) and depth < 3:
        for operand in expr.operands:
            yield from telling_parts(operand, depth + (not connects))
