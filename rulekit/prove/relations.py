"""Guesses, from played games, how the parts of a position are tied together. Nothing here is trusted."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain
from math import gcd, lcm

import numpy as np
from attrs import evolve

from rulekit.backends.smt.claims import Feature, Guess, Linear, OneOf
from rulekit.backends.smt.piles import PILES
from rulekit.core.state import STARTS, TOKENS, VARIABLES, Array
from rulekit.model.types import NUMBER, PLAYER, YESNO
from rulekit.prove.guesses import PHASES, Numbers, Samples

_MOST_SINGLE_CELLS = 24
_MOST_FEATURES = 120
_LARGEST_FACTOR = 60
_MOST_ROWS = 64
# How many rows that no sample had may be added to a set, before it is given up.
_ROWS_ADDED = 10
_FEWEST_POSITIONS = 4


def relations(samples: Samples) -> list[Guess]:
    found: list[Guess] = []
    for phase in PHASES:
        if len(positions := samples.positions(phase)) >= _FEWEST_POSITIONS:
            table = _Table(samples, phase, positions)
            found += (*table.equations(), *table.sets())
    return [*found, *_places_of_pawns(samples)]


def _value(position: Numbers, feature: Feature) -> int:
    row = position[feature.array]
    if feature.is_sum:
        return sum(row[at] or 0 for at in feature.cells)
    return sum(row[at] != feature.unlike for at in feature.cells)


class _Table:
    """The positions before one kind of step."""

    def __init__(self, samples: Samples, phase: int, positions: Sequence[Numbers]) -> None:
        self._samples, self._phase, self._positions = samples, phase, positions
        self._seats = range(samples.players)
        self._whose_turn = "next" if phase == STARTS else "current"
        self._column = cache(self._values)

    def _values(self, feature: Feature) -> list[int]:
        known = {position[feature.array]: position for position in self._positions}
        values = {row: _value(position, feature) for row, position in known.items()}
        return [values[position[feature.array]] for position in self._positions]

    def _varies(self, feature: Feature) -> bool:
        return len(set(self._column(feature))) > 1

    def _is_filled(self, array: Array, cells: Sequence[int]) -> Feature:
        is_optional = array.type not in (NUMBER, YESNO) and not array.type.item
        return Feature(array.name, tuple(cells), False, None if is_optional else 0)

    def _amounts(self) -> Iterator[Feature]:
        """The earlier ones are those in which the later are told."""
        players = len(self._seats)
        yield from (Feature(self._whose_turn, (0,), False, seat) for seat in self._seats)
        yield from (Feature("due", (seat,)) for seat in self._seats)
        yield Feature("place", tuple(self._seats), False)
        yield from (Feature(name, (0,)) for name in ("finishers", "turns_due", "round", "turn"))
        for array in self._samples.arrays:
            cells = tuple(range(size := len(array.initial(players))))
            if not (array.name == PILES or array.name.startswith((TOKENS, VARIABLES))):
                continue
            if array.name != PILES and array.type not in (NUMBER, YESNO):
                yield self._is_filled(array, cells)
            elif array.holder == PLAYER and size > players + 1:
                run = size // players
                yield from (Feature(array.name, cells[seat * run :][:run]) for seat in self._seats)
            else:
                groups = (
                    [(at,) for at in cells] if size <= _MOST_SINGLE_CELLS else self._samples.groups(array)
                )
                yield from (Feature(array.name, group) for group in groups)

    def equations(self) -> Iterator[Linear]:
        """Each feature that is a sum of multiples of earlier ones, in all the positions."""
        features = [*filter(self._varies, self._amounts())][:_MOST_FEATURES]
        columns = [[1] * len(self._positions), *map(self._column, features)]
        if max(map(abs, chain(*columns))) > 2**24:
            return
        table = np.unique(np.array(columns, np.int64), axis=1)
        products, free = table @ table.T, [0]
        for at in range(1, len(columns)):
            solved = np.linalg.lstsq(products[np.ix_(free, free)], products[free, at], rcond=None)[0]
            shares = [Fraction(share).limit_denominator(_LARGEST_FACTOR) for share in solved]
            scale = lcm(*(share.denominator for share in shares))
            factors = [int(share * scale) for share in shares]
            if max(scale, *map(abs, factors)) > 2**20 or (factors @ table[free] != scale * table[at]).any():
                free.append(at)
            else:
                terms = [(features[n - 1], -k) for n, k in zip(free[1:], factors[1:], strict=True) if k]
                yield Linear(self._phase, (*terms, (features[at - 1], scale)), factors[0])

    def _of_seats(self) -> Iterator[tuple[Feature, ...]]:
        """Whether each seat has any of something."""
        parts = self._samples.game.parts
        for array in self._samples.arrays:
            if array.name == PILES:
                owned = [(at, pile) for at, pile in enumerate(parts.piles) if pile.holder == PLAYER]
                for name in dict.fromkeys(pile.name for _, pile in owned):
                    piles = {pile.owner: at for at, pile in owned if pile.name == name}
                    yield tuple(self._is_filled(array, [piles[seat]]) for seat in self._seats)
            elif array.holder == PLAYER and len(array.initial(len(self._seats))) <= len(self._seats) + 1:
                yield tuple(self._is_filled(array, [seat]) for seat in self._seats)

    def sets(self) -> Iterator[OneOf]:
        """Which things go together: across the seats, and within any one seat."""
        turn = Feature(self._whose_turn, (0,))
        of_seats = [features for features in self._of_seats() if any(map(self._varies, features))]
        singles = [
            a for a in self._samples.arrays if len(a.initial(len(self._seats))) == 1 and a.holder != PLAYER
        ]
        declared = [array for array in singles if array.name.startswith(VARIABLES)]
        flags = [*filter(self._varies, (self._is_filled(array, [0]) for array in declared))]
        named = [self._whose_turn, *(array.name for array in declared if array.type == PLAYER)]
        order = Feature("current", (0,)), Feature("next", (0,))
        yield from self._set([order])
        for array in (array for array in declared if array.type == PLAYER):
            yield from self._set([(*order, Feature(array.name, (0,)), self._is_filled(array, [0]))])
        for features in of_seats:
            yield from self._set([(turn, *features)])
        seats = [[Feature(name, (0,), False, seat) for name in named] for seat in self._seats]
        yield from self._set([(*own, *flags) for own in seats])
        for at, features in enumerate(of_seats):
            yield from self._set([(*seats[seat], features[seat], *flags) for seat in self._seats])
            for others in of_seats[:at]:
                yield from self._set([*zip(features, others, strict=True)])

    def _set(self, rows: Sequence[tuple[Feature, ...]]) -> Iterator[OneOf]:
        seen = {values for row in rows for values in zip(*map(self._column, row), strict=True)}
        all_there_are = np.prod([len(set(column)) for column in zip(*seen, strict=True)], dtype=float)
        if len(seen) <= _MOST_ROWS and len(seen) < all_there_are:
            yield OneOf(self._phase, tuple(rows), tuple(sorted(seen)), _ROWS_ADDED)


def _places_of_pawns(samples: Samples) -> Iterator[OneOf]:
    """Where the pawns of each player have stood."""
    pawns, groups = samples.game.parts.pawns, dict[object, list[int]]()
    for at, pawn in enumerate(pawns):
        groups.setdefault((pawn.name, pawn.owner), []).append(at)
    rows = {position["pawns"] for game in samples.games for position in game} if pawns else set()
    for cells in groups.values():
        seen = sorted({(space,) for row in rows for at in cells if (space := row[at]) is not None})
        if len(seen) > 1:
            features = tuple((Feature("pawns", (at,)),) for at in cells)
            yield from (OneOf(phase, features, tuple(seen), _ROWS_ADDED) for phase in PHASES)


def with_rows(guess: OneOf, rows: Sequence[tuple[int, ...]]) -> OneOf | None:
    """The guess that allows these too, or None if it has grown too often."""
    allowed = tuple(sorted({*guess.allowed, *rows}))
    return (
        evolve(guess, allowed=allowed, added=guess.added - 1)
        if guess.added and allowed != guess.allowed
        else None
    )


def still_true(errors: dict[Linear, int]) -> list[Linear]:
    """All that follows from the equations and holds in one more position, where they are off by so much."""
    pivot = min((one for one in errors if errors[one]), key=lambda one: len(one.terms))
    kept = []
    for equation, error in errors.items():
        if not error:
            kept.append(equation)
        elif equation is not pivot:
            factors = {feature: times * errors[pivot] for feature, times in equation.terms}
            for feature, times in pivot.terms:
                factors[feature] = factors.get(feature, 0) - times * error
            total = equation.total * errors[pivot] - pivot.total * error
            common = gcd(total, *factors.values()) or 1
            terms = tuple((feature, times // common) for feature, times in factors.items() if times)
            if terms and max(abs(times) for _, times in terms) <= _LARGEST_FACTOR:
                kept.append(Linear(equation.phase, terms, total // common))
    return kept
