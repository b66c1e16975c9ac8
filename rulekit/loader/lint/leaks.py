"""Finds what gives a secret away: options that hang on it, and chance that everybody is told."""

from collections.abc import Iterator

from rulekit.diagnostics import Code, Diagnostic
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Effect, Expr, Fact, any_has, is_local, statements_in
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
            elif isinstance(statement, logic.Sees) and isinstance(statement.shown, logic.StateOf):
                search.shown.add(statement.shown.variable)
            elif isinstance(statement, logic.Choose) and (leak := search.leak(statement)):
                part, hidden = leak
                title = f"These options show something of `{hidden.span.text}`, which the chooser cannot see."
                what, remedy = (
                    ("that secret", "show it with `sees`")
                    if isinstance(hidden, logic.StateOf)
                    else ("those cards", "put the cards on a pile that they see")
                )
                hint = (
                    f"Offer options that do not depend on {what}, and test the choice inside its block.\n"
                    f"If the chooser may look, first {remedy}."
                )
                yield Diagnostic(Code.OPTIONS_SHOW_HIDDEN, title, part.span, hint)


def open_secrets(game: Game) -> Iterator[Diagnostic]:
    """Secret state that is set from nothing but what chance picked in the open."""
    for _, reaction in game.reactions():
        told: set[int] = set()
        for statement in statements_in(reaction.body):
            match statement:
                case logic.Roll():
                    told.add(statement.local)
                # A card is told only to those who see it.
                case logic.Let(value=value) if value.type.innermost != CARD:
                    if any_has(Effect.ASKS_CHANCE, value.walk()) or _told_name(value, told):
                        told.add(statement.local)
                case logic.SetTo(target=logic.LocalName(number=number)):
                    told.discard(number)
                case logic.SetTo(target=logic.StateOf() as target):
                    # A key that is known gives nothing away if the value is not.
                    is_constant = isinstance(statement.value, logic.Literal)
                    part = (target.key or target.holder) if is_constant else statement.value
                    if game.parts.variables[target.variable].secret and (name := _told_name(part, told)):
                        title = f"Everybody is told `{name.span.text}`, so this is no secret."
                        hint = "Only a `random(...)` that stands in this line itself is kept from the others."
                        yield Diagnostic(Code.OPEN_SECRET, title, statement.span, hint)


def _told_name(expr: Expr, told: set[int]) -> Expr | None:
    """One of those locals, if the value hangs on nothing else."""
    if any_has(Effect.ASKS_CHANCE | Effect.READS_STATE, expr.walk()):
        return None
    names = [part for part in expr.walk() if isinstance(part, logic.LocalName)]
    return names[0] if names and all(name.number in told for name in names) else None


class _Search:
    def __init__(self, game: Game) -> None:
        self.game = game
        # What a `let` or a define's parameter stands for, and what a `for` in an expression runs over.
        self.meanings: dict[int | None, Expr] = {}
        # The secret state that a rule further up shows, and that the chooser may therefore know.
        self.shown: set[int] = set()
        self.parts_left = _MOST_PARTS

    def leak(self, choice: logic.Choose) -> tuple[Expr, Expr] | None:
        """A part that decides what is offered, and what it reads that the chooser cannot see."""
        self.meanings[choice.local] = choice.options
        parts = choice.options, *choice.counts, *filter(None, [choice.condition])
        leaks = (
            (part, found)
            for part in parts
            for read in self._reads(part)
            if (found := self._hidden(read, choice))
        )
        leak = next(leaks, None)
        del self.meanings[choice.local]
        return leak

    def _hidden(self, read: Expr, choice: logic.Choose) -> Expr | None:
        if isinstance(read, logic.StateOf) and self.game.parts.variables[read.variable].secret:
            return (
                read
                if read.variable not in self.shown and self._is_other(read.holder, choice.player)
                else None
            )
        if not isinstance(source := self._origin(read), logic.Held):
            return None
        sight = self.game.parts.piles[source.first].sight
        if sight == "owner" and self._is_other(source.holder, choice.player):
            return source
        # To pick fitting cards out of a deck is to search it, which shows the chooser its cards anyway.
        return source if sight == "down" and choice.options.type.item != CARD else None

    def _is_other(self, holder: Expr, chooser: Expr) -> bool:
        return self.game.players[-1] > 1 and not self._may_be_same(holder, chooser)

    def _reads(self, root: Expr) -> Iterator[Expr]:
        """The cards whose faces are looked at, and the state that is read."""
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
            elif isinstance(part, logic.FaceOf):
                yield part.card
            elif isinstance(part, logic.StateOf):
                yield part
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
