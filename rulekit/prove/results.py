"""What `prove` found, as plain data."""

from attrs import frozen

from rulekit.conform.results import Failure
from rulekit.model.game import Game

PROVED, BROKEN, OPEN = "proved", "broken", "open"


@frozen
class LawVerdict:
    """`verdict` is proved, broken or open, and `players` are the numbers of players that it is about.

    `method` is induction, every position, a game, or several of these; for an open law it is empty. `reason`
    says in words how it was proved and what that leaves aside, or why it was not. `position` is the one that
    induction could not rule out. `proved_for` has the numbers of players for which even an open law is
    proved.
    """

    law: str
    verdict: str
    players: tuple[int, ...]
    method: str
    reason: str
    position: tuple[str, ...] = ()
    waived: bool = False
    proved_for: tuple[int, ...] = ()


@frozen
class Proof:
    """`failures` has a game for each law that is broken and not waived."""

    game: Game
    seed: int
    players: tuple[int, ...]
    laws: tuple[LawVerdict, ...]
    failures: tuple[Failure, ...]

    def _with(self, verdict: str) -> tuple[str, ...]:
        return tuple(found.law for found in self.laws if found.verdict == verdict)

    @property
    def proved(self) -> tuple[str, ...]:
        return self._with(PROVED)

    @property
    def broken(self) -> tuple[str, ...]:
        return self._with(BROKEN)

    @property
    def open(self) -> tuple[str, ...]:
        return self._with(OPEN)

    @property
    def ok(self) -> bool:
        return not self.failures
