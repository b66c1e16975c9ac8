"""The search finds rare faults in real games, says what a pass is worth, and is fixed by its seed."""

from itertools import chain
from pathlib import Path

import pytest
from attrs import evolve

from conformance.backends.memory import read_array
from rulekit import InputError, load, run_suite
from rulekit.backends.wasm import host
from rulekit.batch.runner import SERIAL, TaskRunner
from rulekit.conform.bulk.goals import Prospect
from rulekit.conform.bulk.plan import quotas_of
from rulekit.conform.bulk.pool import Pool
from rulekit.conform.referee import Referee
from rulekit.conform.search import Search
from rulekit.core.state import Lifetime
from rulekit.loader.library import shipped_games

RARE = Path(__file__).with_name("rare")
DICE = """
    game "Dice"
    players 1 to 2
    die d6: 1 to 6
    each player has:
      last = 0
      run = 0
    rule roll "Roll, and count your sixes in a row.":
      when player takes a turn:
        roll n with d6
        set player.last = n
        set player.run = player.run + 1 if n is 6 else 0
    rule over "Twelve rounds are played.":
      when player ends a turn if turn_number is 12 * size(players):
        nobody wins
"""
# About one game in ten million breaks it, and no loaded die helps.
PATTERN = DICE.replace(
    "player.run + 1 if n is 6 else 0", "player.run + 1 if n is player.run mod 5 + 1 else 0"
)
PATTERN += """    law luck "Nobody rolls 1 to 5 twice over.":
      always all(p.run < 10 for p in players)
"""
CARDS = """
    game "Cards"
    players 1
    cards numbers:
      | n |
{rows}
    pile deck of numbers face down
    pile shown face up
    each player has:
      total = 0
    rule mix "Shuffle.":
      when setup: shuffle deck
    rule turn_up "Add up eight cards.":
      when player takes a turn:
        draw card from deck onto shown
        add card.n to player.total
        if size(shown) is 8: nobody wins
""".format(rows="\n".join(f"      | {n} |" for n in range(1, 41)))


@pytest.fixture
def game_of(write):
    return lambda text, *lines: load(write("game.rules", text + "".join(f"    {line}\n" for line in lines)))


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 10))])
@pytest.mark.parametrize(
    ("name", "law"),
    [
        ("hidden-in-expression", "the_ants_get_their_toll"),
        ("past-the-ants", "nobody_slips_past_the_ants"),
        ("hidden-in-a-cap", "every_seed_is_sown"),
    ],
)
def test_a_default_search_finds_a_rare_fault(name, law, seed):
    game = load(RARE / f"{name}.rules")
    search = Search(game, game.players, seed)
    search.run()
    assert law in search.found


def test_steering_finds_a_run_of_rolls_and_its_replay_breaks_the_law(cli, game_of):
    game_of(PATTERN)
    ran = cli("conform", "game.rules", "--games", 5_000, "--players", 1, "--seed", 1, "--json")
    (failure,) = ran.json["failures"]
    assert "".join(line.split()[3][0] for line in failure["story"] if " rolls " in line).endswith("12345" * 2)
    assert cli("replay", failure["replay"]).code == 1


def test_steering_stacks_a_deck_with_its_own_cards_only(game_of):
    laws = ['law best "Not the best eight.":', "  always seat(1).total < 292"]
    laws += ['law beyond "No better.":', "  always seat(1).total <= 292"]
    game = game_of(CARDS, *laws)
    search = Search(game, [1], 1, games=20_000)
    search.run()
    assert [*search.found] == ["best"]
    assert sorted(search.found["best"].case.tape.orders[0]) == [*range(40)]


@pytest.mark.parametrize(
    ("ending", "broken"), [("player.last < 6", []), ("player.last < 6 and not stuck", ["game_ends"])]
)
def test_a_steered_game_is_endless_only_if_fair_chance_does_not_end_it(game_of, ending, broken):
    lines = ["limit 14 turns", "the game has:", "  stuck = no", 'rule trap "Twelve sixes.":']
    lines += ["  when player takes a turn if player.run is 12: set stuck = yes"]
    game = game_of(DICE.replace("turn_number is 12 * size(players)", ending), *lines)
    pool = Pool(game, quotas_of(game, [1], 1, 20_000), SERIAL)
    for _ in chain(pool.sample(lambda: None, exactly=True), pool.steer(Prospect.MUCH)):
        pass
    assert all(pool.hits())
    assert sorted({found.law for found in pool.take_candidates()}) == broken


def test_a_seed_fixes_the_run_on_any_number_of_cores(game_of):
    game = game_of(PATTERN)
    searches = [Search(game, game.players, 3, games=5_000, runner=TaskRunner(jobs)) for jobs in (1, 3)]
    for search in searches:
        search.run()
    first, *others = [(s.games, s.steered, s.turns, s.found, s.coverage()) for s in searches]
    assert first[1] > 0
    assert others == [first]


def test_both_engines_play_the_same_random_games(game_of):
    game = game_of(DICE, 'law luck "No four sixes.":', "  always all(p.run < 4 for p in players)")
    wasm, python = (run_suite(game, games=700, seed=2, engine=engine) for engine in ("wasm", "python"))
    assert (wasm.games, wasm.turns, wasm.fair_games) == (700, python.turns, python.fair_games)
    assert wasm.broken == python.broken == ("luck",)


@pytest.mark.parametrize("name", ["marienkaefer", "crazy-eights"])
def test_a_lane_reaches_each_rule_as_often_as_python_does(name):
    game = load(name)
    quota, referee = quotas_of(game, [3], 1, 40)[0], Referee(game)
    pool = Pool(game, [quota], SERIAL)
    assert [*pool.sample(lambda: None, exactly=True)][-1] == 1
    machine = referee.machine(3, hopes=True)
    for number in range(quota.games):
        referee.play(machine, quota.case(number).source(machine), game.turn_limit)
    assert pool.hits() == referee.hits()


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in ("marienkaefer", "five-dice") else pytest.mark.slow)
        for name in shipped_games()
    ],
)
def test_a_steered_game_is_the_same_game_in_python(name):
    game = load(name)
    players, referee = game.players[-1], Referee(game)
    pool = Pool(game, quotas_of(game, [players], 1, 200)[:1], SERIAL)
    (lane,), machine = pool.lanes, referee.machine(players)
    lane.sample(100, 10**9)
    for goal in range(lane["goal_count"]):
        lane.instance.scratch("weights")[goal] = 1
    for _ in range(10):
        lane.steer(1)
        (turns,) = read_array(lane.instance, "turn")
        referee.play(machine, lane.last_case().source(machine), turns)
        for array in machine.program.arrays.values():
            if array.lifetime is Lifetime.POSITION and array.name != "unseen" and turns <= game.turn_limit:
                assert read_array(lane.instance, array.name) == machine.state.arrays[array.name]
    assert lane["steered"] >= 10


def test_without_webassembly_a_smaller_search_says_so_once(cli, game_of, monkeypatch):
    game_of(DICE)
    monkeypatch.setattr(host, "why_unavailable", lambda: "no wasmtime")
    ran = cli("conform", "game.rules", "pig", "--games", 600, "--json")
    assert (ran.code, ran.err.count("WebAssembly cannot run here")) == (0, 1)
    assert run_suite(load("game.rules"), games=600).steered == 0
    result = run_suite(load("game.rules"))
    assert (result.ok, result.steered, 500 < result.games < 10_000) == (True, 0, True)


@pytest.mark.parametrize("games", [50, 2_000])
@pytest.mark.parametrize(
    ("condition", "line"),
    [
        (
            "player.last > 3 or (player.last is 1 and player.run is 5)",
            "Never true: that the player's run is 5",
        ),
        ("player.last > 3 and not player.last is 9", "Never false: that the player's last is not 9"),
        ("(1 if player.last is 7 else player.last) > 3", "Never true: that the player's last is 7"),
    ],
)
def test_a_part_that_only_went_one_way_is_named(cli, game_of, games, condition, line):
    game_of(DICE, 'rule odd "Odd.":', "  when player ends a turn:", f"    if {condition}: nothing")
    out = cli("conform", "game.rules", "--games", games, "--players", 1, "--seed", 1).out
    assert (f'{line}, in the rule "Odd."' in out, out.count("Never"), "Every rule" in out) == (True, 1, False)


def test_a_pass_says_what_its_random_games_alone_rule_out(game_of):
    result = run_suite(game_of(DICE), games=3_100, seed=1)
    assert (result.steered > 0, 3_050 <= result.fair_games < 3_100, result.rules_out) == (True, True, 1_000)
    assert (1 - 1 / result.rules_out) ** result.fair_games <= 0.05
    assert evolve(result, fair_games=2).rules_out is None


@pytest.mark.parametrize("wrong", [{"engine": "fast"}, {"jobs": 0}])
def test_an_engine_or_a_number_of_jobs_that_cannot_be_used_is_refused(wrong):
    with pytest.raises(InputError):
        run_suite(load("pig"), games=1, **wrong)
