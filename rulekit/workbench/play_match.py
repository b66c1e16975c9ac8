"""Plays a saved game again, and on from there until it needs somebody."""

from collections.abc import Sequence
from math import inf

from attrs import Factory, define, frozen

from rulekit.base.errors import RuleFault
from rulekit.engine.machine import Machine
from rulekit.engine.moment import Moment, beginning, resume, rewind
from rulekit.engine.replay.answers import Answer, Recorder
from rulekit.engine.sources import Pick, Race, Waiting
from rulekit.play.luck import FixedLuck, reaction_time
from rulekit.play.seating import Seating
from rulekit.view.build import MOST_LISTED
from rulekit.view.history import history_of
from rulekit.view.options import options_of


@define
class Given:
    """What people have just done. `picks` are options by their index, and None declines.

    In a race `seconds` have passed, and then a seat may `press`. With `passes`, all the people let it go.
    """

    picks: list[int | None] = Factory(list)
    seconds: float = 0.0
    press: tuple[int, int] | None = None
    passes: bool = False


@define
class Standing:
    """A replay holds only those who act in a race. These seats have had their go in race `number`."""

    number: int = 0
    gone: list[int] = Factory(list)


@frozen
class NextTurn:
    """`needs_nod` says that something happens in it before anybody is asked."""

    seat: int
    needs_nod: bool


class _RaceCounter(Recorder):
    """A race that has waited is asked with a new request when its step is played again."""

    count = 0
    _latest: Race | None = None
    _has_waited = False

    def race(self, request: Race) -> tuple[int, int] | None:
        self.count += request is not self._latest and not self._has_waited
        self._latest, self._has_waited = request, True
        answer = super().race(request)
        self._has_waited = False
        return answer


class PageMatch(FixedLuck):
    """After `play`, `waiting` is the request that a person has to answer, if there is one."""

    def __init__(
        self, machine: Machine, seating: Seating, seed: int, earlier: Sequence[Answer], standing: Standing
    ) -> None:
        super().__init__(machine, seating, seed, earlier)
        self.recorder = self.races = _RaceCounter(machine, self.recorder.inner)
        self.machine, self.seating, self.standing = machine, seating, standing
        self.waiting: Pick | Race | None = None
        self.fault: RuleFault | None = None
        # In a race that waits: after how many seconds each racer still to come reacts.
        self.due: dict[int, float] = {}
        self._given = Given()
        self._moment: Moment | None = None
        self._looks_ahead = False

    def play(self, turns: int, given: Given) -> None:
        """On from where it last stopped."""
        machine, self._given, self.waiting = self.machine, given, None
        try:
            last = min(turns, machine.game.turn_limit)
            self._moment, waiting = resume(
                machine, self._moment or beginning(machine), self.recorder, turns=last
            )
        except RuleFault as fault:
            self.fault = fault
            return
        if waiting:
            assert isinstance(waiting.request, Pick | Race)
            self.waiting = waiting.request

    @property
    def is_concluded(self) -> bool:
        machine = self.machine
        return not self.waiting and (machine.over or machine.state.turn >= machine.game.turn_limit)

    def look_ahead(self) -> NextTurn:
        """Between two turns: plays into the next with the same luck, and takes that back."""
        machine, moment = self.machine, self._moment
        assert moment
        trial = PageMatch(machine, self.seating, self.seed, (), Standing())
        trial.recorder.answers += self.recorder.answers
        trial._shuffles, trial._looks_ahead = self._shuffles, True
        seat = machine.upcoming()
        try:
            _, waiting = resume(machine, moment, trial.recorder, turns=machine.state.turn + 1)
            steps = history_of(machine.game, machine.steps[len(moment.story) :], self.seating.audience)
        except RuleFault:
            return NextTurn(seat, needs_nod=True)
        finally:
            rewind(machine, moment)
        first = next((step for step in steps if step.kind in ("turn", "missed")), None)
        is_quiet = all(step.kind in ("turn", "rule", "secret") for step in steps)
        is_asked = is_quiet and waiting is not None and isinstance(waiting.request, Pick)
        return NextTurn(
            first.seat if first else seat, not is_asked and not (first and first.kind == "missed")
        )

    def pick(self, request: Pick) -> int | None:
        self.reseed(request)
        return self._decide(request)

    def _decide(self, request: Pick) -> int | None:
        if request.seat in self.seating.people and self._given.picks:
            return self._given.picks.pop(0)
        if request.seat in self.seating.people or self._looks_ahead:
            raise Waiting(request)
        return self.seeded.pick(request)

    def race(self, request: Race) -> tuple[int, int] | None:
        """Those who react by the time given go first. People race by hand, unless they have secrets."""
        if self._looks_ahead:
            raise Waiting(request)
        if self.standing.number != self.races.count:
            self.standing = Standing(self.races.count)
        given, gone, seats = self._given, self.standing.gone, self.seating.seats
        self.seeded.reseed(f"{self.seed} race {self.races.count}")
        luck = {seat: self.seeded.random() for seat in request.racers}
        able = {seat: own for seat, own in request.options.items() if seat not in gone}
        by_hand = [seat for seat in able if seat in self.seating.people] * self._is_open(request)
        if given.passes:
            gone += by_hand
            able, by_hand = {seat: own for seat, own in able.items() if seat not in by_hand}, []
        self.due = {
            seat: reaction_time(luck[seat], seats[seat].speed, len(own))
            for seat, own in able.items()
            if seat not in by_hand
        }
        for seat in sorted(self.due, key=self.due.__getitem__):
            if self.due[seat] > (given.seconds if by_hand else inf):
                break
            self.seeded.reseed(f"{self.seed} race {self.races.count} seat {seat}")
            index = self._decide(Pick(request.choice, request.type, seat, able[seat], request.optional))
            gone.append(seat)
            del self.due[seat]
            if index is not None:
                return self._acts(seat, index)
        if given.press and given.press[0] in by_hand:
            return self._acts(*given.press)
        if by_hand:
            raise Waiting(request)
        self._given = Given(given.picks)
        return None

    def _acts(self, seat: int, index: int) -> tuple[int, int]:
        """What was given was meant for the table as it stood."""
        self._given = Given()
        return seat, index

    def _is_open(self, request: Race) -> bool:
        people = self.seating.people
        return all(
            len(own) <= MOST_LISTED
            and options_of(self.machine, people, request.choice, own)
            == options_of(self.machine, (seat,), request.choice, own)
            for seat, own in request.options.items()
            if seat in people
        )
