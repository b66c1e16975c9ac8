"""What a program emits about its choices, in the mode `options`.

Each entry is two numbers: `kind * limits.PLAYERS + seat`, and a value. ASKED begins a decision, and its value
is the choice's place among the game's. A die in a pile goes by its face, as -1 - the face's index. The host
adds ENDED after each finished game, with a bit for each winner.
"""

ASKED, OFFERED, TAKEN, MAY_DECLINE, DECLINED, ENDED = range(6)
