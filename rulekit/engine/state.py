"""The state of one game in play, and copies of it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from attrs import frozen

from rulekit.backends.python.compiler import as_list
from rulekit.core.state import TOKENS, VARIABLES, Array, Lifetime

T = TypeVar("T")


class _Array(Generic[T]):
    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, state: "_Arrays", owner: type) -> T:
        return state.arrays[self.name]  # type: ignore[no-any-return]


class _Single(_Array[T]):
    def __get__(self, state: "_Arrays", owner: type) -> T:
        return state.arrays[self.name][0]  # type: ignore[no-any-return]

    def __set__(self, state: "_Arrays", value: T) -> None:
        state.arrays[self.name][0] = value


class _Arrays:
    """The arrays of `core/state.py` by their names. A pile's top card is its last."""

    arrays: Mapping[str, Any]

    pawns = _Array[Sequence[int]]()
    missing_turn = _Array[Sequence[bool]]()
    due = _Array[Sequence[bool]]()
    current = _Single[int]()
    next = _Single[int]()
    turn = _Single[int]()
    round = _Single[int]()
    phase = _Single[int]()
    ended = _Single[bool]()
    over = _Single[bool]()
    work = _Single[int]()

    @property
    def players(self) -> int:
        return len(self.missing_turn)

    @property
    def sitting_out(self) -> Sequence[bool]:
        return self.arrays.get("sitting_out") or [False] * self.players

    @property
    def winners(self) -> tuple[int, ...] | None:
        return tuple(self.arrays["winners"][0]) if self.over else None

    @property
    def finished(self) -> tuple[int, ...]:
        """The first to finish comes first."""
        return tuple(
            seat
            for place, seat in sorted(zip(self.arrays["place"], range(self.players), strict=True))
            if place
        )

    @cached_property
    def tokens(self) -> Sequence[Sequence[int]]:
        """Each player's count and then the box's, for each sort of token."""
        return tuple(values for name, values in self.arrays.items() if name.startswith(TOKENS))

    @cached_property
    def variables(self) -> Sequence[Sequence[int | None]]:
        return tuple(values for name, values in self.arrays.items() if name.startswith(VARIABLES))


@frozen(eq=False, slots=False)
class Position(_Arrays):
    """The state between two steps. Two positions are equal whatever turn and round it is."""

    arrays: Mapping[str, tuple[Any, ...]]
    _key: tuple[object, ...]

    piles = _Array[tuple[tuple[int, ...], ...]]()
    where = _Array[Sequence[int]]()
    unseen = _Array[Sequence[int]]()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


class State(_Arrays):
    """Its lists are changed in place, because the running program holds on to them."""

    def __init__(self, declared: Collection[Array], players: int) -> None:
        self.arrays: dict[str, list[Any]] = {a.name: as_list(a.initial(players)) for a in declared}
        self.piles: list[list[int]] = self.arrays["piles"]
        self.where: list[int] = self.arrays["where"]
        self.unseen: list[int] = self.arrays["unseen"]
        of_the_game = (Lifetime.POSITION, Lifetime.CLOCK, Lifetime.BUDGET)
        self._saved = {
            array.name: bool(array.type.item) for array in declared if array.lifetime in of_the_game
        }
        self._compared = [a.name for a in declared if a.lifetime is Lifetime.POSITION and a.name != "unseen"]
        changing = [
            *self._lists(),
            *(self.arrays[a.name] for a in declared if a.lifetime is Lifetime.VERDICT),
        ]
        self._fresh = [(values, values[:]) for values in changing]

    def _lists(self) -> Iterable[list[Any]]:
        for name, holds_lists in self._saved.items():
            yield from self.arrays[name] if holds_lists else (self.arrays[name],)

    def reset(self) -> None:
        for values, fresh in self._fresh:
            values[:] = fresh

    def position(self) -> Position:
        saved = {
            name: tuple(map(tuple, self.arrays[name]) if holds_lists else self.arrays[name])
            for name, holds_lists in self._saved.items()
        }
        # Which cards are open together matters, and not what number their shuffle had.
        numbers = {0: 0}
        open_cards = (
            tuple([numbers.setdefault(n, len(numbers)) for n in self.unseen]) if any(self.unseen) else ()
        )
        return Position(saved, (*map(saved.__getitem__, self._compared), open_cards))

    def restore(self, position: Position) -> None:
        for name, holds_lists in self._saved.items():
            if holds_lists:
                for values, saved in zip(self.arrays[name], position.arrays[name], strict=True):
                    values[:] = saved
            else:
                self.arrays[name][:] = position.arrays[name]

    def shuffled_with(self, card: int) -> list[int]:
        """The unseen cards that this one may turn out to be, itself among them. None if it has been seen."""
        shuffle = self.unseen[card]
        return [other for other, found in enumerate(self.unseen) if found == shuffle] if shuffle else []

    def swap(self, one: int, other: int) -> None:
        """For a host that decides where cards lie."""
        first, second = self.piles[self.where[one]], self.piles[self.where[other]]
        first_place, second_place = first.index(one), second.index(other)
        first[first_place], second[second_place] = other, one
        self.where[one], self.where[other] = self.where[other], self.where[one]

    def set_apart(self, cards: Iterable[int]) -> None:
        """Unseen cards among these may still change places with each other, but with no others."""
        shuffles, renumbered = self.arrays["open_shuffles"], {0: 0}
        for card in cards:
            if self.unseen[card] not in renumbered:
                shuffles[0] = renumbered[self.unseen[card]] = shuffles[0] + 1
            self.unseen[card] = renumbered[self.unseen[card]]
