"""Writes laws, of which it tells only that they are broken."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rulekit.backends.wasm.shortcuts.choices import ShortcutWriter
from rulekit.backends.wasm.shortcuts.context import Context
from rulekit.core import nodes as core
from rulekit.core.lowering.expressions import ExpressionWriter
from rulekit.core.lowering.statements import REMEMBER
from rulekit.core.lowering.unit import Unit
from rulekit.core.nodes import YES, Const, Term
from rulekit.model import logic
from rulekit.model.game import Slot
from rulekit.model.logic import Expr

W = TypeVar("W", bound=ExpressionWriter)


class LawWriter(ShortcutWriter):
    def __init__(self, context: Context, unit: Unit, role: str, slots: Sequence[Slot] = ()) -> None:
        super().__init__(context, unit, role, slots)
        # Works out, before the event, what `old(...)` will ask for.
        self._beforehand: list[core.Command] = []

    def expect(self, condition: Expr, witnesses: tuple[Expr, ...] = ()) -> None:
        with self.when(core.negation(self.term(condition))):
            self.add(core.Store("broken", Const(self.unit.law_numbers[self.name]), YES))

    def _term(self, expr: Expr) -> Term:
        if not isinstance(expr, logic.Old):
            return super()._term(expr)
        if self._is_known_beforehand(expr):
            early = self._beside(LawWriter(self.context, self.unit, self.role), self._beforehand)
            with early.measured() as cost:
                value = early.variable(early.term(expr.operand))
            self.spend_again(cost)
            return value
        # What shortcuts remember is of the present.
        plain = self._beside(ExpressionWriter(self.unit, self.reader), self.commands)
        plain.past = self.past
        return plain.term(expr)

    def _beside(self, other: W, commands: list[core.Command]) -> W:
        other.site, other.commands, other._temporaries = self.site, commands, self._temporaries
        return other

    def _is_known_beforehand(self, old: logic.Old) -> bool:
        """It is then worked out even where a guard keeps the law from asking, so it should not fault."""
        return all(number < len(self.slots) for number in self.analysis[old].free) and not any(
            isinstance(part, logic.Present | logic.Old)
            or (isinstance(part, logic.Arithmetic) and part.sign in ("/", "mod"))
            for part in self.unit.game.with_defines([*old.operand.walk()])
        )

    def remembering(self, body: Iterable[core.Command]) -> core.Body:
        swap = [core.Call(None, "swap_budgets", ())] * bool(self._beforehand)
        early = REMEMBER, *swap, *self._beforehand, *swap
        return super().remembering(
            found for each in body for found in (early if each is REMEMBER else [each])
        )
