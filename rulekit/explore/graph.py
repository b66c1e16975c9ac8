"""Every position of a game, and which leads to which."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import inf
from random import Random
from time import monotonic
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from scipy.sparse import csgraph, csr_array

from rulekit.base import limits
from rulekit.base.errors import InputError
from rulekit.base.stack import EVENT_FRAMES, collector_paused, room_for
from rulekit.core.nodes import AskKind
from rulekit.core.program import Question
from rulekit.explore.continuations import Boundary
from rulekit.explore.stepper import FAULT_POINT, FAULTED, Key, Stepper, TooManyOrders
from rulekit.model.game import Game
from rulekit.model.logic import Fact, Status
from rulekit.model.types import NUMBER
from rulekit.view.wording import listed

Numbers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

# Effort is about a microsecond's work, but is counted, so that every machine stops at the same place.
_EFFORT_OF_A_STEP, _BYTES_AN_EFFORT, _WORK_AN_EFFORT = 3, 50, 25
_ALL_WORK = 2 * limits.WORK_PER_TURN
_MOST_BYTES, _BYTES_BESIDE_A_KEY, _BYTES_OF_A_STEP = 1_100_000_000, 150, 40
_CHECKS, _STEPS_BETWEEN_CHECKS = 400, 500
# Games are sampled at these checks, for as long as nearly every position of theirs has been met only once.
_SAMPLING_CHECKS, _NEARLY_EVERY = (3, 6, 12), 0.95
_LONG_RUN = 100_000_000
_FEWEST_SAMPLES = 20
# A number that far outgrows any of the games at random is taken to grow without end.
_RUNAWAY_FACTOR, _LEAST_USUAL_NUMBER, _MORE_IF_CUT_SHORT, _NEWEST_WATCHED = 10, 20, 10, 20
_MOST_TURNS_TOLD = 9
_CLOCKS = {"turn": Fact.TURN_NUMBER, "round": Fact.ROUND_NUMBER}


@frozen
class Budget:
    effort: float = inf
    positions: float = inf
    seconds: float = inf


class TooLarge(InputError):
    """`positions` were counted. `by_turn` has how many between turns are first met after 0, 1, 2... turns."""

    def __init__(self, positions: int, by_turn: Sequence[int] = (), cause: str = "") -> None:
        super().__init__(positions, tuple(by_turn), cause)
        self.positions, self.by_turn, self.cause = positions, tuple(by_turn), cause

    def __str__(self) -> str:
        said = f"The game is too large to work out: {self.positions:,} positions were counted so far."
        said += f"\n{self.cause}" * bool(self.cause)
        if shown := self.by_turn[:_MOST_TURNS_TOLD] if self.by_turn[1:] else ():
            counts = ", ".join(f"{count:,}" for count in shown)
            said += f"\nNew positions between turns, after 0 to {len(shown) - 1} turns: {counts}."
        return f"{said}\n`rulekit simulate` measures a game of any size."


@frozen(eq=False, slots=False)
class Graph:
    """Position 0 comes first in the game. Steps are listed by position, in the order of the answers.

    `by_turn` counts the positions between turns and at the end, by the fewest turns that lead to them. `work`
    has what rules, laws, bots and reports spend in the run before the first position, and then in each step.
    `settled` has the positions, with their points, of whose answers only one was followed.
    """

    stepper: Stepper
    keys: list[Key]
    points: Numbers
    starts: Numbers
    targets: Numbers
    by_turn: tuple[int, ...]
    work: Numbers
    settled: Sequence[tuple[Key, int]]
    effort: int

    @property
    def size(self) -> int:
        return len(self.points)

    @cached_property
    def degrees(self) -> Numbers:
        return np.diff(self.starts)

    @cached_property
    def sources(self) -> Numbers:
        return np.repeat(np.arange(self.size, dtype=np.int32), self.degrees)

    def asking(self, *kinds: AskKind | Boundary) -> Flags:
        return np.isin(self.points, points_asking(self.stepper, *kinds))

    def links(self, steps: Flags | None = None) -> csr_array:
        """From each position to the next, along those steps."""
        chosen = slice(None) if steps is None else steps
        sources, targets = self.sources[chosen], self.targets[chosen]
        return csr_array((np.ones(len(sources), np.bool_), (sources, targets)), shape=(self.size, self.size))

    def distances(self, origins: Flags, steps: Flags | None = None, *, back: bool = False) -> NDArray[Any]:
        """The fewest of those steps from any origin, or `back` to one. It is infinite if there is no way."""
        if not origins.any():
            return np.full(self.size, inf)
        links = self.links(steps).T if back else self.links(steps)
        found: NDArray[Any] = csgraph.dijkstra(
            links, indices=np.flatnonzero(origins), unweighted=True, min_only=True
        )
        return found

    def parts(self, steps: Flags | None = None) -> Numbers:
        """The number of each position's strongly connected part."""
        labels: Numbers = csgraph.connected_components(self.links(steps), connection="strong")[1]
        return labels


def effort_of(stepper: Stepper, key: Key, work: int = 0) -> int:
    """Of a step from there that takes so much work."""
    return (
        _EFFORT_OF_A_STEP + stepper.effort_for_cards + len(key) // _BYTES_AN_EFFORT + work // _WORK_AN_EFFORT
    )


def points_asking(stepper: Stepper, *kinds: AskKind | Boundary) -> list[int]:
    return [
        point
        for point, pause in stepper.pauses.items()
        if (pause.question.kind if isinstance(pause.question, Question) else pause.question) in kinds
    ]


def _runaway(game: Game, array: str, number: int) -> str:
    """A clock is part of a position only because something reads it, so that is named too."""
    clock = _CLOCKS.get(array)
    said = f"`{clock or array.rpartition('.')[2]}` has reached {number:,} and may have no end."
    parts = {
        **{f"rule `{rule.name}`": rule.expressions() for rule in game.rules},
        **{f"bot `{bot.name}`": bot.expressions() for bot in game.bots},
        **{f"report `{report.name}`": report.value.walk() for report in game.reports},
    }
    readers = [
        owner
        for owner, own in parts.items()
        if any(isinstance(part, Status) and part.fact is clock for part in game.with_defines(own))
    ]
    return f"{said} It is read by {listed(readers)}." if readers else said


class Explorer:
    """Finds the positions turn by turn. If it `stops_at_fault`, it raises the first one."""

    def __init__(
        self,
        stepper: Stepper,
        budget: Budget,
        progress: Callable[[int], object] | None = None,
        *,
        stops_at_fault: bool = False,
    ) -> None:
        self.stepper = stepper
        self._stops_at_fault = stops_at_fault
        self.effort = 0
        self._effort_of_a_step = _EFFORT_OF_A_STEP + stepper.effort_for_cards
        self._budget, self._progress = budget, progress
        self._deadline = monotonic() + budget.seconds
        self._numbers: dict[Key, int] = {}
        self._keys: list[Key] = []
        self._points = array("i")
        self._targets, self._work = array("i"), array("i")
        self._settled: list[tuple[Key, int]] = []
        self._by_turn: list[int] = []
        self._usual_number = inf
        self._random, self._met, self._needs_samples = Random(0), Counter[Key](), True

    # Called after each run with the position, its point, the answer and where it led. The first run of all
    # comes from FAULTED.
    watch: Callable[[Key, int, Any, Key], None] | None = None
    # Given a position, its point and the end of a game that an answer led to: are its other answers needless?
    settles: Callable[[Key, int, Key], bool] | None = None

    def explore(self, turns: float = inf) -> Graph:
        """Raises TooLarge. Given `turns`, it leaves the positions after that many without their steps."""
        # Samples tell the size of the whole game, which says nothing about its first turns.
        self._needs_samples = turns == inf
        with room_for(EVENT_FRAMES), collector_paused():
            try:
                order, ends = self._visit(turns)
            except TooManyOrders:
                raise self._too_large() from None
        self._numbers.clear()
        visited = np.array(order)
        ranks = np.empty_like(visited)
        ranks[visited] = np.arange(len(visited))
        keys, points = [self._keys[number] for number in order], np.array(self._points)[visited]
        steps = np.array(ends), ranks[self._targets]
        work = np.frombuffer(self._work, np.intc)
        return Graph(
            self.stepper, keys, points, *steps, tuple(self._by_turn), work, self._settled, self.effort
        )

    def _visit(self, turns: float) -> tuple["array[int]", "array[int]"]:
        """The positions in the order of their visits, and where the steps of each end."""
        stepper, numbers, keys, points = self.stepper, self._numbers, self._keys, self._points
        targets, watch, settles = self._targets, self.watch, self.settles
        after, work, law_work = stepper.after, stepper.work, stepper.law_work
        final = {*points_asking(stepper, Boundary.END)} if settles else set()
        between = {*points_asking(stepper, Boundary.TURN, Boundary.END)}
        order, ends = array("i"), array("i", [0])
        keys.append(first := stepper.first())
        numbers[first] = 0
        points.append(stepper.point)
        costs = self._work
        costs.append(spent := min(_ALL_WORK, _ALL_WORK - work[0] - law_work[0]))
        if watch:
            watch(FAULTED, FAULT_POINT, None, first)
        this_turn, next_turn = ([], [0]) if stepper.point in between else ([0], [])
        likely_effort = min(
            self._budget.effort, self._budget.positions * 10 * self._effort_of_a_step, _LONG_RUN
        )
        interval = max(likely_effort / _CHECKS, _STEPS_BETWEEN_CHECKS * self._effort_of_a_step)
        effort, next_check, checks = 0, interval, 0
        while this_turn or next_turn:
            for number in this_turn:
                key, point, last = keys[number], points[number], -1
                if point == FAULT_POINT and self._stops_at_fault and stepper.fault:
                    raise stepper.fault
                found: list[tuple[Key, int, int]] = []
                cost = effort_of(stepper, key)
                for answer in stepper.answers(key, point) if len(self._by_turn) <= turns else ():
                    if answer != last:
                        following, last = after(key, answer), answer
                        spent = _ALL_WORK - work[0] - law_work[0]
                        effort += cost + spent // _WORK_AN_EFFORT
                        if effort > next_check:
                            self.effort, next_check, checks = effort, effort + interval, checks + 1
                            self._check(len(found), checks)
                            after(key, answer)
                    elif watch:
                        after(key, answer)
                    if watch:
                        watch(key, point, answer, following)
                    found.append((following, stepper.point, spent))
                    if settles and stepper.point in final and settles(key, point, following):
                        del found[:-1]
                        self._settled.append((key, point))
                        break
                for following, point, spent in found:
                    target = numbers.setdefault(following, len(keys))
                    if target == len(keys):
                        keys.append(following)
                        points.append(point)
                        (next_turn if point in between else this_turn).append(target)
                    targets.append(target)
                    costs.append(spent if spent < _ALL_WORK else _ALL_WORK)
                order.append(number)
                ends.append(len(targets))
            self._by_turn += [len(next_turn)] * bool(next_turn)
            this_turn, next_turn = next_turn, []
        self.effort = effort
        return order, ends

    def _too_large(self) -> TooLarge:
        return TooLarge(len(self._keys), self._by_turn)

    def _check(self, pending: int, checks: int) -> None:
        budget, count = self._budget, len(self._keys) + pending
        if self._progress:
            self._progress(count)
        held = count * (len(self._keys[-1]) + _BYTES_BESIDE_A_KEY) + len(self._targets) * _BYTES_OF_A_STEP
        used = max(self.effort / budget.effort, count / budget.positions, held / _MOST_BYTES)
        if used > 1 or monotonic() > self._deadline:
            raise self._too_large()
        samples = checks in _SAMPLING_CHECKS and self._needs_samples
        if samples and self._at_least(self.effort) * used / count > 1.5:
            raise self._too_large()
        name, number = self._largest_number(self._keys[-_NEWEST_WATCHED:])
        if number > _RUNAWAY_FACTOR * self._usual_number:
            raise TooLarge(len(self._keys), self._by_turn, _runaway(self.stepper.program.game, name, number))

    def _largest_number(self, keys: Iterable[Key]) -> tuple[str, int]:
        """Of those that positions hold and that have no bounds of their own, with its array."""
        stepper, largest = self.stepper, ("", 0)
        for key in filter(None, keys):
            for name, values in stepper.arrays_in(key).items():
                declared = stepper.program.arrays[name]
                if declared.type == NUMBER and declared.bounds[-1] >= limits.NUMBER - 1:
                    number = max((abs(value or 0) for value in values), default=0)
                    largest = (name, number) if number > largest[1] else largest
        return largest

    def _at_least(self, effort: float) -> float:
        """A low guess at how many positions there are, from how seldom games at random meet each other.

        This is Chao's estimate of a number of species. Openings are left out, as they are alike in any game.
        """
        stepper, random, met = self.stepper, self._random, self._met
        spent, last_of_each, cut_short = 0.0, [], 0
        while spent < effort:
            keys, limit = [stepper.first()], spent + effort / _FEWEST_SAMPLES
            spent += self._effort_of_a_step
            while spent < limit and (answers := stepper.answers(keys[-1], stepper.point)):
                keys.append(stepper.after(keys[-1], answers[int(random.random() * len(answers))]))
                spent += self._effort_of_a_step + len(keys[-1]) // _BYTES_AN_EFFORT
                spent += (_ALL_WORK - stepper.work[0] - stepper.law_work[0]) // _WORK_AN_EFFORT
            met.update({*keys[len(keys) // 2 :]})
            cut_short += spent >= limit
            last_of_each.append(keys[-1 - (len(keys) > 1)])
        stepper.told.clear()
        self._usual_number = max(self._largest_number(last_of_each)[1], _LEAST_USUAL_NUMBER)
        if 2 * cut_short > len(last_of_each):
            self._usual_number *= _MORE_IF_CUT_SHORT
        times = Counter(met.values())
        self._needs_samples = times[1] > _NEARLY_EVERY * len(met)
        return len(met) + times[1] ** 2 / (2 * (times[2] + 3))
