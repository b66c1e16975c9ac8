"""Finds choices whose options tell the chooser something about cards that they may not see."""

from collections.abc import Iterator

from rulekit.diagnostics import Code, Diagnostic
from rulekit.model.game import Define, Game
from rulekit.model.logic import Do, Expr, Op, Stmt, statements_in
from rulekit.model.types import CARD, PILE, PLAYER

# Parts of expressions to look at in one game, so that loading stays linear.
_MOST_PARTS = 100_000
# What gives cards, a card or a pile out of its first argument.
_PASSING_ON = (Op.SOME, Op.EACH, Op.BUILTIN)


def leaking_options(game: Game) -> Iterator[Diagnostic]:
    search = _Search(game)
    for _, reaction in game.reactions():
        for statement in statements_in(reaction.body):
            if statement.do is Do.LET and (
                statement.args[0].type.item or statement.args[0].type in (PLAYER, PILE)
            ):
                search.meanings[statement.local] = statement.args[0]
            elif statement.do is Do.CHOOSE and (pile := search.hidden_pile(statement)):
                title = f"These options show something of `{pile.span.text}`, which the chooser cannot see."
                hint = (
                    "Offer options that do not depend on those cards, and test the choice inside its block.\n"
                    "If the chooser may look, first put the cards on a pile that they see."
                )
                yield Diagnostic(Code.OPTIONS_SHOW_HIDDEN, title, statement.args[1].span, hint)


class _Search:
    def __init__(self, game: Game) -> None:
        self.game = game
        # What a `let` or a define's parameter stands for, and what a `for` in an expression runs over.
        self.meanings: dict[int | None, Expr] = {}
        self.parts_left = _MOST_PARTS

    def hidden_pile(self, choice: Stmt) -> Expr | None:
        """A pile whose faces decide the options, though the chooser cannot see them."""
        chooser, options = choice.args
        for read in self._reads(options):
            pile = self._origin(read)
            if pile.op is not Op.HELD:
                continue
            sight = self.game.parts.piles[pile.value[0]].sight
            if sight == "owner" and not self._may_be_same(pile.args[0], chooser):
                return pile
            # To pick fitting cards out of a deck is to search it, which shows the chooser its cards anyway.
            if sight == "down" and options.type.item != CARD:
                return pile
        return None

    def _reads(self, root: Expr) -> Iterator[Expr]:
        """The cards and piles whose faces are looked at."""
        pending = [root]
        while pending and self.parts_left > 0:
            self.parts_left -= 1
            part = pending.pop()
            if part.op is Op.EACH:
                self.meanings |= {
                    clause.value: clause.args[0] for clause in part.args[1:] if clause.type == CARD
                }
            elif part.op is Op.CALL:
                pending.append(self._enter(part))
            elif part.op is Op.LOCAL and part.type.item and part.value in self.meanings:
                pending.append(self.meanings[part.value])
            elif part.op is Op.COLUMN and part.args[0].type == CARD:
                yield part.args[0]
            pending += part.args

    def _enter(self, call: Expr) -> Expr:
        define: Define = self.game.defines[call.value]
        self.meanings |= dict(zip(define.parameters, map(self._resolved, call.args), strict=True))
        return define.body

    def _resolved(self, expr: Expr) -> Expr:
        while self.parts_left > 0:
            self.parts_left -= 1
            if expr.op is Op.SOME:
                expr = expr.args[0]
            elif expr.op is Op.LOCAL and expr.value in self.meanings:
                expr = self.meanings[expr.value]
            else:
                break
        return expr

    def _origin(self, cards: Expr) -> Expr:
        """The pile that the cards are taken from, as far as that can be followed."""
        while self.parts_left > 0:
            cards = self._resolved(cards)
            if cards.op is Op.CALL:
                cards = self._enter(cards)
            elif cards.op in _PASSING_ON and cards.args:
                clauses = cards.args[1:] if cards.op is Op.EACH else ()
                self.meanings |= {clause.value: clause.args[0] for clause in clauses if clause.type == CARD}
                cards = cards.args[0]
            else:
                break
        return cards

    def _may_be_same(self, one: Expr, other: Expr) -> bool:
        one, other = self._resolved(one), self._resolved(other)
        if one is other or (_is_on_turn(one) and _is_on_turn(other)):
            return True
        alike = (one.op, one.value, len(one.args)) == (other.op, other.value, len(other.args))
        return self.parts_left <= 0 or (alike and all(map(self._may_be_same, one.args, other.args)))


def _is_on_turn(player: Expr) -> bool:
    return (player.op, player.value) in ((Op.LOCAL, 0), (Op.STATUS, "current_player"))
