"""Says how to get from a value of one type to one of another, in the game's own names."""

import re
from collections.abc import Iterator

from rulekit.loader.scope import Names
from rulekit.model import logic
from rulekit.model.logic import Expr
from rulekit.model.types import CARD, GAME, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type, list_of

_CONVERSIONS = {
    (NUMBER, YESNO): ("Compare it with something, as in", "{} > 0"),
    (SPACE, NUMBER): ("Spaces have no order. For the space's number, write", "{}.number"),
    (PAWN, NUMBER): ("For the number of the space that it is on, write", "{}.number"),
    (PAWN, PLAYER): ("For the player whose it is, write", "{}.owner"),
    (PLAYER, NUMBER): ("For the number of the seat, write", "{}.seat"),
    (NUMBER, PLAYER): ("For the player in that seat, write", "seat({})"),
    (PILE, NUMBER): ("For the number of cards in it, write", "size({})"),
    (PILE, CARD): ("To move all its cards, begin with `put all`. For its top card, write", "top({})"),
    (PILE, YESNO): ("Ask about its size, as in", "size({}) > 0"),
}
_WAYS_TO_GET = {
    NUMBER: "Write a number, or something that is one, such as `size(players)`.",
    YESNO: "Ask a question, with `is`, `>` or `in`.",
    PLAYER: "Name one, such as `current_player` or `seat(1)`.",
    CARD: "Name one, as in `draw card from ...`, or take the `top` of a pile.",
    PILE: "Name one that is declared with `pile`.",
    PAWN: "Name one that is declared under `each player has:`, as in `pawn on TRACK`.",
    SPACE: "Write a space's number or name.",
}
_NEEDS_NO_BRACKETS = re.compile(r"(?:[\w.]|\([^()]*\))+")
_COMPARED = re.compile(r"(?:\bis|\bis not|[=≠])\s*$", re.IGNORECASE)


def conversion(names: Names, expr: Expr, wanted: Type) -> tuple[str, str] | None:
    """The beginning of a hint, and the text that can stand in the place of `expr`."""
    found, text = expr.type, expr.span.text
    if wanted == YESNO and text in ("0", "1"):
        return "Write", ("no", "yes")[int(text)]
    if len(text) > 60 or "\n" in text or not (known := _template(names, found, wanted)):
        return None
    reason, template = known
    if template.startswith("{}.") and not _NEEDS_NO_BRACKETS.fullmatch(text):
        text = f"({text})"
    before = expr.span.file.text[max(0, expr.span.start - 10) : expr.span.start]
    if wanted == YESNO and _COMPARED.search(before):
        template = f"({template})"
    return reason, template.replace("{}", text)


def _template(names: Names, found: Type, wanted: Type) -> tuple[str, str] | None:
    if known := _CONVERSIONS.get((found, wanted)):
        return known
    if found == PLAYER and wanted in (PAWN, SPACE, PILE):
        of = PILE if wanted == PILE else PAWN
        held = (
            name
            for (holder, name), it in names.members.items()
            if (holder, it.type, type(it)) == (PLAYER, of, logic.Held)
        )
        return next(((f"For that player's {of.name}, write", f"{{}}.{name}") for name in held), None)
    if found == PILE and wanted.item and (path := next(_paths(names, CARD, wanted.item), None)):
        return "Say which column, as in", f"(card.{path} for card in {{}})"
    if found.item == wanted and wanted not in (YESNO, PLAYER):
        return "Go through it with `for`, or take", "first({})"
    path = next(_paths(names, found, wanted), None)
    return ("Write", f"{{}}.{path}") if path else None


def _paths(names: Names, holder: Type, wanted: Type) -> Iterator[str]:
    """The columns that lead from a card or a kind's value to the wanted type, likeliest first."""
    columns = names.parts.columns_of(holder).values() if holder == CARD or holder.is_kind else ()
    yield from (column.name for column in columns if column.type == wanted)
    if wanted == NUMBER and holder.is_kind:
        yield "number"
    elif wanted == NUMBER:
        kinds = [column for column in columns if column.type.is_kind]
        kinds.sort(key=lambda column: not any(map(str.isdigit, names.kind_values[column.type.name])))
        yield from (f"{column.name}.number" for column in kinds)


def advice(names: Names, found: Type, wanted: Type) -> str:
    """Where no text can simply take the place of the value, for which `{}` stands."""
    if found in (CARD, PLAYER) and wanted == YESNO:
        return "To ask whether there is one, write `{} is not none`."
    if found == list_of(YESNO) and wanted == YESNO:
        return "Use `any(...)` or `all(...)`."
    if found == list_of(CARD) and wanted == PILE:
        deck = next((pile.name for pile in names.parts.piles if pile.holder == GAME and not pile.is_box), "")
        return "Cards lie in piles: " + (
            f"name one, such as `{deck}`." if deck else "declare one with `pile`."
        )
    if found.is_kind and wanted == CARD:
        return (
            f"Ask about a card's column, as in `card.{found.name} is {{}}`.\n"
            f"For a whole pile, write as in `any(card.{found.name} is {{}} for card in PILE)`."
        )
    if found.item and wanted.item:
        return f"Make each of its items {wanted.item}."
    if found.item and wanted == NUMBER:
        return "For how many there are, write `size({})`."
    if found.item == wanted:
        return "Go through it with `for`, as in `for each_one in {}:`."
    if wanted.is_kind:
        return f"Its values are: {', '.join(list(names.kind_values[wanted.name])[:20])}."
    return _WAYS_TO_GET.get(wanted, "A list is written as in `[1, 2]` or `(p for p in players)`.")
