"""A table's header: which row it is, and what its cells say of the columns."""

import re
from collections.abc import Collection, Sequence
from itertools import count

from attrs import evolve, frozen

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.spans import Span
from rulekit.sheets.cells import Cell, looks_numeric, name_of
from rulekit.syntax.mistakes import Mistakes
from rulekit.syntax.parser import parse_heading
from rulekit.syntax.tree import Node

_COUNTS = (
    "copies qty quantity quantities qnty quant count counts duplicates multiplicity how_many "
    "anzahl anz stück stueck stk stückzahl stueckzahl menge exemplare kopien kartenanzahl kartenzahl "
    "quantité quantite qté qte exemplaires cantidad copias cópias quantidade qtd quantità quantita copie "
    "aantal antal antall ilość ilosc počet darab количество 枚数 数量 "
    "dupes kartenmenge nbre sztuk kusů kpl määrä lukumäärä adet кол_во кількість ποσότητα 张数 數量 수량 매수"
)
COUNT_WORDS = frozenset(_COUNTS.split())
# Also as in `Card Count`, `# of copies`, `Qty in deck` and `Number of cards`.
COPIES_NAME = re.compile(
    rf"((cards?|deck|total|print|(num|number|no|nr|nb|n)(_of)?|of)_?)?({'|'.join(sorted(COUNT_WORDS))})"
    r"(_?((in|per|of|der|im)_?)?(the_)?(deck|game|box|cards?|karten|spiel|total))?"
    r"|((num|number|no|nr|nb|amount)_?(of_?)?|of_)cards|copy_count"
    r"|((cards|number|num|no|nr|n|amount|total)_)?(in|per)_(the_)?deck"
)
_USUAL = frozenset(("id", "card", "card_name", "title", "type", "cost", "text", "description", "effect"))
_PLAIN = re.compile(r"[^\W\d]\w*( +\w+)?( *: *(\d+ +)?\w+)?")


@frozen
class Heading:
    """`type_name` is absent where the cells decide; `count` is 0 for a cell with one value."""

    name: str
    span: Span
    side: str = ""
    type_name: Node | None = None
    count: int = 0


@frozen
class Expected:
    """What the rule files say of a table before it is read.

    `keys` mark a header, `known` are the columns of the table that this one replaces or edits,
    `read` are those that rules may read, and `types` may follow a heading's colon.
    A row whose words are all `needed` is not left out as totals or as a footnote.
    """

    keys: Collection[str] = ()
    known: Collection[str] = ()
    read: Collection[str] = ()
    types: Collection[str] = ()
    of_cards: bool = False
    needed: Collection[str] = ()


def _column_name(text: str, index: int) -> str:
    """`Gold Cost` is `gold_cost`. A name begins with a letter, so `2p` is `column_2p`."""
    name = name_of(text) or str(index + 1)
    return f"column_{name}" if name[0].isdigit() else name


def evidence(row: Sequence[str], expected: Expected) -> int:
    """How many of these cells are headings that one would expect. The surer ones count twice."""

    def weight(cell: str) -> int:
        whole = name_of(cell.partition(":")[0])
        names = {whole, re.sub("^(front|back)_", "", whole)}
        if any(name in expected.keys or name in expected.known for name in names):
            return 2
        return any(name in expected.read or name in _USUAL or COPIES_NAME.fullmatch(name) for name in names)

    return sum(map(weight, {cell.lower() for cell in row if len(cell) < 100}))


def find_header(rows: Sequence[Sequence[str]], expected: Expected) -> int:
    """The index of the header among `rows`, which hold only their filled cells."""
    widest = max(map(len, rows), default=0)
    best, best_evidence, in_data = None, 0, False
    for index, row in enumerate(rows):
        found = evidence(row, expected)
        if any(map(looks_numeric, row)):
            in_data |= best is not None and 2 * len(rows[best]) > widest
            if not found or 2 * len(row) <= widest:
                continue
        if not row:
            continue
        if best is None:
            wins = True
        elif in_data or found != best_evidence:
            # One word proves little: a card may be called Count, or Gold.
            wins = found > best_evidence and (found > 1 + in_data or len(row) > len(rows[best]) + in_data)
        else:
            plain = all(map(_PLAIN.fullmatch, row))
            wins = len(row) > len(rows[best]) and (plain or len(row) >= 2 * len(rows[best]))
        if wins:
            best, best_evidence, in_data = index, found, False
    return best if best is not None else next((index for index, row in enumerate(rows) if row), 0)


def heading_of(column: Node, known: Collection[str], mistakes: Mistakes) -> Heading:
    first, second, count, type_name = column
    if second and first.name not in ("front", "back"):
        joined = f"{first.name}_{second.name}"
        meant = next((word for word in (joined, second.name, first.name) if word in known), None)
        hint = (f"Did you mean `{meant}`?" if meant else f"Join the words: `{joined}`.") + _listed(known)
        fix = Fix(Span(first.span.file, first.span.start, second.span.end), meant or joined)
        mistakes.reject(Code.TABLE_SHAPE, "A column's name is one word.", column.span, hint, fix=fix)
    return Heading(
        name=(second or first).name,
        span=column.span,
        side=first.name if second else "",
        type_name=type_name or None,
        count=int(count.text) if count else 0,
    )


def _listed(known: Collection[str]) -> str:
    return f" The rules know these columns: {', '.join(known)}." if known else ""


def written_headings(header: list[Cell], known: Collection[str], mistakes: Mistakes) -> dict[int, Heading]:
    headings: dict[int, Heading] = {}
    for index, cell in enumerate(header):
        if not cell.text:
            continue
        column = parse_heading(cell.text, cell.span, mistakes)
        if column is None:
            hint = "The first row names the columns, with one word each, such as `steps` or `slide: space`."
            mistakes.reject(
                Code.TABLE_SHAPE, f"`{cell.text}` cannot name a column.", cell.span, hint + _listed(known)
            )
        heading = heading_of(column, known, mistakes)
        if any(heading.name == earlier.name for earlier in headings.values()):
            mistakes.reject(Code.TABLE_SHAPE, f"Two columns are called `{heading.name}`.", cell.span)
        headings[index] = heading
    return headings


def sheet_headings(
    header: list[Cell], expected: Expected, mistakes: Mistakes, remarks: list[Diagnostic]
) -> dict[int, Heading]:
    cells = {index: cell for index, cell in enumerate(header) if cell.text}
    number = next((cell for cell in cells.values() if looks_numeric(cell.text)), None)
    if number and not evidence([cell.text for cell in cells.values()], expected):
        hint = "Is the header missing? The first row names the columns, such as `name`, `copies` and `steps`."
        mistakes.reject(Code.TABLE_SHAPE, f"`{number.text}` cannot name a column.", number.span, hint)
    found = {index: _sheet_heading(cell, index, expected, mistakes) for index, cell in cells.items()}
    names = [heading.name for heading in found.values()]
    headings: dict[int, Heading] = {}
    for index, heading in found.items():
        joined = f"{heading.side}_{heading.name}"
        if heading.side and (names.count(heading.name) > 1 or joined in (*expected.known, *expected.read)):
            heading = evolve(heading, name=joined)
        taken, name = {earlier.name for earlier in headings.values()}, heading.name
        if name in taken:
            if name in ("copies", "space") or name in expected.read:
                hint = "It is not known which one is meant. Give the other another heading."
                mistakes.reject(Code.TABLE_SHAPE, f"Two columns are called `{name}`.", heading.span, hint)
            free = next(new for n in count(2) if (new := f"{name}_{n}") not in taken and new not in names)
            title = f"Two columns are called `{name}`, so this one is read as `{free}`."
            remarks.append(Diagnostic(Code.TABLE_READING, title, heading.span))
            heading = evolve(heading, name=free)
        headings[index] = heading
    return headings


def _sheet_heading(cell: Cell, index: int, expected: Expected, mistakes: Mistakes) -> Heading:
    """A side before the name and a type after it count. All else is part of the name."""
    words, _, stated = cell.text.rpartition(":")
    if not (words and re.sub(r"^ *\d{1,9} +", "", stated).strip().lower() in expected.types):
        words, stated = cell.text, ""
    sided = re.fullmatch(r"(front|back) ([^\W\d]\w*) *", words.lower())
    name = sided[2] if sided else words.strip().lower()
    name = name if re.fullmatch(r"[^\W\d]\w*", name) else _column_name(name, index)
    heading = Heading(name, cell.span, sided[1] if sided else "")
    if stated and (column := parse_heading(f"column:{stated}", cell.span, mistakes)):
        typed = heading_of(column, (), mistakes)
        return evolve(heading, type_name=typed.type_name, count=typed.count)
    return heading
