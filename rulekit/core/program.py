"""A core program, with the lists that its numbers point into."""

from collections.abc import Mapping

from attrs import frozen

from rulekit.base.spans import Span
from rulekit.core.conditions import Condition
from rulekit.core.nodes import AskKind, Function
from rulekit.core.state import Array
from rulekit.model.game import Game
from rulekit.model.logic import Stmt
from rulekit.model.types import NUMBER, Type


@frozen
class Mode:
    """What is switched off is left out of the program. Coverage counts rules, and also their `branches`.

    In a `seeded` program the bots answer every choice themselves, and no shuffle is left open. One that
    `explores` always leaves them open, and has each step of a turn as an entry. Its bots and reports reveal
    the cards that they read. If it has laws, none but rules do, and a read of an open card emits `peek`.
    With `parts` it tells how each part of a rule's conditions comes out. With `distances` it tells that of
    every condition, with what it compared, and how much work each bot did. With `scores` it has SCORE_ENTRY.
    With `options` it emits what each choice offers and what is taken, as `option_log.py` says.
    """

    trace: bool = False
    laws: bool = False
    coverage: bool = False
    examples: bool = False
    branches: bool = True
    seeded: bool = False
    explores: bool = False
    parts: bool = False
    distances: bool = False
    scores: bool = False
    options: bool = False


@frozen
class Site:
    """A place in the rules. `role` is rule, law, bot, report, shown or example."""

    role: str
    name: str
    span: Span

    def __str__(self) -> str:
        return f'{self.role} "{self.name}"' if self.role == "example" else f"{self.role} {self.name}"


@frozen
class Point:
    """Something that is counted. `kind` is rule, then, else, law or sometimes; `owner` is its rule or law."""

    kind: str
    owner: str
    span: Span


@frozen
class Check:
    """An expectation, and the parts of it whose values explain a failure."""

    site: Site
    probes: tuple[tuple[str, Type], ...]


@frozen
class Question:
    """What an Ask is about: a die, `random` or a choice by its name, or a statement of an example."""

    kind: AskKind
    name: str = ""
    type: Type = NUMBER
    optional: bool = False
    statement: Stmt | None = None
    site: Site | None = None
    # Whether it asks for one item of a choice of several.
    several: bool = False
    # A choice `in secret`, or chance that is a secret. Before that, `confide` emits who is told of it.
    secret: bool = False


# The questions that the prelude asks come first in every program.
PRELUDE_QUESTIONS = tuple(
    map(Question, (AskKind.SHUFFLE, AskKind.REVEAL, AskKind.BELOW, AskKind.MISJUDGES, AskKind.ORDER))
)


@frozen(eq=False)
class Program:
    """Serves any number of players.

    A host calls the `entries`: `step`, `play_until`, `end_game`, `upcoming` and `reveal` of the prelude,
    and those that the functions below name.
    """

    game: Game
    mode: Mode
    arrays: Mapping[str, Array]
    functions: Mapping[str, Function]
    entries: tuple[str, ...]
    sites: tuple[Site | None, ...]
    checks: tuple[Check, ...]
    points: tuple[Point, ...]
    questions: tuple[Question, ...]
    conditions: tuple[Condition, ...] = ()


def bot_entry(bot: str, choice: str) -> str:
    """Takes a seat and an option, and says whether the bot accepts it."""
    return f"bot {bot} at {choice}"


def policy_entry(function: str, choice: str) -> str:
    """That function of the prelude's bots, for that choice. It is no entry of a seeded program."""
    return f"{function}<{choice}>"


def report_entry(report: str) -> str:
    return f"report {report}"


def shown_entry(name: str) -> str:
    """Takes a viewer and a player. It gives none after a fault, such as a look at what is hidden."""
    return f"shown {name}"


# Takes a player, and gives the score as one who sees everything would, or none after a fault.
# Of a program with shortcuts, to call before it goes on with a game that another began.
RESUME_ENTRY = "resume"
SCORE_ENTRY = "score"


def example_entry(number: int) -> str:
    return f"example {number}"
