"""Checks choices and races."""

from collections.abc import Callable, Iterable

from attrs import evolve

from rulekit.base.diagnostics import Code, Fix
from rulekit.loader.scope import Scope
from rulekit.loader.typecheck.coercion import fit, mismatch
from rulekit.loader.typecheck.expressions import ExpressionChecker
from rulekit.loader.typecheck.names import knows
from rulekit.model import logic
from rulekit.model.logic import Block, Effect, Expr, Stmt, effect_of, expressions_in, statements_in
from rulekit.model.types import CARD, NONE, NUMBER, PLAYER, YESNO, list_of
from rulekit.syntax.tree import Node

SEVERAL = ("chooses_several", "may_choose_several")
CHOICES = ("chooses", "may_choose", "may", *SEVERAL)
_IN_SECRET = logic.Let | logic.IfElse | logic.ForEach | logic.Nothing


class ChoiceChecker:
    def __init__(
        self, expressions: ExpressionChecker, block: Callable[[Iterable[Node], Scope], Block]
    ) -> None:
        self.expressions = expressions
        self.names = expressions.names
        self.mistakes = expressions.mistakes
        self.block = block

    def choice(self, node: Node, scope: Scope) -> logic.Choose:
        who, *middle, body, orelse = node
        name, secret, so_that = middle.pop(0 if node.kind == "may" else -1)
        chooser = self.expressions.typed(who, scope, PLAYER)
        if node.kind in SEVERAL:
            self._refuse_article(node, middle[0][0], scope)
        counts = (
            [self.expressions.typed(count, scope, NUMBER) for count in middle.pop(0) if count]
            if node.kind in SEVERAL
            else []
        )
        if node.kind == "may":
            options, inner, local = self._yes_if(name, middle[0], scope), scope, None
        else:
            options, inner = self.expressions.filtered(middle[0], middle[1], middle[2], scope)
            local = inner.locals[middle[0].name].number
        of = options.type.item
        if of is None or of.item or of == NONE:
            mismatch(self.names, options, "a list of single things")
        if counts:
            self._refuse_written_counts(counts)
            chosen = self.names.new_local(options.type)
            inner, local = scope.binding(middle[0].name, chosen), chosen.number
        elif so_that:
            hint = "For one option, put the condition after `if`, before `as`."
            if node.kind == "may":
                hint = f"Write: {who.text} may as {name.text} if {so_that.text}:"
            self.mistakes.reject(Code.MISPLACED, "`so that` is for a choice of several.", so_that.span, hint)
        earlier, first_at = self.names.choices.setdefault(name.name, (of, name.span))
        if earlier != of:
            title = f"The choice `{name.text}` is of {of} here, and of {earlier} elsewhere."
            self.mistakes.add(
                Code.WRONG_TYPE, title, name.span, "Give it another name.", [("It is also", first_at)]
            )
        self.names.around_choices[name.name].update(inner.locals)
        choice = logic.Choose(
            node.span,
            chooser,
            options,
            name.name,
            not node.kind.startswith("chooses"),
            local,
            self.block(body, inner),
            self.block(orelse, scope),
            counts=tuple(counts),
            condition=self.expressions.typed(so_that, inner, YESNO) if so_that else None,
            secret=bool(secret),
        )
        if secret:
            self._keep_secret(choice)
        return choice

    def _yes_if(self, name: Node, condition: Node, scope: Scope) -> Expr:
        yes, nothing = (logic.Literal(list_of(YESNO), name.span, options) for options in ((True,), ()))
        test = self.expressions.condition(condition, scope)
        return logic.Conditional(yes.type, condition.span, test, yes, nothing) if test else yes

    def _refuse_article(self, choice: Node, count: Node, scope: Scope) -> None:
        if count.span.text.lower() in ("a", "an", "one") and not knows(self.names, count.name, scope):
            line = choice.span.text.partition("\n")[0].partition(":")[0]
            before, after = (
                line[: count.span.start - choice.span.start],
                line[count.span.end - choice.span.start :],
            )
            fix = Fix(evolve(count.span, end=count.span.end + len(after) - len(after.lstrip())), "")
            hint = f"Write: {before}{after.lstrip()}:"
            self.mistakes.reject(Code.SYNTAX, "A choice of one has no count.", count.span, hint, fix=fix)

    def _refuse_written_counts(self, counts: list[Expr]) -> None:
        low, high = (
            c.value if isinstance(c, logic.Literal) and c.span.text.isdigit() else None
            for c in (counts[0], counts[-1])
        )
        if low == 0:
            hint = "Begin with 1. To let them pick none, write `may choose`."
            self.mistakes.reject(
                Code.BAD_VALUE, "A choice of several is of at least 1.", counts[0].span, hint
            )
        if low and high is not None and high < low:
            self.mistakes.reject(Code.BAD_VALUE, "The lower count comes first.", counts[-1].span)

    def _keep_secret(self, choice: logic.Choose) -> None:
        """Nothing that the others can see may hang on the answer."""
        inside = [*choice.body, *choice.orelse]
        own_names = {found.local for found in statements_in(inside) if isinstance(found, logic.Let)}
        for found in statements_in(inside):
            if not self._stays_secret(found, choice.player, own_names):
                hint = (
                    "A secret choice holds only `let`, `if`, `for`, further secret choices of that player,\n"
                    "and changes to their state that is `seen by owner`.\n"
                    "Keep the answer there, and act on it below."
                )
                if isinstance(found, logic.Put | logic.PutAll) and choice.options.type.item == CARD:
                    hint = (
                        "Everybody sees that cards move, so leave out `in secret`.\n"
                        "The others are not told which cards they are, if both piles are hidden from them."
                    )
                self.mistakes.add(Code.MISPLACED, "This would give the secret away.", found.span, hint)
        for part in expressions_in(inside):
            if Effect.ASKS_CHANCE in effect_of(part):
                hint = "The answer must not sway what chance picks later. Use it before or after the choice."
                self.mistakes.add(Code.MISPLACED, "This would give the secret away.", part.span, hint)

    def _stays_secret(self, statement: Stmt, chooser: Expr, own_names: set[int]) -> bool:
        match statement:
            case logic.Choose():
                return statement.secret and _is_same(statement.player, chooser)
            case logic.SetTo(target=target) | logic.AddTo(target=target):
                if isinstance(target, logic.LocalName):
                    return target.number in own_names
                return self.names.parts.variables[target.variable].secret and _is_same(target.holder, chooser)
        return isinstance(statement, _IN_SECRET)

    def race(self, node: Node, scope: Scope) -> logic.RaceFor:
        name, source, condition, until, block = node
        racers, inner = self.expressions.filtered(name, source, condition, scope)
        choice = block[0]
        if choice.kind in SEVERAL:
            hint = "Let each racer choose one thing, and offer the rest inside its block."
            self.mistakes.reject(
                Code.MISPLACED, "A race cannot hold a choice of several.", choice[1].span, hint
            )
        if len(block.children) > 1 or choice.kind not in CHOICES or choice[-1]:
            hint = f"For example:\n  {name.text} may choose card from table as grab:"
            self.mistakes.reject(
                Code.MISPLACED, "A race holds one choice, with no `else`.", block[-1].span, hint
            )
        if choice[0].name != name.name:
            hint, fix = f"Write `{name.text}` here.", Fix(choice[0].span, name.text)
            self.mistakes.reject(
                Code.MISPLACED, "In a race it is the racer who chooses.", choice[0].span, hint, fix=fix
            )
        local = inner.locals[name.name].number
        end = self.expressions.condition(until, inner)
        if end and any(logic.is_local(part, local) for part in end.walk()):
            title = f"`until` ends the race for everybody, so it cannot speak of `{name.text}`."
            hint = f"Give the choice an `if`, which is tested for each: `{name.text} may as NAME if ...`."
            self.mistakes.add(Code.MISPLACED, title, until.span, hint)
        racers = fit(self.names, racers, list_of(PLAYER))
        return logic.RaceFor(node.span, racers, local, (self.choice(choice, inner),), end)


def _is_same(one: Expr, other: Expr) -> bool:
    return [part.outline for part in one.walk()] == [part.outline for part in other.walk()]
