"""Finds the column that says how many there are of each card, where it is not called `copies`."""

import re

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Diagnostic, closest
from rulekit.loader.components.cells import whole_number
from rulekit.loader.components.column_use import ColumnUse
from rulekit.loader.variants.declarations import Declaration, Edit
from rulekit.sheets.cells import Cell
from rulekit.sheets.doubts import doubt
from rulekit.sheets.headings import COPIES_NAME, COUNT_WORDS, Heading
from rulekit.sheets.tables import Table

_SERIALS = {"number", "num", "no", "nr", "n", "nummer", "numero", "número", "#"}
_DOUBTFUL = {
    *("nb", "x", "q", "ct", "cnt", "amt", "amount", "total", "copy", "cards", "deck", "karten", "cartes"),
    *("freq", "frequency", "times", "repeat", "repeats", "instances", "occurrence", "occurrences", "pcs"),
    *("pieces", "print", "prints", "supply", "zahl", "häufigkeit", "nombre", "liczba"),
    *("multiples", "dupl", "total_cards", "card_amount", "amount_in_game", "base_count", "print_run"),
    *_SERIALS,
}
_TIMES = re.compile(r"^[x×] ?(?=\d+$)|(?<=\d) ?[x×]$", re.IGNORECASE)


def find_copies(declaration: Declaration, use: ColumnUse) -> None:
    """Renames that column in each of the declaration's tables, or names the doubt."""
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
    # Any stated type ends a doubt.
    unsettled = [heading for heading in candidates if not heading.type_name]
    usual = [heading for heading in candidates if COPIES_NAME.fullmatch(heading.name)]
    if not usual:
        remarks += [_doubt(table, heading, "may be the copies, or something else") for heading in unsettled]
        return table
    if use.is_literal:
        return table
    heading, name = usual[0], usual[0].name
    cells = [Cell(_TIMES.sub("", row[name].text), row[name].span) for row in table.rows]
    counts = [whole_number(cell.text) if cell.text else 1 for cell in cells]
    total = sum(filter(None, counts))
    bad = next((cell for cell, n in zip(cells, counts, strict=True) if n is None or n < 0), None)
    if bad or total > limits.CARDS:
        reason = f"`{bad.text}` is no count" if bad else f"that would make {total:,} {things}"
        if heading in unsettled:
            found = _doubt(table, heading, f"looks like the copies, but {reason}")
            remarks.append(evolve(found, span=(bad or heading).span))
        return table
    use.has_interpreted = True
    blank = " An empty cell counts as 1." * any(not cell.text for cell in cells)
    title = f"`{_written(heading)}` is read as the copies: these rows make {total:,} {things}.{blank}"
    hint = f"If that is right, you can head it `copies`. If not, head it `{name}: text`."
    remarks.append(Diagnostic(Code.TABLE_READING, title, heading.span, hint))
    rivals = (h for h in unsettled if h in usual or h.name.rstrip("_0123456789") == name)
    for rival in rivals:
        if any(row[rival.name].text != row[name].text for row in table.rows):
            remarks.append(_doubt(table, rival, f"may be the copies, and so may `{_written(heading)}`"))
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
    words = name.split("_")
    if len(table.headings) == 1 and len(words) > 1 and COUNT_WORDS.intersection(words):
        # A sheet that was not split into columns.
        return True
    is_misspelt = len(name) > 3 and closest(name, ("copies", "quantity", "anzahl")) and name[0] in "ckqa"
    is_misspelt = is_misspelt and name not in ("quality", "copper", "coins", "copse")
    # A `Player count` counts something else.
    has_count = COUNT_WORDS.intersection(words) and not (words[-1] == "count" and words[0].isalpha())
    if not (name in _DOUBTFUL or has_count or is_misspelt):
        return False
    numbers = [whole_number(_TIMES.sub("", text)) for row in table.rows if (text := row[heading.name].text)]
    counts = [number for number in numbers if number is not None and number >= 0]
    if 2 * len(counts) <= len(numbers) or set(counts) == {1}:
        return False
    if name in _SERIALS and len(counts) > 4:
        return counts != sorted(set(counts)) and sorted(counts) != list(range(1, len(counts) + 1))
    if name in ("no", "nr", "#") and counts in ([1, 2], [1, 2, 3], [1, 2, 3, 4]):
        return False
    return not ((name == "x" and "y" in table.headings) or (name == "total" and _is_row_sum(name, table)))


def _is_row_sum(name: str, table: Table) -> bool:
    """Whether in each row it adds up the two or more columns before it."""
    before = list(table.headings)[: list(table.headings).index(name)]
    rows = [[whole_number(row[key].text) or 0 for key in (*before, name)] for row in table.rows]
    return any(all(sum(row[start:-1]) == row[-1] for row in rows) for start in range(len(before) - 1))


def _doubt(table: Table, heading: Heading, problem: str) -> Diagnostic:
    texts = [text for row in table.rows if (text := row[heading.name].text)]
    of = "text" if None in map(whole_number, texts) else "number"
    hint = f"If it says how many there are of each, head it `copies`. If not, head it `{heading.name}: {of}`."
    if table.is_sheet:
        hint += f"\nOr write `{heading.name}: copies` or `{heading.name}: {of}` in a block after `from`."
    return doubt(f"`{_written(heading)}` {problem}.", heading.span, hint, table.stating(heading, of))
