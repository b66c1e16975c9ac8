"""Knows which columns the rules read, before the rules can be checked.

Tables are built first, so a column is taken as read if a rule has its name after a dot. That may be
another thing of the same name. Where the guess made a difference and proves wrong, the game is loaded again.
"""

from collections.abc import Collection, Iterable

from rulekit.base.diagnostics import Diagnostic
from rulekit.loader.variants.declarations import Declaration
from rulekit.model.types import CARD, SPACE, Type, kind_type
from rulekit.sheets.cells import name_of, split_row
from rulekit.syntax.tree import Node

ColumnKey = tuple[Type, str]


class ColumnUse:
    """`unread` columns are known not to be read. `clashing` ones are text, as their tables disagree.

    A literal load leaves out no row that the rule files name, and takes no other column for `copies`.
    """

    def __init__(
        self, unread: Collection[ColumnKey] = (), clashing: Collection[str] = (), *, is_literal: bool = False
    ) -> None:
        self.clashing = clashing
        self.is_literal = is_literal
        self.has_interpreted = False
        self.mentioned: set[str] = set()
        # In a literal load, every word of the rule files.
        self.needed: set[str] = set()
        self.checked_reads: set[ColumnKey] = set()
        # Notes on how the tables were built, and doubts.
        self.remarks: list[Diagnostic] = []
        self._unread = unread
        self._certain: set[str] = set()
        self._guessed: set[ColumnKey] = set()
        self._clashes: set[ColumnKey] = set()

    def note_mentions(self, items: Iterable[Node]) -> None:
        pending = list(items)
        if self.is_literal:
            self.needed.update(word for node in pending for word in name_of(node.text).split("_"))
        while pending:
            node = pending.pop()
            pending += node.children
            if node.kind == "attribute":
                self.mentioned.add(node[1].name)
            elif node.kind == "cell":
                self._certain.add(node[0].name)
            elif node.kind == "remove_rows":
                self._certain.update(part.name for part in node[1].walk() if part.kind == "NAME")
            elif node.kind == "change" and node[1].kind == "rows":
                self._certain.update(name_of(cell.text) for cell in split_row(node[1][0].span)[:1])
        self.mentioned |= self._certain

    def is_read(self, table: Declaration, column: str) -> bool:
        """Ask only where the answer makes a difference."""
        key = (_holder(table), column)
        if column in self._certain:
            return True
        if column not in self.mentioned or key in self._unread:
            return False
        self._guessed.add(key)
        return True

    def note_clash(self, table: Declaration, column: str) -> None:
        if column not in self._certain:
            self._clashes.add((_holder(table), column))

    def corrected(self) -> "ColumnUse | None":
        """What a second load should go by, if that differs."""
        unread = self._guessed.difference(self.checked_reads)
        clashing = {name for _, name in self._clashes.difference(self.checked_reads)}
        return ColumnUse(unread, clashing) if unread or clashing else None


def _holder(table: Declaration) -> Type:
    return {"cards": CARD, "track": SPACE, "path": SPACE}.get(table.node.kind) or kind_type(table.name)
