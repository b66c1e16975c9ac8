"""Runs the driver that visits every position, within a budget, and gathers what it finds."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from time import monotonic
from typing import Any, NoReturn, TypeVar

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from rulekit.backends.wasm.host import OutOfRoom, WasmUnavailable
from rulekit.backends.wasm.layout import NONE_CELL
from rulekit.base import limits
from rulekit.base.stack import EVENT_FRAMES, room_for
from rulekit.explore.builder import GraphBuilder
from rulekit.explore.driver import frames
from rulekit.explore.driver.answers import MOST_PUT_IN_ORDER
from rulekit.explore.driver.steps import MOST_SAMPLED, WORK_AN_EFFORT
from rulekit.explore.graph import GameResult, Graph
from rulekit.explore.size import MOST_BYTES, Cells, TooLarge, largest_number, most_varied, runaway
from rulekit.explore.stepper import Runner, Stepper
from rulekit.explore.walk import Walk

T = TypeVar("T")
# A game is first tried in Python, up to the effort that takes about as long as compiling it would.
_QUICK_EFFORT = 6_000
_QUICKLY, _IN_WEBASSEMBLY, _IN_PYTHON = range(3)
# For each of those, the most positions and the most words of their keys.
_ROOM = ((2**13, 2**18), (20_000_000, 2**27), (1_000_000, 2**23))
if sys.platform == "emscripten":
    # A browser may be a phone's, and its Python copies the keys round each call.
    _ROOM = (_ROOM[_QUICKLY], (300_000, 2**21), (300_000, 2**21))
_WORDS_AN_EFFORT, _WORDS_A_POSITION = 2, 32
# Memory is needed to explore, and then to work the figures out. These are bytes a position and a step.
_BYTES_TO_EXPLORE, _BYTES_TO_SOLVE, _BYTES_FOR_BEST_PLAY = (45, 12), (90, 16), (125, 24)
# These are shares of the effort that the budget is likely to allow.
_EFFORT_A_POSITION, _FIRST_CHECK, _MOST_ON_SAMPLES, _FIRST_RUNAWAY = 30, 1 / 4_000, 1 / 100, 1 / 130
_LEAST_CHECKED, _LONG_RUN = 3 * _QUICK_EFFORT, 1_200_000_000
_FEWEST_SAMPLES, _ENOUGH_MET_TWICE = 20, 30
# A number that far outgrows any of the games at random is taken to grow without end.
_RUNAWAY_FACTOR, _LEAST_USUAL_NUMBER, _MORE_IF_CUT_SHORT = 10, 20, 10
_EFFORT_A_CALL, _SLOWER_IN_PYTHON, _ENDLESS = 4_000_000, 100, 2**62
_CAUSES = {
    frames.TOO_LONG: f"The lists that rules hold while they wait have more than {frames.MOST_CELLS:,} items.",
    frames.TOO_MANY_ORDERS: f"More than {MOST_PUT_IN_ORDER} cards or racers are to be put in every order.",
}


@frozen
class Budget:
    """Effort is counted as in `driver/steps.py`. Only the seconds depend on the machine."""

    effort: float = inf
    positions: float = inf
    seconds: float = inf


@frozen
class Searched:
    """`lowest` is the least work that any step left."""

    is_whole: bool
    lowest: int


class _Outgrown(Exception):
    """It is worth compiling after all."""


class Explorer:
    """If it `stops_at_fault`, it raises the first one. If it `settles`, a player takes a win on the spot.

    If it `merges`, the copies of a card that may be revealed are one step.
    """

    _runner: Runner

    def __init__(
        self,
        stepper: Stepper,
        budget: Budget,
        progress: Callable[[int], object] | None = None,
        *,
        stops_at_fault: bool = False,
        settles: bool = False,
        merges: bool = False,
        check_ending: Callable[[GameResult], object] = lambda _: None,
    ) -> None:
        self.stepper = stepper
        self._budget, self._progress, self._check_ending = budget, progress, check_ending
        self._options = {"stops_at_fault": int(stops_at_fault), "settles": int(settles)}
        self._options["merges"] = int(merges and stepper.renames)
        self._deadline = monotonic() + budget.seconds
        self._likely_effort = min(budget.effort, budget.positions * _EFFORT_A_POSITION, _LONG_RUN)
        self._engine, self._is_started = _QUICKLY, False

    def explore(self, turns: float = inf) -> Graph:
        """Raises TooLarge. Given `turns`, it leaves the positions after that many without their steps."""
        return self._on_any_engine(
            lambda: self._visit(turns).graph(self._cell("effort"), self._first_steps())
        )

    def follow_work(self) -> Searched:
        """From the setup by every answer, going on from wherever the least work is left. Raises a fault."""

        def follow() -> Searched:
            self._runner.call("prepare")
            self._runner.call("wait", 0, limits.WORK_PER_TURN)
            return self._search(lambda: int(min(self._budget.effort, _ENDLESS)), most_work=_ENDLESS)

        return self._on_any_engine(follow)

    def pass_up_wins(self, effort: float, most_work: int, usual_work: int, notable_work: int) -> Searched:
        """After `explore`, follows all answers of the settled positions, the nearest first. Raises a fault.

        Its `effort` leaves out that of the rules' work, of which it does `most_work`. A turn that comes back
        into the graph may have `usual_work` ahead. A position is followed again if it is reached with
        `notable_work` less.
        """

        def follow() -> Searched:
            if not self._cell("size"):
                self._visit(inf)
            self._set(status=frames.GOING, nearest_first=1, visited=self._cell("size"))
            for first in range(0, len(self._settled), MOST_SAMPLED):
                self._runner.write(
                    {"sampled": (some := self._settled[first : first + MOST_SAMPLED].tolist())}
                )
                self._runner.call("wait_for_all", len(some))
            until = self._cell("effort") + int(effort)
            return self._search(
                lambda: until + self._cell("work_done") // WORK_AN_EFFORT,
                most_work=most_work,
                usual_work=usual_work,
                notable_work=notable_work,
            )

        return self._on_any_engine(follow)

    @room_for(EVENT_FRAMES)
    def _on_any_engine(self, job: Callable[[], T]) -> T:
        """All give the same positions in the same order. Python has room for fewer, and deeper events."""
        while self._engine < _IN_PYTHON:
            with suppress(_Outgrown, OutOfRoom, WasmUnavailable):
                self._start()
                return job()
            self._engine, self._is_started = self._engine + 1, False
        self._start()
        return job()

    def _start(self) -> None:
        if not self._is_started:
            budget, (positions, words) = self._budget, _ROOM[self._engine]
            # Play past a win is searched beyond the budget, with what room there is.
            effort = budget.effort + _EFFORT_A_CALL
            self._most_positions = positions = int(min(positions, budget.positions + 1, effort))
            words = int(
                min(words, effort * _WORDS_AN_EFFORT, _ROOM[_QUICKLY][1] + positions * _WORDS_A_POSITION)
            )
            if self._engine == _IN_WEBASSEMBLY:
                self._runner = self.stepper.in_webassembly(positions, words)
            else:
                self._runner = self.stepper.in_python(positions, words)[0]
            self._is_started = True

    def _cell(self, name: str) -> int:
        return int(self._runner.scratch(name)[0])

    def _set(self, **cells: float) -> None:
        self._runner.write({name: [int(min(value, _ENDLESS))] for name, value in cells.items()})

    def _go_on(self, entry: str, until: float) -> int:
        """Gives the status. A call is short, so that the clock and Ctrl-C are heard."""
        is_quick, effort = self._engine == _QUICKLY, self._cell("effort")
        if is_quick and effort >= _QUICK_EFFORT:
            raise _Outgrown
        at_once = _EFFORT_A_CALL // (_SLOWER_IN_PYTHON if self._engine == _IN_PYTHON else 1)
        self._runner.call(entry, int(min(until, _QUICK_EFFORT if is_quick else effort + at_once)))
        if (status := self._cell("status")) == frames.FAULTED:
            walk = Walk(self.stepper, self._kept())
            walk.take(self._cell("place"), self._cell("left"))
            assert walk.fault, "the back ends differ on a fault"
            raise walk.fault
        if status == frames.FULL and is_quick:
            raise _Outgrown
        return status

    def _search(self, until: Callable[[], int], **settings: int) -> Searched:
        """`until` gives the effort at which to stop."""
        self._set(next_place=0, end_place=0, lowest=limits.WORK_PER_TURN, **settings)
        status = frames.GOING
        while status == frames.GOING and self._cell("effort") < until():
            if self._cell("work_done") >= settings["most_work"]:
                break
            status = self._go_on("search", until())
        return Searched(status == frames.DONE, self._cell("lowest"))

    def _visit(self, turns: float) -> GraphBuilder:
        budget, self._found = self._budget, GraphBuilder(self.stepper, self._check_ending)
        self._set(last_turn=turns, most_effort=budget.effort, **self._options)
        self._runner.call("begin")
        # Samples tell the size of the whole game, which says nothing about its first turns.
        self._at_least: float | None = None if turns == inf else 0
        self._usual_number: int | None = None
        self._at_first_check: tuple[int, float] | None = None
        next_check = int(max(self._likely_effort * _FIRST_CHECK, _LEAST_CHECKED))
        while True:
            status = self._go_on("visit", min(next_check, budget.effort + 1))
            if status in (frames.GOING, frames.DONE):
                self._found.add(self._runner)
            if status not in (frames.GOING, frames.DONE) or self._share_used() > 1:
                self._refuse(_CAUSES.get(status, ""))
            if status == frames.DONE:
                self._settled = self._found.settled_keys()
                return self._found
            if self._progress:
                self._progress(self._cell("size"))
            if monotonic() > self._deadline:
                self._refuse("The time ran out.")
            if self._cell("effort") >= next_check:
                next_check = 3 * self._cell("effort") // 2
                self._check_growth(is_whole=turns == inf)

    def _share_used(self) -> float:
        positions, steps, words = map(self._cell, ("size", "steps", "keys_end"))
        exploring = positions * _BYTES_TO_EXPLORE[0] + steps * _BYTES_TO_EXPLORE[1] + 8 * words
        each = _BYTES_FOR_BEST_PLAY if self._options["settles"] else _BYTES_TO_SOLVE
        solving = positions * each[0] + steps * each[1]
        held = max(exploring, solving) + 8 * positions * len(self.stepper.observed)
        return max(
            self._cell("effort") / self._budget.effort,
            positions / min(self._budget.positions, self._most_positions),
            held / MOST_BYTES,
        )

    def _refuse(self, cause: str = "") -> NoReturn:
        cause = cause or most_varied(self.stepper, self._positions(self._found.specimens()))
        raise TooLarge(self._cell("size"), self._found.by_turn()[:-1], cause)

    def _check_growth(self, *, is_whole: bool) -> None:
        """Gives up early on a game that is plainly too large."""
        if not self._at_first_check:
            self._at_first_check = self._cell("size"), self._share_used()
            return
        if self._at_least is None:
            self._estimate_size()
        if self._is_hopeless():
            self._refuse()
        if is_whole and self._cell("effort") >= self._likely_effort * _FIRST_RUNAWAY:
            number, array = largest_number(self.stepper, self._positions(self._found.newest))
            if number > _RUNAWAY_FACTOR * _LEAST_USUAL_NUMBER and number > _RUNAWAY_FACTOR * self._usual():
                self._refuse(runaway(self.stepper.program.game, array, number))

    def _is_hopeless(self) -> bool:
        """A dear setup says nothing of the rest, so what was used by the first check may be left out."""
        size, used = self._cell("size"), self._share_used()
        first_size, first_used = self._at_first_check or (0, 0)
        each = min(used / size, (used - first_used) / max(1, size - first_size))
        return (self._at_least or 0) * each > 1.5

    def _estimate_size(self) -> None:
        """A low guess at how many positions there are, from how seldom games at random meet each other.

        This is Chao's estimate of a number of species.
        """
        met: list[NDArray[Any]] = []
        spent, effort = 0, self._cell("effort") // 2
        while not met or spent < self._likely_effort * _MOST_ON_SAMPLES:
            met += (self._sample(effort // _FEWEST_SAMPLES) for _ in range(_FEWEST_SAMPLES))
            spent = effort = spent + effort
            times = np.unique(np.concatenate(met), return_counts=True)[1]
            once, twice = int((times == 1).sum()), int((times == 2).sum())
            self._at_least = len(times) + once**2 / (2 * (twice + 3))
            if twice >= _ENOUGH_MET_TWICE or once < len(times) / 2 or self._is_hopeless():
                break

    def _usual(self) -> int:
        """The largest number with which games at random end."""
        if self._usual_number is None:
            last, cut_short = [], 0
            for game in range(games := 2 * _FEWEST_SAMPLES):
                # They are cut short at different points, as a number is not held at all of them.
                self._sample(self._cell("effort") // (_FEWEST_SAMPLES + game), just_one=True)
                last.append(self._kept())
                cut_short += self._cell("is_cut_short")
            self._usual_number = max(largest_number(self.stepper, last)[0], _LEAST_USUAL_NUMBER)
            self._usual_number *= _MORE_IF_CUT_SHORT if 2 * cut_short > games else 1
        return self._usual_number

    def _sample(self, effort: int, *, just_one: bool = False) -> NDArray[Any]:
        """Plays games at random for about that effort, which does not count. Gives hashes of positions."""
        before = self._cell("effort")
        count = self._runner.call("sample", before + (1 if just_one else effort), effort)
        # What cannot be held may lie where the visit never comes.
        self._set(effort=before, status=frames.GOING)
        return np.array(self._runner.scratch("sampled")[:count])

    def _kept(self) -> Cells:
        cells = self._runner.scratch("kept")[: self._cell("kept_count")]
        return [None if cell == NONE_CELL else cell for cell in cells]

    def _positions(self, keys: Sequence[int]) -> list[Cells]:
        positions = []
        for key in keys:
            self._runner.call("load", key)
            positions.append(self._kept())
        return positions

    def _first_steps(self) -> dict[tuple[str, int], int]:
        steps, marks = self._runner.scratch("first_steps"), self.stepper.marks
        return {(kind, n): steps[at] - 2 for kind in marks for n, at in enumerate(marks[kind]) if steps[at]}
