"""Makes a game that breaks a law as small as it can: fewest players, then turns, then answers."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from random import Random

from attrs import evolve, frozen

from rulekit.conform.cases import LEANS, SEEDS, Case, lineups_for
from rulekit.conform.findings import Finding
from rulekit.conform.referee import Referee
from rulekit.engine.long_turns import LONG_TURN, CappedRecorder, TurnTooLong
from rulekit.engine.machine import Machine
from rulekit.engine.replay.answers import Answer, Script
from rulekit.engine.sources import Source

EFFORT = 500_000
_PATIENCE = 2_500
_TIDYING_TRIES = 200
_ANSWER_COST = 10
# No option is spelt like this, so chance fills the gap.
_BLANK = "?"

# Each answer, with the seat in whose turn it was given.
Moves = list[tuple[int, Answer]]


@frozen
class _Witness:
    players: int
    turns: int
    moves: Moves

    @property
    def size(self) -> tuple[int, int, int]:
        return self.players, self.turns, len(self.moves)


def shrunk(referee: Referee, law: str, finding: Finding, counts: Sequence[int], effort: int) -> Finding:
    """`counts` are the numbers of players that it may try, and `effort` is its budget."""
    first = _witness(referee, law, finding.players, finding.source, finding.turn)
    if first is None:
        # A bot's fault may hang on a card that only the bot saw, which no recording holds.
        # Or a turn is too long to record.
        return finding
    shrinker = _Shrinker(referee, law, first, counts)
    shrinker.shorten(referee.effort + effort)
    shrinker.tidy(referee.effort + effort // 5)
    best = shrinker.best
    case = Case(lineups_for(referee.game, best.players)[0], 0)
    return Finding(case, [answer for _, answer in best.moves], best.turns, finding.remembered, complete=True)


def _witness(
    referee: Referee, law: str, players: int, source: Callable[[Machine], Source], turns: int
) -> _Witness | None:
    machine = referee.machine(players)
    recorder = CappedRecorder(machine, source(machine))
    try:
        trial = referee.play(machine, recorder, turns, until=law)
    except TurnTooLong:
        referee.effort += _ANSWER_COST * LONG_TURN
        return None
    if law not in trial.violations:
        return None
    return _Witness(players, trial.turns, [(trial.actors[a.turn], a) for a in recorder.answers])


class _Shrinker:
    """Edits the recorded answers at random, and wanders among equally short games to find shorter ones."""

    def __init__(self, referee: Referee, law: str, first: _Witness, counts: Sequence[int]) -> None:
        self.referee = referee
        self.law = law
        self.counts = counts
        self.lineups = {players: lineups_for(referee.game, players) for players in counts}
        self.random = Random(0)
        self.best = self.current = first

    def shorten(self, last_effort: int) -> None:
        idle = 0
        while idle < _PATIENCE and self.referee.effort < last_effort:
            if self.best.size[:2] == (self.counts[0], 0):
                return
            # From one turn, only a law that the setup breaks could get shorter.
            idle += 10 if self.best.size[:2] == (self.counts[0], 1) else 1
            found = self._variation()
            if found and found.size[:2] <= self.current.size[:2]:
                idle *= found.size[:2] == self.current.size[:2]
                self.current = found
                self.best = min(self.best, found, key=lambda witness: witness.size)

    def tidy(self, last_effort: int) -> None:
        for _ in range(_TIDYING_TRIES if self.best.moves else 0):
            found = self._following(self.best.players, self._edited(self.best.moves))
            if found and found.size < self.best.size:
                self.best = found
            if self.referee.effort > last_effort:
                return

    def _variation(self) -> _Witness | None:
        random, now = self.random, self.current
        fewer = [players for players in self.counts if players < now.players]
        roll = random.random()
        if roll < 0.15 or not now.moves:
            players = random.choice([*fewer, now.players])
            return self._tried(players, self._any_case(players).source)
        if roll < 0.4 and fewer:
            return self._following(fewer[-1], self._reseated(now, fewer[-1]))
        if roll < 0.2:
            return self._following(now.players, self._reseated(now, now.players))
        moves = self._edited(now.moves)
        return self._following(now.players, self._edited(moves) if moves and roll > 0.7 else moves)

    def _any_case(self, players: int) -> Case:
        random = self.random
        return Case(random.choice(self.lineups[players]), random.randrange(SEEDS), random.choice(LEANS))

    def _tried(self, players: int, source: Callable[[Machine], Source]) -> _Witness | None:
        turns = self.current.turns
        if players != self.current.players:
            # A game with fewer players is worth having even if it is longer at first.
            turns = min(2 * turns + 20, self.referee.game.turn_limit)
        return _witness(self.referee, self.law, players, source, turns)

    def _reseated(self, witness: _Witness, players: int) -> Moves:
        """Whoever played last takes the first seat, and others are left out until `players` remain."""
        last = witness.moves[-1][0]
        others = [seat for seat in range(witness.players) if seat != last]
        seats = {seat: new for new, seat in enumerate([last, *self.random.sample(others, players - 1)])}
        return [
            (seats[actor], answer if answer.seat is None else evolve(answer, seat=seats.get(answer.seat)))
            for actor, answer in witness.moves
            if actor in seats
        ]

    def _edited(self, moves: Moves) -> Moves:
        """Takes out a stretch, or one player's part of it, and may leave blanks or move it elsewhere."""
        random = self.random
        start = random.randrange(len(moves))
        end = start + int(2 ** (random.random() ** 2 * (len(moves) - start).bit_length()))
        actor, answer = moves[start]
        only_theirs = random.random() < 0.6
        kept = [move for move in moves[start:end] if only_theirs and move[0] != actor]
        blanks = [(actor, evolve(answer, value=_BLANK))] * random.choice((0, 0, 1, 1, 2))
        edited = [*moves[:start], *blanks, *kept, *moves[end:]]
        if random.random() < 0.2:
            edited.insert(random.randint(0, len(edited)), moves[start])
        return edited

    def _following(self, players: int, moves: Moves) -> _Witness | None:
        case, by_seat = self._any_case(players), self.random.random() < 0.7
        finding = Finding(case, [answer for _, answer in moves])
        source = (lambda machine: _BySeat(machine, moves, case)) if by_seat else finding.source
        return self._tried(players, source)


class _BySeat(Script):
    """Each seat keeps its own cards and rolls, so that cutting one seat's turn does not shift the others'."""

    def __init__(self, machine: Machine, moves: Moves, case: Case) -> None:
        super().__init__(machine, (), then=case.source(machine), lenient=True)
        self._own: dict[tuple[int, str, str], deque[Answer]] = defaultdict(deque)
        for actor, answer in moves:
            if answer.kind != "shuffle":
                self._own[actor, answer.kind, answer.subject].append(answer)

    def _next(self, kind: str, subject: str) -> Answer | None:
        queue = self._own[self._machine.state.current, kind, subject]
        return queue.popleft() if queue else None
