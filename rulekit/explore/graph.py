"""Every position of a game, and which leads to which."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from rulekit.core.nodes import AskKind
from rulekit.explore.links import FAR, Flags, Links, Numbers
from rulekit.explore.questions import Boundary
from rulekit.explore.stepper import Stepper

Item = TypeVar("Item", bound=np.generic)


@frozen
class GameResult:
    winners: tuple[int, ...]
    reports: tuple[int, ...]


@frozen(eq=False, slots=False)
class Graph:
    """Position 0 comes first in the game. Steps are listed by position, in the order of the answers.

    If equal answers were merged, `times` has how many each step stands for. Otherwise it is empty.
    `subjects` has what each position's question is about, and for an end the number of its ending. `observed`
    has a row of the stepper's cells for each. Of the answers of a `settled` one, only one was followed.
    `by_turn` counts the positions between turns and at the end, by the fewest turns that lead to them.

    `work` has what rules, laws, bots and reports spend in the run before the first position, and then in
    each step. So have `law_work`, of the laws alone, and `told`, of whether anything was heard: both are
    empty unless something is to be heard. `first_steps` has the first step to emit each thing that was, or
    -1 for that first run.
    """

    stepper: Stepper
    points: Numbers
    subjects: Numbers
    observed: Numbers
    settled: Flags
    starts: Numbers
    targets: Numbers
    times: Numbers
    endings: Sequence[GameResult]
    by_turn: tuple[int, ...]
    work: Numbers
    law_work: Numbers
    told: Flags
    first_steps: Mapping[tuple[str, int], int]
    effort: int

    @property
    def size(self) -> int:
        return len(self.points)

    @cached_property
    def degrees(self) -> Numbers:
        return np.diff(self.starts)

    @cached_property
    def sources(self) -> Numbers:
        return self.of_steps(np.arange(self.size, dtype=np.int32))

    def of_steps(self, values: NDArray[Item]) -> NDArray[Item]:
        """For each step, the value of the position that it leaves."""
        return np.repeat(values, self.degrees)

    def asking(self, *kinds: AskKind | Boundary) -> Flags:
        by_point = np.zeros(max(self.stepper.pauses) + 1, bool)
        by_point[self.stepper.points_asking(*kinds)] = True
        return by_point[self.points]

    def links(self, steps: Flags | None = None, amounts: Numbers | None = None, factors: int = 1) -> Links:
        return Links(self.stepper.program, self.starts, self.targets, steps, amounts, factors)

    def distances(self, origins: Flags, steps: Flags | None = None, *, back: bool = False) -> Numbers:
        """The fewest of those steps from any origin, or `back` to one. It is FAR if there is no way."""
        if not origins.any():
            return np.full(self.size, FAR, np.int32)
        return self.links(steps).distances(origins, back=back)

    def reached(self, steps: Flags) -> Flags:
        """From position 0."""
        (links := self.links(steps)).find_parts(from_everywhere=False)
        found = np.zeros(self.size, bool)
        found[links.order] = True
        return found

    def parts(self, steps: Flags | None = None) -> Numbers:
        """The number of each position's strongly connected part."""
        (links := self.links(steps)).find_parts()
        return links.parts

    def heights(self, steps: Flags | None = None) -> Numbers:
        """The most of those steps that can be taken from each position, counting none within a part."""
        (links := self.links(steps)).find_parts()
        return links.highest(each=1)
