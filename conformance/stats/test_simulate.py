import csv
import io
import multiprocessing
import os
import tracemalloc
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from math import sqrt
from pathlib import Path

import pytest

from rulekit.base.errors import InputError, RuleFault
from rulekit.batch import batching, workers
from rulekit.engine.bots.seeded import Seat
from rulekit.engine.replay.format import read_replay
from rulekit.loader.load import load
from rulekit.stats.simulation import simulate

# Seat 1 wins on a 1, both win on a 2, nobody on a 3, and on a 4 the game goes on for ever.
LOTS = """
    game "Lots"
    players 2
    limit 5 turns
    die d4: 1 to 4
    the game has:
      lot = 0
    rule cast "Cast the lot.":
      when setup:
        roll n with d4
        set game.lot = n
    rule decide "It decides in as many turns.":
      when player takes a turn if turn_number is game.lot:
        if game.lot is 1:
          player wins
        else if game.lot is 2:
          players win
        else if game.lot is 3:
          nobody wins
    rule idle "Twice a turn.":
      when player starts a turn:
        nothing
      before player takes a turn:
        nothing
    report doubled = 2 * game.lot "Twice the lot."
"""
RARE_FAULT = """
    game "Rare"
    players 2
    die big: 0 to 299
    rule divide "Divide.":
      when player takes a turn:
        roll n with big
        if 5 / n >= 0:
          player wins
"""


@pytest.fixture
def eager(monkeypatch):
    """Processes are started however short the run."""
    monkeypatch.setattr(batching, "_WORTH_PROCESSES_SECONDS", 0)


def near(estimate, truth):
    """Within 3.3 standard errors, which a true figure misses once in a thousand seeds."""
    return abs(estimate.value - truth) <= 1.7 * (estimate.high - estimate.low) / 2


@pytest.mark.parametrize(
    ("name", "players", "turns"), [("ladybug", 2, 38.45), ("ladybug", 4, 62.5), ("ladybug-young", 4, 54.15)]
)
def test_the_known_lengths_come_out(name, players, turns):
    found = simulate(load(name), players=players, games=5000, seed=1, jobs=1)
    assert near(found.turns, turns)
    assert found.turns.high - found.turns.low < 0.02 * turns
    assert found.unfinished == 0


def test_the_second_game_has_its_known_length_and_share_of_endless_games(write):
    # No game that ends takes 200 turns, and the endless ones are then quick to give up.
    short = write("short.rules", 'variant "Short" of marienkaefer-second\nreplace limit 200 turns')
    found = simulate(load(short), players=2, games=3000, seed=1, jobs=1, seats=[Seat("careful")])
    assert near(found.turns, 9.53)
    assert found.unfinished / 3000 == pytest.approx(0.038, abs=3.3 * sqrt(0.038 * 0.962 / 3000))


def test_every_figure_leaves_unfinished_games_out(write):
    found = simulate(load(write("lots.rules", LOTS)), games=4000)
    ones, twos, threes = (found.lengths[turns] for turns in (1, 2, 3))
    finished = ones + twos + threes
    assert found.unfinished == 4000 - finished == pytest.approx(1000, abs=100)
    assert [wins.value for wins in found.wins] == [(ones + twos) / finished, twos / finished]
    assert [wins.value for wins in found.shared_wins] == [twos / finished] * 2
    assert found.nobody_wins.value == threes / finished
    assert near(found.turns, 2)
    assert found.reports["doubled"].value == found.rules["idle"].value == 2 * found.turns.value
    assert found.rules["idle"].high == pytest.approx(2 * found.turns.high)
    assert [found.percentile(percent) for percent in (0, 25, 50, 75, 100)] == [1, 1, 2, 3, 3]


@pytest.mark.parametrize("engine", ["wasm", "python"])
def test_a_seed_gives_one_result_however_the_games_are_spread(eager, engine):
    game = load("marienkaefer")
    asked = {"games": 333, "seed": 5, "seats": [Seat(errors=0.1), Seat("random", speed=2), Seat()]}
    alone = simulate(game, jobs=1, **asked)
    asked["engine"] = engine
    assert simulate(game, jobs=3, **asked) == alone
    with ThreadPoolExecutor(4) as threads:
        assert simulate(game, executor=threads, **asked) == alone
    assert simulate(game, jobs=1, **asked | {"seed": 6}).wins != alone.wins


def test_a_worker_needs_neither_the_rule_files_nor_the_parents_memory(write):
    game = load(write("gone.rules", 'variant "Gone" of ladybug\nset toll = 3'))
    Path("gone.rules").unlink()
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        assert simulate(game, games=100, executor=pool) == simulate(game, games=100, jobs=1)


def test_memory_does_not_grow_with_the_number_of_games(write, monkeypatch):
    # The clock would decide which run compiles the rules a second time, which takes memory once.
    monkeypatch.setattr("rulekit.batch.numbered_games._WORTH_SHORTCUTS", float("inf"))
    game = load(write("lots.rules", LOTS))

    def peak(games):
        tracemalloc.start()
        try:
            simulate(game, games=games, jobs=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    simulate(game, games=10, jobs=1)
    assert peak(20_000) < peak(2_000) + 100_000


def test_only_a_few_tasks_wait_at_a_time_and_none_after_an_interrupt(write):
    handed_out = []

    class Idle(ThreadPoolExecutor):
        def submit(self, *_):
            handed_out.append(Future())
            if len(handed_out) == 1:
                handed_out[0].set_exception(KeyboardInterrupt())
            return handed_out[-1]

    with pytest.raises(KeyboardInterrupt):
        simulate(load(write("lots.rules", LOTS)), games=10**9, jobs=2, executor=Idle())
    assert len(handed_out) == 6
    assert all(future.cancelled() for future in handed_out[1:])


def test_a_worker_that_dies_is_reported_without_a_traceback(cli, eager, monkeypatch):
    monkeypatch.setattr(workers, "_serve_quietly", partial(os._exit, 1))
    ran = cli("simulate", "ladybug", "--jobs", 2, "--games", 1000, "--engine", "python")
    assert (ran.code, ran.err) == (1, "A worker process was stopped. With 1 job, none is started.\n")


def test_progress_counts_up_to_the_total():
    calls = []
    simulate(load("ladybug"), games=95, progress=lambda *counts: calls.append(counts))
    assert calls == sorted(set(calls))
    assert (calls[0], calls[-1]) == ((10, 95), (95, 95))


def test_fewer_games_are_played_by_default_when_they_are_long(write):
    assert simulate(load(write("lots.rules", LOTS))).games == 10_000
    assert simulate(load(write("idle.rules", 'game "Idle"\nplayers 2\nlimit 30000 turns'))).games == 20


def test_a_fault_is_told_with_rule_line_and_game_whatever_the_jobs(cli, write, eager):
    write("rare.rules", RARE_FAULT)
    alone, *others = (
        cli("simulate", "rare.rules", "--seed", 1, "--jobs", jobs, "--engine", engine)
        for engine in ("wasm", "python")
        for jobs in (1, 2)
    )
    assert others == [alone] * 3
    assert (alone.code, alone.out) == (1, "")
    assert alone.err.startswith("rare.rules:7:5: in rule divide: Nothing can be divided by 0.")
    number = int(alone.err.partition("of game ")[2].split()[0].replace(",", ""))
    assert number > 10
    assert simulate(load("rare.rules"), games=number - 1, seed=1).games == number - 1
    with pytest.raises(RuleFault):
        simulate(load("rare.rules"), games=number, seed=1)


def test_the_table_tells_length_wins_reports_and_rules(cli, write):
    ran = cli("simulate", write("lots.rules", LOTS), "--games", 400, "--seed", 1)
    assert ran.code == 0
    for words in (
        "Lots: 400 games, 2 players, seed 1",
        "games did not finish in 5 turns",
        "turns on average",
        "The win is shared in",
        "Nobody wins in",
        "Seat 1 wins measurably more often than seat 2.",
        "Twice the lot.",
        "cast    1.0 ± 0.0",
    ):
        assert words in ran.out


def test_json_and_csv_give_the_figures_of_the_python_result(cli, write):
    words = ("simulate", write("lots.rules", LOTS), "--games", 400, "--seed", 1)
    found, data = simulate(load("lots.rules"), games=400, seed=1), cli(*words, "--json").json
    assert (data["games"], data["unfinished"]) == (400, found.unfinished)
    assert (data["turns"]["mean"], data["wins"]) == (found.turns.value, [wins.value for wins in found.wins])
    [row] = csv.DictReader(io.StringIO(cli(*words, "--csv").out))
    assert float(row["wins_2:high"]) == pytest.approx(found.wins[1].high, abs=1e-6)
    assert float(row["report:doubled"]) == pytest.approx(found.reports["doubled"].value, abs=1e-6)


@pytest.mark.parametrize("title", ["=1+1", " @SUM(A1)", "-2+3", "a;=1+1", "+1"])
def test_a_title_is_no_formula_in_csv(cli, write, title):
    name = write("lots.rules", LOTS.replace("Lots", title))
    out = cli("simulate", name, "--games", 10, "--csv").out
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(out), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.strip(' "').startswith(("=", "@", "+", "-2+"))]
    assert title.strip() in out.replace("'", "")


def test_one_game_or_none_finished_gives_sound_output(cli, write):
    idle = write("idle.rules", 'game "Idle"\nplayers 2\nlimit 3 turns')
    data = cli("simulate", idle, "--games", 5, "--json").json
    assert (data["unfinished"], data["turns"]["mean"], data["wins"]) == (5, None, [None, None])
    assert "nothing else to measure" in cli("simulate", idle, "--games", 5).out
    assert cli("simulate", "ladybug", "--games", 1, "--json").json["turns"]["high"] is None
    assert "Too few games to judge fairness." in cli("simulate", "ladybug", "--games", 1).out


@pytest.mark.parametrize("name", ["ladybug", "marienkaefer-second", "crazy-eights", "pig"])
def test_the_saved_longest_game_is_that_game_and_plays_again(cli, name):
    data = cli("simulate", name, "--games", 35, "--seed", 2, "--save-longest", "long.json", "--json").json
    assert read_replay(Path("long.json")).turns == data["turns"]["longest"]
    assert cli("replay", "long.json").code == 0


def test_an_unfinished_game_is_saved_if_there_is_one(cli, write):
    cli("simulate", write("lots.rules", LOTS), "--games", 50, "--seed", 1, "--save-unfinished", "stuck.json")
    assert [answer.value for answer in read_replay(Path("stuck.json")).answers] == ["4"]
    ran = cli("simulate", "ladybug", "--games", 5, "--save-unfinished", "none.json")
    assert "No game was unfinished" in ran.out
    assert not Path("none.json").exists()


def test_each_seat_gets_its_own_bot(cli):
    flags = ("--bot", "careful", "--speed", "1,1,4", "--errors", "50%,0", "--errors", "0")
    data = cli("simulate", "marienkaefer", "--games", 200, "--seed", 1, *flags, "--json").json
    assert [(seat["speed"], seat["errors"]) for seat in data["seats"]] == [(1, 0.5), (1, 0), (4, 0)]
    assert data["wins"] == sorted(data["wins"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--players 9", "is for 2 to 6 players"),
        ("--bot carful", "careful"),
        ("--players 4 --speed 1,2", "2 bots for 4 seats"),
        ("--speed 1,2 --errors 0,0,0", "--speed has 2 values"),
        ("--speed 0", "speed is from"),
        ("--speed nan", "speed is from"),
        ("--errors 10", "0.1 or 10%"),
        ("--errors some", "not a number"),
        ("--set size=1..3", "rulekit compare"),
        ("--csv --json", "not both"),
        ("--save-longest mine.txt", "exists already"),
    ],
)
def test_unusable_arguments_are_refused_before_any_game(cli, write, words, message):
    write("mine.txt", "mine")
    ran = cli("simulate", "marienkaefer", "--games", 10**9, *words.split())
    assert ran.code == 2
    assert message in ran.err
    assert Path("mine.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "asked", [{"games": 0}, {"games": 1.5}, {"jobs": 0}, {"engine": "c"}, {"players": 1}]
)
def test_the_python_function_refuses_unusable_counts(asked):
    with pytest.raises(InputError):
        simulate(load("ladybug"), **asked)
