"""What can go wrong on the user's side. Any other exception is a bug in rulekit."""

from collections.abc import Sequence

from rulekit.base.diagnostics import Diagnostic
from rulekit.base.spans import Span


class RulekitError(Exception):
    """The base of every error that rulekit raises on purpose."""


class InputError(RulekitError):
    """An argument or a file could not be used."""


class LoadError(InputError):
    """A rule file has mistakes. All of them are in `diagnostics`."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(tuple(diagnostics))
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(diagnostic.render() for diagnostic in self.diagnostics)


class RuleFault(RulekitError):
    """In play, a rule file asked for something impossible, such as a card from an empty pile.

    `owner` says whose logic was running, as in "rule deal" or "bot careful".
    """

    def __init__(self, problem: str, owner: str = "", span: Span | None = None) -> None:
        super().__init__(problem, owner, span)
        self.problem = problem
        self.owner = owner
        self.span = span

    def __str__(self) -> str:
        place = f"{self.span}: " if self.span else ""
        owner = f"in {self.owner}: " if self.owner else ""
        return f"{place}{owner}{self.problem}"


class LimitReached(RuleFault):
    """In play, the rules went past a stated limit: on work, numbers, lists or the depth of events."""


class Overworked(LimitReached):
    """The setup or a turn has used up its work."""


def check_argument(name: str, value: object, kind: type) -> None:
    """For the public functions, where a wrong type would otherwise fail far from its cause."""
    if not isinstance(value, kind):
        hint = " `rulekit.load` gives one." if kind.__name__ == "Game" else ""
        raise InputError(f"`{name}` must be of type {kind.__name__}, not {type(value).__name__}.{hint}")
