"""Runs a game's examples."""

from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from enum import Enum
from itertools import permutations
from math import floor
from random import Random
from typing import Any

from attrs import evolve, frozen

from rulekit.backends.generator import Generator
from rulekit.base.errors import RuleFault
from rulekit.core.lowering.games import lower
from rulekit.core.program import Program, example_entry
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.long_turns import OPENING_OF_A_TURN, TurnTooLong, cap_story
from rulekit.engine.machine import Breach, Machine
from rulekit.engine.sources import Chance, Pick, Race, Several
from rulekit.engine.state import Position
from rulekit.engine.steps import Step
from rulekit.model import logic
from rulekit.model.game import Example, Game
from rulekit.model.logic import Stmt
from rulekit.model.types import CARD

_SEED = 0
_MOST_RACERS_LISTED = 6

# The options that would do, or ANY_OPTION.
Wanted = Collection[int] | int


class ExampleOutcome(Enum):
    PASSED = "passed"
    # It can be played, and an expectation is not met.
    CHANGED = "changed"
    # Its own lines can no longer be carried out: a card is gone, say, or an answer is not offered.
    MISFIT = "misfit"
    # A rule or a bot asked for something impossible.
    FAULT = "fault"


@frozen
class ExampleRun:
    """`steps` is what the `when` lines set off, between the positions `before` and `after`.

    If a turn was too long to tell, the story is `cut` soon after that turn begins.
    """

    example: Example
    breach: Breach | None
    fault: RuleFault | None
    steps: tuple[Step, ...]
    before: Position
    after: Position
    hits: tuple[int, ...]
    outcome: ExampleOutcome
    cut: bool = False

    @property
    def passed(self) -> bool:
        return self.outcome is ExampleOutcome.PASSED


def run_examples(program: Program) -> list[ExampleRun]:
    """`program` must be prepared with `examples=True`."""
    return [run_example(program, number) for number in range(len(program.game.examples))]


def run_example(program: Program, number: int) -> ExampleRun:
    example = program.game.examples[number]
    if example.laws and not program.mode.laws:
        program = lower(program.game, evolve(program.mode, laws=True))
    allowed = program.game.players
    machine = Machine(program, example.players if example.players in allowed else allowed[0])
    stage, completed = _Stage(machine), False
    cap_story(machine)
    fault = RuleFault(example.misfit, "", example.span) if example.misfit else None
    try:
        machine.start(stage)
        if not example.has_when:
            stage.steps += machine.steps
        completed = machine.run(example_entry(number))
    except RuleFault as error:
        fault = error
        stage.end_when()
    except TurnTooLong:
        stage.end_when()
        steps = stage.steps or machine.steps
        start = next(place for place, step in enumerate(steps) if step.turn == steps[-1].turn)
        untold = run_example(lower(program.game, evolve(program.mode, trace=False)), number)
        return evolve(untold, steps=tuple(steps[: start + OPENING_OF_A_TURN]), cut=True)
    if not (fault or completed):
        fault = RuleFault("The game ended while the example was being set up.", "", example.span)
    after = machine.state.position()
    breach = next((found for found in machine.breaches if _concerns(program.game, example, found)), None)
    if fault is None:
        outcome = ExampleOutcome.CHANGED if breach else ExampleOutcome.PASSED
    elif stage.answer_refused or not fault.owner.startswith(("rule ", "bot ")):
        outcome = ExampleOutcome.MISFIT
    else:
        outcome = ExampleOutcome.FAULT
    before = stage.before or after
    run = ExampleRun(example, breach, fault, tuple(stage.steps), before, after, tuple(machine.hits), outcome)
    machine.close()
    return run


def _concerns(game: Game, example: Example, breach: Breach) -> bool:
    return breach.site.role == "example" or breach.site.name in set(example.laws) - game.waivers.keys()


def example_start(machine: Machine) -> Position:
    """Plays the setup that every example begins with."""
    machine.start(_Stage(machine))
    return machine.state.position()


class _ExampleGenerator(Generator):
    """What an example leaves to chance is part of its meaning, so these draws must never change.

    They use only `Random.random`, whose results Python keeps the same from version to version.
    """

    def __init__(self) -> None:
        super().__init__(_SEED)
        self._random = Random(_SEED).random

    def below(self, number: int) -> int:
        return floor(self._random() * number)

    def shuffle(self, items: list[int]) -> None:
        items.sort(key=lambda _: self._random())

    def fastest_first(self, racers: list[int]) -> list[int]:
        if len(racers) > _MOST_RACERS_LISTED:
            return sorted(racers, key=lambda _: self._random())
        orders = [*permutations(racers)]
        return [*orders[self.below(len(orders))]]


class _Stage(Seeded):
    """Gives the rolls and answers that the example fixes. The rest is seeded, with the default bot."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine, _SEED)
        self.use(_ExampleGenerator())
        self.machine = machine
        self.steps: list[Step] = []
        self.before: Position | None = None
        self._is_in_when = False
        # This fault is raised while a rule waits for the answer, but is not the rule's.
        self.answer_refused = False
        self._rolls: dict[str, deque[int]] = defaultdict(deque)
        self._answers: dict[str, list[tuple[int, Wanted]]] = {}
        self._racing: dict[Race, dict[int, Wanted]] = {}
        self._stacked: set[int] = set()
        # The choice of several that the example has begun to answer. No bot may finish it.
        self._begun: Several | None = None

    def stage(self, statement: Stmt, operands: Sequence[Any]) -> None:
        match statement:
            case logic.StackPile():
                self._stack_pile(statement.cards, *operands)
            case logic.StackDie():
                self._rolls[statement.die] += statement.faces
            case logic.GiveAnswers():
                answers = self._answers.setdefault(statement.choice, [])
                answers += ((operands[0], wanted) for wanted in operands[1:])
            case logic.Happen() if operands[0]:
                self._begin_when()
            case logic.Happen():
                self.end_when()

    def _begin_when(self) -> None:
        machine = self.machine
        if machine.over:
            raise RuleFault("The game is over already.")
        if self.before is None:
            self.before = machine.state.position()
            # What `given` sets up need not be lawful.
            machine.forget_broken_laws()
        self._stacked.clear()
        self._is_in_when = True
        if machine.tracer:
            machine.tracer.begin()

    def end_when(self) -> None:
        if self._is_in_when and self.machine.tracer:
            self.machine.tracer.pause()
            self.steps += self.machine.steps
        self._is_in_when = False

    def _stack_pile(self, wanted: Sequence[Sequence[int]], target: int) -> None:
        """Swaps cards into place, so that no pile changes its size unless the target is too short."""
        piles, where = self.machine.state.piles, self.machine.state.where
        self._stacked -= set(piles[target])
        for depth, candidates in enumerate(wanted, start=1):
            free = [card for card in candidates if card not in self._stacked]
            if not free:
                raise RuleFault("The game has too few such cards to stack them all.")
            card = max(free, key=lambda found: (where[found] == target, len(piles[where[found]])))
            if depth > len(piles[target]):
                filler = self._filler(card, target)
                piles[where[filler]].remove(filler)
                piles[target].insert(0, filler)
                where[filler] = target
            self.machine.state.swap(card, piles[target][-depth])
            self._stacked.add(card)

    def _filler(self, wanted: int, target: int) -> int:
        """A card that can be spared to lengthen the target: one from the largest other pile."""
        state, cards = self.machine.state, self.machine.game.parts.cards
        spare = (
            card
            for card in range(len(cards))
            if card not in self._stacked
            and state.where[card] != target
            and cards[card].set_name == cards[wanted].set_name
        )
        return max(spare, key=lambda card: (len(state.piles[state.where[card]]), card == wanted))

    def chance(self, request: Chance) -> int:
        rolls = self._rolls[request.name]
        return request.options.index(rolls.popleft()) if rolls else super().chance(request)

    def _next_answer(self, choice: str, seat: int) -> Wanted | None:
        waiting = self._answers.get(choice, [])
        place = next((index for index, (who, _) in enumerate(waiting) if who == seat), None)
        return None if place is None else waiting.pop(place)[1]

    def pick(self, request: Pick) -> int | None:
        wanted = self._next_answer(request.choice, request.seat)
        several, who = request.several, f"Player {request.seat + 1}"
        if wanted is None and not (several and several is self._begun):
            return None if request.choice in self._answers and request.optional else super().pick(request)
        self._begun = several
        index = None if wanted is None else self._first_match(request, request.options, wanted)
        if index is None and (wanted or not request.optional):
            self.answer_refused = True
            offered, chosen = (
                ", ".join(f"`{key}`" for key in self.machine.spelling.keys(request.type, items))
                for items in (request.options, several.chosen if several else ())
            )
            problem = f"{who} is not offered the example's answer at `{request.choice}`"
            if several and several.chosen:
                problem += f" after {chosen}" if wanted else f", as {chosen} is not yet a whole answer"
            left = " Others do not meet `so that`." * bool(several and several.sets)
            raise RuleFault(f"{problem}. The options are {offered}.{left}")
        return index

    def race(self, request: Race) -> tuple[int, int] | None:
        """Racers act in the order of their `answers` lines. One whose option has gone is too late."""
        if request.choice not in self._answers:
            return super().race(request)
        if request not in self._racing:
            order = dict.fromkeys(seat for seat, _ in self._answers[request.choice] if seat in request.racers)
            self._racing[request] = {seat: self._next_answer(request.choice, seat) or () for seat in order}
        waiting = self._racing[request]
        for seat in list(waiting):
            index = self._first_match(request, request.options.get(seat, ()), waiting.pop(seat))
            if index is not None:
                return seat, index
        return None

    def _first_match(self, request: Pick | Race, options: Sequence[int], wanted: Wanted) -> int | None:
        """A die is also known by its face, and faces are numbered on from the cards."""
        faces = self.machine.state.arrays.get("faces") if request.type == CARD else None
        for index, option in enumerate(options):
            face = None if not faces or faces[option] is None else len(faces) + faces[option]
            if isinstance(wanted, int) or option in wanted or face in wanted:
                return index
        return None
