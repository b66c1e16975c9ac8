"""Errors for a table that can mean two things, and the lines of a rule file that say which it means."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.spans import Span
from rulekit.sheets.cells import Cell, is_figure
from rulekit.syntax.mistakes import Mistakes
from rulekit.syntax.tree import Node

_QUOTES = re.compile(r'["\\“”„«»]')
_MOST_LISTED = 10


def doubt(title: str, span: Span, hint: str, fix: Fix) -> Diagnostic:
    """With `fix`, the table is read as the first release read it."""
    return Diagnostic(Code.DOUBTFUL_TABLE, title, span, hint, upgrade=(fix,))


def added_to_block(source: Node, lines: Iterable[str]) -> Fix:
    """Puts lines into the block after `from`, and opens the block if there is none."""
    name, sheet, *block = source
    last = (sheet or name).span
    text = last.file.text
    rest = text[last.end : text.index("\n", last.end)]
    above = last.file.line_text((block[0].span if block else name.span).line)
    indent = above.removesuffix(above.lstrip()) + "  " * (not block)
    added = "".join(f"\n{indent}{line}" for line in lines)
    return Fix(Span(last.file, last.end, last.end + len(rest)), ":" * (not block) + rest + added)


def likewise(title: str, others: Sequence[Span]) -> str:
    numbers = ", ".join(str(span.line) for span in others[:_MOST_LISTED])
    if len(others) > _MOST_LISTED:
        numbers += f" and {len(others) - _MOST_LISTED:,} more"
    return title + (f" Likewise line{'s' * (len(others) > 1)} {numbers}." if others else "")


def _key(text: str) -> str:
    return " ".join(_QUOTES.sub(" ", text).split())


def _labels(line: Sequence[Cell]) -> tuple[str, str]:
    """A row goes by its first cell with words, or by all its cells."""
    whole = _key(", ".join(cell.text for cell in line if cell.text))
    return next((_key(cell.text) for cell in line if cell.text and not is_figure(cell.text)), whole), whole


class RowChoices:
    """The `keep` and `skip` lines of one sheet."""

    def __init__(self, source: Node, lines: Iterable[Sequence[Cell]], mistakes: Mistakes) -> None:
        self.source = source
        self._uses = Counter(label.lower() for line in lines for label in set(_labels(line)))
        self._chosen: dict[str, str] = {}
        for word, row in (node for node in source if node.kind == "row_choice"):
            if word.name not in ("keep", "skip"):
                title = "Only `keep` or `skip` can stand before a row."
                mistakes.misspelt(Code.TABLE_SHAPE, title, word.span, ("keep", "skip"))
            if (label := _key(row.string).lower()) not in self._uses:
                hint = "Write the row's first cell with words, or take this line out."
                mistakes.add(Code.TABLE_CELL, f"The table has no row `{row.string}`.", row.span, hint)
            self._chosen[label] = word.name

    def of(self, line: Sequence[Cell]) -> str | None:
        """`keep` or `skip`, if the rule file says either."""
        if not self._chosen:
            return None
        first, whole = _labels(line)
        return self._chosen.get(whole.lower()) or self._chosen.get(first.lower())

    def label(self, line: Sequence[Cell]) -> str:
        first, whole = _labels(line)
        return first if self._uses[first.lower()] == 1 else whole

    def doubt(
        self, title: str, lines: Sequence[Sequence[Cell]], advice: str = "", *, word: str = "keep"
    ) -> Diagnostic:
        """One error for all these rows. Its fix says `word` of each."""
        first, *more = (next((cell for cell in line if cell.text), line[0]).span for line in lines)
        labels = dict.fromkeys(map(self.label, lines))
        label = next(iter(labels))
        hint = f'Write `keep "{label}"` or `skip "{label}"` in a block after `from`.'
        fix = added_to_block(self.source, (f'{word} "{label}"' for label in labels))
        return doubt(likewise(title, more), first, f"{advice}\n{hint}".lstrip(), fix)
