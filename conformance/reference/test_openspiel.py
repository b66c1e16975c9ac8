"""Four shipped games follow OpenSpiel's, which others wrote: in the moves, the board and the winner."""

import shlex
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
KALAH = HERE / "kalah-as-openspiel.rules"
MORRIS = HERE / "morris-as-openspiel.rules"


def follow(cli, game, theirs, games):
    command = shlex.join([sys.executable, str(HERE / "openspiel.py"), theirs])
    return cli("conform", game, "--against", command, "--games", games, "--seed", 1, "--json").json


@pytest.mark.parametrize(
    ("game", "theirs"),
    [("four-in-a-row", "connect_four"), (KALAH, "mancala")],
    ids=["four-in-a-row", "kalah"],
)
def test_a_thousand_games_agree_and_reach_every_rule(cli, game, theirs):
    found = follow(cli, game, theirs, 1000)
    assert (found["games"], found["failures"], found["unreached_rules"]) == (1000, [], [])


@pytest.mark.parametrize("games", [10, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("game", "theirs"), [("hex", "hex"), (MORRIS, "nine_mens_morris")], ids=["hex", "morris"]
)
def test_games_on_hexagons_and_on_a_map_agree(cli, game, theirs, games):
    found = follow(cli, game, theirs, games)
    assert (found["games"], found["failures"], found["unreached_rules"]) == (games, [], [])


def test_kalah_itself_differs_in_gathering_the_last_seeds(cli):
    found = follow(cli, "kalah", "mancala", 10)
    assert found["failures"]
    assert all("harvest" in failure["rules"] for failure in found["failures"])


@pytest.mark.parametrize("variant", [KALAH, MORRIS], ids=["kalah", "morris"])
def test_the_variant_keeps_the_laws_of_its_game(cli, variant):
    assert cli("conform", variant, "--strict", "--games", 20, "--seed", 1).code == 0
