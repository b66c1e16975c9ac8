"""Gives each law of a game its verdict, by playing, by visiting every position, and by induction."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from time import monotonic

from attrs import evolve

from rulekit.base.errors import InputError, RuleFault, check_argument
from rulekit.batch.runner import SERIAL, TaskRunner
from rulekit.conform import saved_failures
from rulekit.conform.cases import Case, lineups_for
from rulekit.conform.coverage import untried_laws
from rulekit.conform.failures import law_failures
from rulekit.conform.findings import Finding
from rulekit.conform.referee import CONSERVED, GAME_ENDS, NO_FAULTS, Referee
from rulekit.conform.report import players_in_words
from rulekit.conform.search import Search, probe_for
from rulekit.conform.suite import player_counts
from rulekit.core.state import SETUP
from rulekit.engine.machine import prepare
from rulekit.engine.replay.answers import Recorder
from rulekit.engine.sources import Source
from rulekit.explore.size import TooLarge
from rulekit.model.game import BUILTIN_LAWS, Game
from rulekit.prove import reasons
from rulekit.prove.exhaustive import MOST_POSITIONS, Visit, visit_all
from rulekit.prove.induction import Induction, Task, attempt
from rulekit.prove.invariants import Doubt
from rulekit.prove.results import BROKEN, OPEN, PROVED, LawVerdict, Proof
from rulekit.view.wording import counted

DEFAULT_SECONDS = 120
_FIRST_GAMES = 200
# A game of so few positions is visited before anything else is tried.
_FEW_POSITIONS = 20_000
# The share of the time that induction leaves for a longer visit and the last search.
_SAVED_FOR_SEARCH = 1 / 10
# The second attempt is made for so many numbers of players. It goes on with the laws that it has proved.
_PILOTS = 2


def prove_laws(
    game: Game,
    *,
    players: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    seed: int = 0,
    replays: str | PathLike[str] | None = None,
    progress: Callable[[float], object] | None = None,
    proved: Callable[[Sequence[LawVerdict]], object] | None = None,
    jobs: int | None = None,
) -> Proof:
    """Calls each law proved, broken or open. The `seed` fixes the verdicts, unless the `seconds` run out.

    Games that break a law are saved in the folder `replays`, if given, and those found there are tried first.
    `progress` is called with the share of the work that is done, and `proved` with laws as they are proved.
    `jobs` is the most cores to use.
    """
    counts = player_counts(game, players)
    check_argument("seed", seed, int)
    if not (isinstance(seconds, int | float) and 0 < seconds < 10**9):
        raise InputError("`seconds` must be a number above 0.")
    folder, told = None if replays is None else Path(replays), dict[str, LawVerdict]()

    def verdicts() -> Iterator[LawVerdict]:
        for law in game.law_sentences:
            found = evolve(prover.verdict(law), waived=law in game.waivers)
            yield told.get(law, found) if found.verdict == PROVED else found

    def report(share: float) -> None:
        ready = (found for found in verdicts() if found.verdict == PROVED and found.law not in told)
        # A game that can always end may still be found to outlast its limit.
        new = [found for found in ready if share == 1 or found.law != GAME_ENDS or not prover.may_be_long]
        told.update((found.law, found) for found in new)
        if proved and new:
            proved(new)
        if progress:
            progress(share)

    prover = _Prover(game, counts, seconds, seed, report, TaskRunner(jobs))
    prover.run(folder)
    return Proof(
        game, seed, tuple(counts), tuple(verdicts()), tuple(law_failures(prover.search, counts, folder))
    )


class _OutOfTime(Exception):
    pass


class _Prover:
    """A game that breaks a law outweighs any proof of it."""

    def __init__(
        self,
        game: Game,
        counts: Sequence[int],
        seconds: float,
        seed: int,
        report: Callable[[float], object],
        runner: TaskRunner,
    ) -> None:
        self.runner = runner
        self.game, self.counts, self.seconds, self.seed, self.report = game, counts, seconds, seed, report
        self.deadline = monotonic() + seconds
        self.program = prepare(game, laws=True)
        self.referee = Referee(game)
        self.search = Search(
            game, counts, seed, games=_FIRST_GAMES, report=self._stop_if_late, engine="python"
        )
        self.visits: dict[int, Visit] = {}
        self.inductions: dict[int, Induction] = {}
        self.unmet = {point for point in self.program.points if point.kind == "sometimes"}
        # The laws that no game is known to have checked, and why that may be.
        self.untried = {
            law.name: "It came up in no game that was played."
            for law in game.laws
            if law.name not in BUILTIN_LAWS
        }
        self.report_fault = ""
        self._search_ends = 0.0

    def _left(self) -> float:
        return self.deadline - monotonic()

    def run(self, folder: Path | None) -> None:
        self._play(self.search, folder, self.seconds / 6)
        self._visit(_FEW_POSITIONS)
        self.report(0.1)
        self._induct()
        if self._is_open():
            self._visit(MOST_POSITIONS)
            self._visit_untried()
            self.report(0.9)
        # A few games do for a law that is then proved. One that is not gets all that `conform` would do.
        # So does a game that can always end, but perhaps not before its limit.
        if self._left() > 0 and (self._is_open() or self.may_be_long):
            search = Search(self.game, self.counts, self.seed, report=self._stop_if_late, runner=self.runner)
            self._play(search, None, self._left())
        self.report(1.0)

    def _is_open(self) -> bool:
        return any(self.verdict(law).verdict == OPEN for law in self.game.law_sentences)

    @property
    def may_be_long(self) -> bool:
        endings = (found.ending for found in self.inductions.values() if found.ending)
        has_circles = any(v.has_circles for v in self.visits.values()) or any(e.has_circles for e in endings)
        return has_circles and GAME_ENDS not in self.search.found

    def _stop_if_late(self, _: float) -> None:
        if monotonic() > self._search_ends:
            raise _OutOfTime

    def _play(self, search: Search, folder: Path | None, seconds: float) -> None:
        self._search_ends = monotonic() + seconds
        with suppress(_OutOfTime):
            search.run(saved_failures.recall(folder, self.game, self.counts) if folder else ())
        self.unmet &= {search.referee.program.points[number] for number in search.unmet()}
        untried = untried_laws(search)
        self.untried = {law: reason for law, reason in self.untried.items() if law in untried}
        self.search.found = search.found | self.search.found

    def _visit(self, positions: int) -> None:
        for players in (players for players in self.counts if players not in self.visits):
            try:
                visit = visit_all(self.game, players, positions=positions, seconds=self._left() / 2)
            except TooLarge:
                return
            self.visits[players] = visit
            self.unmet -= {self.program.points[number] for number in visit.met}
            for law, witness in visit.broken.items():
                self._try_game(law, players, witness.source(), witness.turns)

    def _visit_untried(self) -> None:
        """A law that comes up too seldom for play to see does so where its probe is broken."""
        laws = (law for law in self.game.laws if law.name in self.untried and not law.always)
        probes = {law.name: probe_for(law) for law in laws}
        if not (probes and self.visits):
            return
        probed = evolve(self.game, laws=tuple(probes.values()))
        with suppress(TooLarge):
            visits = [visit_all(probed, n, seconds=self._left() / 2) for n in self.visits]
            for law, probe in probes.items():
                if any(probe.name in visit.broken for visit in visits):
                    del self.untried[law]
                elif len(visits) == len(self.counts) and all(probe.name in visit.holds for visit in visits):
                    self.untried[law] = "It never comes up: every position was visited."

    def _try_game(self, law: str, players: int, source: Source, turns: int) -> None:
        """Keeps the game if, played again from its recorded answers, it does break the law."""
        if law in self.search.found:
            return
        machine = self.referee.machine(players)
        self.referee.play(machine, recorder := Recorder(machine, source), turns)
        finding = Finding(Case(lineups_for(self.game, players)[0], self.seed), tuple(recorder.answers))
        # After a position from which it cannot end, any play runs to the turn limit.
        turns = self.game.turn_limit if law == GAME_ENDS else turns
        if violation := self.referee.play(machine, finding.source(machine), turns).violations.get(law):
            self.search.found[law] = evolve(finding, turn=violation.turn, endless=violation.endless)
        elif law == NO_FAULTS and machine.over:
            try:
                machine.reports()
            except RuleFault as fault:
                self.report_fault = f"{fault.owner} faults at the end of some games: {fault.problem}"

    def _needs_proof(self, law: str) -> bool:
        """A declared law with the name of a built-in one asks for more than that one, and never for less."""
        own = (found for found in self.game.laws if found.name == law)
        return law in (NO_FAULTS, GAME_ENDS) or any(found.always or found.reactions for found in own)

    def _induct(self) -> None:
        deadline, tasks = self.deadline - self.seconds * _SAVED_FOR_SEARCH, []
        for players in self.counts:
            visit = self.visits.get(players)
            failed = {*self.search.found, *(visit.broken if visit else ())}
            laws = [law for law in self.game.law_sentences if law not in failed and self._needs_proof(law)]
            if not (visit and visit.holds.issuperset(laws)):
                tasks.append(Task(self.game, players, tuple(laws), self.seed, deadline))
        self._attempt(tasks, 0.1, 0.4)

        def second(task: Task, hopeless: Collection[str] = ()) -> Task:
            earlier, visit = self.inductions[task.players], self.visits.get(task.players)
            settled = {*hopeless, *(visit.holds if visit else ())}
            wanted = {law for law in earlier.doubts if law not in settled}
            # The end of a game is proved only together with this.
            wanted |= {NO_FAULTS} & earlier.doubts.keys() if GAME_ENDS in wanted else set()
            return evolve(task, earlier=earlier, wanted=tuple(law for law in task.laws if law in wanted))

        tasks = [task for task in map(second, tasks) if task.wanted]
        pilots, others = tasks[:_PILOTS], tasks[_PILOTS:]
        self._attempt(pilots, 0.4, 0.6)
        if others:
            hopeless = self.inductions[pilots[-1].players].doubts
            self._attempt([task for found in others if (task := second(found, hopeless)).wanted], 0.6, 0.8)

    def _attempt(self, tasks: Sequence[Task], first_share: float, last_share: float) -> None:
        def take(task: Task, result: Induction) -> None:
            self.inductions[task.players] = result
            self.report(first_share + (last_share - first_share) * (tasks.index(task) + 1) / len(tasks))

        (self.runner if tasks[1:] else SERIAL).run(attempt, tasks, take)

    def _doubts(self, law: str) -> dict[int, Doubt]:
        """For each number of players with which the law is not proved."""
        doubts = {}
        for players in self.counts:
            visit, induction = self.visits.get(players), self.inductions.get(players)
            if visit and law in visit.broken:
                known = self.report_fault.rstrip(".") if law == NO_FAULTS else ""
                doubts[players] = Doubt(known or "some position breaks it, but no game to it could be played")
            elif not ((visit and law in visit.holds) or (induction and law in induction.proved)):
                doubts[players] = (induction and induction.doubts.get(law)) or Doubt("it was not tried")
        return doubts

    def verdict(self, law: str) -> LawVerdict:
        if finding := self.search.found.get(law):
            how = "was still going at the turn limit" if finding.endless else "breaks it"
            reason = f"A game of {counted(finding.players, 'player')} {how}."
            return LawVerdict(law, BROKEN, (finding.players,), "a game", reason)
        if self._needs_proof(law) and (doubts := self._doubts(law)):
            return self._open(law, doubts)
        hopes = {
            n
            for n, point in enumerate(self.program.points)
            if (point.kind, point.owner) == ("sometimes", law)
        }
        if unmet := [n for n in hopes if self.program.points[n] in self.unmet]:
            visits = self.visits.values()
            never = len(visits) == len(self.counts) and any(
                all(n in v.never_met for v in visits) for n in unmet
            )
            reason = "No game was found that meets it."
            if never:
                players = players_in_words(self.counts)
                reason = f"No game of {players} can meet it: every position was visited."
            return LawVerdict(law, OPEN, tuple(self.counts), "", reason)
        if law in self.untried:
            reason = f"{self.untried[law]} So no game breaks it, but that may say nothing about the rules."
            return LawVerdict(law, OPEN, tuple(self.counts), "", reason)
        ways = self._ways(law) if self._needs_proof(law) else {}
        if law == CONSERVED:
            moved = "No statement can do more than move a card or a token."
            ways["induction"] = f"{ways.get('induction', '')} {moved}".strip()
        if hopes:
            ways["a game"] = "A game was played that meets it."
        return LawVerdict(
            law,
            PROVED,
            tuple(self.counts),
            " and ".join(ways),
            " ".join(ways.values()),
            proved_for=tuple(self.counts),
        )

    def _ways(self, law: str) -> dict[str, str]:
        visited = [players for players, visit in self.visits.items() if law in visit.holds]
        induced = [players for players in self.counts if players not in visited]
        ways = {}
        if visited:
            ways["every position"] = reasons.by_visit(law, [self.visits[n] for n in visited])
        if induced:
            ways["induction"] = reasons.by_induction(self.game, law, [self.inductions[n] for n in induced])
        if visited and induced:
            for method, counts in zip(ways, (visited, induced), strict=True):
                ways[method] = f"For {players_in_words(counts)}: {ways[method]}"
        return ways

    def _open(self, law: str, doubts: dict[int, Doubt]) -> LawVerdict:
        players, doubt = next(iter(doubts.items()))
        reason = reasons.doubted(doubt, players)
        if law == GAME_ENDS and players not in self.visits:
            reason += " There are too many positions to visit them all."
        elif players in self.visits and (unknown := self.visits[players].unknown.get(law)):
            reason += f" Visiting every position did not settle it, as {unknown}."
        if law in self.untried:
            reason += f" {self.untried[law]}"
        # A law that is not known to come up is proved for nobody. Nor is a `sometimes`, as the game that met
        # it may have had just the number of players that is in doubt.
        is_idle = law in self.untried or any(found.sometimes for found in self.game.laws if found.name == law)
        if proved := tuple(count for count in self.counts if count not in doubts and not is_idle):
            reason += f" It is proved for {players_in_words(proved)}."
        example = doubt.example if doubt.phase != SETUP else None
        position = reasons.position_lines(self.program, players, example, law) if example else ()
        return LawVerdict(law, OPEN, tuple(doubts), "", reason, position, proved_for=proved)
