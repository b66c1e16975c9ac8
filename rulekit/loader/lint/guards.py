"""Works out whether a guard can ever be true."""

from collections.abc import Iterator, Sequence
from itertools import chain

from rulekit.loader.const_eval import Unsettled, columns_read, settle
from rulekit.loader.row_index import RowIndex
from rulekit.model import logic
from rulekit.model.logic import Expr, is_local

# Rows to try for one guard, likeliest first. Past them it gets the benefit of the doubt.
_MOST_TRIED = 500


def may_pass(guard: Expr | None, known: dict[object, object]) -> bool:
    return all(_may_hold(test, known) for test in _conjuncts(guard))


def no_row_passes(index: RowIndex, guard: Expr | None, local: int) -> bool:
    """Whether the guard is false for every card or space in the slot `local`."""
    tests = [test for test in _conjuncts(guard) if any(is_local(part, local) for part in test.walk())]
    columns = sorted({column for test in tests for column in columns_read(test, local)})
    named = [some for test in tests if (some := _rows_named(index, test, local)) is not None]
    extremes = [] if named else [row for column in columns for row in index.extremes(column)]
    rows = chain(extremes, _from_both_ends(min(named, key=len, default=index.in_order)))
    for tried, row in enumerate(rows):
        known: dict[object, object] = {(local, column): index.rows[row][column] for column in columns}
        if tried > _MOST_TRIED or all(_may_hold(test, known | {local: row}) for test in tests):
            return False
    return True


def _from_both_ends(rows: Sequence[int]) -> Iterator[int]:
    """The first row, the last, the second, and so on: tables tend to be in some order."""
    return (rows[-1 - step // 2] if step % 2 else rows[step // 2] for step in range(len(rows)))


def _conjuncts(guard: Expr | None) -> Iterator[Expr]:
    if guard and isinstance(guard, logic.And):
        for part in guard.parts:
            yield from _conjuncts(part)
    elif guard:
        yield guard


def _may_hold(test: Expr, known: dict[object, object]) -> bool:
    try:
        return bool(settle(test, known))
    except Unsettled:
        return True


def _rows_named(index: RowIndex, test: Expr, local: int) -> Sequence[int] | None:
    """The rows for a test such as `space is 3` or `card.value is 3`."""
    if not isinstance(test, logic.Compare) or test.sign != "==" or not isinstance(test.right, logic.Literal):
        return None
    subject, wanted = test.left, test.right.value
    if is_local(subject, local):
        return [wanted] if wanted in index.rows else []
    if isinstance(subject, logic.ColumnOf) and is_local(subject.row, local):
        return index.grouped(subject.column).get(wanted, [])
    return None
