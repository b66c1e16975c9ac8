"""Solves a chain's equations in floats, one strongly connected part after another.

Most parts take a few sweeps. A large or slow one gets GMRES (Saad and Schultz, 1986) on top of them, and if
that stalls too, SciPy factors it. None of this is trusted: `misses` says how good a solution is.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulekit.explore.driver.graphs import HALF, HALF_BITS
from rulekit.explore.links import Floats, Links

EPSILON = float(np.finfo(float).eps)
_MOST_SWEEPS, _LARGEST_PART_SWEPT, _LARGEST_PART_FACTORED = 600, 2_000, 30_000
# GMRES begins anew after as many steps as its vectors have room for, within these bounds.
_BYTES_OF_VECTORS, _SHORTEST_ROUND, _LONGEST_ROUND = 250_000_000, 3, 16
_ROUNDS_BEFORE_FACTORING, _MOST_ROUNDS, _MOST_STEPS_SWEPT = 12, 500, 8_000_000_000
_REFINEMENTS = 3


class FloatSolver:
    """For links that have their parts. Unknowns go by their `order`, and `chances` by the links' codes."""

    def __init__(self, links: Links, chances: Floats) -> None:
        self._links, self._size = links, links.count
        self._is_back = True
        links.array("factors")[: len(chances)] = chances
        links.set(most_sweeps=_MOST_SWEEPS, most_swept=_LARGEST_PART_SWEPT)
        links.call("arrange", links.count, False)
        self._found, self._given = (links.array(name)[: self._size] for name in ("found", "given"))
        self._starts = links.array("link_starts")[: self._size + 1]

    def face(self, *, back: bool) -> None:
        """Going `back`, an unknown is what lies ahead of a position, and otherwise how often it is met."""
        if back != self._is_back:
            self._is_back = back
            self._links.turn_order()
            self._links.call("arrange", self._size, not back)

    def _in_order(self, values: Floats) -> Floats:
        return values if self._is_back else values[::-1]

    def solve(self, given: NDArray[Any], tolerance: float = EPSILON) -> Floats:
        """Each unknown is what is `given` for it, which is not negative, plus its links' multiples of others.

        The solution lies in the driver's memory, where the next one takes its place.
        """
        links, first = self._links, 0
        self._given[:], self._found[:] = self._in_order(given), 0
        links.set(tolerance=tolerance)
        while first < self._size:
            first = links.call("solve", first, self._size)
            if end := int(links.array("hard_end")[0]):
                self._solve_part(first, end, tolerance)
                np.maximum(self._found[first:end], 0, out=self._found[first:end])
                first = end
        return self._in_order(self._found)

    def misses(self) -> Floats:
        """Once after `solve`: for each equation the most by which it is missed, rounding included."""
        self._links.call("add_up", self._size)
        ahead = self._given
        rounding = ahead + self._found
        rounding *= EPSILON
        rounding *= np.diff(self._starts).astype(np.int32) + 4
        ahead -= self._found
        rounding += np.abs(ahead, out=ahead)
        return self._in_order(rounding)

    def _solve_part(self, first: int, end: int, tolerance: float) -> None:
        length = min(max(_BYTES_OF_VECTORS // (8 * (end - first)), _SHORTEST_ROUND), _LONGEST_ROUND)
        steps = int(self._starts[end] - self._starts[first])
        rounds = min(_MOST_ROUNDS, 1 + _MOST_STEPS_SWEPT // (steps * length))
        if end - first <= _LARGEST_PART_FACTORED:
            if self._iterate(first, end, tolerance, length, _ROUNDS_BEFORE_FACTORING):
                return
            with suppress(ModuleNotFoundError):
                self._factor(first, end)
                return
        self._iterate(first, end, tolerance, length, rounds)

    def _iterate(self, first: int, end: int, tolerance: float, length: int, rounds: int) -> bool:
        """Looks for the values that a sweep leaves as they are. Says whether it has found them."""
        own, basis = self._found[first:end], np.empty((length + 1, end - first))
        solution = own.copy()
        own[:] = 0
        self._links.call("sweep", first, end)
        constant, before = own.copy(), np.inf
        # Vectors are swept at this length, so that they are not lost in the constant.
        scale = float(np.linalg.norm(constant))
        for _ in range(rounds + 1):
            own[:] = solution
            self._links.call("sweep", first, end)
            np.subtract(own, solution, out=basis[0])
            missing, size = float(np.linalg.norm(basis[0])), float(np.linalg.norm(own))
            wanted = max(tolerance, EPSILON) * size
            if missing <= wanted or before / 2 < missing <= 20 * EPSILON * size:
                return True
            if not missing < 0.999 * before:
                break
            basis[0] /= (before := missing)
            hessenberg, goal = np.zeros((length + 1, length)), missing * np.eye(length + 1)[0]
            for step in range(length):
                new, column = basis[step + 1], hessenberg[:, step]
                np.multiply(basis[step], scale, out=own)
                self._links.call("sweep", first, end)
                # This is what a sweep makes of the vector. The equations have the vector less that.
                np.subtract(own, constant, out=new)
                column[: step + 1] = shares = basis[: step + 1] @ new
                new -= np.matmul(shares, basis[: step + 1], out=own)
                column[step + 1] = rest = np.linalg.norm(new)
                column /= -scale
                column[step] += 1
                if not np.isfinite(column).all():
                    return False
                weights = np.linalg.lstsq(hessenberg[:, : step + 1], goal)[0]
                if not rest or np.linalg.norm(hessenberg[:, : step + 1] @ weights - goal) <= wanted / 2:
                    break
                new /= rest
            solution += np.matmul(weights, basis[: len(weights)], out=own)
        own[:] = solution
        return False

    def _factor(self, first: int, end: int) -> None:
        from scipy import sparse
        from scipy.sparse import linalg

        starts = self._starts[first : end + 1]
        links = self._links.array("links")[starts[0] : starts[-1]]
        chances = self._links.array("factors")[links >> HALF_BITS]
        rows = sparse.csr_array((chances, links & HALF, starts - starts[0]), shape=(end - first, self._size))
        own = self._found[first:end]
        own[:] = 0
        # They have a solution, but may have none once their numbers are rounded.
        with suppress(RuntimeError):
            factors = linalg.splu((sparse.eye_array(end - first) - rows[:, first:end]).tocsc())
            for _ in range(_REFINEMENTS):
                own += factors.solve(self._given[first:end] + rows @ self._found - own)
