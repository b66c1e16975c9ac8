"""Builds the sets of cards."""

from collections.abc import Mapping
from itertools import product
from math import prod
from typing import Any

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.loader.components.cells import filled_in
from rulekit.loader.components.rows import Row, TypedTable
from rulekit.loader.components.table_edits import edited
from rulekit.loader.scope import Names
from rulekit.loader.variants.declarations import Declaration
from rulekit.model.components import Card, CardSet, Column, Components, Pile
from rulekit.model.types import CARD, GAME, NUMBER, TEXT, YESNO, Type, empty_value, kind_type, list_of
from rulekit.syntax.tree import Node


def build_cards(names: Names, declaration: Declaration) -> None:
    parts, name, node = names.parts, declaration.name, declaration.node
    made, kinds = _every_combination(names, node[1]) if node[1].kind == "every" else ([], {})
    table = TypedTable(names, declaration, fixed={"copies": NUMBER}, known=kinds)
    table.columns = kinds | table.columns
    rows = edited(table, made or table.read(declaration.table))
    rows = table.expanded(rows, limits.CARDS - len(parts.cards), "cards")
    columns = {column: found for column, found in table.columns.items() if column != "copies"}
    table.share(parts.card_columns, columns.values(), node[0].span)
    add_card_set(
        names, declaration, columns, [Card(name, row.cells, _face(parts, row.cells, columns)) for row in rows]
    )


def add_card_set(
    names: Names,
    declaration: Declaration,
    columns: Mapping[str, Column],
    cards: list[Card],
    faces: tuple[int, ...] = (),
) -> None:
    parts, name, node = names.parts, declaration.name, declaration.node
    indices = range(len(parts.cards), len(parts.cards) + len(cards))
    names.declare_constant(name, list_of(CARD), indices, node[0].span)
    parts.card_sets[name] = CardSet(name, columns, indices, len(parts.piles), node.span, faces)
    parts.piles.append(Pile(name, GAME, 0, "down", node.span, is_box=True))
    parts.cards += cards


def finish_cards(parts: Components) -> None:
    """Gives every card every column, and tells equal faces of different sets apart."""
    several = len(parts.card_sets) > 1
    parts.cards = [
        evolve(
            card,
            cells=filled_in(card.cells, parts.card_columns),
            face=f"{card.set_name}: {card.face}" if several else card.face,
        )
        for card in parts.cards
    ]


def _every_combination(names: Names, every: Node) -> tuple[list[Row], dict[str, Column]]:
    copies, *kinds = every
    values = []
    for index, kind in enumerate(kinds):
        values.append(names.mistakes.look_up("kind", kind, names.kind_values).values())
        if any(kind.name == earlier.name for earlier in kinds[:index]):
            names.mistakes.reject(Code.DECLARED_TWICE, f"`{kind.text}` is listed twice.", kind.span)
    if prod(map(len, values)) > limits.CARDS:
        names.mistakes.too_much("There are too many cards.", limits.CARDS, every.span)
    names.mistakes.spend(prod(map(len, values)) * len(kinds), every.span)
    columns = {kind.name: Column(kind.name, kind_type(kind.name)) for kind in kinds}
    each = {"copies": int(copies.text) if copies else 1}
    return [
        Row(dict(zip(columns, cells, strict=True)) | each, every.span) for cells in product(*values)
    ], columns


def telling_columns(columns: Mapping[str, Column], cells: Mapping[str, Any]) -> list[Column]:
    """What tells cards apart. Text other than a name is only a caption, unless a card has nothing else."""
    filled = [c for c in columns.values() if cells.get(c.name, empty_value(c.type)) != empty_value(c.type)]
    return [column for column in filled if column.type != TEXT or column.name == "name"] or filled


def _face(parts: Components, cells: Mapping[str, Any], columns: Mapping[str, Column]) -> str:
    """As a card is written in an example: `steps 2, again yes`."""
    shown = telling_columns(columns, cells)
    return ", ".join(f"{c.name} {spelling(parts, c.type, cells[c.name])}" for c in shown) or "blank"


def spelling(parts: Components, of: Type, value: Any) -> str:
    """A cell's value as it is written in a rule file."""
    if value is None:
        return "none"
    if of.item:
        return " ".join(spelling(parts, of.item, item) for item in value)
    if of.is_kind:
        return "_".join(parts.kinds[of.name].values[value].lower().split())
    return ("yes" if value else "no") if of == YESNO else str(value)
