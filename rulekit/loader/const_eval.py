"""Works out at load time what needs no game under way."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rulekit.base import limits
from rulekit.loader.row_index import RowIndex
from rulekit.model import logic
from rulekit.model.components import Components
from rulekit.model.game import Define
from rulekit.model.logic import Builtin, Expr, Fact, is_local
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


class NumberTooLarge(Unsettled):
    """A step on the way is past the limit on numbers."""


def _bounded(number: int) -> int:
    if abs(number) > limits.NUMBER:
        raise NumberTooLarge
    return number


def settle(expr: Expr, known: Mapping[object, Any], parts: Components | None = None) -> Any:
    """`known` holds locals by their number, cells by (local, column name), and perhaps how many play.

    Given `parts`, the columns of a kind can be read too.
    """

    def value(part: Expr) -> Any:
        return settle(part, known, parts)

    try:
        match expr:
            case logic.Literal():
                return tuple(expr.value) if isinstance(expr.value, range) else expr.value
            case logic.LocalName():
                return known[expr.number]
            case logic.ColumnOf(row=logic.LocalName(number=row)) if (row, expr.column) in known:
                return known[row, expr.column]
            case logic.ColumnOf() if parts and expr.row.type.is_kind:
                return parts.kinds[expr.row.type.name].rows[value(expr.row)][expr.column]
            case logic.Present() if parts and (found := value(expr.operand)) is not None:
                return found
            case logic.And() | logic.Or():
                return (all if isinstance(expr, logic.And) else any)(map(value, expr.parts))
            case logic.ListOf():
                return tuple(map(value, expr.items))
            case logic.Apply(function=Builtin.LENGTH, arguments=[logic.Status(fact=Fact.PLAYERS)]):
                return known[Fact.PLAYERS]
            case logic.Not():
                return not value(expr.operand)
            case logic.Conditional():
                condition, then, otherwise = map(value, expr.operands)
                return then if condition else otherwise
            case logic.Compare() if not expr.left.type.item:
                return OPERATORS[expr.sign](value(expr.left), value(expr.right))
            case logic.Arithmetic():
                return _bounded(OPERATORS[expr.sign](value(expr.left), value(expr.right)))
            case logic.Negate():
                return -value(expr.operand)
            case logic.InList():
                return value(expr.item) in value(expr.items)
            case logic.InRange():
                item, low, high = map(value, expr.operands)
                return low <= item <= high
    except (ZeroDivisionError, TypeError, KeyError):
        pass
    raise Unsettled


def written_out(guard: Expr, defines: Sequence[Define]) -> Expr:
    """The guard with its first few calls replaced by the defines' bodies, so that it can be looked into."""
    calls_left = _MOST_CALLS_WRITTEN_OUT

    def rewrite(expr: Expr, given: Mapping[int, Expr]) -> Expr:
        nonlocal calls_left
        if isinstance(expr, logic.LocalName):
            return given.get(expr.number, expr)
        expr = expr.with_operands(lambda operand: rewrite(operand, given))
        if isinstance(expr, logic.UseDefine) and calls_left and not any(a.operands for a in expr.arguments):
            calls_left -= 1
            define = defines[expr.define]
            return rewrite(define.body, dict(zip(define.parameters, expr.arguments, strict=True)))
        return expr

    return (
        rewrite(guard, {})
        if defines and any(isinstance(part, logic.UseDefine) for part in guard.walk())
        else guard
    )


def columns_read(expr: Expr, local: int) -> Iterator[str]:
    return (
        part.column for part in expr.walk() if isinstance(part, logic.ColumnOf) and is_local(part.row, local)
    )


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
        if isinstance(guard, logic.And):
            return frozenset.intersection(
                *sorted((self._passing(part, local) for part in guard.parts), key=len)
            )
        if isinstance(guard, logic.Or):
            return frozenset().union(*(self._passing(part, local) for part in guard.parts))
        try:
            return self._passing_test(guard, local)
        except Unsettled:
            return self.everything

    def _passing_test(self, test: Expr, local: int) -> frozenset[int]:
        if is_local(next(iter(test.operands), test), local):
            if isinstance(test, logic.InList):
                return self.everything.intersection(settle(test.items, {}))
            if isinstance(test, logic.Compare) and test.sign == "==":
                return self.everything & {settle(test.right, {})}
            if not isinstance(test, logic.ColumnOf):
                return frozenset(row for row in self.rows if settle(test, {local: row}))
        column = next(columns_read(test, local), None)
        if column is None:
            return self.everything if settle(test, {}) else frozenset()
        groups = self._index.grouped(column).items()
        return frozenset(
            row for cell, rows in groups if settle(test, {(local, column): cell}) for row in rows
        )
