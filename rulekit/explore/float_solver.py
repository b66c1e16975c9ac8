"""Solves a chain's equations in floats, one strongly connected part after another.

Most parts take a few sweeps. A large or slow one gets BiCGSTAB (van der Vorst, 1992) on top of them, and if
that stalls too, SciPy factors it. None of this is trusted: `misses` says how good a solution is.
"""

from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulekit.explore.driver.graphs import HALF, HALF_BITS
from rulekit.explore.links import Floats, Links

EPSILON = float(np.finfo(float).eps)
_MOST_SWEEPS, _LARGEST_PART_SWEPT, _LARGEST_PART_FACTORED = 600, 2_000, 30_000
# In each round the method begins anew, from the best values so far.
_STEPS_A_ROUND, _ROUNDS_BEFORE_FACTORING, _MOST_ROUNDS, _MOST_STEPS_SWEPT = 150, 2, 40, 8_000_000_000
_REFINEMENTS, _AT_ONCE = 3, 2**14


class FloatSolver:
    """For links that have their parts. Unknowns go by their `order`, and `chances` by the links' codes."""

    def __init__(self, links: Links, chances: Floats) -> None:
        self._links, self._size = links, links.count
        self._is_back, self._is_arranged = True, False
        links.array("factors")[: len(chances)] = chances
        links.set(most_sweeps=_MOST_SWEEPS, most_swept=_LARGEST_PART_SWEPT)
        self._found, self._given = (links.array(name)[: self._size] for name in ("found", "given"))
        self._starts = links.array("link_starts")[: self._size + 1]

    def face(self, *, back: bool) -> None:
        """Going `back`, an unknown is what lies ahead of a position, and otherwise how often it is met.

        It must come before all else.
        """
        if back != self._is_back:
            self._is_back = back
            self._links.turn_order()
            self._is_arranged = False
        if not self._is_arranged:
            self._links.call("arrange", self._size, not back)
            self._is_arranged = True

    def _in_order(self, values: Floats) -> Floats:
        return values if self._is_back else values[::-1]

    def solve(self, given: NDArray[Any], tolerance: float = EPSILON, *, gives_up: bool = False) -> Floats:
        """Each unknown is what is `given` for it, which is not negative, plus its links' multiples of others.

        The solution lies in the driver's memory, where the next one takes its place. If it `gives_up`, it
        stops at a part that does not soon settle.
        """
        links, first = self._links, 0
        self._given[:], self._found[:] = self._in_order(given), 0
        links.set(tolerance=tolerance)
        while first < self._size:
            first = links.call("solve", first, self._size)
            if end := int(links.array("hard_end")[0]):
                if not gives_up:
                    self._solve_part(first, end, tolerance)
                elif not self._iterate(first, end, tolerance, 1) or self._found[first:end].min() < 0:
                    self._found[:] = 0
                    break
                np.maximum(self._found[first:end], 0, out=self._found[first:end])
                first = end
        return self._in_order(self._found)

    def misses(self) -> Floats:
        """Once after `solve`: at most how far each equation is missed, with rounding. They lie there too."""
        self._links.call("add_up", self._size)
        for first in range(0, self._size, _AT_ONCE):
            ahead, found = (values[first : first + _AT_ONCE] for values in (self._given, self._found))
            terms = np.diff(self._starts[first : first + _AT_ONCE + 1])
            ahead[:] = np.abs(ahead - found) + (terms + 4) * EPSILON * (ahead + found)
        return self._in_order(self._given)

    def _solve_part(self, first: int, end: int, tolerance: float) -> None:
        if end - first <= _LARGEST_PART_FACTORED:
            if self._iterate(first, end, tolerance, _ROUNDS_BEFORE_FACTORING):
                return
            with suppress(ModuleNotFoundError):
                self._factor(first, end)
                return
        each = 2 * _STEPS_A_ROUND * int(self._starts[end] - self._starts[first])
        self._iterate(first, end, tolerance, min(_MOST_ROUNDS, 2 + _MOST_STEPS_SWEPT // each))

    def _iterate(self, first: int, end: int, tolerance: float, rounds: int) -> bool:
        """Looks for the values that a sweep leaves as they are. Says whether it has found them."""
        own, random = self._found[first:end], np.random.default_rng(0)
        best = own.copy()

        def swept(values: Floats | float) -> Floats:
            own[:] = values
            self._links.call("sweep", first, end)
            return own

        constant = swept(0).copy()

        def changed(values: Floats) -> Floats:
            """The equations' own side. Values are swept at the constant's length, lest they be lost in it."""
            scale = _length(constant) / (_length(values) or 1) or 1
            np.multiply(values, scale, out=own)
            self._links.call("sweep", first, end)
            np.subtract(constant, own, out=own)
            np.add(np.divide(own, scale, out=own), values, out=own)
            return own

        missing = swept(best) - best
        is_found = (least := _length(missing)) <= tolerance * _length(own)
        for _ in range(0 if is_found else rounds):
            found = best.copy()
            _improve(found, missing, changed, random.random(end - first) - 0.5, tolerance)
            np.subtract(swept(found), found, out=missing)
            left, size = _length(missing), _length(own)
            # Close to the rounding of the sweep itself, no more is to be had.
            is_found = left <= max(2 * tolerance, 8 * EPSILON) * size < inf
            if is_found or left < least:
                best, least = found, left
            else:
                np.subtract(swept(best), best, out=missing)
            if is_found:
                break
        swept(best)
        return is_found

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


def dot(one: Floats, other: Floats) -> np.float64:
    """With no threads, whose number would change the last digits."""
    return np.float64(np.einsum("i,i", one, other))


def _length(values: Floats) -> float:
    return float(np.sqrt(dot(values, values)))


def _improve(
    found: Floats, missing: Floats, changed: Callable[[Floats], Floats], shadow: Floats, tolerance: float
) -> None:
    """One round of BiCGSTAB. `changed` always gives the same array, which may be written to."""
    way, effect, overlap = missing.copy(), np.empty_like(found), dot(shadow, missing)
    for _ in range(_STEPS_A_ROUND):
        effect[:] = spare = changed(way)
        if not np.isfinite(stride := overlap / dot(shadow, effect)):
            return
        found += np.multiply(way, stride, out=spare)
        missing -= np.multiply(effect, stride, out=spare)
        spare = changed(missing)
        if not np.isfinite(damping := dot(spare, missing) / dot(spare, spare)):
            return
        effect *= damping
        way -= effect
        found += np.multiply(missing, damping, out=effect)
        missing -= np.multiply(spare, damping, out=spare)
        if _length(missing) <= tolerance * _length(found):
            return
        before, overlap = overlap, dot(shadow, missing)
        way *= overlap / before * stride / damping
        way += missing
