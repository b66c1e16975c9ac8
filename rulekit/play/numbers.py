"""A choice among more numbers than a menu can hold, which a person answers by typing one."""

import re
from collections.abc import Sequence
from heapq import nsmallest

from attrs import frozen

from rulekit.base.errors import InputError
from rulekit.engine.offered import is_by_lot
from rulekit.engine.sources import Pick
from rulekit.loader.secrets.offers import Offer, offers
from rulekit.model.game import Game
from rulekit.model.types import NUMBER
from rulekit.view.build import MOST_LISTED

# Of more options than this, no menu shows all at once.
_WRITTEN = re.compile(r"[-+]?(?:[0-9]{1,19}|[0-9]{1,3}(?:[, ][0-9]{3}){1,6})")


class NotOffered(InputError):
    """Its words are for the person, who may then try again."""


@frozen
class Numbers:
    options: Sequence[int]

    def __str__(self) -> str:
        distinct, low, high = set(self.options), min(self.options), max(self.options)
        if len(distinct) == high + 1 - low:
            return f"a number from {low:,} to {high:,}"
        some = " / ".join(f"{number:,}" for number in nsmallest(3, distinct - {high}))
        return f"one of {len(distinct):,} numbers ({some}{' ...' * (len(distinct) > 4)} / {high:,})"

    def answer(self, typed: str) -> int:
        """The index of that option. Raises NotOffered."""
        if not _WRITTEN.fullmatch(typed := typed.strip().replace("\N{MINUS SIGN}", "-")):
            raise NotOffered(f"`{typed[:20]}` is not a whole number." if typed else "Which number?")
        if (number := int(re.sub("[, ]", "", typed))) in self.options:
            return self.options.index(number)
        below = max((option for option in self.options if option < number), default=None)
        above = min((option for option in self.options if option > number), default=None)
        nearest = " or ".join(f"{option:,}" for option in (below, above) if option is not None)
        raise NotOffered(f"{number:,} is not on offer. The nearest is {nearest}.")


def numbers_of(game: Game, request: Pick) -> Numbers | None:
    """Options that must not show go by their places."""
    if request.type != NUMBER or len(request.options) <= MOST_LISTED or is_by_lot(game, request.choice):
        return None
    is_blind = offers(game)[request.choice] is Offer.BLIND
    return Numbers(range(1, len(request.options) + 1) if is_blind else request.options)
