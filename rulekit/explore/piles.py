"""Finds the piles whose order nothing can tell, so that a position may hold them sorted.

A use of a pile is taken to tell its order unless it is one of the few that are known not to. Those must give
the same value, cost the same work and fault just as surely, in any order.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rulekit.base import limits
from rulekit.model import logic
from rulekit.model.components import holder_count
from rulekit.model.game import Game
from rulekit.model.logic import Builtin, Effect, Expr, Stmt, any_has, argument_of
from rulekit.model.types import CARD, PILE, YESNO

# These neither fault nor cost work, on anything but lists.
_HARMLESS = (
    *(logic.Literal, logic.LocalName, logic.Not, logic.And, logic.Or, logic.Conditional, logic.Compare),
    *(logic.InRange, logic.ColumnOf, logic.FaceOf, logic.TokensOf),
)
# No sum of such numbers, one for each card, comes near the limit on the way.
_SMALL = limits.NUMBER // limits.CARDS


def orderless_piles(game: Game, *, chooses_by_place: bool, may_be_shuffled: bool) -> list[int]:
    """If somebody `chooses_by_place`, as a replay of answers does, an offer of cards tells their order."""
    parts = game.with_defines(game.expressions())
    if any(argument_of(Builtin.KNOWN, part) for part in parts):
        return []
    uses = _Uses(game, parts, chooses_by_place)
    blocks = [found.body for _, found in game.reactions()]
    blocks += [block for found in game.statements() for block in found.blocks.values()]
    # The piles that are put whole on others, and so pass their order on.
    moves: list[tuple[Expr, Expr]] = []
    for block in blocks:
        for found, following in zip(block, (*block[1:], None), strict=False):
            uses.note_statement(found, may_be_shuffled)
            if isinstance(found, logic.PutAll) and found.cards.type == PILE:
                uses.blind[found.cards] += 1
                moves += [(found.cards, found.target)] * (not _shuffles(game, following, found.target))
    telling = {number for number, pile in enumerate(game.parts.piles) if pile.sight in ("front", "back")}
    for part in Counter(parts) - uses.blind:
        # A pile that has a name has told its order already, by being given one.
        if part.type.innermost == PILE and not isinstance(part, logic.LocalName):
            telling.update(_piles_meant(game, part))
    for _ in moves:
        for source, target in moves:
            if telling.intersection(_piles_meant(game, target)):
                telling.update(_piles_meant(game, source))
    return [number for number in range(len(game.parts.piles)) if number not in telling]


def _piles_meant(game: Game, pile: Expr) -> Iterable[int]:
    if isinstance(pile, logic.Literal) and isinstance(pile.value, int):
        return [pile.value]
    if isinstance(pile, logic.Held) and pile.type == PILE:
        holders = holder_count(game.parts, pile.holder.type, game.players[-1])
        return range(pile.first, pile.first + holders * pile.each, pile.each)
    return range(len(game.parts.piles))


def _shuffles(game: Game, statement: Stmt | None, pile: Expr) -> bool:
    """Whether it surely shuffles that very pile."""
    if not isinstance(statement, logic.Shuffle):
        return False
    are_plain = all(isinstance(part, (logic.Literal, logic.Held)) for part in statement.pile.walk())
    return are_plain and len({*_piles_meant(game, statement.pile), *_piles_meant(game, pile)}) == 1


class _Uses:
    """`blind` counts how often each expression of a pile stands where its order does not matter."""

    def __init__(self, game: Game, parts: Sequence[Expr], chooses_by_place: bool) -> None:
        self._game, self._chooses_by_place = game, chooses_by_place
        self.blind = Counter[Expr]()
        # A bot may fault on anything that it looks at, and so by where a search stops.
        self._of_bots = set(game.with_defines(part for bot in game.bots for part in bot.expressions()))
        for part in parts:
            self._note_expression(part)

    def note_statement(self, statement: Stmt, may_be_shuffled: bool) -> None:
        match statement:
            case logic.Put() | logic.Draw():
                self.blind[statement.target] += 1
            case logic.PutAll() if may_be_shuffled or statement.cards.type != PILE:
                self.blind[statement.target] += 1
            case logic.Shuffle() if may_be_shuffled:
                self.blind[statement.pile] += 1
            case logic.Choose(counts=()) if not self._chooses_by_place:
                self._note_bag(statement.options)

    def _note_expression(self, part: Expr) -> None:
        match part:
            case logic.InPile():
                self.blind[part.pile] += 1
            case logic.InList():
                self._note_bag(part.items)
            case logic.Apply(function=Builtin.PILE_SIZE, arguments=[pile]):
                self.blind[pile] += 1
            case logic.Apply(function=Builtin.LENGTH | Builtin.MIN | Builtin.MAX, arguments=[items]):
                self._note_bag(items)
            case logic.Apply(function=Builtin.RANDOM, arguments=[items]) if not self._chooses_by_place:
                self._note_bag(items)
            case logic.Apply(function=Builtin.SUM, arguments=[logic.Comprehension(clauses=[_]) as items]):
                if self._is_small(items.element):
                    self._note_bag(items)
            case logic.Apply(
                function=Builtin.ANY | Builtin.ALL, arguments=[logic.Comprehension(clauses=[clause]) as items]
            ) if part not in self._of_bots:
                # It stops at the first that settles it.
                inner = [*items.element.walk(), *(clause.condition.walk() if clause.condition else ())]
                if all(map(_is_harmless, inner)):
                    self._note_bag(clause.source)

    def _note_bag(self, items: Expr) -> None:
        """A list that is all gone through, and whose order does not matter."""
        if pile := argument_of(Builtin.CARDS_IN, items):
            self.blind[pile] += 1
        elif isinstance(items, logic.Comprehension):
            if not any_has(Effect.ASKS_CHANCE, self._game.with_defines(items.walk())):
                for clause in items.clauses:
                    self._note_bag(clause.source)
        elif items.type.item == CARD and (inner := argument_of(Builtin.DISTINCT, items)):
            self._note_bag(inner)

    def _is_small(self, number: Expr) -> bool:
        if isinstance(number, logic.Conditional):
            return self._is_small(number.then) and self._is_small(number.otherwise)
        if isinstance(number, logic.Present):
            return self._is_small(number.operand)
        return number.type == YESNO or all(abs(value) <= _SMALL for value in self._values(number))

    def _values(self, number: Expr) -> Iterator[int]:
        parts = self._game.parts
        cells: list[object] = [limits.NUMBER]
        if isinstance(number, logic.Literal):
            cells = [number.value]
        elif isinstance(number, logic.ColumnOf):
            cells = [row[number.column] for row in parts.rows_of(number.row.type).values()]
        elif isinstance(number, logic.FaceOf):
            cells = [found.cells.get(number.column) for found in parts.faces]
            cells += [found.cells.get(number.column) for found in parts.cards]
        return (cell for cell in cells if isinstance(cell, int))


def _is_harmless(part: Expr) -> bool:
    is_plain_state = isinstance(part, logic.StateOf) and part.key is None
    return (is_plain_state or isinstance(part, _HARMLESS)) and not part.type.item
