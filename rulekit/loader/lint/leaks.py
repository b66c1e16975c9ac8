"""Finds choices whose options tell the chooser something about cards that they may not see."""

from collections.abc import Iterator

from rulekit.diagnostics import Code, Diagnostic
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Expr, Fact, is_local, statements_in
from rulekit.model.types import CARD, PILE, PLAYER

# Parts of expressions to look at in one game, so that loading stays linear.
_MOST_PARTS = 100_000
# What gives cards, a card or a pile out of its first argument.
_PASSING_ON = (logic.Present, logic.Comprehension, logic.Join, logic.Apply)


def leaking_options(game: Game) -> Iterator[Diagnostic]:
    search = _Search(game)
    for _, reaction in game.reactions():
        for statement in statements_in(reaction.body):
            if isinstance(statement, logic.Let) and (
                statement.value.type.item or statement.value.type in (PLAYER, PILE)
            ):
                search.meanings[statement.local] = statement.value
            elif isinstance(statement, logic.Choose) and (pile := search.hidden_pile(statement)):
                title = f"These options show something of `{pile.span.text}`, which the chooser cannot see."
                hint = (
                    "Offer options that do not depend on those cards, and test the choice inside its block.\n"
                    "If the chooser may look, first put the cards on a pile that they see."
                )
                yield Diagnostic(Code.OPTIONS_SHOW_HIDDEN, title, statement.options.span, hint)


class _Search:
    def __init__(self, game: Game) -> None:
        self.game = game
        # What a `let` or a define's parameter stands for, and what a `for` in an expression runs over.
        self.meanings: dict[int | None, Expr] = {}
        self.parts_left = _MOST_PARTS

    def hidden_pile(self, choice: logic.Choose) -> Expr | None:
        """A pile whose faces decide the options, though the chooser cannot see them."""
        chooser, options = choice.player, choice.options
        for read in self._reads(options):
            pile = self._origin(read)
            if not isinstance(pile, logic.Held):
                continue
            sight = self.game.parts.piles[pile.first].sight
            if sight == "owner" and not self._may_be_same(pile.holder, chooser):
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
            self._note_clauses(part)
            if isinstance(part, logic.UseDefine):
                pending.append(self._enter(part))
            elif isinstance(part, logic.LocalName) and part.type.item and part.number in self.meanings:
                pending.append(self.meanings[part.number])
            elif isinstance(part, logic.ColumnOf) and part.row.type == CARD:
                yield part.row
            pending += part.operands

    def _note_clauses(self, expr: Expr) -> None:
        clauses = expr.clauses if isinstance(expr, logic.Comprehension | logic.Leaders) else ()
        self.meanings |= {clause.name.number: clause.source for clause in clauses if clause.name.type == CARD}

    def _enter(self, use: logic.UseDefine) -> Expr:
        define = self.game.defines[use.define]
        self.meanings |= dict(zip(define.parameters, map(self._resolved, use.arguments), strict=True))
        return define.body

    def _resolved(self, expr: Expr) -> Expr:
        while self.parts_left > 0:
            self.parts_left -= 1
            if isinstance(expr, logic.Present):
                expr = expr.operand
            elif isinstance(expr, logic.LocalName) and expr.number in self.meanings:
                expr = self.meanings[expr.number]
            else:
                break
        return expr

    def _origin(self, cards: Expr) -> Expr:
        """The pile that the cards are taken from, as far as that can be followed."""
        while self.parts_left > 0:
            cards = self._resolved(cards)
            if isinstance(cards, logic.UseDefine):
                cards = self._enter(cards)
            elif isinstance(cards, _PASSING_ON):
                self._note_clauses(cards)
                cards = cards.operands[0]
            else:
                break
        return cards

    def _may_be_same(self, one: Expr, other: Expr) -> bool:
        one, other = self._resolved(one), self._resolved(other)
        if one is other or (_is_on_turn(one) and _is_on_turn(other)):
            return True
        alike = one.outline == other.outline
        return self.parts_left <= 0 or (alike and all(map(self._may_be_same, one.operands, other.operands)))


def _is_on_turn(player: Expr) -> bool:
    return is_local(player, 0) or (isinstance(player, logic.Status) and player.fact is Fact.CURRENT_PLAYER)
