"""Finds the best answer to every choice, where one side wants a score high and the other wants it low.

The score of each position is squeezed between a lower and an upper bound, both rounded outwards. This is
interval iteration (Haddad and Monmege, 2014), with deflation where play can go round for ever (Kelmendi
and others, 2018).
"""

from contextlib import suppress
from fractions import Fraction
from math import inf, lcm, prod
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from rulekit.explore.chain import EPSILON, Chain, Floats, heights, without_circles
from rulekit.explore.continuations import Boundary
from rulekit.explore.fraction_solver import TooDear
from rulekit.explore.graph import Flags, Graph, Numbers

# Who acts in a position.
LOWERS, CHANCE, RAISES = -1, 0, 1
_CLOSE_ENOUGH = 1e-10
_MOST_STEPS_SWEPT, _STEPS_FOR_A_GROUP = 4_000_000_000, 3_000
_MOST_BITS = 2_000_000_000
_SWEEPS_A_CHECK = 8
_MOST_IMPROVEMENTS = 8


@frozen
class Strategy:
    """With best play the score is from `low` to `high`. `steps` has chance's, and one for each choice.

    Play may come to a `close_call`, a choice whose best answers cannot be told apart. It `sways_draws` if
    those answers can lead to a draw, or to a game without end.
    """

    steps: Flags
    low: Fraction
    high: Fraction
    close_call: bool = False
    sways_draws: bool = False


class BestPlay:
    """`halves` is twice the score of each ending, and `endless` twice that of a game that never ends."""

    def __init__(self, graph: Graph, sides: Numbers, halves: Numbers, endless: int) -> None:
        self._graph, self._sides, self._halves, self._endless = graph, sides, halves, endless
        self._is_end = graph.asking(Boundary.END)
        self._step_sides = sides[graph.sources]
        size, sources, targets = graph.size, graph.sources, graph.targets
        forward = without_circles(size, sources, targets, np.ones(len(targets), bool))
        self._has_circles = not forward.all()
        if self._has_circles:
            forward = without_circles(size, sources, targets, ~graph.asking(Boundary.TURN)[targets])
        self._groups = self._grouped(heights(size, sources[forward], targets[forward]))

    def _grouped(self, levels: Numbers) -> list[tuple[int, int, Numbers, Numbers]]:
        """Positions to work out at once, the last first, with level, side and a row for each answer."""
        graph = self._graph
        moving = np.flatnonzero(graph.degrees)
        traits = np.array([graph.degrees[moving], self._sides[moving], levels[moving]])
        order = np.lexsort(traits)
        cuts = np.flatnonzero(np.diff(traits[:, order]).any(axis=0)) + 1
        groups: list[tuple[int, int, Numbers, Numbers]] = []
        for group in np.split(moving[order], cuts) if len(moving) else ():
            answers = np.arange(graph.degrees[one := group[0]])[:, None]
            groups.append(
                (levels[one], self._sides[one], group, graph.targets[graph.starts[group] + answers])
            )
        return groups

    def strategy(self, effort: float) -> Strategy:
        """`effort` is for making sure in fractions."""
        if not self._has_circles and (scale := self._common_denominator()):
            return self._in_whole_numbers(scale)
        low, high = self._bounds()
        steps = self._chosen(allowed := self._may_be_best(low, high))
        with suppress(TooDear):
            if sure := self._made_sure(steps, effort):
                return sure
        doubtful = self._after_close_calls(steps, allowed, low < high)
        may_stall = self._rounds(allowed)[1] & (2 * low <= self._endless) & (self._endless <= 2 * high)
        draws = doubtful & (may_stall | (self._halves == 1))
        return Strategy(steps, Fraction(low[0]), Fraction(high[0]), bool(doubtful.any()), bool(draws.any()))

    def _after_close_calls(self, steps: Flags, allowed: Flags, is_rough: Flags) -> Flags:
        """What can follow where those steps come to a choice among allowed answers that need not be equal."""
        graph = self._graph
        sources, targets = graph.sources, graph.targets
        taken = np.zeros(graph.size, targets.dtype)
        taken[sources[steps]] = targets[steps]
        others = np.flatnonzero(allowed & (self._step_sides != CHANCE) & (targets != taken[sources]))
        close = sources[others[is_rough[targets[others]] | is_rough[taken[sources[others]]]]]
        origins = np.zeros(graph.size, bool)
        origins[close] = np.isfinite(graph.distances(np.arange(graph.size) == 0, steps))[close]
        found: Flags = np.isfinite(graph.distances(origins, allowed))
        return found

    def _common_denominator(self) -> int | None:
        """Of all scores, if it is small enough to work with."""
        factors: dict[int, int] = {}
        for level, side, _, following in self._groups:
            if side == CHANCE:
                factors[level] = lcm(factors.get(level, 1), len(following))
        bits = sum((factor - 1).bit_length() for factor in factors.values())
        return 2 * prod(factors.values()) if bits * len(self._graph.targets) <= _MOST_BITS else None

    def _in_whole_numbers(self, scale: int) -> Strategy:
        scores = self._halves.astype(object) * (scale // 2)
        for _, side, group, following in self._groups:
            found = scores[following]
            scores[group] = found.sum(axis=0) // len(found) if side == CHANCE else _best(side, found)
        score = Fraction(scores[0], scale)
        return Strategy(self._chosen(self._may_be_best(scores, scores)), score, score)

    def _bounds(self) -> tuple[Floats, Floats]:
        low, high = (np.where(self._is_end, self._halves / 2, start) for start in (0.0, 1.0))
        cost = len(self._graph.targets) + _STEPS_FOR_A_GROUP * (1 + len(self._groups))
        left, before = _MOST_STEPS_SWEPT, inf
        while left > 0:
            for _ in range(_SWEEPS_A_CHECK if self._has_circles else 1):
                self._sweep(low, -1)
                self._sweep(high, 1)
                left -= cost
            gap = high - low
            if gap.max() < _CLOSE_ENOUGH:
                break
            if gap.sum() > 0.99 * before:
                self._deflate(high, low, RAISES)
                self._deflate(low, high, LOWERS)
                left -= 30 * cost
                if (high - low).sum() >= before:
                    break
            before = (high - low).sum()
        return low, high

    def _sweep(self, bound: Floats, outwards: int) -> None:
        for _, side, group, following in self._groups:
            found, count = bound[following], len(following)
            if side != CHANCE or count == 1:
                bound[group] = _best(side, found)
            else:
                mean = found.sum(axis=0) * ((1 + outwards * (count + 2) * EPSILON) / count)
                bound[group] = _best(-outwards, np.array([mean, bound[group]]))

    def _deflate(self, bound: Floats, other: Floats, side: int) -> None:
        """Where its opponent can keep play going round, a side gets just that, or its best way out."""
        graph = self._graph
        sources, targets = graph.sources, graph.targets
        is_wise = side * (other[targets] - other[sources]) <= _CLOSE_ENOUGH
        parts, inside = self._rounds((self._step_sides != -side) | is_wise)
        ways_out = inside[sources] & (self._step_sides == side) & (parts[sources] != parts[targets])
        most = np.full(parts.max() + 1, side * self._endless / 2)
        np.maximum.at(most, parts[sources[ways_out]], side * bound[targets[ways_out]])
        bound[inside] = side * np.minimum(side * bound[inside], most[parts[inside]])

    def _rounds(self, steps: Flags) -> tuple[Numbers, Flags]:
        """The end components, in which players can stay for ever by those steps, and what is in one."""
        graph = self._graph
        sources, targets = graph.sources, graph.targets
        while True:
            parts = graph.parts(steps)
            staying = steps & (parts[sources] == parts[targets])
            counts = np.bincount(sources[staying], minlength=graph.size)
            inside = (counts > 0) & ((self._sides != CHANCE) | (counts == graph.degrees))
            staying &= inside[sources]
            if (staying == steps).all():
                return parts, inside
            steps = staying

    def _may_be_best(self, low: NDArray[Any], high: NDArray[Any]) -> Flags:
        graph = self._graph
        found: Flags = self._step_sides == CHANCE
        for side, hope, least in (RAISES, high, low), (LOWERS, low, high):
            own = np.flatnonzero(self._step_sides == side)
            found[own] = side * hope[graph.targets[own]] >= side * least[graph.sources[own]]
        return found

    def _chosen(self, allowed: Flags) -> Flags:
        """Of equally good answers, the one that is nearest to an end. Others might put it off for ever."""
        graph = self._graph
        steps: Flags = self._step_sides == CHANCE
        options = np.flatnonzero(~steps)
        distances = graph.distances(self._is_end, allowed, back=True)[graph.targets[options]]
        options = options[np.lexsort((distances, ~allowed[options], graph.sources[options]))]
        steps[options[np.unique(graph.sources[options], return_index=True)[1]]] = True
        return steps

    def _made_sure(self, steps: Flags, effort: float) -> Strategy | None:
        """Those steps, improved until nobody can do better than them in any position."""
        graph = self._graph
        choices = np.flatnonzero(self._step_sides != CHANCE)
        for _ in range(_MOST_IMPROVEMENTS):
            leads = self._leads(steps, effort)
            gains = self._step_sides[choices] * (
                leads[graph.targets[choices]] - leads[graph.sources[choices]]
            )
            if not (gains > 0).any():
                break
            better = choices[gains > 0][np.argsort(-gains[gains > 0], kind="stable")]
            positions, best = np.unique(graph.sources[better], return_index=True)
            steps = steps & ~np.isin(graph.sources, positions)
            steps[better[best]] = True
        else:
            return None
        # Nor may the side that is behind be able to keep play going round, against the other's steps.
        for side in RAISES, LOWERS:
            if (side * leads[self._rounds(steps | (self._step_sides == side))[1]] < 0).any():
                return None
        score = leads[0] + Fraction(self._endless, 2)
        return Strategy(steps, score, score)

    def _leads(self, steps: Flags, effort: float) -> NDArray[Any]:
        """With those steps, by how much each position is better than a game that never ends."""
        graph = self._graph
        if len(graph.targets) * 10 > effort:
            raise TooDear
        chain = Chain(graph, steps, from_everywhere=True)
        ends = np.flatnonzero(self._is_end[chain.positions]).tolist()
        given = {end: Fraction(int(self._halves[chain.positions[end]]) - self._endless, 2) for end in ends}
        leads = np.full(graph.size, Fraction(0), object)
        for number, lead in (chain.exactly(given, effort, back=True) if chain.size else {}).items():
            leads[chain.positions[number]] = lead
        return leads


def _best(side: int, rows: NDArray[Any]) -> NDArray[Any]:
    found: NDArray[Any] = rows.min(axis=0) if side == LOWERS else rows.max(axis=0)
    return found
