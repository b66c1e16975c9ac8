"""What is sure, at one point of the rules, about where the cards of each value lie and who saw them."""

from collections.abc import Callable, Hashable, Iterable
from enum import Enum, auto
from typing import Any

from attrs import define, evolve, field, frozen

from rulekit.model.components import Components

# In place of the number of some state: a result of secret chance.
CHANCE = -1
# In place of the number of a pile: a card that cannot be followed any more.
ANYWHERE = -1


class Who(Enum):
    """Any other player goes by the key of their value."""

    ON_TURN = auto()
    EVERYBODY = auto()
    UNKNOWN = auto()
    OWN = auto()  # the holder of the state that has the card


class Part(Enum):
    """Any other part of a pile goes by the expression or statement that set it apart."""

    ALL = auto()
    TOP = auto()


@frozen
class PilePart:
    """Some cards of a pile. `pile` is the first of that name, and `holder` says whose it is."""

    pile: int
    holder: Hashable
    part: Hashable = Part.ALL
    seers: frozenset[Hashable] = frozenset()

    def seen_by(self, seers: Iterable[Hashable]) -> "PilePart":
        return evolve(self, seers=self.seers.union(seers))


@frozen
class SecretCell:
    """Secret state, by its number. Of state `for each`, `key` says which cell, and None stands for all."""

    variable: int
    holder: Hashable
    seers: frozenset[Hashable] = frozenset()
    key: Hashable = None
    # Whether it is a value that has been overwritten since.
    is_old: bool = False


@frozen
class Read:
    """Without a `side`, it is only which cards they are."""

    of: SecretCell | PilePart
    side: str = ""
    # Whether it only rules these cards out.
    is_absence: bool = False

    @property
    def is_chance(self) -> bool:
        return isinstance(self.of, SecretCell) and self.of.variable == CHANCE


class Loose(Enum):
    """Cards that are not taken from a pile as it lies."""

    LISTED = auto()  # from a set of cards, so all know which they are
    MOVED = auto()  # in the open, so all know where they are
    LOST = auto()  # nobody need know either


@frozen
class Value:
    """Equal keys are the same value. `homes` is where its cards come from.

    `behind` has the piles that may still hide the faces of those that have moved unseen.
    """

    key: Hashable
    reads: frozenset[Read] = frozenset()
    homes: frozenset[PilePart | Loose] = frozenset()
    behind: frozenset[PilePart] = frozenset()
    is_pile: bool = False

    @property
    def piles(self) -> list[PilePart]:
        return [home for home in self.homes if isinstance(home, PilePart)]

    @property
    def cards(self) -> list[PilePart]:
        return [*self.piles, *self.behind]

    def reading(self, reads: Iterable[Read]) -> "Value":
        return evolve(self, reads=self.reads.union(reads))

    def changed(self, change: Callable[[PilePart], Iterable[PilePart]]) -> "Value":
        """With what `change` makes of the cards that it has or was worked out from."""
        if not (self.reads or self.behind or (self.piles and not self.is_pile)):
            return self
        reads = {read for read in self.reads if isinstance(read.of, SecretCell)}
        for read in self.reads:
            if isinstance(read.of, PilePart):
                reads.update(evolve(read, of=cards) for cards in change(read.of))
        homes = {home for home in self.homes if self.is_pile or isinstance(home, Loose)}
        behind = {cards for old in self.behind for cards in change(old)}
        for old in () if self.is_pile else self.piles:
            new = {*change(old)}
            if {(cards.pile, cards.holder) for cards in new} == {(old.pile, old.holder)}:
                homes |= new
            else:
                homes.add(Loose.MOVED)
                behind |= new
        return evolve(self, reads=frozenset(reads), homes=frozenset(homes), behind=frozenset(behind))


def merged(key: Hashable, values: list[Value]) -> Value:
    reads, homes = (value.reads for value in values), (value.homes for value in values)
    behind = frozenset[PilePart]().union(*(value.behind for value in values))
    is_pile = any(value.is_pile for value in values)
    return Value(key, frozenset().union(*reads), frozenset().union(*homes), behind, is_pile)


@frozen
class CardsInState:
    """The name under which the cards of some state are followed."""

    variable: int


@define
class Knowledge:
    """`shown` has the piles, top cards and cells that were shown and have not changed since, with one seer.

    `varying` are the keys that a loop gives each value in turn. All copies share it.
    """

    parts: Components
    varying: set[Hashable] = field(factory=lambda: {Who.OWN, Who.UNKNOWN})
    names: dict[Hashable, Value] = field(factory=dict)
    shown: frozenset[PilePart | SecretCell] = frozenset()

    def copy(self) -> "Knowledge":
        return evolve(self, names=dict(self.names))

    def join(self, other: "Knowledge") -> None:
        """Keeps only what is sure whichever way the game came here."""
        self.shown &= other.shown
        for name, value in other.names.items():
            own = self.names.setdefault(name, value)
            if own is not value:
                self.names[name] = merged(own.key, [own, value])

    def sight(self, cards: PilePart) -> str:
        return "down" if cards.pile == ANYWHERE else self.parts.piles[cards.pile].sight

    def covers(self, whole: PilePart | SecretCell, some: PilePart | SecretCell) -> bool:
        is_same = whole.holder == some.holder or whole.holder in self.varying
        if isinstance(whole, PilePart) and isinstance(some, PilePart):
            is_same = is_same or some.holder in (Who.OWN, Who.UNKNOWN)
            return is_same and whole.pile == some.pile and whole.part in (Part.ALL, some.part)
        return (
            is_same
            and isinstance(whole, SecretCell)
            and isinstance(some, SecretCell)
            and whole.variable == some.variable
            and (None in (whole.key, some.key) or whole.key == some.key or whole.key in self.varying)
            and not some.is_old
        )

    def seers(self, some: PilePart | SecretCell) -> frozenset[Hashable]:
        """Who was shown it as it is now."""
        return some.seers.union(*(found.seers for found in self.shown if self.covers(found, some)))

    def _change(self, change: Callable[[PilePart], Iterable[PilePart]]) -> None:
        self.names = {name: value.changed(change) for name, value in self.names.items()}

    def show_cards(self, shown: list[PilePart], seer: Hashable) -> None:
        self._change(lambda some: [some.seen_by([seer] * any(self.covers(one, some) for one in shown))])
        self.shown |= {evolve(one, seers=frozenset([seer])) for one in shown if isinstance(one.part, Part)}

    def show_cell(self, cell: SecretCell) -> None:
        def seen(read: Read) -> Read:
            is_it = self.covers(cell, read.of)
            return evolve(read, of=evolve(read.of, seers=read.of.seers | cell.seers)) if is_it else read

        self.names = {name: evolve(v, reads=frozenset(map(seen, v.reads))) for name, v in self.names.items()}
        self.shown |= {cell}

    def overwrite(self, cell: SecretCell) -> None:
        def aged(read: Read) -> Read:
            if isinstance(read.of, SecretCell) and self.covers(cell, read.of):
                return evolve(read, of=evolve(read.of, is_old=True))
            return read

        for name, value in self.names.items():
            if value.reads:
                self.names[name] = evolve(value, reads=frozenset(map(aged, value.reads)))
        self.shown = frozenset(s for s in self.shown if not (self.covers(s, cell) or self.covers(cell, s)))

    def knowers(self, cards: PilePart) -> frozenset[Hashable]:
        """Who can tell the front of these cards wherever they go."""
        if self.sight(cards) in ("up", "front"):
            return cards.seers | {Who.EVERYBODY}
        return cards.seers.union([cards.holder] * (self.sight(cards) == "owner"))

    def move(
        self, moved: list[PilePart], targets: list[PilePart], cause: Hashable, *, has_more: bool
    ) -> None:
        """Any other card of their piles may be one of them. With `has_more`, those below them move too."""
        sources = {cards.pile for cards in moved}
        hiding = [target for target in targets if self.sight(target) not in ("up", "front")]

        def change(some: PilePart) -> list[PilePart]:
            staying = [some] * (not any(self.covers(cards, some) for cards in moved))
            if some.pile not in sources or Who.EVERYBODY in self.knowers(some):
                return staying
            part, seers = _set_apart(some, cause), self.knowers(some)
            return [*staying, *(evolve(target, part=part, seers=seers) for target in hiding)]

        for name, value in self.names.items():
            if not value.is_pile and any(home.pile in sources for home in value.piles):
                self.names[name] = evolve(value, homes=value.homes | {Loose.MOVED})
        self._change(change)
        is_open = not has_more and all(Who.EVERYBODY in self.knowers(cards) for cards in moved)
        is_followed = is_open or not hiding or all(cards.part is Part.TOP for cards in moved)
        # Who saw a whole pile still knows it, if they can tell which cards came and went.
        self.disturb(None if ANYWHERE in sources else sources, cause, keeps_whole=is_followed)
        self.disturb({target.pile for target in targets}, cause, keeps_whole=is_open)

    def shuffle(self, piles: set[int], cause: Hashable) -> None:
        """To see all of a pile afterwards does not tell which of its cards lay where."""

        def change(some: PilePart) -> list[PilePart]:
            if some.pile not in piles or Who.EVERYBODY in self.knowers(some):
                return [some]
            return [PilePart(ANYWHERE, Who.UNKNOWN, _set_apart(some, cause), self.knowers(some))]

        self.lose_places(piles)
        self._change(change)
        self.disturb(piles, cause)

    def disturb(self, piles: set[int] | None, cause: Hashable, *, keeps_whole: bool = False) -> None:
        """These piles, or any, have changed. What was all of one or its top is now just a part of it."""

        def is_stale(some: PilePart | SecretCell) -> bool:
            return isinstance(some, PilePart) and (piles is None or some.pile in piles)

        def change(some: PilePart) -> list[PilePart]:
            return [evolve(some, part=_set_apart(some, cause)) if is_stale(some) else some]

        self._change(change)
        whole = {s for s in self.shown if keeps_whole and isinstance(s, PilePart) and s.part is Part.ALL}
        self.shown = frozenset(s for s in self.shown if s in whole or not is_stale(s))

    def lose_places(self, piles: set[int] | None) -> None:
        """These piles, or any, may be shuffled."""

        def is_lost(home: PilePart | Loose) -> bool:
            return home is Loose.MOVED or (
                isinstance(home, PilePart) and (piles is None or home.pile in piles)
            )

        for name, value in self.names.items():
            if any(map(is_lost, value.homes)) and not value.is_pile:
                self.names[name] = evolve(value, homes=value.homes | {Loose.LOST})

    def rename(self, new: Callable[[Hashable], Hashable], *, with_shown: bool) -> None:
        """Gives values, and the players and cells that they read, other keys."""

        def moved(some: Any) -> Any:
            if isinstance(some, Loose):
                return some
            if isinstance(some, SecretCell):
                some = evolve(some, key=new(some.key))
            return evolve(some, holder=new(some.holder), seers=frozenset(map(new, some.seers)))

        for name, value in self.names.items():
            reads = frozenset(evolve(read, of=moved(read.of)) for read in value.reads)
            homes, behind = frozenset(map(moved, value.homes)), frozenset(map(moved, value.behind))
            self.names[name] = Value(new(value.key), reads, homes, behind, value.is_pile)
        if with_shown:
            self.shown = frozenset(map(moved, self.shown))

    def end_turn(self, is_lasting: Callable[[Hashable], bool]) -> None:
        """Only state outlives a turn, and most words for a player mean another one in the next."""

        def change(some: PilePart) -> list[PilePart]:
            holder = some.holder if is_lasting(some.holder) else Who.UNKNOWN
            return [evolve(some, holder=holder, seers=frozenset(filter(is_lasting, some.seers)))]

        self.names = {
            n: value.changed(change) for n, value in self.names.items() if isinstance(n, CardsInState)
        }
        self.shown = frozenset(
            found
            for found in self.shown
            if all(map(is_lasting, found.seers))
            and (is_lasting(found.holder) or found.holder in self.varying)
        )


def _set_apart(cards: PilePart, cause: Hashable) -> Hashable:
    return (cause, cards.pile, cards.part) if isinstance(cards.part, Part) else cards.part
