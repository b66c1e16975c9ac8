"""Tells a sheet's own rows from the totals, footnotes and headings that people put among them.

A row is left out only on good evidence, and with a note. A doubtful one stays, with a warning.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from decimal import Decimal

from attrs import frozen

from rulekit.diagnostics import Code, Diagnostic
from rulekit.sheets.cells import Cell, looks_numeric, name_of
from rulekit.sheets.headings import COPIES_NAME, Expected

_SUM = (
    "(sub_?)?totals?|totale|totaal|totalt|totaux|sums?|(zwischen|gesamt)?summe|(ins)?gesamt(zahl|anzahl)?"
    "|somme|somma|suma|summa|razem|celkem|итого|合計|合计|σ"
)
_FILLER = (
    "grand|all|of|in|the|no|number|cards?|deck|count|copies|qty|quantity|size|karten|anzahl|der|cartes|de"
)
_TOTAL = re.compile(rf"(({_FILLER})_)*({_SUM})(_({_FILLER}|\d+))*")
_HAS_TOTAL = re.compile(rf"(^|_)({_SUM})(_|$)")
_STATISTIC = re.compile(r"(average|avg|mean|median|min|max|durchschnitt|mittelwert|count|anzahl)(_\w+)?")
_NAMING = re.compile(r"(card_?)?(name|title|titel)|card|karte")
_REMARK = re.compile(r"version|(last_)?(updated?|edited|changed)|date|datum|stand|players|spieler|notes?")
_NOTE_MARK = re.compile(
    r"[*†‡©¹²³]|//|#(?!\w+$)|\(?\d\) |\[\d\]"
    r"|(notes?|nb|n\.b\.|sources?|todo|hinweis|anmerkung|quelle|stand) ?:"
    r"|(version|v|rev\.?) ?\d|(last )?(updated|edited|changed)\b|copyright\b|\(c\)",
    re.IGNORECASE,
)


@frozen
class _Verdict:
    code: Code
    keeps: bool
    title: str
    hint: str = ""


_KEEP_IT = "If it is meant as a row of the table, "
_TOTALS = _Verdict(Code.TABLE_READING, False, "This row is left out, as it holds totals.")
_FOOTNOTE = _Verdict(
    Code.TABLE_READING,
    False,
    "This row is left out, as a footnote or a remark.",
    _KEEP_IT + "fill in another cell.",
)
_HEADER = _Verdict(Code.TABLE_READING, False, "This row is left out, as it repeats the header.")
_WRONG_TOTALS = _Verdict(
    Code.DOUBTFUL_TABLE,
    False,
    "This row is left out as totals, but the rows above do not add up to it.",
    _KEEP_IT + "give it another name. If not, see whether a row is missing.",
)
_SETTLE_IT = "If it is none, take it out. If it is one, "
_MAYBE_TOTALS = _Verdict(
    Code.DOUBTFUL_TABLE,
    True,
    "This row may hold totals, but is read like any other.",
    "If it holds totals, take it out, or write `Total` in it. If not, move it up or name it.",
)
_MAYBE_NO_CARD = _Verdict(
    Code.DOUBTFUL_TABLE,
    True,
    "This row is unlike the others, but is read as a card.",
    _SETTLE_IT + "fill in its numbers, such as its `copies`.",
)
_NEEDED = _Verdict(
    Code.DOUBTFUL_TABLE, True, "This row looks like totals or a remark, but stays, as the rule files need it."
)


def without_stray_rows(
    header: list[Cell],
    lines: list[list[Cell]],
    names: Mapping[int, str],
    remarks: list[Diagnostic],
    expected: Expected,
) -> list[list[Cell]]:
    """`lines` are those below the header, with an empty list for each gap. Gaps are left out too."""
    rows = [{index: cell.text for index, cell in enumerate(line) if cell.text} for line in lines]
    judge = _Judge(header, rows, names, expected.of_cards)
    kept = []
    found: dict[_Verdict, list[Cell]] = defaultdict(list)
    for position, (line, row) in enumerate(zip(lines, rows, strict=True)):
        verdict = judge.verdict(position) if row else None
        if verdict and not verdict.keeps and expected.every_row:
            verdict = _NEEDED
        if verdict:
            found[verdict].append(line[min(row)])
        if row and (not verdict or verdict.keeps):
            kept.append(line)
    for verdict, (first, *more) in found.items():
        numbers = ", ".join(str(cell.span.line) for cell in more[:10]) + ", ..." * (len(more) > 10)
        title = verdict.title + (f" Likewise line{'s' * (len(more) > 1)} {numbers}." if more else "")
        remarks.append(Diagnostic(verdict.code, title, first.span, verdict.hint))
    return kept


def _number(text: str) -> Decimal | None:
    plain = re.sub(r"[.,](?=\d{3}$)", "", re.sub("[−–]", "-", text)).replace(",", ".")
    return Decimal(plain) if re.fullmatch(r"[-+]?\d{1,15}(\.\d{1,15})?", plain) else None


def _numbers(row: Mapping[int, str]) -> dict[int, Decimal]:
    return {index: number for index, text in row.items() if (number := _number(text)) is not None}


def _is_figure(text: str) -> bool:
    return looks_numeric(text) or bool(re.match(r"=\w+\(|#[A-Z/0]+[!?]$|[-–—]$", text))


class _Sums:
    """What a totals row could say of the rows so far."""

    def __init__(self) -> None:
        self.rows = 0
        self.plain: dict[int, Decimal] = defaultdict(Decimal)
        self.weighted: dict[int, Decimal] = defaultdict(Decimal)

    def add(self, numbers: Mapping[int, Decimal], copies: int | None) -> None:
        self.rows += 1
        times = Decimal(1) if copies is None else numbers.get(copies, Decimal(1))
        for index, number in numbers.items():
            self.plain[index] += number
            self.weighted[index] += number * (1 if index == copies else times)
        if copies is not None and copies not in numbers:
            self.weighted[copies] += 1

    def matches(self, numbers: Mapping[int, Decimal]) -> set[int]:
        return {i for i, n in numbers.items() if n and n in (self.plain.get(i), self.weighted.get(i))}


@frozen
class _Row:
    """A filled row, and how it stands to those above. `lacking` are columns that they have all filled."""

    cells: dict[int, str]
    numbers: dict[int, Decimal]
    words: dict[int, str]
    labels: list[str]
    lacking: set[int]
    matches: set[int]
    is_apart: bool
    is_last: bool
    is_below: bool


class _Judge:
    """Is asked about each filled row, from the top down."""

    def __init__(
        self, header: list[Cell], rows: list[dict[int, str]], names: Mapping[int, str], of_cards: bool
    ) -> None:
        self.rows, self.of_cards, self.width = rows, of_cards, len(names)
        self.header = {index: cell.text.lower() for index, cell in enumerate(header) if cell.text}
        indices = {name: index for index, name in names.items()}
        counting = (index for name, index in indices.items() if COPIES_NAME.fullmatch(name))
        self.copies, self.space = indices.get("copies", next(counting, None)), indices.get("space")
        naming = (index for name, index in indices.items() if _NAMING.fullmatch(name))
        self.name = next(naming, 1 if self.copies == 0 else 0)

        full = [row for row in rows if len(row) > 1]
        figures = Counter(index for row in full for index, text in row.items() if looks_numeric(text))
        self.numeric = {index for index, count in figures.items() if count >= 0.6 * len(full)}
        self.is_dense = bool(full) and (bool(self.numeric) or min(map(len, full)) > 2)
        self.last_full = max((at for at, row in enumerate(rows) if len(row) > 1), default=-1)
        with_figures = (at for at, row in enumerate(rows) if any(map(looks_numeric, row.values())))
        self.last_figures = max(with_figures, default=-1)

        # What the rows that were kept so far have in each column.
        self.whole, self.section = _Sums(), _Sums()
        self.filled: Counter[int] = Counter()
        self.figures: Counter[int] = Counter()
        self.longest: Counter[int] = Counter()
        self.after_totals = self.after_gap = False

    def verdict(self, position: int) -> _Verdict | None:
        follows_gap = position > 0 and not self.rows[position - 1] and self.whole.rows > 0
        self.after_gap = follows_gap or (self.after_gap and position > self.last_figures)
        row = self._row(position)
        if self.width > 1 and {index: text.lower() for index, text in row.cells.items()} == self.header:
            return _HEADER
        if self.space in row.numbers:
            verdict = None
        elif self.whole.rows:
            verdict = self._as_totals(row) or self._as_footnote(row) or self._as_no_card(row)
        else:
            verdict = self._as_totals_on_top(row, position) or self._as_footnote(row) or self._as_no_card(row)
        if verdict in (_TOTALS, _WRONG_TOTALS):
            self.section, self.after_totals = _Sums(), self.whole.rows > 0
        elif not verdict or verdict.keeps:
            for sums in (self.whole, self.section):
                sums.add(row.numbers, self.copies)
            self.filled.update(row.cells.keys())
            self.figures.update(row.numbers.keys())
            self.longest |= Counter({index: len(text.split()) for index, text in row.cells.items()})
            self.after_totals = False
        return verdict

    def _row(self, position: int) -> _Row:
        cells, above = self.rows[position], self.whole.rows
        words = {index: text for index, text in cells.items() if not _is_figure(text)}
        return _Row(
            cells,
            numbers := _numbers(cells),
            words,
            labels=[name_of(text) for text in words.values()],
            lacking={index for index, count in self.filled.items() if count == above and index not in cells},
            matches=self.whole.matches(numbers) | self.section.matches(numbers),
            is_apart=self.after_gap or self.after_totals,
            is_last=position >= self.last_figures,
            is_below=above > 0 and position > (self.last_figures if self.numeric else self.last_full - 1),
        )

    def _adds_up(self, row: _Row) -> bool:
        return self.copies in row.matches or 0 < len(row.matches) == len(row.numbers)

    def _as_totals(self, row: _Row) -> _Verdict | None:
        if row.labels and _TOTAL.fullmatch(row.labels[0]):
            return self._as_labelled_totals(row)
        if not row.numbers:
            return _TOTALS if not row.words and any(t.startswith("=") for t in row.cells.values()) else None
        label = row.labels[0] if len(row.labels) == 1 else ""
        if self.after_totals and _STATISTIC.fullmatch(label):
            return _TOTALS if row.lacking or row.is_last else _MAYBE_TOTALS
        if _HAS_TOTAL.search(label) and (row.matches or (row.is_apart and row.is_last)):
            stands_out = row.lacking or row.is_apart or len(row.matches) > 1
            return _TOTALS if stands_out and self._adds_up(row) and self.section.rows > 1 else _MAYBE_TOTALS
        return self._as_unlabelled_totals(row)

    def _as_labelled_totals(self, row: _Row) -> _Verdict | None:
        agrees = bool(row.matches) or self.whole.rows in row.numbers.values()
        if not all(_TOTAL.fullmatch(label) or re.fullmatch(_FILLER, label) for label in row.labels):
            # It has other words too, as a card that is called Sum would.
            if self._adds_up(row) and row.is_last and (row.lacking or row.is_apart or self.whole.rows > 2):
                return _TOTALS
            return _MAYBE_TOTALS if agrees or row.is_apart or row.is_last else None
        if agrees and (self.copies not in row.numbers or self.copies in row.matches):
            return _TOTALS
        if not row.numbers and (row.is_apart or row.cells != row.words or (row.is_last and self.is_dense)):
            return _TOTALS
        return _WRONG_TOTALS if row.is_apart or (row.is_last and row.lacking) else _MAYBE_TOTALS

    def _as_unlabelled_totals(self, row: _Row) -> _Verdict | None:
        above, adds_up = self.whole.rows, self._adds_up(row)
        are_named = self.filled[self.name] - self.figures[self.name] > 0.9 * above
        # One copy and no name is a blank card.
        if are_named and not row.words and set(row.numbers.values()) != {1}:
            if adds_up and (row.is_last or (self.copies in row.matches and self.section.rows > 1)):
                return _TOTALS
            if row.is_last or row.matches:
                return _MAYBE_TOTALS
        if not adds_up or above < 2:
            return None
        is_closing = row.is_last and len(row.labels) < 2
        if is_closing and row.is_apart and (row.lacking & self.figures.keys() or len(row.matches) > 1):
            return _TOTALS
        if is_closing and (
            row.is_apart or row.lacking & self.figures.keys() or (row.lacking and not row.words)
        ):
            return _MAYBE_TOTALS
        # Small numbers add up by chance, as 1, 2 and 3 do.
        is_large = above > 2 and max(row.numbers[index] for index in row.matches) > 5
        is_striking = is_large or len(row.matches) == len(row.numbers) > 1
        return _MAYBE_TOTALS if is_striking and (row.is_last or self.copies in row.matches) else None

    def _as_totals_on_top(self, row: _Row, position: int) -> _Verdict | None:
        is_labelled = len(row.labels) == 1 and bool(_TOTAL.fullmatch(row.labels[0]))
        if not row.numbers or (row.labels and not is_labelled) or position > 9:
            return None
        below, rows = _Sums(), list(filter(None, self.rows[position + 1 :]))
        for cells in rows:
            below.add(_numbers(cells), self.copies)
        are_named = len(rows) > 1 and not any(_is_figure(cells.get(self.name, "0")) for cells in rows)
        if (is_labelled or are_named) and len(below.matches(row.numbers)) == len(row.numbers):
            return _TOTALS
        return _MAYBE_TOTALS if is_labelled else None

    def _as_footnote(self, row: _Row) -> _Verdict | None:
        if row.cells != row.words:
            return None
        index, text = min(row.cells.items())
        is_marked, is_alone = _is_marked(row), len(row.cells) == 1
        # Where a row may well have one cell, a sentence alone may be a card.
        stands_out = row.is_apart and self.longest[index] < 3 and len(text.split()) > 4
        is_prose = self._is_prose(row) and (self.is_dense or stands_out)
        if is_alone and self.width > 1 and self.last_full >= 0:
            is_misplaced = index in self.numeric and (row.is_apart or " " in text)
            found = is_marked and self.is_dense
            found |= row.is_below and (is_marked or is_prose or is_misplaced or self.after_totals)
        else:
            # Typed into the file by hand, a sentence is split at its commas.
            is_split = max(row.cells) > max(self.header)
            found = row.is_apart and (is_marked or is_split or text.endswith(":") or (is_alone and is_prose))
            found = row.is_below and (found or (is_marked and is_split))
        return _FOOTNOTE if found else None

    def _is_prose(self, row: _Row) -> bool:
        index, text = min(row.cells.items())
        words = text.split()
        is_sentence = text.endswith(".") or 2 * sum(word.islower() for word in words) > len(words)
        return len(words) > self.longest[index] and len(words) >= (
            3 if row.is_apart else 4 if is_sentence else 7
        )

    def _as_no_card(self, row: _Row) -> _Verdict | None:
        if row.cells != row.words:
            is_remark = row.labels[:1] and _REMARK.fullmatch(row.labels[0])
            is_odd = row.is_last and self.after_totals
            is_odd |= row.is_apart and bool(
                is_remark or (row.lacking and self.whole.rows > 1 and len(row.cells) < 3)
            )
        else:
            is_alone = len(row.cells) == 1
            is_odd = is_alone and self.is_dense
            # Words where the others have numbers: a row of units, or the header of another table.
            is_odd |= len(self.numeric) > 1 and self.numeric <= row.words.keys()
            is_odd |= row.is_apart and any(self.figures[index] == self.whole.rows for index in row.words)
            is_odd |= row.is_below and (_is_marked(row) or (is_alone and self._is_prose(row)))
            is_odd |= row.is_below and row.is_apart and bool(self.numeric)
        return _MAYBE_NO_CARD if is_odd and self.of_cards else None


def _is_marked(row: _Row) -> bool:
    text = " ".join(row.cells.values())
    return text == "```" or (len(text) > 3 and bool(_NOTE_MARK.match(text)))
