"""Checks the statements that open no block and bind no name."""

import re
from collections.abc import Callable
from typing import NoReturn

from attrs import evolve

from rulekit.base.diagnostics import Code, Fix
from rulekit.loader.scope import Scope
from rulekit.loader.typecheck.coercion import fit, mismatch, present
from rulekit.loader.typecheck.events import Phrases
from rulekit.loader.typecheck.expressions import ExpressionChecker
from rulekit.loader.typecheck.hint_names import instead_of_tokens
from rulekit.loader.typecheck.names import heap, holds_heaps, knows
from rulekit.model import logic
from rulekit.model.builtin_events import MOVEMENT
from rulekit.model.components import Tokens
from rulekit.model.logic import Builtin, Expr, Fact, Stmt, argument_of
from rulekit.model.types import BOX, CARD, NONE, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type, list_of
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node

_PLAIN: dict[str, tuple[Callable[..., Stmt], tuple[Type, ...]]] = {
    "shuffle": (logic.Shuffle, (PILE,)),
    "move": (logic.Move, (PAWN, NUMBER)),
    "jump": (logic.Jump, (PAWN, SPACE)),
    "place": (logic.Place, (PAWN, SPACE)),
    "swap": (logic.Swap, (PAWN, PAWN)),
    "as_usual": (logic.AsUsual, ()),
    "stop": (logic.Stop, ()),
    "nothing": (logic.Nothing, ()),
    "go_again": (logic.GoAgain, ()),
    "end_turn": (logic.EndTurn, ()),
    "pass_turn": (logic.PassTurn, (PLAYER,)),
    "miss_turn": (logic.MissTurn, (PLAYER,)),
    "miss_no_turn": (logic.MissNoTurn, (PLAYER,)),
    "sits_out": (logic.SitOut, (PLAYER,)),
    "sits_in": (logic.SitIn, (PLAYER,)),
    "reverses": (logic.ReverseOrder, ()),
    "everybody_returns": (logic.EverybodyReturns, ()),
    "finishes": (logic.Finish, (PLAYER,)),
    "expect": (logic.Expect, (YESNO,)),
}


def _instead_of_changing(verb: str, target: Expr, value: Expr) -> str:
    """The statement that does it, where `set`, `add` or `subtract` is used on tokens, a pawn or a pile."""
    thing, amount = target.span.text, value.span.text
    if not re.fullmatch(r"[\w.]+", amount):
        amount = f"({amount})"
    if (
        isinstance(target, logic.TokensOf)
        and verb != "set"
        and (target.holder.type, value.type) == (PLAYER, NUMBER)
    ):
        first, link = ("give", "to") if verb == "add" else ("take", "from")
        return f"{first} {amount} {target.tokens} {link} {target.holder.span.text}"
    if (who := argument_of(Builtin.MISSING_TURN, target)) and isinstance(value, logic.Literal):
        return f"{who.span.text} misses {'a' if value.value else 'no'} turn"
    if (who := argument_of(Builtin.SITTING_OUT, target)) and isinstance(value, logic.Literal):
        return f"{who.span.text} sits {'out' if value.value else 'in'}"
    return {
        ("set", PAWN, SPACE): f"place {thing} on {amount}",
        ("set", PAWN, NUMBER): f"place {thing} on {amount}",
        ("add", PAWN, NUMBER): f"move {thing} by {amount}",
        ("subtract", PAWN, NUMBER): f"move {thing} by -{amount}",
        ("add", PILE, CARD): f"put {amount} on {thing}",
        ("add", PILE, PILE): f"put all {amount} on {thing}",
    }.get((verb, target.type, value.type), "")


class ActionChecker:
    def __init__(self, expressions: ExpressionChecker) -> None:
        self.expressions = expressions
        self.names = expressions.names
        self.mistakes = expressions.mistakes
        self.phrases = Phrases(self.names)

    def check(self, node: Node, scope: Scope) -> Stmt:
        span = node.span
        if node.kind in ("put", "place") and (
            node[0].kind != "NAME" or knows(self.names, node[0].name, scope)
        ):
            self._refuse_other_verb(node, scope)
        if node.kind in _PLAIN:
            statement, types = _PLAIN[node.kind]
            return statement(span, *self.expressions.all_typed(scope, *zip(node, types, strict=True)))
        match node.kind:
            case "put":
                card, pile = self.expressions.all_typed(scope, (node[0], CARD), (node[2], PILE))
                return logic.Put(span, card, pile, node[1].kind == "under")
            case "put_all":
                cards, pile = self.mistakes.each(
                    lambda part: self.expressions.expecting(part, scope, {PILE, list_of(CARD)}.__contains__),
                    (node[0], node[2]),
                )
                cards = fit(self.names, cards, PILE if cards.type == PILE else list_of(CARD))
                return logic.PutAll(span, cards, fit(self.names, pile, PILE), node[1].kind == "under")
            case "give" | "take":
                return self._transfer(node, scope)
            case "set" | "add" | "subtract":
                return self._set(node, scope)
            case "follow":
                paths = {name: it for name, it in self.names.parts.tracks.items() if it.leaves is not None}
                return logic.Follow(span, self.mistakes.look_up("path", node[0], paths).name)
            case "announce":
                return self.announce(node, scope)
            case "wins" | "nobody_wins" | "everybody_wins":
                return logic.Win(span, self._players(node, scope))
            case "sees" | "everybody_sees":
                return logic.Sees(span, self._players(node, scope), self._shown(node[-1], scope))
            case "roll_dice":
                return logic.RollDice(span, self._dice(node, scope))
        raise AssertionError(f"The grammar has a statement `{node.kind}`, and nothing checks it.")

    def _refuse_other_verb(self, node: Node, scope: Scope) -> None:
        """Cards are put and pawns are placed, though at the table either word does for both."""
        try:
            of = self.expressions.check(node[0], scope).type
        except Rejected:
            return
        if (node.kind, of) in (("put", PAWN), ("place", CARD), ("put", PILE)):
            verb = {PAWN: "place", CARD: "put", PILE: "put all"}[of]
            where = node[1].text if of == PILE else "on"
            self._refuse_with(
                node, f"`{node.kind}` is not for {of}.", f"{verb} {node[0].text} {where} {node[-1].text}"
            )

    def _refuse_with(self, node: Node, title: str, line: str) -> NoReturn:
        self.mistakes.reject(Code.WRONG_TYPE, title, node.span, f"Write: {line}", fix=Fix(node.span, line))

    def announce(self, node: Node, scope: Scope) -> Stmt:
        index, slots = self.phrases.find(node[0])
        if self.names.events[index].builtin in (*MOVEMENT, "game_ends"):
            hint = "Use `move`, `jump` or `wins`, and it happens by itself."
            self.mistakes.reject(Code.MISPLACED, "This event cannot be announced.", node[0].span, hint)
        values = self.expressions.all_typed(scope, *((item, slot.type) for slot, item in slots))
        return logic.Announce(node.span, index, values)

    def _cards(self, expr: Expr) -> Expr:
        """A card, a pile or a list, as a list."""
        if expr.type == CARD:
            return logic.ListOf(list_of(CARD), expr.span, (present(expr),))
        return fit(self.names, expr, list_of(CARD))

    def _shown(self, node: Node, scope: Scope) -> Expr:
        shown = self.expressions.check(node, scope)
        if isinstance(shown, logic.StateOf) and self.names.parts.variables[shown.variable].secret:
            return shown
        if shown.type not in (CARD, PILE, list_of(CARD), list_of(NONE)):
            hint = "Everybody sees state already, unless it is declared `seen by owner`."
            mismatch(
                self.names,
                shown,
                "a card, a pile, a list of cards or secret state",
                hint * isinstance(shown, logic.StateOf),
            )
        return self._cards(shown)

    def _dice(self, node: Node, scope: Scope) -> Expr:
        dice, *members = node
        if not members and dice.name in self.names.parts.dice and not knows(self.names, dice.name, scope):
            self._refuse_with(node, "A roll needs a name for its face.", f"roll n with {dice.text}")
        if not members and dice.name == "again" and not knows(self.names, dice.name, scope):
            self._refuse_with(node, "Nothing here is called `again`.", "go again")
        if not self.names.parts.faces and "dice" not in self.mistakes.excused:
            hint = "Write as in `roll n with d6`. For dice that stay on the table, declare `dice`."
            self.mistakes.reject(Code.MISPLACED, "This game has no dice in piles.", node.span, hint)
        for name in members:
            dice = Node("attribute", evolve(dice.span, end=name.span.end), (dice, name))
        return self._cards(self.expressions.check(dice, scope))

    def _players(self, node: Node, scope: Scope) -> Expr:
        if node.kind == "nobody_wins":
            return logic.ListOf(list_of(PLAYER), node.span, ())
        if node.kind.startswith("everybody"):
            return logic.Status(list_of(PLAYER), node.span, Fact.PLAYERS)
        who = self.expressions.check(node[0], scope)
        if who.type.item:
            return fit(self.names, who, list_of(PLAYER))
        return logic.ListOf(list_of(PLAYER), who.span, (fit(self.names, who, PLAYER),))

    def _transfer(self, node: Node, scope: Scope) -> Stmt:
        amount, _, giver, taker = node

        def check(part: Node) -> Expr:
            if not part or part.kind == "all":
                return logic.Literal(BOX, node.span, 0)
            expr = self.expressions.check(part, scope)
            if part is not amount and part.kind == "NUMBER":
                expr = fit(self.names, expr, SPACE)
            if part is not amount and holds_heaps(expr.type):
                return present(expr)
            if part is not amount and (expr.type in (NUMBER, YESNO, PILE) or expr.type.item):
                hint = (
                    "Tokens lie with a player, the `box`, the `game`, a space, a card or a value of a kind."
                )
                if expr.type.item and (expr.type.item == PLAYER or holds_heaps(expr.type.item)):
                    hint = "Go through it with `for`, as in `for each_one in {}:`."
                mismatch(self.names, expr, "a holder of tokens", hint)
            return fit(self.names, expr, NUMBER if part is amount else BOX if expr.type == BOX else PLAYER)

        try:
            count, source, target = self.mistakes.each(check, [amount, giver, taker])
        finally:
            tokens = self._tokens(node)
        for holder in (source, target):
            if holds_heaps(holder.type):
                heap(self.names, holder.type, tokens.name, holder.span)
        return logic.Transfer(node.span, None if amount.kind == "all" else count, source, target, tokens.name)

    def _tokens(self, transfer: Node) -> Tokens:
        """`1 coin` means the tokens `coins`."""
        amount, word, giver, taker = transfer
        known, name = self.names.parts.tokens, word.name
        spellings = (name, name + "s", name + "es", name.removesuffix("y") + "ies")
        for plural in spellings:
            if plural in known:
                return known[plural]
        for plural in spellings:
            self.mistakes.reject_if_explained(plural, word.span)
        called = name.removesuffix("s") + "s" if amount.text == "1" and not name.endswith("y") else word.text
        title = f"There are no tokens called `{called}`."
        holder = (taker if transfer.kind == "give" else giver).text
        line = instead_of_tokens(self.names.parts, transfer.kind, amount.text, name, holder)
        if line and not (giver and taker) and amount.kind != "all":
            self._refuse_with(transfer, f"`{word.text}` is not a token.", line)
        otherwise = f"Declare them first, as in `tokens {called} = 20`."
        if name in ("card", "cards"):
            otherwise = "Cards are moved with `draw` and `put`."
        elif line:
            otherwise = "A number is changed with `add` and `subtract`."
        self.mistakes.unknown(title, word.span, known, otherwise=otherwise)

    def _set(self, node: Node, scope: Scope) -> Stmt:
        place, change = node if node.kind == "set" else reversed(node.children)
        target, value = self.mistakes.each(lambda part: self.expressions.check(part, scope), (place, change))
        local = scope.locals.get(place.name)
        if not isinstance(target, logic.Assignable) or (
            isinstance(target, logic.LocalName) and not (local and local.settable)
        ):
            if line := _instead_of_changing(node.kind, target, value):
                self._refuse_with(node, f"`{place.text}` cannot be changed with `{node.kind}`.", line)
            hints: dict[type, str] = {
                logic.TokensOf: "Tokens are moved, with `give` and `take`.",
                logic.Held: "Use `place` or `move` for a pawn, and `put` or `draw` for a pile.",
            }
            hint = hints.get(type(target), "Only what is declared with `has:` or `let` can.")
            if place.name in self.names.parts.settings:
                hint = "A setting stays the same all game. Declare what changes under `the game has:`."
            self.mistakes.reject(
                Code.WRONG_TYPE, f"`{place.text}` cannot be changed in play.", place.span, hint
            )
        if node.kind == "set":
            return logic.SetTo(
                node.span, target, fit(self.names, value, target.type, may_be_none=target.optional)
            )
        fit(self.names, target, NUMBER)
        return logic.AddTo(
            node.span, target, fit(self.names, value, NUMBER), "+" if node.kind == "add" else "-"
        )
