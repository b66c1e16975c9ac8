"""Induction proves nothing that play or a visit to every position breaks.

These call it directly, as `prove` lets a broken game outweigh it.
"""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from random import Random
from time import monotonic

import pytest

from conformance.random_games import random_game
from rulekit import load
from rulekit.backends.smt.effects import Footprints
from rulekit.backends.smt.formulas import Formulas, GaveUp
from rulekit.backends.smt.program import solver_program
from rulekit.backends.smt.solver import Effort, Solver
from rulekit.backends.smt.steps import SymbolicStep
from rulekit.base.stack import room_for
from rulekit.conform.mutants import mutants_of
from rulekit.conform.search import Search
from rulekit.core.passes.fold import OPERATORS
from rulekit.explore.size import TooLarge
from rulekit.prove.exhaustive import visit_all
from rulekit.prove.guesses import PHASES, Samples
from rulekit.prove.induction import induct

MAIN_GAMES = ["ladybug", "ladybug-young", "marienkaefer", "marienkaefer-second", "marienkaefer-young"]
RARE = Path(__file__).parents[1] / "conform" / "rare"
# Where a test needs an answer, the solver gets more time than any machine takes.
AMPLE, STEPS = 10**6, 10**12
slow = pytest.mark.slow


def written(tmp_path, text):
    (path := tmp_path / "game.rules").write_text(text, encoding="utf-8")
    return load(path)


def broken_by_play(game, players, games):
    search = Search(game, [players], 1, games=games)
    search.run()
    return set(search.found)


def check_sound(game, players, broken, seconds=AMPLE):
    result = induct(game, players, game.law_sentences, monotonic() + seconds)
    assert not result.proved & broken
    return result


def check_random_game(tmp_path, seed):
    game = written(tmp_path, random_game(seed))
    players = game.players[seed % len(game.players)]
    broken = broken_by_play(game, players, 60)
    with suppress(TooLarge):
        broken |= visit_all(game, players, positions=300, seconds=0.2).broken.keys()
    check_sound(game, players, broken, seconds=3)


def seeds(quick, most):
    return [pytest.param(seed, marks=() if seed in quick else slow) for seed in range(most)]


def check_follows_play(game, players, seconds=20):
    """Every step that was really played is among those that the solver allows. Gives how many were tried."""
    program, effort, tried = solver_program(game)[0], Effort(STEPS, monotonic() + seconds), 0
    samples = Samples(game, players, 0, Effort(0))
    claims, steps = samples.plain_claims(), [pair for played in samples.games for pair in pairwise(played)]
    with suppress(GaveUp), room_for(20_000):
        for phase in PHASES:
            assumed = [claim for claim in claims if claim.phase == phase]
            step = SymbolicStep(program, players, phase, assumed, Footprints(program), effort, hints=())
            played = [pair for pair in steps if pair[0]["phase"][0] == phase]
            for pair in Random(0).sample(played, min(6, len(played))):
                assert step.after
                same = [
                    step.v.same(step.cell(position, array, at), step.v.known(value))
                    for position, numbers in zip((step.before, step.after), pair, strict=True)
                    for array, values in numbers.items()
                    for at, value in enumerate(values)
                    if array != "late_go"
                ]
                answer = step.solver.possible(
                    step.f.both(*step.after.tests, *same), STEPS, with_instances=True
                )
                assert answer is not False, (phase, pair)
                tried += answer is True
    return tried


def check_mutant(name, mutant):
    players = 5 if name == "marienkaefer-second" and len(mutant.change) % 2 else 2 + len(mutant.change) % 2
    if broken := broken_by_play(mutant.game, players, 30):
        check_sound(mutant.game, players, broken, seconds=20)
    return bool(broken)


@pytest.mark.parametrize("seed", range(10))
def test_a_formula_has_the_value_that_python_gives(seed):
    random, f = Random(seed), Formulas()
    solver, table = Solver(f, Effort(STEPS)), [random.choice([0, 1, 2, n, n]) for n in range(70)]
    signs = {"+": f.add, "-": f.sub, "*": f.times, "//": f.divided, "%": f.remainder}
    signs |= {"<": f.less, "<=": f.at_most, "==": f.equal}
    pairs = [(n, n) for n in (-2, 0, 1, 3)]
    for least, most in ((-9, 9), (0, 69), (0, 1), (2, 5)):
        pairs.append((f.unknown(least, most), random.randint(least, most)))
        solver.assume(f.equal(*pairs[-1]))
    while len(pairs) < 150:
        (a, x), (b, y), (c, z) = random.choices(pairs, k=3)
        sign = random.choice([*signs, "if", "if", "min", "max", "abs", "table"])
        if sign in signs and (y or sign not in ("//", "%")) and abs(x * y) < 1000:
            pairs.append((signs[sign](a, b), int(OPERATORS[sign](x, y))))
        elif sign == "if":
            pairs.append((f.ite(f.truth(c), a, b), x if z else y))
        elif sign in ("min", "max"):
            pairs.append((f.smaller(a, b), min(x, y)) if sign == "min" else (f.larger(a, b), max(x, y)))
        elif sign == "abs":
            pairs.append((f.magnitude(a), abs(x)))
        elif sign == "table" and 0 <= x < len(table):
            pairs.append((f.pick(a, table), table[x]))
    right = f.both(*(f.equal(*pair) for pair in pairs))
    assert solver.possible(right, STEPS) is True
    assert solver.possible(f.no(right), STEPS) is False


@pytest.mark.parametrize(("name", "players"), [("marienkaefer-second", 3), ("crazy-eights", 3)])
def test_the_solver_allows_every_step_of_a_shipped_game(name, players):
    assert check_follows_play(load(name), players, seconds=AMPLE) == 18


@pytest.mark.parametrize(("numbers", "seconds"), [([10], AMPLE), pytest.param(range(50), 8, marks=slow)])
def test_the_solver_allows_every_step_of_random_games(tmp_path, numbers, seconds):
    games = (written(tmp_path, random_game(seed)) for seed in numbers)
    assert sum(check_follows_play(game, game.players[0], seconds) for game in games) > 0


@pytest.mark.parametrize("seed", seeds({4, 7, 10}, 300))
def test_no_broken_law_of_a_random_game_is_proved(tmp_path, seed):
    check_random_game(tmp_path, seed)


def test_no_broken_law_of_a_mutant_is_proved():
    mutants = Random(1).sample(mutants_of(load("marienkaefer-young")), 3)
    assert sum(check_mutant("marienkaefer-young", mutant) for mutant in mutants) >= 1


@pytest.mark.ci
@pytest.mark.parametrize(
    ("name", "law"),
    [("past-the-ants", "nobody_slips_past_the_ants"), ("hidden-in-expression", "the_ants_get_their_toll")],
)
def test_a_rare_fault_is_not_proved_away(name, law):
    result = induct(load(RARE / f"{name}.rules"), 2, [law])
    assert result.doubts[law].example


@slow
@pytest.mark.parametrize("name", MAIN_GAMES)
def test_no_broken_law_of_any_mutant_is_proved(name):
    assert sum(check_mutant(name, mutant) for mutant in mutants_of(load(name)))
