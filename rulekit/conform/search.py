"""Plays many games, in many ways, to find those that break a law."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from random import Random

from attrs import evolve

from rulekit.conform.cases import LEANS, SEEDS, Case, tables_for
from rulekit.conform.findings import Finding
from rulekit.conform.referee import GAME_ENDS, NO_FAULTS, Referee, Violation
from rulekit.conform.scenarios import SCENARIO_TURNS, Scenario, any_case
from rulekit.core.program import Point
from rulekit.model import logic
from rulekit.model.game import Game, Law
from rulekit.model.logic import Stmt
from rulekit.model.types import YESNO

# About two seconds of play. Short games get more tries than long ones.
_EFFORT = 1_100_000
_MOST_GAMES = 5_000
_OPENINGS = 100
_SCENARIOS = 12
_BENT_SHARE = 0.2
# A `sometimes` that is still unmet gets this many times the effort before it fails.
_LAST_CHANCE = 3
_SHORTEST_PATIENCE = 200
_SUSPECTS_A_COUNT = 4
# A fault after this much effort, as in a turn that never ends, is not worth seeing more than twice.
_COSTLY = 200_000
_COSTLY_FAULTS = 2


class Search:
    """`found` has the smallest game seen for each broken law. `suspects` are games that went on and on.

    `never_expected` has the laws whose every `expect` stands in an `if` or a loop that no game entered.
    `report` is told the share of the run that is done, from 0 to 1.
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
    ) -> None:
        self.game = game
        self._probes = {probe.name: law.name for law in game.laws if (probe := _probe_for(law))}
        self.never_expected = set(self._probes.values())
        self.referee = Referee(evolve(game, laws=(*game.laws, *filter(None, map(_probe_for, game.laws)))))
        self.tables = [table for players in counts for table in tables_for(game, players)]
        self.found: dict[str, Finding] = {}
        self.suspects: list[Finding] = []
        self.games = self.finished = self.turns = self.scenarios = 0
        self.counts_played: set[int] = set()
        self.got_past_setup = False
        self._costly_faults = 0
        self._seed = seed
        self._wanted = games
        self._report = report
        self._first_is_enough = first_is_enough
        self._longest = 0

    @property
    def failed(self) -> bool:
        return any(law not in self.game.waivers for law in self.found)

    def coverage(self) -> list[tuple[Point, int]]:
        """Each rule, branch and law of the game, and how often it was reached."""
        points = zip(self.referee.program.points, self.referee.hits(), strict=True)
        return [(point, hits) for point, hits in points if point.owner not in self._probes]

    def unmet(self) -> list[int]:
        """The points of the `sometimes` lines that no game has met."""
        points = zip(self.referee.program.points, self.referee.hits(), strict=True)
        return [
            number for number, (point, hits) in enumerate(points) if point.kind == "sometimes" and not hits
        ]

    def run(self, remembered: Iterable[Finding] = ()) -> None:
        for finding in remembered:
            if self._wanted is None or self.games < self._wanted:
                self._try(finding)
        wanted = self._wanted or _MOST_GAMES
        random = Random(f"openings {self._seed}")
        for number in range(min(_OPENINGS, wanted // 4)):
            if not self._is_settled() and self._share_done() < 1 / 3:
                self._try(Finding(any_case(random, self.tables if number else self.tables[:1])))
        self._sweep()
        affordable = _EFFORT * max(1, self.turns) // (SCENARIO_TURNS * max(1, self.referee.effort))
        while self.scenarios < min(_SCENARIOS, wanted // 20, affordable) and not self._is_settled():
            Scenario(self.referee, any_case(random, self.tables), self._note).run(random)
            self.scenarios += 1

    def _is_settled(self) -> bool:
        enough = 1 if self.referee.effort > _EFFORT else _COSTLY_FAULTS
        return self.failed and (self._first_is_enough or self._costly_faults >= enough)

    def _share_done(self) -> float:
        if self._wanted:
            return self.games / self._wanted
        return max(self.games / _MOST_GAMES, self.referee.effort / _EFFORT)

    def _sweep(self) -> None:
        """Every table gets a game. The smallest and the largest, where most goes wrong, get most."""
        extremes = len(self.tables[0]), len(self.tables[-1])
        random = Random(self._seed)
        waiting = [(0, number) for number in range(len(self.tables))]
        heapify(waiting)
        while not self._is_settled() and self._wants_more(untried=waiting[0][0] == 0):
            spent, number = heappop(waiting)
            before = self.referee.effort
            lean = random.choice(LEANS[1:]) if random.random() < _BENT_SHARE else 0.0
            self._try(Finding(Case(self.tables[number], random.randrange(SEEDS), lean)))
            price = 1 if len(self.tables[number]) in extremes else 2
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
            turns = min(turns, max(_SHORTEST_PATIENCE, 2 * self._longest))
        machine = self.referee.machine(finding.players, hopes=not (finding.case.opening or finding.answers))
        before = self.referee.effort
        trial = self.referee.play(machine, finding.source(machine), turns)
        faulted = NO_FAULTS in trial.violations
        costly = faulted and self.referee.effort - before > _COSTLY
        self._costly_faults += costly
        self.got_past_setup |= trial.turns > 0 or not faulted
        self.counts_played.add(finding.players)
        self.finished += trial.finished
        self.games += 1
        self.turns += trial.turns
        self._note(finding, trial.violations, trial.turns if costly else None)
        if trial.finished:
            self._longest = max(self._longest, trial.turns)
        elif (
            trial.turns == turns
            and sum(s.players == finding.players for s in self.suspects) < _SUSPECTS_A_COUNT
        ):
            self.suspects.append(finding)
        self._report(min(1.0, self._share_done()))

    def _note(
        self, finding: Finding, violations: Mapping[str, Violation], costly_turn: int | None = None
    ) -> None:
        for law, violation in violations.items():
            found = evolve(finding, turn=violation.turn, costly=violation.turn == costly_turn)
            if law in self._probes:
                self.never_expected.discard(self._probes[law])
            elif law not in self.found or found.size < self.found[law].size:
                self.found[law] = found


def _probe_for(law: Law) -> Law | None:
    """If a trigger of `law` may come with nothing expected, a law that breaks whenever something is."""
    if not law.reactions or all(
        any(isinstance(s, logic.Expect) for s in reaction.body) for reaction in law.reactions
    ):
        return None
    reactions = tuple(evolve(reaction, body=_expecting_no(reaction.body)) for reaction in law.reactions)
    return evolve(law, name=f"probe for {law.name}", always=(), sometimes=(), reactions=reactions)


def _expecting_no(block: Sequence[Stmt]) -> tuple[Stmt, ...]:
    return tuple(
        evolve(statement, condition=logic.Literal(YESNO, statement.span, False))
        if isinstance(statement, logic.Expect)
        else statement.with_blocks(_expecting_no)
        for statement in block
    )
