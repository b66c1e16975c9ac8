"""Games that broke a law, kept so that they can be played again."""

from collections.abc import Sequence

from attrs import frozen

from rulekit.conform.cases import Audited, Case
from rulekit.engine.machine import Machine
from rulekit.engine.replay.answers import Answer, Script
from rulekit.engine.sources import Source


@frozen
class Finding:
    """`answers` come first, as far as they fit, and `case` does the rest. `turn` is when the law broke.

    A finding is `complete` if its answers lead all the way there. It is `costly` if that turn ends in
    a fault after so much work that it is played again only to tell it. It is `endless` if it was stopped at
    the turn limit. The name `game_ends` does not tell that, as a declared law may add to the built-in one.
    """

    case: Case
    answers: Sequence[Answer] = ()
    turn: int = 0
    remembered: bool = False
    complete: bool = False
    costly: bool = False
    endless: bool = False

    @property
    def players(self) -> int:
        return len(self.case.seats)

    @property
    def size(self) -> tuple[int, int]:
        return self.players, self.turn

    def source(self, machine: Machine) -> Source:
        rest = Audited(machine) if self.complete else self.case.source(machine)
        return Script(machine, self.answers, then=rest, lenient=True) if self.answers else rest
