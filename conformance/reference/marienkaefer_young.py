"""Marienkäfer und so, turn by turn, in plain Python."""

from insects import deal, fits, state, tallest
from table import main


def play(table):
    stacks, deck = deal(table, 1)
    out = []
    seat = 0
    while deck:
        card = table.draw(deck)
        if fits(stacks[seat][0], card):
            stacks[seat].insert(0, card)
        else:
            out.append(card)
        table.end_turn(seat, state(stacks, deck, out))
        seat = (seat + 1) % table.players
    table.end_game(tallest(stacks))


if __name__ == "__main__":
    main(play)
