"""Text to nodes, going on after a mistake so that one run finds them all."""

import re
from collections.abc import Iterator
from contextlib import suppress

import lark

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.spans import SourceFile, Span
from rulekit.syntax.fix_guesses import without_comment
from rulekit.syntax.grammar import BadIndentation, parser
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.samples import DECLARATIONS, STATEMENTS
from rulekit.syntax.syntax_errors import NOTHING_INDENTED, explain
from rulekit.syntax.tree import ABSENT, Node

EDITION = 1

DECLARATION_START = re.compile(r"^[^\s#|)\]]", re.MULTILINE)
_LANGUAGE_LINE = re.compile(r"^language[ \t]+([0-9]+)", re.MULTILINE | re.IGNORECASE)
# Characters of one declaration that may be read again to find further mistakes in it.
_MOST_REREAD = 300_000
_BLANK = re.compile(r"[ \t]*(#.*)?")
_PLAIN_IF = "if yes:"
_STAND_INS = (
    (r"(?:replace )?rul(?:e|ing)\b", 'ruling x "":'),
    (r"(?:replace )?law\b", 'law x "":'),
    (r"(?:replace )?(?:each \w+|the game) has\b", "each x has:"),
    (r"\s+(?:when|before|instead)\b", "when x:"),
    (r"\s+(?:if|while|repeat)\b", _PLAIN_IF),
    (r"\s+(?:for|race|\S+ chooses|\S+ may)\b", "if no:"),
)


def parse(file: SourceFile, mistakes: Mistakes) -> list[Node]:
    """The file's declarations, without those that have no sound first line."""
    _check_edition(file, mistakes)
    starts = sorted({0, *(match.start() for match in DECLARATION_START.finditer(file.text))})
    nodes: list[Node] = []
    cut_short = False
    for start, end in zip(starts, [*starts[1:], len(file.text)], strict=True):
        whole, earlier = Span(file, start, end), len(mistakes.found)
        if cut_short and _is_stray_part(whole):
            mistakes.excuse(whole.text)
            continue
        with mistakes.declaring(whole):
            nodes += _convert(_parse_declaration(whole, mistakes), whole, mistakes, 0, 0)
        cut_short = len(mistakes.found) > earlier and _lacks_its_rest(whole, mistakes.found[-1])
    return nodes


def _lacks_its_rest(whole: Span, latest: Diagnostic) -> bool:
    return (
        latest.code is Code.UNCLOSED or latest.title == NOTHING_INDENTED or whole.text.rstrip().endswith(":")
    )


def _is_stray_part(whole: Span) -> bool:
    """Whether a line at the left edge is the rest of the declaration above, which has been reported."""
    word = re.split(r"\W", whole.text[:20].lower())[0]
    follows_closely = not whole.file.text.endswith("\n\n", 0, whole.start)
    return follows_closely and (word not in DECLARATIONS or word in STATEMENTS)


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
    damaged: set[int] = set()
    # Bad lines that open a block, for which a sound one stands in while the block is read.
    stood_in: set[int] = set()
    for _ in range(2 + _MOST_REREAD // len(text)):
        lines = text.split("\n")
        try:
            tree = parser().parse(text, start="start")
        except (lark.UnexpectedInput, BadIndentation) as error:
            diagnostic = explain(error, text, whole)
        else:
            # Only under an `if` do the names mean the same as they would under the real line.
            unsure = [line for line in stood_in - damaged if lines[line].strip() != _PLAIN_IF]
            if not unsure:
                return tree
            if 0 in unsure:
                break
            block = {index for line in unsure for index in _block_at(lines, line, with_unindented=False)}
            damaged |= block
            text = _blanked(lines, block, mistakes)
            continue
        assert diagnostic.span is not None
        line = min(diagnostic.span.line - whole.line, len(lines) - 1)
        lacks_block = diagnostic.title == NOTHING_INDENTED
        # A block that is empty only because we blanked it is not the user's mistake.
        emptied = lacks_block and _next_filled(whole, line) in damaged
        block = set(_block_at(lines, line, with_unindented=lacks_block and not emptied))
        if not emptied and line not in stood_in:
            fix = next(iter(diagnostic.fixes), None)
            mistakes.add(diagnostic.code, diagnostic.title, diagnostic.span, diagnostic.hint, fix=fix)
            if diagnostic.code is Code.SYNTAX and (stand_in := _stand_in(lines[line], fix)):
                stood_in.add(line)
                mistakes.excuse(lines[line])
                text = "\n".join([*lines[:line], stand_in, *lines[line + 1 :]])
                continue
        if line == 0 or block <= damaged:
            break
        damaged |= block
        text = _blanked(lines, block, mistakes)
    raise Rejected


def _blanked(lines: list[str], block: set[int], mistakes: Mistakes) -> str:
    mistakes.excuse("\n".join(lines[index] for index in block))
    return "\n".join(" " * len(old) if index in block else old for index, old in enumerate(lines))


def _stand_in(line: str, fix: Fix | None) -> str:
    """A sound line of the same length that opens the same sort of block, if there is one."""
    indent = line[: len(line) - len(line.lstrip())]
    meant = without_comment(line)
    if fix:
        meant = meant + fix.text if fix.span.start == fix.span.end else indent + fix.text
    for pattern, opener in _STAND_INS if meant.endswith(":") else ():
        if re.match(pattern, meant, re.IGNORECASE) and len(indent + opener) <= len(line):
            return (indent + opener).ljust(len(line))
    return ""


def _next_filled(whole: Span, line: int) -> int | None:
    lines = whole.text.split("\n")
    return next((index for index in range(line + 1, len(lines)) if not _BLANK.fullmatch(lines[index])), None)


def _block_at(lines: list[str], first: int, *, with_unindented: bool) -> Iterator[int]:
    """A line, the lines indented under it or that should have been, and any `else` that belongs to it."""
    depth = len(lines[first]) - len(lines[first].lstrip())
    yield first
    for index in range(first + 1, len(lines)):
        words = lines[index].lstrip()
        indent = len(lines[index]) - len(words)
        belongs = with_unindented or re.match(r"else\b|[)\]]", words, re.IGNORECASE)
        if not (indent > depth or (indent == depth and belongs) or _BLANK.fullmatch(words)):
            return
        yield index


def _convert(tree: object, whole: Span, mistakes: Mistakes, depth: int, blocks: int) -> Node:
    if isinstance(tree, lark.Token):
        span = Span(whole.file, whole.start + (tree.start_pos or 0), whole.start + (tree.end_pos or 0))
        if tree.type == "NUMBER" and (len(tree) > 20 or int(tree) > limits.NUMBER):
            mistakes.too_much("This number is too large.", limits.NUMBER, span)
        if tree.type == "NAME" and tree != span.text:
            # A word of a line that stands in for a bad one.
            span = Span(SourceFile(whole.file.name, str(tree)), 0, len(tree))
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
