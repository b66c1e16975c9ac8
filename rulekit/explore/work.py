"""Looks for the faults that a graph of positions leaves out.

A position does not hold the work that its turn has used, and best play does not follow an answer that
passes up a win on the spot. Both searches here carry the budget from step to step, so their faults are real.
"""

from math import inf

import numpy as np

from rulekit.base import limits
from rulekit.explore.chain import uneven_chances
from rulekit.explore.explorer import Budget, Explorer
from rulekit.explore.graph import Graph
from rulekit.explore.links import Flags, Numbers
from rulekit.explore.questions import Boundary
from rulekit.explore.size import TooLarge

# A loop is left aside once the chance to be still in it has halved this often.
_HALVINGS = 100
_MOST_STEPS_SWEPT, _STEPS_FOR_A_SWEEP = 1_000_000_000, 2_000
_LEAST_EFFORT, _SHARE_OF_EFFORT, _WORK_BEYOND_WINS = 300_000, 1 / 8, 10 * limits.WORK_PER_TURN
# A position is followed again if it is reached with this much less work left. A light loop is not.
_NOTABLE_WORK = limits.WORK_PER_TURN // 1_000


def dearest_turn(graph: Graph, costs: Numbers) -> float:
    """The most that the steps of a setup or a turn add up to. It is infinite if a loop in one is not free.

    `costs` has the run before the first position, and then each step. None is negative.
    """
    is_turn = graph.asking(Boundary.TURN)
    within = graph.of_steps(~is_turn)
    (links := graph.links(within, costs[1:])).find_parts()
    if links.has_loops:
        parts = links.parts
        if (within & (costs[1:] > 0) & (graph.of_steps(parts) == parts[graph.targets])).any():
            return inf
    ahead, first_steps = links.highest(), graph.starts[:-1][is_turn & (graph.degrees > 0)]
    turns = costs[1:][first_steps] + ahead[graph.targets[first_steps]]
    return float(max(int(costs[0]) + ahead[0], turns.max(initial=0)))


class WorkCheck:
    """Each search may take that `effort`."""

    def __init__(self, graph: Graph, effort: float) -> None:
        self._graph, self._effort = graph, effort
        self._dearest = dearest_turn(graph, graph.work)
        self._usual = (
            self._most_work(np.ones(len(graph.targets), bool)) if self._dearest == inf else self._dearest
        )
        self._is_followed = False

    def check(self, steps: Flags | None = None) -> None:
        """Raises the fault of a turn that runs out of work, unless by those steps it takes vast luck."""
        most = self._usual if steps is None or self._dearest < inf else self._most_work(steps)
        if most > limits.WORK_PER_TURN:
            self._follow_work()

    def check_beyond_wins(self, explorer: Explorer) -> bool:
        """Raises a fault that comes of passing up a win. Says whether all such play was followed.

        It may have no end, as in Pig, so the nearest positions come first.
        """
        if not self._graph.settled.any():
            return True
        effort = _LEAST_EFFORT + self._graph.effort * _SHARE_OF_EFFORT
        usual = int(min(self._usual, 2 * limits.WORK_PER_TURN))
        searched = explorer.pass_up_wins(effort, _WORK_BEYOND_WINS, usual, _NOTABLE_WORK)
        # The search began with a whole budget, but the turn had used some before the win was passed up.
        if usual > searched.lowest:
            self._follow_work()
        return searched.is_whole

    def _follow_work(self) -> None:
        if not (
            self._is_followed or Explorer(self._graph.stepper, Budget(self._effort)).follow_work().is_whole
        ):
            raise TooLarge(self._graph.size, cause="A turn may go on until it passes the limit on work.")
        self._is_followed = True

    def _most_work(self, steps: Flags) -> float:
        """No turn takes more, unless it stays in a loop for more than _HALVINGS."""
        graph = self._graph
        sources, targets, work = graph.sources, graph.targets, graph.work[1:]
        if not steps.all():
            steps = steps & graph.reached(steps)[sources]
        within = steps & ~graph.asking(Boundary.TURN)[targets]
        (links := graph.links(within)).find_parts()
        parts = links.parts
        looping = within & (parts[sources] == parts[targets])
        # A turn passes each level at most once: it may loop there, and then it takes one step out.
        levels = links.highest(each=1)
        dearest = np.zeros(levels.max() + 1, work.dtype)
        np.maximum.at(dearest, levels[sources[steps & ~looping]], work[steps & ~looping])
        most = float(graph.work[0]) + float(dearest.sum(dtype=np.int64))
        if not looping.any():
            return most
        each = _HALVINGS * max(1, int(work[looping].max())) * len(np.unique(levels[sources[looping]]))
        return most + each * _half_life(graph, steps, looping, limits.WORK_PER_TURN // each)


def _half_life(graph: Graph, steps: Flags, looping: Flags, most: int) -> float:
    """After how many steps a loop is as likely left as not, from anywhere. Past `most`, it is infinite."""
    chances = 1 / np.bincount(graph.sources[steps], minlength=graph.size)[graph.sources[looping]]
    codes, uneven = uneven_chances(graph, 1)
    if codes is not None:
        own = codes[looping]
        chances[own > 0] = np.array([0, *map(float, uneven)])[own[own > 0]]
    inside = np.unique(graph.sources[looping])
    sources, targets = (np.searchsorted(inside, found[looping]) for found in (graph.sources, graph.targets))
    staying = np.ones(len(inside))
    for count in range(1, 1 + min(most, _MOST_STEPS_SWEPT // (len(sources) + _STEPS_FOR_A_SWEEP))):
        staying = np.bincount(sources, chances * staying[targets]).astype(float)
        if staying.max() <= 1 / 2:
            return count
    return inf
