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

    def item_at(self, offset: int) -> Node | None:
        """The declaration or change that has this place in it. The head is none."""
        found = (node for node in self.items if node.span.start <= offset < self._whole(node).end)
        return next((node for node in found if node.kind not in ("game", "variant")), None)

    def _whole(self, item: Node) -> Span:
        """With its `replace`, and up to its last word."""
        lines = item.text.split("\n")
        while len(lines) > 1 and lines[-1].strip()[:1] in ("", "#"):
            lines.pop()
        end = item.span.start + len("\n".join(lines))
        if len(lines) == 1:
            end = max(part.span.end for part in item.walk() if part and not part.children)
            end += len(self._file.text[end : item.span.start + len(lines[0])].partition("#")[0].rstrip())
        return Span(self._file, self._file.line_starts[item.span.line - 1], end)

    def rewritten(self, item: Node, lines: str) -> "RuleText":
        """Lines of comment inside it move above it."""
        whole = self._whole(item)
        return self.replaced(whole, _comments_in(whole) + lines)

    def without(self, item: Node) -> "RuleText":
        """Lines of comment inside it stay, and so does a comment at the end of a single line."""
        whole, text = self._whole(item), self._file.text
        rest = re.compile(r"[ \t]*\n?").match(text, whole.end)
        start, end = whole.start, rest.end() if rest else whole.end
        is_set_off = text[:start].endswith("\n\n") and text[end : end + 1] in ("", "\n")
        comments = _comments_in(whole)
        return self.replaced(Span(self._file, start - (is_set_off and not comments), end), comments)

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
        return self.appended(table_lines(head, [[*row], [*row.values()]]))


def table_lines(head: str, rows: Sequence[Sequence[str]]) -> str:
    """The first row has the headings."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join([f"{head}:", *(f"  | {' | '.join(map(str.ljust, row, widths))} |" for row in rows)])


def _comments_in(span: Span) -> str:
    return "".join(f"{line.strip()}\n" for line in span.text.split("\n") if line.strip().startswith("#"))


def _cells(row: Node) -> list[Span]:
    file, start = row.span.file, row.span.start + row.text.rfind("\n")
    bars = [at for at in range(start, row.span.end) if file.text[at] == "|"]
    return [Span(file, left + 1, right) for left, right in pairwise(bars)]
