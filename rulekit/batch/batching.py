"""Cuts many games into batches for a runner. Only the sizes of the batches depend on the clock."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from time import perf_counter

from attrs import evolve

from rulekit.base.errors import RuleFault
from rulekit.batch.function_bots import runner_for
from rulekit.batch.numbered_games import Batch, BatchPlayer
from rulekit.batch.runner import SERIAL, Progress, TaskRunner
from rulekit.batch.setups import Setup
from rulekit.batch.tallies import Tally

DEFAULT_COUNTS = (10_000, 5_000, 2_000, 1_000, 500, 200, 100, 50, 20)
_HOSTED_COUNT = 100
_DEFAULT_TURNS = 700_000
_TRIAL_GAMES, _TRIAL_TURNS = 400, 20_000
_FIRST_GAMES = 10
_BATCH_SECONDS = 0.1
_TRUSTED_SECONDS = 0.005
_WORTH_PROCESSES_SECONDS = 0.4


def usual_count(player: BatchPlayer) -> int:
    """The most of DEFAULT_COUNTS that fit into _DEFAULT_TURNS, by a trial that is the same every time."""
    if player.setup.has_hosted:
        return _HOSTED_COUNT
    games = turns = 0
    start = perf_counter()
    # The games that count will report a fault, with a seed that repeats it.
    with suppress(RuleFault):
        while games < _TRIAL_GAMES and turns < _TRIAL_TURNS:
            tally = evolve(player.batch(range(games, games + 1 + games // 2)), seed=0).play()
            turns += sum(tally.lengths.elements())
            turns += (tally.games - tally.lengths.total()) * player.setup.game.turn_limit
            games += tally.games
            if (seconds := perf_counter() - start) > _TRUSTED_SECONDS:
                player.expect(seconds * min(DEFAULT_COUNTS[0] / games, _DEFAULT_TURNS / max(1, turns)))
    return next((n for n in DEFAULT_COUNTS if n * turns <= _DEFAULT_TURNS * games), DEFAULT_COUNTS[-1])


class Run:
    """The games of one setup. Tallies are added in the order of their games."""

    def __init__(self, setup: Setup, games: int | None) -> None:
        self.player = BatchPlayer(setup)
        self.games = games or usual_count(self.player)
        self.tally = Tally()
        self.seconds = 0.0
        self._handed_out = 0

    @property
    def seconds_left(self) -> float:
        return (self.games - self._handed_out) * self.seconds / self.tally.games

    def take(self, count: int) -> Batch:
        numbers = range(self._handed_out, min(self.games, self._handed_out + count))
        self._handed_out = numbers.stop
        return self.player.batch(numbers)

    def batches(self) -> Iterator[Batch]:
        """They grow only as fast as the timing becomes trustworthy."""
        while self._handed_out < self.games:
            fitting = _BATCH_SECONDS * self.tally.games / (self.seconds or _BATCH_SECONDS)
            yield self.take(1 + int(min(fitting, 4 * self._handed_out)))


def play_out(runs: Sequence[Run], runner: TaskRunner, progress: Progress | None = None) -> None:
    """Of several faults, the same one is raised however the games are spread."""
    runner = runner_for([seat for run in runs for seat in run.player.setup.seats], runner)
    total, run_of = sum(run.games for run in runs), {run.player: run for run in runs}
    done = sum(run.tally.games for run in runs)

    def add(batch: Batch, result: tuple[Tally, float]) -> None:
        nonlocal done
        run, start = run_of[batch.player], perf_counter()
        # What a thread left unplayed is played here, where Ctrl-C can stop it.
        run.tally.extend(batch.finish(result[0]))
        run.seconds += result[1] + perf_counter() - start
        done += len(batch.numbers)
        if run.seconds > _TRUSTED_SECONDS:
            run.player.expect(run.seconds_left)
        if progress:
            progress(done, total)

    def is_short() -> bool:
        return sum(run.seconds_left for run in runs) < _WORTH_PROCESSES_SECONDS

    SERIAL.run(_begun, [run.take(_FIRST_GAMES) for run in runs], add)
    batches = (batch for run in runs for batch in run.batches())
    is_compiled = all(run.player.module for run in runs)
    while not (is_compiled or runner.executor) and is_short() and (batch := next(batches, None)):
        add(batch, _begun(batch))
    if done < total:
        runner.run(_begun, batches, add, is_compiled=is_compiled)


def _begun(batch: Batch) -> tuple[Tally, float]:
    start = perf_counter()
    return batch.begin(), perf_counter() - start
