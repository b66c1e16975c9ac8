"""Gives a table's columns their types and its cells their values, and applies a variant's edits."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from attrs import frozen

from rulekit import limits
from rulekit.diagnostics import Code, closest, suggest
from rulekit.model.components import Column
from rulekit.model.expressions import ExpressionChecker
from rulekit.model.merging import Declaration, Edit
from rulekit.model.names import Local, Names, Scope
from rulekit.model.settling import Unsettled, settle
from rulekit.model.types import NUMBER, SPACE, TEXT, YESNO, Type, empty_value, kind_type, list_of
from rulekit.spans import Span
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tables import Cell, Heading, Table

_YES = {"yes", "y", "x", "true", "ja", "wahr", "✓", "✔", "☑"}
_NO = {"no", "n", "false", "nein", "falsch", "☐"}
_NUMBER = re.compile(r"([-−–+]?) ?([0-9]{1,20})(?:[.,](?:0|00|0{4,}))?")
_TEXT_COLUMNS = {"name", "label", "colour", "color", "symbol", "note", "notes"}


@frozen
class Row:
    cells: dict[str, Any]
    span: Span


def whole_number(text: str) -> int | None:
    match = _NUMBER.fullmatch(text)
    return int(match[2]) * (-1 if match[1] not in "+" else 1) if match else None


def value_name(text: str) -> str:
    """How a name in a cell is written in rules: `Go To Jail` is `go_to_jail`."""
    number = whole_number(text)
    return re.sub(r"\W+", "_", text.lower()).strip("_") if number is None else str(number)


class TypedTable:
    """`fixed` columns have a set type. `known` ones keep a related table's, unless they say another."""

    def __init__(
        self,
        names: Names,
        declaration: Declaration,
        *,
        fixed: Mapping[str, Type],
        known: Mapping[str, Column],
    ) -> None:
        self.names = names
        self.mistakes = names.mistakes
        self.declaration = declaration
        self.counts: dict[str, int] = {}
        self.columns: dict[str, Column] = {}
        current = list(_tables_of(declaration))
        earlier = declaration.replaced
        inherited: list[Table] = []
        while earlier:
            inherited += _tables_of(earlier)
            earlier = earlier.replaced
        every_name = dict.fromkeys(name for table in [*current, *inherited] for name in table.headings)
        for name in every_name:
            holding = [table for table in [*current, *inherited] if name in table.headings]
            self.columns[name] = self._column(name, holding, fixed.get(name), known.get(name))
        self._refuse_misspelt_columns([*known, *fixed], current, inherited)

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
                    if nearest := closest(name, unused):
                        hint = f"Did you mean `{nearest}`? A new column says its type: `{name}: number`."
                        title = f"`{self.declaration.name}` has no column called `{name}`."
                        self.mistakes.reject(Code.UNKNOWN_NAME, title, heading.span, hint)
                established.add(name)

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
                return Column(name, self._type_by_cells(name, cells), side)
        return Column(name, TEXT if name in _TEXT_COLUMNS else NUMBER, side)

    def _age(self, table: Table) -> int:
        return 1 if any(table is own for own in _tables_of(self.declaration)) else 0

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
        words = [value_name(cell.text) for cell in cells]
        kinds = self.names.kind_values
        if name in kinds and (name not in _TEXT_COLUMNS or not cells[0].text.startswith("#")):
            return kind_type(name)
        numbers = sum(whole_number(cell.text) is not None for cell in cells)
        for kind, values in kinds.items():
            if (
                numbers < len(cells)
                and name not in ("name", "label", "symbol")
                and set(words) <= values.keys()
            ):
                return kind_type(kind)
        if name in _TEXT_COLUMNS:
            return TEXT
        answers = sum(cell.text.lower() in _YES | _NO for cell in cells)
        if numbers or answers or re.match(r"[-+]?\d", cells[0].text):
            return YESNO if answers > numbers else NUMBER
        hint = f"Say what the column holds, in its heading: `{name}: space`, `{name}: text`, or a kind."
        title = f"`{cells[0].text[:40]}` is neither a number nor yes or no."
        self.mistakes.reject(Code.TABLE_CELL, title, cells[0].span, hint)

    def value(self, column: str, cell: Cell) -> Any:
        of = self.columns[column].type
        if not cell.text:
            return empty_value(of)
        if of.item is None:
            return read_value(self.names, of, cell.text, cell.span)
        words = re.findall(r"[^\s,;]+", cell.text)
        if (wanted := self.counts.get(column)) and len(words) != wanted:
            title = f"The column `{column}` takes {wanted} values, and this cell has {len(words)}."
            self.mistakes.reject(Code.TABLE_CELL, title, cell.span)
        return tuple(read_value(self.names, of.item, word, cell.span) for word in words)

    def read(self, table: Table | None) -> list[Row]:
        def read_row(row: dict[str, Cell]) -> Row:
            values = self.mistakes.each(lambda name: self.value(name, row[name]), row)
            cells = dict(zip(row, values, strict=True))
            if "copies" in row and not row["copies"].text:
                cells["copies"] = 1
            return Row(cells, next(iter(row.values())).span)

        return self.mistakes.each(read_row, table.rows if table else ())

    def edited(self, rows: list[Row], missing: Callable[[Row], Row] | None = None) -> list[Row]:
        """The rows after every edit. `missing` makes up a row that a `change` names and does not find."""
        for edit in self.declaration.edits:
            if edit.node.kind == "add_rows":
                rows = [*rows, *self.read(edit.table)]
            elif edit.node.kind == "change":
                rows = self._changed(rows, edit, missing)
            else:
                rows = self._without(rows, edit)
        return rows

    def _changed(self, rows: list[Row], edit: Edit, missing: Callable[[Row], Row] | None) -> list[Row]:
        assert edit.table
        by = "space" if missing and "space" in edit.table.headings else next(iter(edit.table.headings))
        blank = empty_value(self.columns[by].type)
        rows = list(rows)
        found: dict[object, list[int]] = {}
        for index, row in enumerate(rows):
            found.setdefault(_comparable(row.cells.get(by, blank)), []).append(index)
        for change in self.read(edit.table):
            key = _comparable(change.cells[by])
            if key not in found and missing and by == "space":
                found[key] = [len(rows)]
                rows.append(missing(change))
            if key not in found:
                title = f"No row of `{self.declaration.name}` has `{change.span.text}` under `{by}`."
                hint = "The first column says which rows to change. For a new row, use `add to`."
                self.mistakes.reject(Code.TABLE_CELL, title, change.span, hint)
            for index in found[key]:
                rows[index] = Row(rows[index].cells | change.cells, change.span)
        return rows

    def _without(self, rows: list[Row], edit: Edit) -> list[Row]:
        usable = [column for column in self.columns.values() if column.type != TEXT]
        scope = Scope(
            "constant", {column.name: Local(index, column.type) for index, column in enumerate(usable)}
        )
        condition = ExpressionChecker(self.names).typed(edit.node[1], scope, YESNO)

        def removed(row: Row) -> bool:
            cells = (row.cells.get(column.name, empty_value(column.type)) for column in usable)
            return bool(settle(condition, dict(enumerate(cells))))

        try:
            return [row for row in rows if not removed(row)]
        except Unsettled:
            title = "This may use only the table's columns, settings and plain values."
            self.mistakes.reject(Code.BAD_VALUE, title, edit.node[1].span)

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


def read_value(names: Names, of: Type, text: str, span: Span) -> Any:
    """One word of a cell, or of a card written out in an example."""
    mistakes, word, number = names.mistakes, text.lower(), whole_number(text)
    if of == TEXT:
        return text
    if of == YESNO:
        if word not in _YES | _NO and number not in (0, 1):
            mistakes.reject(
                Code.TABLE_CELL, f"`{text[:40]}` is not yes or no.", span, "Write `yes`, `no` or nothing."
            )
        return word in _YES or number == 1
    if of == NUMBER:
        if number is None:
            hint = "Write it without a point or a comma." if re.fullmatch(r"[-+\d.,' ]*\d", text) else ""
            mistakes.reject(Code.TABLE_CELL, f"`{text[:40]}` is not a plain whole number.", span, hint)
        if abs(number) > limits.NUMBER:
            mistakes.too_much("This number is too large.", limits.NUMBER, span)
        return number
    known = names.kind_values[of.name] if of.is_kind else names.space_numbers
    if value_name(text) in known:
        return known[value_name(text)]
    if word == "none":
        return None
    if word in mistakes.excused and number is None:
        raise Rejected
    hint = (
        suggest(word, (name for name in known if of.is_kind or not name.isdigit())) if number is None else ""
    )
    mistakes.reject(Code.TABLE_CELL, f"There is no {of.name} `{text[:40]}`.", span, hint)


def _tables_of(declaration: Declaration) -> Iterable[Table]:
    return filter(None, [declaration.table, *(edit.table for edit in declaration.edits)])


def _comparable(value: Any) -> object:
    return value.lower() if isinstance(value, str) else value


def share_columns(names: Names, shared: dict[str, Column], own: Iterable[Column], span: Span) -> None:
    """All cards have the same columns as far as rules can tell, and so have all spaces."""
    for column in own:
        earlier = shared.setdefault(column.name, column)
        if earlier.type != column.type:
            title = (
                f"The column `{column.name}` holds {column.type} here, and {earlier.type} in another table."
            )
            names.mistakes.reject(Code.WRONG_TYPE, title, span, "Give one of them another name.")


def filled_in(cells: Mapping[str, Any], columns: Mapping[str, Column]) -> dict[str, Any]:
    return {name: cells.get(name, empty_value(column.type)) for name, column in columns.items()}
