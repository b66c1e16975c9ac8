"""Gathers the rows that the driver writes into a graph."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulekit.explore.driver import visit
from rulekit.explore.graph import GameResult, Graph
from rulekit.explore.links import Numbers
from rulekit.explore.questions import Boundary
from rulekit.explore.stepper import Runner, Stepper

_NEWEST_WATCHED, _SPECIMENS = 20, 200


class GraphBuilder:
    """The driver's rows, in as few bytes as hold them. `newest` has the keys of the last positions."""

    def __init__(self, stepper: Stepper, check_ending: Callable[[GameResult], object]) -> None:
        self._stepper, self._check_ending = stepper, check_ending
        self._columns: dict[str, list[NDArray[Any]]] = defaultdict(list)
        self._kinds = np.zeros((2, max(stepper.pauses) + 1), bool)
        self._kinds[0, stepper.points_asking(Boundary.END)] = True
        self._kinds[1, stepper.points_asking(Boundary.END, Boundary.TURN)] = True
        self._endings: dict[tuple[int, ...], int] = {}
        self._results: list[GameResult] = []
        self._by_turn: dict[int, int] = defaultdict(int)
        self._some_keys: list[tuple[int, Numbers]] = []
        self.newest: list[int] = []

    def add(self, runner: Runner) -> None:
        def read(name: str, count: str, each: int = 1) -> Numbers:
            return np.frombuffer(runner.scratch(name), np.int64, int(runner.scratch(count)[0]) * each)

        width = visit.ROW + len(self._stepper.observed)
        rows, costs = read("rows", "row_count", width).reshape(-1, width), read("costs", "step_count")
        points, subjects, keys = (
            rows[:, at].copy() for at in (visit.ROW_POINT, visit.ROW_SUBJECT, visit.ROW_KEY)
        )
        if (ends := self._kinds[0][points]).any():
            subjects[ends] = self._numbered(subjects[ends], read("reports", "report_count"))
        if len(turns := rows[self._kinds[1][points], visit.ROW_TURN]):
            for turn, count in enumerate(np.bincount(turns - turns[0]).tolist(), int(turns[0])):
                self._by_turn[turn] += count
        law_work = costs >> 1 & 2**visit.WORK_BITS - 1
        work = (costs >> 1 + visit.WORK_BITS) + law_work
        settled, heard = rows[:, visit.ROW_SETTLED] > 0, slice(None if self._stepper.marks else 0)
        found = {
            "numbers": rows[:, visit.ROW_NUMBER].astype(np.int32),
            "points": _narrow(points),
            "subjects": _narrow(subjects),
            "degrees": _narrow(rows[:, visit.ROW_DEGREE]),
            "observed": rows[:, visit.ROW :].astype(np.int32),
            "settled": settled,
            "settled keys": keys[settled],
            "targets": read("targets", "step_count").astype(np.int32),
            "times": _narrow(read("times", "step_count", int(runner.scratch("merges")[0]))),
            "work": _narrow(work),
            "law work": _narrow(law_work[heard]),
            "told": costs[heard] & 1 > 0,
        }
        for name, column in found.items():
            self._columns[name].append(column)
        self.newest = [*self.newest, *keys[-_NEWEST_WATCHED:].tolist()][-_NEWEST_WATCHED:]
        stride = 1 + len(keys) // _SPECIMENS
        self._some_keys.append((stride, keys[::stride].copy()))

    def _numbered(self, winners: Numbers, reports: Numbers) -> Numbers:
        rows = np.column_stack((winners, reports.reshape(len(winners), -1)))
        # As bytes, whole rows are compared at once.
        _, firsts, which = np.unique(rows.view(f"V{rows[0].nbytes}"), return_index=True, return_inverse=True)
        numbers = []
        for bits, *values in rows[firsts].tolist():
            numbers.append(self._endings.setdefault((bits, *values), len(self._endings)))
            if numbers[-1] == len(self._results):
                seats = (seat for seat in range(self._stepper.players) if bits >> seat & 1)
                self._results.append(GameResult(tuple(seats), tuple(values)))
                self._check_ending(self._results[-1])
        return np.array(numbers)[which.reshape(-1)]

    def by_turn(self) -> tuple[int, ...]:
        return tuple(self._by_turn.values())

    def specimens(self) -> list[int]:
        """Some keys from all over. Even gaps might fall in with a pattern."""
        keys = np.concatenate([np.zeros(1, np.int64), *(found for _, found in self._some_keys)])
        weights = np.concatenate(
            [np.ones(1), *(np.full(len(found), stride) for stride, found in self._some_keys)]
        )
        return [*{*np.random.default_rng(0).choice(keys, _SPECIMENS, p=weights / weights.sum()).tolist()}]

    def settled_keys(self) -> Numbers:
        return self._whole("settled keys")

    def _whole(self, name: str) -> NDArray[Any]:
        return np.concatenate(self._columns.pop(name))

    def graph(self, effort: int, first_steps: dict[tuple[str, int], int]) -> Graph:
        """The driver numbers positions as it finds them, and the graph as they were visited."""
        numbers = self._whole("numbers")
        ranks = np.empty_like(numbers)
        ranks[numbers] = np.arange(len(numbers), dtype=np.int32)
        for targets in self._columns["targets"]:
            targets[:] = ranks[targets]
        starts = np.zeros(len(numbers) + 1, np.int32)
        np.cumsum(self._whole("degrees"), dtype=np.int32, out=starts[1:])
        return Graph(
            self._stepper,
            points=self._whole("points"),
            subjects=self._whole("subjects"),
            observed=self._whole("observed"),
            settled=self._whole("settled"),
            starts=starts,
            targets=self._whole("targets")[1:],
            times=self._whole("times")[1:],
            endings=self._results,
            by_turn=self.by_turn(),
            work=self._whole("work"),
            law_work=self._whole("law work"),
            told=self._whole("told"),
            first_steps=first_steps,
            effort=effort,
        )


def _narrow(values: Numbers) -> Numbers:
    """Of numbers that are not negative. Beware of sums."""
    return values.astype(np.min_scalar_type(-1 - int(values.max(initial=0))))
