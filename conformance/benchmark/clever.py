"""Prints its figures in docs/speed.md. Run `python -m conformance.benchmark.clever [GAMES]`."""

import sys
from collections import Counter
from time import process_time

from rulekit import Seat, load, simulate
from rulekit.engine.bots.clever import STRENGTHS
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine, prepare

COLUMNS = 7
# As in OpenSpiel's own examples.
UCT_C, ROLLOUTS, MEGABYTES = 2.0, 1, 1_000


def wins_against_random(games: int) -> int:
    """Half of them in each seat."""
    game, seats, half = load("four-in-a-row"), [Seat("clever"), Seat("random")], games // 2
    first, second = (simulate(game, seats=seats[::way], games=half, jobs=1) for way in (1, -1))
    return round(half * (first.wins[0].value + second.wins[1].value))


class AgainstOpenSpiel(Seeded):
    """`clever` has one seat, and OpenSpiel's MCTSBot in C++ the other. Both games are kept in step."""

    def __init__(self, machine: Machine, seed: int, seat: int, tally: Counter[str]) -> None:
        import pyspiel

        super().__init__(machine, seed, [Seat("clever")] * 2)
        game, evaluator = pyspiel.load_game("connect_four"), pyspiel.RandomRolloutEvaluator(ROLLOUTS, seed)
        self.rival = pyspiel.MCTSBot(
            game, evaluator, UCT_C, STRENGTHS["clever"], MEGABYTES, True, seed, False
        )
        self.theirs, self.seat, self.tally = game.new_initial_state(), seat, tally

    def pick(self, request):
        columns, began = [(space - 1) % COLUMNS for space in request.options], process_time()
        assert sorted(columns) == self.theirs.legal_actions()
        side = "clever" if request.seat == self.seat else "rival"
        index = super().pick(request) if side == "clever" else columns.index(self.rival.step(self.theirs))
        self.tally.update({f"{side} seconds": process_time() - began, f"{side} moves": 1})
        self.theirs.apply_action(columns[index])
        return index


def against_openspiel(games: int) -> Counter[str]:
    """They take turns to begin. The time is CPU time, and ours includes compiling the game."""
    machine, tally = Machine(prepare(load("four-in-a-row")), 2), Counter[str]()
    for number in range(games):
        source = AgainstOpenSpiel(machine, number, number % 2, tally)
        winners = machine.play(source).winners
        assert source.theirs.is_terminal()
        assert winners == tuple(seat for seat in (0, 1) if source.theirs.returns()[seat] > 0)
        tally["drawn" if not winners else "won" if source.seat in winners else "lost"] += 1
    return tally


def main(games: int) -> None:
    tally = against_openspiel(games)
    score = (tally["won"] + tally["drawn"] / 2) / games
    print(f"Against MCTSBot: {score:.1%};", *(f"{tally[end]} {end}" for end in ("won", "drawn", "lost")))
    for side in ("clever", "rival"):
        seconds = tally[f"{side} seconds"] / tally[f"{side} moves"]
        print(f"{side}: {1_000 * seconds:.1f} ms a move", flush=True)
    print(f"Against random: {wins_against_random(100)} of 100 won.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
