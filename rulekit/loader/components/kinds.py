"""Builds kinds and dice. A die whose faces are not plain numbers is a kind of its own."""

from collections.abc import Iterator

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.loader.components.cells import filled_in, read_value, value_name, whole_number
from rulekit.loader.components.faces import refuse_mixed_faces, refuse_taken_names
from rulekit.loader.components.rows import Row, TypedTable
from rulekit.loader.components.table_edits import edited
from rulekit.loader.scope import Names
from rulekit.loader.variants.declarations import Declaration
from rulekit.model.components import Die, Kind
from rulekit.model.types import NAMED_TYPES, NUMBER, TEXT, kind_type, list_of
from rulekit.syntax.tree import Node

_STEPS_PER_VALUE = 20
_RESERVED = {*NAMED_TYPES, "text", "box", "game", "none", "list"}


def name_kind(names: Names, declaration: Declaration) -> None:
    """Makes a kind's values known. Its other columns wait until every kind and space has a name."""
    name, span = declaration.name, declaration.node[0].span
    if name in _RESERVED:
        names.mistakes.reject(
            Code.DECLARED_TWICE, f"`{name}` is a built-in type.", span, "Choose another name."
        )
    if declaration.table and declaration.node.kind == "kind" and "name" not in declaration.table.headings:
        names.mistakes.reject(
            Code.TABLE_SHAPE, "A kind's table needs a column `name`.", declaration.table.span
        )
    rows = _listed(names, declaration.node[1]) if declaration.table is None else []
    for table in [declaration.table, *(e.table for e in declaration.edits if e.node.kind == "add_rows")]:
        for cells in table.rows if table else ():
            cell = cells.get("name") or next(iter(cells.values()))
            rows.append(Row({"name": cell.text if "name" in cells else f"face {len(rows) + 1}"}, cell.span))
    if len(rows) > limits.KIND_VALUES:
        names.mistakes.too_much("This has too many values.", limits.KIND_VALUES, span)
    refuse_taken_names(names, declaration, rows)
    values: dict[str, int] = {}
    spelt: list[str] = []
    for row in rows:
        word = value_name(row.cells["name"])
        if not word or (word in values and declaration.node.kind == "kind"):
            names.mistakes.reject(
                Code.DECLARED_TWICE, "Each value of a kind needs a name of its own.", row.span
            )
        if word not in values:
            values[word] = len(values)
            spelt.append(row.cells["name"])
            if whole_number(word) is None and (
                declaration.table is None or "name" in declaration.table.headings
            ):
                names.declare_constant(word, kind_type(name), values[word], row.span)
    names.kind_values[name] = values
    names.parts.kinds[name] = Kind(name, tuple(spelt), {}, tuple({} for _ in spelt), declaration.node.span)
    if declaration.node.kind == "kind":
        names.declare_constant(name, list_of(kind_type(name)), tuple(values.values()), span)


def _listed(names: Names, values: Node) -> list[Row]:
    rows: list[Row] = []
    for item in values:
        if item.kind != "value_range":
            rows.append(Row({"name": item.text}, item.span))
            continue
        low, high = (read_value(names, NUMBER, "".join(end.text.split()), end.span) for end in item)
        if high < low:
            names.mistakes.reject(
                Code.BAD_VALUE, "A range goes from the lower number to the higher.", item.span
            )
        if len(rows) + high - low >= limits.KIND_VALUES:
            names.mistakes.too_much("This has too many values.", limits.KIND_VALUES, item.span)
        names.mistakes.spend(_STEPS_PER_VALUE * (high - low), item.span)
        rows += [Row({"name": str(number)}, item.span) for number in range(low, high + 1)]
    return rows


def fill_kind(names: Names, declaration: Declaration) -> list[int]:
    """Reads a kind's columns, and returns its values, each as often as its `copies` says."""
    kind, values = names.parts.kinds[declaration.name], names.kind_values[declaration.name]
    for edit in declaration.edits:
        if edit.node.kind == "remove_rows" and declaration.node.kind == "kind":
            hint = "Use `replace kind`, or remove the cards that have those values."
            names.mistakes.reject(
                Code.MISPLACED, "Values cannot be removed from a kind.", edit.node.span, hint
            )
    table = TypedTable(names, declaration, fixed={"name": TEXT, "copies": NUMBER}, known={})
    rows = table.read(declaration.table) if declaration.table else _listed(names, declaration.node[1])
    rows = [Row({"name": f"face {index + 1}"} | row.cells, row.span) for index, row in enumerate(rows)]
    columns = {name: column for name, column in table.columns.items() if name not in ("name", "copies")}
    cells = [filled_in({}, columns) for _ in values]
    faces = []
    unnamed = iter(range(len(rows), len(values)))
    for row in table.expanded(
        [_named(row, unnamed, kind) for row in edited(table, rows)], limits.CARDS, "faces"
    ):
        if value_name(row.cells["name"]) not in values:
            names.mistakes.reject(Code.TABLE_CELL, "A `change` cannot rename a value.", row.span)
        faces.append(values[value_name(row.cells["name"])])
        cells[faces[-1]] = filled_in(row.cells, columns)
    numbers = _numbers(kind, counting_on=declaration.node.kind == "kind")
    numbered = tuple({"number": number} | own for number, own in zip(numbers, cells, strict=True))
    names.parts.kinds[kind.name] = evolve(kind, columns=columns, rows=numbered)
    return faces


def _numbers(kind: Kind, *, counting_on: bool) -> Iterator[int]:
    """A value that is not written as a number follows the one before it, or on a die is 0."""
    number = 0
    for value in kind.values:
        written = whole_number(value)
        yield (number := written if written is not None else number + 1 if counting_on else 0)


def _named(row: Row, unnamed: Iterator[int], kind: Kind) -> Row:
    return row if "name" in row.cells else Row(row.cells | {"name": kind.values[next(unnamed, 0)]}, row.span)


def is_own_kind(names: Names, die: Declaration) -> bool:
    """Faces that are neither all numbers nor values of a declared kind declare themselves."""
    if die.table:
        return True
    words = [item.name for item in die.node[1] if item.kind == "NAME"]
    return bool(words) and not any(word in values for word in words for values in names.kind_values.values())


def build_die(names: Names, declaration: Declaration) -> None:
    name, span = declaration.name, declaration.node.span
    if declaration.edits and not declaration.table:
        hint = f"Write all its faces anew, as in: replace die {name}: 1 to 8"
        names.mistakes.reject(
            Code.MISPLACED, f"`{name}` has no table to edit.", declaration.edits[0].node.span, hint
        )
    if name in names.kind_values and names.parts.kinds[name].span == span:
        of, faces = kind_type(name), fill_kind(names, declaration)
    else:
        rows = _listed(names, declaration.node[1])
        words = {value_name(row.cells["name"]) for row in rows if whole_number(row.cells["name"]) is None}
        of = next(
            (kind_type(kind) for kind, values in names.kind_values.items() if words & values.keys()), NUMBER
        )
        if of.is_kind:
            refuse_mixed_faces(names, declaration, of.name, rows)
        faces = names.mistakes.each(lambda row: read_value(names, of, row.cells["name"], row.span), rows)
    if (not faces or None in faces) and not names.mistakes.has(Code.TABLE_CELL, Code.TABLE_SHAPE):
        names.mistakes.reject(Code.BAD_VALUE, "A die needs faces, and each must have a value.", span)
    names.parts.dice[name] = Die(name, of, tuple(faces), span)
