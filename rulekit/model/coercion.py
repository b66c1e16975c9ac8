"""Fits a checked expression to the type that its place needs, or says why it does not fit."""

from typing import NoReturn

from attrs import evolve

from rulekit.diagnostics import Code
from rulekit.model.logic import Expr, Op
from rulekit.model.names import Names
from rulekit.model.types import CARD, NONE, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type, list_of

_HINTS = {
    (NUMBER, YESNO): "Compare it with something, as in `{} > 0`.",
    (SPACE, NUMBER): "Spaces have no order. Use `{}.number`, `distance(a, b)` or `in 3 to 9`.",
    (PAWN, NUMBER): "For the number of the space that it is on, write `{}.number`.",
    (PLAYER, NUMBER): "For the number of the seat, write `{}.seat`.",
    (NUMBER, PLAYER): "For the player in that seat, write `seat({})`.",
    (PLAYER, PAWN): "For that player's pawn, write `{}.pawn`.",
    (PLAYER, PILE): "Name one of that player's piles, as in `{}.hand`.",
    (PILE, list_of(NUMBER)): "Say which column, as in `card.value for card in {}`.",
    (PILE, NUMBER): "For the number of cards in it, write `size({})`.",
    (PILE, CARD): "For its top card write `top({})`, and to move all its cards, `put all`.",
    (PILE, YESNO): "Ask about its size, as in `size({}) > 0`.",
    (list_of(YESNO), YESNO): "Use `any(...)` or `all(...)`.",
    (list_of(CARD), PILE): "Cards lie in piles: declare one with `pile`, and `put all {} on` it.",
}


def builtin(name: str, result: Type, *args: Expr, optional: bool = False) -> Expr:
    return Expr(Op.BUILTIN, result, args[0].span, args, name, optional)


def present(expr: Expr) -> Expr:
    return Expr(Op.SOME, expr.type, expr.span, (expr,)) if expr.optional else expr


def fit(names: Names, expr: Expr, wanted: Type, *, may_be_none: bool = False) -> Expr:
    fitted = try_fit(names, expr, wanted)
    if fitted is None or (expr.type == NONE and not may_be_none):
        mismatch(names, expr, str(wanted), _hint(names, expr.type, wanted))
    return fitted if may_be_none else present(fitted)


def _hint(names: Names, found: Type, wanted: Type) -> str:
    if known := _HINTS.get((found, wanted)):
        return known
    if found.is_kind and wanted == NUMBER:
        columns = (column.name for column in names.parts.columns_of(found).values() if column.type == NUMBER)
        return f"Write `{{}}.{next(columns, 'number')}`."
    if found.is_kind and wanted == CARD:
        return f"Ask about a card's column, as in `card.{found.name} is {{}}`."
    return "Go through it with `for`, or take `first({})`." if found.item == wanted else ""


def mismatch(names: Names, expr: Expr, wanted: str, hint: str = "") -> NoReturn:
    text = expr.span.headline[:60]
    title = f"`{text}` is {expr.type}, but {wanted} is needed here."
    if expr.op in (Op.IF, Op.ARITHMETIC) and not text.startswith("("):
        hint = hint.replace("{}.", "({}).")
    names.mistakes.reject(Code.WRONG_TYPE, title, expr.span, hint.replace("{}", text))


def try_fit(names: Names, expr: Expr, wanted: Type) -> Expr | None:
    if expr.type == wanted:
        return expr
    if expr.type == NONE and wanted != YESNO and not wanted.item:
        return evolve(expr, type=wanted)
    if expr.type == PAWN and wanted == SPACE:
        return builtin("position", SPACE, present(expr))
    if expr.type == PILE and wanted == list_of(CARD):
        return builtin("cards_in", wanted, present(expr))
    if expr.type == NUMBER and wanted == SPACE:
        if expr.op is not Op.CONST:
            return builtin("space_numbered", SPACE, present(expr))
        if expr.value not in names.parts.spaces:
            names.mistakes.reject(Code.BAD_VALUE, f"There is no space {expr.value}.", expr.span)
        return evolve(expr, type=SPACE)
    if expr.type == NUMBER and wanted.is_kind and expr.op is Op.CONST:
        index = names.kind_values[wanted.name].get(str(expr.value))
        return None if index is None else evolve(expr, type=wanted, value=index)
    if wanted.item and expr.op is Op.LIST:
        items = [try_fit(names, item, wanted.item) for item in expr.args]
        if all(items):
            return evolve(expr, type=wanted, args=tuple(item for item in items if item))
    if wanted.item and wanted.item.is_kind and expr.op is Op.RANGE:
        ends = [try_fit(names, end, wanted.item) for end in expr.args]
        if all(ends):
            return evolve(expr, type=wanted, args=tuple(end for end in ends if end))
    if expr.type == list_of(PAWN) and wanted == list_of(SPACE):
        return builtin("positions", wanted, expr)
    return None


def as_list(names: Names, expr: Expr) -> tuple[Expr, Type]:
    """The expression as a list, and the type of its items."""
    if expr.type == PILE:
        expr = fit(names, expr, list_of(CARD))
    if expr.type.item is None:
        mismatch(names, expr, "a list or a pile")
    return expr, expr.type.item


def common_type(names: Names, exprs: list[Expr]) -> list[Expr]:
    """Fits all to one type, trying the most telling first: a space says more than a number or a pawn."""
    vague = {NONE: 3, list_of(NONE): 3, NUMBER: 2, PAWN: 1}
    candidates = sorted(dict.fromkeys(expr.type for expr in exprs), key=lambda found: vague.get(found, 0))
    for wanted in [*candidates, *[SPACE] * (PAWN in candidates)]:
        fitted = [try_fit(names, expr, wanted) for expr in exprs]
        if all(fitted):
            return [expr for expr in fitted if expr]
    first = next(expr for expr in exprs if expr.type != NONE)
    odd = next(expr for expr in exprs if try_fit(names, expr, first.type) is None)
    mismatch(names, odd, str(first.type), _hint(names, odd.type, first.type))
