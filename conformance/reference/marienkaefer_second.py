"""The second game of Marienkäfer und so, in plain Python."""

from insects import deal, fits, state, tallest
from table import main

# Players who never err can swap the same cards for ever.
PATIENCE = 200


def play(table, *, hand_size=7):
    stacks, out = deal(table, hand_size)
    while table.turns < PATIENCE:
        play_round(table, stacks, out)
        table.end_turn(table.turns % table.players, state(stacks, [], out))
        if any(len(stack) == 1 for stack in stacks):
            table.end_game(tallest(stacks))
            return
    table.give_up()


def play_round(table, stacks, out):
    shown = [(owner, stack.pop(0)) for owner, stack in enumerate(stacks)]
    waiting = list(range(table.players))

    def within_reach(seat):
        return [card for owner, card in shown if owner != seat]

    while slap := table.next_slap(waiting, within_reach, lambda seat, card: fits(stacks[seat][0], card)):
        seat, card = slap
        stack = stacks[seat]
        shown[:] = [(owner, other) for owner, other in shown if other != card]
        if fits(stack[0], card):
            stack.append(card)
        else:
            out.append(card)
            if len(stack) > 1:
                out.append(stack.pop(0))
    out += [card for _, card in shown]


if __name__ == "__main__":
    main(play)
