"""Times `simulate` in whichever Python runs this. It reads lines with a number of games and a seed."""

import sys
from time import process_time

import rulekit


def seconds(games: int, seed: int) -> float:
    start = process_time()
    rulekit.simulate(game, players=int(players), games=games, seed=seed, jobs=1)
    return process_time() - start


if __name__ == "__main__":
    rules, players = sys.argv[1:]
    game = rulekit.load(rules)
    compiling = min(seconds(1, 0) for _ in range(4))
    for line in sys.stdin:
        print(seconds(*map(int, line.split())) - compiling, flush=True)
