"""The one interface through which the engine gets every shuffle, die, race order and decision."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from attrs import define, evolve

from rulekit.model.logic import Stmt
from rulekit.model.types import Type


@define(eq=False)
class Reveal:
    """A card of a shuffled pile is about to be seen: the one `lying` there, or any other candidate.

    `onto` is the pile that it is being drawn onto, or None for a mere look.
    """

    pile: int
    lying: int
    candidates: Sequence[int]
    onto: int | None = None


@define(eq=False)
class Chance:
    """A die, by its name, or `random(...)`, by the name "random". All options are equally likely."""

    name: str
    type: Type
    options: Sequence[int]


@define(eq=False)
class Several:
    """A choice of several, which is asked as one Pick for each item. Declining one ends the list.

    `chosen` has the items so far. `sets` has the indices of each answer that meets the choice's condition,
    if it has one. `plan` belongs to the source.
    """

    options: Sequence[int]
    fewest: int
    most: int
    optional: bool
    sets: Sequence[Sequence[int]]
    chosen: list[int]
    plan: list[int] | None = None


@define(eq=False)
class Pick:
    """A player's decision. There is always at least one option. `rule` is the one that asks."""

    choice: str
    type: Type
    seat: int
    options: Sequence[int]
    optional: bool
    several: Several | None = None
    rule: str = ""


@define(eq=False)
class Race:
    """Who acts next, and on what? The same request comes again with what is left.

    `options` has the racers who have not acted and have something to choose. `notes` belongs to the
    source, and is None when a race is first asked.
    """

    choice: str
    type: Type
    racers: Sequence[int]
    options: dict[int, Sequence[int]]
    optional: bool
    notes: list[int] | None = None
    rule: str = ""


Request = Reveal | Chance | Pick | Race


class Waiting(Exception):
    """A source has no answer to the request, which stops the run. It may say `why`."""

    def __init__(self, request: Request, why: str = "") -> None:
        super().__init__(why)
        self.request = request


class Source(ABC):
    """Calls block. Options are answered by their index, and None declines."""

    # Whether `reveal` is asked. If not, cards come in the order that `shuffle` left.
    decides_cards = True

    def shuffle(self, cards: list[int]) -> None:  # noqa: B027
        """May reorder the cards in place. A source that decides each card need not."""

    def reveal(self, request: Reveal) -> int | None:
        """One of the candidates, or None to leave the card open for now."""
        return request.lying

    @abstractmethod
    def chance(self, request: Chance) -> int: ...

    @abstractmethod
    def pick(self, request: Pick) -> int | None: ...

    @abstractmethod
    def race(self, request: Race) -> tuple[int, int] | None:
        """A seat and the index of its option, or None if nobody else acts."""

    def stage(self, statement: Stmt, operands: Sequence[Any]) -> None:
        """Carries out a statement that only examples have."""
        raise NotImplementedError


class Unanswered(Source):
    """Stops at every request. It copies the options, which may be lists of the running program's."""

    def reveal(self, request: Reveal) -> int:
        raise Waiting(request)

    def chance(self, request: Chance) -> int:
        raise Waiting(evolve(request, options=request.options[:]))

    def pick(self, request: Pick) -> int | None:
        raise Waiting(evolve(request, options=request.options[:]))

    def race(self, request: Race) -> tuple[int, int] | None:
        raise Waiting(evolve(request, options={seat: own[:] for seat, own in request.options.items()}))
