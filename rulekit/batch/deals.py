"""Plays numbered deals with any seating. Each has a seed of its own, so every seating begins it alike."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial

from attrs import evolve

from rulekit.backends.wasm.driver import Driver
from rulekit.backends.wasm.host import Instance, OutOfRoom, WasmModule, WasmUnavailable, compile_program
from rulekit.batch import deal_driver
from rulekit.batch.batches import Setup, name_of
from rulekit.batch.deal_driver import MOST_DEALS, NOT_FINISHED
from rulekit.batch.parallel import in_processes, in_threads
from rulekit.engine.bots.seeded import Seat, Seeded, bot_name, generator_for, is_clever
from rulekit.engine.machine import Machine, prepare
from rulekit.errors import RuleFault

Seating = tuple[Seat, ...]
Task = tuple[Seating, range]


class DealPlayer:
    """Gives the ending of each of at most MOST_DEALS deals. Of the setup's seats only the number counts."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._machines: dict[bool, Machine] = {}
        self._playing: set[Instance] = set()
        self._is_stopped = False

    @cached_property
    def _module(self) -> WasmModule | None:
        if self.setup.engine == "wasm":
            scratch = {"games": 1, "turn_limit": 1, "endings": MOST_DEALS}
            driver = Driver((deal_driver,), ("play_deals",), scratch, only_counts=True)
            with suppress(WasmUnavailable):
                return compile_program(prepare(self.setup.game, seeded=True), len(self.setup.seats), driver)
        return None

    def with_seed(self, seed: int) -> "DealPlayer":
        """Without compiling the game again."""
        other = DealPlayer(evolve(self.setup, seed=seed))
        other._module, other._machines = self._module, self._machines
        return other

    def play_all(self, tasks: Iterator[Task], workers: int, *, has_clever: bool) -> Iterator[list[int]]:
        """In the order of the tasks, so that neither a result nor a fault depends on `workers`."""
        if workers == 1:
            yield from map(self.play, tasks)
        elif has_clever or not self._module:
            game = evolve(self.setup.game, laws=(), examples=(), warnings=())
            parcel = pickle.dumps(evolve(self.setup, game=game))
            yield from in_processes(partial(_play_parcel, parcel), tasks, workers)
        else:
            for task, endings in in_threads(self._play_compiled, tasks, workers, self._stop):
                yield endings + self._play_in_python(task[0], task[1][len(endings) :])

    def play(self, task: Task) -> list[int]:
        (seats, deals), endings = self._play_compiled(task)
        return endings + self._play_in_python(seats, deals[len(endings) :])

    def _has_clever(self, seats: Seating) -> bool:
        return any(is_clever(self.setup.game, seat) for seat in seats)

    def _play_compiled(self, task: Task) -> tuple[Task, list[int]]:
        """As far as WebAssembly gets. Any number of threads may be in here at once."""
        (seats, deals), game = task, self.setup.game
        if self._has_clever(seats) or not self._module:
            return task, []
        try:
            instance = self._module.instance()
        except WasmUnavailable:
            return task, []
        bots = [bot_name(game, seat.bot) for seat in seats]
        instance.seat(bots, generator_for(self.setup.seed, seats))
        instance.scratch("turn_limit")[0] = game.turn_limit
        self._playing.add(instance)
        try:
            with suppress(OutOfRoom):
                if not self._is_stopped:
                    instance.call("play_deals", deals.start, len(deals))
        finally:
            self._playing.remove(instance)
        return task, list(instance.scratch("endings")[: instance.scratch("games")[0]])

    def _stop(self) -> None:
        self._is_stopped = True
        for instance in self._playing.copy():
            instance.stop()

    def _play_in_python(self, seats: Seating, deals: Sequence[int]) -> list[int]:
        if not deals:
            return []
        setup, is_seeded = self.setup, not self._has_clever(seats)
        if is_seeded not in self._machines:
            self._machines[is_seeded] = Machine(prepare(setup.game, seeded=is_seeded), len(seats))
        machine, endings = self._machines[is_seeded], []
        source = Seeded(machine, setup.seed, seats, setup.engine)
        for deal in deals:
            source.generator.seek_game(deal)
            try:
                outcome = machine.play(source)
            except RuleFault as fault:
                place = (
                    f"This was on deal {deal + 1:,} of {name_of(setup.game)} with seed {setup.seed}, "
                    f"and these bots in the seats: {', '.join(str(seat.bot) for seat in seats)}."
                )
                raise type(fault)(f"{fault.problem}\n{place}", fault.owner, fault.span) from None
            endings.append(
                sum(1 << seat for seat in {*outcome.winners}) if outcome.finished else NOT_FINISHED
            )
        return endings


@lru_cache(maxsize=1)
def _player_of(parcel: bytes) -> DealPlayer:
    return DealPlayer(pickle.loads(parcel))


def _play_parcel(parcel: bytes, task: Task) -> list[int]:
    return _player_of(parcel).play(task)
