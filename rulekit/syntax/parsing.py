"""Text to nodes, going on after a mistake so that one run finds them all."""

import re
from collections.abc import Iterator
from contextlib import suppress

import lark

from rulekit import limits
from rulekit.diagnostics import Code
from rulekit.spans import SourceFile, Span
from rulekit.syntax.explaining import explain
from rulekit.syntax.grammar import BadIndentation, parser
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.tree import ABSENT, Node

EDITION = 1

_DECLARATION_START = re.compile(r"^[^\s#|)\]]", re.MULTILINE)
_LANGUAGE_LINE = re.compile(r"^language[ \t]+([0-9]+)", re.MULTILINE | re.IGNORECASE)
_BLANK = re.compile(r"[ \t]*(#.*)?")


def parse(file: SourceFile, mistakes: Mistakes) -> list[Node]:
    """The file's declarations, without those that have no sound first line."""
    _check_edition(file, mistakes)
    starts = sorted({0, *(match.start() for match in _DECLARATION_START.finditer(file.text))})
    nodes: list[Node] = []
    for start, end in zip(starts, [*starts[1:], len(file.text)], strict=True):
        whole = Span(file, start, end)
        with mistakes.declaring(whole):
            nodes += _convert(_parse_declaration(whole, mistakes), whole, mistakes, 0, 0)
    return nodes


def parse_heading(text: str, span: Span, mistakes: Mistakes) -> Node | None:
    """A table's column heading as a `column` node, or None if it is not one."""
    if span.text != text:
        span = Span(SourceFile(span.file.name, text), 0, len(text))
    with suppress(lark.UnexpectedInput, BadIndentation):
        return _convert(parser().parse(text, start="column"), span, mistakes, 0, 0)
    return None


def _check_edition(file: SourceFile, mistakes: Mistakes) -> None:
    stated = _LANGUAGE_LINE.search(file.text)
    if stated and stated[1].lstrip("0") != str(EDITION):
        mistakes.reject(
            Code.UNKNOWN_EDITION,
            f"This rulekit reads edition {EDITION} of the language, and the file asks for another.",
            Span(file, *stated.span(1)),
            "A newer rulekit may read it.",
        )


def _parse_declaration(whole: Span, mistakes: Mistakes) -> lark.Tree[lark.Token]:
    """Lark's own recovery cascades. Blanking the bad line and its block gives one report a mistake."""
    text = whole.text
    if indented := re.match(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]+(?=[^\s#])", text):
        start = whole.start + indented.end()
        hint = "A declaration begins at the left edge of the page."
        mistakes.reject(Code.INDENTATION, "This line is indented.", Span(whole.file, start, start + 1), hint)
    tree = None
    damaged: set[int] = set()
    while tree is None:
        try:
            tree = parser().parse(text, start="start")
        except (lark.UnexpectedInput, BadIndentation) as error:
            diagnostic = explain(error, text, whole)
            assert diagnostic.span is not None
            lines = text.split("\n")
            line = min(diagnostic.span.line - whole.line, len(lines) - 1)
            block = set(_block_at(lines, line))
            # A block that is empty only because we blanked it is not the user's mistake.
            if not (diagnostic.code is Code.INDENTATION and _next_filled(whole, line) in damaged):
                mistakes.add(diagnostic.code, diagnostic.title, diagnostic.span, diagnostic.hint)
            if line == 0 or block <= damaged or diagnostic.code is Code.UNCLOSED:
                raise Rejected from None
            damaged |= block
            mistakes.excuse(" ".join(lines[index] for index in block))
            text = "\n".join(" " * len(old) if index in block else old for index, old in enumerate(lines))
    return tree


def _next_filled(whole: Span, line: int) -> int | None:
    lines = whole.text.split("\n")
    return next((index for index in range(line + 1, len(lines)) if not _BLANK.fullmatch(lines[index])), None)


def _block_at(lines: list[str], first: int) -> Iterator[int]:
    """A line, the lines indented under it, and any `else` that belongs to it."""
    depth = len(lines[first]) - len(lines[first].lstrip())
    yield first
    for index in range(first + 1, len(lines)):
        words = lines[index].lstrip()
        indent = len(lines[index]) - len(words)
        continues = indent > depth or (indent == depth and re.match(r"else\b", words, re.IGNORECASE))
        if not (continues or _BLANK.fullmatch(words)):
            return
        yield index


def _convert(tree: object, whole: Span, mistakes: Mistakes, depth: int, blocks: int) -> Node:
    if isinstance(tree, lark.Token):
        span = Span(whole.file, whole.start + (tree.start_pos or 0), whole.start + (tree.end_pos or 0))
        if tree.type == "NUMBER" and (len(tree) > 20 or int(tree) > limits.NUMBER):
            mistakes.too_much("This number is too large.", limits.NUMBER, span)
        return Node(tree.type, span)
    if not isinstance(tree, lark.Tree):
        return Node(ABSENT, whole)
    span = whole if tree.meta.empty else _trimmed(whole, tree.meta.start_pos, tree.meta.end_pos)
    blocks += tree.data == "block"
    if blocks > limits.BLOCK_NESTING:
        mistakes.too_much("Too many blocks stand inside each other.", limits.BLOCK_NESTING, span)
    if depth > limits.TREE_DEPTH:
        mistakes.too_much("Too many parts stand inside each other.", limits.TREE_DEPTH, span)
    children = [_convert(child, whole, mistakes, depth + 1, blocks) for child in tree.children]
    return Node(str(tree.data), span, tuple(children))


def _trimmed(whole: Span, start: int, end: int) -> Span:
    """A node's span without the blank lines and comments that follow it."""
    text, start, end = whole.file.text, whole.start + start, whole.start + end
    while (newline := text.rfind("\n", start, end)) >= 0 and _BLANK.fullmatch(text, newline + 1, end):
        end = newline
    return Span(whole.file, start, end)
