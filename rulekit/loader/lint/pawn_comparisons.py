"""Finds `is` and `in` on pawns that a reader could take for "the same space" or for "the same pawn"."""

from collections.abc import Iterator
from itertools import accumulate

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.spans import Span
from rulekit.loader.typecheck.coercion import is_itself
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import (
    FIRST_FREE_LOCAL,
    Builtin,
    Expr,
    Stmt,
    argument_of,
    statements_in,
)
from rulekit.model.types import PAWN, list_of


def doubtful_comparisons(game: Game) -> Iterator[Diagnostic]:
    if not game.parts.pawns:
        return
    reactions = [reaction for _, reaction in game.reactions()]
    reactions += (reaction for law in game.laws for reaction in law.reactions)
    blocks = [statement for reaction in reactions for statement in reaction.body]
    parts = [*game.expressions()]
    # A define comes after those that it uses, and its uses must be seen first.
    parts += (part for define in reversed(game.defines) for part in define.body.walk())
    pawns = _Pawns(game, list(statements_in(blocks)), parts)
    yield from {found.span: found for part in parts if (found := pawns.doubt(part))}.values()


class _Pawns:
    """Knows where each named pawn comes from."""

    def __init__(self, game: Game, statements: list[Stmt], parts: list[Expr]) -> None:
        self.defines = game.defines
        self.one_each = len({pawn.owner for pawn in game.parts.pawns} - {None}) == len(game.parts.pawns)
        # The locals that stand for something written like `p.pawn`, or for a list of such.
        self.held: set[int | None] = set()
        # For the locals that run over one player's pawns, how that player is written.
        self.owners: dict[int | None, str] = {}
        for statement in statements:
            if isinstance(statement, logic.Let) and self._is_held(statement.value):
                self.held.add(statement.local)
            elif isinstance(statement, logic.ForEach | logic.Choose):
                self._note_owner(
                    statement.local,
                    statement.items if isinstance(statement, logic.ForEach) else statement.options,
                )
        for part in parts:
            if isinstance(part, logic.Comprehension | logic.Leaders):
                for clause in part.clauses:
                    self._note_owner(clause.name.number, clause.source)
            elif isinstance(part, logic.UseDefine):
                bound = zip(self.defines[part.define].parameters, part.arguments, strict=True)
                self.held.update(local for local, argument in bound if self._is_held(argument))

    def _note_owner(self, local: int | None, items: Expr) -> None:
        if owner := argument_of(Builtin.PAWNS_OF, items):
            self.owners[local] = owner.span.text.lower()

    def _is_held(self, expr: Expr) -> bool:
        if expr.type not in (PAWN, list_of(PAWN)) or is_itself(expr):
            return False
        if isinstance(expr, logic.Present | logic.Comprehension):
            return self._is_held(expr.operands[0])
        if isinstance(expr, logic.UseDefine):
            return self._is_held(self.defines[expr.define].body)
        return isinstance(expr, logic.Held) or (
            isinstance(expr, logic.LocalName) and expr.number in self.held
        )

    def _owner(self, pawn: Expr) -> str | None:
        if not isinstance(pawn, logic.LocalName):
            return None
        return "player" if pawn.number < FIRST_FREE_LOCAL else self.owners.get(pawn.number)

    def doubt(self, test: Expr) -> Diagnostic | None:
        if not isinstance(test, logic.Compare | logic.InList):
            return None
        (left, right), sign = test.operands, test.sign if isinstance(test, logic.Compare) else "in"
        if is_itself(left) or is_itself(right):
            return None
        if (one := _pawn_for_space(left)) and (other := _pawn_for_space(right)):
            if self.one_each or (self._is_held(one) and self._is_held(other)):
                return None
            held = one if isinstance(one, logic.Held) else other
            return _mistake(test, held, was="space")
        if left.type != PAWN or logic.Literal in (type(left), type(right)):
            return None
        owners = {self._owner(left), self._owner(right)}
        of_two_players = sign == "==" and len(owners - {None}) == 2
        if not (self._is_held(left) or self._is_held(right) or of_two_players):
            return None
        return _mistake(test, left, was="itself")


def _mistake(test: Expr, pawn: Expr, *, was: str) -> Diagnostic:
    """Either word after one of the pawns settles it. `was` is the one that earlier releases took."""
    span = _with_brackets(pawn.span)
    name = f"({span.text})" if isinstance(pawn, logic.Conditional) else span.text
    fixes = {word: Fix(span, f"{name}.{word}") for word in ("space", "itself")}
    hint = f"For the same space, write `{name}.space` here. For the very same pawn, write `{name}.itself`."
    title = "This could ask whether the pawns share a space, or whether they are the same pawn."
    return Diagnostic(
        Code.PAWN_OR_SPACE, title, test.span, hint, fixes=(fixes["space"],), upgrade=(fixes[was],)
    )


def _with_brackets(span: Span) -> Span:
    """A span leaves out the brackets around its first and its last part."""
    depths = [0, *accumulate((letter == "(") - (letter == ")") for letter in span.text)]
    text, start, end = span.file.text, span.start, span.end
    for _ in range(-min(depths)):
        start = text.rindex("(", 0, start)
    for _ in range(depths[-1] - min(depths)):
        end = text.index(")", end) + 1
    return Span(span.file, start, end)


def _pawn_for_space(expr: Expr) -> Expr | None:
    """The pawn, if it stands for its space without `.space` being written."""
    pawn = argument_of(Builtin.SPACE_OF, expr)
    return pawn if pawn and pawn.span == expr.span else None
