"""A match that a program steps, with a person in every seat."""

from functools import lru_cache
from typing import Any

from rulekit.base.errors import InputError, check_argument
from rulekit.batch.setups import usual_players
from rulekit.core.program import Program
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Pick
from rulekit.model.game import Game
from rulekit.play.loop import PlayLoop
from rulekit.play.players import Given, Players
from rulekit.play.seating import PERSON, Seating
from rulekit.view.for_programs import Listed, SeatOption, SeatView, answer_for, listed_options, seat_view

# A view looks back only for the latest throw.
_TURNS_RECALLED = 1


class SteppedMatch:
    """Seats count from 1. Once the rules have faulted, all that asks about the match raises that again."""

    def __init__(self, loop: PlayLoop, told: list[int], history: list[int | None]) -> None:
        self._loop, self._history = loop, history
        # For each seat, how long the story was when it last chose.
        self._told = told
        self._options: list[Listed] | None = None

    @property
    def game(self) -> Game:
        return self._loop.machine.game

    @property
    def players(self) -> int:
        return self._loop.machine.players

    @property
    def to_act(self) -> int | None:
        request = request_of(self)
        return request.seat + 1 if request else None

    @property
    def options(self) -> list[SeatOption]:
        return [one.option for one in options_listed(self)]

    @property
    def over(self) -> bool:
        """Also at the turn limit."""
        return request_of(self) is None

    @property
    def finished(self) -> bool:
        return self.over and self._loop.machine.over

    @property
    def winners(self) -> tuple[int, ...]:
        return tuple(seat + 1 for seat in self._loop.machine.outcome().winners) if self.over else ()

    def choose(self, option: SeatOption | str) -> None:
        """Plays on to the next choice. What is not an option raises InputError, and changes nothing."""
        if self.over:
            raise InputError("The match is over, so there is nothing to choose.")
        give(self, answer_for(options_listed(self), option, f"Player {self.to_act} cannot choose"))

    def view(self, seat: int) -> SeatView:
        if isinstance(seat, bool) or seat not in range(1, self.players + 1):
            raise InputError(f"`seat` is a number from 1 to {self.players}, not {seat!r}.")
        news = self._loop.steps[self._told[int(seat) - 1] :]
        return seat_view(self._loop.machine, int(seat) - 1, request_of(self), news)

    def copy(self) -> "SteppedMatch":
        """It has the same luck to come, and shares nothing that changes."""
        request_of(self)
        machine = Machine(self._loop.machine.program, self.players)
        twin = SteppedMatch(self._loop.copy(machine), self._told[:], self._history[:])
        twin._options = self._options
        return twin

    def __copy__(self) -> "SteppedMatch":
        return self.copy()

    def __deepcopy__(self, _: object) -> "SteppedMatch":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _played_again, (self.game, self.players, self._loop.players.seed, self._history)

    def __repr__(self) -> str:
        stands = "faulted" if self._loop.fault else "over" if self.over else f"player {self.to_act} to act"
        return f"<match of {self.game.id}, turn {self._loop.turns}, {stands}>"


def start(game: Game, players: int | None = None, seed: int = 0) -> SteppedMatch:
    """A match that waits at its first choice. By default two play, or as near to that as the game allows."""
    check_argument("game", game, Game)
    players = usual_players([game]) if players is None else players
    check_argument("players", players, int)
    check_argument("seed", seed, int)
    machine = Machine(_traced(game), players)
    # With no keys, racers are asked one by one.
    people = Players(machine, Seating((PERSON,) * players, ()), seed, (), keys=0)
    match = SteppedMatch(PlayLoop(machine, people, _TURNS_RECALLED), [0] * players, [])
    match._loop.play(game.turn_limit)
    request_of(match)
    return match


@lru_cache(maxsize=8)
def _traced(game: Game) -> Program:
    return prepare(game, trace=True)


def _played_again(game: Game, players: int, seed: int, history: list[int | None]) -> SteppedMatch:
    match = start(game, players, seed)
    for answer in history:
        give(match, answer)
    return match


# What follows is for the package alone, and so is not among the methods.


def machine_of(match: SteppedMatch) -> Machine:
    return match._loop.machine


def request_of(match: SteppedMatch) -> Pick | None:
    loop = match._loop
    if loop.fault:
        raise loop.fault
    assert loop.waiting is None or isinstance(loop.waiting, Pick)
    return loop.waiting


def options_listed(match: SteppedMatch) -> list[Listed]:
    request = request_of(match)
    if match._options is None:
        match._options = listed_options(match._loop.machine, request) if request else []
    return match._options


def give(match: SteppedMatch, answer: int | None) -> None:
    loop, request = match._loop, request_of(match)
    assert request
    match._told[request.seat], match._options = len(loop.steps), None
    match._history.append(answer)
    loop.players.given = Given([answer])
    loop.play(match.game.turn_limit)
    request_of(match)
