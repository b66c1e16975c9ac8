"""What the shipped house rules and example games promise, beyond their own laws and examples."""

from itertools import combinations

import pytest

from rulekit import Seat, run_suite, simulate
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.library import shipped_games
from rulekit.loader.load import load
from rulekit.workbench.shelf import gist_of

SHOWN = [name for name, path in shipped_games().items() if path.parent.name in ("house", "examples")]
MIXING = ["ludo", "switch", "kalah", "five-dice", "go-fish"]


def house_rules_of(game):
    return [name for name in SHOWN if name.startswith(game + "-")]


def outcomes(game, players, games):
    machine = Machine(prepare(game), players)
    return [machine.play(Seeded(machine, seed)) for seed in range(games)]


@pytest.mark.parametrize("name", SHOWN)
def test_a_file_has_laws_and_an_example_for_each_rule_of_its_own(name):
    game, path = load(name), shipped_games()[name]
    own_rules = {rule.name for rule in game.rules if rule.span.file.path == path and rule.reactions}
    examples = [example for example in game.examples if not example.inherited]
    assert examples
    assert any(not law.inherited for law in game.laws)
    assert own_rules <= {rule for example in examples for rule in example.subjects}


@pytest.mark.slow_after(2)
@pytest.mark.parametrize(
    "combined",
    [
        "ladybug-die+ladybug-bounce",
        "ladybug-two-pawns+ladybug-bump",
        pytest.param("ladybug-together+ladybug-head-start+ladybug-no-go-back", marks=pytest.mark.slow),
        pytest.param("ladybug-my-board+ladybug-pick-one+ladybug-trade", marks=pytest.mark.slow),
        "ladybug-young+ladybug-all-home",
        "ladybug-young+ladybug-choices+ladybug-trade",
        pytest.param("ladybug-choices+ladybug-two-pawns+ladybug-pick-one", marks=pytest.mark.slow),
        pytest.param("marienkaefer-second-ends+marienkaefer-no-crosses", marks=pytest.mark.slow),
        "marienkaefer-young+marienkaefer-no-crosses",
    ],
)
def test_house_rules_combine(combined, cli):
    ran = cli("conform", combined, "--games", 30, "--seed", 1)
    assert ran.code == 0, ran.out + ran.err


@pytest.mark.parametrize("name", SHOWN)
def test_a_file_has_a_description(name):
    assert gist_of(load(name))


@pytest.mark.parametrize("game", MIXING)
def test_all_house_rules_of_an_example_game_load_together(game):
    assert len(house_rules_of(game)) >= 2
    assert load("+".join(house_rules_of(game))).warnings == ()


@pytest.mark.parametrize(
    "combined",
    [
        pytest.param("+".join(some), marks=pytest.mark.ci if some == (*every,) else pytest.mark.slow)
        for every in map(house_rules_of, MIXING)
        for count in (1, 2, 3)
        for some in combinations(every, count)
    ],
)
def test_house_rules_of_an_example_game_keep_their_laws_in_any_mix(combined):
    assert [failure.law for failure in run_suite(load(combined), games=1_000, seed=1).failures] == []


def test_house_rules_that_replace_the_same_rule_are_refused_together(cli):
    ran = cli("check", "ladybug-die+ladybug-pick-one")
    assert ran.code == 2
    assert "both change rule `draw_a_card`" in ran.out + ran.err


@pytest.mark.parametrize("players", [2, 4])
def test_ladybug_is_the_game_of_choices_in_which_nobody_declines(players):
    def played(name, bot=None):
        return simulate(load(name), players=players, games=200, seed=1, seats=[Seat(bot)], jobs=1)

    compulsory, eager = played("ladybug"), played("ladybug-choices")
    assert (eager.lengths, eager.wins) == (compulsory.lengths, compulsory.wins)
    declining = played("ladybug-choices", "random")
    assert not declining.unfinished
    assert declining.turns.low > compulsory.turns.high


def test_playing_on_locks_up_if_finished_players_keep_their_aphids(write):
    hoarding = write("hoarding.rules", 'variant "Hoarding" of ladybug-all-home\ndrop rule hand_back\n')
    assert not all(found.finished for found in outcomes(load(hoarding), 4, 1500))
    assert all(found.finished for found in outcomes(load("ladybug-all-home"), 4, 1500))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_race_against_the_clock_is_neither_a_gift_nor_hopeless(players):
    games = outcomes(load("ladybug-together"), players, 300)
    assert 0.4 < sum(bool(found.winners) for found in games) / len(games) < 0.8


def test_the_mended_second_game_ends_on_the_deals_where_the_published_one_does_not():
    published = outcomes(load("marienkaefer-second"), 2, 200)
    mended = outcomes(load("marienkaefer-second-ends"), 2, 200)
    assert not all(found.finished for found in published)
    assert all(found.finished for found in mended)


@pytest.mark.parametrize("players", range(2, 7))
def test_the_mended_second_game_keeps_to_its_bound_even_if_every_card_fits(players, write):
    """Each round costs a card, so at worst every stack comes down from 7 cards to 2, and then one more."""
    text = """
        variant "Every card fits" of marienkaefer-second-ends
        replace define fits(search, card) = yes
    """
    for name in ("marienkaefer-second-ends", write("every-card-fits.rules", text)):
        assert max(found.turns for found in outcomes(load(name), players, 100)) <= 5 * players + 1
