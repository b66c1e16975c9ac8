"""A checked game, ready to be played, tested or printed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from attrs import frozen

from rulekit.base.diagnostics import Diagnostic
from rulekit.base.errors import InputError
from rulekit.base.spans import SourceFile, Span
from rulekit.model import logic
from rulekit.model.components import Components
from rulekit.model.logic import Expr, Stmt, expressions_in, statements_in
from rulekit.model.types import Type
from rulekit.syntax.paths import Sources


@frozen
class Slot:
    name: str
    type: Type


@frozen
class Event:
    """`slots` are those of the phrase, in order, and then any values that a movement rule may read.

    A hook is there for house rules, and stories do not tell of it.
    """

    phrase: tuple[str | Slot, ...]
    slots: tuple[Slot, ...]
    builtin: str = ""
    is_hook: bool = False

    def __str__(self) -> str:
        return " ".join(part if isinstance(part, str) else part.name for part in self.phrase)


@frozen(eq=False)
class Reaction:
    """One trigger and its block. `timing` is before, instead or when; in a law, when or after.

    A constant in the trigger is part of `guard`. One that `is_upkeep` is not written in the file: it counts
    `times` for the trigger after it.
    """

    timing: str
    event: int
    guard: Expr | None
    body: tuple[Stmt, ...]
    span: Span
    is_upkeep: bool = False

    @property
    def may_go_on(self) -> bool:
        """Whether the event's other rules may run after this `instead of` rule."""
        return any(isinstance(found, logic.AsUsual) for found in statements_in(self.body))

    def expressions(self) -> Iterator[Expr]:
        yield from self.guard.walk() if self.guard else ()
        yield from expressions_in(self.body)


@frozen(eq=False)
class Rule:
    name: str
    sentence: str
    reactions: tuple[Reaction, ...]
    span: Span
    section: str = ""
    is_ruling: bool = False
    question: str = ""

    def conditions(self) -> Iterator[Expr]:
        """Every part of what decides whether the rule applies."""
        return (part for reaction in self.reactions if reaction.guard for part in reaction.guard.walk())

    def expressions(self) -> Iterator[Expr]:
        yield from self.conditions()
        for reaction in self.reactions:
            yield from expressions_in(reaction.body)

    def statements(self) -> Iterator[Stmt]:
        return (found for reaction in self.reactions for found in statements_in(reaction.body))


def in_firing_order(pairs: Sequence[tuple[Rule, Reaction]]) -> list[tuple[Rule, Reaction]]:
    """Of one event: its `before` rules, its `instead of` rules from the newest, then its `when` rules."""
    before, instead, when = ([p for p in pairs if p[1].timing == t] for t in ("before", "instead", "when"))
    return [*before, *reversed(instead), *when]


@frozen(eq=False)
class Law:
    name: str
    sentence: str
    always: tuple[Expr, ...]
    sometimes: tuple[Expr, ...]
    reactions: tuple[Reaction, ...]
    span: Span
    inherited: bool = False

    def expressions(self) -> Iterator[Expr]:
        yield from (part for test in (*self.always, *self.sometimes) for part in test.walk())
        yield from (part for reaction in self.reactions for part in reaction.expressions())


@frozen(eq=False)
class Define:
    """A define, checked for one list of argument types."""

    name: str
    parameters: tuple[int, ...]
    body: Expr
    is_built_in: bool = False


@frozen(eq=False)
class Bot:
    """For each choice, a condition on local 0, the player, and local 1, an option."""

    name: str
    sentence: str
    accepts: Mapping[str, Expr]
    span: Span

    def expressions(self) -> Iterator[Expr]:
        return (part for test in self.accepts.values() for part in test.walk())


@frozen(eq=False)
class Example:
    """`player` is local 0. An inherited example that no longer makes sense has `misfit` and no steps.

    `laws` must hold while its `when` lines are played. In `written_title` no setting is filled in.
    """

    title: str
    subjects: tuple[str, ...]
    players: int
    steps: tuple[Stmt, ...]
    span: Span
    inherited: bool = False
    misfit: str = ""
    laws: tuple[str, ...] = ()
    written_title: str = ""

    @property
    def key(self) -> str:
        """What `accept` and `drop` know it by."""
        return self.written_title.lower()

    @property
    def has_when(self) -> bool:
        return any(isinstance(step, logic.Happen) for step in self.steps)


@frozen(eq=False)
class Report:
    name: str
    sentence: str
    value: Expr


# The shown value that is the total.
SCORE = "score"


@frozen(eq=False)
class Shown:
    """A value for display. If it is each player's, `player` is the local that says whose.

    One that `is_repeat` only reads off something that is on the table anyway.
    """

    name: str
    label: str
    value: Expr
    player: int | None
    span: Span
    is_repeat: bool


@frozen
class Remark:
    """`kind` is credit, note, flaw or reconstructed. The last may name the `tables` that are guesses."""

    kind: str
    name: str
    sentence: str
    span: Span
    tables: tuple[str, ...] = ()


@frozen
class PrintedCount:
    """How many of something the printed rules list, and how many this game has. `table` may be tokens."""

    label: str
    table: str
    printed: int
    actual: int


@frozen
class Waiver:
    law: str
    reason: str
    span: Span


BUILTIN_LAWS = {
    "components_conserved": "No card or token is ever made or lost.",
    "no_faults": "The rules never ask for something impossible.",
    "game_ends": "Every game comes to an end.",
}


@frozen(eq=False, repr=False)
class Game:
    """Sentences have their settings filled in. Rules are in firing order.

    `base` is the rule file that a variant is measured against: its base, or the original game if it
    has several. `reference`, `overrides` and `sources` load this game again. `accepted` has the
    `accept example` lines, by the example's title in small letters.
    """

    id: str
    title: str
    about: str
    players: range
    turn_limit: int
    parts: Components
    events: tuple[Event, ...]
    choices: Mapping[str, Type]
    defines: tuple[Define, ...]
    rules: tuple[Rule, ...]
    laws: tuple[Law, ...]
    waivers: Mapping[str, Waiver]
    bots: tuple[Bot, ...]
    examples: tuple[Example, ...]
    accepted: Mapping[str, Span]
    reports: tuple[Report, ...]
    shown: tuple[Shown, ...]
    remarks: tuple[Remark, ...]
    declarations: Mapping[tuple[str, str], tuple[Span, ...]]
    files: tuple[SourceFile, ...]
    base: Path | None
    reference: str
    overrides: tuple[str, ...]
    sources: Sources
    warnings: tuple[Diagnostic, ...] = ()
    printed_counts: tuple[PrintedCount, ...] = ()
    # Those that no rule, table or other setting reads, so that bots at one table may differ in them.
    settings_outside_rules: frozenset[str] = frozenset()

    def __repr__(self) -> str:
        return f"<Game {self.id}>"

    @property
    def bot_names(self) -> tuple[str, ...]:
        """The default bot comes first."""
        return tuple(dict.fromkeys([*(bot.name for bot in self.bots), "random"]))

    @property
    def law_sentences(self) -> dict[str, str]:
        """Of every law, the built-in ones last. A declared law with the name of one of those adds to it."""
        sentences = {law.name: law.sentence for law in self.laws}
        for name, built_in in BUILTIN_LAWS.items():
            sentences[name] = " ".join(dict.fromkeys([built_in, sentences.get(name, built_in)]))
        return sentences

    @property
    def score(self) -> Shown | None:
        return next((found for found in self.shown if found.name == SCORE), None)

    def reactions(self) -> Iterator[tuple[Rule, Reaction]]:
        return ((rule, reaction) for rule in self.rules for reaction in rule.reactions)

    def statements(self) -> Iterator[Stmt]:
        return (found for rule in self.rules for found in rule.statements())

    def expressions(self) -> Iterator[Expr]:
        """Every part of its rules, laws, bots and reports, but not of the defines that they use."""
        owners: list[Rule | Law | Bot] = [*self.rules, *self.laws, *self.bots]
        yield from (part for owner in owners for part in owner.expressions())
        yield from (part for report in self.reports for part in report.value.walk())

    def with_defines(self, parts: Iterable[Expr], seen: set[int] | None = None) -> list[Expr]:
        """`parts`, and then every part of the defines that they use, also through others, each once.

        The defines in `seen` are left out, and those that are met are added to it.
        """
        found, seen = list(parts), set() if seen is None else seen
        for part in found:
            if isinstance(part, logic.UseDefine) and part.define not in seen:
                seen.add(part.define)
                found += self.defines[part.define].body.walk()
        return found

    def check_players(self, players: int) -> None:
        if players not in self.players:
            raise InputError(f"{self.title} is for {player_range(self.players)}, not {players}.")


def player_range(counts: Sequence[int]) -> str:
    fewest, most = counts[0], counts[-1]
    return f"{fewest} to {most} players" if most > fewest else f"{most} player{'s' * (most > 1)}"
