"""Formulas over whole numbers, simplified as they are built, so that little is left for the solver.

A known number is a plain `int`, and yes and no are 1 and 0. Equal formulas are one object. Each has an
interval that holds whatever its unknowns are, also on a path that is not taken.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

HUGE = 2**63
_MOST_FORMULAS = 600_000
# A table with more pieces is first tried as just some function, which is enough for most laws.
_MOST_PIECES = 24


class GaveUp(Exception):
    """The step cannot be modelled, or not within the limits. Its argument says why."""


class Formula:
    """`op` is var, flag, apply, sum, ite, times, div, mod, le, eq, not or and.

    The `args` of a sum are a number and pairs of a formula and its factor. A formula `is_choice` if it only
    picks among known numbers.
    """

    __slots__ = ("args", "high", "is_choice", "is_test", "low", "number", "op")

    def __init__(self, op: str, args: tuple[Any, ...], low: int, high: int, number: int) -> None:
        self.op, self.args, self.low, self.high, self.number = op, args, low, high, number
        self.is_choice = self.is_test = op in ("flag", "le", "eq", "not", "and")


Num = int | Formula
_Factors = dict[Formula, int]


class Universal(NamedTuple):
    """What holds of each item of a long list if it `applies`. It matters where `about` does.

    `instance` gives the fact for one number, under a test that the number is one that a real game has.
    Its `own` witnesses, by number, are always worth a try.
    """

    about: Formula
    applies: Num
    instance: Callable[[Num, Num], Num]
    own: Sequence[int]


def low(x: Num) -> int:
    return x if isinstance(x, int) else x.low


def high(x: Num) -> int:
    return x if isinstance(x, int) else x.high


def _linear(x: Num) -> tuple[int, Iterable[tuple[Formula, int]]]:
    if isinstance(x, int):
        return x, ()
    return (x.args[0], x.args[1]) if x.op == "sum" else (0, ((x, 1),))


def _is_test(x: Num) -> bool:
    return x in (0, 1) if isinstance(x, int) else x.is_test


def _is_choice(x: Num) -> bool:
    return isinstance(x, int) or x.is_choice


def runs_of(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last of each unbroken run."""
    runs: list[tuple[int, int]] = []
    for number in sorted(set(numbers)):
        runs.append((runs.pop()[0] if runs and runs[-1][1] == number - 1 else number, number))
    return runs


class Formulas:
    """`facts` each say more about one unknown, and matter only to a question that involves it.

    `details` are facts too, but costly and seldom needed. Leaving out either only allows more.
    So does leaving out `universals`, which are tried on the `witnesses`: items that were picked from long
    lists, each after the test that it really was.
    """

    def __init__(self) -> None:
        self.facts: list[tuple[Formula, Num]] = []
        self.details: list[tuple[Formula, Num]] = []
        self.universals: list[Universal] = []
        self.witnesses: list[tuple[Num, Formula]] = []
        self._made: dict[tuple[Any, ...], Formula] = {}
        self._compared: dict[tuple[str, Formula, int], Num] = {}
        self._tables: dict[tuple[int, ...], int] = {}
        self._looked_up: dict[tuple[Num, tuple[int, ...]], Num] = {}
        self._names = count()

    def __len__(self) -> int:
        return len(self._made)

    def _make(self, op: str, args: tuple[Any, ...], least: int = 0, most: int = 1) -> Formula:
        found = self._made.get((op, args))
        if found is None:
            if len(self._made) > _MOST_FORMULAS:
                raise GaveUp("one step has too many cases to hold in memory")
            found = self._made[op, args] = Formula(op, args, least, most, len(self._made))
        return found

    def _within(self, x: Num, least: int, most: int) -> Num:
        """For an interval that was worked out in another way."""
        if isinstance(x, Formula):
            x.low, x.high = max(x.low, least), min(x.high, most)
            return x.low if x.low == x.high else x
        return x

    def name(self) -> int:
        return next(self._names)

    def unknown(self, least: int = -HUGE, most: int = HUGE) -> Num:
        if least >= most:
            return least
        return self.flag() if (least, most) == (0, 1) else self._make("var", (self.name(),), least, most)

    def flag(self) -> Formula:
        return self._make("flag", (self.name(),))

    def apply(self, function: int, arguments: tuple[Num, ...], least: int, most: int) -> Formula:
        """An unknown function, which must be given the same interval each time."""
        return self._make("apply", (function, *arguments), least, max(least, most))

    def note(self, about: Num, fact: Num) -> None:
        if isinstance(about, Formula) and fact != 1:
            self.facts.append((about, fact))

    def witness(self, is_real: Num, item: object) -> None:
        if isinstance(item, Formula) and is_real != 0:
            self.witnesses.append((is_real, item))

    def _sum(self, constant: int, factors: _Factors) -> Num:
        pairs = [pair for pair in factors.items() if pair[1]]
        if not pairs:
            return constant
        if len(pairs) > 1:
            pairs.sort(key=lambda pair: pair[0].number)
        elif constant == 0 and pairs[0][1] == 1:
            return pairs[0][0]
        least = most = constant
        for x, factor in pairs:
            least += factor * (x.low if factor > 0 else x.high)
            most += factor * (x.high if factor > 0 else x.low)
        made = self._make("sum", (constant, tuple(pairs)), least, most)
        made.is_choice = len(pairs) == 1 and pairs[0][0].is_choice
        return made

    def add(self, a: Num, b: Num, times: int = 1) -> Num:
        """`a + times * b`"""
        if isinstance(a, int) and isinstance(b, int):
            return a + times * b
        (first, ours), (second, theirs) = _linear(a), _linear(b)
        factors = dict(ours)
        for x, factor in theirs:
            factors[x] = factors.get(x, 0) + times * factor
        least, most = sorted((times * low(b), times * high(b)))
        return self._within(self._sum(first + times * second, factors), low(a) + least, high(a) + most)

    def sub(self, a: Num, b: Num) -> Num:
        return self.add(a, b, -1)

    def total(self, numbers: Iterable[Num]) -> Num:
        result: Num = 0
        for number in numbers:
            result = self.add(result, number)
        return result

    def times(self, a: Num, b: Num) -> Num:
        if isinstance(a, int):
            return self.add(0, b, a)
        if isinstance(b, int):
            return self.add(0, a, b)
        corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        return self._make("times", (a, b), min(corners), max(corners))

    def divided(self, a: Num, b: Num) -> Num:
        """Rounds down. Where `b` is 0, which is on no path that is taken, it divides by 1."""
        a, b = self.ite(self.less(b, 0), self.sub(0, a), a), self.larger(self.magnitude(b), 1)
        corners = [x // y for x in (low(a), high(a)) for y in (low(b), high(b))]
        least, most = min(corners), max(corners)
        return least if least == most else self._make("div", (a, b), least, most)

    def remainder(self, a: Num, b: Num) -> Num:
        if not (isinstance(b, int) and b > 0):
            return self.sub(a, self.times(b, self.divided(a, b)))
        first, last = low(a) // b, high(a) // b
        if last - first > 1:
            return self._make("mod", (a, b), 0, b - 1)
        wrapped = self.ite(self.less(a, last * b), self.sub(a, first * b), self.sub(a, last * b))
        return self._within(wrapped, 0, b - 1)

    def larger(self, a: Num, b: Num) -> Num:
        return self._within(self.ite(self.less(a, b), b, a), max(low(a), low(b)), max(high(a), high(b)))

    def smaller(self, a: Num, b: Num) -> Num:
        found = self._within(self.ite(self.less(a, b), a, b), min(low(a), low(b)), min(high(a), high(b)))
        # Taking no more than there is leaves no less than nothing.
        for side in (a, b):
            self._within(left := self.sub(side, found), 0, high(left))
        return found

    def magnitude(self, a: Num) -> Num:
        return self._within(self.larger(a, self.sub(0, a)), 0, max(high(a), -low(a)))

    def at_most(self, a: Num, b: Num) -> Num:
        return self._compare("le", a, b)

    def less(self, a: Num, b: Num) -> Num:
        return self.no(self._compare("le", b, a))

    def equal(self, a: Num, b: Num) -> Num:
        return self._compare("eq", a, b)

    def between(self, least: Num, x: Num, most: Num) -> Num:
        if least == most:
            return self.equal(x, least)
        return self.both(self.at_most(least, x), self.at_most(x, most))

    def among(self, x: Num, numbers: Iterable[int]) -> Num:
        return self.either(*(self.between(first, x, last) for first, last in runs_of(numbers)))

    def _compare(self, op: str, a: Num, b: Num) -> Num:
        if low(a) > high(b) or (op == "eq" and high(a) < low(b)):
            return 0
        if op == "le" and high(a) <= low(b):
            return 1
        gap = self.sub(a, b)
        if isinstance(gap, int):
            return int(gap <= 0 if op == "le" else gap == 0)
        if gap.low > 0 or gap.high < (1 if op == "le" else 0):
            return int(op == "le" and gap.high <= 0)
        constant, pairs = _linear(gap)
        factors = dict(pairs)
        if next(iter(factors.values())) > 0:
            return self._against(op, self._sum(0, factors), -constant)
        turned = self._sum(0, {x: -factor for x, factor in factors.items()})
        if op == "eq":
            return self._against(op, turned, constant)
        return self.no(self._against(op, turned, constant - 1))

    def _against(self, op: str, x: Num, bound: int) -> Num:
        assert isinstance(x, Formula)
        if not x.is_choice:
            return self._make(op, (x, bound))
        if (op, x, bound) not in self._compared:
            test, factor = x.args[1][0] if x.op == "sum" else (x, 1)
            test, then, otherwise = (test, 1, 0) if test.is_test else test.args
            sides = (self._compare(op, self.times(side, factor), bound) for side in (then, otherwise))
            self._compared[op, x, bound] = self.ite(test, *sides)
        return self._compared[op, x, bound]

    def truth(self, x: Num) -> Num:
        return x if _is_test(x) else self.no(self.equal(x, 0))

    def no(self, test: Num) -> Num:
        if isinstance(test, int):
            return 1 - test
        return test.args[0] if test.op == "not" else self._make("not", (test,))

    def both(self, *tests: Num) -> Num:
        parts: dict[Formula, None] = {}
        for test in tests:
            if isinstance(test, Formula):
                parts[test] = None
            elif not test:
                return 0
        if len(parts) < 2:
            return next(iter(parts), 1)
        if any(part.op == "not" and part.args[0] in parts for part in parts):
            return 0
        return self._make("and", tuple(parts))

    def either(self, *tests: Num) -> Num:
        return self.no(self.both(*map(self.no, tests)))

    def implies(self, test: Num, then: Num) -> Num:
        return self.no(self.both(test, self.no(then)))

    def ite(self, test: Num, a: Num, b: Num) -> Num:
        if isinstance(test, int):
            return a if test else b
        if a == b:
            return a
        if test.op == "not":
            test, a, b = test.args[0], b, a
        if _is_test(a) and _is_test(b):
            if isinstance(a, int):
                return self.either(test, b) if a else self.both(self.no(test), b)
            if isinstance(b, int):
                return self.implies(test, a) if b else self.both(test, a)
            return self.either(self.both(test, a), self.both(self.no(test), b))
        least, most = min(low(a), low(b)), max(high(a), high(b))
        (first, ours), (second, theirs) = _linear(a), _linear(b)
        others = dict(theirs)
        # What both sides share is taken out, so that it can cancel.
        if shared := {x: factor for x, factor in ours if others.get(x) == factor}:
            rest = self._sum(first - second, {x: n for x, n in ours if x not in shared})
            other_rest = self._sum(0, {x: n for x, n in others.items() if x not in shared})
            whole = self.add(self._sum(second, shared), self.ite(test, rest, other_rest))
            return self._within(whole, least, most)
        if isinstance(a, int) and isinstance(b, int):
            return self.add(b, test, a - b)
        leading = next(iter(ours or theirs))[1]
        if leading < 0:
            # What one holder gains then cancels against what another loses.
            return self._within(self.sub(0, self.ite(test, self.sub(0, a), self.sub(0, b))), least, most)
        made = self._make("ite", (test, a, b), least, most)
        made.is_choice = _is_choice(a) and _is_choice(b)
        return made

    def pick(self, index: Num, options: Sequence[Num]) -> Num:
        """The option at that index. For an index outside them, it is some number."""
        first, last = max(0, low(index)), min(len(options) - 1, high(index))
        if first >= last:
            return options[min(first, len(options) - 1)]
        known = tuple(option for option in options if isinstance(option, int))
        if len(known) == len(options):
            if (index, known) not in self._looked_up:
                self._looked_up[index, known] = self._look_up(index, known, first, last)
            return self._looked_up[index, known]
        result = options[last]
        for at in reversed(range(first, last)):
            if at == first or options[at] != options[at - 1]:
                end = next((n for n in range(at, last) if options[n + 1] != options[at]), last)
                result = self.ite(self.between(at, index, end), options[at], result)
        return result

    def _look_up(self, index: Num, table: tuple[int, ...], first: int, last: int) -> Num:
        pieces = _pieces(table, first, last)
        least, most = min(table[first : last + 1]), max(table[first : last + 1])
        if (least, most) == (0, 1) and len(pieces) <= 2 * _MOST_PIECES:
            return self.among(index, (at for at in range(first, last + 1) if table[at]))
        # A line that ran on outside the table would leave the interval.
        inside = self.smaller(self.larger(index, first), last)
        exact: Num = 0
        for number, (end, slope, offset) in enumerate(reversed(pieces)):
            line = self.add(offset, inside, slope)
            exact = self.ite(self.at_most(index, end), line, exact) if number else line
        if len(pieces) <= _MOST_PIECES:
            return self._within(exact, least, most)
        found = self.apply(self._tables.setdefault(table, self.name()), (index,), min(table), max(table))
        self.details.append((found, self.implies(self.between(first, index, last), self.equal(found, exact))))
        return found


def _pieces(table: Sequence[int], first: int, last: int) -> list[tuple[int, int, int]]:
    """The table as straight lines, each with its last index, its slope and its value at 0."""
    pieces = []
    while first <= last:
        end, slope = first, table[first + 1] - table[first] if first < last else 0
        while end < last and table[end + 1] - table[end] == slope:
            end += 1
        if slope and end - first < 2:
            end, slope = first, 0
        pieces.append((end, slope, table[first] - slope * first))
        first = end + 1
    return pieces
