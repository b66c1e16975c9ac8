"""Makes small changes to the filled cells of a game's tables, one at a time."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from attrs import evolve

from rulekit.conform.mutants import Mutant
from rulekit.loader.components.cards import spelling
from rulekit.model.components import Cells, Column, Components
from rulekit.model.game import Game
from rulekit.model.types import NUMBER, SPACE, YESNO, Type, empty_value


def cell_mutants(game: Game) -> Iterator[Mutant]:
    """Equal cards are one row, and change together."""
    parts = game.parts
    for cards in parts.card_sets.values():
        for face, equal in groupby(cards.cards, lambda card: parts.cards[card].face):
            row = [*equal]
            for change, cells in _changed_rows(parts, parts.cards[row[0]].cells, cards.columns):
                changed = [evolve(c, cells=cells) if n in row else c for n, c in enumerate(parts.cards)]
                mutated = evolve(game, parts=evolve(parts, cards=changed))
                yield Mutant(f"cards {cards.name}", f"on the card `{face}`, {change}", cards.span, mutated)
    for track in parts.tracks.values():
        for space in map(parts.spaces.__getitem__, track.spaces):
            for change, cells in _changed_rows(parts, space.cells, track.columns):
                spaces = parts.spaces | {space.number: evolve(space, cells=cells)}
                mutated = evolve(game, parts=evolve(parts, spaces=spaces))
                yield Mutant(f"track {track.name}", f"on space {space.number}, {change}", track.span, mutated)
    for kind in (found for found in parts.kinds.values() if not found.is_built_in):
        for at, value in enumerate(kind.values):
            for change, cells in _changed_rows(parts, kind.rows[at], kind.columns):
                kinds = parts.kinds | {
                    kind.name: evolve(kind, rows=(*kind.rows[:at], cells, *kind.rows[at + 1 :]))
                }
                mutated = evolve(game, parts=evolve(parts, kinds=kinds))
                yield Mutant(f"kind {kind.name}", f"for `{value}`, {change}", kind.span, mutated)


def _changed_rows(
    parts: Components, cells: Cells, columns: Mapping[str, Column]
) -> Iterator[tuple[str, Cells]]:
    for name, column in columns.items():
        if (value := cells[name]) != empty_value(column.type):
            for other in _others(parts, column.type, value):
                was, now = (spelling(parts, column.type, each) or "no" for each in (value, other))
                yield f"`{name}` {was} becomes {now}", {**cells, name: other}


def _others(parts: Components, of: Type, value: Any) -> list[Any]:
    """Of a list, one item changes, to something that is not in it yet."""
    if of.item:
        others = ((at, other) for at, item in enumerate(value) for other in _others(parts, of.item, item))
        return [(*value[:at], other, *value[at + 1 :]) for at, other in others if other not in value][:1]
    if of == YESNO:
        return [not value]
    if of in (NUMBER, SPACE):
        return [other for other in (value + 1, value - 1) if of == NUMBER or other in parts.spaces]
    count = len(parts.kinds[of.name].values) if of.is_kind else 0
    return [(value + 1) % count] if count > 1 else []
