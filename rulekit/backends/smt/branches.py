"""The state of the runs that have come the same way."""

from collections.abc import Iterable
from functools import reduce

from attrs import define

from rulekit.backends.smt.formulas import Num, high, low
from rulekit.backends.smt.values import Algebra, Cells, Symbolic, number

BUDGETS = ("work", "law_work")


@define(eq=False)
class Branch:
    """The runs for which all `tests` hold. No run is on two branches at once."""

    tests: tuple[Num, ...]
    arrays: dict[str, Cells]
    locals: dict[str, Symbolic]

    def given(self, test: Num) -> "Branch":
        return Branch(self.tests if test == 1 else (*self.tests, test), dict(self.arrays), dict(self.locals))


def merged(values: Algebra, branches: Iterable[Branch | None]) -> Branch | None:
    """The last two are merged first, as they most often parted last."""
    found = [branch for branch in branches if branch]
    return reduce(lambda later, earlier: _merged(values, earlier, later), reversed(found)) if found else None


def _merged(v: Algebra, a: Branch, b: Branch) -> Branch:
    f, shared = v.f, 0
    while shared < min(len(a.tests), len(b.tests)) and a.tests[shared] is b.tests[shared]:
        shared += 1
    ours, theirs = a.tests[shared:], b.tests[shared:]
    test = ours[0] if ours and theirs and f.no(ours[0]) is theirs[0] else f.both(*ours)
    either = f.either(f.both(*ours), f.both(*theirs))
    arrays, values = dict(a.arrays), {**b.locals, **a.locals}
    for name, cells in b.arrays.items():
        if cells is arrays[name]:
            continue
        if name in BUDGETS:
            # Only how little may be left matters.
            left = [number(v.load(found, 0)) for found in (cells, arrays[name])]
            arrays[name] = Cells(1, (f.unknown(min(map(low, left)), max(map(high, left))),))
        else:
            arrays[name] = v.merged_cells(test, arrays[name], cells)
    for name, value in b.locals.items():
        if value is not values[name]:
            values[name] = v.merged(test, values[name], value)
    return Branch(a.tests[:shared] if either == 1 else (*a.tests[:shared], either), arrays, values)
