"""What a term can come to, whenever it is read."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from rulekit.core import nodes as core
from rulekit.core.nodes import ListOp, Term, Value
from rulekit.core.state import Array, Lifetime

_HUGE = 2**63
_LONGEST_CHAIN = 20


class Interval(NamedTuple):
    """A number from `low` to `high`, or with an `item` a list of such a length. It may also be `none`."""

    low: int
    high: int
    optional: bool = False
    item: "Interval | None" = None


ANY, NOTHING, YES_OR_NO = Interval(-_HUGE, _HUGE, True), Interval(_HUGE, -_HUGE), Interval(0, 1)


def union(a: Interval, b: Interval) -> Interval:
    optional = a.optional or b.optional
    if a.low > a.high or b.low > b.high:
        return (b if a.low > a.high else a)._replace(optional=optional)
    item = union(a.item, b.item) if a.item and b.item else None
    return Interval(min(a.low, b.low), max(a.high, b.high), optional, item)


def _of_values(values: Iterable[Value]) -> Interval:
    distinct = set(values)
    if lists := [value for value in distinct if isinstance(value, tuple)]:
        item = _of_values(item for items in lists for item in items)
        return Interval(min(map(len, lists)), max(map(len, lists)), None in distinct, item)
    numbers = [value for value in distinct if isinstance(value, int)]
    return Interval(min(numbers, default=_HUGE), max(numbers, default=-_HUGE), None in distinct)


class ArrayRanges:
    """What a program's arrays hold, for any of the game's numbers of `players`."""

    def __init__(self, array: Callable[[str], Array], players: Sequence[int]) -> None:
        self._array = array
        self._players = players
        self._known: dict[str, tuple[Sequence[Value] | None, Interval]] = {}

    def __getitem__(self, name: str) -> tuple[Sequence[Value] | None, Interval]:
        """All the values, if they are always the same, and the range of one."""
        if name not in self._known:
            self._known[name] = self._of(self._array(name))
        return self._known[name]

    def _of(self, array: Array) -> tuple[Sequence[Value] | None, Interval]:
        if array.lifetime is Lifetime.CONSTANT:
            versions = [array.initial(count) for count in self._players[: 1 if array.is_fixed else None]]
            return None if versions[1:] else versions[0], _of_values(v for values in versions for v in values)
        found, of = Interval(array.bounds.start, array.bounds.stop - 1, True), array.type
        while of.item:
            # A card lies in a pile at most once.
            found, of = (
                Interval(0, len(array.bounds) if array.name == "piles" else _HUGE, True, found),
                of.item,
            )
        return None, found


class Ranges:
    """For one function. `values` has each local that is never changed, with all that it may be given."""

    def __init__(self, arrays: ArrayRanges) -> None:
        self.arrays = arrays
        self.values: dict[str, Sequence[Term]] = {}
        self._locals: dict[str, Interval] = {}
        self._depth = 0

    def of(self, term: Term) -> Interval:
        match term:
            case core.Const(int(value)):
                return Interval(value, value)
            case core.Load():
                return self.arrays[term.array][1]
            case core.Local(name):
                if name not in self._locals:
                    self._depth += 1
                    values = self.values.get(name) if self._depth < _LONGEST_CHAIN else None
                    self._locals[name] = self._either(values) if values else ANY
                    self._depth -= 1
                return self._locals[name]
            case core.Const():
                return _of_values([term.value])
            case core.Binary("+" | "-" | "*" | "//" | "%"):
                low, high, *_ = _arithmetic(term.sign, self.of(term.left), self.of(term.right))
                return Interval(low, high) if abs(low) <= _HUGE >= abs(high) else Interval(-_HUGE, _HUGE)
            case core.Binary("==" | "!=" | "<" | "<=" | ">" | ">=") | core.Logic() | core.Unary("not"):
                return YES_OR_NO
            case core.Binary():
                return ANY
            case core.Unary("ones" | "lowest"):
                return Interval(0, 64)
            case core.Unary():
                low, high, *_ = self.of(term.operand)
                return (
                    Interval(-high, -low)
                    if term.sign == "-"
                    else Interval(max(0, low, -high), max(-low, high))
                )
            case core.Select():
                return self._either((term.then, term.otherwise))
            case core.Len():
                low, high, *_ = self.of(term.items)
                return Interval(max(0, low), high)
            case core.At():
                return self.of(term.items).item or ANY
            case core.OnList():
                return self._on_list(term.op, term.operands)
        return ANY

    def _either(self, terms: Iterable[Term]) -> Interval:
        return reduce(union, map(self.of, terms), NOTHING)

    def _on_list(self, op: ListOp, operands: tuple[Term, ...]) -> Interval:
        match op:
            case ListOp.MAKE if operands:
                return Interval(len(operands), len(operands), False, self._either(operands))
            case ListOp.RANGE:
                first, stop = map(self.of, operands)
                return Interval(0, max(0, stop.high - first.low), False, Interval(first.low, stop.high - 1))
            case ListOp.REVERSED | ListOp.SORTED | ListOp.DISTINCT:
                items = self.of(operands[0])
                return Interval(0, items.high, False, items.item or ANY)
            case ListOp.EQUAL | ListOp.CONTAINS:
                return YES_OR_NO
        return ANY


def _arithmetic(sign: str, a: Interval, b: Interval) -> Interval:
    match sign:
        case "+":
            return Interval(a.low + b.low, a.high + b.high)
        case "-":
            return Interval(a.low - b.high, a.high - b.low)
        case "*":
            corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
            return Interval(min(corners), max(corners))
        case "%":
            return Interval(min(0, b.low + 1), max(0, b.high - 1))
    if a.low >= 0 and b.low >= 0:
        return Interval(a.low // max(1, b.high), a.high // max(1, b.low))
    return Interval(-(most := max(-a.low, a.high)), most)


def decided(sign: str, a: Interval, b: Interval) -> bool | None:
    """How a comparison must come out, if the ranges say."""
    if sign in ("==", "!="):
        are_apart = max(a.low, b.low) > min(a.high, b.high) and not (a.optional and b.optional)
        return sign == "!=" if are_apart else None
    if sign in (">", ">="):
        a, b = b, a
    gap = sign in ("<", ">")
    return True if a.high + gap <= b.low else False if a.low + gap > b.high else None
