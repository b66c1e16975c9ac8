"""`player lands on another pawn`: a landing whose block runs for each pawn of another player there."""

from rulekit.base.spans import Span
from rulekit.loader.scope import Binding, Names, Scope
from rulekit.loader.typecheck.coercion import builtin
from rulekit.loader.typecheck.counters import all_of
from rulekit.loader.typecheck.table_words import named_local, other_pawns
from rulekit.model import logic
from rulekit.model.logic import Block, Builtin, Expr, expressions_in, is_local
from rulekit.model.types import NUMBER, PAWN, PLAYER, YESNO

MET = ("other", "other_pawn")


class Meeting:
    def __init__(self, names: Names, span: Span) -> None:
        self.names, self.span = names, span
        self.player, self.pawn = (
            named_local(of, name, names.new_local(of).number, span)
            for of, name in zip((PLAYER, PAWN), MET, strict=True)
        )

    def naming(self, scope: Scope) -> Scope:
        for local in (self.player, self.pawn):
            scope = scope.binding(local.span.text, Binding(local.number, local.type))
        return scope

    def for_each(self, tests: list[Expr], body: Block) -> tuple[list[Expr], Block]:
        """The guard's parts and the block. The tests that are about the other pawn pick out the pawns."""
        span, pawns = self.span, other_pawns(self.names, self.span)
        owner = builtin(Builtin.PAWN_OWNER, PLAYER, self.pawn)

        def by_pawn(expr: Expr) -> Expr:
            return owner if is_local(expr, self.player.number) else expr.with_operands(by_pawn)

        met = (self.player.number, self.pawn.number)
        picking = [test for test in tests if any(is_local(part, n) for part in test.walk() for n in met)]
        if condition := all_of([*map(by_pawn, picking)], span):
            clause = logic.Clause(self.pawn, pawns, condition)
            pawns = logic.Comprehension(pawns.type, span, self.pawn, (clause,))
        if any(is_local(part, self.player.number) for part in expressions_in(body)):
            body = (logic.Let(span, owner, self.player.number), *body)
        size, zero = builtin(Builtin.LENGTH, NUMBER, pawns), logic.Literal(NUMBER, span, 0)
        parts = [logic.Compare(YESNO, span, ">", size, zero), *(t for t in tests if t not in picking)]
        return parts, (logic.ForEach(span, pawns, self.pawn.number, body),)
