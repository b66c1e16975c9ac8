"""Both back ends find the same positions, which lose nothing by being saved, and a refusal says why."""

import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csgraph, csr_array

from conformance.prove.tiny_games import tiny_game
from rulekit import Seat, load, odds
from rulekit.backends.wasm.host import WasmUnavailable
from rulekit.core.lowering.games import lower
from rulekit.core.program import Mode
from rulekit.explore import chain, explorer, links
from rulekit.explore.explorer import Budget, Explorer
from rulekit.explore.size import TooLarge
from rulekit.explore.stepper import Stepper
from rulekit.probability.odds import odds_with_bots
from rulekit.prove.exhaustive import visit_all


def without_webassembly(monkeypatch):
    def refuse(*_):
        raise WasmUnavailable

    monkeypatch.setattr("rulekit.backends.wasm.host.WasmModule.instance", refuse)


@pytest.fixture(params=["Python", "WebAssembly"])
def engine(request, monkeypatch):
    monkeypatch.setattr(explorer, "_QUICK_EFFORT", 0)
    if request.param == "Python":
        without_webassembly(monkeypatch)


@pytest.fixture
def small(write):
    def small_game(turn, head=""):
        rule = 'rule go "A turn.":\n  when player takes a turn:\n    ' + turn.replace("\n", "\n    ")
        return load(
            write("small.rules", f'game "Small"\nplayers 1\nthe game has:\n  n = 0\n{head}\n{rule}\n')
        )

    return small_game


@pytest.mark.slow_after(3)
@pytest.mark.parametrize("seed", range(300))
def test_both_back_ends_find_the_same_graph(write, monkeypatch, seed):
    game = load(write("tiny.rules", tiny_game(seed)))
    stepper = Stepper(lower(game, Mode(explores=True, laws=True)), game.players[0], heard={"breach": 99})
    monkeypatch.setattr(explorer, "_QUICK_EFFORT", 0)

    def found():
        graph = Explorer(stepper, Budget()).explore(2)
        arrays = graph.points, graph.subjects, graph.starts, graph.targets, graph.work, graph.law_work
        return [array.tolist() for array in arrays], graph.endings, graph.first_steps, graph.effort

    compiled = found()
    without_webassembly(monkeypatch)
    assert found() == compiled


def test_a_position_holds_any_value_across_a_pause(small, engine):
    numbers = [0, -1, -256, -257, 1787, 1788, 2**32 - 1, 2**32, -(2**32), 10**18, -(10**18)]
    game = small(
        f"let x = random({numbers})\n"
        "let lists = [[x, k] for k in 1 to random(1 to 2)]\n"
        "let nothing_yet = first([k for k in 1 to 2 if k > size(lists)])\n"
        "let is_kept = random([yes, no])\n"
        "let toss = random(0 to 1)\n"
        "if is_kept and nothing_yet is none: set n = first(last(lists))\n"
        "player wins",
        'report n "N."',
    )
    graph = Explorer(Stepper(lower(game, Mode(explores=True)), 1), Budget()).explore()
    assert sorted(ending.reports[0] for ending in graph.endings) == sorted(numbers)
    assert odds(game).fractions["reports"] == {"n": Fraction(sum(numbers), 4 * len(numbers))}


def test_odds_and_proofs_need_neither_webassembly_nor_scipy(monkeypatch):
    game = load("pig", settings={"goal": 6})
    exact, best = odds(game).wins, odds(game, best=True).wins
    without_webassembly(monkeypatch)
    monkeypatch.setitem(sys.modules, "scipy", None)
    monkeypatch.setattr(chain, "_LARGEST_PART_IN_FRACTIONS", 0)
    for found, wins in (odds(game), exact), (odds(game, best=True), best):
        assert not found.fractions and found.wins == pytest.approx(wins, abs=found.error)
    assert "game_ends" in visit_all(load("chutes-and-ladders"), 1).holds


@pytest.mark.parametrize("seed", range(12))
def test_parts_and_distances_are_as_scipy_finds_them(engine, seed):
    random, size = np.random.default_rng(seed), 40
    starts = np.cumsum([0, *random.integers(0, 4, size)])
    sources, targets = np.repeat(np.arange(size), np.diff(starts)), random.integers(0, size, starts[-1])
    steps, origins = random.random(len(targets)) < 0.9, np.arange(size) % 17 == 0
    matrix = csr_array((np.ones(steps.sum()), (sources[steps], targets[steps])), shape=(size, size))
    (found := links.Links(lower(load("pig"), Mode()), starts, targets, steps)).find_parts()
    parts, expected = found.parts, csgraph.connected_components(matrix, connection="strong")[1]
    assert ((parts[:, None] == parts) == (expected[:, None] == expected)).all()
    assert (parts[sources[steps]] >= parts[targets[steps]]).all()
    within = parts[sources] == parts[targets]
    assert found.has_traps == bool({*parts[sources[steps & within]]} - {*parts[sources[steps & ~within]]})
    for back in False, True:
        far = csgraph.dijkstra(
            matrix.T if back else matrix, True, np.flatnonzero(origins), False, True, min_only=True
        )
        assert (found.distances(origins, back=back) == np.minimum(far, links.FAR)).all()


@pytest.mark.parametrize("limit", [3, 40, 200])
def test_the_share_of_games_that_end_past_the_limit(small, limit):
    game = small("if random(1 to 4) is 1: player wins", f"limit {limit} turns")
    assert odds(game).past_limit == pytest.approx(0.75**limit * (limit < 200))


def test_a_slow_walk_is_solved_within_its_error(small):
    turn = "set n = n + random([-1, 1])\nif n is 400: player wins\nif n is -1200: nobody wins"
    game = small(turn, "limit 1 turns")
    found = odds_with_bots(game, (Seat("random"),), 10**7)
    assert abs(found.wins[0] - 0.75) <= found.chance_error < 1e-6
    assert abs(found.turns - 400 * 1200) <= found.error < 1


@pytest.mark.parametrize(
    ("turn", "said"),
    [
        ("set n = (7 * n + random(1 to 6)) mod 1000003\nif n is 5: player wins", "differ most in `n`"),
        (
            "player chooses c from hand as play: put c on row\nif hand is empty:\n"
            "  if top(row).rank.number > 3: player wins\n  nobody wins",
            "differ most in the cards in `row` and their order",
        ),
        (
            "let big = [k * n for k in 1 to 200000]\nif item(big, random(1 to 2)) is 0: player wins",
            "131,072 items",
        ),
    ],
)
def test_a_refusal_says_what_makes_the_game_large(small, turn, said):
    head = "kind rank: 1 to 12\ncards pack: every rank\npile hand of pack face up\npile row face up"
    with pytest.raises(TooLarge) as refusal:
        odds_with_bots(small(turn, head), (Seat("random"),), 300_000)
    assert said in str(refusal.value)


def test_a_dear_setup_is_no_sign_of_a_large_game(small):
    setup = 'rule toil "Toil.":\n  when setup:\n    repeat 100000 times: nothing'
    game = small("add random(1 to 6) to n\nif n > 2000: player wins", setup)
    assert odds_with_bots(game, (Seat("random"),), 2_000_000).wins == pytest.approx((1,))
