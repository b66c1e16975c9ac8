"""Checks logs, game by game, and keeps the shortest failure of each cause and what the games covered."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from attrs import frozen

from rulekit.base.errors import InputError
from rulekit.core.program import Program
from rulekit.engine.machine import Machine, prepare
from rulekit.logs.causes import Cause, Causes
from rulekit.logs.compare import Comparer
from rulekit.logs.follow import Following
from rulekit.logs.parser import BadLog, BrokenOff, Line, LoggedGame, read_games
from rulekit.logs.pending import Difference, Mismatch
from rulekit.logs.readings import READINGS, Reading
from rulekit.logs.values import Values
from rulekit.model.game import Game
from rulekit.view.narrator import history_of
from rulekit.view.story_text import story_lines

# How many games of a log are tried, to tell how it tells the deal.
_SAMPLE = 4
_MOST_CAUSES = 10


@frozen
class Origin:
    """Where a log came from: a file, or one run of a program with these settings."""

    name: str
    environment: tuple[tuple[str, str], ...] = ()


@frozen
class LogFailure:
    """`law` is that of a Mismatch, or else `log` or `program`. `line` is 0 if no line is to blame.

    `games` is how many went wrong from this cause, and `suspect` a rule that ran in all their wrong turns.
    """

    law: str
    problem: str
    origin: Origin
    line: int = 0
    turns: int = 0
    players: int | None = None
    differences: tuple[Difference, ...] = ()
    rules: tuple[str, ...] = ()
    story: tuple[str, ...] = ()
    before: Line | None = None
    lines: tuple[Line, ...] = ()
    games: int = 0
    suspect: str | None = None


@frozen
class Findings:
    """`games` counts those that were followed, by their number of players."""

    games: Counter[int]
    complete: int
    unfinished: int
    wrong: int
    turns: int
    failures: tuple[LogFailure, ...]
    unreached_rules: tuple[str, ...]
    unreported_state: tuple[str, ...]


@frozen
class _Wrong:
    logged: LoggedGame
    reading: Reading
    origin: Origin


class Checker:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.values = Values(game)
        self.comparer = Comparer(game, self.values)
        self.program = prepare(game, coverage=True)
        self.games: Counter[int] = Counter()
        self.troubles: list[LogFailure] = []
        self._endings: Counter[str] = Counter()
        self._turns = 0
        self._causes = Causes[_Wrong]([point.owner for point in self.program.points])
        self._machines: dict[int, Machine] = {}
        self._reached: set[int] = set()

    def check(
        self, texts: Iterable[str], origin: Origin, *, players: int | None = None, cut_short: bool = False
    ) -> Iterator[None]:
        """Yields after each game. With `players`, every game must be for so many.

        That a log breaks off is no news if it is known to be `cut_short`.
        """
        try:
            games = read_games(texts)
            sample, fault = _first_games(games)
            readings, passed = self._readings(sample), list[LoggedGame]()
            for logged in chain(sample, games):
                if players not in (None, logged.players):
                    raise BadLog(
                        logged.head.number, f"This game has {logged.players} players, not {players}."
                    )
                self._check_game(logged, origin, readings, passed)
                yield
            if fault:
                raise fault
        except BadLog as error:
            if not (cut_short and isinstance(error, BrokenOff)):
                self.troubles.append(LogFailure("log", error.problem, origin, error.line))

    def findings(self) -> Findings:
        causes = self._causes.found()
        commonest = sorted(causes[1:], key=lambda cause: -cause.games)[: _MOST_CAUSES - 1]
        shown = sorted([*causes[:1], *commonest], key=lambda cause: cause.length)
        failures = [self._explained(cause) for cause in shown]
        points = (self.program.points[index] for index in self._reached)
        reached = {point.owner for point in points if point.kind == "rule"}
        return Findings(
            games=self.games,
            complete=self._endings["complete"],
            unfinished=self._endings["unfinished"],
            wrong=self._endings["wrong"],
            turns=self._turns,
            failures=(*failures, *self.troubles),
            unreached_rules=unreached_rules(self.program, reached),
            unreported_state=tuple(
                name for name in self.comparer.fields if name not in self.comparer.reported
            ),
        )

    def _following(self, logged: LoggedGame, reading: Reading) -> Following:
        if logged.players not in self._machines:
            try:
                self._machines[logged.players] = Machine(self.program, logged.players)
            except InputError as error:
                raise BadLog(logged.head.number, str(error)) from None
        return Following(self._machines[logged.players], self.comparer, logged, reading)

    def _readings(self, sample: list[LoggedGame]) -> list[Reading]:
        """The reading that gets furthest comes first."""
        scores = dict.fromkeys(READINGS, 0)
        for reading in READINGS:
            passes = 0
            for logged in sample:
                with suppress(BadLog):
                    following = self._following(logged, reading)
                    fits = following.follow() is None
                    if not following.follower.cards.dealt:
                        return [reading]
                    # To put off the players' cards gets any log past the setup, which proves nothing.
                    scores[reading] += following.turn + 2 * fits - reading.players_late
                    passes += fits
            if passes == len(sample):
                return [reading, *(other for other in READINGS if other != reading)]
        return sorted(READINGS, key=lambda reading: -scores[reading])

    def _fits(self, logged: LoggedGame, reading: Reading) -> bool:
        with suppress(BadLog):
            return self._following(logged, reading).follow() is None
        return False

    def _follow(
        self, logged: LoggedGame, readings: list[Reading], passed: list[LoggedGame]
    ) -> tuple[Following, Mismatch | None]:
        """The first games may fit several readings. One is dropped when another fits them and this game."""
        following = self._following(logged, readings[0])
        if (mismatch := following.follow()) is None:
            return following, None
        for index, reading in enumerate(readings[1:], 1):
            if all(self._fits(game, reading) for game in (logged, *passed)):
                del readings[:index]
                return self._follow(logged, readings, passed)
        return following, mismatch

    def _check_game(
        self, logged: LoggedGame, origin: Origin, readings: list[Reading], passed: list[LoggedGame]
    ) -> None:
        following, mismatch = self._follow(logged, readings, passed)
        if not mismatch and len(passed) < _SAMPLE:
            passed.append(logged)
        self.games[logged.players] += 1
        self._turns += following.turn
        self._reached.update(*following.ran)
        self._causes.add_right(following.ran[1 : -1 if mismatch else None])
        if mismatch:
            self._endings["wrong"] += 1
            length = following.turn, logged.players, len(following.lines)
            self._causes.add_wrong(_Wrong(logged, readings[0], origin), length, mismatch, following.ran[-1])
        elif logged.end:
            self._endings["complete" if following.machine.over else "unfinished"] += 1

    def _explained(self, cause: Cause[_Wrong]) -> LogFailure:
        """Follows its shortest game once more, this time with the story."""
        wrong = cause.shortest
        machine = Machine(prepare(self.game, trace=True), wrong.logged.players)
        following = Following(machine, self.comparer, wrong.logged, wrong.reading)
        mismatch = following.follow()
        assert mismatch
        ends = {turn.end.data["turn"]: turn.end for turn in wrong.logged.turns if turn.end}
        # The story of a deal that is named late would name cards that nobody was dealt.
        told = min(following.turn, machine.state.turn)
        turns = (0, 1) if told == 1 and 0 not in ends and following.follower.cards.dealt else (told,)
        steps = [s for s in machine.steps if s.turn in turns and (s.turn or not wrong.reading.late)]
        lines = following.lines if mismatch.line in following.lines else [*following.lines, mismatch.line]
        return LogFailure(
            mismatch.law,
            mismatch.problem,
            wrong.origin,
            line=mismatch.line.number,
            turns=following.turn,
            players=machine.players,
            differences=mismatch.differences,
            rules=tuple(dict.fromkeys(step.rule for step in steps if step.rule and step.turn == told)),
            story=tuple(story_lines(history_of(machine, steps))),
            before=ends.get(following.turn - 1),
            lines=tuple(lines),
            games=cause.games,
            suspect=cause.suspect,
        )


def _first_games(games: Iterator[LoggedGame]) -> tuple[list[LoggedGame], BadLog | None]:
    sample: list[LoggedGame] = []
    try:
        for logged in islice(games, _SAMPLE):
            sample.append(logged)
    except BadLog as error:
        return sample, error
    return sample, None


def unreached_rules(program: Program, reached: set[str]) -> tuple[str, ...]:
    return tuple(rule.name for rule in program.game.rules if rule.reactions and rule.name not in reached)
