"""The suite catches real mistakes, shrinks them and explains them."""

import re
from pathlib import Path

import pytest

from rulekit import load, run_suite
from rulekit.conform.cases import Case, lineups_for
from rulekit.conform.referee import Referee, violations_on

COUNTING = """
    game "Counting"
    players 1 to 3
    die d6: 1 to 6
    each player has:
      score = 0
    rule roll "Roll, and add it to your score.":
      when player takes a turn:
        roll n with d6
        add n to player.score
    rule win "Twenty wins.":
      when player ends a turn if player.score >= 20:
        player wins
"""

pytestmark = pytest.mark.usefixtures("verdict_only")


@pytest.fixture
def variant(write):
    return lambda base, lines: write("mine.rules", f'variant "Mine" of {base}\n{lines}\n')


@pytest.fixture
def counting(write):
    write("counting.rules", COUNTING)
    return lambda lines: write("mine.rules", f'variant "Mine" of counting\n{lines}\n')


def failure_on(law, ran):
    assert ran.code == 1
    return next(failure for failure in ran.json["failures"] if failure["law"] == law)


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("base", "rule", "law", "most_turns"),
    [
        ("ladybug", "exact_landing", "exact_landing_on_home", 5),
        ("ladybug", "must_stop", "nobody_walks_past", 1),
        ("marienkaefer", "keep_last_card", "never_loses_only_search_card", 1),
    ],
)
def test_a_dropped_rule_breaks_its_law_in_a_short_game(cli, variant, base, rule, law, most_turns, seed):
    ran = cli("conform", variant(base, f"drop rule {rule}"), "--seed", seed, "--games", 60, "--json")
    failure = failure_on(law, ran)
    assert (ran.json["ok"], ran.json["seed"], failure["game"], failure["players"]) == (False, seed, "mine", 2)
    assert 1 <= failure["turns"] <= most_turns


def test_a_failure_is_shrunk_to_the_fewest_players_and_turns(cli, counting):
    file = counting('law modest "Nobody has 18.":\n  always all(p.score is not 18 for p in players)')
    failure = failure_on("modest", cli("conform", file, "--seed", 3, "--games", 200, "--json"))
    assert (failure["players"], failure["turns"]) == (1, 3)
    assert failure["values"] == {"p": "Player 1", "p.score": "18"}
    assert [line for line in failure["story"] if "rolls" in line] == ["  Player 1 rolls 6.  (roll)"] * 3


def test_the_report_gives_the_sentence_the_story_the_values_and_the_command(cli, variant):
    out = cli("conform", variant("ladybug", "drop rule must_stop"), "--seed", 1, "--games", 40).out
    assert "Law nobody_walks_past is broken (spec/ladybug.rules:" in out
    assert '"No move carries a ladybug past the Mantis or the Ants."' in out
    assert "to MANTIS (9).  (moving_card)" in out
    assert "but should be MANTIS (9). (spec/ladybug.rules:" in out
    assert "expect origin" not in out
    replayed = cli("replay", ".rulekit/mine-nobody_walks_past.replay.json", "--code").out
    assert ("expect origin is space" in replayed, "space is MANTIS (9)" in replayed) == (True, True)
    assert "rulekit replay .rulekit/mine-nobody_walks_past.replay.json" in out


def test_a_locked_game_is_explained_by_what_has_stopped_changing(cli, variant):
    ran = cli("conform", variant("ladybug", "set toll = 20"), "--seed", 1, "--games", 60, "--json")
    explanation = "\n".join(failure_on("game_ends", ran)["explanation"])
    assert "The box is empty of aphids, and the players hold" in explanation
    assert 'This rule still comes up: "Give the Ants 20 aphids' in explanation
    assert "Nobody can gather 20 aphids, because the box is empty and each player holds fewer" in explanation
    assert "`" not in explanation


def test_a_circling_game_is_explained_by_the_position_that_comes_back(cli, variant):
    file = variant("marienkaefer-second", "restore law game_ends")
    failure = failure_on("game_ends", cli("conform", file, "--seed", 1, "--players", 2, "--json"))
    assert f"After turn {failure['turns']} everything is as it was" in failure["explanation"][1]
    assert re.search(r"^  Player 1's stack has \d+ cards?.*: \[", "\n".join(failure["explanation"]), re.M)
    assert failure["turns"] < 100


def test_a_game_that_is_only_long_is_told_how_to_allow_more_turns(cli, counting):
    failure = failure_on("game_ends", cli("conform", counting("limit 4 turns"), "--games", 40, "--json"))
    assert failure["explanation"][-1].endswith("limit 20 turns")


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("base", "lines", "law"),
    [
        ("ladybug", "drop rule must_stop", "nobody_walks_past"),
        pytest.param("ladybug", "drop rule exact_landing", "exact_landing_on_home", marks=pytest.mark.slow),
        ("ladybug", "set toll = 20", "game_ends"),
        pytest.param("ladybug", "drop rule reshuffle", "no_faults", marks=pytest.mark.slow),
        pytest.param(
            "marienkaefer", "drop rule keep_last_card", "never_loses_only_search_card", marks=pytest.mark.slow
        ),
    ],
)
def test_the_offered_example_fails_when_pasted(cli, variant, base, lines, law):
    block = failure_on(law, cli("conform", variant(base, lines), "--seed", 1, "--games", 60, "--json"))[
        "example"
    ]
    broken = run_suite(load(variant(base, f"{lines}\n{block}")), games=1, players=2)
    assert f"Keeps {law}" in [failure.law for failure in broken.failures]


def test_the_offered_example_passes_once_the_rules_are_mended(cli, variant):
    ran = cli("conform", variant("ladybug", "drop rule must_stop"), "--seed", 1, "--games", 40, "--json")
    mended = run_suite(load(variant("ladybug", failure_on("nobody_walks_past", ran)["example"])), games=1)
    assert "Keeps nobody_walks_past" in mended.examples


def test_an_offered_example_begins_before_any_law_is_broken(cli, counting):
    sound = (
        'law solvent "No debts.":\n  always all(p.score >= 0 for p in players)\n'
        'rule bailiff "Fetch help.":\n  when player starts a turn if player.score < 0: seat(9) wins\n'
    )
    tax = 'rule tax "Pay seven.":\n  when player ends a turn: subtract 7 from player.score'
    block = failure_on("no_faults", cli("conform", counting(sound + tax), "--games", 20, "--json"))["example"]
    assert "Keeps no_faults" in run_suite(load(counting(sound + block)), games=1).examples


def test_the_offered_waiver_settles_the_law_and_its_pasted_example(cli, variant):
    out = cli(
        "conform", variant("ladybug", "drop rule exact_landing"), "--seed", 1, "--games", 40, "--code"
    ).out
    waiver = out.partition("add the line: ")[2].splitlines()[0]
    block = out[out.index('example "Keeps') : out.index("Failed:")]
    assert (
        cli("conform", variant("ladybug", f"drop rule exact_landing\n{waiver}\n{block}"), "--games", 40).code
        == 0
    )


def test_a_rule_with_no_logic_is_said_to_be_words_only(cli, counting):
    out = cli("conform", counting('rule double "Sixes count double."'), "--games", 5).out
    assert re.search(r'Words only, so never played: the rule ".+" \(mine.rules:2\)', out)


def test_a_stuck_game_is_blamed_only_on_a_condition_that_ending_needs(cli, counting):
    file = counting(
        'rule bonus "A first six counts more.":\n  when player ends a turn:\n'
        "    if turn_number is 1 and player.score is 6:\n      add 1 to player.score\n"
        'rule trap "Five is the end of you.":\n'
        "  instead of player takes a turn if player.score is 5:\n    nothing"
    )
    failure = failure_on("game_ends", cli("conform", file, "--games", 40, "--seed", 1, "--json"))
    assert "bonus" not in " ".join(failure["explanation"])
    assert "  Player 1's score is now 5.  (roll)" in failure["story"]


def test_a_failure_found_once_is_tried_first_and_saved_once(cli, counting):
    file = counting(
        'law rare "Nobody has 24.":\n  always all(p.score < 24 or turn_number > 4 for p in players)'
    )
    assert cli("conform", file, "--seed", 1, "--games", 1).code == 0
    assert cli("conform", file, "--seed", 1).code == 1
    again = cli("conform", file, "--seed", 1, "--games", 1)
    assert (again.code, "saved by an earlier run" in again.out) == (1, True)
    assert len(list(Path(".rulekit").iterdir())) == 1


def test_a_folder_that_cannot_be_written_costs_only_the_replay(cli, variant, write):
    write(".rulekit", "mine")
    ran = cli("conform", variant("ladybug", "drop rule must_stop"), "--games", 20, "--json")
    assert failure_on("nobody_walks_past", ran)["replay"] is None
    assert Path(".rulekit").read_text() == "mine"


def test_a_fault_of_any_bot_is_reported_with_its_line_and_repeats(cli, variant):
    peeking = 'bot peeker "Peeks.":\n  at slap choose card if size(out) > 0 and ant in top(out).shows'
    failure = failure_on(
        "no_faults", cli("conform", variant("marienkaefer", peeking), "--games", 60, "--json")
    )
    assert (failure["file"], failure["line"], failure["turns"]) == ("mine.rules", 3, 2)
    assert failure["explanation"][0].endswith('That happens in the bot "peeker".')
    assert cli("replay", failure["replay"]).code == 1


def test_a_law_that_setup_breaks_needs_no_turn(cli, counting):
    file = counting('law rich "All have points.":\n  always all(p.score > 0 for p in players)')
    failure = failure_on("rich", cli("conform", file, "--games", 20, "--json"))
    assert (failure["players"], failure["turns"]) == (1, 0)


def test_a_waived_law_is_still_tried(cli, variant):
    waivers = 'waive law exact_landing_on_home "Easy."\nwaive law nobody_walks_past "Idle."'
    ran = cli("conform", variant("ladybug", f"drop rule exact_landing\n{waivers}"), "--games", 40)
    assert ran.code == 0
    assert 'Waived, and seen to fail: law exact_landing_on_home. "Easy."' in ran.out
    assert 'Waived, and not seen to fail: law nobody_walks_past. "Idle."' in ran.out


def test_an_unmet_sometimes_fails_its_own_file_and_only_warns_a_variant(cli, counting, write):
    file = counting('law big "Someone gets 30.":\n  sometimes any(p.score >= 30 for p in players)')
    assert failure_on("big", cli("conform", file, "--games", 500, "--json"))["kind"] == "sometimes"
    ran = cli("conform", write("child.rules", 'variant "Child" of mine\n'), "--games", 500)
    assert (ran.code, "Warning: no game met law big" in ran.out) == (0, True)
    assert "(child): passed, with 1 law not met\n" in ran.out and "All passed" not in ran.out


def test_a_sometimes_that_cannot_be_worked_out_is_merely_not_met(counting):
    game = load(counting('law third "Player 3 scores.":\n  sometimes seat(3).score > 0'))
    assert run_suite(game, games=500).ok


def test_a_wrong_example_fails_its_own_file_and_is_changed_in_a_variant(cli, counting, write):
    file = counting(
        'example "Two":\n  given: stack d6 with 3\n  when player takes a turn\n  expect player.score is 2'
    )
    assert failure_on("Two", cli("conform", file, "--games", 5, "--json"))["values"]["player.score"] == "3"
    ran = cli("conform", write("child.rules", 'variant "Child" of mine\n'), "--games", 5, "--json")
    assert (ran.code, ran.json["results"][0]["changed"]) == (0, ["Two"])


def test_a_passing_run_names_its_seed_and_what_it_never_reached(cli, counting):
    file = counting(
        'rule never "Never.":\n  when player ends a turn if player.score > 99:\n    player wins\n'
        'rule half "Half.":\n  when player starts a turn:\n    if player.score < 0:\n      player wins\n'
        'law idle "Idle.":\n  when player ends a turn if player.score > 99:\n    expect no'
    )
    ran = cli("conform", file, "--games", 30, "--seed", 77)
    assert ran.code == 0
    assert 'Never fired: the rule "Never."' in ran.out
    assert (
        """Never taken: the case that the player's score is less than 0, in the rule "Half." (""" in ran.out
    )
    assert "`if" not in ran.out
    assert "if player.score < 0" in cli("conform", file, "--games", 30, "--seed", 77, "--code").out
    assert 'Never came up: the law "Idle."' in ran.out
    assert (
        "Passed, with 1 law that never came up. Seed 77. Passing 30 games is evidence, not proof." in ran.out
    )
    assert ran.err == ""


@pytest.mark.ci
def test_a_seed_repeats_a_run(variant):
    game = load(variant("ladybug", "drop rule must_stop"))
    assert run_suite(game, games=40, seed=5) == run_suite(game, games=40, seed=5)


@pytest.mark.parametrize("damage", [lambda s: s.piles[1].append(0), lambda s: s.tokens[0].__setitem__(0, 99)])
def test_a_card_or_token_from_nowhere_is_noticed(damage):
    game = load("ladybug")
    machine = Referee(game).machine(2)
    machine.start(Case(lineups_for(game, 2)[0], 1).source(machine))
    assert not violations_on(machine, None)
    damage(machine.state)
    assert list(violations_on(machine, None)) == ["components_conserved"]


def test_a_misspelt_name_exits_2_with_its_place_and_a_suggestion(cli, variant):
    ran = cli("conform", variant("ladybug", "drop rule exact_landng"), "--json")
    assert (ran.code, ran.json["ok"]) == (2, False)
    assert "mine.rules:2:11" in ran.err
    assert "Did you mean `exact_landing`?" in ran.err


@pytest.mark.parametrize("flags", [("--players", 9), ("--games", 0), ("--seed", "x"), ("--set", "tol=3")])
def test_a_flag_that_cannot_be_used_exits_2(cli, flags):
    assert cli("conform", "ladybug", *flags).code == 2


def test_a_shipped_id_says_that_it_hides_a_file_of_that_name(cli, write):
    write("pig.rules", 'variant "My pig" of pig\n')
    assert "For your own file, write pig.rules" in cli("conform", "pig", "--games", 1).err
