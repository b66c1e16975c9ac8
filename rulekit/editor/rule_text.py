"""Small changes to a rule file's text, which leave every other letter of it as it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from attrs import frozen

from rulekit.base.diagnostics import Fix
from rulekit.base.spans import SourceFile, Span
from rulekit.syntax.decoding import tidy
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.parser import parse
from rulekit.syntax.raw_text import RawText
from rulekit.syntax.tree import Node


@frozen
class WrittenTable:
    """Each row has the span between its bars, for each heading."""

    node: Node
    headings: tuple[str, ...]
    rows: tuple[Mapping[str, Span], ...]


@frozen(slots=False)
class RuleText:
    text: str

    @cached_property
    def _file(self) -> SourceFile:
        return SourceFile("", tidy(self.text))

    @cached_property
    def items(self) -> list[Node]:
        with suppress(Rejected):
            return [node[0] if node.kind == "replace" else node for node in parse(self._file, Mistakes())]
        return []

    def find(self, *kinds: str, named: str | None = None) -> list[Node]:
        """The file's own lines of those kinds, the last first."""
        found = (node for node in reversed(self.items) if node.kind in kinds)
        return [node for node in found if named is None or node[0].name == named]

    def values_of(self, name: str, *declarations: str) -> list[Node]:
        """The lines that give a setting its value for every seat."""
        found = self.find("set_setting", *declarations, named=name)
        return [node for node in found if node.kind != "set_setting" or not node[2]]

    def drops(self) -> dict[str, Node]:
        """The lines that drop a rule, by its name."""
        return {node[1].name: node for node in self.find("drop") if node[0].name in ("rule", "ruling")}

    def bases(self) -> dict[str, Node]:
        heads = self.find("variant")
        return {
            (n.string if n.kind == "STRING" else n.text).lower(): n for h in heads for n in h.children[1:]
        }

    def tables(self, *kinds: str, named: str) -> Iterator[WrittenTable]:
        for node in self.find(*kinds, named=named):
            if node.children[-1].kind == "rows":
                head, *rows = map(_cells, node.children[-1])
                headings = tuple(
                    cell.text.partition(":")[0].strip().rpartition(" ")[2].lower() for cell in head
                )
                whole = (dict(zip(headings, row, strict=True)) for row in rows if len(row) == len(head))
                yield WrittenTable(node, headings, tuple(whole))

    def replaced(self, span: Span, new: str) -> "RuleText":
        return RuleText(RawText(self.text).with_fixes([Fix(span, new)]))

    def without(self, line: Node) -> "RuleText":
        """A comment at the end of the line stays."""
        last = [part for part in line if part][-1].span
        rest = re.compile(r"[ \t]*\n?").match(self._file.text, last.end)
        return self.replaced(Span(self._file, line.span.start, rest.end() if rest else last.end), "")

    def appended(self, lines: str) -> "RuleText":
        """Single lines that begin with the same word stay together. All else gets an empty line above."""
        text = self.text if self.text.endswith("\n") else self.text + "\n"
        last = text.split("\n")[-2]
        is_close = not last.strip() or ("\n" not in lines and last.split()[0] == lines.split()[0])
        return RuleText(text + "\n" * (not is_close) + lines + "\n")

    def with_cell(self, cell: Span, value: str) -> "RuleText":
        return self.replaced(cell, f" {value} ".ljust(len(cell.text)))

    def with_row(self, table: WrittenTable, values: Sequence[str]) -> "RuleText":
        head, last = table.node.children[-1][0], table.node.children[-1][-1].span
        cells = (f" {value} ".ljust(len(cell.text)) for value, cell in zip(values, _cells(head), strict=True))
        indent = head.text.rpartition("\n")[2].partition("|")[0]
        return self.replaced(Span(self._file, last.end, last.end), f"\n{indent}|{'|'.join(cells)}|")

    def with_table(self, head: str, row: Mapping[str, str]) -> "RuleText":
        widths = [max(len(heading), len(value)) for heading, value in row.items()]
        lines = (" | ".join(map(str.ljust, cells, widths)) for cells in (row.keys(), row.values()))
        return self.appended("\n".join([f"{head}:", *(f"  | {line} |" for line in lines)]))


def _cells(row: Node) -> list[Span]:
    file, start = row.span.file, row.span.start + row.text.rfind("\n")
    bars = [at for at in range(start, row.span.end) if file.text[at] == "|"]
    return [Span(file, left + 1, right) for left, right in pairwise(bars)]
