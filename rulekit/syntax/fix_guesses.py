"""Guesses what a line that does not parse was meant to be, from the ways in which people tend to write."""

import re
from collections.abc import Collection, Iterator

import lark

from rulekit.base.diagnostics import closest
from rulekit.syntax.common_slips import ADVICE, REWRITES
from rulekit.syntax.grammar import BadIndentation, parser
from rulekit.syntax.samples import DECLARATIONS, STATEMENTS, VERBS

_LONGEST_LINE = 300
_SENTENCE = r'"[^"]*"|[“„][^“”]*[“”]'
_NEEDS_A_NOUN = re.compile(
    r"\b(?:an?|the|each|every|all|any|another|other|that|this|their|next)$", re.IGNORECASE
)


def offering(line: str) -> str:
    return f"Did you mean this?\n  {line}"


def statement_start(line: str, at: int) -> int:
    """Past the colon of a one-line block, it is the statement there that is at fault. Otherwise 0."""
    head = re.match(r'\s+(?!let\b)(?:else|[^\s":]+\s[^":]*):(?=\s)', line, re.IGNORECASE)
    return head.end() if head and head.end() < at else 0


def advice_for(line: str) -> str:
    bare = _without_sentences(line.strip()[:_LONGEST_LINE])[0]
    return next((advice for pattern, advice in ADVICE if re.search(pattern, bare, re.IGNORECASE)), "")


def mended(line: str, at: int, expected: Collection[str], enclosing: str) -> str:
    """The line as it would parse under the `enclosing` lines, or nothing.

    `expected` has the words and marks that could stand at the offset `at`.
    """
    if len(line) > _LONGEST_LINE:
        return ""
    indent = line[: len(line) - len(line.lstrip())]
    start = statement_start(line, at)
    rewritten = [*_rewritten(line), *(f"{line[:start].rstrip()} {end}" for end in _rewritten(line[start:]))]
    guesses = dict.fromkeys(
        guess.strip() for guess in (*rewritten, *_patched(line, at, expected), *_respelt(line, start))
    )
    return next((guess for guess in guesses if guess and _parses(enclosing + indent + guess, line)), "")


def without_comment(line: str) -> str:
    marks = re.finditer(f"{_SENTENCE}|#", line[:_LONGEST_LINE])
    return line[: next((mark.start() for mark in marks if mark[0] == "#"), len(line))].rstrip()


def _without_sentences(line: str) -> tuple[str, list[str]]:
    """The line without its comment, with a NUL in the place of each sentence."""
    return re.sub(_SENTENCE, "\0", line).partition("#")[0].rstrip(), re.findall(_SENTENCE, line)


def _rewritten(line: str) -> Iterator[str]:
    bare, sentences = _without_sentences(line.strip())
    for pattern, replacement in REWRITES:
        bare, changes = re.subn(pattern, replacement, bare, flags=re.IGNORECASE)
        if changes:
            whole = bare
            for sentence in sentences:
                whole = whole.replace("\0", sentence, 1)
            yield from (whole, whole + ":")


def _patched(line: str, at: int, expected: Collection[str]) -> Iterator[str]:
    """The line with one small change, just where it went wrong."""
    before, rest = line[:at].rstrip(), line[at:]
    word, after = re.match(r"(\w+|\S?)(.*)", rest).groups()  # type: ignore[union-attr]
    if not word:
        yield f"{before}:"
        return
    if word.isalpha() and (nearest := closest(word, filter(str.isalpha, expected))):
        yield f"{before} {nearest}{after}"
    head, _, previous = before.rpartition(" ")
    if previous.lower() != "not" and closest(previous, ["not"]):
        yield f"{head} not {rest}"
    if quoted := re.fullmatch(r'"(\w+)"(.*)', rest):
        yield f"{before} {quoted[1]}{quoted[2]}"
    if len(set(expected) - {".", "("}) <= 2:
        yield from (
            f"{before} {mark} {rest}"
            for mark in ("=", "to", "law", "of")
            if mark in expected and mark != previous
        )
    # What is left must still say something: a name alone would pass for state.
    is_spare = len(before.split()) > 1 or before.strip().lower() in ("stop", "nothing")
    if is_spare and not after.strip() and not word.isdigit() and not _NEEDS_A_NOUN.search(before):
        yield before


def _respelt(line: str, start: int) -> Iterator[str]:
    """Any name can begin a statement, so the parser stops only after a misspelt first word."""
    first = re.compile(r"\w+").search(line, start)
    known = [*STATEMENTS, *VERBS] if line[:1].isspace() else DECLARATIONS
    if first and (nearest := closest(first[0], known)):
        yield line[: first.start()] + nearest + line[first.end() :]


def _parses(text: str, original: str) -> bool:
    if text.endswith("\n" + original.rstrip()) or text == original.rstrip():
        return False
    try:
        parser().parse(text + "\n", start="start")
    except BadIndentation:
        return False
    except lark.UnexpectedInput as error:
        # All that is missing is the block that the line opens.
        return text.endswith(":") and (error.pos_in_stream or 0) >= len(text)
    return True
