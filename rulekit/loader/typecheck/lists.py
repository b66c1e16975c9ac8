"""Checks the ways of making a list, and of asking what is in one."""

from attrs import evolve

from rulekit.base.diagnostics import Code, Fix
from rulekit.base.spans import Span
from rulekit.loader.scope import Names
from rulekit.loader.typecheck.coercion import as_list, builtin, common_type, fit, present
from rulekit.model import logic
from rulekit.model.logic import Builtin, Expr
from rulekit.model.types import CARD, NONE, NUMBER, PAWN, PILE, SPACE, YESNO, list_of


def listed(names: Names, parts: list[Expr], span: Span) -> Expr:
    items = [fit(names, item, item.type) for item in common_type(names, parts)] if parts else []
    return logic.ListOf(list_of(items[0].type if items else NONE), span, tuple(items))


def _refuse_backwards(names: Names, low: Expr, high: Expr, span: Span) -> None:
    """A range that is worked out may well be empty. One that is written out is not meant to be."""
    if not (isinstance(low, logic.Literal) and isinstance(high, logic.Literal)):
        return
    if _is_spelt_out(names, low) and _is_spelt_out(names, high) and low.value > high.value:
        forwards = f"{high.span.text} to {low.span.text}"
        hint = f"Write `{forwards}`, or to count down, `reversed({forwards})`."
        title = f"This range is empty, because {low.span.text} comes after {high.span.text}."
        fix = Fix(Span(span.file, low.span.start, high.span.end), forwards)
        names.mistakes.reject(Code.BAD_VALUE, title, span, hint, fix=fix)


def _is_spelt_out(names: Names, end: Expr) -> bool:
    text = end.span.text.lower()
    return text in names.kind_values[end.type.name] if end.type.is_kind else text.lstrip("-").isdigit()


def ranged(names: Names, ends: list[Expr], span: Span) -> Expr:
    """Numbers, or a kind's values if either end is one."""
    # A kind's value is its index, so a range of indices is the list of values.
    of = next((end.type for end in ends if end.type.is_kind), NUMBER)
    low, high = names.mistakes.each(lambda end: fit(names, end, of), ends)
    _refuse_backwards(names, low, high, span)
    return logic.Range(list_of(of), span, low, high)


def joined(names: Names, lists: list[Expr], span: Span) -> Expr:
    parts = common_type(names, [as_list(names, part)[0] for part in lists])
    return logic.Join(parts[0].type, span, tuple(parts))


def in_range(names: Names, item: Expr, ends: list[Expr], span: Span) -> Expr:
    scale = item.type if item.type.is_kind else SPACE if item.type in (PAWN, SPACE) else NUMBER
    low, high = (fit(names, end, NUMBER if scale == SPACE and end.type == NUMBER else scale) for end in ends)
    _refuse_backwards(names, low, high, span)
    return logic.InRange(YESNO, span, fit(names, item, scale), low, high)


def among(names: Names, item: Expr, whole: Expr, span: Span) -> Expr:
    if whole.type == PILE:
        return logic.InPile(YESNO, span, fit(names, item, CARD), present(whole))
    items, of = as_list(names, whole)
    if item.type in (PAWN, SPACE) and {item.type, of} != {PAWN}:
        if of == NUMBER and not isinstance(items, logic.ListOf):
            # A number that is no space simply never matches.
            items = evolve(items, type=list_of(SPACE))
        of = SPACE
    elif isinstance(items, logic.ListOf | logic.Range) and of in (NUMBER, NONE):
        of = item.type
    return logic.InList(YESNO, span, fit(names, item, of, may_be_none=True), fit(names, items, list_of(of)))


def emptiness(names: Names, whole: Expr, word: Span, *, by_items: bool) -> tuple[Expr, Expr]:
    """Two things that are equal if `whole` is empty. Only its size is looked at, unless `by_items`."""
    items, _ = as_list(names, whole)
    if by_items:
        return items, logic.Literal(items.type, word, ())
    size = (
        builtin(Builtin.PILE_SIZE, NUMBER, present(whole))
        if whole.type == PILE
        else builtin(Builtin.LENGTH, NUMBER, items)
    )
    return size, logic.Literal(NUMBER, word, 0)
