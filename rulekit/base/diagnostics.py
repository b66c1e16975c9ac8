"""Mistakes and warnings about a rule file, as plain data, and the one place that renders them."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from enum import StrEnum

from attrs import Factory, evolve, field, frozen

from rulekit.base.spans import Span

_WIDEST_EXCERPT = 160
_MOST_REPEATS_SHOWN = 3
_COMMENT = re.compile(r' #[^"“”]*$')


class Code(StrEnum):
    """Codes are stable: none is ever reused for something else."""

    UNREADABLE_FILE = "E101"
    UNKNOWN_GAME = "E102"
    OUTSIDE_FOLDER = "E103"
    PAST_A_LIMIT = "E104"
    UNKNOWN_EDITION = "E105"
    SYNTAX = "E201"
    INDENTATION = "E202"
    UNCLOSED = "E203"
    FILE_HEAD = "E204"
    TABLE_SHAPE = "E301"
    TABLE_CELL = "E302"
    DOUBTFUL_TABLE = "E303"
    UNKNOWN_NAME = "E401"
    DECLARED_TWICE = "E402"
    WRONG_TYPE = "E403"
    UNKNOWN_EVENT = "E404"
    MISPLACED = "E405"
    CIRCULAR_DEFINE = "E406"
    BAD_VALUE = "E407"
    NO_EFFECT = "E408"
    PAWN_OR_SPACE = "E409"
    OPTIONS_SHOW_HIDDEN = "E410"
    VARIANT_CIRCLE = "E501"
    VARIANT_CONFLICT = "E502"
    DIFFERENT_GAMES = "E503"
    ORDER_MATTERS = "E504"
    NEVER_FIRES = "W601"
    UNUSED_SETTING = "W602"
    UNREACHABLE_SPACE = "W603"
    MISSING_SETTING = "W604"
    IDLE_CELLS = "W605"
    RACE_WORDING = "W614"

    TABLE_READING = "N701"
    IDLE_IN_BASE = "N702"


def _shortened(title: str) -> str:
    """However long a line is, a title quotes only its beginning."""
    return re.sub(
        r"`([^`]*)`", lambda quote: quote[0] if len(quote[1]) <= 60 else f"`{quote[1][:60]}...`", title
    )


@frozen
class Fix:
    """What a hint offers, as data: `text` takes the place of `span`."""

    span: Span
    text: str

    def as_json(self) -> dict[str, object]:
        end = Span(self.span.file, self.span.end, self.span.end)
        return {
            "file": self.span.file.name,
            "line": self.span.line,
            "column": self.span.column,
            "end_line": end.line,
            "end_column": end.column,
            "text": self.text,
        }


@frozen
class Diagnostic:
    """`fixes` follow the hint, if they are all applied.

    `upgrade` is for a line that an earlier release played: with these fixes it plays as it did then.
    `rulekit check --fix` applies them, and they are the `fixes` too, unless others are given.
    """

    code: Code
    title: str = field(converter=_shortened)
    span: Span | None = None
    hint: str = ""
    related: tuple[tuple[str, Span], ...] = ()
    upgrade: tuple[Fix, ...] = field(default=(), kw_only=True)
    fixes: tuple[Fix, ...] = field(default=Factory(lambda self: self.upgrade, takes_self=True), kw_only=True)

    @property
    def severity(self) -> str:
        return {"E": "error", "W": "warning", "N": "note"}[self.code[0]]

    def render(self) -> str:
        place = f"{self.span}: " if self.span else ""
        lines = [f"{place}{self.severity} {self.code}: {self.title}"]
        if self.span:
            lines += excerpt(self.span)
        for label, span in self.related:
            lines += [f"  {label}, at {span}:", *excerpt(span)]
        lines += [f"  {line}" for line in self.hint.splitlines()]
        if self.upgrade:
            lines.append("  `rulekit check --fix` keeps an older file playing as it did.")
        return "\n".join(lines)

    def as_json(self) -> dict[str, object]:
        return {
            "code": str(self.code),
            "severity": self.severity,
            "message": self.title,
            "hint": self.hint,
            "file": self.span.file.name if self.span else None,
            "line": self.span.line if self.span else None,
            "column": self.span.column if self.span else None,
            "fixes": [fix.as_json() for fix in self.fixes],
            "upgrade": [fix.as_json() for fix in self.upgrade],
        }


def in_file_order(found: Iterable[Diagnostic]) -> list[Diagnostic]:
    return sorted(found, key=lambda each: (each.span.file.name, each.span.start) if each.span else ("", 0))


def without_repeats(found: Iterable[Diagnostic]) -> list[Diagnostic]:
    """In file order. A name that is unknown in several places is one mistake, reported at the first."""
    groups: dict[object, list[Diagnostic]] = {}
    for each in in_file_order(found):
        may_repeat = each.code in (Code.UNKNOWN_NAME, Code.UNKNOWN_EVENT) and not each.related
        groups.setdefault((each.title, each.hint) if may_repeat else id(each), []).append(each)
    return [_as_one(*group) for group in groups.values()]


def _as_one(first: Diagnostic, *repeats: Diagnostic) -> Diagnostic:
    shown = [("It is also used", each.span) for each in repeats[:_MOST_REPEATS_SHOWN] if each.span]
    if unshown := len(repeats) - len(shown):
        shown[-1:] = [(f"It is used {unshown + 1} more times, first", span) for _, span in shown[-1:]]
    fixes = tuple(fix for each in (first, *repeats) for fix in each.fixes)
    return evolve(first, related=(*first.related, *shown), fixes=fixes)


def excerpt(span: Span) -> list[str]:
    """The span's first line, numbered, with the span underlined."""
    text = span.file.line_text(span.line).replace("\t", " ")
    offset = span.column - 1
    if len(text) > _WIDEST_EXCERPT:
        cut = max(0, offset - _WIDEST_EXCERPT // 2)
        text, offset = text[cut : cut + _WIDEST_EXCERPT], offset - cut
    width = max(1, min(span.end - span.start, len(_COMMENT.sub("", text[offset:]).rstrip())))
    gutter = f"{span.line:>5}"
    return [f"{gutter} | {text}".rstrip(), f"{' ' * len(gutter)} | {' ' * offset}{'^' * width}"]


def closest(word: str, known: Iterable[str]) -> str | None:
    # One wrong letter in three is a slip. Two in six is more likely another word.
    cutoff = 0.66 if len(word) <= 4 else 0.7
    matches = get_close_matches(word.lower()[:80], sorted(set(known)), n=1, cutoff=cutoff)
    return matches[0] if matches else None


def _meant(word: str, choices: list[str]) -> str | None:
    holding = [choice for choice in choices if word.lower() in re.split(r"[-_]", choice)]
    return closest(word, choices) or (holding[0] if len(holding) == 1 else None)


def respelling(span: Span, known: Iterable[str]) -> Fix | None:
    """What `suggest` offers for the text at `span`."""
    meant = _meant(span.text, sorted(set(known)))
    if meant and span.text[:1] in '"“„«»':
        return Fix(span, '"' + meant.replace('"', '\\"') + '"')
    # An event's name has a blank for each slot, and cannot be written so.
    return Fix(span, meant) if meant and "_" not in meant.split() else None


def suggest(word: str, known: Iterable[str], *, otherwise: str = "") -> str:
    """A hint that offers the nearest known word, or else lists the known ones if they are few."""
    choices = sorted(set(known))
    if nearest := _meant(word, choices):
        return f"Did you mean `{nearest}`?"
    if otherwise or not choices:
        return otherwise
    more = ", ..." if len(choices) > 20 else "."
    return "Choose from: " + ", ".join(choices[:20]) + more
