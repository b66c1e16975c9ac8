"""Tells a sheet's own rows from the totals, footnotes and headings that people put among them.

A row is left out only on good evidence, and with a note. A doubtful one stays, with a warning.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from decimal import Decimal

from attrs import frozen

from rulekit.diagnostics import Code, Diagnostic
from rulekit.syntax.cells import Cell, looks_numeric, name_of
from rulekit.syntax.headings import COPIES_NAME, Expected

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


class _Judge:
    """Is asked about each filled row, from the top down."""

    def __init__(
        self, header: list[Cell], rows: list[dict[int, str]], names: Mapping[int, str], of_cards: bool
    ) -> None:
        self.rows, self.of_cards, self.width = rows, of_cards, len(names)
        self.header = {index: cell.text.lower() for index, cell in enumerate(header) if cell.text}
        counting = [index for index, name in names.items() if COPIES_NAME.fullmatch(name)]
        self.copies = next((i for i in counting if names[i] == "copies"), counting[0] if counting else None)
        # A row with the number of a space is that space's.
        self.key = next((index for index, name in names.items() if name == "space"), None)
        self.whole, self.section = _Sums(), _Sums()
        self.filled: Counter[int] = Counter()
        self.figures: Counter[int] = Counter()
        self.longest: Counter[int] = Counter()
        self.after_totals = self.after_gap = False
        full = [row for row in rows if len(row) > 1]
        self.last_full = max((at for at, row in enumerate(rows) if len(row) > 1), default=-1)
        with_figures = (at for at, row in enumerate(rows) if any(map(looks_numeric, row.values())))
        self.last_figures = max(with_figures, default=-1)
        figures = Counter(index for row in full for index, text in row.items() if looks_numeric(text))
        self.numeric = {index for index, count in figures.items() if count >= max(1, 0.6 * len(full))}
        self.is_dense = bool(full) and (bool(self.numeric) or min(map(len, full)) > 2)
        self.end = max((at for at, row in enumerate(rows) if row), default=0)

    def verdict(self, position: int) -> _Verdict | None:
        row = self.rows[position]
        numbers = _numbers(row)
        words = {index: text for index, text in row.items() if not _is_figure(text)}
        follows_gap = position > 0 and not self.rows[position - 1] and self.whole.rows > 0
        self.after_gap = follows_gap or (self.after_gap and position > self.last_figures)
        if self.width > 1 and {index: text.lower() for index, text in row.items()} == self.header:
            return _HEADER
        verdict = self._as_totals(position, numbers, words) or self._as_remark(position, words)
        if verdict in (_TOTALS, _WRONG_TOTALS):
            self.section, self.after_totals = _Sums(), True
        elif not verdict or verdict.keeps:
            for sums in (self.whole, self.section):
                sums.add(numbers, self.copies)
            self.filled.update(row.keys())
            self.figures.update(numbers.keys())
            self.longest |= Counter({index: len(text.split()) for index, text in row.items()})
            self.after_totals = False
        return verdict

    def _as_totals(
        self, position: int, numbers: dict[int, Decimal], words: dict[int, str]
    ) -> _Verdict | None:
        row, above = self.rows[position], self.whole.rows
        if self.key in numbers:
            return None
        labels = [name_of(text) for text in words.values()]
        if not above:
            return self._as_totals_on_top(position, numbers, labels) if position < 9 else None
        matches = self.whole.matches(numbers) | self.section.matches(numbers)
        is_last = position >= self.last_figures
        is_apart = self.after_gap or self.after_totals
        # Columns that every row above has filled, and this one has not.
        lacking = {index for index, count in self.filled.items() if count == above and index not in row}
        adds_up = self.copies in matches or (bool(matches) and len(matches) == len(numbers))
        if labels and _TOTAL.fullmatch(labels[0]):
            has_figures = len(words) < len(row)
            agrees = bool(matches) or above in numbers.values()
            if len(labels) > 1 and not all(
                _TOTAL.fullmatch(label) or label in _FILLER.split("|") for label in labels
            ):
                return (_TOTALS if adds_up and is_last else _MAYBE_TOTALS) if agrees or is_apart else None
            if agrees and (self.copies not in numbers or self.copies in matches):
                return _TOTALS
            if not numbers and (is_apart or has_figures or (is_last and self.is_dense)):
                return _TOTALS
            return _WRONG_TOTALS if is_apart or (is_last and lacking) else _MAYBE_TOTALS
        if not numbers:
            return _TOTALS if not words and any(text.startswith("=") for text in row.values()) else None
        if (
            len(labels) == 1
            and _STATISTIC.fullmatch(labels[0])
            and self.after_totals
            and position >= self.end - 9
        ):
            return _TOTALS if lacking or is_last else _MAYBE_TOTALS
        if not labels:
            is_nameless = any(index not in self.whole.plain for index in lacking)
            is_one = set(numbers.values()) == {1}
            if adds_up and not is_one and is_last and (is_nameless or (is_apart and above > 1)):
                return _TOTALS
            if adds_up and is_nameless and self.section.rows > 1 and self.copies in matches:
                return _TOTALS
            if (is_nameless or (is_apart and lacking)) and (is_last or matches) and not is_one:
                return _MAYBE_TOTALS
        elif any(_HAS_TOTAL.search(label) for label in labels) and len(labels) == 1:
            if adds_up and self.section.rows > 1 and (lacking or is_apart or len(matches) > 1):
                return _TOTALS
            if matches or (is_apart and is_last):
                return _MAYBE_TOTALS
        if is_last and adds_up and above > 1 and len(labels) < 2:
            if is_apart and (lacking or len(matches) > 1):
                return _TOTALS
            # Small numbers add up by chance: 1, 2 and 3.
            if is_apart or lacking or (len(matches) == len(numbers) and (above > 2 or len(matches) > 1)):
                return _MAYBE_TOTALS
        return _MAYBE_NO_CARD if self.of_cards and is_last and is_apart and len(lacking) > len(row) else None

    def _as_totals_on_top(
        self, position: int, numbers: dict[int, Decimal], labels: list[str]
    ) -> _Verdict | None:
        is_labelled = len(labels) == 1 and bool(_TOTAL.fullmatch(labels[0]))
        if not numbers or (labels and not is_labelled):
            return None
        below, rows = _Sums(), list(filter(None, self.rows[position + 1 :]))
        for row in rows:
            below.add(_numbers(row), self.copies)
        is_nameless = (
            not labels and len(rows) > 1 and not any(all(map(_is_figure, row.values())) for row in rows)
        )
        if (is_labelled or is_nameless) and len(below.matches(numbers)) == len(numbers):
            return _TOTALS
        return _MAYBE_TOTALS if is_labelled else None

    def _as_remark(self, position: int, words: dict[int, str]) -> _Verdict | None:
        row = self.rows[position]
        if len(words) < len(row):
            return (
                _MAYBE_NO_CARD
                if self.of_cards and self.after_totals and position >= self.last_figures
                else None
            )
        index, text = min(words.items())
        is_below = (
            position > (self.last_figures if self.numeric else self.last_full - 1) and self.whole.rows > 0
        )
        is_apart = self.after_gap or self.after_totals
        is_marked = bool(_NOTE_MARK.match(text)) and len(" ".join(words.values())) > 3
        length = len(text.split())
        is_prose = length > self.longest[index] and length >= (3 if is_apart else 4 if text[-1] == "." else 7)
        if len(row) == 1 and self.width > 1 and self.last_full >= 0:
            if is_marked and (is_below or self.is_dense):
                return _FOOTNOTE
            if is_below and (is_prose or self.after_totals or (is_apart and index in self.numeric)):
                return _FOOTNOTE
        elif (
            is_below
            and is_apart
            and (is_marked or text.endswith(":") or (len(row) == 1 and is_prose and length > 4))
        ):
            return _FOOTNOTE
        elif is_below and (is_apart or is_marked) and max(row) > max(self.header):
            # Typed into the file by hand, a sentence is split at its commas.
            return _FOOTNOTE
        if not self.of_cards:
            return None
        is_lone = len(row) == 1 and self.is_dense
        has_no_figures = len(self.numeric) > 1 and self.numeric <= words.keys()
        is_extra = is_below and (
            is_marked or (is_apart and (bool(self.numeric) or len(row) == 1 < self.width))
        )
        begins_another = is_apart and any(self.figures[index] == self.whole.rows for index in words)
        return _MAYBE_NO_CARD if begins_another or is_lone or has_no_figures or is_extra else None
