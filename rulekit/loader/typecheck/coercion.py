"""Fits a checked expression to the type that its place needs, or says why it does not fit."""

from typing import NoReturn

from attrs import evolve

from rulekit.base.diagnostics import Code, Fix
from rulekit.loader.scope import Names
from rulekit.loader.typecheck.conversions import advice, conversion
from rulekit.model import logic
from rulekit.model.logic import Builtin, Expr
from rulekit.model.types import CARD, NONE, NUMBER, PAWN, PILE, SPACE, YESNO, Type, list_of


def builtin(function: Builtin, result: Type, *args: Expr, optional: bool = False) -> Expr:
    return logic.Apply(result, args[0].span, function, args, optional=optional)


def present(expr: Expr) -> Expr:
    return logic.Present(expr.type, expr.span, expr) if expr.optional else expr


def is_itself(expr: Expr) -> bool:
    """Whether it is written `x.itself`, which asks about a pawn and never about its space."""
    if isinstance(expr, logic.Conditional) and expr.otherwise.span.end == expr.span.end:
        return False
    _, dot, last = expr.span.text.lower().rpartition(".")
    return bool(dot) and last.strip() == "itself"


def fit(names: Names, expr: Expr, wanted: Type, *, may_be_none: bool = False) -> Expr:
    fitted = try_fit(names, expr, wanted)
    if fitted is None or (expr.type == NONE and not may_be_none):
        _refuse(names, expr, wanted)
    return fitted if may_be_none else present(fitted)


def _refuse(names: Names, expr: Expr, wanted: Type) -> NoReturn:
    if converted := conversion(names, expr, wanted):
        reason, text = converted
        # A define's parameter has another type at another use.
        fix = None if names.defines_under_way and isinstance(expr, logic.LocalName) else Fix(expr.span, text)
        mismatch(names, expr, str(wanted), f"{reason} `{text}`.", fix=fix)
    mismatch(names, expr, str(wanted), advice(names, expr.type, wanted))


def mismatch(names: Names, expr: Expr, wanted: str, hint: str = "", *, fix: Fix | None = None) -> NoReturn:
    """In `hint`, `{}` stands for the expression."""
    text = expr.span.headline[:60]
    title = f"`{text}` is {expr.type}, but {wanted} is needed here."
    names.mistakes.reject(Code.WRONG_TYPE, title, expr.span, hint.replace("{}", text), fix=fix)


def try_fit(names: Names, expr: Expr, wanted: Type) -> Expr | None:
    if expr.type == wanted:
        return expr
    if expr.type == NONE and wanted != YESNO and not wanted.item:
        return evolve(expr, type=wanted)
    if expr.type == PAWN and wanted == SPACE:
        return builtin(Builtin.SPACE_OF, SPACE, present(expr))
    if expr.type == PILE and wanted == list_of(CARD):
        return builtin(Builtin.CARDS_IN, wanted, present(expr))
    if expr.type == NUMBER and wanted == SPACE:
        if not isinstance(expr, logic.Literal):
            return builtin(Builtin.SPACE_NUMBERED, SPACE, present(expr))
        if expr.value not in names.parts.spaces:
            names.mistakes.reject(Code.BAD_VALUE, f"There is no space {expr.value}.", expr.span)
        return evolve(expr, type=SPACE)
    if expr.type == NUMBER and wanted.is_kind and isinstance(expr, logic.Literal):
        index = names.kind_values[wanted.name].get(str(expr.value))
        return None if index is None else evolve(expr, type=wanted, value=index)
    if wanted.item and isinstance(expr, logic.ListOf):
        items = [try_fit(names, item, wanted.item) for item in expr.items]
        if all(items):
            return evolve(expr, type=wanted, items=tuple(item for item in items if item))
    if wanted.item and wanted.item.is_kind and isinstance(expr, logic.Range):
        low, high = (try_fit(names, end, wanted.item) for end in expr.operands)
        if low and high:
            return logic.Range(wanted, expr.span, low, high)
    if expr.type == list_of(PAWN) and wanted == list_of(SPACE):
        return builtin(Builtin.SPACES_OF, wanted, expr)
    return None


def as_list(names: Names, expr: Expr) -> tuple[Expr, Type]:
    """The expression as a list, and the type of its items."""
    if expr.type == PILE:
        expr = fit(names, expr, list_of(CARD))
    if expr.type.item is None:
        hint = "To count up to it, write `1 to {}`." if expr.type == NUMBER else "A list of one is `[{}]`."
        mismatch(names, expr, "a list or a pile", hint)
    return present(expr), expr.type.item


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
    # In `card is ace`, it is the card that needs another word.
    if isinstance(odd, logic.Literal) and first.type != YESNO and conversion(names, first, odd.type):
        _refuse(names, first, odd.type)
    _refuse(names, odd, first.type)
