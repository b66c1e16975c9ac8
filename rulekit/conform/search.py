"""Plays many games, in many ways, to find those that break a law."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from random import Random

from attrs import evolve

from rulekit.backends import ENGINES
from rulekit.backends.wasm.host import or_in_python
from rulekit.base.errors import RulekitError
from rulekit.batch.runner import ALL_CORES, TaskRunner
from rulekit.conform.bulk.goals import Prospect
from rulekit.conform.bulk.lane import Candidate
from rulekit.conform.bulk.plan import quotas_of
from rulekit.conform.bulk.pool import Pool
from rulekit.conform.cases import LEANS, SEEDS, SHORTEST_PATIENCE, Case, lineups_for
from rulekit.conform.findings import Finding
from rulekit.conform.referee import GAME_ENDS, NO_FAULTS, Referee, Trial, Violation
from rulekit.core.program import Point
from rulekit.model import logic
from rulekit.model.game import Game, Law
from rulekit.model.logic import Stmt
from rulekit.model.types import YESNO

_BULK_GAMES = 210_000
# Python plays so many games in less time than it takes to compile them.
_FEW_GAMES = 500
_SAMPLING_SHARE = 0.6
# After a failure, so many games are enough to show what else is wrong.
_ENOUGH_IF_FAILED = 1_000
# About two seconds of play in Python. Short games get more tries than long ones.
_EFFORT = 1_100_000
_MOST_GAMES = 5_000
_OPENINGS, _SCENARIOS = 32, 12
_BRIEF_DEPTH, _BRIEF_OPENINGS, _BRIEF_SCENARIOS = 0.05, 8, 2
_SCENARIO_TURNS = 60
_BENT_SHARE = 0.2
# A `sometimes` that is still unmet gets this many times the effort before it fails.
_LAST_CHANCE = 3
_SUSPECTS_A_COUNT = 4
# A fault after this much effort, as in a turn that never ends, is not worth seeing more than twice.
_COSTLY = 200_000
_COSTLY_FAULTS = 2


class Search:
    """`found` has the smallest game seen for each broken law. `suspects` are games that went on and on.

    `never_expected` has the laws whose every `expect` stands in an `if` or a loop that no game entered.
    `report` is told the share of the run that is done, from 0 to 1. Of the `games`, `fair_games` were left
    wholly to chance. The `steered` ones come on top, and only on WebAssembly. `effort` is the budget
    for the games that are played in Python. One that `is_brief` plays a small share of a default run
    on WebAssembly.
    """

    def __init__(
        self,
        game: Game,
        counts: Sequence[int],
        seed: int,
        *,
        games: int | None = None,
        report: Callable[[float], object] = lambda _: None,
        first_is_enough: bool = False,
        engine: str = ENGINES[0],
        runner: TaskRunner = ALL_CORES,
        effort: int = _EFFORT,
        is_brief: bool = False,
    ) -> None:
        self.game = game
        watched = {law.name: probe_for(law) for law in game.laws if _may_expect_nothing(law)}
        self._probes = {probe.name: law for law, probe in watched.items()}
        self.never_expected = set(watched)
        probed = evolve(game, laws=(*game.laws, *watched.values()))
        self.referee = Referee(probed, parts=True)
        self.lineups = tuple(lineup for players in counts for lineup in lineups_for(game, players))
        self.found: dict[str, Finding] = {}
        self.suspects: list[Finding] = []
        self.games = self.fair_games = self.steered = self.finished = self.turns = self.scenarios = 0
        self.counts_played: set[int] = set()
        self.got_past_setup = False
        self._costly_faults = 0
        self._seed = seed
        self._wanted = games
        self._report = report
        self._first_is_enough = first_is_enough
        self._longest = 0
        self._counts = counts
        self._engine = engine
        self._runner = runner
        self._effort = effort
        self._is_brief = is_brief
        self._bulk_hits = [0] * len(self.referee.program.points)
        self._bulk_outcomes: set[tuple[int, bool]] = set()

    @property
    def failed(self) -> bool:
        return any(law not in self.game.waivers for law in self.found)

    @property
    def _depth(self) -> float:
        return _BRIEF_DEPTH if self._is_brief else 1

    def coverage(self) -> list[tuple[Point, int]]:
        """Each rule, branch and law of the game, and how often it was reached."""
        points = zip(self.referee.program.points, self._hits(), strict=True)
        return [(point, hits) for point, hits in points if point.owner not in self._probes]

    def unmet(self) -> list[int]:
        """The points of the `sometimes` lines that no game has met."""
        points = zip(self.referee.program.points, self._hits(), strict=True)
        return [
            number for number, (point, hits) in enumerate(points) if point.kind == "sometimes" and not hits
        ]

    def outcomes(self) -> set[tuple[int, bool]]:
        """Each part of a condition, by its number, with each way that it has come out."""
        return self.referee.outcomes() | self._bulk_outcomes

    def _hits(self) -> list[int]:
        return [*map(sum, zip(self.referee.hits(), self._bulk_hits, strict=True))]

    def run(self, remembered: Iterable[Finding] = (), meanwhile: Callable[[], object] = lambda: None) -> None:
        """`meanwhile` is other work, which it may do while it waits for WebAssembly."""
        for finding in remembered:
            if self._wanted is None or self.games < self._wanted:
                self._try(finding)
        if self._wanted is None or self._wanted > _FEW_GAMES + len(self.lineups):
            # A game that is too costly to play twice, or fails at once, is not worth compiling.
            for lineup in self.lineups:
                if not self._is_settled():
                    self._try(Finding(Case(lineup, Random(f"first {self._seed}").randrange(SEEDS))))
            if not (self._is_settled() or self._costly_faults) and self._play_in_bulk(meanwhile):
                return
        self._play_openings()
        self._sweep()
        self._play_scenarios()

    def _play_openings(self) -> None:
        most = _BRIEF_OPENINGS if self._is_brief else _OPENINGS
        if (count := min(most, (self._wanted or _MOST_GAMES) // 4)) and not self._is_settled():
            # Imported here, as Hypothesis takes a while to load, and a very short run has no use for it.
            from rulekit.conform.plans import openings

            for case in openings(self.lineups, count, self._seed):
                if not self._is_settled() and self._share_done() < 1 / 3:
                    self._try(Finding(case))

    def _play_scenarios(self) -> None:
        affordable = self._effort * max(1, self.turns) // (_SCENARIO_TURNS * max(1, self.referee.effort))
        most = _BRIEF_SCENARIOS if self._is_brief else _SCENARIOS
        count = min(most, (self._wanted or _MOST_GAMES) // 20, affordable)
        if count and not self._is_settled():
            from rulekit.conform.plans import scenarios
            from rulekit.conform.scenarios import Scenario

            for plan in scenarios(self.lineups, count, self._seed):
                if not self._is_settled():
                    Scenario(self.referee, plan, self._note).run()
                    self.scenarios += 1

    def _play_in_bulk(self, meanwhile: Callable[[], object]) -> bool:
        """Says whether it did. A given number of games are the same games on either back end."""
        if self._wanted:
            self._play_openings()
            self._play_scenarios()
        games = self._wanted - self.games if self._wanted else int(_BULK_GAMES * self._depth)
        quotas, pool = quotas_of(self.game, self._counts, self._seed, games), None
        if self._engine == "wasm" and not self._is_settled():
            with or_in_python():
                pool = Pool(self.referee.game, quotas, self._runner)
        if pool:
            self._play_on(pool, meanwhile)
        if self._wanted:
            played = [lane.played for lane in pool.lanes] if pool else [0] * len(quotas)
            for quota, first in zip(quotas, played, strict=True):
                for number in range(first, quota.games):
                    if self._is_settled():
                        break
                    self._try(Finding(quota.case(number)))
        return bool(pool or self._wanted)

    def _play_on(self, pool: Pool, meanwhile: Callable[[], object]) -> None:
        report, self._report = self._report, lambda _: None

        def in_python() -> None:
            meanwhile()
            if not self._wanted:
                self._play_openings()
                self._play_scenarios()

        def rounds() -> Iterator[float]:
            sampling = pool.sample(in_python, exactly=bool(self._wanted), depth=self._depth)
            yield from (done * _SAMPLING_SHARE for done in sampling)
            if not self.failed:
                most = Prospect.NONE if self._first_is_enough else Prospect.MUCH
                for done in pool.steer(Prospect.SOME if self._is_brief else most):
                    yield _SAMPLING_SHARE + done * (1 - _SAMPLING_SHARE)
                    if self.failed:
                        return

        most = 0.0
        for done in rounds():
            for candidate in pool.take_candidates():
                self._follow(candidate)
            report(most := max(most, done))
            if self._is_settled() or (self.failed and not self._wanted and pool.games >= _ENOUGH_IF_FAILED):
                break
        self._report = report
        self._bulk_hits, self._bulk_outcomes = pool.hits(), pool.outcomes()
        self.games += pool.games
        self.fair_games += pool.games - pool.total("cut_short")
        self.steered = pool.total("steered")
        self.finished += pool.total("finished")
        self.turns += pool.total("turns")
        self.got_past_setup |= pool.total("turns") > 0

    def _follow(self, candidate: Candidate) -> None:
        """Plays the game again in Python, which is what counts, and so checks one back end by the other."""
        if self._is_settled():
            return
        violations = self._play(Finding(candidate.case), self.game.turn_limit).violations
        if candidate.law and candidate.law not in violations:
            raise RulekitError(
                f"A game broke the law {candidate.law} on WebAssembly, but not in Python, "
                f"with seed {self._seed}. That is a fault in rulekit. "
                "Please report it, and meanwhile use `--engine python`."
            )

    def _is_settled(self) -> bool:
        enough = 1 if self.referee.effort > self._effort else _COSTLY_FAULTS
        return self.failed and (self._first_is_enough or self._costly_faults >= enough)

    def _share_done(self) -> float:
        if self._wanted:
            return self.games / self._wanted
        return max(self.games / _MOST_GAMES, self.referee.effort / self._effort)

    def _sweep(self) -> None:
        """Every lineup gets a game. The smallest and the largest, where most goes wrong, get most."""
        extremes = len(self.lineups[0]), len(self.lineups[-1])
        random = Random(self._seed)
        waiting = [(0, number) for number in range(len(self.lineups))]
        heapify(waiting)
        while not self._is_settled() and self._wants_more(untried=waiting[0][0] == 0):
            spent, number = heappop(waiting)
            before = self.referee.effort
            lean = random.choice(LEANS[1:]) if random.random() < _BENT_SHARE else 0.0
            self._try(Finding(Case(self.lineups[number], random.randrange(SEEDS), lean)))
            price = 1 if len(self.lineups[number]) in extremes else 2
            heappush(waiting, (spent + price * (self.referee.effort - before), number))

    def _wants_more(self, *, untried: bool) -> bool:
        done = self._share_done()
        if done < 1 or self._wanted:
            return done < 1
        return untried or (done < _LAST_CHANCE and not self.failed and self._hopes_are_open())

    def _hopes_are_open(self) -> bool:
        binding = {law.name for law in self.game.laws if not law.inherited} - self.game.waivers.keys()
        return any(self.referee.program.points[number].owner in binding for number in self.unmet())

    def _try(self, finding: Finding) -> None:
        turns = self.game.turn_limit
        if GAME_ENDS in self.found:
            # One endless game is proof enough, and more would eat the effort that other laws need.
            turns = min(turns, max(SHORTEST_PATIENCE, 2 * self._longest))
        trial = self._play(finding, turns)
        self.games += 1
        is_whole = trial.finished or turns == self.game.turn_limit
        self.fair_games += is_whole and finding.case.is_fair and not finding.answers
        self.finished += trial.finished
        self.turns += trial.turns
        self._report(min(1.0, self._share_done()))

    def _play(self, finding: Finding, turns: int) -> Trial:
        machine = self.referee.machine(
            finding.players, hopes=not (finding.case.picks_cards or finding.answers)
        )
        before = self.referee.effort
        trial = self.referee.play(machine, finding.source(machine), turns)
        faulted = NO_FAULTS in trial.violations
        costly = faulted and self.referee.effort - before > _COSTLY
        self._costly_faults += costly
        self.got_past_setup |= trial.turns > 0 or not faulted
        self.counts_played.add(finding.players)
        self._note(finding, trial.violations, trial.turns if costly else None)
        if trial.finished:
            self._longest = max(self._longest, trial.turns)
        elif (
            trial.turns == turns
            and sum(s.players == finding.players for s in self.suspects) < _SUSPECTS_A_COUNT
        ):
            self.suspects.append(finding)
        return trial

    def _note(
        self, finding: Finding, violations: Mapping[str, Violation], costly_turn: int | None = None
    ) -> None:
        for law, violation in violations.items():
            found = evolve(
                finding, turn=violation.turn, costly=violation.turn == costly_turn, endless=violation.endless
            )
            if law in self._probes:
                self.never_expected.discard(self._probes[law])
            elif law not in self.found or found.size < self.found[law].size:
                self.found[law] = found


def _may_expect_nothing(law: Law) -> bool:
    return not all(any(isinstance(s, logic.Expect) for s in reaction.body) for reaction in law.reactions)


def probe_for(law: Law) -> Law:
    """A law that breaks whenever a trigger of `law` expects something."""
    reactions = tuple(evolve(reaction, body=_expecting_no(reaction.body)) for reaction in law.reactions)
    return evolve(law, name=f"probe for {law.name}", always=(), sometimes=(), reactions=reactions)


def _expecting_no(block: Sequence[Stmt]) -> tuple[Stmt, ...]:
    return tuple(
        evolve(statement, condition=logic.Literal(YESNO, statement.span, False))
        if isinstance(statement, logic.Expect)
        else statement.with_blocks(_expecting_no)
        for statement in block
    )
