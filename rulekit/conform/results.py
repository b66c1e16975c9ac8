"""What a run of the conformance suite found, as plain data."""

from pathlib import Path

from attrs import frozen

from rulekit.model.game import Game
from rulekit.spans import Span


@frozen
class Failure:
    """`kind` is law, sometimes or example. For an example, `law` is its title.

    `place` is where it is declared, and `line` is the line that failed. `values` are those that made it
    fail. `example` is a block to paste into the rule file, if the game can be written as one.
    """

    kind: str
    law: str
    sentence: str
    place: Span | None
    players: int = 0
    turns: int = 0
    story: tuple[str, ...] = ()
    line: Span | None = None
    values: tuple[tuple[str, str], ...] = ()
    explanation: tuple[str, ...] = ()
    example: str = ""
    replay: Path | None = None
    remembered: bool = False


@frozen
class Waived:
    law: str
    reason: str
    seen_to_fail: bool


@frozen
class Gap:
    """Something that no game reached. `kind` is rule, words, then, else or law; `owner` is its name."""

    kind: str
    owner: str
    place: Span
    reached_by_example: bool


@frozen
class Conformance:
    """`laws` are all that were tried, and `examples` the titles of those that came out as written.

    `changed` are the titles of inherited examples that a variant makes come out differently. `unmet`
    are the laws whose `sometimes` no game met, where that is no failure.
    """

    game: Game
    seed: int
    games: int
    turns: int
    scenarios: int
    players: tuple[int, ...]
    laws: tuple[str, ...]
    examples: tuple[str, ...]
    changed: tuple[str, ...]
    failures: tuple[Failure, ...]
    waived: tuple[Waived, ...]
    gaps: tuple[Gap, ...]
    unmet: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.failures
