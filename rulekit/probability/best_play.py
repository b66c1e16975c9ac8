"""Finds the best answer to every choice, where one side wants a score high and the other wants it low.

The score of each position is squeezed between a lower and an upper bound, both rounded outwards. This is
interval iteration (Haddad and Monmege, 2014), with deflation where play can go round for ever (Kelmendi
and others, 2018).
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import inf, lcm, prod
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from rulekit.explore.chain import Chain
from rulekit.explore.driver.sweeps import CHANCE, LOWERS, RAISES
from rulekit.explore.float_solver import EPSILON
from rulekit.explore.fraction_solver import TooDear
from rulekit.explore.graph import Graph
from rulekit.explore.links import FAR, Flags, Floats, Links, Numbers
from rulekit.explore.questions import Boundary

_CLOSE_ENOUGH, _LITTLE_CHANGE = 1e-10, 1e-13
_MOST_STEPS_SWEPT, _STEPS_FOR_A_ROUND = 8_000_000_000, 300_000
_MOST_SWEEPS = 300
_MOST_BITS, _BITS_OF_A_NUMBER, _BITS_OF_A_CELL = 2_500_000_000, 50, 38
_MOST_IMPROVEMENTS = 8
_BITS_OF_A_STEP = 29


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
        self._step_sides = graph.of_steps(sides)
        # The steps that answer a choice, with the positions that they leave and reach.
        self._options = np.flatnonzero(self._step_sides).astype(np.int32)
        self._choices = np.flatnonzero((sides != CHANCE) & (graph.degrees > 0)).astype(np.int32)
        self._offering = np.repeat(self._choices, graph.degrees[self._choices])
        self._offered = graph.targets[self._options]

    def _grouped(self, levels: Numbers) -> Iterator[tuple[int, Numbers, Numbers]]:
        """Positions to work out at once, the last first, with their side and a row for each answer."""
        graph = self._graph
        moving = np.flatnonzero(graph.degrees)
        traits = levels[moving] << 32 | graph.degrees[moving] << 2 | self._sides[moving] + 1
        order = np.argsort(traits)
        for group in (
            np.split(moving[order], np.flatnonzero(np.diff(traits[order])) + 1) if len(moving) else ()
        ):
            answers = np.arange(graph.degrees[one := group[0]])[:, None]
            yield self._sides[one], group, graph.targets[graph.starts[group] + answers]

    def strategy(self, effort: float) -> Strategy:
        """`effort` is for making sure in fractions."""
        graph = self._graph
        (links := graph.links(factors=2 * int(graph.degrees.max()) + 2)).find_parts()
        if not links.has_loops and (scale := self._common_denominator(levels := links.highest(each=1))):
            del links
            return self._in_whole_numbers(scale, levels)
        low, high = self._bounds(links)
        del links
        steps = self._chosen(allowed := self._may_be_best(low, high))
        with suppress(TooDear):
            if sure := self._made_sure(steps, effort):
                return sure
        doubtful = self._after_close_calls(steps, allowed, low < high)
        if not doubtful.any():
            return Strategy(steps, Fraction(low[0]), Fraction(high[0]))
        may_stall = self._rounds(allowed)[1] & (2 * low <= self._endless) & (self._endless <= 2 * high)
        draws = doubtful & (may_stall | (self._halves == 1))
        return Strategy(steps, Fraction(low[0]), Fraction(high[0]), True, bool(draws.any()))

    def _after_close_calls(self, steps: Flags, allowed: Flags, is_rough: Flags) -> Flags:
        """What can follow where those steps come to a choice among allowed answers that need not be equal."""
        graph, sources, targets = self._graph, self._offering, self._offered
        taken = np.zeros(graph.size, targets.dtype)
        taken[sources[steps[self._options]]] = targets[steps[self._options]]
        others = np.flatnonzero(allowed[self._options] & (targets != taken[sources]))
        close = sources[others[is_rough[targets[others]] | is_rough[taken[sources[others]]]]]
        origins = np.zeros(graph.size, bool)
        if len(close):
            origins[close] = graph.reached(steps)[close]
        found: Flags = graph.distances(origins, allowed) < FAR
        return found

    def _common_denominator(self, levels: Numbers) -> int | None:
        """Of all scores, if it is small enough to work with."""
        degrees, factors = self._graph.degrees, dict[int, int]()
        rolls = (self._sides == CHANCE) & (degrees > 1)
        for both in np.unique(levels[rolls] << 32 | degrees[rolls]).tolist():
            level, count = divmod(both, 2**32)
            factors[level] = lcm(factors.get(level, 1), count)
        bits = sum((factor - 1).bit_length() for factor in factors.values())
        fits = (bits + _BITS_OF_A_NUMBER) * len(self._graph.targets) <= _MOST_BITS
        return 2 * prod(factors.values()) if fits or bits < _BITS_OF_A_CELL else None

    def _in_whole_numbers(self, scale: int, levels: Numbers) -> Strategy:
        is_small = scale * int(self._graph.degrees.max()) < 2**63
        scores = self._halves.astype(np.int64 if is_small else object) * (scale // 2)
        for side, group, following in self._grouped(levels):
            found = scores[following]
            scores[group] = found.sum(axis=0) // len(found) if side == CHANCE else _best(side, found)
        score = Fraction(int(scores[0]), scale)
        return Strategy(self._chosen(self._may_be_best(scores, scores)), score, score)

    def _bounds(self, links: Links) -> tuple[Floats, Floats]:
        graph, order = self._graph, links.order
        low, high = (np.where(self._is_end, self._halves / 2, start) for start in (0.0, 1.0))
        counts = np.arange(graph.degrees.max() + 1).clip(1)[:, None]
        factors = ((1 + np.array([-1, 1]) * (counts + 2) * EPSILON) / counts).reshape(-1)
        links.call("arrange", graph.size, False)
        links.array("factors")[: len(factors)] = factors
        links.array("ranks")[: graph.size] = self._sides[order]
        links.set(tolerance=_LITTLE_CHANGE, most_sweeps=_MOST_SWEEPS)
        lows, highs = (links.array(name)[: graph.size] for name in ("found", "given"))
        extra, before = 0, inf
        while links.array("swept")[0] + extra < _MOST_STEPS_SWEPT:
            lows[:], highs[:], first = low[order], high[order], 0
            while first < graph.size and links.array("swept")[0] + extra < _MOST_STEPS_SWEPT:
                first = links.call("squeeze", first, graph.size)
            low[order], high[order] = lows, highs
            gap, extra = high - low, extra + _STEPS_FOR_A_ROUND + len(graph.targets)
            if gap.max() < _CLOSE_ENOUGH:
                break
            # A sweep that changes little may yet be far from the end, where play goes round for long.
            links.set(tolerance=0)
            if gap.sum() > 0.9 * before:
                self._deflate(high, low, RAISES)
                self._deflate(low, high, LOWERS)
                extra += 30 * (_STEPS_FOR_A_ROUND + len(graph.targets))
                if (high - low).sum() >= before:
                    break
            before = (high - low).sum()
        return low, high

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
        found: Flags = self._step_sides == CHANCE
        for side, hope, least in (RAISES, high, low), (LOWERS, low, high):
            own = self._sides[self._offering] == side
            found[self._options[own]] = side * hope[self._offered[own]] >= side * least[self._offering[own]]
        return found

    def _chosen(self, allowed: Flags) -> Flags:
        """Of equally good answers, the one that is nearest to an end. Others might put it off for ever."""
        graph, options = self._graph, self._options
        steps: Flags = self._step_sides == CHANCE
        if len(options):
            firsts = np.cumsum(degrees := graph.degrees[self._choices]) - degrees
            ranks = ~allowed[options] * np.int64(2 * FAR)
            if np.add.reduceat(allowed[options], firsts, dtype=np.int32).max() > 1:
                ranks += graph.distances(self._is_end, allowed, back=True)[self._offered]
            steps[np.minimum.reduceat(ranks << _BITS_OF_A_STEP | options, firsts) % 2**_BITS_OF_A_STEP] = True
        return steps

    def _made_sure(self, steps: Flags, effort: float) -> Strategy | None:
        """Those steps, improved until nobody can do better than them in any position."""
        graph = self._graph
        choices = self._options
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
