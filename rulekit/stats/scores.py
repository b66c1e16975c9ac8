"""Scores a tournament. The games of one deal hang together, so a whole deal is one observation."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, product
from math import lcm, sqrt
from operator import sub

from attrs import frozen

from rulekit.batch.tallies import NOT_FINISHED, Sums
from rulekit.stats.estimates import TAIL, Estimate, cutoff

# Deals at either end of the scale are added to a sample, as Agresti and Coull do for a share.
# Without them, a few deals that all came out alike would seem to leave no doubt.
_ADDED = 2


@frozen
class Schedule:
    """Entrants, numbered from 0, meet two at a time. If the players win `together`, each fills the table."""

    entrants: int
    players: int
    together: bool

    @property
    def size(self) -> int:
        return self.entrants if self.together else self.entrants * (self.entrants - 1) // 2 * self.each_match

    @property
    def each_match(self) -> int:
        return 1 if self.together else (1 << self.players) - 2

    def seatings(self) -> list[tuple[int, ...]]:
        if self.together:
            return [(entrant,) * self.players for entrant in range(self.entrants)]
        pairs = combinations(range(self.entrants), 2)
        return [order for pair in pairs for order in product(pair, repeat=self.players) if len({*order}) > 1]


class Shares:
    """What each of several sides took of the points in each deal, where the most is `whole`."""

    def __init__(self, whole: int, *, compared: bool = True) -> None:
        self._whole, self._compared = whole, compared
        self._sums: dict[Hashable, Sums] = defaultdict(Sums)
        self._leads: dict[tuple[Hashable, Hashable], Sums] = defaultdict(Sums)

    def add(self, points: Iterable[tuple[Hashable, Sequence[int]]]) -> None:
        sides = dict(points)
        for side, taken in sides.items():
            self._sums[side] += Sums.of(taken)
        for one, other in combinations(sides, 2) if self._compared else ():
            lead = Sums.of([*map(sub, sides[one], sides[other])])
            self._leads[one, other] += lead
            self._leads[other, one] += Sums(lead.count, -lead.total, lead.squares)

    def of(self, side: Hashable, tail: float = TAIL) -> Estimate:
        return self._estimate(self._sums[side], 0, tail)

    def lead(self, one: Hashable, other: Hashable, tail: float = TAIL) -> Estimate:
        return self._estimate(self._leads[one, other], -1, tail)

    def _estimate(self, sums: Sums, lowest: int, tail: float) -> Estimate:
        whole = self._whole
        wider = sums + Sums.of([lowest * whole, whole] * _ADDED)
        value, middle = sums.total / sums.count / whole, wider.total / wider.count / whole
        margin = cutoff(tail, wider.count - 1) * sqrt(wider.variance_of_mean) / whole
        return Estimate(value, max(lowest, min(value, middle - margin)), min(1, max(value, middle + margin)))


class Scores:
    """A game's point is split among its winners, or among all if it has none. Together, only wins count."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule, self._seatings = schedule, schedule.seatings()
        # So that every split is a whole number.
        self._point = point = lcm(*range(1, schedule.players + 1))
        rivals = 1 if schedule.together else schedule.entrants - 1
        self.bots = Shares(point * schedule.each_match * rivals)
        self.matches = Shares(point * schedule.each_match, compared=False)
        self.seats = Shares(point * schedule.size)
        self.unfinished = 0

    def add(self, endings: Sequence[Sequence[int]]) -> None:
        """For each seating, the endings of the same deals."""
        self.unfinished += sum(row.count(NOT_FINISHED) for row in endings)
        if self._schedule.together:
            self.bots.add(
                (n, [self._point * (ending > 0) for ending in row]) for n, row in enumerate(endings)
            )
            return
        seats, bots, matches = (defaultdict[Hashable, list[list[int]]](list) for _ in range(3))
        for seating, row in zip(self._seatings, endings, strict=True):
            splits = {ending: self._split(ending) for ending in {*row}}
            for seat, entrant in enumerate(seating):
                points = [*map({ending: split[seat] for ending, split in splits.items()}.__getitem__, row)]
                (rival,) = {*seating} - {entrant}
                for rows in (seats[seat], bots[entrant], matches[entrant, rival]):
                    rows.append(points)
        for shares, sides in ((self.seats, seats), (self.bots, bots), (self.matches, matches)):
            shares.add((side, [*map(sum, zip(*rows, strict=True))]) for side, rows in sides.items())

    def _split(self, ending: int) -> list[int]:
        players = self._schedule.players
        winners = ending if ending > 0 else (1 << players) - 1
        return [(winners >> seat & 1) * self._point // winners.bit_count() for seat in range(players)]
