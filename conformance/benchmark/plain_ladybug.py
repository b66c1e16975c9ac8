"""The Ladybug Game as one tight loop: no events, no counts, no checks. The engine is timed against it."""

from random import Random

TOLL, APHIDS, PASSES = 10, 61, 8
MANTIS, ANTS, HOME, LOOP = 9, 31, 41, 42

# For each card: its steps, its aphids, and whether it shows Go Again.
CARDS = [
    *[
        (steps, 0, False)
        for steps, copies in {1: 4, 2: 4, 3: 4, 4: 3, 5: 2, 6: 2, -2: 1, -3: 1}.items()
        for _ in range(copies)
    ],
    *[(steps, 0, True) for steps, copies in {2: 4, 3: 3, 4: 2, -1: 1, -4: 2}.items() for _ in range(copies)],
    *[(0, gift, False) for gift in (1, 2, 3, 3, 3)],
]
GIFT, ONWARD, REST, PASS, AT_MANTIS, AT_ANTS, AT_HOME = range(1, 8)
EFFECTS = {
    **{
        space: (GIFT, n)
        for space, n in {3: 3, 13: 2, 15: 5, 18: 2, 23: 3, 27: 1, 29: 2, 42: 2, 44: 3, 46: 1}.items()
    },
    **{space: (ONWARD, to) for space, to in {6: 13, 17: 19, 21: 18, 25: 28, 34: 32, 38: 35}.items()},
    **{20: (REST, 0), 36: (REST, 0), 1: (PASS, 0), 4: (PASS, 0)},
    **{MANTIS: (AT_MANTIS, 0), ANTS: (AT_ANTS, 0), HOME: (AT_HOME, 0)},
}
EFFECT_ON = [EFFECTS.get(space) for space in range(47)]


def walk(space: int, steps: int, paid: bool) -> int:
    origin = space
    for _ in range(abs(steps)):
        if steps < 0:
            space = ANTS if space == LOOP else max(0, space - 1)
        elif space == HOME:
            return origin
        else:
            space = LOOP if space == ANTS and not paid else 26 if space == 46 else space + 1
        if space in (MANTIS, ANTS):
            break
    return space


# Every walk is worked out beforehand. Negative steps index a row from its end.
WALKS = [
    [[walk(space, steps, paid) for steps in (*range(7), *range(-4, 0))] for space in range(47)]
    for paid in (False, True)
]


def play(players: int, generator: Random) -> int:
    """Plays one game, and returns its turns."""
    pawns, aphids, passes = [0] * players, [0] * players, [0] * players
    paid, resting = [False] * players, [False] * players
    box_aphids, box_passes = APHIDS, PASSES
    deck: list[tuple[int, int, bool]] = []
    for turn in range(2000):
        seat = turn % players
        if resting[seat]:
            resting[seat] = False
            continue
        again = True
        while again:
            if not deck:
                deck = CARDS[:]
                generator.shuffle(deck)
            steps, gift, again = deck.pop()
            if steps:
                origin = pawns[seat]
                space = WALKS[paid[seat]][origin][steps]
                if space == origin:
                    continue
                effect = EFFECT_ON[space]
                if effect and effect[0] == ONWARD:
                    space = effect[1]
                    effect = EFFECT_ON[space]
                pawns[seat] = space
                if not effect:
                    continue
                kind, gift = effect
                if kind == REST:
                    resting[seat] = True
                elif kind == PASS:
                    if box_passes:
                        box_passes -= 1
                        passes[seat] += 1
                elif kind == AT_MANTIS:
                    if passes[seat]:
                        passes[seat] -= 1
                        box_passes += 1
                        again = True
                    else:
                        pawns[seat] = 0
                elif kind == AT_ANTS:
                    again = paid[seat] = aphids[seat] >= TOLL
                    if again:
                        aphids[seat] -= TOLL
                        box_aphids += TOLL
                elif kind == AT_HOME:
                    return turn + 1
            if gift:
                if gift > box_aphids:
                    gift = box_aphids
                box_aphids -= gift
                aphids[seat] += gift
    raise RuntimeError("The game did not end.")
