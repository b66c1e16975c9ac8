"""Collects the diagnostics of one load, so that every mistake is reported, and each once.

It also keeps the running totals of the limits that hold for a whole load.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NoReturn, TypeVar

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Diagnostic, Fix, respelling, suggest, without_repeats
from rulekit.base.errors import LoadError
from rulekit.base.spans import Span
from rulekit.syntax.tree import Node

T = TypeVar("T")
R = TypeVar("R")

_PROSE = re.compile(r'"[^"\n]*"|#.*')


class Rejected(Exception):
    """Gives up one piece of a file. Its mistake is already recorded."""


class Mistakes:
    def __init__(self) -> None:
        self.found: list[Diagnostic] = []
        # Names whose declaration failed. Their uses are not further mistakes.
        self.excused: set[str] = set()
        # Where a variant dropped each name, which explains why it is unknown.
        self.dropped: dict[str, Span] = {}
        # What could have stood in the place of each misspelt word.
        self.alternatives: dict[Span, list[str]] = {}
        self._files = self._bytes = self._work = 0

    def add(
        self,
        code: Code,
        title: str,
        span: Span | None,
        hint: str = "",
        related: Iterable[tuple[str, Span]] = (),
        *,
        fix: Fix | None = None,
    ) -> None:
        # One place has one mistake of each sort, but a line that drops things may be blamed for several.
        same_place = (known for known in self.found if known.span == span and known.code == code)
        if any(known.title == title or (span and code is not Code.UNKNOWN_NAME) for known in same_place):
            return
        self.found.append(Diagnostic(code, title, span, hint, tuple(related), fixes=(fix,) if fix else ()))
        if len(self.found) >= limits.MISTAKES_REPORTED:
            title = f"Stopped after {limits.MISTAKES_REPORTED} mistakes. There may be more."
            raise LoadError([*without_repeats(self.found), Diagnostic(Code.PAST_A_LIMIT, title)])

    def reject(
        self,
        code: Code,
        title: str,
        span: Span | None,
        hint: str = "",
        related: Iterable[tuple[str, Span]] = (),
        *,
        fix: Fix | None = None,
    ) -> NoReturn:
        self.add(code, title, span, hint, related, fix=fix)
        raise Rejected

    def look_up(self, sort: str, name: Node, known: Mapping[str, T], *, otherwise: str = "") -> T:
        """What the name stands for among the things of that sort, such as the dice."""
        if name.name not in known:
            self.unknown(f"There is no {sort} called `{name.text}`.", name.span, known, otherwise=otherwise)
        return known[name.name]

    def unknown(self, title: str, span: Span, known: Iterable[str], *, otherwise: str = "") -> NoReturn:
        """Rejects the name at `span`, and suggests one of `known`."""
        self.reject_if_explained(span.text.lower(), span)
        self.misspelt(Code.UNKNOWN_NAME, title, span, known, otherwise=otherwise)

    def misspelt(
        self, code: Code, title: str, span: Span, known: Iterable[str], *, otherwise: str = ""
    ) -> NoReturn:
        """Rejects the text at `span`, and offers the nearest of `known` in its place."""
        choices = self.alternatives[span] = list(known)
        hint = suggest(span.text, choices, otherwise=otherwise)
        self.reject(code, title, span, hint, fix=respelling(span, choices))

    def reject_if_explained(self, name: str, span: Span) -> None:
        """For a name that is unknown because its declaration failed, or because a variant took it away."""
        if name in self.excused:
            raise Rejected
        if dropped_at := self.dropped.get(name):
            # An event is known by its shape, with a blank for each slot.
            shown = span.headline if " " in name else name
            title = f"The variant does away with `{shown}`, which is still needed."
            hint = "Keep it, or also drop or replace what uses it. If that is a law, you may waive it."
            self.reject(Code.UNKNOWN_NAME, title, dropped_at, hint, [("It is used", span)])

    def too_much(self, what: str, limit: int, span: Span | None) -> NoReturn:
        self.reject(Code.PAST_A_LIMIT, f"{what} The limit is {limit:,}.", span)

    def _give_up(self, what: str, limit: int, span: Span | None) -> NoReturn:
        """Like `too_much`, where going on would take too long."""
        with suppress(Rejected):
            self.too_much(what, limit, span)
        raise LoadError(without_repeats(self.found))

    def count_file(self, size: int, named_at: Span | None) -> None:
        """Rule files and tables share two limits."""
        self._files, self._bytes = self._files + 1, self._bytes + size
        if self._files > limits.GAME_FILES:
            self._give_up("Too many files make up this game.", limits.GAME_FILES, named_at)
        if self._bytes > limits.GAME_BYTES:
            self._give_up("Together this game's files have too many bytes.", limits.GAME_BYTES, named_at)

    def spend(self, steps: int, span: Span) -> None:
        """Counts the work that a few words can multiply, such as rows made, edited or searched."""
        self._work += steps
        if self._work > limits.WORK_PER_LOAD:
            self._give_up("Checking this game takes too many steps.", limits.WORK_PER_LOAD, span)

    def relate_latest(self, label: str, span: Span) -> None:
        """Adds a place to the latest mistake, if that is of types, which may have come from there."""
        if self.found and (latest := self.found[-1]).code is Code.WRONG_TYPE and not latest.related:
            self.found[-1] = evolve(latest, related=((label, span),))

    def excuse(self, text: str) -> None:
        self.excused.update(re.findall(r"\w+", _PROSE.sub(" ", text.lower())))

    @contextmanager
    def excusing(self, names: Iterable[str]) -> Iterator[None]:
        """Excuses the names for a while."""
        fresh = set(names) - self.excused
        self.excused |= fresh
        try:
            yield
        finally:
            self.excused -= fresh

    @contextmanager
    def declaring(self, span: Span) -> Iterator[None]:
        """If the declaration at `span` is rejected, goes on without it and excuses its names."""
        try:
            yield
        except Rejected:
            self.excuse(span.text)

    def each(self, check: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Checks every item even after one is rejected, and then rejects the whole."""
        pending = list(items)
        results = self.sound(check, pending)
        if len(results) < len(pending):
            raise Rejected
        return results

    def sound(self, check: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """The results for those items that are not rejected."""
        results = []
        for item in items:
            try:
                results.append(check(item))
            except Rejected:
                continue
        return results

    def has(self, *codes: Code) -> bool:
        return any(found.code in codes for found in self.found)

    @contextmanager
    def unreported(self) -> Iterator[list[Diagnostic]]:
        """Diverts mistakes into the list that it yields."""
        kept, excused = self.found, set(self.excused)
        self.found = []
        try:
            yield self.found
        finally:
            self.found, self.excused = kept, excused
