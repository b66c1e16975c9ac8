"""What the prelude may use. It is declared for mypy and for the reader, and never runs as Python.

A prelude function holds assignments, `if`, `for`, `while`, `break`, `return` and `raise`. It calls another
as a whole statement or as the whole right side of one. In expressions it has whole numbers, lists, `len`,
`abs`, `min`, `max`, `range`, `in` and the functions below.
"""

from collections.abc import Callable
from typing import Annotated, Any, Protocol, TypeVar, cast

T = TypeVar("T")
# An array with a single value, which is written without its index.
Single = Annotated[T, "single"]
NONE = cast(int, None)
# What a program has need of. OPEN: a shuffle may be left open, which is so unless the program is seeded.
# REMEMBERS: cards are shown or recalled. NAMES: a choice shows the faces of hidden cards.
# ROUTES: pawns have routes. REVERSES: the turn order can reverse.
# SITS_OUT: a player can be left out of a race. SEES_OPEN: players may see, on top of a pile, a card of
# an open shuffle that has not been revealed. LINKS: there is a map, or there are hexagons.
# KNOWN_PILES: a pile is known to its owner. FROM_SETS: a choice offers the cards of a set by name.
FLAGS: tuple[str, ...] = (
    "OPEN",
    "REMEMBERS",
    "NAMES",
    "ROUTES",
    "REVERSES",
    "SITS_OUT",
    "SEES_OPEN",
    "LINKS",
)
FLAGS += ("KNOWN_PILES", "FROM_SETS")
OPEN = REMEMBERS = NAMES = ROUTES = REVERSES = SITS_OUT = SEES_OPEN = LINKS = cast(bool, None)
KNOWN_PILES = FROM_SETS = cast(bool, None)


class Arrays(Protocol):
    """The arrays of `core/state.py`."""

    piles: list[list[int]]
    where: list[int]
    unseen: list[int]
    faces: list[int]
    known: list[bool]
    pawns: list[int]
    missing_turn: list[bool]
    sitting_out: list[bool]
    place: list[int]
    finishers: Single[int]
    due: list[bool]
    turns_due: Single[int]
    next: Single[int]
    way_round: Single[int]
    passed: Single[bool]
    phase: Single[int]
    again: Single[int]
    ended: Single[bool]
    over: Single[bool]
    winners: Single[list[int]]
    current: Single[int]
    turn: Single[int]
    round: Single[int]
    work: Single[int]
    law_work: Single[int]
    late_go: Single[int]
    open_shuffles: Single[int]
    trail: Single[list[int]]
    moves: list[int]
    bot_of: list[int]
    errs: list[bool]
    players: Single[int]
    seats: Single[list[int]]

    # The constants of `core/constants.py`.
    owner: list[int]
    front_shown: list[list[int]]
    knower: list[int]
    first_twin: list[int]
    has_back: list[bool]
    card_count: Single[int]
    beyond: list[list[int]]
    row_number: list[int]
    on_a_map: list[bool]
    linked_place: list[int]
    fewest_links: list[list[int]]
    lane: list[int]
    route_place: list[int]
    lap: list[int]
    is_space: list[bool]
    space_count: Single[int]
    ahead: list[int]
    behind: list[int]
    is_fork: list[bool]
    path_leaves: list[int]
    clear_ahead: list[int]
    clear_behind: list[int]
    stretch: list[int]
    detour: list[list[int]]

    # Stands for whichever array the caller names.
    given: Any


class Rules(Protocol):
    """The game's own rules and laws, which lowering supplies. `site` is that of the statement at work.

    `leaves` and `enters` give STOP, the first space of a path to follow, or NONE.
    """

    def setup(self) -> None: ...
    def starts(self, seat: int) -> None: ...
    def takes(self, seat: int) -> None: ...
    def ends(self, seat: int) -> None: ...
    def round_ends(self) -> None: ...
    def game_ends(self) -> None: ...
    def runs_out(self, pile: int, site: int) -> None: ...
    def leaves(self, seat: int, space: int, pawn: int, origin: int, steps: int, site: int) -> int: ...
    def enters(self, seat: int, space: int, pawn: int, origin: int, steps: int, site: int) -> int: ...
    def lands(self, seat: int, space: int, pawn: int, origin: int, steps: int, site: int) -> None: ...
    def overshoots(
        self, seat: int, space: int, pawn: int, origin: int, steps: int, spare: int, site: int
    ) -> None: ...
    def check_laws(self) -> None: ...
    def pick(self, seat: int, options: list[int], optional: bool) -> int: ...
    def has_view(self, bot: int) -> bool: ...
    def accepts(self, bot: int, seat: int, option: int) -> bool: ...


class Asks(Protocol):
    """See AskKind."""

    def shuffle(self, cards: list[int]) -> bool: ...
    def reveal(self, pile: int, lying: int, onto: int) -> int: ...
    def below(self, number: int) -> int: ...
    def misjudges(self, seat: int) -> bool: ...
    def order(self, racers: list[int]) -> list[int]: ...


class RaisedFault(Exception):
    """Raised with a site, a code and its arguments, it is a Fault."""


class GameOver(Exception):
    """Raised, it is a Halt."""


state = cast(Arrays, None)
rules = cast(Rules, None)
host = cast(Asks, None)
# An event for the story, left out of a program that does not trace.
tell = cast(Callable[..., None], None)

joined = backwards = ordered = distinct = cast(Callable[..., list[int]], None)
