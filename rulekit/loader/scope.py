"""What each name in a rule file stands for, and what is in reach at one place in it."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count

from attrs import evolve, frozen

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.spans import Span
from rulekit.loader.components.column_use import ColumnUse
from rulekit.loader.row_index import RowIndex
from rulekit.model import logic
from rulekit.model.components import Components
from rulekit.model.game import Define, Event
from rulekit.model.logic import FIRST_FREE_LOCAL, Expr
from rulekit.model.types import NAMED_TYPES, Type, kind_type
from rulekit.syntax.mistakes import Mistakes
from rulekit.syntax.tree import Node

# Goes before the name of a shown value, which a define may have too.
SHOWN = "shown "


@frozen
class Binding:
    number: int
    type: Type
    optional: bool = False
    settable: bool = False
    span: Span | None = None


@frozen
class Scope:
    """`role` is rule, law, bot, define, shown value, example, constant or row.

    `remembers` allows `old(...)`. `choice` is the one that a bot's line is about. In a rule, `timing` is
    that of the trigger, and `count` gives its `times`.
    """

    role: str
    locals: Mapping[str, Binding] = {}
    event: Event | None = None
    remembers: bool = False
    choice: str = ""
    timing: str = ""
    count: Callable[[str, Span], Expr] | None = None

    def binding(self, name: str, local: Binding) -> "Scope":
        return evolve(self, locals={**self.locals, name: local})


class Names:
    """Everything declared so far in the game that is being loaded."""

    def __init__(self, mistakes: Mistakes, column_use: ColumnUse) -> None:
        self.mistakes = mistakes
        self.column_use = column_use
        self.parts = Components()
        self.players = range(1, 2)
        self.values: dict[str, Expr] = {}
        # What rows bring along. The file's own names hide these.
        self.built_in: dict[str, Expr] = {}
        # Each is an expression that still lacks its holder.
        self.members: dict[tuple[Type, str], logic.Member] = {}
        self.kind_values: dict[str, dict[str, int]] = {}
        self.space_numbers: dict[str, int] = {}
        self.spaces_named: dict[str, dict[int, Span]] = defaultdict(dict)
        # Numbers past the end of a track that has been reported as too short.
        self.spaces_excused: list[range] = []
        # Where a variant has moved a track's end.
        self.track_ends: dict[str, Span] = {}
        self.events: list[Event] = []
        self.choices: dict[str, tuple[Type, Span]] = {}
        # The names that the rules have bound where they offer each choice.
        self.around_choices: dict[str, set[str]] = defaultdict(set)
        self.define_nodes: dict[str, Node] = {}
        self.shown_nodes: dict[str, Node] = {}
        self.defines: list[Define] = []
        self.define_sizes: list[int] = []
        self.defines_asking_memory: set[int] = set()
        self.define_indices: dict[object, int] = {}
        # Each with the list that got its mistakes: one that went unreported must be found again.
        self.defines_rejected: dict[object, list[Diagnostic]] = {}
        self.defines_under_way: list[str] = []
        # For each local that a `for` or a choice binds: its name, its list and its condition.
        self.clauses: dict[int, tuple[Node, Node, Node]] = {}
        self.used: set[str] = set()
        # Where each name was looked for: in a scope, or after a dot among what a type has.
        self.lookups: dict[Span, Scope | Type] = {}
        self._indexes: dict[Type, RowIndex] = {}
        self._local_numbers = count(FIRST_FREE_LOCAL)

    @property
    def most_players(self) -> int:
        return self.players[-1]

    def index_of(self, holder: Type) -> RowIndex:
        """For use once all components are built."""
        if holder not in self._indexes:
            self._indexes[holder] = RowIndex(self.parts, holder)
        return self._indexes[holder]

    def new_local(
        self, of: Type, span: Span | None = None, *, optional: bool = False, settable: bool = False
    ) -> Binding:
        return Binding(next(self._local_numbers), of, optional, settable, span)

    def declare(self, name: str, meaning: Expr) -> None:
        if earlier := self.values.get(name):
            self.refuse_twice(name, meaning.span, earlier.span)
        self.values[name] = meaning

    def declare_constant(self, name: str, of: Type, value: object, span: Span) -> None:
        self.declare(name, logic.Literal(of, span, value))

    def declare_member(self, holder: Type, name: str, meaning: logic.Member) -> None:
        if earlier := self.members.get((holder, name)):
            self.refuse_twice(name, meaning.span, earlier.span)
        self.members[holder, name] = meaning

    def refuse_twice(self, name: str, span: Span, earlier: Span, *, instead: str = "") -> None:
        title = f"The name `{name}` is given to two things."
        hint = f"Call this one `{instead}`." if instead else "Give one of them another name."
        fix = Fix(span, instead) if instead else None
        self.mistakes.reject(Code.DECLARED_TWICE, title, span, hint, [("It is also used", earlier)], fix=fix)

    def type_named(self, name: Node, hint: str = "") -> Type:
        if name.name in self.kind_values:
            return kind_type(name.name)
        if name.name in NAMED_TYPES:
            return NAMED_TYPES[name.name]
        known = [*NAMED_TYPES, *self.kind_values]
        self.mistakes.unknown(
            f"There is no type or kind called `{name.text}`.", name.span, known, otherwise=hint
        )


def anyone(holder: Type, span: Span) -> Expr:
    """Stands in a member's meaning until a use says whose it is."""
    return logic.Literal(holder, span, None)
