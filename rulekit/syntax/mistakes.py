"""Collects the diagnostics of one load, so that every mistake is reported, and each once."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn, TypeVar

from rulekit import limits
from rulekit.diagnostics import Code, Diagnostic, suggest
from rulekit.errors import LoadError
from rulekit.spans import Span

T = TypeVar("T")
R = TypeVar("R")


class Rejected(Exception):
    """Gives up one piece of a file. Its mistake is already recorded."""


class Mistakes:
    def __init__(self) -> None:
        self.found: list[Diagnostic] = []
        # Names whose declaration failed. Their uses are not further mistakes.
        self.excused: set[str] = set()

    def add(
        self,
        code: Code,
        title: str,
        span: Span | None,
        hint: str = "",
        related: Iterable[tuple[str, Span]] = (),
    ) -> None:
        if any(
            known.span == span and known.code == code and (span or known.title == title)
            for known in self.found
        ):
            return
        self.found.append(Diagnostic(code, title, span, hint, tuple(related)))
        if len(self.found) >= limits.MISTAKES_REPORTED:
            title = f"Stopped after {limits.MISTAKES_REPORTED} mistakes. There may be more."
            raise LoadError([*self.in_file_order(), Diagnostic(Code.PAST_A_LIMIT, title)])

    def reject(
        self,
        code: Code,
        title: str,
        span: Span | None,
        hint: str = "",
        related: Iterable[tuple[str, Span]] = (),
    ) -> NoReturn:
        self.add(code, title, span, hint, related)
        raise Rejected

    def unknown(self, title: str, span: Span, known: Iterable[str], *, otherwise: str = "") -> NoReturn:
        """Rejects the name at `span`, and suggests one of `known`."""
        if span.text.lower() in self.excused:
            raise Rejected
        self.reject(Code.UNKNOWN_NAME, title, span, suggest(span.text, known, otherwise=otherwise))

    def too_much(self, what: str, limit: int, span: Span | None) -> NoReturn:
        self.reject(Code.PAST_A_LIMIT, f"{what} The limit is {limit:,}.", span)

    def excuse(self, text: str) -> None:
        self.excused.update(re.findall(r"\w+", text.lower()))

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
        results = []
        for item in pending:
            with suppress(Rejected):
                results.append(check(item))
        if len(results) < len(pending):
            raise Rejected
        return results

    @contextmanager
    def unreported(self) -> Iterator[list[Diagnostic]]:
        """Diverts mistakes into the list that it yields."""
        kept, excused = self.found, set(self.excused)
        self.found = []
        try:
            yield self.found
        finally:
            self.found, self.excused = kept, excused

    def in_file_order(self) -> list[Diagnostic]:
        return sorted(self.found, key=lambda d: (d.span.file.name, d.span.start) if d.span else ("", 0))
