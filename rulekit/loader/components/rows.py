"""Gives a table's columns their types, and its cells their values."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import evolve, frozen

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Fix, closest
from rulekit.base.spans import Span
from rulekit.loader.components.cells import is_yes_or_no, read_value, value_name, whole_number
from rulekit.loader.scope import Names
from rulekit.loader.variants.declarations import Declaration
from rulekit.model.components import Column
from rulekit.model.types import NUMBER, SPACE, TEXT, YESNO, Type, empty_value, kind_type, list_of
from rulekit.sheets.cells import Cell, is_placeholder
from rulekit.sheets.doubts import doubt
from rulekit.sheets.headings import Heading
from rulekit.sheets.tables import Table
from rulekit.syntax.mistakes import Rejected

_TEXT_COLUMNS = {"name", "label", "colour", "color", "symbol", "note", "notes"}
_PROSE = re.compile(r"text|flavou?r|desc|image|art|picture|icon|comment|remark|title|quote|lore|file|url|id$")
_CURRENCY = re.compile(r"^([-−–+]?)[$€£¥] ?(?=[-−–]?\d)|(?<=\d) ?[$€£¥]$")


@frozen
class Row:
    cells: dict[str, Any]
    span: Span


class TypedTable:
    """`fixed` columns have a set type. `known` ones keep a related table's, unless they say another."""

    def __init__(
        self, names: Names, declaration: Declaration, fixed: Mapping[str, Type], known: Mapping[str, Column]
    ) -> None:
        self.names = names
        self.mistakes = names.mistakes
        self.declaration = declaration
        self.use = names.column_use
        self.counts: dict[str, int] = {}
        self.columns: dict[str, Column] = {}
        current, inherited = declaration.tables(), declaration.replaced_tables()
        every_name = dict.fromkeys(name for table in [*current, *inherited] for name in table.headings)
        if len(every_name) > limits.COLUMNS:
            self.mistakes.too_much("This table has too many columns.", limits.COLUMNS, declaration.node.span)
        for name in every_name:
            holding = [table for table in [*current, *inherited] if name in table.headings]
            self.columns[name] = self._column(name, holding, fixed.get(name), known.get(name))
            if name not in fixed and self._is_only_text(name, holding):
                self.columns[name] = Column(name, TEXT, self.columns[name].side)
        self._refuse_misspelt_columns([*known, *fixed], current, inherited)

    def _is_only_text(self, name: str, tables: list[Table]) -> bool:
        """A sheet's column that no rule reads may hold anything."""
        of = self.columns[name].type
        if of == TEXT or any(table.headings[name].type_name for table in tables):
            return False
        if name in self.use.clashing:
            return True
        own = (table for table in tables if table.is_sheet and self._age(table))
        cells = {row[name].text: row[name] for table in own for row in table.rows}
        # A dash or a price stays as it is written, unless a rule needs the number.
        if any(self._plain(of, text) != text for text in cells):
            return not self.use.is_read(self.declaration, name)
        with self.mistakes.unreported():
            try:
                for cell in cells.values():
                    self.value(name, cell)
            except Rejected:
                return not self.use.is_read(self.declaration, name)
        return False

    def share(self, shared: dict[str, Column], own: Iterable[Column], span: Span) -> None:
        """All cards have the same columns as far as rules can tell, and so have all spaces."""
        for column in (columns := list(own)):
            if shared.setdefault(column.name, column).type != column.type:
                self.use.note_clash(self.declaration, column.name)
        if len(shared) > limits.COLUMNS:
            self.mistakes.too_much("Together these tables have too many columns.", limits.COLUMNS, span)
        for column in columns:
            if (other := shared[column.name].type) != column.type:
                title = f"The column `{column.name}` holds {column.type} here, and {other} in another table."
                self.mistakes.reject(Code.WRONG_TYPE, title, span, "Give one of them another name.")

    def _refuse_misspelt_columns(
        self, known: list[str], current: list[Table], inherited: list[Table]
    ) -> None:
        """A variant may bring a new column, but one that is nearly an old name must say its type."""
        own = [self.declaration.table] if self.declaration.table and not inherited else []
        established = {*known, *(name for table in [*own, *inherited] for name in table.headings)}
        for table in current:
            for name, heading in table.headings.items():
                if name not in established and not heading.type_name and name not in _TEXT_COLUMNS:
                    unused = established - table.headings.keys()
                    if table.is_sheet:
                        # In a sheet it is a mistake only if the rules then lack a column.
                        unused &= {"space", "copies", *self.use.mentioned}
                        self._doubt_new_text(table, heading, unused - {"copies"})
                    if nearest := closest(name, unused):
                        hint = (
                            f"Did you mean `{nearest}`? Its columns are: {', '.join(sorted(established))}.\n"
                            f"A new column says its type: `{name}: number`."
                        )
                        title = f"`{self.declaration.name}` has no column called `{name}`."
                        self.mistakes.reject(
                            Code.UNKNOWN_NAME, title, heading.span, hint, fix=Fix(heading.span, nearest)
                        )
                established.add(name)

    def _doubt_new_text(self, table: Table, heading: Heading, missing: set[str]) -> None:
        """A new column of numbers has its own warning, as one that no rule reads."""
        name, replaced = heading.name, self.declaration.replaced and self.declaration.table
        if missing and replaced and self.columns[name].type == TEXT and not _PROSE.search(name):
            title = f"No rule reads `{name}`, and the table lacks `{min(missing)}`, which they do read."
            hint = f"If they are the same, head it `{min(missing)}`. If not, head it `{name}: text`."
            self.use.remarks.append(doubt(title, heading.span, hint, table.stating(heading, "text")))

    def _column(self, name: str, tables: list[Table], fixed: Type | None, known: Column | None) -> Column:
        headings = [table.headings[name] for table in tables]
        side = next((heading.side for heading in headings if heading.side), known.side if known else "front")
        stated = next((heading for heading in headings if heading.type_name), None)
        if fixed:
            return Column(name, fixed, side)
        if stated:
            return Column(name, self._stated_type(stated), side)
        if known:
            return Column(name, known.type, side)
        # The oldest table that fills the column decides, so that an edit cannot change its type.
        for table in sorted(tables, key=self._age):
            if cells := [row[name] for row in table.rows if row[name].text]:
                of = self._type_by_cells(name, cells)
                return Column(name, self._type_if_read(name, cells) if of == TEXT else of, side)
        return Column(name, TEXT if name in _TEXT_COLUMNS else NUMBER, side)

    def _type_if_read(self, name: str, cells: list[Cell]) -> Type:
        """Dashes and prices make a column text only if no rule reads it."""
        plain = [evolve(cell, text=text) for cell in cells if (text := self._plain(NUMBER, cell.text))]
        if name in _TEXT_COLUMNS or plain == cells:
            return TEXT
        meant = self._type_by_cells(name, plain) if plain else NUMBER
        return meant if meant != TEXT and self.use.is_read(self.declaration, name) else TEXT

    def _age(self, table: Table) -> int:
        return 1 if any(table is own for own in self.declaration.tables()) else 0

    def _stated_type(self, heading: Heading) -> Type:
        assert heading.type_name
        if heading.type_name.name == "text":
            return TEXT
        stated = self.names.type_named(heading.type_name)
        if stated not in (NUMBER, YESNO, SPACE) and not stated.is_kind:
            hint = "A column holds a number, yesno, a space, text, or values of a kind."
            self.mistakes.reject(Code.WRONG_TYPE, f"A table cannot hold {stated}.", heading.span, hint)
        self.counts[heading.name] = heading.count
        return list_of(stated) if heading.count else stated

    def _type_by_cells(self, name: str, cells: list[Cell]) -> Type:
        """Most cells decide, so that the odd one out is reported and the column is not taken for text."""
        words, kinds = [value_name(cell.text) for cell in cells], self.names.kind_values
        if name in kinds and (name not in _TEXT_COLUMNS or not cells[0].text.startswith("#")):
            return kind_type(name)
        numbers = sum(whole_number(cell.text) is not None for cell in cells)
        if numbers < len(cells) and name not in ("name", "label", "symbol"):
            fitting = {kind: sum(word in values for word in words) for kind, values in kinds.items()}
            best = max(fitting, key=fitting.__getitem__, default="")
            if fitting.get(best, 0) > max(numbers, len(cells) // 2):
                return kind_type(best)
        if name in _TEXT_COLUMNS:
            return TEXT
        settings = [found for word in words if (found := self.names.parts.settings.get(word))]
        if (
            settings
            and len(settings) + numbers == len(cells)
            and len({found.type for found in settings}) == 1
        ):
            return NUMBER if numbers else settings[0].type
        answers = sum(is_yes_or_no(cell.text) for cell in cells)
        numeric = sum(bool(re.match(r"[-−–+(]?\d", cell.text)) for cell in cells)
        if 2 * (numeric + answers) < len(cells):
            return TEXT
        return YESNO if answers > numeric else NUMBER

    def _plain(self, of: Type, text: str) -> str:
        """Without a currency sign, and empty for a placeholder that is no name of anything."""
        if of == NUMBER and whole_number(bare := _CURRENCY.sub(r"\1", text)) is not None:
            return bare
        if not is_placeholder(text):
            return text
        names, item = self.names, of.item or of
        known = names.kind_values[item.name] if item.is_kind else names.space_numbers if item == SPACE else {}
        word = value_name(text)
        is_value = (
            word in known or word in names.parts.settings or (word == "none" and item not in (NUMBER, YESNO))
        )
        return text if is_value else ""

    def value(self, column: str, cell: Cell) -> Any:
        of = self.columns[column].type
        if of == TEXT:
            # Rules use the names of values and faces.
            is_name = column == "name" and self.declaration.node.kind != "cards"
            return cell.text if is_name else cell.shown or cell.text
        if not (text := cell.text if column == "space" else self._plain(of, cell.text)):
            if cell.text and column == "copies":
                title = f"`{cell.text}` may mean no copies, or the usual one."
                self.mistakes.reject(Code.TABLE_CELL, title, cell.span, "Write `0` or `1`.")
            return empty_value(of)
        if of.item is None:
            return read_value(self.names, of, text, cell.span)
        words = re.findall(r"[^\s,;]+", cell.text)
        if not self.counts.get(column) and of.item == SPACE:
            # Between commas, a name may have several words.
            known, parts = self.names.space_numbers, map(str.strip, re.split("[,;]", cell.text))
            words = [
                word for part in parts for word in ([part] if value_name(part) in known else part.split())
            ]
        if (wanted := self.counts.get(column)) and len(words) != wanted:
            title = f"The column `{column}` takes {wanted} values, and this cell has {len(words)}."
            self.mistakes.reject(Code.TABLE_CELL, title, cell.span)
        return tuple(read_value(self.names, of.item, word, cell.span) for word in words)

    def read(self, table: Table | None) -> list[Row]:
        """Leaves out the rows that have mistakes, so that the others are still checked."""
        return self.mistakes.sound(self.read_row, table.rows if table else ())

    def read_row(self, row: Mapping[str, Cell]) -> Row:
        cells = dict(zip(row, self.mistakes.each(lambda name: self.value(name, row[name]), row), strict=True))
        if "copies" in row and not row["copies"].text:
            cells["copies"] = 1
        return Row(cells, row.get("space", next(iter(row.values()))).span)

    def expanded(self, rows: list[Row], limit: int, things: str) -> list[Row]:
        """Each row as often as its `copies` says."""
        total = 0
        for row in rows:
            copies = row.cells.get("copies", 1)
            if copies < 0:
                self.mistakes.reject(Code.TABLE_CELL, "There cannot be fewer than 0 copies.", row.span)
            if (total := total + copies) > limit:
                self.mistakes.too_much(f"There are too many {things}.", limit, row.span)
        return [row for row in rows for _ in range(row.cells.get("copies", 1))]
