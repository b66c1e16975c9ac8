"""Gives each law of a game its verdict, by playing, by visiting every position, and by induction."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from os import PathLike
from pathlib import Path
from time import monotonic

from attrs import evolve

from rulekit.base.errors import InputError, RuleFault, check_argument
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
from rulekit.prove.exhaustive import Visit, visit_all
from rulekit.prove.induction import Doubt, Induction, induct
from rulekit.prove.results import BROKEN, OPEN, PROVED, LawVerdict, Proof
from rulekit.view.wording import counted

DEFAULT_SECONDS = 120
_FIRST_GAMES = 200
# The share of the time that induction leaves for the last search.
_SAVED_FOR_SEARCH = 1 / 6
_QUESTIONS_HALFWAY = 60


def prove_laws(
    game: Game,
    *,
    players: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    seed: int = 0,
    replays: str | PathLike[str] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Proof:
    """Calls each law proved, broken or open. What is not settled after about so many `seconds` is open.

    Games that break a law are saved in the folder `replays`, if given, and those found there are tried first.
    `progress` is called with the share of the work that is done.
    """
    counts = player_counts(game, players)
    check_argument("seed", seed, int)
    if not (isinstance(seconds, int | float) and 0 < seconds < 10**9):
        raise InputError("`seconds` must be a number above 0.")
    folder = None if replays is None else Path(replays)
    prover = _Prover(game, counts, seconds, seed, progress or (lambda _: None))
    prover.run(folder)
    verdicts = (evolve(prover.verdict(law), waived=law in game.waivers) for law in game.law_sentences)
    return Proof(
        game, seed, tuple(counts), tuple(verdicts), tuple(law_failures(prover.search, counts, folder))
    )


class _OutOfTime(Exception):
    pass


class _Prover:
    """A game that breaks a law outweighs any proof of it."""

    def __init__(
        self, game: Game, counts: Sequence[int], seconds: float, seed: int, report: Callable[[float], object]
    ) -> None:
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
        self._visit()
        self._visit_untried()
        for number, players in enumerate(self.counts):
            self._induct(players, number)
        # A few games do for a law that is then proved. One that is not gets all that `conform` would do.
        # So does a game that can always end, but perhaps not before its limit.
        is_open = any(self.verdict(law).verdict == OPEN for law in self.game.law_sentences)
        may_be_long = GAME_ENDS not in self.search.found and any(v.has_circles for v in self.visits.values())
        if self._left() > 0 and (is_open or may_be_long):
            self._play(
                Search(self.game, self.counts, self.seed, report=self._stop_if_late), None, self._left()
            )
        self.report(1.0)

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

    def _visit(self) -> None:
        for players in self.counts:
            try:
                visit = self.visits[players] = visit_all(self.game, players, seconds=self._left() / 2)
            except TooLarge:
                return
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

    def _induct(self, players: int, done: int) -> None:
        visit = self.visits.get(players)
        failed = {*self.search.found, *(visit.broken if visit else ())}
        laws = [law for law in self.game.law_sentences if law not in failed and self._needs_proof(law)]
        questions = count()

        def tick() -> None:
            asked = next(questions)
            self.report(0.1 + 0.8 * (done + asked / (asked + _QUESTIONS_HALFWAY)) / len(self.counts))

        seconds = self._left() - self.seconds * _SAVED_FOR_SEARCH
        if visit and visit.holds.issuperset(laws):
            return
        self.inductions[players] = induct(self.program, players, laws, seconds, tick)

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
        return LawVerdict(law, PROVED, tuple(self.counts), " and ".join(ways), " ".join(ways.values()))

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
        if proved := [count for count in self.counts if count not in doubts]:
            reason += f" It is proved for {players_in_words(proved)}."
        example = doubt.example if doubt.phase != SETUP else None
        position = reasons.position_lines(self.program, players, example, law) if example else ()
        return LawVerdict(law, OPEN, tuple(doubts), "", reason, position)
