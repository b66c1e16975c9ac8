"""Tells a sheet's own rows from the totals, footnotes and headings that people put among them.

A row is left out only on good evidence, and with a note. A doubtful one is an error.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from decimal import Decimal

from attrs import frozen

from rulekit.base.diagnostics import Code, Diagnostic
from rulekit.sheets.cells import Cell, is_figure, is_leftover, looks_numeric, name_of
from rulekit.sheets.doubts import RowChoices, likewise
from rulekit.sheets.headings import COPIES_NAME, Expected

_SUM = (
    "(sub_?)?totals?|totale|totaal|totalt|totaux|sums?|(zwischen|gesamt)?summe|(ins)?gesamt(zahl|anzahl)?"
    "|somme|somma|suma|summa|razem|celkem|итого|合計|合计|σ"
)
_FILLER = (
    "grand|all|of|in|the|no|number|cards?|deck|count|copies|qty|quantity|size|karten|anzahl|der|cartes|de"
)
_TOTAL = re.compile(rf"(({_FILLER})_)*({_SUM})(_({_FILLER}|\d+))*")
HAS_TOTAL = re.compile(rf"(^|_)({_SUM})(_|$)")
_PART_TOTAL = re.compile(rf"\w+_({_SUM})|(sub_?total|zwischensumme)_\w+")
_AVERAGE = re.compile(r"(average|avg|median|durchschnitt|mittelwert|moyenne|promedio)(_\w+)?|mean|ø")
_STATISTIC = re.compile(rf"{_AVERAGE.pattern}|(mean|min|max|count|anzahl)(_\w+)?")
_SERIAL = re.compile(r"(card_?)?(id|no|nr|index)|column_\d+")
_SECTION = re.compile(r"([-=–—_~*#]{2,}|[-=–—]\s).*\w.*|\[.*\]|.*\w:|(?i:section|abschnitt) \w{1,3}(\W.*)?")
NAMING = re.compile(r"(card_?)?(name|title|titel)|card|karte")
_REMARK = re.compile(r"version|(last_)?(updated?|edited|changed)|date|datum|stand|players|spieler|notes?")
_NOTE_MARK = re.compile(
    r"[*†‡©¹²³]|//|#(?!\w+$)|\(?\d\) |\[\d\]"
    r"|(notes?|nb|n\.b\.|sources?|todo|hinweis|anmerkung|quelle|stand) ?:"
    r"|(version|v|rev\.?) ?\d|(last )?(updated|edited|changed)\b|copyright\b|\(c\)",
    re.IGNORECASE,
)


@frozen
class _Verdict:
    """A row with a verdict is left out, or else it is in doubt."""

    title: str
    is_doubt: bool = False
    advice: str = ""


_TOTALS = _Verdict("This row is left out, as it holds totals.")
_WRONG_TOTALS = _Verdict("This row is left out as totals, but the rows above do not add up to it.")
_FOOTNOTE = _Verdict("This row is left out, as a footnote or a remark.")
_HEADER = _Verdict("This row is left out, as it repeats the header.")
_SECTION_HEADING = _Verdict("This row is left out, as the heading of a section.")
_LEFTOVER = _Verdict("This row is left out, as it has no name and holds only what was filled in ahead.")
_MAYBE_TOTALS = _Verdict("This row may hold totals, or be one of the table's own.", True)
_MAYBE_NO_CARD = _Verdict("This row is unlike the others: it may be a card, or a heading or a remark.", True)
_ON_ITS_SIDE = _Verdict(
    "This row begins like a heading, so the table may have a card in each column.",
    True,
    "Each card needs a row. Turn the table with Paste Special, Transpose.",
)


def without_stray_rows(
    header: list[Cell],
    lines: list[list[Cell]],
    names: Mapping[int, str],
    remarks: list[Diagnostic],
    expected: Expected,
    choices: RowChoices,
) -> list[int]:
    """The indices of the rows that stay. `lines` are those below the header; a gap is an empty list."""
    rows = [{index: cell.text for index, cell in enumerate(line) if cell.text} for line in lines]
    judge = _Judge(header, rows, names, expected.of_cards)
    kept = []
    found: dict[_Verdict, list[list[Cell]]] = defaultdict(list)
    for position, line in enumerate(lines):
        if not line:
            continue
        verdict, choice = judge.verdict(position), choices.of(line)
        if verdict and expected.needed and not choice:
            words = name_of(choices.label(line)).split("_")
            choice = "keep" if all(word in expected.needed for word in words) else None
        if verdict and not choice:
            found[verdict].append(line)
        if choice == "keep" or not (choice or verdict):
            judge.count_in()
        else:
            judge.leave_out(verdict)
        if choice == "keep" or not (choice or (verdict and not verdict.is_doubt)):
            kept.append(position)
    for verdict, alike in found.items():
        if verdict.is_doubt:
            remarks.append(choices.doubt(verdict.title, alike, verdict.advice))
        else:
            first, *more = (next(cell.span for cell in line if cell.text) for line in alike)
            hint = (
                f'To have it in the table, write `keep "{choices.label(alike[0])}"` in a block after `from`.'
            )
            remarks.append(Diagnostic(Code.TABLE_READING, likewise(verdict.title, more), first, hint))
    return kept


def _number(text: str) -> Decimal | None:
    plain = re.sub(r"[.,](?=\d{3}$)", "", re.sub("[−–]", "-", text)).replace(",", ".")
    return Decimal(plain) if re.fullmatch(r"[-+]?\d{1,15}(\.\d{1,15})?", plain) else None


def _numbers(row: Mapping[int, str]) -> dict[int, Decimal]:
    return {index: number for index, text in row.items() if (number := _number(text)) is not None}


def _says_something(text: str) -> bool:
    """A formula or a checkbox that is filled down past the last card does not."""
    return not (
        is_leftover(text) or re.fullmatch(r"[-–—]|[$€£]?0+([.,]0+)? ?[%€]?|(?i:false|falsch)|☐", text)
    )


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
    """Is asked about each filled row, from the top down, and then told what became of it."""

    def __init__(
        self, header: list[Cell], rows: list[dict[int, str]], names: Mapping[int, str], of_cards: bool
    ) -> None:
        self.rows, self.names, self.of_cards, self.width = rows, names, of_cards, len(names)
        self.header = {index: cell.text.lower() for index, cell in enumerate(header) if cell.text}
        indices = {name: index for index, name in names.items()}
        counting = (index for name, index in indices.items() if COPIES_NAME.fullmatch(name))
        self.copies, self.space = indices.get("copies", next(counting, None)), indices.get("space")
        naming = (index for name, index in indices.items() if NAMING.fullmatch(name))
        self.name = next(naming, 1 if self.copies == 0 else 0)

        full = [row for row in rows if len(row) > 1]
        figures = Counter(index for row in full for index, text in row.items() if looks_numeric(text))
        self.numeric = {index for index, count in figures.items() if count >= 0.6 * len(full)}
        self.is_dense = bool(full) and (bool(self.numeric) or min(map(len, full)) > 2)
        self.last_full = max((at for at, row in enumerate(rows) if len(row) > 1), default=-1)
        with_figures = (at for at, row in enumerate(rows) if any(map(looks_numeric, row.values())))
        self.last_figures = max(with_figures, default=-1)

        self.last_wide = max((at for at, row in enumerate(rows) if len(row) > 2), default=-1)

        # What the rows with a name, and more, have in common.
        named = [row for row in full if not is_figure(row.get(self.name, "0"))]
        self.usual = set.intersection(*map(set, named)) - {self.name} if named else set()
        is_name = NAMING.fullmatch(names.get(self.name, "")) or len({r[self.name] for r in named}) == len(
            named
        )
        self.are_named = (
            bool(is_name)
            and len(named) > 1
            and 2 * len(named) > sum(any(map(_says_something, row.values())) for row in full)
        )
        with_name = (at for at, row in enumerate(rows) if not is_figure(row.get(self.name, "0")))
        self.last_named = max(with_name, default=-1)
        last_names = {name_of(row[self.name]).removesuffix("imum") for row in named[-4:]}
        self.has_extremes = {"min", "max"} <= last_names
        self.serials = {index for index, name in names.items() if _SERIAL.fullmatch(name)} - {self.copies}
        self.is_shouted = all(row[self.name].isupper() for row in named)
        lone = [at for at, row in enumerate(rows) if len(row) == 1 and self.name in row]
        # Lone words that begin the table, and then each group of its rows.
        self.has_sections = len(lone) > 1 and not any(rows[: lone[0]])
        self.has_sections &= all(len(next(filter(None, rows[at + 1 : at + 3]), ())) > 1 for at in lone)

        # What the rows that were kept so far have in each column.
        self.whole, self.section = _Sums(), _Sums()
        self.filled: Counter[int] = Counter()
        self.figures: Counter[int] = Counter()
        self.longest: Counter[int] = Counter()
        self.after_totals = self.after_gap = self.after_stray = False

    def verdict(self, position: int) -> _Verdict | None:
        follows_gap = position > 0 and not self.rows[position - 1] and self.whole.rows > 0
        self.after_gap = follows_gap or (
            self.after_gap and (self.after_stray or position > self.last_figures)
        )
        row = self.latest = self._row(position)
        if self.width > 1 and {index: text.lower() for index, text in row.cells.items()} == self.header:
            return _HEADER
        if self.space in row.numbers:
            return None
        totals = self._as_totals(row) if self.whole.rows else self._as_totals_on_top(row, position)
        return (
            self._as_nameless(row)
            or totals
            or self._as_footnote(row)
            or self._as_section(row)
            or self._as_no_card(row, position)
        )

    def count_in(self) -> None:
        row = self.latest
        for sums in (self.whole, self.section):
            sums.add(row.numbers, self.copies)
        self.filled.update(row.cells.keys())
        self.figures.update(row.numbers.keys())
        self.longest |= Counter({index: len(text.split()) for index, text in row.cells.items()})
        self.after_totals = self.after_stray = False

    def leave_out(self, verdict: _Verdict | None) -> None:
        """What stands right under a doubtful row may be more of the same."""
        self.after_stray = verdict in (_MAYBE_TOTALS, _MAYBE_NO_CARD) and len(self.latest.cells) > 1
        if verdict in (_TOTALS, _WRONG_TOTALS):
            self.section, self.after_totals = _Sums(), self.whole.rows > 0
        elif verdict is _SECTION_HEADING:
            self.after_totals = self.after_gap = False

    def _row(self, position: int) -> _Row:
        cells, above = self.rows[position], self.whole.rows
        words = {index: text for index, text in cells.items() if not is_figure(text)}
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

    def _is_nameless(self, row: _Row) -> bool:
        """In a deck of named cards. A blank card has its copies."""
        has_copies = self.copies is not None and row.numbers.get(self.copies, 0) > 0
        has_copies &= not any(map(_PART_TOTAL.fullmatch, row.labels))
        return self.of_cards and self.are_named and self.name not in row.words and not has_copies

    def _as_nameless(self, row: _Row) -> _Verdict | None:
        if not self._is_nameless(row) or _says_something(row.cells.get(self.name, "0")):
            return None
        lacks = self.usual - row.cells.keys()
        said = [text for index, text in row.cells.items() if index not in self.serials]
        if not any(map(_says_something, said)) and (lacks or any(map(is_leftover, said))):
            return _LEFTOVER
        label = row.labels[0] if row.labels and row.cells != row.words else ""
        is_sum = HAS_TOTAL.search(label) or _STATISTIC.fullmatch(label)
        stands_out = lacks or self.numeric & row.words.keys() or _PART_TOTAL.fullmatch(label)
        return _TOTALS if is_sum and stands_out else None

    def _as_totals(self, row: _Row) -> _Verdict | None:
        if row.labels and _TOTAL.fullmatch(row.labels[0]):
            return self._as_labelled_totals(row)
        if not row.numbers:
            return _TOTALS if not row.words and any(t.startswith("=") for t in row.cells.values()) else None
        label = row.labels[0] if len(row.labels) == 1 else ""
        if self.after_totals and _STATISTIC.fullmatch(label):
            return _TOTALS if row.lacking or row.is_last else _MAYBE_TOTALS
        is_average = _AVERAGE.fullmatch(label) and label.partition("_")[2] in ("", *self.names.values())
        if is_average and self.whole.rows > 1 and row.is_apart + row.is_last + bool(row.lacking) > 1:
            return _TOTALS
        if is_average and row.is_last and any(number % 1 for number in row.numbers.values()):
            return _TOTALS
        if (
            self.has_extremes
            and label.removesuffix("imum") in ("min", "max")
            and (row.lacking or row.is_apart)
        ):
            return _TOTALS
        if _PART_TOTAL.fullmatch(label) and (row.lacking or row.is_apart):
            return _TOTALS if row.lacking and row.is_apart else self._as_sums(row)
        if HAS_TOTAL.search(label) and (row.matches or (row.is_apart and (row.lacking or row.is_last))):
            return self._as_sums(row)
        return self._as_unlabelled_totals(row)

    def _as_sums(self, row: _Row) -> _Verdict | None:
        stands_out = row.lacking or row.is_apart or len(row.matches) > 1
        adds_up = self._adds_up(row) and self.section.rows > 1
        if stands_out and adds_up:
            return _TOTALS
        return _MAYBE_TOTALS if stands_out or (adds_up and row.is_last) else None

    def _as_labelled_totals(self, row: _Row) -> _Verdict | None:
        agrees = bool(row.matches) or self.whole.rows in row.numbers.values()
        if not all(_TOTAL.fullmatch(label) or re.fullmatch(_FILLER, label) for label in row.labels):
            # It has other words too, as a card that is called Sum would.
            if self._adds_up(row) and row.is_last and (row.lacking or row.is_apart or self.whole.rows > 2):
                return _TOTALS
            is_odd = bool(row.lacking) and (agrees or row.is_apart or row.is_last)
            return _MAYBE_TOTALS if is_odd or (self._adds_up(row) and self.section.rows > 1) else None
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
        largest, are_several = max(row.numbers[index] for index in row.matches), len(row.matches) > 1
        is_large = above > 2 and largest > 5
        if not (is_large or (are_several and len(row.matches) == len(row.numbers))):
            return None
        is_striking = largest > 11 or (are_several and largest > (5 if row.labels else 3))
        is_striking |= any(re.fullmatch(_FILLER, label) for label in row.labels[:1])
        return _MAYBE_TOTALS if is_striking and (row.is_last or self.copies in row.matches) else None

    def _as_totals_on_top(self, row: _Row, position: int) -> _Verdict | None:
        is_labelled = len(row.labels) == 1 and bool(_TOTAL.fullmatch(row.labels[0]))
        if not row.numbers or (row.labels and not is_labelled) or position > 9:
            return None
        below, rows = _Sums(), list(filter(None, self.rows[position + 1 :]))
        for cells in rows:
            below.add(_numbers(cells), self.copies)
        are_named = len(rows) > 1 and not any(is_figure(cells.get(self.name, "0")) for cells in rows)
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

    def _as_section(self, row: _Row) -> _Verdict | None:
        if len(row.cells) > 1 or not row.words or not (self.of_cards or self.space is not None):
            return None
        ((index, text),) = row.words.items()
        is_set_off = _SECTION.fullmatch(text) or (text.isupper() and len(text) > 3 and not self.is_shouted)
        # A sparse table may have a card with nothing but its name.
        is_lacking = self.is_dense and (self.copies in self.usual or len(self.usual) > 1)
        is_heading = is_lacking and (self.has_sections or (is_set_off and not row.is_below))
        is_heading |= self.is_dense and (
            (index in self.numeric and len(text) > 2) or bool(_SECTION.fullmatch(text))
        )
        return _SECTION_HEADING if is_heading else None

    def _is_heading(self, label: str) -> bool:
        return label in self.names.values() or bool(COPIES_NAME.fullmatch(label) or _TOTAL.fullmatch(label))

    def _as_no_card(self, row: _Row, position: int) -> _Verdict | None:
        if not self.of_cards:
            return None
        label = row.labels[0] if row.labels else ""
        is_count = label != "count" and COPIES_NAME.fullmatch(label) and row.words.keys() == {min(row.cells)}
        if is_count and row.numbers and self.copies is None:
            return _ON_ITS_SIDE
        words = {index for index, text in row.words.items() if len(text) > 2}
        is_odd = False
        if self._is_nameless(row) and self.name not in row.cells:
            lacks = len(self.usual - row.cells.keys())
            is_odd = 2 * lacks > len(self.usual) or bool(words & self.numeric)
            is_odd |= position > self.last_named and (row.is_apart or lacks > 0)
        if row.cells != row.words:
            is_odd |= row.is_last and self.after_totals
            is_short = len(row.cells) < 3 and self.whole.rows > 1
            is_short &= len(row.lacking) > 1 or bool(row.lacking & self.numeric)
            is_odd |= row.is_apart and is_short and (position > self.last_wide or self.after_stray)
            is_odd |= row.is_apart and bool(_REMARK.fullmatch(label)) and (row.is_last or bool(row.lacking))
        elif len(row.cells) == 1:
            may_head = (
                row.is_apart
                or self.has_sections
                or label.endswith("s")
                or row.words[min(row.words)].isupper()
            )
            is_odd |= self.is_dense and (self.copies in self.usual or len(self.usual) > 1 or may_head)
            is_odd |= row.is_below and _is_marked(row)
        else:
            # Words where the others have numbers: a row of units, or the header of another table.
            is_odd |= (
                len(self.numeric) > 1 and self.numeric <= words and (row.is_apart or not self.whole.rows)
            )
            is_odd |= row.is_apart and bool(row.lacking) and all(map(self._is_heading, row.labels))
            is_odd |= row.is_apart and any(self.figures[index] == self.whole.rows for index in words)
            is_odd |= row.is_below and (
                _is_marked(row) or (row.is_apart and bool(self.numeric - row.words.keys()))
            )
        return _MAYBE_NO_CARD if is_odd else None


def _is_marked(row: _Row) -> bool:
    text = " ".join(row.cells.values())
    return text == "```" or (len(text) > 3 and bool(_NOTE_MARK.match(text)))
