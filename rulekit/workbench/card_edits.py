"""Adds, changes and takes out cards. A table has no name for one card, so each way to say it is tried."""

from collections import Counter
from collections.abc import Iterator

from attrs import evolve

from rulekit.base.errors import InputError
from rulekit.editor.rule_text import RuleText
from rulekit.loader.components.cells import whole_number
from rulekit.loader.table_export import cell_text, table_rows
from rulekit.model.components import CardSet, Column, Components
from rulekit.model.types import NUMBER, TEXT, YESNO
from rulekit.workbench.edits import Inquiry, analysed, edit, game_of, loaded, name_in, one_line
from rulekit.workbench.request import Handler, Request
from rulekit.workbench.table_text import (
    Row,
    declaration_of,
    minding_sheets,
    with_cells,
    with_whole_table,
    without_edits,
)

_Face = tuple[str, ...]


def face_of(parts: Components, card: int) -> _Face:
    found = parts.cards[card]
    return tuple(cell_text(parts, c, found.cells) for c in parts.card_sets[found.set_name].columns.values())


def _deck(parts: Components, table: str) -> Counter[_Face]:
    return Counter(face_of(parts, card) for card in parts.card_sets[table].cards)


def _cards_named(request: Request, parts: Components) -> CardSet:
    cards = parts.card_sets.get(name_in(request, "table"))
    if cards is None or cards.faces:
        raise InputError("Those cards are no longer in the game.")
    return cards


def spelt(column: Column, value: object) -> str:
    """What the page sent for a cell, as `cell_text` would have it."""
    text = one_line(value)
    if column.type == NUMBER and text:
        if (number := whole_number(text)) is None:
            raise InputError(f"Nothing was changed, as `{text}` is not a whole number.")
        return str(number or "")
    return text if column.type == TEXT else "" if (column.type, text) == (YESNO, "no") else text.lower()


def _asked_for(request: Request, cards: CardSet, face: _Face, copies: int) -> tuple[_Face, int]:
    """What the request does not name stays as it is."""
    cells = request.get("cells", dict)
    count = whole_number(one_line(cells.get("copies", copies)))
    if count is None or count < 0:
        raise InputError("Nothing was changed, as the copies are a whole number, from 0 up.")
    columns = zip(cards.columns.values(), face, strict=True)
    return tuple(spelt(c, cells[c.name]) if c.name in cells else old for c, old in columns), count


def _change(request: Request, text: RuleText) -> RuleText | Inquiry:
    parts, card = game_of(request).parts, request.get("card", int)
    if not 0 <= card < len(parts.cards):
        raise InputError("That card is no longer in the game.")
    cards, old = parts.card_sets[parts.cards[card].set_name], face_of(parts, card)
    new, copies = _asked_for(request, cards, old, _deck(parts, cards.name)[old])
    return _with_card(request, text, parts, cards, old, new, copies)


def _add(request: Request, text: RuleText) -> RuleText | Inquiry:
    """Also brings back a card that was taken out."""
    parts = game_of(request).parts
    cards = _cards_named(request, parts)
    new, copies = _asked_for(request, cards, ("",) * len(cards.columns), 1)
    return _with_card(request, text, parts, cards, new, new, _deck(parts, cards.name)[new] + copies)


def _clear(request: Request, text: RuleText) -> RuleText:
    name = _cards_named(request, game_of(request).parts).name
    return without_edits(text, name).appended(f"remove from {name} if yes")


def _with_card(
    request: Request, text: RuleText, parts: Components, cards: CardSet, old: _Face, new: _Face, copies: int
) -> RuleText | Inquiry:
    """So many of `new` take the place of all of `old`."""
    deck = _deck(parts, cards.name)
    wanted = deck - Counter({old: deck[old]}) + Counter({new: copies})
    if wanted == deck:
        return text
    rows = [dict(zip(cards.columns, face, strict=True)) for face in (old, new)]
    for way in _ways(text, cards, deck, rows[0], rows[1] | {"copies": str(copies)}):
        if (game := analysed(request, way).game) and _deck(game.parts, cards.name) == wanted:
            return way
    declaration = declaration_of(analysed(request, text), cards.name)
    whole = evolve(table_rows(parts, cards.name), rows=tuple((str(n), *face) for face, n in wanted.items()))
    loaded(request, text := with_whole_table(text, declaration, whole))
    return minding_sheets(text, [declaration])


def _ways(text: RuleText, cards: CardSet, deck: Counter[_Face], old: Row, new: Row) -> Iterator[RuleText]:
    """The shortest first."""
    name, had, is_out = cards.name, deck[tuple(old.values())], new["copies"] == "0"
    changed = {column: value for column, value in new.items() if value != {**old, "copies": str(had)}[column]}
    usable = (c for c in cards.columns.values() if c.type != TEXT)
    condition = " and ".join(filter(None, (_is(c, old[c.name]) for c in usable)))
    if not had:
        yield from (
            text.without(line) for line in text.find("remove_rows", named=name) if line[1].text == condition
        )
    yield from _in_own_row(text, name, old, changed)
    for at, key in enumerate(cards.columns if had and not is_out else ()):
        if old[key] and key not in changed and sum(face[at] == old[key] for face in deck) == 1:
            yield with_cells(text, name, key, [old[key]], changed)
    if had and condition:
        text = text.appended(f"remove from {name} if {condition}")
    if is_out:
        yield text
        return
    row = {"copies": new["copies"], **new}
    if table := next(
        (t for t in text.tables("add_rows", "cards", named=name) if {*t.headings} == {*row}), None
    ):
        yield text.with_row(table, [row[heading] for heading in table.headings])
    yield text.with_table(f"add to {name}", row)


def _is(column: Column, cell: str) -> str:
    if column.type == YESNO:
        return column.name if cell else f"not {column.name}"
    if column.type.item:
        return " and ".join(f"{item} in {column.name}" for item in cell.split())
    return f"{column.name} is {cell or ('0' if column.type == NUMBER else 'none')}"


def _in_own_row(text: RuleText, name: str, old: Row, cells: Row) -> Iterator[RuleText]:
    """If the file lists the card itself, with every column that is to change."""
    for place, table in enumerate(text.tables("add_rows", "cards", named=name)):
        for number, row in enumerate(table.rows if cells.keys() <= {*table.headings} else ()):
            written = {column: cell.text.strip().lower() for column, cell in row.items()}
            if all(written.get(column, "") == value.lower() for column, value in old.items()):
                way = text
                for column, value in cells.items():
                    now = list(way.tables("add_rows", "cards", named=name))[place]
                    way = way.with_cell(now.rows[number][column], value)
                yield way


def with_cards_put_back(text: RuleText, table: str) -> RuleText:
    """The text without its lines that take cards out, and with one copy where a row has none."""
    while lines := text.find("remove_rows", named=table):
        text = text.without(lines[0])
    tables = text.tables("add_rows", "cards", "change", named=table)
    zeros = [
        row["copies"]
        for t in tables
        for row in t.rows
        if "copies" in row and row["copies"].text.strip() == "0"
    ]
    for cell in sorted(zeros, key=lambda span: -span.start):
        text = text.with_cell(cell, "1")
    return text


HANDLERS: dict[str, Handler] = {
    "change_card": edit(_change),
    "add_card": edit(_add),
    "clear_cards": edit(_clear),
}
