"""The public Python API, and the pytest plugin."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import find, given, settings

import rulekit

LADYBUG = rulekit.load("ladybug")


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, check=False)


def test_every_public_name_exists_and_is_documented():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in rulekit.__all__ if getattr(rulekit, name) and f"`{name}" not in manual] == []


@settings(max_examples=25)
@given(rulekit.played_games(LADYBUG))
def test_a_played_game_has_a_state_for_setup_and_for_each_turn(played):
    assert len(played.states) == played.turns + 1
    assert played.states[0]["pawn"] == [0] * played.players
    assert played.states[-1]["pawn"][played.winners[0] - 1] == 41
    assert played.story.endswith(f"Player {played.winners[0]} wins.  (first_home)")
    assert played.broken == ()


def test_a_played_game_names_the_laws_that_it_broke():
    games = rulekit.played_games(rulekit.load("ladybug-young"), players=3)
    played = find(games, lambda played: played.broken, settings=settings(phases=["generate"]))
    assert (played.players, played.broken) == (3, ("exact_landing_on_home",))


@pytest.mark.parametrize("function", [rulekit.run_suite, rulekit.played_games, rulekit.simulate])
def test_an_argument_of_the_wrong_type_is_named(function):
    with pytest.raises(rulekit.InputError, match="`game` must be of type Game, not str"):
        function("ladybug")
    with pytest.raises(rulekit.InputError, match="`players` must be of type int"):
        function(LADYBUG, players="2")


def test_a_report_of_yes_or_no_has_the_interval_of_a_share(write):
    file = write("mine.rules", 'variant "Mine" of pig\nreport quick = turn_number < 12\n')
    quick = rulekit.simulate(rulekit.load(file), games=20, jobs=1).reports["quick"]
    assert 0 <= quick.low <= quick.value < quick.high <= 1


def test_one_seat_serves_all_players():
    seat = rulekit.Seat("random")
    assert rulekit.simulate(LADYBUG, games=2, seats=seat, jobs=1).seats == (seat, seat)


def test_the_plugin_loads_without_the_library():
    loaded = python(
        "-c", "import sys, rulekit.conform.plugin; print([m for m in sys.modules if 'rulekit' in m])"
    )
    assert loaded.stdout.strip() == "['rulekit', 'rulekit.conform', 'rulekit.conform.plugin']"


def test_a_passing_run_leaves_nothing_in_the_folder(folder, monkeypatch):
    monkeypatch.delenv("HYPOTHESIS_STORAGE_DIRECTORY", raising=False)
    assert python("-m", "rulekit", "conform", "pig", "--games", "40").returncode == 0
    assert list(folder.iterdir()) == []


def test_plain_pytest_runs_a_folder_of_variants_with_junit_output(write):
    write("good.rules", 'variant "Good" of ladybug-young\nset toll = 6\n')
    write("bad.rules", 'variant "Bad" of ladybug\ndrop rule exact_landing\n')
    write("typo.rules", 'variant "Typo" of ladybug\nset tol = 6\n')
    ran = python("-m", "pytest", "--rulekit-games=20", "--junitxml=report.xml")
    cases = {(c.get("classname"), c.get("name")): c for c in ElementTree.parse("report.xml").iter("testcase")}
    failed = {
        key: case.find("failure").text for key, case in cases.items() if case.find("failure") is not None
    }
    assert ran.returncode == 1
    assert set(failed) == {("bad.rules", "law exact_landing_on_home"), ("typo.rules", "loads")}
    assert "Nobody reaches HOME with steps to spare." in failed["bad.rules", "law exact_landing_on_home"]
    assert "Did you mean `toll`?" in failed["typo.rules", "loads"]
    assert len(cases["good.rules", "example Paying the Ants"]) == 0
    assert cases["good.rules", "law exact_landing_on_home"].find("skipped").get("type") == "pytest.xfail"
