"""What rulekit is timed against. Each rival plays a number of games from a seed."""

import csv
import ctypes
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rulekit.base.resources import shipped_folder

COMPILER = shutil.which("cc")
# For each game, the rules that play it as OpenSpiel does, and its name there.
OPENSPIEL_TWINS = {
    "pig": (str(Path(__file__).with_name("pig-as-openspiel.rules")), "pig"),
    "four-in-a-row": ("four-in-a-row", "connect_four"),
    "kalah": ("kalah", "mancala"),
}


def in_c(game: str, players: int, folder: Path) -> Callable[[int, int], int]:
    """Built in that folder. It gives the sum of what its file says that a game gives."""
    source, built = Path(__file__).with_name(f"{game}.c"), folder / f"{game}.so"
    assert COMPILER
    subprocess.run([COMPILER, "-O3", "-march=native", "-shared", "-fPIC", source, "-o", built], check=True)
    library = ctypes.CDLL(str(built))
    library.play_games.restype = ctypes.c_int64
    if game == "ladybug":
        library.prepare()
    else:
        for card in _insect_cards():
            library.add_card(*card)
    return lambda games, seed: int(library.play_games(players, games, ctypes.c_uint64(seed)))


def _insect_cards() -> list[list[int]]:
    bits: dict[str, int] = {}

    def insects(cell: str) -> int:
        return sum(bits.setdefault(name, 1 << len(bits)) for name in cell.split())

    with (shipped_folder("spec") / "insect-cards.csv").open(encoding="utf-8") as file:
        return [[insects(row[c]) for c in ("shows", "sought", "crossed")] for row in csv.DictReader(file)]


def in_openspiel(name: str) -> Callable[[int, int], Any]:
    """A search of one simulation evaluates the first position, by rollouts that never leave C++."""
    import pyspiel

    game = pyspiel.load_game(name)

    def play(games: int, seed: int) -> Any:
        evaluator = pyspiel.RandomRolloutEvaluator(games, seed)
        bot = pyspiel.MCTSBot(game, evaluator, 2.0, 1, 1_000, False, seed, False)
        return bot.mcts_search(game.new_initial_state())

    return play
