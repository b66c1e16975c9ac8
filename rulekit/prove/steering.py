"""Looks for a legal game that breaks a law, by playing on from whatever came nearest to a counterexample."""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import count
from random import Random
from time import monotonic

from rulekit.backends.smt.steps import Counterexample
from rulekit.conform.referee import violations_on
from rulekit.core.program import Program
from rulekit.engine.machine import Machine
from rulekit.engine.sources import Chance, Pick, Race, Reveal, Source
from rulekit.errors import RuleFault

_MOST_STEPS = 150_000
_MOST_KEPT = 20_000
_STEPS_A_TRY = 12
_TRIES_BETWEEN_NEW_GAMES = 200
# How much a cell counts that the counterexample could also have had otherwise.
_LOOSE = 0.25
# A position seems this much further off each time that it has been played on from.
_WEAR = 0.05


class NumberTape(Source):
    """Answers with its `numbers`, each counted round the options, and adds random ones when they run out."""

    def __init__(self, random: Random, numbers: Sequence[int] = ()) -> None:
        self.numbers = list(numbers)
        self._used = 0
        self._random = random

    def _below(self, bound: int) -> int:
        if self._used == len(self.numbers):
            self.numbers.append(int(self._random.random() * bound))
        self._used += 1
        return self.numbers[self._used - 1] % bound

    def reveal(self, request: Reveal) -> int:
        return request.candidates[self._below(len(request.candidates))]

    def chance(self, request: Chance) -> int:
        return self._below(len(request.options))

    def pick(self, request: Pick) -> int | None:
        index = self._below(len(request.options) + request.optional)
        return index if index < len(request.options) else None

    def race(self, request: Race) -> tuple[int, int] | None:
        tries = [(seat, index) for seat, options in request.options.items() for index in range(len(options))]
        index = self._below(len(tries) + request.optional)
        return tries[index] if index < len(tries) else None


def steer(
    program: Program, players: int, law: str, target: Counterexample, seed: int, seconds: float
) -> tuple[Source, int] | None:
    """The answers of such a game from its setup, and the turn in which it breaks the law."""
    machine, random, end = Machine(program, players), Random(seed), monotonic() + seconds
    state, order = machine.state, count()
    goals = [
        (
            state.arrays[array],
            at,
            target.position[array][at] or 0,
            1 if (array, at) in target.forced else _LOOSE,
        )
        for array, at in target.moved
    ]
    machine.reset(NumberTape(random))
    beginning = (0.0, next(order), state.position(), tuple[int, ...]())
    waiting, seen = [beginning], set[tuple[int, ...]]()
    for attempt in range(_MOST_STEPS // _STEPS_A_TRY):
        if monotonic() > end:
            break
        distance, _, position, numbers = heappop(waiting)
        heappush(waiting, (distance + _WEAR, next(order), position, numbers))
        if attempt % _TRIES_BETWEEN_NEW_GAMES == 0:
            _, _, position, numbers = beginning
        machine.reset(tape := NumberTape(random))
        state.restore(position)
        for _ in range(_STEPS_A_TRY):
            fault = None
            try:
                machine.run("step")
            except RuleFault as error:
                fault = error
            if (fault or machine.breaches) and law in violations_on(machine, fault):
                return NumberTape(random, (*numbers, *tape.numbers)), state.turn
            if fault or machine.over or state.turn >= program.game.turn_limit:
                break
            values = [len(x) if isinstance(x := cells[at], list) else x or 0 for cells, at, _, _ in goals]
            if (key := (state.phase, state.current, *values)) not in seen and len(seen) < _MOST_KEPT:
                seen.add(key)
                distance = sum(
                    weight * abs(value - goal) / (abs(goal) + 1) ** 0.5
                    for value, (_, _, goal, weight) in zip(values, goals, strict=True)
                )
                heappush(waiting, (distance, next(order), state.position(), (*numbers, *tape.numbers)))
    return None
