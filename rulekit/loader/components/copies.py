"""Finds the column that says how many there are of each card, where it is not called `copies`."""

import re
from collections.abc import Iterator

from attrs import evolve

from rulekit import limits
from rulekit.diagnostics import Code, Diagnostic, closest
from rulekit.loader.components.cells import whole_number
from rulekit.loader.components.column_use import ColumnUse
from rulekit.loader.variants.declarations import Declaration, Edit
from rulekit.sheets.cells import Cell, name_of
from rulekit.sheets.headings import COPIES_NAME, COUNT_WORDS, Heading
from rulekit.sheets.tables import Table

_SERIALS = {"number", "no", "nr", "nummer", "#"}
_DOUBTFUL = {
    *("num", "n", "nb", "x", "q", "ct", "cnt", "amt", "amount", "total", "copy", "cards", "deck", "in_deck"),
    *("freq", "frequency", "times", "repeat", "repeats", "multiplier", "instances", "occurrences", "pcs"),
    *("pieces", "print", "prints", "supply", "zahl", "häufigkeit", "nombre", "numero", "número", "liczba"),
    *_SERIALS,
}
_TIMES = re.compile(r"^[x×] ?(?=\d+$)|(?<=\d) ?[x×]$", re.IGNORECASE)


def find_copies(declaration: Declaration, use: ColumnUse) -> None:
    """Renames that column in each of the declaration's tables, or warns of the doubt."""
    every = [*declaration.tables(), *declaration.replaced_tables()]
    # A column that stands beside `copies` somewhere is something else.
    others = {name for table in every if "copies" in table.headings for name in table.headings}

    def rename_in(owner: Declaration, remarks: list[Diagnostic]) -> None:
        holders: list[Declaration | Edit] = [owner, *owner.edits]
        for holder in holders:
            if holder.table and "copies" not in holder.table.headings:
                holder.table = _with_copies(holder.table, declaration, others, use, remarks)

    rename_in(declaration, use.remarks)
    earlier = declaration
    while earlier.replaced:
        rename_in(earlier := earlier.replaced, [])


def _with_copies(
    table: Table, declaration: Declaration, others: set[str], use: ColumnUse, remarks: list[Diagnostic]
) -> Table:
    things = "cards" if declaration.node.kind == "cards" else "faces"
    candidates = [
        heading
        for name, heading in table.headings.items()
        if name not in others
        and (not heading.type_name or heading.type_name.name == "number")
        and (COPIES_NAME.fullmatch(name) or _is_doubtful(heading, table))
        and any(row[name].text for row in table.rows)
        and not use.is_read(declaration, name)
    ]
    usual = [heading for heading in candidates if COPIES_NAME.fullmatch(heading.name)]
    if not usual:
        remarks += [
            _doubt(heading, "may be the copies, but each row is read as one") for heading in candidates[:1]
        ]
        remarks += _on_its_side(table)
        return table
    heading, name = usual[0], usual[0].name
    cells = [Cell(_TIMES.sub("", row[name].text), row[name].span) for row in table.rows]
    counts = [whole_number(cell.text) if cell.text else 1 for cell in cells]
    if bad := next((cell for cell, n in zip(cells, counts, strict=True) if n is None or n < 0), None):
        doubt = _doubt(heading, f"is not read as the copies, because `{bad.text}` is no count")
        remarks.append(evolve(doubt, span=bad.span))
        return table
    if (total := sum(filter(None, counts))) > limits.CARDS:
        remarks.append(_doubt(heading, f"is not read as the copies, which would be {total:,} {things}"))
        return table
    if use.is_literal:
        remarks.append(_doubt(heading, "is not read as the copies, as the rule files need that column"))
        return table
    use.has_interpreted = True
    blank = " An empty cell counts as 1." * any(not cell.text for cell in cells)
    title = f"`{_written(heading)}` is read as the copies: these rows make {total:,} {things}.{blank}"
    hint = f"If that is right, you can head it `copies`. If not, head it `{name}: text`."
    remarks.append(Diagnostic(Code.TABLE_READING, title, heading.span, hint))
    rivals = (h for h in candidates if h in usual or h.name.rstrip("_0123456789") == name)
    if rival := next(
        (h for h in rivals if any(row[h.name].text != row[name].text for row in table.rows)), None
    ):
        remarks.append(_doubt(rival, f"may be the copies too, but `{_written(heading)}` is taken"))
    renamed = {key: "copies" if key == name else key for key in table.headings}
    return evolve(
        table,
        headings={renamed[key]: evolve(old, name=renamed[key]) for key, old in table.headings.items()},
        rows=tuple(
            {renamed[key]: cell if key == name else old for key, old in row.items()}
            for row, cell in zip(table.rows, cells, strict=True)
        ),
    )


def _written(heading: Heading) -> str:
    return " ".join(heading.span.text.split())


def _is_doubtful(heading: Heading, table: Table) -> bool:
    name = "#" if _written(heading) == "#" else heading.name
    words = set(name.split("_"))
    is_misspelt = len(name) > 3 and closest(name, ("copies", "quantity", "anzahl")) and name[0] in "ckqa"
    if not (name in _DOUBTFUL or words & COUNT_WORDS or is_misspelt):
        return False
    if len(table.headings) == 1 and len(words) > 1:
        # A sheet that was not split into columns.
        return True
    numbers = [whole_number(_TIMES.sub("", text)) for row in table.rows if (text := row[heading.name].text)]
    counts = [number for number in numbers if number is not None and number >= 0]
    is_serial = name in _SERIALS and len(counts) > 4 and sorted(set(counts)) == counts
    return 2 * len(counts) > len(numbers) and set(counts) != {1} and not is_serial


def _doubt(heading: Heading, problem: str) -> Diagnostic:
    hint = f"If it says how many there are of each, head it `copies`. If not, head it `{heading.name}: text`."
    return Diagnostic(Code.DOUBTFUL_TABLE, f"`{_written(heading)}` {problem}.", heading.span, hint)


def _on_its_side(table: Table) -> Iterator[Diagnostic]:
    """A table with a card in each column has its headings down the first one."""
    for first, *rest in (list(row.values()) for row in table.rows if table.is_sheet):
        name = name_of(first.text)
        counts = [whole_number(cell.text) for cell in rest if cell.text]
        if name != "count" and COPIES_NAME.fullmatch(name) and counts and None not in counts:
            title = f"`{first.text}` looks like a heading, but this row is read like any other."
            hint = "Each card needs a row, not a column. Turn the table with Paste Special, Transpose."
            yield Diagnostic(Code.DOUBTFUL_TABLE, title, first.span, hint)
            return
