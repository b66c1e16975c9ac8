"""Runs all lanes, each in a thread. They meet only between rounds, so the threads' timing changes nothing."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from threading import Semaphore
from typing import Self

from rulekit.backends.wasm.host import compile_program
from rulekit.batch.parallel import cores
from rulekit.conform.bulk.goals import Prospect, watch_conditions, weigh_goals
from rulekit.conform.bulk.lane import Lane, Lead, search_driver
from rulekit.conform.bulk.plan import Quota
from rulekit.core.lowering.games import lower
from rulekit.core.program import Mode
from rulekit.model.game import Game
from rulekit.stack import room_for

# A default run plays its random games until it has spent the most, or the least and reached its count.
_LEAST_EFFORT, _MOST_EFFORT = 800_000_000, 3_500_000_000
_FIRST_ROUND_GAMES, _FIRST_ROUND_EFFORT = 700, 50_000_000
_ROUND_EFFORT = 1_000_000_000
# Steering gets this many times the effort of the random games, by its prospect.
_STEERING = {Prospect.NONE: 0.2, Prospect.SOME: 3, Prospect.MUCH: 7}
_MOST_STEERING = 12_000_000_000
_ANY_NUMBER = 2**62
_WAKING_SECONDS = 0.1
_FRAMES = 5_000


class Pool:
    """Raises WasmUnavailable. Its generators give the share of their work that is done, after each round."""

    def __init__(self, game: Game, quotas: Sequence[Quota], jobs: int | None) -> None:
        self.program = lower(game, Mode(laws=True, coverage=True, seeded=True, distances=True))
        self.lanes: list[Lane] = []
        # With more threads than cores, none is left idle while the last lane ends its round.
        self._threads = ThreadPoolExecutor(jobs or len(quotas))
        counts = sorted({quota.players for quota in quotas})
        drivers = [search_driver(self.program, players) for players in counts]
        try:
            # Each thread raises the limit on recursion, and may put it back while another still needs it.
            with room_for(_FRAMES):
                compiled = self._threads.map(partial(compile_program, self.program), counts, drivers)
                modules = dict(zip(counts, compiled, strict=True))
            self.lanes = [Lane(modules[quota.players], quota) for quota in quotas]
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for lane in self.lanes:
            lane.stop()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def total(self, counter: str) -> int:
        return sum(lane[counter] for lane in self.lanes)

    def hits(self) -> list[int]:
        return [*map(sum, zip(*(lane.instance.cells("hits") for lane in self.lanes), strict=True))]

    def outcomes(self) -> set[tuple[int, bool]]:
        goals = range(2 * len(self.program.conditions))
        nearest = [lane.instance.scratch("nearest") for lane in self.lanes]
        return {(goal // 2, bool(goal % 2)) for goal in goals if any(near[goal] == 0 for near in nearest)}

    def take_leads(self) -> list[Lead]:
        leads = [lead for lane in self.lanes for lead in lane.leads]
        for lane in self.lanes:
            lane.leads.clear()
        return leads

    def sample(self, meanwhile: Callable[[], None], *, exactly: bool) -> Iterator[float]:
        """Plays each lane's quota of games: `exactly`, or else more if they are cheap and fewer if dear."""
        least, most = (0, _ANY_NUMBER) if exactly else (_LEAST_EFFORT, _MOST_EFFORT)
        least, most = least // len(self.lanes), most // len(self.lanes)

        def done(lane: Lane) -> float:
            counted = min(lane["games"] / max(1, lane.quota.games), lane["effort"] / least if least else 1)
            is_over = lane.is_retired or not lane.quota.games
            return 1 if is_over else min(1, max(counted, lane["effort"] / most))

        def begin(lane: Lane) -> None:
            lane.sample(min(lane.quota.games, _FIRST_ROUND_GAMES), _FIRST_ROUND_EFFORT)

        def go_on(lane: Lane) -> None:
            lane.sample(lane.quota.games, min(_ROUND_EFFORT, most - lane["effort"]))
            if lane["effort"] < least:
                lane.sample(_ANY_NUMBER, least - lane["effort"])

        def go_on_beside(lane: Lane) -> None:
            with other_cores:
                go_on(lane)

        with self._playing(begin, self.lanes):
            pass
        yield 0
        self._weigh(sparingly=True)
        # Python is the slower at its share, so it gets a core to itself. The dearest lane begins beside it.
        other_cores = Semaphore(max(1, cores() - 1))
        with self._playing(go_on_beside, sorted(self.lanes, key=lambda lane: -lane["effort"])):
            try:
                meanwhile()
            finally:
                other_cores.release(len(self.lanes))
        while (share := min(map(done, self.lanes))) < 1:
            yield share
            self._weigh(sparingly=True)
            with self._playing(go_on, self.lanes):
                pass
        yield 1

    def steer(self, most: Prospect) -> Iterator[float]:
        """Goes on for longer while something has not been seen, or only seldom."""
        sampling = self.total("effort")
        budgets = {
            prospect: min(sampling * _STEERING[min(prospect, most)], max(_MOST_STEERING, sampling / 5))
            for prospect in Prospect
        }
        round_effort = min(_ROUND_EFFORT, int(budgets[Prospect.NONE]))
        spent = 0
        while True:
            prospects = zip(self.lanes, self._weigh(), strict=True)
            due = {lane: budgets[prospect] for lane, prospect in prospects if spent + 1 < budgets[prospect]}
            if not (due and round_effort):
                return
            with self._playing(partial(Lane.steer, effort=round_effort // len(due)), [*due]):
                spent += round_effort
            yield min(1, spent / max(due.values()))

    def _weigh(self, *, sparingly: bool = False) -> list[Prospect]:
        points = zip(self.program.points, self.hits(), strict=True)
        unmet = {point.owner for point, hits in points if point.kind == "sometimes" and not hits}
        unmet -= self.program.game.waivers.keys()
        for lane in self.lanes:
            watch_conditions(lane, self.program.conditions, unmet, sparingly=sparingly)
        return weigh_goals(self.lanes, self.program.conditions, unmet)

    @contextmanager
    def _playing(self, play: Callable[[Lane], None], lanes: Sequence[Lane]) -> Iterator[None]:
        rounds = [self._threads.submit(play, lane) for lane in lanes]
        yield
        # On some systems Ctrl-C is not heard in a wait with no end.
        while wait(rounds, _WAKING_SECONDS).not_done:
            pass
        for played in rounds:
            played.result()
