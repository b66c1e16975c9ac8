"""Finds what a variant has written into a table, and no rule acts on."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.loader.components.cells import whole_number
from rulekit.loader.components.column_use import ColumnKey
from rulekit.loader.const_eval import written_out
from rulekit.loader.lint.guards import may_pass
from rulekit.loader.variants.declarations import TABLES, Declaration
from rulekit.loader.variants.merge import Merged
from rulekit.model import logic
from rulekit.model.components import Column, Components
from rulekit.model.game import Game
from rulekit.model.logic import Expr, expressions_in
from rulekit.model.types import CARD, NUMBER, SPACE, TEXT, Type, kind_type
from rulekit.sheets.tables import Table

# A column that more rules read gets the benefit of the doubt.
_MOST_READERS = 50

# A rule's name, its guard, and the slot whose column it reads. Without a guard it may act on any row.
_Reader = tuple[str, Expr | None, int]


def find_idle_cells(game: Game, merged: Merged) -> Iterator[Diagnostic]:
    read = merged.use.checked_reads
    readers = None
    for declaration in merged.all(*TABLES):
        original, added = _by_origin(declaration)
        holder, columns = _columns_of(game.parts, declaration)
        for name, column in columns.items() if added else ():
            tables = [table for table in added if name in table.headings]
            is_new = bool(tables) and not any(name in table.headings for table in original)
            if (holder, name) not in read:
                is_shown = column.type == TEXT or _has_a_look(game.parts, declaration.name, name)
                if is_new and not is_shown and (original or name not in game.parts.kinds):
                    used = [other for other in columns if (holder, other) in read]
                    yield _unread_column(game.parts, declaration.name, tables[0], name, used)
            elif tables and column.type == NUMBER:
                readers = _readers(game) if readers is None else readers
                yield from _idle_numbers(name, original, tables, readers.get((holder, name), set()))


def _by_origin(declaration: Declaration) -> tuple[list[Table], list[Table]]:
    """The tables of the file that first declared it, and those of variants that are still in force."""
    first = declaration
    while first.replaced:
        first = first.replaced
    edits = (edit.table for edit in first.edits if edit.layer is first.layer)
    original = [table for table in (first.table, *edits) if table]
    return original, [table for table in declaration.tables() if not any(table is own for own in original)]


def _columns_of(parts: Components, declaration: Declaration) -> tuple[Type, Mapping[str, Column]]:
    name = declaration.name
    if declaration.node.kind == "cards":
        return CARD, parts.card_sets[name].columns
    if declaration.node.kind in ("track", "path"):
        return SPACE, parts.tracks[name].columns
    return kind_type(name), parts.kinds[name].columns if name in parts.kinds else {}


def _has_a_look(parts: Components, table: str, column: str) -> bool:
    """A look under the bare name may be meant for something else that is called so."""
    held = {thing.name for things in (parts.piles, parts.pawns, parts.variables) for thing in things}
    others = {*parts.tokens, *parts.dice, *parts.tracks, *parts.kinds, *held}
    return f"{table}.{column}" in parts.looks or (column in parts.looks and column not in others)


def _unread_column(parts: Components, table: str, written: Table, name: str, used: list[str]) -> Diagnostic:
    """People copy a heading from what the rulebook prints, which is a column's label."""
    stems = {word.removesuffix("s") for word in name.split("_")}

    def is_labelled_so(column: str) -> bool:
        words = re.findall(r"\w+", parts.look(column, table).label.lower())
        return stems <= {word.removesuffix("s") for word in words}

    place = written.headings[name].span
    free = (column for column in used if column not in written.headings)
    fixes = tuple(Fix(place, column) for column in free if is_labelled_so(column))[:1]
    meant = "".join(f"Did you mean `{fix.text}`? " for fix in fixes)
    listed = f"The rules read: {', '.join(used)}.\n" if used else ""
    hint = f"{meant}{listed}If it is only a remark, head it `{name}: text`."
    return Diagnostic(Code.IDLE_CELLS, f"No rule reads the column `{name}`.", place, hint, fixes=fixes)


def _readers(game: Game) -> dict[ColumnKey, set[_Reader]]:
    readers: dict[ColumnKey, set[_Reader]] = defaultdict(set)
    called: set[int] = set()
    for rule, reaction in game.reactions():
        guard = reaction.guard and written_out(reaction.guard, game.defines)
        slots = len(game.events[reaction.event].slots)
        for part in game.with_defines(
            [*expressions_in(reaction.body), *(guard.walk() if guard else ())], called
        ):
            if isinstance(part, logic.ColumnOf):
                row = part.row
                slot = row.number if isinstance(row, logic.LocalName) and row.number < slots else None
                readers[row.type, part.column].add(
                    (rule.name, None, 0) if slot is None else (rule.name, guard, slot)
                )
    return readers


def _idle_numbers(
    column: str, original: list[Table], added: list[Table], readers: Collection[_Reader]
) -> Iterator[Diagnostic]:
    if not 0 < len(readers) <= _MOST_READERS:
        return
    own = (row[column].text for table in original for row in table.rows if column in row)
    seen = {None, 0, *map(whole_number, own)}
    for cell in (row[column] for table in added for row in table.rows):
        if (number := whole_number(cell.text)) in seen:
            continue
        seen.add(number)
        if not any(may_pass(guard, {(slot, column): number}) for _, guard, slot in readers):
            rules = ", ".join(sorted({f"`{rule}`" for rule, _, _ in readers}))
            hint = f"It does not meet the condition of {rules}. Add a rule that says what it does."
            yield Diagnostic(Code.IDLE_CELLS, f"No rule acts on {number} under `{column}`.", cell.span, hint)
