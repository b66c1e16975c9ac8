"""Reads the columns of `looks` that say how a thing is put into words, and whether it is in view."""

from collections.abc import Collection, Mapping
from typing import Any

from rulekit.base.diagnostics import Code, suggest
from rulekit.loader.components.cells import value_name
from rulekit.loader.scope import Names
from rulekit.model.components import ALWAYS, IN_BRACES, NEVER, CardSet, Components
from rulekit.model.types import GAME, PLAYER
from rulekit.sheets.cells import Cell

WORDING_COLUMNS = ("question", "decline", "name", "order", "show")


class _Misfit(Exception):
    """A title and a hint."""


def read_wording(
    names: Names, thing: str, row: Mapping[str, Cell], shown: Collection[str], *, inherited: bool
) -> dict[str, Any]:
    """Fields of a `Look`. An inherited cell is left empty if a variant has dropped what it names."""
    found: dict[str, Any] = {}
    for column in (column for column in WORDING_COLUMNS if column in row):
        found[column] = () if column in ("name", "order") else ""
        try:
            if text := row[column].text:
                found[column] = _read(names, thing, column, text, shown)
        except _Misfit as misfit:
            if not inherited:
                names.mistakes.reject(Code.TABLE_CELL, misfit.args[0], row[column].span, misfit.args[1])
    return found


def _read(names: Names, thing: str, column: str, text: str, shown: Collection[str]) -> object:
    parts = names.parts
    if column == "show":
        return _show(parts, thing, text.lower())
    if column in ("question", "decline"):
        if thing not in names.choices:
            hint = "A choice is named by the word after `as`."
            raise _Misfit(f"Only a choice has a `{column}`, and `{thing}` is none.", hint)
        if column == "decline" and IN_BRACES.search(text):
            raise _Misfit("The words for declining cannot have a value in braces.", "Put it in the question.")
        return _with_values(parts, text, shown)
    if (cards := parts.card_sets.get(thing)) is None or cards.faces:
        hint = "Write it in the row of the name after `cards`."
        raise _Misfit(f"Only a set of cards has a `{column}`, and `{thing}` is none.", hint)
    if column == "name":
        halves = zip(text.split(" / ", 1), ("front", "back"), strict=False)
        return tuple(_with_columns(cards, half, side) for half, side in halves)
    return tuple(_column(cards, word) for word in text.replace(",", " ").split())


def _show(parts: Components, thing: str, word: str) -> str:
    piles = [pile for pile in parts.piles if pile.name == thing and not pile.is_box]
    if not piles and thing not in {v.name for v in parts.variables} | {pawn.name for pawn in parts.pawns}:
        raise _Misfit(
            f"`show` is for state, a pile or a pawn, and `{thing}` is none.", "Leave this cell empty."
        )
    if word not in (ALWAYS, NEVER):
        hint = f"Write `{ALWAYS}` if play turns on it, and `{NEVER}` if it is only bookkeeping."
        raise _Misfit(f"`{word}` is neither `{ALWAYS}` nor `{NEVER}`.", hint)
    if word == NEVER and any(pile.sight == "owner" for pile in piles):
        raise _Misfit(f"`{thing}` is seen by its owner, so it has to be shown.", "Make it `face down`.")
    return word


def _with_values(parts: Components, text: str, shown: Collection[str]) -> str:
    """With each name in braces spelt as in the rules."""
    state = {v.name: v for v in parts.variables if v.holder in (GAME, PLAYER) and not v.each}
    known = [*state, *shown, *parts.tokens, *parts.settings, "player"]
    for name in map(value_name, IN_BRACES.findall(text)):
        if name not in known:
            usage = "In braces go state of the game or the player, tokens, settings and `shown` values."
            raise _Misfit(
                f"`{{{name}}}` is no value that can be shown here.", suggest(name, known, otherwise=usage)
            )
        if name in state and state[name].secret:
            raise _Misfit(f"`{name}` is secret, and others may read this.", "Leave it out.")
    return IN_BRACES.sub(lambda found: f"{{{value_name(found[1])}}}", text)


def _with_columns(cards: CardSet, text: str, side: str) -> str:
    for name in (_column(cards, word) for word in IN_BRACES.findall(text)):
        if cards.columns[name].side != side:
            hint = "Write the name of the front, then ` / `, then that of the back."
            raise _Misfit(f"`{name}` is not on the {side}, so this name would give it away.", hint)
    return IN_BRACES.sub(lambda found: f"{{{value_name(found[1])}}}", text)


def _column(cards: CardSet, word: str) -> str:
    if (name := value_name(word)) not in cards.columns:
        usage = f"Its columns are: {', '.join(cards.columns)}."
        raise _Misfit(
            f"`{cards.name}` has no column `{word}`.", suggest(name, cards.columns, otherwise=usage)
        )
    return name
