"""Marienkäfer und so, the slap race, in plain Python."""

from insects import deal, fits, state, tallest
from table import main


def play(table):
    stacks, deck = deal(table, 1)
    out = []
    flipper = table.any_seat()
    while deck:
        claimer = race(table, table.draw(deck), stacks, out)
        table.end_turn(flipper, state(stacks, deck, out))
        if claimer is not None:
            flipper = claimer
    table.end_game(tallest(stacks))


def race(table, card, stacks, out):
    """Returns the seat that claims the card, if any does."""
    everyone = list(range(table.players))
    slap = table.next_slap(everyone, lambda _: [card], lambda seat, _: fits(stacks[seat][0], card))
    if slap:
        seat, _ = slap
        stack = stacks[seat]
        if fits(stack[0], card):
            stack.insert(0, card)
            return seat
        if len(stack) > 1:
            out.append(stack.pop())
    out.append(card)
    return None


if __name__ == "__main__":
    main(play)
