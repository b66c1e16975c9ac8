"""The types of the language.

In play a value is an int: a seat from 0, a card's, pile's or pawn's index, a space's number,
or a value's index in its kind. Yes/no is a bool, `none` is None, and a list is a sequence.
"""

from attrs import frozen


@frozen
class Type:
    name: str
    item: "Type | None" = None
    is_kind: bool = False

    @property
    def innermost(self) -> "Type":
        return self.item.innermost if self.item else self

    @property
    def plural(self) -> str:
        if self.is_kind:
            return f"values of `{self.name}`"
        return {YESNO: "yes and no", NONE: "nothing", BOX: "boxes"}.get(self, f"{self.name}s")

    def __str__(self) -> str:
        if self.item:
            return f"a list of {self.item.plural}"
        article = "an" if self.name[0] in "aeiou" else "a"
        return _IN_WORDS.get(self, f"{article} {self.name}")


NUMBER = Type("number")
YESNO = Type("yesno")
TEXT = Type("text")
PLAYER = Type("player")
CARD = Type("card")
PILE = Type("pile")
SPACE = Type("space")
PAWN = Type("pawn")
BOX = Type("box")
GAME = Type("game")
NONE = Type("none")

_IN_WORDS = {YESNO: "yes or no", TEXT: "text", BOX: "the box", GAME: "the game", NONE: "`none`"}
NAMED_TYPES = {known.name: known for known in (NUMBER, YESNO, PLAYER, CARD, PILE, SPACE, PAWN)}


def kind_type(name: str) -> Type:
    return Type(name, is_kind=True)


def list_of(item: Type) -> Type:
    return Type("list", item)


def empty_value(of: Type) -> int | str | tuple[()] | None:
    """What an empty cell holds."""
    if of.item:
        return ()
    return {NUMBER: 0, YESNO: False, TEXT: ""}.get(of)  # type: ignore[return-value]
