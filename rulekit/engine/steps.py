"""What happened in a game, as data. `view/narrator.py` puts it into words."""

from collections.abc import Collection, Mapping
from typing import Any

from attrs import frozen

from rulekit.model.types import Type

# Those who are told of something. None is everybody.
Seats = Collection[int] | None


@frozen
class Mention:
    """A value that a step speaks of. Only the seats in `to` are told what it is."""

    of: Type
    value: Any
    to: Seats = None


@frozen
class Glimpse:
    """A card in a step, with the sides that each seat saw, and those that an onlooker is told."""

    card: int
    sides: tuple[int, ...]
    told: int
    # What a die showed at the time.
    face: int | None = None
    # Its state at the time, each with the index of its variable. That shows with its front.
    state: tuple[tuple[int, int | None], ...] = ()
    # The player in front of whom it lay face up.
    keeper: int | None = None


@frozen
class Step:
    """One thing that happened, with all that is hidden. `seat` is whose turn it is, and turn 0 is the setup.

    `kind` is turn, missed, rule, event, draw, cards, shuffle, tokens, move, set, roll, choice, decline,
    secret, sees, order, finish or end. The steps that a rule causes have its name in `rule`.

    `event` says what happened in a form that lasts: a word, then its arguments as `Spelling.key` has them.
    `form` names the sentence that tells it, and `facts` fill that: mentions, tuples of glimpses and numbers.
    A rule's own step and a saved step have no form, and their words are `written`.
    """

    turn: int
    seat: int
    kind: str
    rule: str = ""
    event: tuple[str, ...] = ()
    form: str = ""
    facts: Mapping[str, Any] = {}
    to: Seats = None
    written: str = ""
    # A rule such as `stop` or `nothing` causes no step, so its sentence has to tell what happened.
    speaks: bool = False
    # A walk is told in stretches if something happens on the way. This one follows another.
    goes_on: bool = False

    @property
    def cards(self) -> tuple[tuple[int, int], ...]:
        """Each card that an onlooker is told, with the sides told."""
        glimpses = (one for fact in self.facts.values() if isinstance(fact, tuple) for one in fact)
        return tuple((one.card, one.told) for one in glimpses if one.told)

    @property
    def is_call(self) -> bool:
        """Whether it calls a try in a race right or wrong."""
        return self.form in ("right", "wrong")

    @property
    def spaces(self) -> tuple[int, ...]:
        """Where a move began and ended."""
        return tuple(map(int, self.event[2:])) if self.kind == "move" else ()
