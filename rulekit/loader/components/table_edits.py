"""Applies `add to`, `change` and `remove from` to the rows of a table."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import combinations, count
from typing import Any

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.errors import LoadError
from rulekit.loader.components.cells import filled_in
from rulekit.loader.components.rows import Row, TypedTable
from rulekit.loader.const_eval import Unsettled, settle
from rulekit.loader.library import THEN, as_base
from rulekit.loader.scope import Binding, Scope
from rulekit.loader.typecheck.expressions import ExpressionChecker
from rulekit.loader.variants.conflicts import Changes, report_conflict
from rulekit.loader.variants.declarations import Edit
from rulekit.loader.variants.layers import Layer
from rulekit.model.types import TEXT, YESNO, empty_value
from rulekit.syntax.mistakes import Rejected

# Rows times edits that may be spent on trying other orders, for one table.
_MOST_TRIED = 300_000


def edited(table: TypedTable, rows: list[Row]) -> list[Row]:
    """The rows after every edit of the table's declaration."""
    editor = _Editor(table, rows)
    work = 0
    for edit in table.declaration.edits:
        parts = sum(1 for _ in edit.node[1].walk()) if edit.node.kind == "remove_rows" else 1
        table.mistakes.spend(steps := len(editor.rows) * parts, edit.node.span)
        work += steps + (len(edit.table.rows) if edit.table else 0)
        editor.apply(edit)
    for (_, column), changers in editor.changes.latest.items():
        thing = f"`{column}` in the same row of `{table.declaration.name}`"
        report_conflict(table.mistakes, thing, changers)
    result = list(editor.rows.values())
    if not table.mistakes.found:
        _doubt_the_order(table, rows, result, tries=max(1, _MOST_TRIED // (work + 1)))
    return result


def _doubt_the_order(table: TypedTable, rows: list[Row], result: list[Row], tries: int) -> None:
    """Tries each two variants that know nothing of each other the other way round."""
    edits = table.declaration.edits
    firsts = {edit.layer: edit for edit in reversed(edits)}
    pairs = [(a, b) for a, b in combinations(reversed(firsts), 2) if b.is_beside(a)]
    pairs.sort(key=lambda pair: edits.index(firsts[pair[1]]) - edits.index(firsts[pair[0]]))
    for early, late in pairs[:tries]:
        combining = [layer for layer in firsts[late].top.lineage() if {early, late} <= layer.ancestors]
        if any(layer.is_in_order for layer in combining):
            continue
        end = max(index for index, edit in enumerate(edits) if edit.layer is late)
        # The earlier variant, and all that build on it, wait until the later one is done.
        order = [e for e in edits[: end + 1] if e.layer is not early and early not in e.layer.ancestors]
        order += [edit for edit in edits if edit not in order]
        other = _Editor(table, rows)
        with table.mistakes.unreported(), suppress(Rejected, LoadError):
            for edit in order:
                other.apply(edit)
        if _contents(table, other.rows.values()) != _contents(table, result):
            name, one, two = table.declaration.name, early.file.name, late.file.name
            title = f"The order of {one} and {two} matters: the other way round, `{name}` is different."
            hint, upgrade = _saying_then(combining[0])
            related = (("The earlier edit is", firsts[early].node.span),)
            found = Diagnostic(
                Code.ORDER_MATTERS, title, firsts[late].node.span, hint, related, upgrade=upgrade
            )
            table.use.remarks.append(found)
            return


def _saying_then(combining: Layer) -> tuple[str, tuple[Fix, ...]]:
    hint = "Name them in the order that you mean, with `then` between, as in: "
    if not combining.joiners:
        return hint + THEN.join(base.id for base in combining.bases), ()
    fixes = tuple(Fix(joiner, " then ") for joiner in combining.joiners)
    return hint + "of " + " then ".join(as_base(base.id) for base in combining.bases), fixes


def _contents(table: TypedTable, rows: Iterable[Row]) -> Counter[tuple[Any, ...]]:
    """How often each row is there, in whatever order."""
    columns = {name: column for name, column in table.columns.items() if name != "copies"}
    found: Counter[tuple[Any, ...]] = Counter()
    for row in rows:
        found[tuple(filled_in(row.cells, columns).values())] += row.cells.get("copies", 1)
    return +found


class _Editor:
    """Rows keep their serial numbers, by which two changes of one cell are found."""

    def __init__(self, table: TypedTable, rows: list[Row]) -> None:
        self.table = table
        self.mistakes = table.mistakes
        self.serials = count()
        self.rows = {next(self.serials): row for row in rows}
        self.changes: Changes[tuple[int, str]] = Changes()

    def apply(self, edit: Edit) -> None:
        {"add_rows": self.add, "change": self.change, "remove_rows": self.remove}[edit.node.kind](edit)

    def add(self, edit: Edit) -> None:
        for row in self.table.read(edit.table):
            self.rows[next(self.serials)] = row

    def change(self, edit: Edit) -> None:
        assert edit.table
        on_track = self.table.declaration.node.kind in ("track", "path")
        by = "space" if on_track else next(iter(edit.table.headings))
        blank = 1 if by == "copies" else empty_value(self.table.columns[by].type)
        matching: dict[object, list[int]] = defaultdict(list)
        for serial, row in self.rows.items():
            matching[_comparable(row.cells.get(by, blank))].append(serial)
        changed: dict[object, Row] = {}
        for change, written in self.mistakes.sound(
            lambda row: (self.table.read_row(row), row), edit.table.rows
        ):
            key = _comparable(change.cells[by])
            if (earlier := changed.setdefault(key, change)) is not change:
                title = f"Two rows of this change have `{written[by].text}` under `{by}`."
                hint = f"`{by}` says which rows to change, so each value can stand there once."
                self.mistakes.add(
                    Code.DECLARED_TWICE, title, change.span, hint, [("The first is", earlier.span)]
                )
            if not matching[key] and on_track:
                matching[key].append(serial := next(self.serials))
                self.rows[serial] = change
            if not matching[key] and not self.mistakes.has(Code.TABLE_SHAPE):
                title = f"No row of `{self.table.declaration.name}` has `{written[by].text}` under `{by}`."
                hint = "The first column says which rows to change. For a new row, use `add to`."
                self.mistakes.add(Code.TABLE_CELL, title, change.span, hint)
            for serial in matching[key]:
                self.rows[serial] = Row(self.rows[serial].cells | change.cells, change.span)
                for column in written:
                    if column != by:
                        self.changes.note((serial, column), edit.layer, written[column].span)

    def remove(self, edit: Edit) -> None:
        if edit.node.name.startswith("clear") and self.table.declaration.node.kind not in ("track", "path"):
            title = "Only a track's spaces can be cleared."
            self.mistakes.reject(
                Code.MISPLACED, title, edit.node.span, "For whole rows, write `remove from`."
            )
        usable = [column for column in self.table.columns.values() if column.type != TEXT]
        scope = Scope(
            "row", {column.name: Binding(index, column.type) for index, column in enumerate(usable)}
        )
        condition = ExpressionChecker(self.table.names).typed(edit.node[1], scope, YESNO)
        blanks = {
            column.name: 1 if column.name == "copies" else empty_value(column.type) for column in usable
        }

        def removed(row: Row) -> bool:
            cells = (row.cells.get(name, blank) for name, blank in blanks.items())
            return bool(settle(condition, dict(enumerate(cells)), self.table.names.parts))

        try:
            self.rows = {serial: row for serial, row in self.rows.items() if not removed(row)}
        except Unsettled:
            title = "This may use only the table's columns, settings and plain values."
            self.mistakes.reject(Code.BAD_VALUE, title, edit.node[1].span)


def _comparable(value: Any) -> object:
    return value.lower() if isinstance(value, str) else value
