"""What one player may know of a game under way, as plain data that holds no hidden card."""

from attrs import frozen

from rulekit.engine.machine import Machine
from rulekit.engine.sight import BOTH, NEITHER
from rulekit.model.types import CARD, PLAYER, SPACE, Type


@frozen
class PileView:
    """`cards` are those that show, from the top down."""

    name: str
    owner: int | None
    size: int
    cards: tuple[str, ...]


@frozen
class View:
    """`tokens` has each player's count, then the box's. `values` has a name, a seat and a value."""

    piles: tuple[PileView, ...]
    pawns: tuple[tuple[str, int | None, int], ...]
    tokens: tuple[tuple[str, tuple[int, ...]], ...]
    values: tuple[tuple[str, int | None, str], ...]
    history: tuple[str, ...]


def view_of(machine: Machine, seats: tuple[int, ...]) -> View:
    """What all of `seats` may see: give one seat for a player's own view, and every seat for the table's."""
    parts, state, words = machine.game.parts, machine.state, machine.wording

    def in_play(holder: Type, owner: int) -> bool:
        return owner < machine.players if holder == PLAYER else holder != SPACE or owner in parts.spaces

    piles = tuple(
        PileView(
            words.pile(index),
            pile.owner if pile.holder == PLAYER else None,
            len(state.piles[index]),
            _showing(machine, index, seats),
        )
        for index, pile in enumerate(parts.piles)
        if not pile.is_box and in_play(pile.holder, pile.owner)
    )
    pawns = tuple(
        (words.pawn(index), pawn.owner, state.pawns[index])
        for index, pawn in enumerate(parts.pawns)
        if (pawn.owner or 0) < machine.players
    )
    values = tuple(
        (
            words.belonging(variable.holder, owner, words.label(variable.name)),
            owner if variable.holder == PLAYER else None,
            label_for(machine, seats, variable.type, value),
        )
        for variable, held in zip(parts.variables, state.variables, strict=True)
        for owner, value in enumerate(held)
        if in_play(variable.holder, owner)
    )
    tokens = tuple((name, tuple(counts)) for name, counts in zip(parts.tokens, state.tokens, strict=True))
    history = tuple(step.text_for(seats) for step in machine.steps)
    return View(piles, pawns, tokens, values, history)


def label_for(machine: Machine, seats: tuple[int, ...], of: Type, value: int | None) -> str:
    """A value, such as an option, in words that give no hidden card away."""
    if of != CARD or value is None:
        return machine.wording.value(of, value)
    sides = BOTH
    for seat in seats:
        sides &= machine.sight.sides(value, seat)
    return machine.wording.card(value, sides)


def _showing(machine: Machine, pile: int, seats: tuple[int, ...]) -> tuple[str, ...]:
    def shows(*, on_top: bool) -> bool:
        return all(machine.sight.sides_at(pile, seat, on_top=on_top) != NEITHER for seat in seats)

    if not machine.state.piles[pile] or not shows(on_top=True):
        return ()
    cards = machine.piles.cards_in(pile) if shows(on_top=False) else [machine.piles.reveal(pile, -1)]
    return tuple(label_for(machine, seats, CARD, card) for card in cards)
