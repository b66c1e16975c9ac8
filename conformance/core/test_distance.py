"""`distance` reads tables of stretches. It agrees with a search that goes space by space."""

from itertools import product
from random import Random

import pytest

from rulekit import load
from rulekit.base.errors import RuleFault
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine, prepare

HEAD = """\
game "Board"
players 2
the game has:
  start: space
  goal: space
report far = distance(start, goal)
"""


def random_board(lots):
    """Its declarations, each space's next, and the first steps of its paths."""
    last, loops = lots.randint(1, 9), lots.random() < 0.5
    lines = [f"track road 0 to {last}{' loops' * loops}"]
    ahead = {space: space + 1 for space in range(last)} | {last: 0 if loops else None}
    forks = []
    for number in range(lots.randint(0, 3)):
        first = max(ahead) + lots.randint(1, 2)
        end, leaves = first + lots.randint(0, 3), lots.randint(0, last)
        joins = lots.choice([None, lots.randint(0, last), lots.randint(0, last)])
        lines.append(
            f"path lane{number} {first} to {end} leaves {leaves}" + f" joins {joins}" * (joins is not None)
        )
        ahead |= {space: space + 1 for space in range(first, end)} | {end: joins}
        forks.append((leaves, first))
    return "\n".join(lines) + "\n", ahead, forks


def searched(start, end, ahead, forks):
    def steps(origin, target, edges):
        reached = {origin}
        for count in range(len(ahead)):
            if target in reached:
                return count
            reached |= {there for here, there in edges if here in reached}
        return None

    for edges in ([*ahead.items()], [*ahead.items(), *forks]):
        if (forward := steps(start, end, edges)) is not None:
            return forward
        if (back := steps(end, start, edges)) is not None:
            return -back
    return None


@pytest.mark.parametrize("seed", range(40))
def test_distance_is_that_of_a_plain_search(write, seed):
    board, ahead, forks = random_board(Random(seed))
    machine = Machine(prepare(load(write("board.rules", HEAD + board))), 2)
    machine.start(Seeded(machine, 1))
    a, b = machine.state.variables
    for a[0], b[0] in product(ahead, ahead):
        if (expected := searched(a[0], b[0], ahead, forks)) is None:
            with pytest.raises(RuleFault, match="No way"):
                machine.reports()
        else:
            assert machine.reports() == [expected], (board, a, b)
