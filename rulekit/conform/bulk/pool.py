"""Plays all lanes. They meet only between rounds, so it changes nothing where and when each is played."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import call

from attrs import evolve

from rulekit.backends.wasm.host import WasmModule, WasmUnavailable
from rulekit.batch.runner import ALL_CORES, TaskRunner, allow_interrupts
from rulekit.conform.bulk.goals import Prospect, watch_conditions, weigh_goals
from rulekit.conform.bulk.lane import Candidate, Lane, search_driver, search_module
from rulekit.conform.bulk.plan import Quota
from rulekit.conform.bulk.skimmer import skimming_module
from rulekit.core.lowering.games import lower
from rulekit.core.nodes import commands_in
from rulekit.core.program import Mode
from rulekit.model.game import Game

# A default run plays its count of random games, but more or fewer to keep their effort between these.
_LEAST_EFFORT, _MOST_EFFORT = 1_700_000_000, 8_300_000_000
_FIRST_ROUND_GAMES, _FIRST_ROUND_EFFORT = 700, 50_000_000
# The second round shows what a game costs, and which goals are usual. It has this share of the games.
_SECOND_ROUND_SHARE, _SECOND_ROUND_EFFORT = 0.05, 200_000_000
_ROUND_EFFORT = 1_000_000_000
# Shortcuts are worth compiling for this much effort, for each command of the program.
_WORTH_SHORTCUTS = 500_000
# Steering gets this many times the effort of the random games, by its prospect, or less in a default run.
_STEERING = {Prospect.NONE: 0.2, Prospect.SOME: 3, Prospect.MUCH: 7}
_STEERING_BY_DEFAULT = 0.43
_MOST_STEERING = 12_000_000_000


class Pool:
    """Raises WasmUnavailable. Its generators give the share of their work that is done, after each round."""

    def __init__(self, game: Game, quotas: Sequence[Quota], runner: TaskRunner) -> None:
        self.program = lower(game, Mode(laws=True, coverage=True, seeded=True, distances=True))
        self._runner = runner
        self._counts = sorted({quota.players for quota in quotas})
        allow_interrupts()
        module = search_module(self.program, self._counts)
        self.lanes = [Lane(self.program, module, quota) for quota in quotas]
        self._effort_to_steer_by = 0.0

    @property
    def games(self) -> int:
        return sum(lane.played for lane in self.lanes)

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

    def sample(self, meanwhile: Callable[[], None], *, exactly: bool, depth: float = 1) -> Iterator[float]:
        """Plays each lane's quota of games: `exactly`, or else more if they are cheap and fewer if dear.

        `depth` is the share of a default run's effort that is then meant.
        """
        lanes = len(self.lanes)
        first = [min(lane.quota.games, _FIRST_ROUND_GAMES) for lane in self.lanes]
        self._play(
            [partial(lane.sample, n, _FIRST_ROUND_EFFORT) for lane, n in zip(self.lanes, first, strict=True)]
        )
        yield 0
        self._weigh(sparingly=True)
        self._play(
            [
                partial(
                    lane.sample, int(lane.quota.games * _SECOND_ROUND_SHARE), _SECOND_ROUND_EFFORT // lanes
                )
                for lane in self.lanes
            ]
        )
        yield 0

        def games_due(lane: Lane) -> int:
            least, most = (
                int(effort * depth) // lanes // lane.effort_a_game for effort in (_LEAST_EFFORT, _MOST_EFFORT)
            )
            return lane.quota.games if exactly else max(1, least, min(most, lane.quota.games))

        due = {lane.quota: games_due(lane) for lane in self.lanes}
        efforts = Counter[int]()
        for lane in self.lanes:
            efforts[lane.quota.players] += due[lane.quota] * lane.effort_a_game
        self._effort_to_steer_by = efforts.total() * (1 if exactly else _STEERING_BY_DEFAULT)
        self._take_shortcuts(efforts)

        def next_round() -> list[partial[Lane]]:
            self._weigh(sparingly=True)
            return [
                partial(
                    lane.sample, min(due[lane.quota], lane.played + 1 + _ROUND_EFFORT // lane.effort_a_game)
                )
                for lane in sorted(self.lanes, key=lambda lane: -lane["effort"])
            ]

        def done(lane: Lane) -> float:
            return 1 if lane.is_retired or lane.played >= due[lane.quota] else lane.played / due[lane.quota]

        # Python is the slower at its share, so it gets a core to itself. The dearest lane begins beside it.
        self._play(next_round(), meanwhile)
        while (share := min(map(done, self.lanes))) < 1:
            yield share
            self._play(next_round())
        yield 1

    def _take_shortcuts(self, efforts: Mapping[int, int]) -> None:
        """For each number of players whose games will take enough effort."""
        worth = _WORTH_SHORTCUTS * sum(
            1 for f in self.program.functions.values() for _ in commands_in(f.body)
        )
        counts = [players for players in self._counts if efforts[players] > worth]
        seen, driver = self.outcomes(), search_driver(self.program, self._counts)
        # A report names each part of a rule that goes only one way, so those must still be watched.
        parts = {
            number
            for number, part in enumerate(self.program.conditions)
            if part.is_part and not ((number, True) in seen and (part.is_trigger or (number, False) in seen))
        }

        modules: dict[int, WasmModule] = {}

        def written() -> Iterator[WasmModule]:
            for players in counts:
                modules[players] = skimming_module(self.program, players, driver, parts)
                yield modules[players]

        # Here, whatever the executor. One is compiled while the next is written.
        here = ALL_CORES if self._runner.executor else self._runner
        with suppress(WasmUnavailable):
            here.run(WasmModule.compile, written(), lambda *_: None, is_compiled=True)
            for lane in self.lanes:
                if module := modules.get(lane.quota.players):
                    lane.quick = module.instance()

    def steer(self, most: Prospect) -> Iterator[float]:
        """Goes on for longer while something has not been seen, or only seldom."""
        sampling = self._effort_to_steer_by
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
