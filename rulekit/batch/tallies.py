"""What a number of games came to, in whole numbers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from math import inf
from operator import add, mul

from attrs import Factory, astuple, define, frozen

# A game's ending has a bit for each winning seat, or is this.
NOT_FINISHED = -1


@frozen
class Sums:
    """A sample of whole numbers. Adding samples is exact, so their order does not matter."""

    count: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of(cls, values: Sequence[int]) -> "Sums":
        return cls(len(values), sum(values), sum(map(mul, values, values)))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def variance_of_mean(self) -> float:
        count = self.count
        return (count * self.squares - self.total**2) / (count * count * (count - 1)) if count > 1 else inf


@frozen
class Ratio:
    """Sums over the `games` in which something came up: how often it did, and how often it went one way."""

    games: int = 0
    part: int = 0
    whole: int = 0
    part_squares: int = 0
    whole_squares: int = 0
    products: int = 0

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(*map(add, astuple(self), astuple(other)))


# A choice, and an option as `core/option_log.py` gives it. None is to decline.
OptionKey = tuple[str, int | None]


@frozen
class OptionCounts:
    """The offers that were taken, and the players who took it and won."""

    taking: Ratio = Ratio()
    winning: Ratio = Ratio()


@define
class Tally:
    """All but `games` and `first_unfinished` is about finished games. Games are numbered from 0.

    `shared` counts each seat's wins with others, and `longest` is the turns and number of a game.
    """

    games: int = 0
    lengths: Counter[int] = Factory(Counter)
    wins: Counter[int] = Factory(Counter)
    shared: Counter[int] = Factory(Counter)
    shared_games: int = 0
    lost_games: int = 0
    rules: list[Sums] = Factory(list)
    reports: list[Sums] = Factory(list)
    longest: tuple[int, int] | None = None
    first_unfinished: int | None = None
    # For each seat, of the games in which the score could be worked out.
    scores: list[Sums] = Factory(list)
    # Of every game, and only in a tally of deals.
    endings: list[int] = Factory(list)
    options: dict[OptionKey, OptionCounts] = Factory(dict)

    def count_options(self, counts: Mapping[OptionKey, OptionCounts]) -> None:
        for key, later in counts.items():
            earlier = self.options.get(key, OptionCounts())
            self.options[key] = OptionCounts(earlier.taking + later.taking, earlier.winning + later.winning)

    def count_winners(self, ending: int, games: int) -> None:
        each = {seat: games for seat in range(ending.bit_length()) if ending >> seat & 1}
        self.wins.update(each)
        if len(each) > 1:
            self.shared.update(each)
            self.shared_games += games
        elif not each:
            self.lost_games += games

    def extend(self, later: "Tally") -> None:
        self.games += later.games
        self.endings += later.endings
        self.count_options(later.options)
        self.lengths.update(later.lengths)
        self.wins.update(later.wins)
        self.shared.update(later.shared)
        self.shared_games += later.shared_games
        self.lost_games += later.lost_games
        self.rules = _added(self.rules, later.rules)
        self.reports = _added(self.reports, later.reports)
        self.scores = _added(self.scores, later.scores)
        if later.longest and (not self.longest or later.longest[0] > self.longest[0]):
            self.longest = later.longest
        if self.first_unfinished is None:
            self.first_unfinished = later.first_unfinished


def _added(earlier: list[Sums], later: list[Sums]) -> list[Sums]:
    return [one + other for one, other in zip_longest(earlier, later, fillvalue=Sums())]
