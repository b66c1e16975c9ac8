"""The odds of a game in which all that is left is chance: a Markov chain.

It works out how often each position is met on average. Every figure is a sum over those.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import fsum

import numpy as np
from attrs import frozen

from rulekit.base.errors import InputError
from rulekit.core.nodes import AskKind
from rulekit.explore.driver.graphs import HALF, HALF_BITS
from rulekit.explore.float_solver import EPSILON, FloatSolver, dot
from rulekit.explore.fraction_solver import ExactSolver, TooDear
from rulekit.explore.graph import GameResult, Graph
from rulekit.explore.links import Flags, Floats, Numbers
from rulekit.explore.questions import Boundary
from rulekit.explore.size import MOST_BYTES, TooLarge

_LARGEST_PART_IN_FRACTIONS, _EFFORT_OF_A_FRACTION = 2_500, 5
# A chain of more positions is not solved to the last digit.
_MOST_SOLVED_FULLY, _ENOUGH, _ROUGHLY = 300_000, 1e-12, 1e-4
# In the length of a game, a turn counts 1, and each position this much.
_LENGTH_OF_A_POSITION = 1 / 16
# NumPy adds in pairs, and so is off by less than this share of what it adds.
_ROUNDING_OF_A_SUM = 64 * EPSILON
_LEAST_SORTED = 50_000
_BYTES_A_POSITION, _BYTES_TO_ITERATE, _BYTES_A_STEP = 84, 56, 12
_NEGLIGIBLE, _TURNS_A_CHECK, _MOST_WORTH = 1e-9, 32, 1e8


class Imprecise(InputError):
    def __str__(self) -> str:
        return (
            "The figures cannot be worked out: too much precision is lost, as something in this game is "
            "extremely rare or takes extremely long.\n`rulekit simulate` measures what a game usually does."
        )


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


def uneven_chances(graph: Graph, first_code: int) -> tuple[Numbers | None, list[Fraction]]:
    """The chances of the steps of merged cards, and of bots that err or race, if any. Each has a code.

    Any other step has 0.
    """
    codes, chances = _merged_chances(graph, first_code) if len(graph.times) else (None, [])
    is_uneven = graph.asking(AskKind.MISJUDGES, AskKind.ORDER)
    if not len(positions := np.flatnonzero(is_uneven)):
        return codes, chances
    asked = graph.subjects[positions].astype(np.int64) << 1 | graph.asking(AskKind.ORDER)[positions]
    _, firsts, which = np.unique(asked, return_index=True, return_inverse=True)
    each = [graph.stepper.chances(int(graph.points[at]), int(graph.subjects[at])) for at in positions[firsts]]
    offsets = first_code + len(chances) + np.cumsum([0, *map(len, each)])[which]
    steps = np.flatnonzero(graph.of_steps(is_uneven))
    codes = np.zeros(len(graph.targets), np.int32) if codes is None else codes
    codes[steps] = steps + np.repeat(offsets - graph.starts[positions], graph.degrees[positions])
    return codes, chances + [chance for own in each for chance in own]


def _merged_chances(graph: Graph, first_code: int) -> tuple[Numbers, list[Fraction]]:
    """Each number of cards that a reveal picks from has a run of codes, one for each number of copies."""
    moving, totals = graph.degrees > 0, np.zeros(graph.size, np.int32)
    totals[moving] = np.add.reduceat(graph.times, graph.starts[:-1][moving], dtype=np.int32)
    reveals = graph.asking(AskKind.REVEAL)
    met, most = np.flatnonzero(np.bincount(totals[reveals])).tolist(), int(graph.times.max())
    # Any other step has 1 for its times.
    before = np.full(graph.size, -1, np.int32)
    before[reveals] = first_code - 1 + most * np.searchsorted(met, totals[reveals])
    codes = graph.of_steps(before)
    codes += graph.times
    return codes, [Fraction(times, total) for total in met for times in range(1, most + 1)]


class Chain:
    """Takes only the `steps` given, each of a position's with the same chance unless the bots are uneven.

    It numbers anew the `positions` that can still end, so that position 0 is the last if it is one of them.
    It does not keep the graph, whose memory may be needed.
    """

    def __init__(self, graph: Graph, steps: Flags | None = None, *, from_everywhere: bool = False) -> None:
        # A lower code is the number of a position's steps.
        self._first_uneven = int(graph.degrees.max()) + 1
        self._codes, self._uneven = uneven_chances(graph, self._first_uneven)
        self._chances = np.array([0, *1 / np.arange(1, self._first_uneven), *map(float, self._uneven)])
        self._links = links = graph.links(steps, self._codes, len(self._chances))
        links.find_parts(from_everywhere=from_everywhere)
        is_end, reached = graph.asking(Boundary.END), links.count
        if links.has_traps or not is_end[graph.degrees == 0].all():
            links.keep(links.highest(is_end, each=0) > 0)
        self._can_go_on = links.count < reached
        largest = links.sort_parts(_LEAST_SORTED)
        if (
            graph.size * _BYTES_A_POSITION + largest * _BYTES_TO_ITERATE + len(graph.targets) * _BYTES_A_STEP
            > MOST_BYTES
        ):
            raise TooLarge(graph.size, graph.by_turn, f"Play can go round among {largest:,} of them.")
        self.positions, self.size = links.order, links.count
        self._is_end, self._is_turn = is_end[self.positions], graph.asking(Boundary.TURN)[self.positions]
        if not links.has_loops and self.size > _MOST_SOLVED_FULLY:
            # The longest game will do, and saves solving.
            longest = links.highest(each=1)[self.positions].astype(np.float64)
            self._lengths = (longest + 1) * (1 + _LENGTH_OF_A_POSITION)
        self._results, self._result_numbers = graph.endings, graph.subjects[self.positions[self._is_end]]
        # The position that follows each start of a turn.
        self._after_turns = graph.targets[graph.starts[self.positions[self._is_turn]]]

    @cached_property
    def _solver(self) -> FloatSolver:
        return FloatSolver(self._links, self._chances)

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

    @np.errstate(all="ignore")
    def ending_after(self, turns: int) -> float:
        """About the chance that a game ends, but only after more than so many turns. Below 1e-9 it is 0.

        It must be asked last, as it may need the chain's memory.
        """
        if not self._is_turn.any():
            return 0.0
        lengths = self._lengths
        of_turns = None if lengths is None else lengths[self._is_turn]

        def is_negligible(chances: Floats | float, turns: int) -> bool:
            """With each turn, the length that is left falls by 1 on average, and so by a share of itself."""
            if lengths is None or of_turns is None:
                return False
            return bool(
                (chances / of_turns).max() * lengths[-1] * (1 - 1 / of_turns.max()) ** turns < _NEGLIGIBLE
            )

        if is_negligible(1, turns) or (self.size > _MOST_SOLVED_FULLY and self._ends_long_before(turns)):
            return 0.0
        size = self._links.size
        is_within = np.zeros(size, bool)
        is_within[self.positions[~self._is_turn]] = True
        ending = self._ending[0][self._is_turn] if self._can_go_on else np.ones(self._is_turn.sum())
        links = self._links.within(is_within, self._codes, len(self._chances))
        del self._links
        vars(self).pop("_solver", None)
        links.find_parts()
        numbers = np.empty(size, np.int32)
        numbers[links.order] = np.arange(size)
        solver, given = FloatSolver(links, self._chances), np.zeros(size)
        solver.face(back=True)
        before, after = numbers[self.positions[self._is_turn]], numbers[self._after_turns]
        # For each start of a turn, the chance to end after more than so many turns from there.
        chances = ending
        for done in range(turns + 1):
            if chances.max() < _NEGLIGIBLE or (
                not done % _TURNS_A_CHECK and is_negligible(chances, turns - done)
            ):
                return 0.0
            given[before] = chances
            chances = (found := solver.solve(given, _ENOUGH))[after]
        if not np.isfinite(chance := float(found[numbers[0]])):
            raise Imprecise
        return min(1.0, chance) if chance >= _NEGLIGIBLE else 0.0

    def _ends_long_before(self, turns: int) -> bool:
        """By Chernoff's bound: let each turn make a game worth more, and see what games are worth on average.

        Every step that is the only one of its position counts as a turn here, which can only make it more.
        """
        self._solver.face(back=True)
        factors = self._links.array("factors")
        factors[1] = (_MOST_WORTH / _NEGLIGIBLE) ** (1 / max(1, turns))
        worth = self._solver.solve(self._is_end + 1.0, 10 * _ENOUGH, gives_up=True)[-1]
        is_bounded = self._solver.misses().max() <= 1
        factors[1] = 1
        return bool(is_bounded and worth < _MOST_WORTH)

    def exactly(self, given: Mapping[int, Fraction], effort: float, *, back: bool) -> dict[int, Fraction]:
        """How often each position is met from those `given`, or going `back`, how much of them lies ahead."""
        if self.size * _EFFORT_OF_A_FRACTION > effort:
            raise TooDear
        self._solver.face(back=True)
        starts = self._links.array("link_starts")[: self.size + 1]
        if starts[-1] * _EFFORT_OF_A_FRACTION > effort:
            raise TooDear
        parts = [[*range(*ends)] for ends in pairwise([0, *self._links.part_ends().tolist()])]
        if max(map(len, parts)) > _LARGEST_PART_IN_FRACTIONS:
            raise TooDear
        links = self._links.array("links")[: starts[-1]]
        sources, targets, codes = (
            np.repeat(np.arange(self.size), np.diff(starts)),
            links & HALF,
            links >> HALF_BITS,
        )
        chances = {
            code: Fraction(1, code) if code < self._first_uneven else self._uneven[code - self._first_uneven]
            for code in np.unique(codes).tolist()
        }
        ones, others = (sources, targets) if back else (targets, sources)
        rows: dict[int, dict[int, Fraction]] = {one: {} for one in range(self.size)}
        for one, other, code in zip(ones.tolist(), others.tolist(), codes.tolist(), strict=True):
            row, chance = rows[one], chances[code]
            row[other] = row[other] + chance if other in row else chance
        return ExactSolver(effort).solve(rows, given, parts if back else reversed(parts))

    def _in_fractions(self, amounts: Sequence[Numbers], effort: float) -> Figures:
        visits = self.exactly({self.size - 1: Fraction(1)}, effort, back=False)
        ends = np.flatnonzero(self._is_end).tolist()
        if self._can_go_on:
            ending = self.exactly(dict.fromkeys(ends, Fraction(1)), effort, back=True)
            visits = {position: often * ending[position] for position, often in visits.items()}
        sums = [
            sum((visits[at] * int(found[at]) for at in np.flatnonzero(found).tolist()), Fraction(0))
            for found in amounts
        ]
        endings = defaultdict[GameResult, Fraction](Fraction)
        for end, number in zip(ends, self._result_numbers.tolist(), strict=True):
            endings[self._results[number]] += visits[end]
        return Figures(endings, sums, self._can_go_on, 0, [0] * len(sums))

    @property
    def _tolerance(self) -> float:
        return EPSILON if self.size <= _MOST_SOLVED_FULLY else _ENOUGH

    @cached_property
    def _lengths(self) -> Floats | None:
        """Each is at least the position's own length, plus the mean of those that follow. None if that fails.

        So no game from a position is longer than this, on average.
        """
        self._solver.face(back=True)
        slack = _LENGTH_OF_A_POSITION / 2
        for tolerance in _ROUGHLY, _ROUGHLY / 1000, EPSILON:
            found = self._solver.solve(self._is_turn + (_LENGTH_OF_A_POSITION + slack), tolerance)
            if self._solver.misses().max() <= slack:
                return found.copy()
        return None

    @cached_property
    def _ending(self) -> tuple[Floats, float]:
        """Each position's chance to end, and the most by which any of their equations is missed."""
        self._solver.face(back=True)
        return self._solver.solve(1.0 * self._is_end, self._tolerance).copy(), float(
            self._solver.misses().max()
        )

    def _in_floats(self, amounts: Sequence[Numbers]) -> Figures:
        """The errors are bounded from how far each solution misses its equations, however it was found.

        A miss at a position moves a figure by that miss, times what the figure is for games begun there.
        """
        if (lengths := self._lengths) is None:
            raise Imprecise
        ending, off = self._ending if self._can_go_on else (1.0, 0.0)
        self._solver.face(back=False)
        visits = self._solver.solve(np.arange(self.size) == self.size - 1, self._tolerance)
        misses = self._solver.misses()
        # Every bound is doubled, which more than covers its own rounding.
        error, moved = 2 * float(misses.sum()), 2 * float(dot(misses, lengths))
        if not np.isfinite(error + moved + off):
            raise Imprecise
        sums, errors = [], []
        for found in amounts:
            sizes = np.abs(found)
            on_turns, elsewhere = (
                float(sizes.max(initial=0, where=own)) for own in (self._is_turn, ~self._is_turn)
            )
            met = np.multiply(visits, sizes, out=misses[::-1])
            rounding = 2 * _ROUNDING_OF_A_SUM * float(met.sum())
            doubt = 2 * off * float(dot(met, lengths)) / _LENGTH_OF_A_POSITION if off else 0
            errors.append(moved * max(on_turns, elsewhere / _LENGTH_OF_A_POSITION) + doubt + rounding)
            np.multiply(visits, found, out=met)
            met *= ending
            if not np.isfinite(errors[-1] + (total := float(met.sum()))):
                raise Imprecise
            sums.append(Fraction(total))
        return Figures(self._endings_in_floats(visits), sums, self._can_go_on, error + 2 * EPSILON, errors)

    def _endings_in_floats(self, visits: Floats) -> dict[GameResult, Fraction]:
        numbers = self._result_numbers
        order = np.argsort(numbers)
        chances, (met, firsts) = (
            visits[self._is_end][order].tolist(),
            np.unique(numbers[order], return_index=True),
        )
        spans = zip(met.tolist(), pairwise([*firsts.tolist(), len(order)]), strict=True)
        return {self._results[number]: Fraction(fsum(chances[first:end])) for number, (first, end) in spans}
