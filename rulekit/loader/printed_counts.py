"""What an owner's copy is measured by: the counts of the printed rules, and the tables that are guesses."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from typing import Any

from rulekit.base.diagnostics import Code
from rulekit.loader.const_eval import Unsettled, settle
from rulekit.loader.scope import Binding, Names, Scope
from rulekit.loader.table_export import table_names
from rulekit.loader.typecheck.expressions import ExpressionChecker
from rulekit.loader.variants.declarations import Declaration
from rulekit.loader.variants.merge import Merged
from rulekit.model import logic
from rulekit.model.game import PrintedCount
from rulekit.model.types import TEXT, YESNO
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node


def printed_counts(names: Names, merged: Merged) -> Iterator[PrintedCount]:
    """An inherited one is left out if a variant has done away with what it counts."""
    for found in merged.all("printed"):
        number, label, table, condition = found.node
        with nullcontext() if found.layer is merged.top else names.mistakes.unreported(), suppress(Rejected):
            yield PrintedCount(label.string, table.name, int(number.text), _count(names, table, condition))


def tables_of(names: Names, merged: Merged, remark: Declaration) -> tuple[str, ...]:
    """Those that a `reconstructed` line is `for`, as far as the game still has them."""
    known, named = table_names(names.parts), [name for part in remark.node.children[2:] for name in part]
    for name in named:
        if name.name not in known and remark.layer is merged.top:
            names.mistakes.unknown(f"There is no table called `{name.text}`.", name.span, known)
    return tuple(name.name for name in named if name.name in known)


def _count(names: Names, table: Node, condition: Node) -> int:
    parts = names.parts
    if cards := parts.card_sets.get(table.name):
        columns, rows = cards.columns, [parts.cards[card].cells for card in cards.cards]
    elif track := parts.tracks.get(table.name):
        columns, rows = track.columns, [parts.spaces[space].cells for space in track.spaces]
    elif table.name not in parts.tokens:
        title = f"There are no cards, spaces or tokens called `{table.text}`."
        names.mistakes.unknown(title, table.span, [*parts.card_sets, *parts.tracks, *parts.tokens])
    elif condition:
        names.mistakes.reject(Code.MISPLACED, "Tokens are all alike, so there is no `if`.", condition.span)
    else:
        return parts.tokens[table.name].count
    if not condition:
        return len(rows)
    usable = [column for column in columns.values() if column.type != TEXT]
    scope = Scope("row", {column.name: Binding(index, column.type) for index, column in enumerate(usable)})
    test = ExpressionChecker(names).typed(condition, scope, YESNO)
    names.mistakes.spend(len(rows) * sum(1 for _ in condition.walk()), condition.span)
    try:
        each: Iterator[dict[object, Any]] = (
            {index: row[column.name] for index, column in enumerate(usable)} for row in rows
        )
        return sum(bool(settle(_with_sizes(names, test, cells), cells, parts)) for cells in each)
    except Unsettled:
        title = "This may use only the table's columns, settings, plain values, `size` and `distinct`."
        names.mistakes.reject(Code.BAD_VALUE, title, condition.span)


def _with_sizes(names: Names, expr: logic.Expr, cells: Mapping[object, Any]) -> logic.Expr:
    """With `size` and `distinct` worked out for one row."""
    expr = expr.with_operands(lambda operand: _with_sizes(names, operand, cells))
    if not isinstance(expr, logic.Apply) or expr.function not in (
        logic.Builtin.LENGTH,
        logic.Builtin.DISTINCT,
    ):
        return expr
    items = settle(expr.arguments[0], cells, names.parts)
    value = len(items) if expr.function is logic.Builtin.LENGTH else tuple(dict.fromkeys(items))
    return logic.Literal(expr.type, expr.span, value)
