"""A few small programs as they are printed, so that a change to lowering or to a pass shows in a review.

`python -m conformance.core.test_snapshots` writes them anew.
"""

from pathlib import Path

import pytest

from conformance.core.printer import printed
from rulekit import load
from rulekit.engine.machine import prepare

GAMES = sorted((Path(__file__).parent / "snapshots").glob("*.rules"))


def program_of(path):
    """Without the arrays, and the functions that every game has or that repeat `play_until`."""
    _, *functions = printed(prepare(load(path), seeded=True, laws=True)).split("\n\n")
    usual = ("def step(", "def end_game(", "def upcoming(", "def neighbour(")
    return "\n".join(f"{function.rstrip()}\n" for function in functions if not function.startswith(usual))


@pytest.mark.parametrize("path", GAMES, ids=lambda path: path.stem)
def test_a_program_is_printed_as_before(path):
    kept = path.with_suffix(".txt").read_text(encoding="utf-8")
    assert program_of(path) == kept, "If this is meant, run `python -m conformance.core.test_snapshots`."


if __name__ == "__main__":
    for game in GAMES:
        game.with_suffix(".txt").write_text(program_of(game), encoding="utf-8")
