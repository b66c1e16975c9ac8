"""The seeded source, with Python functions in some seats."""

import pickle
from collections.abc import Iterable, Sequence

from attrs import evolve

from rulekit.base.errors import InputError
from rulekit.batch.runner import SERIAL, TaskRunner
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine
from rulekit.engine.sources import Pick
from rulekit.engine.steps import Step
from rulekit.view.for_programs import answer_for, listed_options, seat_view


def has_function(seats: Iterable[Seat]) -> bool:
    return any(callable(seat.bot) for seat in seats)


def runner_for(seats: Sequence[Seat], runner: TaskRunner) -> TaskRunner:
    """A function stays in the caller's process, where it may keep notes, unless there is an executor."""
    if not runner.executor:
        return SERIAL if has_function(seats) else runner
    for seat in seats:
        try:
            pickle.dumps(seat)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise InputError(f"The bot `{seat.bot_label}` cannot be sent to the executor: {error}") from None
    return runner


class WithFunctions(Seeded):
    """The machine must trace, since a view has the story."""

    def __init__(self, machine: Machine, seed: int, seats: Sequence[Seat], engine: str) -> None:
        self._functions = {at: seat.bot for at, seat in enumerate(seats) if callable(seat.bot)}
        self._names = [seat.bot_label for seat in seats]
        super().__init__(
            machine, seed, [evolve(s, bot="random") if callable(s.bot) else s for s in seats], engine
        )
        self.hosted |= {*self._functions}
        # For each seat, how many steps it has been told of, and the last of them.
        self._told: dict[int, tuple[int, list[Step]]] = {}

    def think(self, request: Pick) -> int | None:
        if not (function := self._functions.get(request.seat)):
            return super().think(request)
        machine, seat = self._machine, request.seat
        count, last = self._told.get(seat, (0, []))
        is_same_game = any(one is other for one, other in zip(machine.steps[count - 1 :], last, strict=False))
        self._told[seat] = len(machine.steps), machine.steps[-1:]
        options = listed_options(machine, request)
        view = seat_view(machine, seat, request, machine.steps[count * is_same_game :])
        given = function(view, [one.option for one in options])
        return answer_for(options, given, f"At `{request.choice}`, the bot `{self._names[seat]}` gave")
