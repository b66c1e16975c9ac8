"""Answers for every seat: a bot at once, and a person with what they have given, or else the game waits."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from math import inf, log

from attrs import Factory, define

from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine
from rulekit.engine.offered import is_by_lot, is_left_to_lot, may_be_drawn
from rulekit.engine.replay.answers import Answer, Recorder, Script
from rulekit.engine.sources import Chance, Pick, Race, Source, Waiting
from rulekit.loader.secrets.offers import dependence
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.play.seating import Seating
from rulekit.view.options import options_of

# Seconds, for a bot of speed 1 with one option. Each further option adds a share of the time.
QUICKEST, USUAL_DELAY, LONGEST_DELAY, EACH_FURTHER_OPTION = 1.5, 1.5, 5.0, 0.25


def reaction_time(chance: float, speed: float, options: int) -> float:
    """`chance` is uniform from 0 to 1."""
    delay = min(-USUAL_DELAY * log(1.0 - chance), LONGEST_DELAY)
    return (QUICKEST + delay) * (1 + EACH_FURTHER_OPTION * max(0, options - 1)) / speed


@lru_cache(maxsize=8)
def _secret_choices(game: Game) -> frozenset[str]:
    return frozenset(s.choice for s in game.statements() if isinstance(s, logic.Choose) and s.secret)


class _Recorder(Recorder):
    """Gives each race a number, in its notes: how many answers all earlier races had."""

    _race_answers = 0

    def go_on_from(self, other: "_Recorder") -> None:
        self.answers, self.shuffles, self._shuffled = other.answers[:], other.shuffles, {**other._shuffled}
        self._race_answers = other._race_answers

    def race(self, request: Race) -> tuple[int, int] | None:
        request.notes = request.notes or [self._race_answers]
        answer = super().race(request)
        self._race_answers += 1
        return answer


@define
class Given:
    """What people have just done. `picks` are options by their index, and None declines.

    In a race `seconds` have passed, and then a seat may `press`. With `passes`, all the people let it go.
    """

    picks: list[int | None] = Factory(list)
    seconds: float = 0.0
    press: tuple[int, int] | None = None
    passes: bool = False


class Players(Source):
    """Each shuffle, roll and decision has a seed of its own, so that undoing never changes one's luck.

    Play with `recorder`, which gives the `earlier` answers again and then asks this source.
    `keys` is for how many options in a race each person has a key.
    """

    def __init__(
        self, machine: Machine, seating: Seating, seed: int, earlier: Iterable[Answer], keys: int
    ) -> None:
        self._machine, self._seating, self._keys = machine, seating, keys
        self.seed, self.seeded = seed, Seeded(machine, seed, seating.seats)
        self.recorder = _Recorder(machine, Script(machine, earlier, then=self, lenient=True))
        self.secret = _secret_choices(machine.game)
        # The choices at which the others cannot tell what a player is offered.
        self._unseen = dependence(machine.game).choices
        self._secret_answers: Counter[int | None] = Counter()
        self._counted = 0
        self.given = Given()
        self.race_number: int | None = None
        # Who has had their try in that race. A replay holds only those who act.
        self.tried: list[int] = []
        # In a race that waits: the people at their keys, and after how many seconds the next bot reacts.
        self.racers: list[int] = []
        self.next_bot: float | None = None

    def copy(self, machine: Machine) -> "Players":
        """One that answers alike, once the earlier answers have all been given."""
        twin = Players(machine, self._seating, self.seed, (), self._keys)
        if machine is self._machine:
            # A clever bot takes long to make.
            twin.seeded = self.seeded
        twin.race_number, twin.tried = self.race_number, self.tried[:]
        twin.recorder.go_on_from(self.recorder)
        return twin

    def shuffle(self, cards: list[int]) -> None:
        self.seeded.reseed(f"{self.seed} shuffle {self.recorder.shuffles + 1}")
        self.seeded.shuffle(cards)

    def reseed(self, request: Pick | None = None) -> None:
        """Secret answers are counted apart, so that not even luck hangs on another's secrets."""
        answers, secret = self.recorder.answers, self._secret_answers
        secret.update(
            a.seat for a in answers[self._counted :] if a.kind == "pick" and a.subject in self.secret
        )
        self._counted = len(answers)
        own = f" secret {secret[request.seat]}" if request and request.choice in self.secret else ""
        self.seeded.reseed(
            f"{self.seed} answer {len(answers) - self.recorder.shuffles - secret.total()}{own}"
        )

    def chance(self, request: Chance) -> int:
        self.reseed()
        return self.seeded.chance(request)

    def pick(self, request: Pick) -> int | None:
        if request.seat not in self._seating.people or may_be_drawn(self._machine.game, request.choice):
            self.reseed(request)
        return self._decide(request)

    def _decide(self, request: Pick) -> int | None:
        if request.seat not in self._seating.people:
            return self.seeded.pick(request)
        if is_left_to_lot(self._machine.game, request):
            return self.seeded.by_lot(request)
        if not self.given.picks:
            raise Waiting(request)
        return self.seeded.settled(request.choice, request.seat, self.given.picks.pop(), request.options)

    def race(self, request: Race) -> tuple[int, int] | None:
        """Those who react by the time given go first. People who have no keys react like bots."""
        assert request.notes
        if self.race_number not in (None, request.notes[0]):
            self.tried = []
        self.race_number, given, seats = request.notes[0], self.given, self._seating.seats
        self.seeded.reseed(f"{self.seed} race {self.race_number}")
        # No time may tell whether a bot races, whether it has options, or how many.
        is_unseen = request.choice in self._unseen | self.secret
        luck = {seat: self.seeded.random() for seat in (self._machine.seats if is_unseen else request.racers)}
        able = {seat: own for seat, own in request.options.items() if seat not in self.tried}
        at_keys = [seat for seat in able if seat in self._seating.people and self.is_by_keys(request)]
        self.tried += at_keys if given.passes else []
        self.racers = [] if given.passes else at_keys
        counts = {seat: len(own) for seat, own in able.items() if seat not in at_keys}
        if is_unseen:
            counts = dict.fromkeys([*counts, *(seat for seat in luck if seat not in self._seating.people)], 1)
        due = {seat: reaction_time(luck[seat], seats[seat].speed, counts[seat]) for seat in counts}
        for seat in sorted(due, key=due.__getitem__):
            if due[seat] > (given.seconds if self.racers else inf):
                break
            del due[seat]
            if seat not in able:
                continue
            self.seeded.reseed(f"{self.seed} race {self.race_number} seat {seat}")
            pick = Pick(request.choice, request.type, seat, able[seat], request.optional, rule=request.rule)
            index = self._decide(pick)
            self.tried.append(seat)
            if index is not None:
                # What was given was meant for the table as it stood.
                self.given = Given()
                return seat, index
        self.given, self.next_bot = Given(), min(due.values(), default=None)
        if given.press and given.press[0] in self.racers:
            seat, pressed = given.press
            self.seeded.reseed(f"{self.seed} race {self.race_number} seat {seat}")
            return seat, self.seeded.settled(request.choice, seat, pressed, able[seat]) or 0
        if self.racers:
            raise Waiting(request)
        return None

    def is_told(self, race: Answer) -> bool:
        """Whether the people can tell that a race had this answer. One that nobody can act in has none."""
        if race.subject in self.secret:
            return race.seat in self._seating.people
        return bool(race.value) or race.subject not in self._unseen

    def is_by_keys(self, request: Race) -> bool:
        """Whether the keys suffice, and no person has options that the others may not see."""
        machine, people = self._machine, self._seating.people
        return not (people[1:] and request.choice in self._unseen) and all(
            (1 if is_by_lot(machine.game, request.choice) else len(own)) <= self._keys
            and options_of(machine, people, request.choice, own)
            == options_of(machine, (seat,), request.choice, own)
            for seat, own in request.options.items()
            if seat in people
        )
