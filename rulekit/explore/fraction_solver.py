"""Solves sparse linear equations in fractions, as long as that is cheap."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from heapq import heapify, heappop, heappush

Row = Mapping[int, Fraction]
_ZERO = Fraction(0)
_EFFORT_OF_A_TERM, _BITS_AN_EFFORT = 3, 100


class TooDear(Exception):
    """The effort is used up."""


class ExactSolver:
    def __init__(self, effort: float) -> None:
        self._effort = effort

    def _charge(self, terms: int, value: Fraction) -> None:
        self._effort -= terms * (
            _EFFORT_OF_A_TERM + (value.denominator.bit_length() // _BITS_AN_EFFORT) ** 1.5
        )
        if self._effort < 0:
            raise TooDear

    def solve(self, rows: Mapping[int, Row], given: Row, parts: Iterable[list[int]]) -> dict[int, Fraction]:
        """Each unknown is what is `given` for it, plus its row's multiples of the others.

        `parts` are strongly connected, and each needs only those before it.
        """
        known: dict[int, Fraction] = {}
        for part in parts:
            if len(part) == 1 and part[0] not in rows[part[0]]:
                known[part[0]] = self._total(rows[part[0]], known, given.get(part[0], _ZERO))
            else:
                self._eliminate(part, rows, given, known)
        return known

    def _total(self, row: Row, known: Row, total: Fraction) -> Fraction:
        for other, share in row.items():
            total += share * known[other]
        self._charge(len(row), total)
        return total

    def _eliminate(
        self, part: list[int], rows: Mapping[int, Row], given: Row, known: dict[int, Fraction]
    ) -> None:
        """Gauss's method, always on the unknown that makes the fewest new terms."""
        inner = {
            one: {other: share for other, share in rows[one].items() if other not in known} for one in part
        }
        totals, users = {}, defaultdict(set)
        for one, row in inner.items():
            outer = {other: share for other, share in rows[one].items() if other in known}
            totals[one] = self._total(outer, known, given.get(one, _ZERO))
            for other in row:
                users[other].add(one)
        waiting, done = [(0, one) for one in part], []
        heapify(waiting)
        while waiting:
            expected, one = heappop(waiting)
            row = inner[one]
            if (cost := len(row) * len(users[one])) > expected:
                heappush(waiting, (cost, one))
                continue
            if staying := row.pop(one, None):
                totals[one] /= 1 - staying
                row.update({other: share / (1 - staying) for other, share in row.items()})
            for other in row:
                users[other].discard(one)
            for user in users.pop(one) - {one}:
                weight = inner[user].pop(one)
                self._charge(1 + len(row), weight)
                totals[user] += weight * totals[one]
                for other, share in row.items():
                    inner[user][other] = inner[user].get(other, _ZERO) + weight * share
                    users[other].add(user)
            done.append(one)
        for one in reversed(done):
            known[one] = self._total(inner[one], known, totals[one])
