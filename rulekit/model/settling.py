"""Works out at load time what needs no game under way."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import evolve

from rulekit import limits
from rulekit.model.components import Components
from rulekit.model.game import Define
from rulekit.model.indexes import RowIndex
from rulekit.model.logic import Expr, Op
from rulekit.model.types import Type

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "mod": operator.mod,
}
_MOST_CALLS_WRITTEN_OUT = 10


class Unsettled(Exception):
    """The value depends on the state of a game, or cannot be worked out."""


class TooLarge(Unsettled):
    """A step on the way is past the limit on numbers."""


def _bounded(number: int) -> int:
    if abs(number) > limits.NUMBER:
        raise TooLarge
    return number


def settle(expr: Expr, known: Mapping[object, Any], parts: Components | None = None) -> Any:
    """`known` holds locals by their number, and cells by (local, column name).

    Given `parts`, the columns of a kind can be read too.
    """
    op, args = expr.op, expr.args
    if op is Op.CONST:
        return tuple(expr.value) if isinstance(expr.value, range) else expr.value
    if op is Op.LOCAL and expr.value in known:
        return known[expr.value]
    if op is Op.COLUMN and args[0].op is Op.LOCAL and (args[0].value, expr.value) in known:
        return known[args[0].value, expr.value]
    values = (settle(argument, known, parts) for argument in args)
    try:
        if op is Op.COLUMN and parts and args[0].type.is_kind:
            return parts.kinds[args[0].type.name].rows[next(values)][expr.value]
        if op is Op.SOME and parts and (value := next(values)) is not None:
            return value
        if op in (Op.AND, Op.OR):
            return all(values) if op is Op.AND else any(values)
        if op in _SETTLERS:
            return _SETTLERS[op](expr.value, *values)
    except (ZeroDivisionError, TypeError, KeyError):
        pass
    raise Unsettled


_SETTLERS: dict[Op, Callable[..., Any]] = {
    Op.LIST: lambda _, *items: items,
    Op.NOT: lambda _, operand: not operand,
    Op.IF: lambda _, condition, then, otherwise: then if condition else otherwise,
    Op.COMPARE: lambda sign, left, right: OPERATORS[sign](left, right),
    Op.ARITHMETIC: lambda sign, left, right: _bounded(OPERATORS[sign](left, right)),
    Op.NEGATE: lambda _, operand: -operand,
    Op.IN: lambda _, item, items: item in items,
    Op.IN_RANGE: lambda _, item, low, high: low <= item <= high,
}


def written_out(guard: Expr, defines: Sequence[Define]) -> Expr:
    """The guard with its first few calls replaced by the defines' bodies, so that it can be looked into."""
    calls_left = _MOST_CALLS_WRITTEN_OUT

    def rewrite(expr: Expr, given: Mapping[int, Expr]) -> Expr:
        nonlocal calls_left
        if expr.op is Op.LOCAL:
            return given.get(expr.value, expr)
        args = tuple(rewrite(argument, given) for argument in expr.args)
        if expr.op is Op.CALL and calls_left and not any(argument.args for argument in args):
            calls_left -= 1
            define = defines[expr.value]
            return rewrite(define.body, dict(zip(define.parameters, args, strict=True)))
        return evolve(expr, args=args) if args else expr

    return rewrite(guard, {}) if defines and any(part.op is Op.CALL for part in guard.walk()) else guard


class Candidates:
    """Finds the spaces or cards for which a guard can be true, without trying every rule on every one."""

    def __init__(self, parts: Components, of: Type, *, defines: Sequence[Define] = ()) -> None:
        self._defines = defines
        self._index = RowIndex(parts, of)
        self.rows = self._index.rows
        self.everything = frozenset(self.rows)

    def passing(self, guard: Expr | None, local: int) -> frozenset[int]:
        """Never too few: a guard that reads the state of the game may be true anywhere."""
        return self._passing(written_out(guard, self._defines), local) if guard else self.everything

    def _passing(self, guard: Expr, local: int) -> frozenset[int]:
        if guard.op is Op.AND:
            return frozenset.intersection(
                *sorted((self._passing(part, local) for part in guard.args), key=len)
            )
        if guard.op is Op.OR:
            return frozenset().union(*(self._passing(part, local) for part in guard.args))
        try:
            return self._passing_test(guard, local)
        except Unsettled:
            return self.everything

    def _passing_test(self, test: Expr, local: int) -> frozenset[int]:
        subject = test.args[0] if test.args else test
        if subject.op is Op.LOCAL and subject.value == local:
            if test.op is Op.IN:
                return self.everything.intersection(settle(test.args[1], {}))
            if test.op is Op.COMPARE and test.value == "==":
                return self.everything & {settle(test.args[1], {})}
            if test.op is not Op.COLUMN:
                return frozenset(row for row in self.rows if settle(test, {local: row}))
        read = (part for part in test.walk() if part.op is Op.COLUMN and part.args[0].op is Op.LOCAL)
        column = next((part.value for part in read if part.args[0].value == local), None)
        if column is None:
            return self.everything if settle(test, {}) else frozenset()
        groups = self._index.grouped(column).items()
        return frozenset(
            row for cell, rows in groups if settle(test, {(local, column): cell}) for row in rows
        )
