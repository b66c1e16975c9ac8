"""Checks statements."""

from collections.abc import Iterable
from contextlib import suppress

from attrs import evolve

from rulekit.diagnostics import Code, suggest
from rulekit.model import staging
from rulekit.model.coercion import fit, mismatch
from rulekit.model.events import MOVEMENT, Phrases
from rulekit.model.expressions import ExpressionChecker
from rulekit.model.logic import BOX_HOLDER, Do, Expr, Op, Stmt, expressions_in
from rulekit.model.names import Names, Scope
from rulekit.model.types import BOX, CARD, NONE, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type, list_of
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node

_PLAIN: dict[str, tuple[Do, tuple[Type, ...]]] = {
    "shuffle": (Do.SHUFFLE, (PILE,)),
    "move": (Do.MOVE, (PAWN, NUMBER)),
    "jump": (Do.JUMP, (PAWN, SPACE)),
    "place": (Do.PLACE, (PAWN, SPACE)),
    "nothing": (Do.NOTHING, ()),
    "go_again": (Do.GO_AGAIN, ()),
    "end_turn": (Do.END_TURN, ()),
    "pass_turn": (Do.PASS_TURN, (PLAYER,)),
    "miss_turn": (Do.MISS_TURN, (PLAYER,)),
    "finishes": (Do.FINISH, (PLAYER,)),
    "expect": (Do.EXPECT, (YESNO,)),
}
_IN_LAWS = ("expect", "let", "if", "for", "nothing")
_STAGING = ("stack", "answers", "nobody_answers")


class StatementChecker:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.mistakes = names.mistakes
        self.expressions = ExpressionChecker(names)
        self.phrases = Phrases(names)

    def block(self, nodes: Iterable[Node], scope: Scope) -> tuple[Stmt, ...]:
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
                if statement.do is Do.DRAW and statement.local and node[0].name != "card":
                    named_draws.append((node[0], statement.local))
            except Rejected:
                if node.kind in ("let", "roll", "draw") and node[0].kind == "NAME":
                    self.mistakes.excuse(node[0].text)
        if named_draws and scope.role == "rule" and len(self.mistakes.found) == mistakes_before:
            self._refuse_unused(named_draws, statements)
        return tuple(statements), scope

    def _refuse_unused(self, named_draws: list[tuple[Node, int]], statements: list[Stmt]) -> None:
        """`draw hand_sise from deck` is a misspelt count, and must not pass as the name of a card."""
        used = {expr.value for expr in expressions_in(statements) if expr.op is Op.LOCAL}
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
                value = self.expressions.check(node[1], scope)
                if value.type in (NONE, list_of(NONE)):
                    mismatch(self.names, value, "a value with a type")
                return self._binding(
                    Stmt(Do.LET, node.span, (value,)), node[0], value.type, scope, value.optional
                )
            case "roll":
                die = self.names.parts.dice.get(node[1].name)
                if die is None:
                    self.mistakes.unknown(
                        f"There is no die called `{node[1].text}`.", node[1].span, self.names.parts.dice
                    )
                return self._binding(Stmt(Do.ROLL, node.span, value=die.name), node[0], die.type, scope)
            case "draw":
                return self._draw(node, scope)
            case "if" | "for" | "while" | "repeat":
                return self._control(node, scope), scope
            case "chooses" | "may_choose" | "may":
                return self._choice(node, scope), scope
            case "race":
                return self._race(node, scope), scope
            case "stack" | "answers" | "nobody_answers":
                return staging.check(self.expressions, node, scope), scope
        return self._action(node, scope), scope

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
        if title:
            self.mistakes.reject(Code.MISPLACED, title, node.span, hint)

    def _typed(self, scope: Scope, *wanted: tuple[Node, Type]) -> tuple[Expr, ...]:
        return tuple(self.mistakes.each(lambda pair: self.expressions.typed(pair[0], scope, pair[1]), wanted))

    def _binding(
        self, statement: Stmt, name: Node, of: Type, scope: Scope, optional: bool = False
    ) -> tuple[Stmt, Scope]:
        local = self.names.new_local(of, optional=optional, settable=statement.do is Do.LET)
        return evolve(statement, local=local.number), scope.binding(name.name, local)

    def _action(self, node: Node, scope: Scope) -> Stmt:
        span = node.span
        if node.kind in _PLAIN:
            do, types = _PLAIN[node.kind]
            return Stmt(do, span, self._typed(scope, *zip(node, types, strict=True)))
        match node.kind:
            case "put":
                return Stmt(
                    Do.PUT,
                    span,
                    self._typed(scope, (node[0], CARD), (node[2], PILE)),
                    node[1].kind == "under",
                )
            case "put_all":
                cards, pile = self.mistakes.each(
                    lambda part: self.expressions.check(part, scope), (node[0], node[2])
                )
                cards = fit(self.names, cards, PILE if cards.type == PILE else list_of(CARD))
                return Stmt(Do.PUT_ALL, span, (cards, fit(self.names, pile, PILE)), node[1].kind == "under")
            case "give" | "take":
                return self._transfer(node, scope)
            case "set" | "add" | "subtract":
                return self._set(node, scope)
            case "stop":
                return Stmt(Do.STOP, span)
            case "follow":
                paths = [name for name, track in self.names.parts.tracks.items() if track.leaves is not None]
                if node[0].name not in paths:
                    self.mistakes.unknown(f"There is no path called `{node[0].text}`.", node[0].span, paths)
                return Stmt(Do.FOLLOW, span, value=node[0].name)
            case "announce":
                return self.announce(node, scope)
        return Stmt(Do.WIN, span, (self._winners(node, scope),))

    def announce(self, node: Node, scope: Scope) -> Stmt:
        index, slots = self.phrases.find(node[0])
        if self.names.events[index].builtin in (*MOVEMENT, "game_ends"):
            hint = "Use `move`, `jump` or `wins`, and it happens by itself."
            self.mistakes.reject(Code.MISPLACED, "This event cannot be announced.", node[0].span, hint)
        return Stmt(
            Do.ANNOUNCE, node.span, self._typed(scope, *((item, slot.type) for slot, item in slots)), index
        )

    def _winners(self, node: Node, scope: Scope) -> Expr:
        if node.kind == "nobody_wins":
            return Expr(Op.LIST, list_of(PLAYER), node.span)
        if node.kind == "everybody_wins":
            return Expr(Op.STATUS, list_of(PLAYER), node.span, value="players")
        who = self.expressions.check(node[0], scope)
        if who.type.item:
            return fit(self.names, who, list_of(PLAYER))
        return Expr(Op.LIST, list_of(PLAYER), who.span, (fit(self.names, who, PLAYER),))

    def _draw(self, node: Node, scope: Scope) -> tuple[Stmt, Scope]:
        what, source, where, target = node
        names_card = what.kind == "NAME" and not self._is_count(what, scope)
        counted = [(what, NUMBER)] if what and not names_card else []
        args = self._typed(scope, *counted, (source, PILE), (target, PILE))
        one = () if counted else (Expr(Op.CONST, NUMBER, node.span, value=1),)
        statement = Stmt(Do.DRAW, node.span, (*one, *args), where.kind == "under")
        return self._binding(statement, what, CARD, scope) if names_card else (statement, scope)

    def _is_count(self, name: Node, scope: Scope) -> bool:
        local = scope.locals.get(name.name)
        return local.type != CARD if local else self.expressions.knows(name.name, scope)

    def _transfer(self, node: Node, scope: Scope) -> Stmt:
        amount, tokens, *holders = node
        box = Expr(Op.CONST, BOX, node.span, value=BOX_HOLDER)

        def check(part: Node) -> Expr:
            if part is tokens and tokens.name not in self.names.parts.tokens:
                known = self.names.parts.tokens
                if (PLAYER, tokens.name) in self.names.members:
                    hint = f"To change a number, write `add 1 to player.{tokens.name}`."
                    self.mistakes.reject(
                        Code.WRONG_TYPE, f"`{tokens.text}` is not a token.", tokens.span, hint
                    )
                self.mistakes.unknown(f"There are no tokens called `{tokens.text}`.", tokens.span, known)
            if part is tokens or not part:
                return box
            expr = self.expressions.check(part, scope)
            return fit(self.names, expr, NUMBER if part is amount else BOX if expr.type == BOX else PLAYER)

        count, _, *parties = self.mistakes.each(check, [amount, tokens, *holders])
        return Stmt(Do.TRANSFER, node.span, (count, *[box] * (node.kind == "give"), *parties), tokens.name)

    def _set(self, node: Node, scope: Scope) -> Stmt:
        place, change = node if node.kind == "set" else reversed(node.children)
        target, value = self.mistakes.each(lambda part: self.expressions.check(part, scope), (place, change))
        local = scope.locals.get(place.name)
        if target.op is not Op.VARIABLE and not (local and local.settable):
            hints = {
                Op.TOKENS: "Tokens are moved, with `give` and `take`.",
                Op.HELD: "Use `place` or `move` for a pawn, and `put` or `draw` for a pile.",
            }
            hint = hints.get(target.op, "Only what is declared with `has:` or `let` can.")
            self.mistakes.reject(
                Code.WRONG_TYPE, f"`{place.text}` cannot be changed in play.", place.span, hint
            )
        if node.kind != "set":
            operands = (fit(self.names, target, NUMBER), fit(self.names, value, NUMBER))
            value = Expr(Op.ARITHMETIC, NUMBER, node.span, operands, "+" if node.kind == "add" else "-")
        return Stmt(
            Do.SET, node.span, (target, fit(self.names, value, target.type, may_be_none=target.optional))
        )

    def _control(self, node: Node, scope: Scope) -> Stmt:
        if node.kind == "for":
            items, inner = self._filtered(node[0], node[1], node[2], scope)
            local = inner.locals[node[0].name].number
            return Stmt(Do.FOR, node.span, (items,), local=local, body=self.block(node[3], inner))
        do, wanted = {"if": (Do.IF, YESNO), "while": (Do.WHILE, YESNO), "repeat": (Do.REPEAT, NUMBER)}[
            node.kind
        ]
        body = self.block(node[1], scope)
        orelse = self.block([node[2]] if node[2].kind == "if" else node[2], scope) if do is Do.IF else ()
        return Stmt(do, node.span, self._typed(scope, (node[0], wanted)), body=body, orelse=orelse)

    def _filtered(self, name: Node, source: Node, condition: Node, scope: Scope) -> tuple[Expr, Scope]:
        """The items of `source` that meet `condition`, and the scope in which `name` is one of them."""
        clause, inner = self.expressions.clause(name, source, condition, scope)
        if not condition:
            return clause.args[0], inner
        item = Expr(Op.LOCAL, clause.type, name.span, value=clause.value)
        return Expr(Op.EACH, clause.args[0].type, source.span, (item, clause)), inner

    def _choice(self, node: Node, scope: Scope) -> Stmt:
        chooser = self.expressions.typed(node[0], scope, PLAYER)
        *_, name, body, orelse = node
        if node.kind == "may":
            options, inner, local = Expr(Op.CONST, list_of(YESNO), name.span, value=(True,)), scope, None
        else:
            options, inner = self._filtered(node[1], node[2], node[3], scope)
            local = inner.locals[node[1].name].number
        of = options.type.item
        if of is None or of.item or of == NONE:
            mismatch(self.names, options, "a list of single things")
        earlier, first_at = self.names.choices.setdefault(name.name, (of, name.span))
        if earlier != of:
            title = f"The choice `{name.text}` is of {of} here, and of {earlier} elsewhere."
            self.mistakes.add(
                Code.WRONG_TYPE, title, name.span, "Give it another name.", [("It is also", first_at)]
            )
        value = (name.name, node.kind != "chooses")
        return Stmt(
            Do.CHOOSE,
            node.span,
            (chooser, options),
            value,
            local,
            self.block(body, inner),
            self.block(orelse, scope),
        )

    def _race(self, node: Node, scope: Scope) -> Stmt:
        name, source, condition, block = node
        racers, inner = self._filtered(name, source, condition, scope)
        choice = block[0]
        if len(block.children) > 1 or choice.kind not in ("chooses", "may_choose", "may") or choice[-1]:
            hint = f"For example:\n  {name.text} may choose card from table as grab:"
            self.mistakes.reject(
                Code.MISPLACED, "A race holds one choice, with no `else`.", block[-1].span, hint
            )
        if choice[0].name != name.name:
            hint = suggest(choice[0].text, [name.text], otherwise=f"Write `{name.text}` here.")
            self.mistakes.reject(
                Code.MISPLACED, "In a race it is the racer who chooses.", choice[0].span, hint
            )
        local = inner.locals[name.name].number
        racers = fit(self.names, racers, list_of(PLAYER))
        return Stmt(Do.RACE, node.span, (racers,), local=local, body=(self._choice(choice, inner),))
