"""The odds of a game in which all that is left is chance: a Markov chain.

It works out how often each position is met on average. Every figure is a sum over those.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from math import fsum, inf
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph, linalg

from rulekit.base.errors import InputError
from rulekit.core.nodes import AskKind
from rulekit.explore.continuations import Boundary
from rulekit.explore.fraction_solver import ExactSolver, TooDear
from rulekit.explore.graph import Flags, Graph, Numbers

Floats = NDArray[np.float64]
EPSILON = float(np.finfo(float).eps)
_LARGEST_PART_IN_FRACTIONS, _EFFORT_OF_A_FRACTION = 2_500, 5
_LARGEST_PART_FACTORED, _MOST_FACTORED = 30_000, 300_000
_NEGLIGIBLE = 1e-9


class Imprecise(InputError):
    def __str__(self) -> str:
        return (
            "The figures cannot be worked out: too much precision is lost, as something in this game is "
            "extremely rare or takes extremely long.\n`rulekit simulate` measures what a game usually does."
        )


@frozen
class GameResult:
    winners: tuple[int, ...]
    reports: tuple[int, ...]


@frozen
class Figures:
    """`endings` are chances, and add up to less than 1 if the game can `go_on` for ever.

    A sum of `endings`, each times a number from -1 to 1, is off by at most `error`. `sums` are the means
    of what is added up along a game, with 0 for one that never ends, and `sum_errors` go with them.
    """

    endings: Mapping[GameResult, Fraction]
    sums: Sequence[Fraction]
    can_go_on: bool
    error: float
    sum_errors: Sequence[float]


def endings_of(graph: Graph, positions: Iterable[int]) -> list[GameResult]:
    found = (graph.stepper.arguments(graph.keys[position]) for position in positions)
    return [GameResult(tuple(winners), tuple(map(int, reports))) for winners, *reports in found]


def heights(size: int, sources: Numbers, targets: Numbers) -> Numbers:
    """In a graph without circles, the most steps that can be taken from each position."""
    leading_to = sparse.csr_array((np.ones(len(sources), np.int32), (targets, sources)), shape=(size, size))
    left, found = np.bincount(sources, minlength=size), np.zeros(size, np.int64)
    layer, height = np.flatnonzero(left == 0), 0
    while len(layer):
        found[layer], height = height, height + 1
        starts, counts = leading_to.indptr[layer], leading_to.indptr[layer + 1] - leading_to.indptr[layer]
        places = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        np.subtract.at(left, before := leading_to.indices[places], leading_to.data[places].astype(np.int64))
        layer = np.unique(before[left[before] == 0])
    return found


class Chain:
    """Takes only the `steps` given, each of a position's with the same chance unless the bots are uneven."""

    def __init__(self, graph: Graph, steps: Flags, *, from_everywhere: bool = False) -> None:
        self._graph = graph
        shares = np.bincount(graph.sources[steps], minlength=graph.size)
        origins = np.ones(graph.size, bool) if from_everywhere else np.arange(graph.size) == 0
        reached, is_end = np.isfinite(graph.distances(origins, steps)), graph.asking(Boundary.END)
        kept = reached & np.isfinite(graph.distances(is_end, steps, back=True))
        self._can_go_on = bool((reached & ~kept).any())
        # From here on there are only the positions that can still end, numbered anew.
        self.positions, numbers = np.flatnonzero(kept), np.cumsum(kept) - 1
        self.size = len(self.positions)
        self._steps = np.flatnonzero(steps & kept[graph.sources] & kept[graph.targets])
        self._sources, self._targets = (
            numbers[graph.sources[self._steps]],
            numbers[graph.targets[self._steps]],
        )
        self._shares = shares[graph.sources[self._steps]]
        self._is_end, self._is_turn = is_end[kept], graph.asking(Boundary.TURN)[kept]
        self._uneven = self._uneven_chances()
        chances = 1 / self._shares
        chances[[*self._uneven]] = [*map(float, self._uneven.values())]
        self._matrix = sparse.csr_array((chances, (self._sources, self._targets)), shape=(self.size,) * 2)
        self._parts = csgraph.connected_components(self._matrix, connection="strong")[1]
        self._largest_part = np.bincount(self._parts).max(initial=0)

    def _uneven_chances(self) -> dict[int, Fraction]:
        graph, found = self._graph, dict[int, Fraction]()
        places = np.flatnonzero(graph.asking(AskKind.MISJUDGES, AskKind.ORDER)[graph.sources[self._steps]])
        for position, own in groupby(places.tolist(), lambda place: graph.sources[self._steps[place]]):
            chances = graph.stepper.chances(graph.keys[position], int(graph.points[position]))
            found |= {place: chances[self._steps[place] - graph.starts[position]] for place in own}
        return found

    def figures(self, amounts: Sequence[Numbers], effort: float) -> Figures:
        """Adds up each of `amounts`, a number for every position. In fractions, if the effort allows."""
        if not self.size:
            return Figures({}, [], True, 0, [])
        amounts = [found[self.positions] for found in amounts]
        with suppress(TooDear):
            return self._in_fractions(amounts, effort)
        # What overflows is refused by the bound on the error.
        with np.errstate(all="ignore"):
            return self._in_floats(amounts)

    def ending_after(self, turns: int) -> float:
        """About the chance that a game ends, but only after more than so many turns. Below 1e-9 it is 0."""
        if not self.size:
            return 0.0
        into_turn = sparse.diags_array(1.0 * self._is_turn)
        across = self._matrix @ into_turn
        (within := self._matrix - across).eliminate_zeros()
        sources, targets = within.nonzero()
        parts = csgraph.connected_components(within, connection="strong")[1]
        apart = parts[sources] != parts[targets]
        # In this order the equations are triangular, but for the loops within a turn.
        levels = heights(parts.max() + 1, parts[sources[apart]], parts[targets[apart]])
        order = np.lexsort((parts, levels[parts]))
        turn = _factored((sparse.eye_array(self.size) - within).tocsr()[order][:, order], in_order=True)
        onward, going = across.tocsr()[order][:, order].T, 1.0 * (order == 0)
        for _ in range(turns + (not self._is_turn[0])):
            going = onward @ turn.solve(going, "T")
            if going.sum() < _NEGLIGIBLE:
                return 0.0
        if self._can_go_on:
            solver = _FloatSolver(self._matrix, self._sources, self._targets, self._is_turn, self._parts)
            going *= solver.solve(1.0 * self._is_end, back=True)[0][order]
        return min(1.0, fsum(going)) if going.sum() >= _NEGLIGIBLE else 0.0

    def _endings(self, visits: Mapping[int, Fraction] | Floats) -> dict[GameResult, Fraction]:
        ends, chances = np.flatnonzero(self._is_end), defaultdict[GameResult, Fraction](Fraction)
        for end, ending in zip(ends.tolist(), endings_of(self._graph, self.positions[ends]), strict=True):
            chances[ending] += Fraction(visits[end])
        return chances

    def exactly(self, given: Mapping[int, Fraction], effort: float, *, back: bool) -> dict[int, Fraction]:
        """How often each position is met from those `given`, or going `back`, how much of them lies ahead."""
        if (
            self._largest_part > _LARGEST_PART_IN_FRACTIONS
            or len(self._steps) * _EFFORT_OF_A_FRACTION > effort
        ):
            raise TooDear
        ones, others = (self._sources, self._targets) if back else (self._targets, self._sources)
        rows: dict[int, dict[int, Fraction]] = {one: {} for one in range(self.size)}
        even = {share: Fraction(1, share) for share in np.unique(self._shares).tolist()}
        terms = zip(ones.tolist(), others.tolist(), self._shares.tolist(), strict=True)
        for place, (one, other, share) in enumerate(terms):
            row, chance = rows[one], self._uneven.get(place, even[share])
            row[other] = row[other] + chance if other in row else chance
        parts = self._parts
        across = parts[ones] != parts[others]
        levels = heights(parts.max() + 1, parts[ones[across]], parts[others[across]])
        order = np.lexsort((parts, levels[parts])).tolist()
        return ExactSolver(effort).solve(
            rows, given, ([*part] for _, part in groupby(order, parts.__getitem__))
        )

    def _in_fractions(self, amounts: Sequence[Numbers], effort: float) -> Figures:
        visits = self.exactly({0: Fraction(1)}, effort, back=False)
        if self._can_go_on:
            ends = dict.fromkeys(np.flatnonzero(self._is_end).tolist(), Fraction(1))
            ending = self.exactly(ends, effort, back=True)
            visits = {position: often * ending[position] for position, often in visits.items()}
        sums = [
            sum((visits[at] * int(found[at]) for at in np.flatnonzero(found).tolist()), Fraction(0))
            for found in amounts
        ]
        return Figures(self._endings(visits), sums, self._can_go_on, 0, [0] * len(sums))

    def _in_floats(self, amounts: Sequence[Numbers]) -> Figures:
        """The errors are bounded from how far each solution misses its equations, however it was found.

        A miss at a position moves a figure by that miss, times what the figure is for games begun there.
        """
        solver = _FloatSolver(self._matrix, self._sources, self._targets, self._is_turn, self._parts)
        visits, misses = solver.solve(1.0 * (np.arange(self.size) == 0), back=False)
        lengths, length_misses = solver.solve(np.ones(self.size), back=True, tolerance=1e-3)
        if not length_misses.max() < 0.5:
            raise Imprecise
        # No game from a position meets more positions than this, on average.
        lengths /= 1 - length_misses.max()
        ending, off = np.ones(self.size), 0.0
        if self._can_go_on:
            ending, ending_misses = solver.solve(1.0 * self._is_end, back=True)
            off = ending_misses.max()
        sums = [Fraction(fsum(visits * ending * found)) for found in amounts]
        # Doubled, which more than covers the rounding of these very sums.
        each = 2 * (fsum(misses * lengths) + off * fsum(visits * lengths) + 2 * EPSILON * fsum(visits))
        errors = [each * float(np.abs(found).max()) for found in amounts]
        return Figures(self._endings(visits), sums, self._can_go_on, 2 * fsum(misses), errors)


class _FloatSolver:
    """Factors a small chain. On a large one it iterates, helped by a pass through each turn in order."""

    def __init__(
        self, matrix: Any, sources: Numbers, targets: Numbers, is_turn: Flags, parts: Numbers
    ) -> None:
        self._matrix, size = matrix, matrix.shape[0]
        self._terms = {
            back: np.bincount(sources if back else targets, minlength=size) for back in (False, True)
        }
        self._is_small = size <= _MOST_FACTORED and np.bincount(parts).max() <= _LARGEST_PART_FACTORED
        self._order = np.arange(size)
        equations = sparse.eye_array(size, format="csc") - matrix
        if self._is_small:
            self._factors = _factored(equations)
            return
        forward = without_circles(
            size, sources, targets, (parts[sources] != parts[targets]) | ~is_turn[targets]
        )
        self._order = np.argsort(heights(size, sources[forward], targets[forward]), kind="stable")
        triangle = sparse.tril(equations.tocsr()[self._order][:, self._order], format="csc")
        self._factors = _factored(triangle, in_order=True)

    def solve(self, given: Floats, *, back: bool, tolerance: float = 0) -> tuple[Floats, Floats]:
        """The solution, and for each equation the most by which it is missed, rounding included."""
        matrix, shape = self._matrix if back else self._matrix.T, self._matrix.shape

        def roughly(wanted: Floats) -> Floats:
            found = np.empty_like(wanted)
            found[self._order] = self._factors.solve(wanted[self._order], "N" if back else "T")
            return found

        equations = linalg.LinearOperator(shape, lambda values: values - matrix @ values, dtype=float)
        helper = linalg.LinearOperator(shape, roughly, dtype=float)
        found, worst = np.zeros(shape[0]), inf
        for _ in range(20):
            missing = given - equations @ found
            if not 0 < (missed := np.abs(missing).sum()) < worst / 2 or missed < 4 * EPSILON * found.sum():
                break
            if np.abs(missing).max() < tolerance:
                break
            worst = missed
            if self._is_small:
                found += roughly(missing)
            else:
                wanted = tolerance or max(1e-8 * np.linalg.norm(missing), EPSILON * np.linalg.norm(found))
                found += linalg.gmres(
                    equations, missing, M=helper, rtol=0, atol=wanted, restart=12, maxiter=40
                )[0]
        found = np.maximum(found, 0)
        ahead = matrix @ found
        rounding = (self._terms[back] + 4) * EPSILON * (given + ahead + found)
        return found, np.abs(given + ahead - found) + rounding


def _factored(equations: Any, *, in_order: bool = False) -> Any:
    options = (
        {"permc_spec": "NATURAL", "diag_pivot_thresh": 0, "panel_size": 1, "relax": 1} if in_order else {}
    )
    try:
        return linalg.splu(equations.tocsc(), **options)
    except RuntimeError:
        # They have a solution, but not once their numbers are rounded.
        raise Imprecise from None


def without_circles(size: int, sources: Numbers, targets: Numbers, steps: Flags) -> Flags:
    """Those of the steps that are on no circle made of them."""
    links = sparse.csr_array(
        (np.ones(steps.sum(), bool), (sources[steps], targets[steps])), shape=(size, size)
    )
    parts = csgraph.connected_components(links, connection="strong")[1]
    found: Flags = steps & (parts[sources] != parts[targets])
    return found
