"""What a run of the conformance suite found, as plain data."""

from math import expm1, floor, log
from pathlib import Path

from attrs import field, frozen

from rulekit.base.spans import Span
from rulekit.conform.findings import Finding
from rulekit.conform.referee import NO_FAULTS
from rulekit.model.game import Game

_DOUBT = 0.05


@frozen
class CausingLine:
    """A line of a variant, and what it does, in `words`."""

    place: Span
    words: str


@frozen
class Repair:
    """The `text` to put in the `place` of a cause, which is empty to leave it out, and that in `words`.

    So many `games` with a `seed` that had no part in finding it did not break the law, or one that held.
    """

    place: Span
    text: str
    words: str
    seed: int
    games: int


@frozen
class Failure:
    """`kind` is law, sometimes or example. For an example, `law` is its title.

    `place` is where it is declared, and `line` is the line that failed. `values` are those that made it
    fail. `example` is a block to paste into the rule file, if the game can be written as one.

    `story` is the whole game up to the failure. `last_turn` is its end, `position` is how things stood before
    that, and `rest_of_turn` what followed. `problem` says in plain words what is wrong. An example `is_fault`
    if a rule faulted in it. If a turn was too long to tell, the story is `cut` in it. An `endless` game
    was stopped at the turn limit. `unsaved` says why there is no `replay`, if one could not be written.

    `causes` and `repairs` are None until they have been looked for, in `diagnosis.py`, which plays the
    `finding` again. With `numbers_left`, the causes had more numbers or values than were tried.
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
    position: tuple[str, ...] = ()
    last_turn: tuple[str, ...] = ()
    rest_of_turn: tuple[str, ...] = ()
    problem: str = ""
    is_fault: bool = False
    cut: bool = False
    endless: bool = False
    unsaved: str = ""
    causes: tuple[CausingLine, ...] | None = None
    repairs: tuple[Repair, ...] | None = None
    numbers_left: bool = False
    finding: Finding | None = field(default=None, repr=False, eq=False)


@frozen
class Change:
    """An inherited example that comes out differently or, unless it `fits`, cannot be played any more.

    `line` is the first that fails, and `now` says how, if there are words for it. `causes` are the lines
    that did it, or None if that is not known. `earlier_accept` is a line that accepts another result.
    """

    title: str
    place: Span
    fits: bool
    line: Span | None
    now: str
    values: tuple[tuple[str, str], ...]
    causes: tuple[CausingLine, ...] | None
    accepted: bool
    earlier_accept: Span | None
    accept_line: str


@frozen
class DeadRule:
    """A rule of the base that fired in `fired` of its `games`, and in none of the variant's.

    If it `has_change`, one of its examples has changed, and accepting that settles it.
    """

    name: str
    sentence: str
    place: Span
    fired: int
    games: int
    has_change: bool


@frozen
class Waived:
    law: str
    reason: str
    seen_to_fail: bool


@frozen
class Gap:
    """Something that no game reached. `kind` is rule, words, then, else or law; `owner` is its name.

    For a part of a condition, `kind` is the way that it never came out: true or false.
    """

    kind: str
    owner: str
    place: Span
    reached_by_example: bool


@frozen
class Conformance:
    """`laws` are all of the game's, and `examples` the titles of those that came out as written.

    `changed` are the titles of inherited examples that a variant makes come out differently. `unmet`
    are the laws whose `sometimes` no game met, where that is no failure, and `untried` those that
    never came up. `players` are the counts that were played. `not_run` are the titles of the examples that
    were left out once another had run into a limit. Of the `games`, `fair_games` were left wholly to
    chance and the bots. `steered` games come on top of them.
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
    untried: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    dead_rules: tuple[DeadRule, ...] = ()
    needless_accepts: tuple[Span, ...] = ()
    not_run: tuple[str, ...] = ()
    fair_games: int = 0
    steered: int = 0

    @property
    def rules_out(self) -> int | None:
        """A fault in one random game of so many would have shown, 19 times in 20."""
        if not (self.ok and self.fair_games):
            return None
        one_in = floor(-1 / expm1(log(_DOUBT) / self.fair_games))
        # Rounded down to two figures.
        unit: int = 10 ** max(0, len(str(one_in)) - 2)
        return one_in // unit * unit if one_in > 1 else None

    @property
    def broken(self) -> tuple[str, ...]:
        names = {failure.law for failure in self.failures if failure.kind != "example"}
        if NO_FAULTS not in self.game.waivers and any(failure.is_fault for failure in self.failures):
            names.add(NO_FAULTS)
        return tuple(law for law in self.laws if law in names)

    @property
    def held(self) -> tuple[str, ...]:
        others = {*self.broken, *self.unmet, *self.untried, *(waived.law for waived in self.waived)}
        return tuple(law for law in self.laws if law not in others)

    @property
    def to_look_at(self) -> int:
        """How many of a variant's changes its author has not accepted."""
        examples = sum(not change.accepted for change in self.changes)
        return examples + sum(not rule.has_change for rule in self.dead_rules)

    @property
    def ok(self) -> bool:
        return not self.failures
