"""Checks the statements that open no block and bind no name."""

from rulekit.diagnostics import Code
from rulekit.model.coercion import fit
from rulekit.model.components import Tokens
from rulekit.model.events import MOVEMENT, Phrases
from rulekit.model.expressions import ExpressionChecker
from rulekit.model.logic import BOX_HOLDER, Do, Expr, Op, Stmt
from rulekit.model.names import Scope
from rulekit.model.types import BOX, CARD, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type, list_of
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


class ActionChecker:
    def __init__(self, expressions: ExpressionChecker) -> None:
        self.expressions = expressions
        self.names = expressions.names
        self.mistakes = expressions.mistakes
        self.phrases = Phrases(self.names)

    def check(self, node: Node, scope: Scope) -> Stmt:
        span = node.span
        if node.kind in _PLAIN:
            do, types = _PLAIN[node.kind]
            return Stmt(do, span, self.expressions.all_typed(scope, *zip(node, types, strict=True)))
        match node.kind:
            case "put":
                return Stmt(
                    Do.PUT,
                    span,
                    self.expressions.all_typed(scope, (node[0], CARD), (node[2], PILE)),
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
            Do.ANNOUNCE,
            node.span,
            self.expressions.all_typed(scope, *((item, slot.type) for slot, item in slots)),
            index,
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

    def _transfer(self, node: Node, scope: Scope) -> Stmt:
        amount, word, giver, taker = node

        def check(part: Node) -> Expr:
            if not part or part.kind == "all":
                return Expr(Op.CONST, BOX, node.span, value=BOX_HOLDER)
            expr = self.expressions.check(part, scope)
            return fit(self.names, expr, NUMBER if part is amount else BOX if expr.type == BOX else PLAYER)

        try:
            count, source, target = self.mistakes.each(check, [amount, giver, taker])
        finally:
            tokens = self._tokens(word)
        if amount.kind == "all":
            # A giver who is picked by chance must not be picked a second time.
            by_chance = any(part.op is Op.BUILTIN and part.value == "random" for part in source.walk())
            held = Expr(Op.TOKENS, NUMBER, amount.span, (source,), tokens.name)
            count = Expr(Op.CONST, NUMBER, amount.span, value=tokens.count) if by_chance else held
        return Stmt(Do.TRANSFER, node.span, (count, source, target), tokens.name)

    def _tokens(self, word: Node) -> Tokens:
        """`1 coin` means the tokens `coins`."""
        known, name = self.names.parts.tokens, word.name
        for plural in (name, name + "s", name + "es", name.removesuffix("y") + "ies"):
            if plural in known:
                return known[plural]
        if (PLAYER, name) in self.names.members:
            hint = f"To change a number, write `add 1 to player.{name}`."
            self.mistakes.reject(Code.WRONG_TYPE, f"`{word.text}` is not a token.", word.span, hint)
        otherwise = "Cards are moved with `draw` and `put`." if name in ("card", "cards") else ""
        title = f"There are no tokens called `{word.text}`."
        self.mistakes.unknown(title, word.span, known, otherwise=otherwise)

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
            if place.name in self.names.parts.settings:
                hint = "A setting stays the same all game. Declare what changes under `the game has:`."
            self.mistakes.reject(
                Code.WRONG_TYPE, f"`{place.text}` cannot be changed in play.", place.span, hint
            )
        if node.kind != "set":
            operands = (fit(self.names, target, NUMBER), fit(self.names, value, NUMBER))
            value = Expr(Op.ARITHMETIC, NUMBER, node.span, operands, "+" if node.kind == "add" else "-")
        return Stmt(
            Do.SET, node.span, (target, fit(self.names, value, target.type, may_be_none=target.optional))
        )
