"""Checks blocks of statements, and keeps track of the names that they bind."""

from collections.abc import Iterable
from contextlib import suppress

from attrs import evolve

from rulekit.base.diagnostics import Code, Fix
from rulekit.loader.scope import Names, Scope
from rulekit.loader.typecheck import example_statements
from rulekit.loader.typecheck.actions import ActionChecker
from rulekit.loader.typecheck.choices import CHOICES, ChoiceChecker
from rulekit.loader.typecheck.coercion import fit, mismatch
from rulekit.loader.typecheck.expressions import ExpressionChecker
from rulekit.loader.typecheck.names import hides_table_word, knows
from rulekit.model import logic
from rulekit.model.logic import Expr, Stmt, expressions_in
from rulekit.model.types import CARD, NONE, NUMBER, PILE, YESNO, Type, list_of
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import ABSENT, Node

_IN_LAWS = ("expect", "let", "if", "for", "nothing")
_STAGING = ("stack", "answers", "nobody_answers")


class StatementChecker:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.mistakes = names.mistakes
        self.expressions = ExpressionChecker(names)
        self.actions = ActionChecker(self.expressions)
        self.choices = ChoiceChecker(self.expressions, self.block)

    def block(self, nodes: Iterable[Node], scope: Scope) -> tuple[Stmt, ...]:
        for let, name in ((node, node[0]) for node in nodes if node.kind == "let"):
            if (outer := scope.locals.get(name.name)) and outer.settable:
                title = f"This makes a second `{name.text}`, which lasts only to the end of this block."
                hint = f"To change the first, write: set {name.text} = ..."
                fix = Fix(evolve(let.span, end=(let[1] or name).span.end), f"set {name.text}")
                self.mistakes.add(Code.DECLARED_TWICE, title, name.span, hint, fix=fix)
        return self.open_block(nodes, scope)[0]

    def open_block(self, nodes: Iterable[Node], scope: Scope) -> tuple[tuple[Stmt, ...], Scope]:
        """The statements that are sound, and the scope after the last."""
        statements: list[Stmt] = []
        named_draws = []
        mistakes_before = len(self.mistakes.found)
        for node in nodes:
            try:
                statement, scope = self._statement(node, scope)
                statements.append(statement)
                if (
                    isinstance(statement, logic.Draw)
                    and statement.local
                    and node[0].name != "card"
                    and not node[1]
                ):
                    named_draws.append((node[0], statement.local))
            except Rejected:
                if node.kind in ("let", "roll", "draw") and node[0].kind == "NAME":
                    self.mistakes.excuse(node[0].text)
                elif node.kind in ("for", *CHOICES) and scope.role == "rule":
                    # The line is wrong, but its blocks may have mistakes of their own.
                    with self.mistakes.excusing(
                        [part.name for part in node if part.kind == "NAME"][: 1 + (node.kind != "for")]
                    ):
                        for block in (part for part in node if part.kind == "block"):
                            self.block(block, scope)
        if named_draws and scope.role == "rule" and len(self.mistakes.found) == mistakes_before:
            self._refuse_unused(named_draws, statements)
        return tuple(statements), scope

    def _refuse_unused(self, named_draws: list[tuple[Node, int]], statements: list[Stmt]) -> None:
        """`draw hand_sise from deck` is a misspelt count, and must not pass as the name of a card."""
        used = {expr.number for expr in expressions_in(statements) if isinstance(expr, logic.LocalName)}
        for name, local in named_draws:
            if local not in used:
                with suppress(Rejected):
                    title = f"`{name.text}` is no number, and as a name for the drawn card it is never used."
                    self.mistakes.unknown(
                        title, name.span, self.names.values, otherwise="Leave the name out."
                    )

    def _statement(self, node: Node, scope: Scope) -> tuple[Stmt, Scope]:
        self._check_allowed(node, scope)
        match node.kind:
            case "let":
                value = self._first_value(node, scope)
                local, scope = self._bind(node[0], value.type, scope, optional=value.optional, settable=True)
                return logic.Let(node.span, value, local), scope
            case "roll":
                die = self.mistakes.look_up("die", node[1], self.names.parts.dice)
                local, scope = self._bind(node[0], die.type, scope)
                return logic.Roll(node.span, die.name, local), scope
            case "draw":
                return self._draw(node, scope)
            case "if" | "for" | "while" | "repeat":
                return self._control(node, scope), scope
            case kind if kind in CHOICES:
                return self.choices.choice(node, scope), scope
            case "race":
                return self.choices.race(node, scope), scope
            case "stack" | "answers" | "nobody_answers":
                return example_statements.check(self.expressions, node, scope), scope
        return self.actions.check(node, scope), scope

    def _check_allowed(self, node: Node, scope: Scope) -> None:
        title = hint = ""
        walking = scope.event and scope.event.builtin in ("leaves", "enters")
        if scope.role == "law" and node.kind not in _IN_LAWS:
            title, hint = (
                "A law only watches. It cannot change the game.",
                "Use `expect`, `let`, `if` and `for`.",
            )
        elif scope.role == "rule" and node.kind == "expect":
            title, hint = "`expect` is for laws and examples.", "In a rule, use `if`."
        elif scope.role != "example" and node.kind in _STAGING:
            title = "This can be said only in an example's `given`."
        elif node.kind in ("stop", "follow") and not walking:
            title = f"`{node.kind}` needs a pawn that is walking."
            hint = "Use it under `when player enters space` or `when player leaves space`."
        elif node.kind == "as_usual" and scope.timing != "instead":
            title, hint = "This is for an `instead of` rule.", "Under `when`, the other rules run anyway."
        if title:
            self.mistakes.reject(Code.MISPLACED, title, node.span, hint)

    def _first_value(self, let: Node, scope: Scope) -> Expr:
        name, stated, start = let
        value = self.expressions.check(start, scope)
        if not stated:
            if value.type in (NONE, list_of(NONE)):
                title = f"It is not clear what `{name.text}` will hold."
                example = "list of number = []" if value.type.item else "player = none"
                hint = f"Say its type, as in: let {name.text}: {example}"
                self.mistakes.reject(Code.WRONG_TYPE, title, start.span, hint)
            return value
        first, item = stated
        if bool(item) != (first.name == "list") and (item or first.name not in self.names.kind_values):
            hint = "Write a type such as `number`, `player` or `list of number`."
            self.mistakes.reject(Code.WRONG_TYPE, f"`{stated.text}` is not a type.", stated.span, hint)
        of = list_of(self.names.type_named(item)) if item else self.names.type_named(first)
        if value.type.item and not item:
            mismatch(
                self.names, value, str(of), f"For a list, write: let {name.text}: list of {first.text} = {{}}"
            )
        may_be_none = not item and of not in (NUMBER, YESNO)
        return evolve(fit(self.names, value, of, may_be_none=may_be_none), optional=may_be_none)

    def _bind(
        self, name: Node, of: Type, scope: Scope, *, optional: bool = False, settable: bool = False
    ) -> tuple[int, Scope]:
        self.mistakes.spend(len(scope.locals) // 10, name.span)
        local = self.names.new_local(of, name.span, optional=optional, settable=settable)
        return local.number, scope.binding(name.name, local)

    def _draw(self, node: Node, scope: Scope) -> tuple[Stmt, Scope]:
        what, noun, source, where, target = node
        if noun and noun.name not in ("card", "cards"):
            hint = "Write `draw 2 cards from`, or to name one card, `draw card from`."
            self.mistakes.reject(Code.SYNTAX, f"`{noun.text}` does not fit here.", noun.span, hint)
        if noun and what.name in ("a", "top") and not knows(self.names, what.name, scope):
            what, noun = noun, Node(ABSENT, noun.span)
        names_card = what.kind == "NAME" and not noun and not self._is_count(what, scope)
        counted = [(what, NUMBER)] if what and not names_card else []
        args = self.expressions.all_typed(scope, *counted, (source, PILE), (target, PILE))
        count = args[0] if counted else logic.Literal(NUMBER, node.span, 1)
        local, scope = self._bind(what, CARD, scope) if names_card else (None, scope)
        return logic.Draw(node.span, count, args[-2], args[-1], where.kind == "under", local), scope

    def _is_count(self, name: Node, scope: Scope) -> bool:
        local = scope.locals.get(name.name)
        return local.type != CARD if local else hides_table_word(self.names, name.name, scope)

    def _control(self, node: Node, scope: Scope) -> Stmt:
        if node.kind == "for":
            items, inner = self.expressions.filtered(node[0], node[1], node[2], scope)
            local = inner.locals[node[0].name].number
            return logic.ForEach(node.span, items, local, self.block(node[3], inner))
        body = self.block(node[1], scope)
        if node.kind == "repeat":
            return logic.Repeat(node.span, self.expressions.typed(node[0], scope, NUMBER), body)
        if node.kind == "while":
            return logic.WhileLoop(node.span, self.expressions.typed(node[0], scope, YESNO), body)
        orelse = self.block([node[2]] if node[2].kind == "if" else node[2], scope)
        return logic.IfElse(node.span, self.expressions.typed(node[0], scope, YESNO), body, orelse)
