"""What rulekit is timed against. Each rival plays a number of games from a seed."""

import csv
import ctypes
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

from attrs import frozen

from rulekit import Seat, simulate
from rulekit.base.resources import shipped_folder
from rulekit.loader.load import load_with_overrides

COMPILER = shutil.which("cc")
HERE = Path(__file__).parent
_DEALS = 20


@frozen
class Twin:
    """A game that OpenSpiel has too. A move is the same thing on both sides, and each counts its own.

    Ours are the events that the `triggers` name, and at the end of a game as many `more`.
    """

    rules: str | Path
    name: str
    triggers: tuple[str, ...] = ("player takes a turn",)
    # It gets whether chance acts, and the action's words.
    is_move: Callable[[bool, str], bool] = lambda is_chance, _: not is_chance
    more: str = "0"


OPENSPIEL_TWINS = {
    # Choosing to roll and rolling are a move each.
    "pig": Twin(
        HERE / "pig-as-openspiel.rules", "pig", ("player takes a turn", "player rolls"), lambda *_: True
    ),
    "four-in-a-row": Twin("four-in-a-row", "connect_four"),
    "kalah": Twin("kalah", "mancala"),
    "hex": Twin("hex", "hex"),
    # Our bot picks a man and then a point, and theirs both at once, so their games are a little longer.
    "morris": Twin(
        HERE.parent / "reference/morris-as-openspiel.rules",
        "nine_mens_morris",
        ("player takes a turn", "player fills space if closes(player, space)"),
    ),
    # These three differ in their rules. A move is a roll, a question, and a card that is played or drawn.
    "ludo": Twin("ludo", "maedn", is_move=lambda is_chance, _: is_chance),
    "go-fish": Twin("go-fish", "go_fish", ("player asks other for rank",)),
    "crazy-eights": Twin(
        "crazy-eights",
        "crazy_eights(players=2)",
        ("player plays card",),
        lambda _, action: action.startswith(("Play", "Draw")),
        "size(pack) - 2 * hand_size_for_two - 1 - size(stock)",
    ),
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


def our_moves(twin: Twin, games: int) -> float:
    """In the mean game of two random players."""
    rule = "".join(f"  before {trigger}: nothing\n" for trigger in twin.triggers)
    counting = f'rule a_move "It counts.":\n{rule}report more_moves = {twin.more}\n'
    game = load_with_overrides(str(twin.rules), addition=counting)
    found = simulate(game, players=2, games=games, seats=Seat("random"), jobs=1)
    return found.rules["a_move"].value + found.reports["more_moves"].value


def their_moves(twin: Twin, games: int) -> list[int]:
    """Of each game, but for the chance that it begins with."""
    luck, counts = Random(1), []
    for state in _dealt(twin, games, luck):
        counts.append(0)
        while actions := state.legal_actions():
            action = luck.choice(actions)
            counts[-1] += twin.is_move(state.is_chance_node(), state.action_to_string(action))
            state.apply_action(action)
    return counts


def _dealt(twin: Twin, games: int, luck: Random) -> Iterator[Any]:
    """A search cannot begin with chance, so OpenSpiel gets its deals for nothing."""
    import pyspiel

    game = pyspiel.load_game(twin.name)
    for _ in range(games):
        state = game.new_initial_state()
        while state.is_chance_node():
            state.apply_action(luck.choice(state.legal_actions()))
        yield state


def in_openspiel(twin: Twin) -> Callable[[int, int], None]:
    """A search of one simulation evaluates its first position, by rollouts that never leave C++."""
    import pyspiel

    starts = [*_dealt(twin, _DEALS, Random(2))]

    def play(games: int, seed: int) -> None:
        evaluator = pyspiel.RandomRolloutEvaluator(games // _DEALS, seed)
        for state in starts:
            pyspiel.MCTSBot(state.get_game(), evaluator, 2.0, 1, 1_000, False, seed, False).mcts_search(state)

    return play


@contextmanager
def in_release(python: str, rules: str | Path, players: int) -> Iterator[Callable[[int, int], float]]:
    """`simulate` in another Python. This rival gives its own CPU time, less what a run of one game takes."""
    command = [python, "-I", str(HERE / "release.py"), str(rules), str(players)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def play(games: int, seed: int) -> float:
            assert process.stdin and process.stdout
            print(games, seed, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield play
