"""A position as somebody sees it: plain data, which holds nothing that is hidden from them."""

from collections.abc import Iterable
from itertools import takewhile
from typing import TypeVar

from attrs import field, frozen

from rulekit.model.components import Variable
from rulekit.model.types import PLAYER, SPACE, Type

MOST_FANNED = 4

ItemId = tuple[object, ...]
# What shows of a card's state and of the tokens on it: the index of each variable, and its value.
CardState = tuple[tuple[int, int | None], ...]


@frozen
class CardView:
    """A card or a die. `like` is the first card that looks the same on the `sides` that show, if any do.

    A hidden card has the `set_name` of its pile, since its own might tell what it is. Its `marks`
    say how its `state` differs from what it began with, and are in its `text` too.
    """

    text: str
    set_name: str
    is_die: bool
    like: int | None = None
    sides: int = 0
    face: int | None = None
    marks: tuple[str, ...] = ()
    state: CardState = ()


@frozen
class Item:
    """Something that a holder has. With its `name`, `index` tells it from the holder's others.

    It `is_idle` if it is empty, or still as it began.
    """

    name: str
    holder: Type
    owner: int
    index: int
    label: str
    is_idle: bool

    @property
    def id(self) -> ItemId:
        """The same in every position."""
        return type(self), self.name, self.holder, self.owner, self.index

    @property
    def seat(self) -> int | None:
        return self.owner if self.holder == PLAYER else None


@frozen
class PileView(Item):
    """`cards` go from the top down. A pile `is_hand` if it is held or laid out, and not stacked.

    It `is_public` if all see some of it, `is_searched` if the rules look through it, and `is_offered` if
    cards are being chosen from it. A hand that `is_sorted` has no top. `contents` are the cards of a
    face-down pile, in no order of its own, for the owner who knows them.
    """

    cards: tuple[CardView, ...]
    is_public: bool
    is_hand: bool
    is_searched: bool
    is_offered: bool
    is_sorted: bool = False
    contents: tuple[CardView, ...] = ()

    @property
    def open_cards(self) -> tuple[CardView, ...]:
        return tuple(takewhile(lambda card: card.sides, self.cards))

    @property
    def laid_out(self) -> tuple[CardView, ...]:
        """What a picture has room for: of a stack, the top card, or a few if it is open."""
        if self.is_hand or self.is_offered:
            return self.cards
        return self.open_cards[:MOST_FANNED] or self.cards[:1]


@frozen
class PawnView(Item):
    space: int


@frozen
class TokenView(Item):
    """Those of a player or of the box. Any other holder's are state."""

    count: int


@frozen
class ValueView(Item):
    """A cell of state, whose `index` is its key if the state is `for each`.

    `value` is in words, or is a bool for a yes/no. `number` is how it is stored, unless it is a card.
    """

    variable: Variable = field(eq=False, repr=False)
    value: str | bool
    number: int | None

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else "yes" if self.value else "no"

    @property
    def is_on_space(self) -> bool:
        return self.holder == SPACE and not self.variable.each


@frozen
class ShownValue(Item):
    """One that `is_repeat` is in view anyway, as state, tokens or a pile."""

    text: str
    is_repeat: bool


@frozen
class Standing(Item):
    """Something about the order of play, such as a missed turn. It is there only while it holds."""


@frozen
class Option:
    """`index` is the answer that picks it. `place` says where a card or a pawn is.

    `name` is what it is called in every position, such as `c4` or `7`, if it has such a name.
    `thing` points it out, as in `pawn 3`, or `card 2 0` for the top of pile 2, if its place may be known.
    `printed` is what a card says besides the name in its `label`, for those who have no picture of it.
    """

    index: int
    label: str
    place: str = ""
    name: str = ""
    thing: str = ""
    state: CardState = ()
    printed: str = ""


@frozen
class QuestionView:
    """The options are numbered as they are listed, since the rules' own order might tell what they are."""

    seat: int
    label: str
    options: tuple[Option, ...]


T = TypeVar("T", bound=Item)


@frozen
class View:
    """`rolled` has each die of the latest throw, with its face. `questions` are those put to the viewer."""

    players: int
    current: int | None
    items: tuple[Item, ...]
    rolled: tuple[tuple[str, int], ...] = ()
    questions: tuple[QuestionView, ...] = ()
    # The names of the piles and state that play turns on, which a presenter keeps in view.
    central: frozenset[str] = frozenset()

    def all(self, sort: type[T]) -> list[T]:
        return [item for item in self.items if isinstance(item, sort)]

    def among(self, ids: Iterable[ItemId]) -> list[Item]:
        """In that order, as far as they are there."""
        items = {item.id: item for item in self.items}
        return [items[found] for found in ids if found in items]
