"""What Hypothesis picks: lineups, stacked decks, openings, and the steps of scenarios.

It is asked only for yes or no. For a number it may take a constant of any module that happens to be loaded,
and then a seed would not fix a run. It only generates, as whole games are too long for its shrinker.
"""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import lru_cache
from random import Random
from typing import TypeVar

from attrs import frozen
from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import seed as with_seed
from hypothesis import strategies as st

from rulekit.conform.cases import ANSWERS, LEANS, SEEDS, Case, Lineup, opening

T = TypeVar("T")

LONGEST_OPENING = 12
_SCENARIO_STEPS = 10
_LONGEST_STRETCH = 32
_FEW = 4
_DEALS = 256


class Action(Enum):
    PLAY_ON = auto()
    FORCE_A_TURN = auto()
    GO_BACK = auto()


@frozen
class ScenarioStep:
    """A step of a scenario, for so many `turns` or with those `answers`."""

    action: Action
    turns: int = 1
    answers: tuple[int, ...] = ()


@frozen
class Plan:
    case: Case
    steps: tuple[ScenarioStep, ...] = ()


class _Picker:
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw
        self._coin = st.booleans()

    def coin(self) -> bool:
        return self._draw(self._coin)

    def below(self, number: int) -> int:
        return sum(self.coin() << place for place in range((number - 1).bit_length())) % number

    def one_of(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def answers(self, count: int) -> tuple[int, ...]:
        """Often one or two keep coming, as runs of a face or a choice find what chance seldom does."""
        pool = [self.below(ANSWERS) for _ in range(min(count, self.one_of((1, 2, count, count))))]
        return tuple(pool if len(pool) == count else (self.one_of(pool) for _ in range(count)))

    def case(self, lineups: Sequence[Lineup], seed: int) -> Case:
        lineup, deal = self.one_of(lineups), Random(f"{seed} {self.below(_DEALS)}").randrange(SEEDS)
        return Case(lineup, deal, self.one_of(LEANS), opening(self.answers(self.below(LONGEST_OPENING + 1))))

    def step(self) -> ScenarioStep:
        action = self.one_of([*Action])
        if action is Action.FORCE_A_TURN:
            return ScenarioStep(action, answers=self.answers(1 + self.below(_FEW)))
        return ScenarioStep(action, 1 + self.below(_LONGEST_STRETCH if action is Action.PLAY_ON else _FEW))


@lru_cache(maxsize=4)
def openings(lineups: tuple[Lineup, ...], count: int, seed: int) -> Sequence[Case]:
    return _generated(lambda picker: picker.case(lineups, seed), count, f"openings {seed}")


@lru_cache(maxsize=4)
def scenarios(lineups: tuple[Lineup, ...], count: int, seed: int) -> Sequence[Plan]:
    def plan(picker: _Picker) -> Plan:
        return Plan(picker.case(lineups, seed), tuple(picker.step() for _ in range(_SCENARIO_STEPS)))

    return _generated(plan, count, f"scenarios {seed}")


def _generated(pick: Callable[[_Picker], T], count: int, seed: str) -> list[T]:
    found: list[T] = []

    @st.composite
    def picked(draw: st.DrawFn) -> None:
        found.append(pick(_Picker(draw)))

    @with_seed(seed)
    @settings(
        settings.get_profile("default"),
        max_examples=count,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    @given(picked())
    def generate(_: None) -> None:
        """The strategy does the work, as a draw costs it far less than it costs a test."""

    generate()
    return found[:count]
