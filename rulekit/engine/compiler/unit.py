"""What the parts of the compiler share: the mode, and the tables that generated code points into."""

import ast
from collections import defaultdict
from typing import Any

from attrs import frozen

from rulekit.engine.compiler.nodes import assign, const, item, load
from rulekit.model.events import SPACE_SLOT
from rulekit.model.game import Game, Reaction, Rule
from rulekit.model.logic import Do, statements_in
from rulekit.model.settling import Candidates
from rulekit.model.types import SPACE, Type
from rulekit.spans import Span


@frozen
class Mode:
    """What is switched off is not compiled in. Coverage counts rules, and also their `branches`."""

    trace: bool = False
    laws: bool = False
    coverage: bool = False
    examples: bool = False
    branches: bool = True


@frozen
class Site:
    """A place in the rules. `role` is rule, law, bot, report or example."""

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


class Unit:
    def __init__(self, game: Game, mode: Mode) -> None:
        self.game = game
        self.mode = mode
        self.functions: list[ast.stmt] = []
        self.constants: dict[str, Any] = {}
        # Line 1 is for code that belongs to no rule.
        self.sites: list[Site | None] = [None, None]
        self.checks: list[Check] = []
        self.points: list[Point] = []
        self._point_numbers: dict[tuple[object, str], int] = {}
        self._constant_names: dict[object, str] = {}
        self.compiled: set[str] = set()
        self.rules_of: dict[int, list[tuple[Rule, Reaction]]] = defaultdict(list)
        for rule, reaction in game.reactions():
            self.rules_of[reaction.event].append((rule, reaction))
        self._spaces = Candidates(game.parts, SPACE, defines=game.defines)
        self._spaces_of: dict[Reaction, frozenset[int]] = {}
        self._find_points()

    def spaces_of(self, reaction: Reaction) -> frozenset[int]:
        """Where a reaction to a movement event may apply."""
        if reaction not in self._spaces_of:
            self._spaces_of[reaction] = self._spaces.passing(reaction.guard, SPACE_SLOT)
        return self._spaces_of[reaction]

    def _find_points(self) -> None:
        for rule, reaction in self.game.reactions():
            self._add_point(reaction, Point("rule", rule.name, reaction.span))
            for statement in statements_in(reaction.body):
                if statement.do in (Do.IF, Do.CHOOSE):
                    self._add_point(statement, Point("then", rule.name, statement.span))
                    if statement.orelse:
                        self._add_point(statement, Point("else", rule.name, statement.orelse[0].span))
        for law in self.game.laws:
            for reaction in law.reactions:
                self._add_point(reaction, Point("law", law.name, reaction.span))
            for condition in law.sometimes:
                self._add_point(condition, Point("sometimes", law.name, condition.span))

    def _add_point(self, subject: object, point: Point) -> None:
        self._point_numbers[subject, point.kind] = len(self.points)
        self.points.append(point)

    def hits_of(self, subject: object, kind: str, *, storing: bool = False) -> ast.Subscript:
        return item("hits", const(self._point_numbers[subject, kind]), storing=storing)

    def count(self, subject: object, kind: str) -> list[ast.stmt]:
        covered = self.mode.coverage and (kind == "rule" or self.mode.branches)
        if (subject, kind) not in self._point_numbers or not (covered or kind in ("law", "sometimes")):
            return []
        one_more = ast.BinOp(self.hits_of(subject, kind), ast.Add(), const(1))
        return [assign(self.hits_of(subject, kind, storing=True), one_more)]

    def site(self, role: str, name: str, span: Span) -> int:
        self.sites.append(Site(role, name, span))
        return len(self.sites) - 1

    def shared(self, value: Any, key: object = None) -> ast.expr:
        """A global for a value that is not a Python literal. Equal keys share one."""
        name = self._constant_names.get(key) if key else None
        if name is None:
            name = self._constant_names[key] = f"k{len(self.constants)}"
            self.constants[name] = value
        return load(name)

    def has_shared(self, key: object) -> bool:
        return key in self._constant_names
