"""What is sure, at one point of the rules, about who knows which value.

A `Token` stands for one value in play, which never changes: state that is written gets another token.
So what somebody was shown stays true, and just stops being asked for. Nobody knows a secret unless it is
noted here that they do.
"""

from collections.abc import Callable, Hashable, Iterable
from itertools import count
from typing import NamedTuple, Self, TypeVar

from attrs import define, evolve, field, frozen

# In place of the number of a pile.
ANYWHERE = -1
# The side of what is no card. The others are `front` and `back`.
WHOLE = ""
# A value keeps so many reads or cards apart, and then only what those of one sort have in common.
_MOST_APART = 24
# Only so many showings are kept, the latest. That keeps the work linear.
_MOST_SHOWN = 400
_clock = count(1)


@frozen(eq=False)
class Token:
    """It is `head` applied to `parts`, or else just itself. `born` is when the youngest part was made."""

    born: int = field(factory=lambda: next(_clock))
    head: Hashable = None
    parts: tuple["Token", ...] = ()


# Among those who know: all players, and the holder of the state that has the card.
EVERYBODY, HOLDER = Token(0), Token(0)
Tokens = frozenset[Token]
NOBODY: Tokens = frozenset()
ALL: Tokens = frozenset([EVERYBODY])


def common(one: Tokens, other: Tokens) -> Tokens:
    """Those who know in either case."""
    return other if EVERYBODY in one else one if EVERYBODY in other else one & other


class Read(NamedTuple):
    """Something that a value hangs on. The `seers` know it, and so does anybody who is shown one of `ids`.

    `sort` is the number of some state, or a word.
    """

    sort: Hashable
    side: str = WHOLE
    ids: Tokens = NOBODY
    seers: Tokens = NOBODY

    def meet(self, other: Self) -> Self:
        return self._replace(ids=self.ids & other.ids, seers=common(self.seers, other.seers))


class Lying(NamedTuple):
    """One place where the cards of a value may lie, and who knows that `side` of them if they do.

    `ids` are the cards and lists that they are then among. The `followers` know just where they lie.
    Cards that are `listed` come from a set, which is their `holder`.
    `source` stands for a search through just these cards, and `keeper` the holder of their state.
    """

    pile: int
    side: str
    holder: Token | None = None
    ids: Tokens = NOBODY
    seers: Tokens = NOBODY
    followers: Tokens = NOBODY
    listed: bool = False
    source: Token | None = None
    keeper: Token | None = None

    @property
    def sort(self) -> Hashable:
        return self.pile, self.listed

    @property
    def sought(self) -> Tokens:
        """The ids of a look at them."""
        return self.ids | {self.source} if self.source else self.ids

    def may_be_in(self, piles: set[int]) -> bool:
        return self.pile in piles or ANYWHERE in piles or self.pile == ANYWHERE

    def meet(self, other: Self) -> Self:
        return self._replace(
            holder=self.holder if self.holder is other.holder else None,
            ids=self.ids & other.ids,
            seers=common(self.seers, other.seers),
            followers=common(self.followers, other.followers),
            source=self.source if self.source is other.source else None,
            keeper=self.keeper if self.keeper is other.keeper else None,
        )


T = TypeVar("T", Read, Lying)


def seen(some: T, seers: Tokens) -> T:
    if isinstance(some, Lying) and some.keeper in seers:
        seers |= {HOLDER}
    return some if seers <= some.seers else some._replace(seers=some.seers | seers)


def coarse(many: Iterable[T]) -> frozenset[T]:
    by_sort: dict[Hashable, T] = {}
    for some in many:
        by_sort[some.sort, some.side] = by_sort.get((some.sort, some.side), some).meet(some)
    return frozenset(by_sort.values())


def few(many: Iterable[T]) -> frozenset[T]:
    found = frozenset(many)
    return found if len(found) <= _MOST_APART else coarse(found)


def _widened(old: frozenset[T], new: frozenset[T]) -> frozenset[T]:
    """It can change only so often, so a loop comes to rest."""

    def is_covered(some: T) -> bool:
        return any((one.sort, one.side) == (some.sort, some.side) and one.meet(some) == one for one in old)

    return old if all(map(is_covered, new - old)) else coarse(old | new)


class Value(NamedTuple):
    """Of piles, `cards` says only which they may be."""

    token: Token
    reads: frozenset[Read] = frozenset()
    cards: frozenset[Lying] = frozenset()
    is_pile: bool = False

    def reading(self, reads: Iterable[Read]) -> "Value":
        return self._replace(reads=few(self.reads.union(reads)))

    def changed(self, change: Callable[[Lying], Lying]) -> "Value":
        return self._replace(cards=frozenset(map(change, self.cards))) if self.cards else self


def merged(token: Token, values: list[Value]) -> Value:
    reads = few(read for value in values for read in value.reads)
    cards = few(some for value in values for some in value.cards)
    return Value(token, reads, cards, any(value.is_pile for value in values))


@define
class Knowledge:
    """`versions` has a token for the present contents of each thing that rules change.

    `shown` has, for a token and a side, those who know it. `most` has the piles that, whoever holds them,
    have no card, or one at most.
    """

    versions: dict[Hashable, Token]
    names: dict[Hashable, Value] = field(factory=dict)
    shown: dict[tuple[Token, str], Tokens] = field(factory=dict)
    most: dict[int, int] = field(factory=dict)

    def copy(self) -> "Knowledge":
        return Knowledge(dict(self.versions), dict(self.names), dict(self.shown), dict(self.most))

    def renew(self, things: Iterable[Hashable]) -> None:
        """These things, or names, may have changed."""
        for thing in things:
            if thing in self.versions:
                self.versions[thing] = Token()
            if thing in self.names:
                self.names[thing] = self.names[thing]._replace(token=Token())

    def differences(self, later: "Knowledge") -> set[Hashable]:
        names = {name for name, value in self.names.items() if value.token is not later.names[name].token}
        return names.union(thing for thing, now in self.versions.items() if now is not later.versions[thing])

    def join(self, other: "Knowledge") -> None:
        """Keeps only what is sure whichever way the game came here."""
        self.renew(self.differences(other))
        for name, own in self.names.items():
            if own[1:] != other.names[name][1:]:
                self.names[name] = merged(own.token, [own, other.names[name]])
        self._keep_shown(other)

    def absorb(self, later: "Knowledge") -> bool:
        """Takes in how a pass of a loop may end, and says whether that was anything new."""
        before = evolve(self, names=dict(self.names))
        for name, own in self.names.items():
            if own is not (new := later.names[name]):
                reads, cards = _widened(own.reads, new.reads), _widened(own.cards, new.cards)
                self.names[name] = Value(own.token, reads, cards, own.is_pile or new.is_pile)
        self._keep_shown(later)
        return self != before

    def _keep_shown(self, other: "Knowledge") -> None:
        self.shown = {f: common(seers, other.shown[f]) for f, seers in self.shown.items() if f in other.shown}
        self.most = {pile: max(n, other.most[pile]) for pile, n in self.most.items() if pile in other.most}

    def seers(self, ids: Iterable[Token], side: str) -> Tokens:
        return NOBODY.union(*(self.shown.get((one, side), ()) for one in ids))

    def show(self, token: Token, side: str, seers: Tokens) -> None:
        if not seers:
            return
        self.shown[token, side] = self.seers([token], side) | seers
        if len(self.shown) > _MOST_SHOWN:
            del self.shown[next(iter(self.shown))]

        def told(some: T, is_it: bool) -> T:
            return seen(some, seers) if is_it or (some.side == side and token in some.ids) else some

        for name, value in self.names.items():
            is_it = value.token is token
            if is_it or any(token in r.ids for r in value.reads) or any(token in c.ids for c in value.cards):
                reads = frozenset(told(read, is_it and side == WHOLE) for read in value.reads)
                cards = frozenset(told(some, is_it and some.side == side) for some in value.cards)
                self.names[name] = Value(value.token, reads, cards, value.is_pile)

    def change_cards(self, change: Callable[[Lying, Token], Iterable[Lying]]) -> None:
        """`change` is also given the token of the value."""
        for name, value in self.names.items():
            if value.cards and not value.is_pile:
                cards = few(new for old in value.cards for new in change(old, value.token))
                self.names[name] = value._replace(cards=cards)

    def forget_faces(self) -> None:
        """To be shown a die says nothing of its face before or after a roll."""
        self.shown = {fact: seers for fact, seers in self.shown.items() if fact[1] == WHOLE}
        for name, value in self.names.items():
            reads = (read if read.side == WHOLE else read._replace(ids=NOBODY) for read in value.reads)
            self.names[name] = value._replace(reads=frozenset(reads))
