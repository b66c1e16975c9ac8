"""Marienkäfer und so between careful players as one tight loop. The engine is timed against it."""

import csv
from random import Random

from rulekit.resources import shipped_folder

_BITS: dict[str, int] = {}


def _insects(cell: str) -> int:
    return sum(_BITS.setdefault(name, 1 << len(_BITS)) for name in cell.split())


with (shipped_folder("spec") / "insect-cards.csv").open(encoding="utf-8") as _file:
    CARDS = [tuple(_insects(row[c]) for c in ("shows", "sought", "crossed")) for row in csv.DictReader(_file)]


def play(players: int, generator: Random) -> list[int]:
    """Plays one game, and returns the seats that win.

    Careful players never slap wrongly, and who turns a card over changes nothing, so both are left out.
    """
    deck, random, seats = CARDS[:], generator.random, range(players)
    generator.shuffle(deck)
    stacks = [[deck.pop()] for _ in seats]
    for card in deck:
        shows = card[0]
        able = [stack for stack in stacks if shows & stack[-1][1] and not shows & stack[-1][2]]
        if able:
            able[int(random() * len(able))].append(card)
    most = max(map(len, stacks))
    return [seat for seat in seats if len(stacks[seat]) == most]
