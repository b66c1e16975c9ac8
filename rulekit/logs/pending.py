"""The lines of one turn that the rules have not asked for yet, and what it is when they do not fit."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from attrs import frozen

from rulekit.logs.parser import BadLog, Line
from rulekit.logs.values import Ambiguous, Meanings, Unreadable, Values
from rulekit.model.types import PILE, Type


@frozen
class Difference:
    subject: str
    expected: str
    reported: str


class Mismatch(Exception):
    """The log says what the rules do not allow. `law` is card, roll, choice, turn, state or winners.

    `cause` names a mistake that is plain from the line itself, whichever rules ran.
    """

    def __init__(self, law: str, line: Line, problem: str, *differences: Difference, cause: str = "") -> None:
        super().__init__(problem)
        self.law = law
        self.line = line
        self.problem = problem
        self.differences = differences
        self.cause = cause


def law_of(line: Line) -> str:
    return "roll" if line.kind == "random" else line.kind


def is_declined(line: Line) -> bool:
    value = line.data.get("value", True)
    return line.kind == "choice" and (value is None or value is False)


def is_accepted(line: Line) -> bool:
    return line.kind == "choice" and not is_declined(line)


class Pending:
    """`end` is the line that ends the turn."""

    def __init__(self, values: Values, end: Line) -> None:
        self.values = values
        self.lines: list[Line] = []
        self.end = end

    def begin(self, lines: Iterable[Line], end: Line) -> None:
        self.lines = list(lines)
        self.end = end

    def before_next_choice(self) -> list[Line]:
        """What follows a choice cannot happen before the rules have offered it."""
        return list(takewhile(lambda line: not is_accepted(line), self.lines))

    def take(self, line: Line) -> None:
        """Once play has moved on, an earlier "no" cannot answer a later question."""
        index = self.lines.index(line)
        if line.kind == "choice":
            del self.lines[index]
        else:
            self.lines[: index + 1] = [other for other in self.lines[:index] if not is_declined(other)]

    def read(self, line: Line, of: Type, written: Any) -> Meanings:
        try:
            return self.values.read(of, written)
        except Ambiguous as error:
            raise BadLog(line.number, str(error)) from None
        except Unreadable as error:
            raise Mismatch(law_of(line), line, str(error), cause=str(error)) from None

    def piles_named(self, line: Line) -> Meanings | None:
        try:
            return self.values.read(PILE, line.data["from"]) if "from" in line.data else None
        except Unreadable as error:
            raise BadLog(line.number, str(error)) from None

    def missing(self, law: str, wanted: str) -> Mismatch:
        line = next((line for line in self.lines if not is_declined(line)), self.end)
        reported = "the end of the turn" if line is self.end else str(line)
        problem = f"The rules ask for {wanted}, and the log has none here."
        problem += f"\nA line for it may be missing before line {line.number}."
        return Mismatch(law, line, problem, Difference("next", wanted, reported))
