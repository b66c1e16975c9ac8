"""What the parts of the compiler share: the mode, and the tables that generated code points into."""

import ast
from typing import Any

from attrs import frozen

from rulekit.engine.compiler.nodes import const, item, load
from rulekit.model.game import Game
from rulekit.model.logic import Do, statements_in
from rulekit.model.types import Type
from rulekit.spans import Span


@frozen
class Mode:
    """What is switched off is not compiled in."""

    trace: bool = False
    laws: bool = False
    coverage: bool = False
    examples: bool = False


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
        self._find_points()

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
        if (subject, kind) not in self._point_numbers or not (
            self.mode.coverage or kind in ("law", "sometimes")
        ):
            return []
        return [ast.AugAssign(self.hits_of(subject, kind, storing=True), ast.Add(), const(1))]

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
