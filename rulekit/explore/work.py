"""Looks for the faults that a graph of positions leaves out.

A position does not hold the work that its turn has used, and best play does not follow an answer that
passes up a win on the spot. Both searches here carry the budget from step to step, so their faults are real.
"""

from collections import deque
from collections.abc import Iterator
from heapq import heappop, heappush

import numpy as np
from scipy.sparse import csr_array

from rulekit.base import limits
from rulekit.base.stack import EVENT_FRAMES, room_for
from rulekit.core.nodes import AskKind
from rulekit.explore.chain import heights
from rulekit.explore.continuations import Boundary
from rulekit.explore.graph import Flags, Graph, TooLarge, effort_of, points_asking
from rulekit.explore.stepper import FAULT_POINT, Key, Stepper

# A loop is left aside once the chance to be still in it has halved this often.
_HALVINGS = 100
_MOST_STEPS_SWEPT, _STEPS_FOR_A_SWEEP = 1_000_000_000, 2_000
_LEAST_EFFORT, _SHARE_OF_EFFORT, _WORK_BEYOND_WINS = 300_000, 1 / 4, 10 * limits.WORK_PER_TURN
# A position is followed again if it is reached with this much less work left. A light loop is not.
_NOTABLE_WORK = limits.WORK_PER_TURN // 1_000


def check_work(graph: Graph, steps: Flags, effort: float) -> None:
    """Raises the fault of a turn that runs out of work, unless by those steps it takes vast luck."""
    if _most_work(graph, steps) > limits.WORK_PER_TURN:
        _follow_work(graph, effort)


def _follow_work(graph: Graph, effort: float) -> None:
    """From the setup, by every answer."""
    stepper = graph.stepper
    between = {*points_asking(stepper, Boundary.TURN)}
    with room_for(EVENT_FRAMES):
        first = stepper.first()
        # The least work that is left at each position. The search goes on from wherever that is lowest.
        least, pending = {first: stepper.work[0]}, [(stepper.work[0], first, stepper.point)]
        while pending:
            left, key, point = heappop(pending)
            for following in _followers(stepper, key, point, left) if left == least[key] else ():
                effort -= effort_of(stepper, key, max(0, left - stepper.work[0]))
                if effort < 0:
                    raise TooLarge(graph.size, cause="A turn may go on until it passes the limit on work.")
                rest = limits.WORK_PER_TURN if stepper.point in between else stepper.work[0]
                if rest < least.get(following, rest + 1):
                    least[following] = rest
                    heappush(pending, (rest, following, stepper.point))


def check_beyond_wins(graph: Graph, most_effort: float) -> bool:
    """Raises a fault that comes of passing up a win. Says whether all such play was followed.

    It may have no end, as in Pig, so the nearest positions come first.
    """
    if not graph.settled:
        return True
    stepper, effort = graph.stepper, _LEAST_EFFORT + graph.effort * _SHARE_OF_EFFORT
    between = {*points_asking(stepper, Boundary.TURN)}
    usual = _most_work(graph, np.ones(len(graph.targets), bool))
    pending = deque((key, point, limits.WORK_PER_TURN) for key, point in graph.settled)
    # Play that comes back into the graph in mid-turn may do that turn's work again.
    least = {
        key: limits.WORK_PER_TURN + (0 if point in between else usual)
        for key, point in zip(graph.keys, graph.points.tolist(), strict=True)
    }
    work, lowest = 0, limits.WORK_PER_TURN
    with room_for(EVENT_FRAMES):
        while pending and effort > 0 and work < _WORK_BEYOND_WINS:
            key, point, left = pending.popleft()
            for following in _followers(stepper, key, point, left):
                effort, work = effort - effort_of(stepper, key), work + max(0, left - stepper.work[0])
                lowest = min(lowest, stepper.work[0])
                rest = limits.WORK_PER_TURN if stepper.point in between else stepper.work[0]
                if following not in least or rest < least[following] - _NOTABLE_WORK:
                    least[following] = rest
                    pending.append((following, stepper.point, rest))
    # The search began with a whole budget, but the turn had used some before the win was passed up.
    if usual > lowest:
        _follow_work(graph, most_effort)
    return not pending


def _followers(stepper: Stepper, key: Key, point: int, work: int) -> Iterator[Key]:
    for answer in stepper.answers(key, point):
        following = stepper.after(key, answer, work)
        if stepper.point == FAULT_POINT and stepper.fault:
            raise stepper.fault
        yield following


def _most_work(graph: Graph, steps: Flags) -> float:
    """No turn takes more, unless it stays in a loop for more than _HALVINGS."""
    sources, targets, work = graph.sources, graph.targets, graph.work[1:]
    if not steps.all():
        steps = steps & np.isfinite(graph.distances(np.arange(graph.size) == 0, steps))[sources]
    within = steps & ~graph.asking(Boundary.TURN)[targets]
    parts = graph.parts(within)
    looping = within & (parts[sources] == parts[targets])
    onward = within & ~looping
    # A turn passes each level at most once: it may loop there, and then it takes one step out.
    levels = heights(parts.max() + 1, parts[sources[onward]], parts[targets[onward]])[parts]
    dearest = np.zeros(levels.max() + 1, work.dtype)
    np.maximum.at(dearest, levels[sources[steps & ~looping]], work[steps & ~looping])
    most = float(graph.work[0]) + float(dearest.sum(dtype=np.int64))
    if not looping.any():
        return most
    each = _HALVINGS * max(1, int(work[looping].max())) * len(np.unique(levels[sources[looping]]))
    return most + each * _half_life(graph, steps, looping, limits.WORK_PER_TURN // each)


def _half_life(graph: Graph, steps: Flags, looping: Flags, most: int) -> float:
    """After how many steps a loop is as likely left as not, from anywhere. Past `most`, it is infinite."""
    chances = 1 / np.bincount(graph.sources[steps], minlength=graph.size).clip(1)[graph.sources]
    inside = np.unique(graph.sources[looping])
    for at in inside[graph.asking(AskKind.MISJUDGES, AskKind.ORDER)[inside]].tolist():
        own = graph.stepper.chances(graph.keys[at], int(graph.points[at]))
        chances[graph.starts[at] : graph.starts[at + 1]] = [*map(float, own)]
    ends = (np.searchsorted(inside, found[looping]) for found in (graph.sources, graph.targets))
    matrix, staying = csr_array((chances[looping], (*ends,)), shape=(len(inside),) * 2), np.ones(len(inside))
    for count in range(1, 1 + min(most, _MOST_STEPS_SWEPT // (matrix.nnz + _STEPS_FOR_A_SWEEP))):
        if (staying := matrix @ staying).max() <= 1 / 2:
            return count
    return np.inf
