"""Lines up the bars of the tables in a rule file."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from wcwidth import width

from rulekit.editor.positions import EditorText, TextEdit
from rulekit.sheets.cells import split_row
from rulekit.syntax.tree import Node


def aligned_tables(declarations: Iterable[Node], text: EditorText) -> Iterator[TextEdit]:
    """An edit for each row that changes. Cells and comments stay as they are written."""
    for table in (node for found in declarations for node in found.walk() if node.kind == "rows"):
        # A row's span begins at the end of the line above it.
        places = [(text.tidied.rindex("\n", 0, row.span.end) + 1, row.span.end) for row in table]
        lines = [text.raw_text(*place) for place in places]
        parts = [[part.strip() for part in line.split("|")[1:]] for line in lines]
        rows = [written[: len(split_row(row.span))] for written, row in zip(parts, table, strict=True)]
        widths = [max(map(width, column)) for column in zip_longest(*rows, fillvalue="")]
        indent = lines[0].partition("|")[0] or "  "
        for place, line, written, cells in zip(places, lines, parts, rows, strict=True):
            padded = (f" {cell}{' ' * (widths[n] - width(cell))} |" for n, cell in enumerate(cells))
            comment = "".join(f"  {rest}" for rest in written[len(cells) :] if rest)
            if (aligned := f"{indent}|{''.join(padded)}{comment}") != line:
                yield TextEdit(text.range(*place), aligned)
