"""Works out as much of a term as is known before play."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, assert_never

from rulekit.core import nodes as core
from rulekit.core.nodes import ONE, ZERO, Binary, Const, ListOp, Load, Local, OnList, Term
from rulekit.core.passes.ranges import Ranges, decided

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod},
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge},
}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_UNARY: dict[str, Callable[[Any], Any]] = {"not": operator.not_, "-": operator.neg, "abs": abs}
_ON_CONSTANT: dict[ListOp, Callable[[Any], Any]] = {
    ListOp.REVERSED: reversed,
    ListOp.SORTED: sorted,
    ListOp.DISTINCT: dict.fromkeys,
}


class TermFolder:
    """`names` says what stands for each local."""

    def __init__(self, ranges: Ranges, names: Mapping[str, Term]) -> None:
        self._ranges = ranges
        self._names = names

    def term(self, term: Term) -> Term:
        match term:
            case Const() | core.Copy():
                return term
            case Local():
                # Code that is never reached may read a local that an earlier pass has dropped.
                return self._names.get(term.name, term)
            case Load():
                return self._load(term.array, self.term(term.index))
            case Binary():
                return self._binary(term.sign, self.term(term.left), self.term(term.right))
            case core.Logic():
                return _logic(term.sign, [self.term(operand) for operand in term.operands])
            case core.Unary():
                return _unary(term.sign, self.term(term.operand))
            case core.Len():
                return self._length(self.items(term.items))
            case core.Select():
                if isinstance(test := self.term(term.test), Const):
                    return self.term(term.then if test.value else term.otherwise)
                return core.Select(test, self.term(term.then), self.term(term.otherwise))
            case core.At():
                return self._at(self.items(term.items), self.term(term.index))
            case OnList():
                return _on_list(term.op, tuple([self.term(operand) for operand in term.operands]), term.depth)
            case _:
                assert_never(term)

    def items(self, term: Term) -> Term:
        """A list that is only read. A range of numbers then need not be built."""
        term = self.term(term)
        match self._ranges.values.get(term.name) if isinstance(term, Local) else None:
            case [OnList(ListOp.RANGE) as numbers] if all(map(self._is_steady, core.terms_in([numbers]))):
                return numbers
        return term

    def _is_steady(self, term: Term) -> bool:
        return (
            term.name in self._ranges.values if isinstance(term, Local) else isinstance(term, Const | Binary)
        )

    def _load(self, array: str, index: Term) -> Term:
        values, span = self._ranges.arrays[array]
        if values and span.low == span.high and not (span.optional or span.item):
            return Const(values[0])
        if values and isinstance(index, Const) and isinstance(index.value, int):
            return Const(values[index.value]) if 0 <= index.value < len(values) else Load(array, index)
        return Load(array, index)

    def _binary(self, sign: str, left: Term, right: Term) -> Term:
        if sign not in OPERATORS:
            return Binary(sign, left, right)
        if isinstance(left, Const) and isinstance(right, Const):
            a, b = left.value, right.value
            # What would fail, or not fit into 64 bits, stands in code that is never reached.
            are_numbers = isinstance(a, int) and isinstance(b, int) and (b or sign not in ("//", "%"))
            if (are_numbers or sign in ("==", "!=")) and abs(value := OPERATORS[sign](a, b)) < 2**63:
                return Const(value)
        elif sign in _OPPOSITES:
            if (answer := decided(sign, self._ranges.of(left), self._ranges.of(right))) is not None:
                return Const(answer)
        elif sign != "%" and right == (ZERO if sign in "+-" else ONE):
            return left
        return Binary(sign, left, right)

    def _length(self, items: Term) -> Term:
        match items:
            case Const(tuple(values)):
                return Const(len(values))
            case OnList(ListOp.RANGE, (first, stop)):
                size = self._binary("-", stop, first)
                return (
                    size
                    if self._ranges.of(size).low >= 0
                    else core.Select(Binary("<", first, stop), size, ZERO)
                )
        return core.Len(items)

    def _at(self, items: Term, index: Term) -> Term:
        match items, index:
            case Const(tuple(values)), Const(int(at)) if 0 <= at < len(values):
                return Const(values[at])
            case OnList(ListOp.RANGE, (first, _)), _:
                return self._binary("+", index, first)
        return core.At(items, index)


def _unary(sign: str, operand: Term) -> Term:
    match operand:
        case Const(int(value)) if sign in _UNARY:
            return Const(_UNARY[sign](value))
        case core.Unary("not") if sign == "not":
            return operand.operand
        case Binary() if sign == "not" and operand.sign in _OPPOSITES:
            return Binary(_OPPOSITES[operand.sign], operand.left, operand.right)
    return core.Unary(sign, operand)


def _logic(sign: str, operands: list[Term]) -> Term:
    deciding = sign == "or"
    if any(isinstance(operand, Const) and bool(operand.value) == deciding for operand in operands):
        return Const(deciding)
    open_ones = tuple(operand for operand in operands if not isinstance(operand, Const))
    return (
        core.Logic(sign, open_ones) if open_ones[1:] else open_ones[0] if open_ones else Const(not deciding)
    )


def _on_list(op: ListOp, operands: tuple[Term, ...], depth: int) -> Term:
    values = [operand.value for operand in operands if isinstance(operand, Const)]
    if values and len(values) == len(operands):
        # Lists that hold each other many times would be vast as one constant.
        if op is ListOp.MAKE and not any(isinstance(value, tuple) for value in values):
            return Const(tuple(values))
        if op in _ON_CONSTANT and isinstance(values[0], tuple):
            return Const(tuple(_ON_CONSTANT[op](values[0])))
    return OnList(op, operands, depth)
