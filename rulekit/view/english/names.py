"""What the things of a game are called in a sentence, and the names that a rule gives as it goes."""

from collections.abc import Callable, Mapping
from itertools import chain, count
from string import ascii_uppercase
from typing import Any, Self, TypeVar, cast

from attrs import Factory, evolve, frozen

from rulekit.base.spans import Span
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Builtin, Expr, Fact, argument_of
from rulekit.model.types import CARD, NONE, NUMBER, PAWN, PILE, YESNO, Type
from rulekit.view.english.grammar import ordinal, plural
from rulekit.view.wording import Wording, indefinite, spaced

# What a movement rule can read.
_OF_A_MOVE = {
    "origin": "the space where the move began",
    "steps": "the number of steps in the move",
    "spare": "the number of steps left over",
}
_ADJECTIVES = {"one", "other", "first", "second", "last", "next", "new", "best", "top", "own", "low", "high"}


@frozen
class Vocabulary:
    """`names` are those of the locals at hand. `values` are what parts came to, in a game that failed.

    `terms` gathers the defines that were called by name, and so have to be explained. `measured` is the
    subject of the comparison at hand.
    """

    words: Wording
    names: Mapping[int, str] = {}
    values: Mapping[tuple[Span, Type], str] = {}
    terms: list[int] = Factory(list)
    measured: Expr | None = None
    told: dict[object, Any] = Factory(dict)

    @property
    def game(self) -> Game:
        return self.words.game

    def naming(self, local: int, name: str) -> Self:
        return evolve(self, names={**self.names, local: name})

    def noun(self, of: Type) -> str:
        parts = self.game.parts
        if of == CARD and parts.faces and all(cards.faces for cards in parts.card_sets.values()):
            return "die"
        if of == PAWN and len(pawns := {pawn.name for pawn in parts.pawns}) == 1:
            return self.words.label(*pawns)
        if of.is_kind:
            return "face" if of.name in parts.dice else self.words.label(of.name)
        return {YESNO: "answer", NONE: "thing"}.get(of, of.name)

    def item_noun(self, items: Expr) -> str:
        """What one of a list or of a pile is called."""
        parts, items = self.game.parts, argument_of(Builtin.CARDS_IN, items) or items
        if isinstance(items, logic.Status) and items.fact is Fact.WINNERS:
            return "winner"
        if isinstance(items, logic.Literal) and items.type == PILE:
            owned = (cards for cards in parts.card_sets.values() if cards.faces)
            if any(
                cards.box == items.value or cards.name == parts.piles[items.value].starts_with
                for cards in owned
            ):
                return "die"
        return self.noun(items.type.item or CARD)

    def token_nouns(self, tokens: str) -> tuple[str, str]:
        one, many = (self.words.tokens(tokens, number).partition(" ")[2] for number in (1, 2))
        return one, many

    def written(self, name: str, of: Type) -> str:
        """The author's name for a local, as a noun phrase."""
        name, noun = name.lower(), self.noun(of)
        if name in _OF_A_MOVE:
            return _OF_A_MOVE[name]
        if of == YESNO:
            return f'"{spaced(name)}"'
        if name == of.name or not name.isidentifier():
            return self.definite(of)
        if len(name) <= 2:
            return f"{plural(self.noun(of.item)) if of.item else noun} {name.upper()}"
        is_adjective = name in _ADJECTIVES or (name.endswith("ed") and not of.item)
        return f"the {spaced(name)}" + f" {noun}" * is_adjective

    def definite(self, of: Type) -> str:
        """With `the`, it would come to "whose rank is the rank"."""
        return f"{'that' if of.is_kind or of == NUMBER else 'the'} {self.noun(of)}"

    def unused(self, name: str) -> str:
        """`the drawn card` or, if that is taken, `the second drawn card`."""
        later = (f"the {ordinal(number)} {name.split(' ', 1)[-1]}" for number in count(2))
        return next(found for found in chain([name], later) if found not in self.names.values())

    def each_one(self, noun: str) -> tuple[str, str]:
        """The name of an item that is gone through, and the letter that sets it apart if it needs one."""
        letters = chain(ascii_uppercase[1:], map(str, count(27)))
        names = chain([(f"that {noun}", "")], ((f"{noun} {letter}", f" {letter}") for letter in letters))
        return next(pair for pair in names if pair[0] not in self.names.values())


Method = TypeVar("Method", bound=Callable[..., object])


def remembered(tell: Method) -> Method:
    """A part is tried in several wordings, so without this each level of nesting would double the work."""

    def once(self: Vocabulary, *arguments: object) -> object:
        key = tell, arguments, tuple(self.names.items()), len(self.values), self.measured
        if key not in self.told:
            self.told[key] = tell(self, *arguments)
        return self.told[key]

    return cast(Method, once)


def introduced(name: str) -> str:
    """`a card` for `the card`, where it is first spoken of."""
    article, _, noun = name.partition(" ")
    if article not in ("the", "that"):
        return name
    return noun if noun.startswith("one ") else f"an{noun}" if noun.startswith("other ") else indefinite(noun)
