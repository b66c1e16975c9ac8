"""Refuses a choice whose options plainly hang on what the chooser may not see.

It must not find more than it does, or a file that once loaded would stop. What it misses is offered blind.
"""

from collections.abc import Iterator, Sequence

from attrs import evolve

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import (
    FIRST_FREE_LOCAL,
    Builtin,
    Expr,
    Fact,
    Stmt,
    argument_of,
    is_local,
    statements_in,
)
from rulekit.model.types import CARD, GAME, PILE, PLAYER, SPACE, Type

# Parts of expressions to look at in one game, so that loading stays linear.
_MOST_PARTS = 100_000
# What gives cards, a card or a pile out of its first argument.
_PASSING_ON = (logic.Present, logic.Comprehension, logic.Join, logic.Apply)


def leaking_options(game: Game) -> Iterator[Diagnostic]:
    search = _Search(game)
    for _, reaction in game.reactions():
        search.looks.clear()
        for statement, anchor in _with_anchors(reaction.body):
            if isinstance(statement, logic.Let) and (
                statement.value.type.item or statement.value.type in (PLAYER, PILE)
            ):
                search.meanings[statement.local] = statement.value
            elif isinstance(statement, logic.Sees):
                search.note_showing(statement)
            elif isinstance(statement, logic.Choose) and (leak := search.leak(statement)):
                part, hidden = leak
                title = f"These options show something of `{hidden.span.text}`, which the chooser cannot see."
                what = "that secret" if isinstance(hidden, logic.StateOf) else "those cards"
                hint = (
                    f"Offer options that do not depend on {what}, and test the choice inside its block.\n"
                    "If the chooser may look, first show it with `sees`."
                )
                names = _bound_in(reaction.body) - _bound_in([anchor])
                upgrade = _showing(search, statement, anchor, hidden, names)
                yield Diagnostic(Code.OPTIONS_SHOW_HIDDEN, title, part.span, hint, upgrade=upgrade)


def _with_anchors(block: Sequence[Stmt], anchor: Stmt | None = None) -> Iterator[tuple[Stmt, Stmt]]:
    """Each statement, with the one before which a `sees` can stand: none can in a race or a secret choice."""
    for found in block:
        yield found, anchor or found
        is_closed = isinstance(found, logic.RaceFor) or (isinstance(found, logic.Choose) and found.secret)
        for inner in found.blocks.values():
            yield from _with_anchors(inner, anchor or (found if is_closed else None))


def _bound_in(block: Sequence[Stmt]) -> set[int]:
    return {getattr(found, "local", None) or 0 for found in statements_in(block)}


def _showing(
    search: "_Search", choice: logic.Choose, anchor: Stmt, hidden: logic.StateOf | logic.Held, names: set[int]
) -> tuple[Fix, ...]:
    """Lines that show the chooser what the options give away. `names` may be used at the anchor."""
    parts, span = search.game.parts, anchor.span
    thing = (
        parts.variables[hidden.variable] if isinstance(hidden, logic.StateOf) else parts.piles[hidden.first]
    )
    is_simple = not isinstance(anchor, logic.RaceFor) and not _uses_chance(choice.player)
    who, heads = choice.player.span.text if is_simple else "everybody", []

    def written(part: Expr, of: Type, name: str, every: str) -> str:
        """As it is written, if it means the same at the anchor. Otherwise a loop over all that it can be."""
        for form in (part, search.resolved(part)):
            used = {found.number for found in form.walk() if isinstance(found, logic.LocalName)}
            if all(n < FIRST_FREE_LOCAL or n in names for n in used) and not _uses_chance(form):
                return f"({form.span.text})" if " " in form.span.text else form.span.text
        heads.append(f"for {name} in {every or ('players' if of == PLAYER else f'every {of.name}')}:")
        return name

    def spaces(numbers: Sequence[int]) -> str:
        return " + ".join(dict.fromkeys(parts.spaces[number].track for number in numbers))

    shown = thing.name
    if thing.holder != GAME:
        every = spaces([*parts.spaces]) if thing.holder == SPACE else ""
        shown = f"{written(hidden.holder, thing.holder, 'its_holder', every)}.{shown}"
    if isinstance(hidden, logic.StateOf) and hidden.key:
        variable = parts.variables[hidden.variable]
        every = spaces(variable.keys) if variable.each == SPACE else ""
        shown += f"({written(hidden.key, hidden.key.type, 'its_key', every)})"
    if search.is_top:
        heads, shown = [*heads, f"if {shown} is not empty:"], f"top({shown})"
    indent = span.file.line_text(span.line)[: span.column - 1]
    lines = [*heads, f"{who} sees {shown}"]
    text = "".join(f"{'  ' * depth}{line}\n{indent}" for depth, line in enumerate(lines))
    return (Fix(evolve(span, end=span.start), text),)


def _uses_chance(expr: Expr) -> bool:
    return any(argument_of(Builtin.RANDOM, part) for part in expr.walk())


class _Search:
    def __init__(self, game: Game) -> None:
        self.game = game
        # What a `let` or a define's parameter stands for, and what a `for` in an expression runs over.
        self.meanings: dict[int | None, Expr] = {}
        # The secret state that a rule further up shows, and that the chooser may therefore know.
        self.shown: set[int] = set()
        # The piles that this rule shows, each with the viewers and whether it shows only the top card.
        self.looks: list[tuple[logic.Held, Expr, bool]] = []
        # Whether the cards that were last followed are only the top one of their pile.
        self.is_top = False
        self.parts_left = _MOST_PARTS

    def note_showing(self, sees: logic.Sees) -> None:
        if isinstance(sees.shown, logic.StateOf):
            self.shown.add(sees.shown.variable)
            return
        cards = (
            sees.shown.items[0] if isinstance(sees.shown, logic.ListOf) and sees.shown.items else sees.shown
        )
        if isinstance(pile := self._origin(cards), logic.Held):
            self.looks.append((pile, sees.viewers, self.is_top))

    def _is_shown(self, pile: logic.Held, chooser: Expr) -> bool:
        return any(
            shown.first == pile.first
            and (self.is_top or not is_top)
            and (
                not isinstance(viewers, logic.ListOf)
                or any(self._may_be_same(v, chooser) for v in viewers.items)
            )
            for shown, viewers, is_top in self.looks
        )

    def leak(self, choice: logic.Choose) -> tuple[Expr, logic.StateOf | logic.Held] | None:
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

    def _hidden(self, read: Expr, choice: logic.Choose) -> logic.StateOf | logic.Held | None:
        self.is_top = False
        if isinstance(read, logic.StateOf) and self.game.parts.variables[read.variable].secret:
            return (
                read
                if read.variable not in self.shown and self._is_other(read.holder, choice.player)
                else None
            )
        if not isinstance(source := self._origin(read), logic.Held) or self._is_shown(source, choice.player):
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
        self.meanings |= dict(zip(define.parameters, map(self.resolved, use.arguments), strict=True))
        return define.body

    def resolved(self, expr: Expr) -> Expr:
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
        self.is_top = False
        while self.parts_left > 0:
            cards = self.resolved(cards)
            if isinstance(cards, logic.UseDefine):
                cards = self._enter(cards)
            elif isinstance(cards, _PASSING_ON):
                self._note_clauses(cards)
                self.is_top |= bool(argument_of(Builtin.TOP, cards))
                cards = cards.operands[0]
            else:
                break
        return cards

    def _may_be_same(self, one: Expr, other: Expr) -> bool:
        one, other = self.resolved(one), self.resolved(other)
        if one is other or (_is_on_turn(one) and _is_on_turn(other)):
            return True
        alike = one.outline == other.outline
        return self.parts_left <= 0 or (alike and all(map(self._may_be_same, one.operands, other.operands)))


def _is_on_turn(player: Expr) -> bool:
    return is_local(player, 0) or (isinstance(player, logic.Status) and player.fact is Fact.CURRENT_PLAYER)
