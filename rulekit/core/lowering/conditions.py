"""Tells the host how a condition came out, and what it compared, for as long as the host watches it."""

from collections.abc import Callable

from rulekit.core import nodes as core
from rulekit.core.conditions import AMONG, FLAT, LISTS, NESTED, NUMBERS
from rulekit.core.lowering.unit import Writer
from rulekit.core.nodes import NONE, ONE, ZERO, Binary, Const, ListOp, OnList, Term


def watched(writer: Writer, number: int, write: Callable[[], Term]) -> Term:
    """The Emit "condition" has its number, 1 or 0, and two values. A NESTED one begins with `none`."""
    condition = writer.unit.conditions[number]
    measure = condition.measure if writer.unit.mode.distances else FLAT

    def tell(outcome: Term, left: Term = ZERO, right: Term = ZERO, *, about: int = number) -> None:
        with writer.when(core.Load("watched", Const(about))):
            writer.add(core.Emit("condition", (Const(about), outcome, left, right)))

    if measure == NESTED:
        tell(NONE)
    term = write()
    if condition.role == "divisor":
        tell(Binary("==", term := writer.held(term), ZERO), term)
        return term
    if condition.role == "cap":
        left, right = map(writer.held, core.inner_terms(term))
        for about, sign in enumerate("<>", number):
            tell(Binary(sign, left, right), left, right, about=about)
        return OnList(ListOp.MAKE, (left, right))
    term, *sides = _with_sides(writer, term) if measure in (NUMBERS, LISTS, AMONG) else (term,)
    if measure in (LISTS, AMONG) and not sides:
        sides = [Const(()), Const(())]
    tell(core.Select(term := writer.held(term), ONE, ZERO), *sides)
    return term


def _with_sides(writer: Writer, test: Term) -> tuple[Term, ...]:
    """The same test, and the two values that decide it, each worked out once."""
    match test:
        case core.Unary("not", inner):
            inner, *sides = _with_sides(writer, inner)
            return core.negation(inner), *sides
        case Binary(sign, left, right):
            return Binary(sign, left := writer.held(left), right := writer.held(right)), left, right
        case OnList(ListOp.EQUAL | ListOp.CONTAINS as op, operands, depth):
            return OnList(op, held := tuple(map(writer.held, operands)), depth), *held
        case core.Logic("and", (Binary("<=", low, value), Binary("<=", _, high))):
            return test, value, core.Select(Binary("<", value, low), low, high)
    return (test,)
