"""What the three Marienkäfer games have in common. A stack is a list with its top card first."""

import csv
from pathlib import Path

with (Path(__file__).parents[2] / "spec" / "insect-cards.csv").open(encoding="utf-8") as file:
    CARDS = [
        {"shows": row["shows"].split(), "sought": row["sought"].split(), "crossed": row["crossed"]}
        for row in csv.DictReader(file)
    ]


def fits(search, card):
    wanted = any(insect in card["shows"] for insect in search["sought"])
    return wanted and search["crossed"] not in card["shows"]


def deal(table, each):
    """One card at a time, round the table. Returns the stacks and the rest of the deck."""
    deck = list(CARDS)
    stacks = [[] for _ in range(table.players)]
    for _ in range(each):
        for seat, stack in enumerate(stacks):
            stack.insert(0, table.deal(deck, seat))
    return stacks, deck


def tallest(stacks):
    most = max(map(len, stacks))
    return [seat for seat, stack in enumerate(stacks) if len(stack) == most]


def state(stacks, deck, out):
    return {"stack": [list(stack) for stack in stacks], "deck": len(deck), "out": len(out)}
