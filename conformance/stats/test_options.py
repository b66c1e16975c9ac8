"""`simulate --options`"""

import csv
import io
import json
from collections import Counter
from xml.etree import ElementTree

import pytest

import rulekit
from rulekit.batch import numbered_games
from rulekit.batch.setups import Setup, recorded
from rulekit.batch.tallies import Ratio
from rulekit.hosts.cli.main import main
from rulekit.stats.estimates import ratio_of, share

PRIZES = """
game "Prizes"
players 2
cards prize:
  | count | label            | worth |
  | 2     | tin              | 1     |
  | 1     | =gold<b>         | 9     |
pile shelf of prize face up
each player has:
  points = 0
rule pick "Take a prize, or none.":
  when player takes a turn:
    player may choose card from shelf as prize: set player.points = card.worth
    if player is first(players) and player.points is 9: player wins
    next(player) wins
"""


@pytest.fixture
def prizes(tmp_path):
    (path := tmp_path / "prizes.rules").write_text(PRIZES)
    return path


def test_the_strong_card_shows_and_equal_cards_are_one_option(prizes):
    found = rulekit.simulate(rulekit.load(prizes), games=4000, options=True, jobs=1)
    tin, gold, nothing = found.options
    assert [one.option for one in found.options] == ["[tin]", "[=gold<b>]", "pass"]
    assert {one.times_offered for one in found.options} == {4000}
    assert tin.times_taken + gold.times_taken + nothing.times_taken == 4000
    assert tin.taken.low < 0.5 < tin.taken.high and gold.taken.low < 0.25 < gold.taken.high
    assert (tin.taker_wins.value, gold.taker_wins.value, nothing.taker_wins.value) == (0, 1, 0)


@pytest.mark.parametrize("name", ["five-dice", "marienkaefer", "switch"])
def test_counting_changes_no_game_and_both_engines_count_alike(name, monkeypatch):
    game = rulekit.load(name)
    plain = rulekit.simulate(game, games=20, jobs=1)
    in_python = rulekit.simulate(game, games=20, options=True, jobs=1, engine="python")
    # Some games then fill the log, and others are too long for it.
    monkeypatch.setattr(numbered_games, "_LOG_CELLS", 1500)
    compiled = rulekit.simulate(game, games=20, options=True, jobs=1)
    assert compiled.options == in_python.options != plain.options
    assert (compiled.lengths, compiled.wins) == (plain.lengths, plain.wins)


def test_what_was_taken_is_what_the_replays_tell():
    found = rulekit.simulate(game := rulekit.load("liars-dice"), games=5, options=True, jobs=1)
    replays = (recorded(Setup(game, found.seats, 0), number, "") for number in range(5))
    told = Counter(a.value for replay in replays for a in replay.answers if a.subject == "how_many")
    assert told == {
        o.option: o.times_taken for o in found.options if o.choice == "how_many" and o.times_taken
    }


def test_cases_that_go_together_in_a_game_count_as_one():
    alike = ratio_of(
        Ratio(games=100, part=500, whole=1000, part_squares=5000, whole_squares=10000, products=5000)
    )
    assert alike.high == pytest.approx(share(50, 100).high, abs=0.001)
    apart = ratio_of(
        Ratio(games=1000, part=500, whole=1000, part_squares=500, whole_squares=1000, products=500)
    )
    assert apart.high == pytest.approx(share(500, 1000).high, abs=0.001)


def test_the_command_gives_a_table_a_chart_json_and_csv(prizes, tmp_path, capsys):
    def said(*arguments):
        assert main(["simulate", str(prizes), "--games", "100", "--jobs", "1", *arguments]) == 0
        return capsys.readouterr().out

    table = said("--chart", str(tmp_path / "chart.svg"))
    assert "Options at `prize`" in table and "association, and not cause" in table
    texts = [element.text for element in ElementTree.parse(tmp_path / "chart.svg").iter()]
    assert "prize: [=gold<b>]" in texts
    assert json.loads(said("--options", "--json"))["options"][1]["taker_wins"]["mean"] == 1
    assert [row["times_offered"] for row in csv.DictReader(io.StringIO(said("--options", "--csv")))] == [
        "100"
    ] * 3
