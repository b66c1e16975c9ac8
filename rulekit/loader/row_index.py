"""Finds cards, spaces or a kind's values by their cells, so that a large game loads in linear time."""

from collections import defaultdict
from collections.abc import Mapping

from rulekit.model.components import Components
from rulekit.model.types import Type


class RowIndex:
    def __init__(self, parts: Components, of: Type) -> None:
        self.rows = parts.rows_of(of)
        self.in_order = list(self.rows)
        self._by_cell: dict[str, dict[object, list[int]]] = {}
        self._extremes: dict[str, list[int]] = {}

    def grouped(self, column: str) -> Mapping[object, list[int]]:
        """The rows for each value that the column holds."""
        if column not in self._by_cell:
            groups = defaultdict(list)
            for row, cells in self.rows.items():
                groups[cells[column]].append(row)
            self._by_cell[column] = dict(groups)
        return self._by_cell[column]

    def extremes(self, column: str) -> list[int]:
        """A row with the column's highest value, and one with its lowest."""
        if column not in self._extremes:
            groups = self.grouped(column)
            cells = sorted(cell for cell in groups if isinstance(cell, int))
            self._extremes[column] = [groups[cell][0] for cell in cells[-1:] + cells[:1]]
        return self._extremes[column]
