"""A rule file as pytest tests: one for each law, and one for each example."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from rulekit.base.errors import InputError, LoadError
from rulekit.base.spans import Span
from rulekit.conform import saved_failures
from rulekit.conform.failures import law_as_declared
from rulekit.conform.report import change_lines, failure_lines
from rulekit.conform.results import Conformance
from rulekit.conform.suite import run_suite
from rulekit.loader.load import load
from rulekit.model.game import Game


class RuleFile(pytest.File):
    game: Game

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.game = load(self.path)
        except LoadError as error:
            # A test of its own, since an error in collection would stop the other files' tests.
            yield _Unloadable.from_parent(self, name="loads", title=str(error), place=None)
            return
        for law in self.game.law_sentences:
            yield _Law.from_parent(
                self, name=f"law {law}", title=law, place=law_as_declared(self.game, law)[1]
            )
        for example in self.game.examples:
            name = f"example {example.title}"
            yield _Example.from_parent(self, name=name, title=example.title, place=example.span)

    @cached_property
    def result(self) -> Conformance:
        """All tests of a file share one run of the suite."""
        games, seed = map(self.config.getoption, ("rulekit_games", "rulekit_seed"))
        try:
            return run_suite(self.game, games=games, seed=seed, replays=saved_failures.FOLDER)
        except InputError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)


class _Check(pytest.Item):
    parent: RuleFile

    def __init__(self, *, title: str, place: Span | None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.title = title
        self.place = place

    def reportinfo(self) -> tuple[Path, int, str]:
        is_here = self.place and self.place.file.path == self.path.resolve()
        return self.path, self.place.line - 1 if self.place and is_here else 0, self.name

    def fail_if_found(self, *kinds: str) -> None:
        for failure in self.parent.result.failures:
            if failure.law == self.title and failure.kind in kinds:
                pytest.fail("\n".join(failure_lines(failure)), pytrace=False)


class _Unloadable(_Check):
    def runtest(self) -> None:
        pytest.fail(self.title, pytrace=False)


class _Law(_Check):
    def runtest(self) -> None:
        self.fail_if_found("law", "sometimes")
        result = self.parent.result
        for waived in result.waived:
            if waived.law == self.title:
                seen = "seen" if waived.seen_to_fail else "not seen"
                (pytest.xfail if waived.seen_to_fail else pytest.skip)(
                    f"waived, and {seen} to fail: {waived.reason}"
                )
        if self.title in result.unmet:
            pytest.skip("no game met it")
        if self.title in result.untried:
            pytest.skip("it never came up")


class _Example(_Check):
    def runtest(self) -> None:
        self.fail_if_found("example")
        for change in self.parent.result.changes:
            if change.title == self.title:
                pytest.skip("changed, and accepted" if change.accepted else "\n".join(change_lines(change)))
        if self.title in self.parent.result.not_run:
            pytest.skip("not run, as another example ran into a limit")
