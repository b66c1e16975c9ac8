"""Turns a click into ordinary lines of the rule file. Each request returns the file's new text."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from rulekit.base.errors import InputError
from rulekit.editor.rule_text import RuleText
from rulekit.loader import library
from rulekit.loader.components.cards import spelling
from rulekit.model.components import CardSet, Column, Components
from rulekit.model.types import TEXT, YESNO
from rulekit.workbench.controls import cell_text
from rulekit.workbench.edits import edit, loaded, name_in, one_line
from rulekit.workbench.request import Handler, Request

Row = Mapping[str, str]


def _set(request: Request, text: RuleText) -> RuleText:
    """With no value, the base's comes back."""
    name = name_in(request)
    if request.fields.get("value") is None:
        while lines := text.values_of(name):
            text = text.without(lines[0])
        return text
    value = one_line(request.fields["value"])
    own = text.values_of(name, "setting", "tokens")
    text = text.replaced(own[0][1].span, value) if own else text.appended(f"set {name} = {value}")
    loaded(request, text)
    return text


def _switch_rule(request: Request, text: RuleText) -> RuleText:
    name = name_in(request)
    line = text.drops().get(name)
    if request.get("on", bool):
        return text.without(line) if line else text
    return text if line else text.appended(f"drop rule {name}")


def _accept(request: Request, text: RuleText) -> RuleText:
    for title in request.get("titles", list):
        text = text.appended(f"accept example {library.quoted(' '.join(str(title).split()))}")
    return text


def _waive(request: Request, text: RuleText) -> RuleText:
    reason = " ".join(request.get("reason", str).split())
    return text.appended(f"waive law {name_in(request)} {library.quoted(reason)}")


def _wanted(request: Request, now: Row) -> dict[str, str]:
    """The cells that are to differ from `now`."""
    cells = request.get("cells", dict)
    return {name: value for name in now if name in cells and (value := one_line(cells[name])) != now[name]}


def _changed(text: RuleText, table: str, key: str, spellings: list[str], cells: Row) -> RuleText:
    """Rewrites a cell that the file has already, or else adds a row to a `change`, or else a new `change`."""
    known = {spelt.lower() for spelt in spellings if spelt}
    new: dict[str, str] = {}
    for column, value in cells.items():
        tables = (t for t in text.tables("change", "track", "path", named=table) if column in t.headings)
        rows = (row for t in tables if t.headings[0] == key for row in t.rows)
        if row := next((row for row in rows if row[key].text.strip().lower() in known), None):
            text = text.with_cell(row[column], value)
        else:
            new[column] = value
    if not new:
        return text
    new = {key: spellings[0], **new}
    fitting = next((t for t in text.tables("change", named=table) if t.headings == tuple(new)), None)
    return text.with_row(fitting, [*new.values()]) if fitting else text.with_table(f"change {table}", new)


def _change_space(request: Request, text: RuleText) -> RuleText:
    parts = request.load().parts
    space = parts.spaces.get(request.get("space", int))
    if space is None or space.track not in parts.tracks:
        raise InputError("That space is no longer on the board.")
    columns = parts.tracks[space.track].columns
    cells = _wanted(
        request, {name: cell_text(parts, column, space.cells) for name, column in columns.items()}
    )
    text = _changed(text, space.track, "space", [str(space.number), space.name], cells)
    loaded(request, text)
    return text


def _rows(parts: Components, cards: CardSet) -> list[dict[str, str]]:
    each = (parts.cards[card].cells for card in cards.cards)
    return [
        {name: cell_text(parts, column, cells) for name, column in cards.columns.items()} for cells in each
    ]


def _is(parts: Components, column: Column, value: object) -> str:
    if column.type == YESNO:
        return column.name if value else f"not {column.name}"
    spelt = spelling(parts, column.type, value)
    if column.type.item:
        return " and ".join(f"{item} in {column.name}" for item in spelt.split())
    return f"{column.name} is {spelt}"


def _change_card(request: Request, text: RuleText) -> RuleText:
    """A table has no name for one card, so each way to say it is tried until the deck comes out as wished."""
    parts, card = request.load().parts, request.get("card", int)
    if not 0 <= card < len(parts.cards):
        raise InputError("That card is no longer in the game.")
    cards = parts.card_sets[parts.cards[card].set_name]
    deck = _rows(parts, cards)
    old = {**deck[card - cards.cards[0]], "copies": str(deck.count(deck[card - cards.cards[0]]))}
    cells = _wanted(request, old)
    new = {"copies": "", **old, **cells}
    if not cells:
        return text
    others = [row for row in deck if not row.items() <= old.items()]
    ways = [
        _in_own_row(text, cards.name, old, cells),
        *(
            _changed(text, cards.name, key, [old[key]], cells)
            for key in cards.columns
            if old[key]
            and key not in cells
            and new["copies"] != "0"
            and all(r[key] != old[key] for r in others)
        ),
    ]
    usable = (column for column in cards.columns.values() if column.type != TEXT)
    if condition := " and ".join(
        filter(None, (_is(parts, c, parts.cards[card].cells[c.name]) for c in usable))
    ):
        removed = text.appended(f"remove from {cards.name} if {condition}")
        filled = {name: value for name, value in new.items() if value}
        ways.append(removed if new["copies"] == "0" else removed.with_table(f"add to {cards.name}", filled))
    refusal = InputError("No line can tell this card from the others. Change its table in the editor.")
    for way in filter(None, ways):
        try:
            after = loaded(request, way).parts
        except InputError as error:
            refusal = error
            continue
        now = Counter(tuple(row.values()) for row in _rows(after, after.card_sets[cards.name]))
        kept = Counter(tuple(row.values()) for row in others)
        with suppress(ValueError):
            if kept <= now and len(now - kept) <= 1 and (now - kept).total() == int(new["copies"]):
                return way
    raise refusal


def _in_own_row(text: RuleText, name: str, old: Row, cells: Row) -> RuleText | None:
    """If the file lists the card itself, with every column that is to change."""
    for place, table in enumerate(text.tables("add_rows", "cards", named=name)):
        for number, row in enumerate(table.rows if cells.keys() <= {*table.headings} else ()):
            written = {column: cell.text.strip().lower() for column, cell in row.items()}
            written["copies"] = written.get("copies") or "1"
            if all(written.get(column, "") == value.lower() for column, value in old.items()):
                for column, value in cells.items():
                    now = list(text.tables("add_rows", "cards", named=name))[place]
                    text = text.with_cell(now.rows[number][column], value)
                return text
    return None


HANDLERS: dict[str, Handler] = {
    "set": edit(_set),
    "switch_rule": edit(_switch_rule),
    "change_space": edit(_change_space),
    "change_card": edit(_change_card),
    "accept": edit(_accept),
    "waive": edit(_waive),
}
