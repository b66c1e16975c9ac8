"""What stands above a sheet's header and beside its columns, and whether the header is one."""

import re
from collections.abc import Iterator

from attrs import evolve

from rulekit.base.diagnostics import Code, Diagnostic
from rulekit.sheets.cells import (
    Cell,
    is_blank,
    looks_numeric,
)
from rulekit.sheets.doubts import RowChoices, added_to_block, doubt
from rulekit.sheets.headings import (
    COPIES_NAME,
    Expected,
    Heading,
    evidence,
)
from rulekit.sheets.stray_rows import HAS_TOTAL
from rulekit.syntax.tree import Node

_LIST_HEADING = re.compile(
    r"(\w+_)?(word|question|answer|prompt|clue|term|phrase|topic|category|item|role|task|wort|frage|begriff)s?"
)


def missing_header(
    header: list[Cell], body: list[list[Cell]], headings: dict[int, Heading], expected: Expected, source: Node
) -> Iterator[Diagnostic]:
    """In a table of words alone, nothing but its words sets the header apart."""
    tops, rows = [cell.text for cell in header], [[cell.text for cell in line] for line in body]
    if evidence(tops, expected) or any(looks_numeric(cell) for row in rows for cell in row):
        return
    if any(h.name in expected.keys or _LIST_HEADING.fullmatch(h.name) for h in headings.values()):
        return
    recurs = any(cell and cell == top for row in rows for cell, top in zip(row, tops, strict=False))
    if recurs or len(headings) == 1 or any(len(top.split()) > 3 for top in tops):
        first = next(iter(headings.values()))
        line = f"{first.side} {first.name}".strip()
        hint = f"If the header is missing, add one. If this is it, write `{line}` in a block after `from`."
        title = "This row may be the header, or the table's first row."
        yield doubt(title, first.span, hint, added_to_block(source, [line]))


def rows_above(
    above: list[list[Cell]],
    header: list[Cell],
    body: list[list[Cell]],
    expected: Expected,
    choices: RowChoices,
) -> Iterator[Diagnostic]:
    """A title needs no mention. A row like those of the table may have been sorted above its header."""

    def numbers_in(line: list[Cell]) -> tuple[int, ...]:
        return tuple(index for index, cell in enumerate(line) if looks_numeric(cell.text))

    least = max(1, sum(bool(cell.text) for cell in header) // 2)
    wide = [line for line in above if sum(bool(c.text) for c in line) > least and not is_blank(line)]
    if not (wide := [line for line in wide if choices.of(line) != "skip"]):
        return
    shapes, is_sure = set(map(numbers_in, body)), evidence([cell.text for cell in header], expected)
    figured = (line for line in wide if numbers_in(line) and sum(bool(cell.text) for cell in line) > 2)
    title = f"Line {header[0].span.line} is read as the header"
    if alike := [line for line in figured if numbers_in(line) in shapes or not is_sure]:
        hint = (
            f'Move it below the header, or write `skip "{choices.label(alike[0])}"` in a block after `from`.'
        )
        found = choices.doubt(f"{title}, but this row may belong to the table.", alike, word="skip")
        yield evolve(found, hint=hint)
    else:
        place = next(cell.span for cell in wide[0] if cell.text)
        hint = "If this row belongs to the table, put a header above it, with a column `name`."
        yield Diagnostic(Code.TABLE_READING, f"{title}, and all above it is left out.", place, hint)


def clear_margins(
    header: list[Cell], body: list[list[Cell]], headings: dict[int, Heading], expected: Expected
) -> Iterator[Diagnostic]:
    """Empties the cells that are under no heading, or in a table of sums beside this one."""
    cells = (
        cell for line in body for cell, top in zip(line, header, strict=False) if cell.text and not top.text
    )
    if first := next(cells, None):
        hint = "If they matter, give their column a heading."
        yield Diagnostic(
            Code.TABLE_READING, "Cells under no heading are left out, such as this one.", first.span, hint
        )
    if beside := _sums_beside(body, headings, expected):
        title = "This column and those after it are left out, as sums beside the table."
        hint = "If they are part of it, take out the empty column before them."
        yield Diagnostic(Code.TABLE_READING, title, headings[beside[0]].span, hint)
        for index in beside:
            del headings[index]
    for line in body:
        line[: len(header)] = [
            cell if index in headings else Cell("", cell.span)
            for index, cell in enumerate(line[: len(header)])
        ]


def _sums_beside(body: list[list[Cell]], headings: dict[int, Heading], expected: Expected) -> list[int]:
    """They stand after an empty column, and count something in rows of their own."""
    gap = next((index for index in headings if index > min(headings) and index - 1 not in headings), None)
    beside = [index for index in headings if gap and index >= gap]
    names = [headings[index].name for index in beside]
    if not any(COPIES_NAME.fullmatch(name) or HAS_TOTAL.search(name) for name in names):
        return []
    if any(name in (*expected.keys, *expected.read, *expected.known) for name in names):
        return []
    rows = {i: {at for at, line in enumerate(body) if i < len(line) and line[i].text} for i in headings}
    theirs, own = (set().union(*(rows[i] for i in rows if (i in beside) is side)) for side in (True, False))
    if len(beside) == 1:
        is_apart = len(theirs) == 1 < len(own) and bool(HAS_TOTAL.search(names[0]))
    else:
        has_labels = not any(looks_numeric(body[at][beside[0]].text) for at in rows[beside[0]])
        is_apart = has_labels and theirs != own and rows[beside[0]] == rows[beside[1]]
    return beside if is_apart else []
