"""Plays all lanes. They meet only between rounds, so it changes nothing where and when each is played."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import call

from attrs import evolve

from rulekit.backends.wasm.host import WasmModule
from rulekit.batch.runner import ALL_CORES, TaskRunner, allow_interrupts
from rulekit.conform.bulk.goals import Prospect, watch_conditions, weigh_goals
from rulekit.conform.bulk.lane import ANY_NUMBER, Candidate, Lane, search_driver
from rulekit.conform.bulk.plan import Quota
from rulekit.core.lowering.games import lower
from rulekit.core.program import Mode
from rulekit.model.game import Game

# A default run plays its random games until it has spent the most, or the least and reached its count.
_LEAST_EFFORT, _MOST_EFFORT = 800_000_000, 3_500_000_000
_FIRST_ROUND_GAMES, _FIRST_ROUND_EFFORT = 700, 50_000_000
_ROUND_EFFORT = 1_000_000_000
# Steering gets this many times the effort of the random games, by its prospect.
_STEERING = {Prospect.NONE: 0.2, Prospect.SOME: 3, Prospect.MUCH: 7}
_MOST_STEERING = 12_000_000_000


class Pool:
    """Raises WasmUnavailable. Its generators give the share of their work that is done, after each round."""

    def __init__(self, game: Game, quotas: Sequence[Quota], runner: TaskRunner) -> None:
        self.program = lower(game, Mode(laws=True, coverage=True, seeded=True, distances=True))
        self._runner = runner
        modules: dict[int, WasmModule] = {}

        def written() -> Iterator[WasmModule]:
            for players in sorted({quota.players for quota in quotas}):
                modules[players] = WasmModule(self.program, players, search_driver(self.program, players))
                allow_interrupts()
                yield modules[players]

        # Here, whatever the executor. One is compiled while the next is written.
        here = ALL_CORES if runner.executor else runner
        here.run(WasmModule.compile, written(), lambda *_: None, is_compiled=True)
        self.lanes = [Lane(self.program, modules[quota.players], quota) for quota in quotas]

    def total(self, counter: str) -> int:
        return sum(lane[counter] for lane in self.lanes)

    def hits(self) -> list[int]:
        return [*map(sum, zip(*(lane.instance.cells("hits") for lane in self.lanes), strict=True))]

    def outcomes(self) -> set[tuple[int, bool]]:
        goals = range(2 * len(self.program.conditions))
        nearest = [lane.instance.scratch("nearest") for lane in self.lanes]
        return {(goal // 2, bool(goal % 2)) for goal in goals if any(near[goal] == 0 for near in nearest)}

    def take_candidates(self) -> list[Candidate]:
        candidates = [candidate for lane in self.lanes for candidate in lane.candidates]
        for lane in self.lanes:
            lane.candidates.clear()
        return candidates

    def sample(self, meanwhile: Callable[[], None], *, exactly: bool) -> Iterator[float]:
        """Plays each lane's quota of games: `exactly`, or else more if they are cheap and fewer if dear."""
        least, most = (0, ANY_NUMBER) if exactly else (_LEAST_EFFORT, _MOST_EFFORT)
        least, most = least // len(self.lanes), most // len(self.lanes)

        def done(lane: Lane) -> float:
            counted = min(lane["games"] / max(1, lane.quota.games), lane["effort"] / least if least else 1)
            is_over = lane.is_retired or not lane.quota.games
            return 1 if is_over else min(1, max(counted, lane["effort"] / most))

        def next_round() -> list[partial[Lane]]:
            self._weigh(sparingly=True)
            return [
                partial(lane.sample, lane.quota.games, min(_ROUND_EFFORT, most - lane["effort"]), least)
                for lane in sorted(self.lanes, key=lambda lane: -lane["effort"])
            ]

        first_games = {lane: min(lane.quota.games, _FIRST_ROUND_GAMES) for lane in self.lanes}
        self._play([partial(lane.sample, games, _FIRST_ROUND_EFFORT) for lane, games in first_games.items()])
        yield 0
        # Python is the slower at its share, so it gets a core to itself. The dearest lane begins beside it.
        self._play(next_round(), meanwhile)
        while (share := min(map(done, self.lanes))) < 1:
            yield share
            self._play(next_round())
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
            self._play([partial(lane.steer, round_effort // len(due)) for lane in due])
            spent += round_effort
            yield min(1, spent / max(due.values()))

    def _weigh(self, *, sparingly: bool = False) -> list[Prospect]:
        points = zip(self.program.points, self.hits(), strict=True)
        unmet = {point.owner for point, hits in points if point.kind == "sometimes" and not hits}
        unmet -= self.program.game.waivers.keys()
        for lane in self.lanes:
            watch_conditions(lane, self.program.conditions, unmet, sparingly=sparingly)
        return weigh_goals(self.lanes, self.program.conditions, unmet)

    def _play(self, rounds: Sequence[partial[Lane]], meanwhile: Callable[[], None] | None = None) -> None:
        """A lane that was played on an executor comes back as a copy."""
        runner, played = self._runner, dict[Quota, Lane]()
        if runner.workers > 1 and not (runner.jobs or meanwhile):
            # With more threads than cores, none is left idle while the last lane ends its round.
            runner = evolve(runner, jobs=len(rounds))

        def take(_: object, lane: Lane) -> None:
            played[lane.quota] = lane

        runner.run(call, rounds, take, is_compiled=True, meanwhile=meanwhile)
        self.lanes = [played.get(lane.quota, lane) for lane in self.lanes]
