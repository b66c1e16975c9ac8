"""The clever bot, as a host sees it."""

import atexit
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from random import Random

from rulekit.backends import ENGINES
from rulekit.backends.wasm.host import OutOfRoom, say_python_plays
from rulekit.core.program import Question
from rulekit.engine.bots.clever.evidence import Evidence
from rulekit.engine.bots.clever.guess import MODULUS
from rulekit.engine.bots.clever.runner import MOST_PLAYOUTS, Runner, SearchProgram, SearchTooLarge
from rulekit.engine.bots.clever.survey import SecretSurvey
from rulekit.engine.bots.clever.witness import SeatWitness
from rulekit.engine.machine import Machine
from rulekit.engine.offered import as_offered
from rulekit.loader.secrets.offers import Offer
from rulekit.model.game import Game


@lru_cache(maxsize=8)
def _search_program(game: Game, players: int) -> SearchProgram:
    return SearchProgram(SecretSurvey(game, players))


# wasmtime cannot free a module once Python has begun to shut down.
atexit.register(_search_program.cache_clear)


class Clever:
    """Make it before the step in which it is asked begins. It costs nothing until then."""

    def __init__(self, machine: Machine, playouts: int, engine: str = ENGINES[0]) -> None:
        assert 1 <= playouts <= MOST_PLAYOUTS and not machine.program.mode.seeded
        machine.journal.is_kept = True
        self._machine, self._playouts, self._engine = machine, playouts, engine

    @cached_property
    def _program(self) -> SearchProgram:
        return _search_program(self._machine.game, self._machine.players)

    @cached_property
    def _witness(self) -> SeatWitness:
        return SeatWitness(self._program.survey)

    @cached_property
    def _runner(self) -> Runner:
        return self._program.runner(self._engine, self._playouts)

    def choose(self, seat: int, seed: int | str) -> int | None:
        """For the choice or race that the machine waits at: the index of that seat's option, or None."""
        try:
            return self._choose(seat, Random(seed).random())
        except OutOfRoom:
            say_python_plays("the clever bot's search takes too much memory")
            self._runner = self._program.runner("python", self._playouts)
            return self._choose(seat, Random(seed).random())

    def _choose(self, seat: int, luck: float) -> int | None:
        witness, runner = self._witness, self._runner
        witness.follow(self._machine.journal, seat)
        question, options = witness.waiting.question, witness.waiting.options
        best, order = -1, self._unshown(seat, question, options)
        if not order:
            evidence = Evidence(self._program.survey, witness)
            order = evidence.order
            with suppress(SearchTooLarge):
                runner.write({**evidence.arrays, "seed": [1 + int(luck * (MODULUS - 1))]})
                best = runner.search(self._playouts)
        if best < 0:
            best = int(luck * (len(order) + question.optional))
        return order[best] if best < len(order) else None

    def _unshown(self, seat: int, question: Question, options: Sequence[int]) -> list[int]:
        """The options as the player gets them, if some show nothing that a search could go by."""
        if self._program.survey.offer(question) not in (Offer.UNPLACED, Offer.BLIND):
            return []
        shown = as_offered(self._machine, [seat], question.name, options)
        return [] if all(option.is_placed for option in shown) else [option.at for option in shown]
