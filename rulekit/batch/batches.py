"""Plays numbered games. A game depends only on the seed and its number, never on who plays it."""

from collections import Counter
from contextlib import suppress

from attrs import frozen

from rulekit.backends import ENGINES
from rulekit.batch.tallies import Sums, Tally
from rulekit.core.lowering.games import lower
from rulekit.core.program import Mode, Program
from rulekit.engine.bots.seeded import Seat, Seeded, is_clever
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.answers import Recorder
from rulekit.engine.replay.format import Replay, replay_of
from rulekit.errors import RuleFault
from rulekit.model.game import Game

_ROWS_HELD = 500

DEFAULT_COUNTS = (10_000, 5_000, 2_000, 1_000, 500, 200, 100, 50, 20)
CLEVER_COUNT = 100
DEFAULT_TURNS = 700_000
TRIAL_GAMES, TRIAL_TURNS = 400, 20_000


@frozen
class Setup:
    game: Game
    seats: tuple[Seat, ...]
    seed: int
    engine: str = ENGINES[0]

    @property
    def has_clever(self) -> bool:
        return any(is_clever(self.game, seat) for seat in self.seats)


def counted_program(game: Game, *, seeded: bool = True) -> Program:
    return lower(game, Mode(coverage=True, branches=False, seeded=seeded, scores=True))


def points_of_rules(program: Program) -> list[list[int]]:
    """For each rule that has logic, the places in `hits` that count its firings."""
    points: dict[str, list[int]] = {rule.name: [] for rule in program.game.rules if rule.reactions}
    for index, point in enumerate(program.points):
        if point.kind == "rule":
            points[point.owner].append(index)
    return [*points.values()]


def fitting_count(games: int, turns: int) -> int:
    """The most of DEFAULT_COUNTS that fit into DEFAULT_TURNS, if that many games took that many turns."""
    return next((n for n in DEFAULT_COUNTS if n * turns <= DEFAULT_TURNS * games), DEFAULT_COUNTS[-1])


class BatchPlayer:
    """On the Python back end. Not for two threads at once."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        program = counted_program(setup.game, seeded=not setup.has_clever)
        self.machine = Machine(program, len(setup.seats))
        self.source = Seeded(self.machine, setup.seed, setup.seats, setup.engine)
        self._rule_points = points_of_rules(program)

    def usual_count(self) -> int:
        """How many games to play by default, by a trial that is the same every time."""
        if self.setup.has_clever:
            return CLEVER_COUNT
        source = Seeded(self.machine, 0, self.setup.seats)
        games = turns = 0
        # The games that count will report a fault, with a seed that repeats it.
        with suppress(RuleFault):
            while games < TRIAL_GAMES and turns < TRIAL_TURNS:
                turns += self.machine.play(source).turns
                games += 1
        return fitting_count(games, turns)

    def play(self, numbers: range) -> Tally:
        tally = Tally()
        self.source.reseed(self.setup.seed)
        for start in range(0, len(numbers), _ROWS_HELD):
            tally.extend(self._play_some(numbers[start : start + _ROWS_HELD]))
        return tally

    def _play_some(self, numbers: range) -> Tally:
        machine, source, state, hits = self.machine, self.source, self.machine.state, self.machine.hits
        game, no_hits = machine.game, [0] * len(hits)
        tally, finished, lengths, endings, fired, reported = Tally(len(numbers)), [], [], [], [], []
        scores, has_score = [], bool(game.score)
        for number in numbers:
            source.generator.seek_game(number)
            hits[:] = no_hits
            try:
                machine.start(source)
                machine.play_turns(game.turn_limit)
                if state.winners is not None:
                    finished.append(number)
                    lengths.append(state.turn)
                    endings.append(state.winners)
                    fired.append(hits[:])
                    reported.append(machine.reports() if game.reports else ())
                    scores.append(machine.scores() if has_score else [])
                elif tally.first_unfinished is None:
                    tally.first_unfinished = number
            except RuleFault as fault:
                raise self._placed(fault, number) from None
        if finished:
            tally.lengths.update(lengths)
            tally.longest = max(lengths), finished[lengths.index(max(lengths))]
            for winners, games in Counter(endings).items():
                tally.count_winners(winners, games)
            tally.rules = self._firings(fired)
            tally.reports = [Sums.of(values) for values in zip(*reported, strict=True)]
            tally.scores = [Sums.of([n for n in own if n is not None]) for own in zip(*scores, strict=True)]
        return tally

    def _firings(self, fired: list[list[int]]) -> list[Sums]:
        columns = list(zip(*fired, strict=True))
        return [
            Sums.of(
                columns[points[0]] if len(points) == 1 else [sum(row[p] for p in points) for row in fired]
            )
            for points in self._rule_points
        ]

    def _placed(self, fault: RuleFault, number: int) -> RuleFault:
        setup, turn = self.setup, self.machine.state.turn
        moment = f"turn {turn:,}" if turn else "the setup"
        place = f"This was in {moment} of game {number + 1:,} of {name_of(setup.game)}"
        problem = f"{fault.problem}\n{place}, with --players {len(setup.seats)} --seed {setup.seed}."
        return type(fault)(problem, fault.owner, fault.span)


def name_of(game: Game) -> str:
    return " ".join([game.id, *game.overrides])


def recorded(setup: Setup, number: int, note: str) -> Replay:
    """Plays that game again, and tells it this time."""
    machine = Machine(prepare(setup.game, trace=True), len(setup.seats))
    source = Seeded(machine, setup.seed, setup.seats, setup.engine)
    source.generator.seek_game(number)
    recorder = Recorder(machine, source)
    machine.play(recorder)
    return replay_of(machine, recorder.answers, note=note)
