"""Whose turn it is, and how a game ends."""

from collections.abc import Callable, Iterable
from typing import NoReturn

from rulekit import limits
from rulekit.engine.state import GameOver, State
from rulekit.errors import Overworked


class EndlessGoAgain(Exception):
    """`site` is that of the `go again` that keeps the turn going."""

    def __init__(self, site: int) -> None:
        self.site = site


class Turns:
    """A handler is None where no rule or law listens, so that it costs nothing."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._following = [*range(1, state.players), 0]
        self._everyone = (1 << state.players) - 1
        self._others = [self._everyone - (1 << seat) for seat in range(state.players)]
        self.begins: Callable[[int], object] | None = None
        self.starts: Callable[[int], object] | None = None
        self.takes: Callable[[int], object] | None = None
        self.ends: Callable[[int], object] | None = None
        self.round_ends: Callable[[], object] | None = None
        self.check: Callable[[], object] | None = None

    def play_until(self, last_turn: int) -> None:
        state, allowance, everyone = self.state, limits.WORK_PER_TURN, self._everyone
        begins, starts, takes, ends, check = self.begins, self.starts, self.takes, self.ends, self.check
        finished, missing_turn, following, others = (
            state.finished,
            state.missing_turn,
            self._following,
            self._others,
        )
        for turn in range(state.turn + 1, last_turn + 1):
            seat = state.current = self.upcoming() if finished else state.next
            state.next = following[seat]
            state.turn, state.ended = turn, False
            state.work = state.law_work = allowance
            if begins:
                begins(seat)
            if missing_turn[seat]:
                missing_turn[seat] = False
            else:
                if starts:
                    starts(seat)
                if takes and not state.ended:
                    state.again = 0
                    takes(seat)
                    if state.again:
                        self._go_again(takes, seat)
            if ends:
                ends(seat)
            state.yet_to_play &= others[seat]
            if not state.yet_to_play:
                if self.round_ends:
                    self.round_ends()
                state.yet_to_play = self._still_playing() if finished else everyone
                state.round += 1
            if check:
                check()

    def _go_again(self, takes: Callable[[int], object], seat: int) -> None:
        state = self.state
        while (site := state.again) and not state.ended:
            state.again, left = 0, state.work
            try:
                state.spend(limits.PASS_COST)
                takes(seat)
            except Overworked:
                # If earlier goes used most of the work, the rule that used the rest is a bystander.
                if 2 * left < limits.WORK_PER_TURN:
                    raise EndlessGoAgain(site) from None
                raise

    def _still_playing(self) -> int:
        """The seats of the next round. If there are none, the first to finish wins."""
        finished = self.state.finished
        if len(finished) == self.state.players:
            self.win(finished[:1])
        return self._everyone - sum(1 << seat for seat in finished)

    def upcoming(self) -> int:
        return self.neighbour(self.state.next - 1, 1)

    def neighbour(self, seat: int, direction: int) -> int:
        """The nearest player in that direction who has not finished."""
        state = self.state
        for distance in range(1, state.players + 1):
            if (other := (seat + direction * distance) % state.players) not in state.finished:
                return other
        return (seat + direction) % state.players

    def finish(self, seat: int) -> None:
        state = self.state
        if seat not in state.finished:
            state.finished.append(seat)
            state.yet_to_play &= self._others[seat]
            state.ended |= seat == state.current

    def win(self, seats: Iterable[int]) -> NoReturn:
        self.state.winners = tuple(sorted(set(seats)))
        raise GameOver
