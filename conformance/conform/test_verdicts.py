"""A pass claims only what was checked, and a failure can be read without knowing the rule language."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from rulekit import load, run_suite

BONUS = """
rule bonus "On space 20 you also get an aphid.":
  instead of player lands on space if space.rest or space.steps is not 0 or space.slide is not none:
    if space is 20: give 1 aphid to player
"""
CRASH = """
rule oops "Something silly.":
  before draw_pile runs out if turn_number is 0:
    give 1 / box.ladybug_cards aphids to seat(1)
"""
STEPS = """
    game "Steps"
    players 1 to 4
    setting stride = 2
    setting prize = 1
    tokens coins = 99
    die d6: 1 to 6
    each player has:
      score = 0
    rule walk "Walk.":
      when player takes a turn:
        add stride to player.score
        give prize coins to player
    rule cheer "Cheer.":
      when player ends a turn if player.score is 4:
        nothing
    rule win "Six wins.":
      when player ends a turn if player.score >= 6:
        player wins
    example "A \\"stride\\" of {stride}" for walk:
      when player takes a turn
      expect player.score is 2 and player.coins is 1
"""
ACCEPT = 'accept example "A \\"stride\\" of {stride}"'


@pytest.fixture
def variant(write):
    write("steps.rules", STEPS)
    return lambda base, lines, name="mine": write(f"{name}.rules", f'variant "Mine" of {base}\n{lines}\n')


def last_line(ran):
    return ran.out.splitlines()[-1]


def changes(file, **settings):
    return run_suite(load(file, settings=settings), games=1).changes


@pytest.mark.parametrize("accept", ["", 'accept example "A new draw pile"'])
def test_a_fault_in_a_rule_fails_an_inherited_example(cli, variant, accept):
    ran = cli("conform", variant("ladybug", CRASH + accept), "--games", 2, "--json")
    (failure,), (result,) = ran.json["failures"], ran.json["results"]
    assert (ran.code, failure["kind"], failure["law"]) == (1, "example", "A new draw pile")
    assert failure["problem"].startswith('Nothing can be divided by 0. That happens in the rule "')
    assert (result["changed"], "no_faults" in result["held"]) == ([], False)


def test_a_fault_is_not_hidden_by_an_expectation_that_failed_before_it(write, variant):
    twice = 'example "Twice":\n  when player takes a turn\n  expect player.score is 2\n'
    variant("steps", twice + "  when player takes a turn\n  expect player.score is 4", "base")
    rule = 'rule odd "Odd.":\n  when player starts a turn if player.score is 3: seat(9) wins'
    failures = run_suite(load(variant("base", f"set stride = 3\n{rule}")), games=1).failures
    assert [failure.is_fault for failure in failures if failure.law == "Twice"] == [True]


def test_an_answer_that_is_no_longer_offered_is_no_fault(write, variant):
    rule = 'rule pick "Pick.":\n  when player takes a turn:\n'
    rule += "    player chooses n from 1 to stride as size:\n      nothing\n"
    example = 'example "Two":\n  given: player answers size with 2\n'
    example += "  when player takes a turn\n  expect not game_over"
    variant("steps", rule + example, "base")
    result = run_suite(load(variant("base", "set stride = 1")), games=1)
    assert result.ok
    assert [change.fits for change in result.changes if change.title == "Two"] == [False]


def test_a_variant_that_kills_rules_shows_them_and_each_changed_example(cli, variant):
    ran = cli("conform", variant("ladybug", BONUS), "--games", 30, "--seed", 1)
    assert (ran.code, "All passed" in ran.out) == (0, False)
    assert last_line(ran).startswith("Passed, with 6 changes to look at.")
    dead = [line.split()[4] for line in ran.out.splitlines() if "No longer fires" in line]
    assert dead == ["move_space", "lose_a_turn", "rose_branch"]
    assert (
        "  Now:      Player 1's ladybug is on space 17, but should be on space 19. (spec/ladybug.rules:"
    ) in ran.out
    assert '  Cause:    This rule is new: "On space 20 you also get an aphid." (mine.rules:3)\n' in ran.out
    assert ran.out.count("(mine.rules:3)") == 6

    offered = "\n".join(line for line in ran.out.splitlines() if line.startswith("accept example"))
    ran = cli("conform", variant("ladybug", BONUS + offered), "--games", 30, "--strict")
    assert (ran.code, last_line(ran)[:10], "6 changed and accepted" in ran.out) == (0, "All passed", True)


def test_strict_fails_until_a_change_is_accepted(cli, variant):
    ran = cli("conform", variant("steps", "set prize = 2"), "--games", 5, "--strict", "--json")
    assert (ran.code, ran.json["ok"], ran.json["failures"]) == (1, False, [])
    assert ran.json["results"][0]["changes"][0]["accept"] == ACCEPT
    assert cli("conform", variant("steps", f"set prize = 2\n{ACCEPT}"), "--games", 5, "--strict").code == 0


def test_a_dead_rule_without_an_example_is_a_change_of_its_own(cli, variant):
    ran = cli("conform", variant("steps", f"set stride = 3\n{ACCEPT}"), "--games", 20, "--strict")
    assert (ran.code, "add the line: drop rule cheer" in ran.out) == (1, True)
    file = variant("steps", f"set stride = 3\n{ACCEPT}\ndrop rule cheer")
    assert cli("conform", file, "--games", 20, "--strict").code == 0


def test_too_few_games_do_not_show_a_rule_to_be_dead(variant):
    result = run_suite(load(variant("steps", "set stride = 3")), games=2)
    assert (result.dead_rules, [gap.owner for gap in result.gaps]) == ((), ["cheer"])


def test_only_the_lines_that_matter_are_blamed(variant):
    lines = 'rule gift "A gift.":\n  when player takes a turn: add bonus to player.score\nset coins = 50\n'
    (change,) = changes(variant("steps", lines + "setting bonus = 1\nset prize = 2"))
    assert [cause.place.headline for cause in change.causes] == ['rule gift "A gift."', "set prize = 2"]


def test_an_accept_covers_only_the_result_in_its_own_file(variant):
    file = variant("steps", f"set stride = 3\n{ACCEPT}", "long")
    assert changes(variant("long", "set coins = 50"))[0].accepted
    assert changes(file, coins=50)[0].accepted
    # `prize` alters only the second half of an expectation whose first half has failed already.
    for line in ("set stride = 4", "set prize = 2"):
        (change,) = changes(variant("long", line))
        assert (change.accepted, [cause.place.text.strip() for cause in change.causes]) == (False, [line])
        assert change.earlier_accept.file.name == "long.rules"
        assert changes(variant("long", f"{line}\n{ACCEPT}"))[0].accepted
    assert not changes(file, stride=4)[0].accepted


def test_combined_variants_keep_the_accepts_that_still_describe_them(variant):
    variant("steps", f"set stride = 3\n{ACCEPT}", "long")
    variant("steps", f"set prize = 2\n{ACCEPT}", "rich")
    variant("steps", "set coins = 50", "poor")
    assert changes("long.rules+poor.rules")[0].accepted
    assert not changes("long.rules+rich.rules")[0].accepted


def test_an_accept_that_is_not_needed_is_pointed_out_in_its_own_file(cli, variant):
    ran = cli("conform", variant("steps", ACCEPT, "idle"), "--games", 5, "--strict")
    assert (ran.code, "Not needed" in ran.out, "(idle.rules:2)" in ran.out) == (0, True, True)
    assert "Not needed" not in cli("conform", variant("idle", ""), "--games", 5).out


def test_an_accept_does_not_excuse_the_files_own_example(variant):
    file = variant("steps", 'example "Mine":\n  expect stride is 9\naccept example "Mine"')
    assert not run_suite(load(file), games=1).ok


def test_a_law_that_never_came_up_has_not_held(cli, variant):
    file = variant("ladybug", 'drop rule first_home\nwaive law game_ends "x"\nlimit 100 turns')
    ran = cli("conform", file, "--games", 8, "--seed", 1, "--json")
    result = ran.json["results"][0]
    assert "winners_are_home" in set(result["untried"]) - set(result["held"])


@pytest.mark.parametrize(("score", "untried"), [(4, ()), (5, ("idle",))])
def test_a_law_comes_up_only_if_it_gets_as_far_as_an_expect(variant, score, untried):
    law = (
        f'law idle "Idle.":\n  after player takes a turn:\n    if player.score is {score}:\n      expect yes'
    )
    result = run_suite(load(variant("steps", law)), games=5)
    assert (result.ok, result.untried, "idle" in result.held) == (True, untried, not untried)


def test_only_player_counts_that_were_played_are_named(cli):
    assert "Played 1 game, for 2 players." in cli("conform", "ladybug", "--games", 1).out
    assert run_suite(load("ladybug"), games=2).players == (2, 3)


def test_a_seed_fixes_the_run_whatever_else_is_loaded_and_nothing_is_written(write, folder):
    law = 'law lucky "Never 47.":\n  when the game ends:\n    expect all(p.score is not 47 for p in players)'
    rule = 'rule go "Roll.":\n  when player takes a turn:\n    roll pips with d\n'
    rule += "    set player.score = pips\n    player wins"
    write(
        "rare.rules",
        f'game "Rare"\nplayers 1\ndie d: 1 to 60\neach player has:\n  score = 0\n{rule}\n{law}\n',
    )
    script = 'import rulekit\ngame = rulekit.load("rare.rules")\n'
    script += "print([rulekit.run_suite(game, games=40, seed=seed).ok for seed in range(16)])\n"
    scripts = [
        write("plain.py", script),
        write("numbers_too.py", f"UNUSED = {[*range(46, 256, 15)]}\n{script}"),
    ]
    outputs = {
        subprocess.check_output([sys.executable, name], env={**os.environ, "PYTHONHASHSEED": str(number)})
        for number, name in enumerate(scripts)
    }
    assert len(outputs) == 1
    assert all(word in next(iter(outputs)) for word in (b"True", b"False"))
    assert {path.name for path in folder.iterdir()} == {"rare.rules", *scripts}


def test_a_failure_shows_the_position_the_last_turn_and_what_is_wrong(cli, variant):
    law = 'law fair "Pay is fair.":\n  after player takes a turn if player.score is 6:\n'
    file = variant("steps", law + "    expect player.coins >= old(player.coins) + stride")
    out = cli("conform", file, "--games", 5).out
    assert "A game of 1 player breaks it in turn 3. Before that turn:\n    The box has 97 coins" in out
    assert ("Turn 3, Player 1:" in out, "Turn 2," in out, "+ stride is" in out) == (True, False, False)
    assert (
        "What is wrong: Player 1 has 3 coins, but should have at least 4 coins: "
        "that is what it was before (2) plus 2 (the stride)."
    ) in out
    failure = cli("conform", file, "--games", 5, "--json").json["failures"][0]
    assert "Turn 1, Player 1:" in failure["story"]
    assert "Turn 1, Player 1:" in cli("replay", failure["replay"]).out


@pytest.mark.parametrize(
    ("condition", "sentence"),
    [
        ("3 < player.aphids", "Player 1 has 0 aphids, but should have more than 3 aphids."),
        ("not box.aphids > toll", "The box has 61 aphids, but should have at most 10 aphids (the toll)."),
        ("player.pawn is not START", "Player 1's ladybug is on START (0), but should not be."),
        ("seat(2).paid", "Player 2 has not paid the Ants, but should have."),
        ("draw_pile is empty", "The draw pile is not empty, but should be."),
        ("discards is not empty", "The discard pile is empty, but should not be."),
        (
            "size(discards) in 1 to 3",
            "The number of cards in the discard pile is 0, but should be between 1 and 3 inclusive.",
        ),
        ("player.passes in [1, 2]", "The number of passes held by Player 1 is 0, but should be 1 or 2."),
        (
            "sum(p.aphids for p in players) is 1",
            "The total of the number of aphids held by each player (0 and 0) is 0, but should be 1.",
        ),
        ("game_over", "The game is not over, but should be."),
        (
            "game_over or player in winners",
            "One of these should be so, but none is: the game is over; Player 1 is among the winners.",
        ),
        ("player in winners", "Player 1 is not among the winners, but should be."),
        ("winners is [player]", "The winners are nobody, but should be Player 1."),
        (
            "count(p.paid for p in players) is 1",
            "There are 0 players who have paid the Ants, but there should be exactly 1.",
        ),
        ("any(p.paid for p in players)", "No player has paid the Ants. That should not be so."),
    ],
)
def test_what_is_wrong_is_said_in_words(variant, condition, sentence):
    game = load(variant("ladybug", f'example "Mine":\n  expect {condition}'))
    assert [failure.problem for failure in run_suite(game, games=1).failures] == [sentence]


@pytest.mark.parametrize(
    ("clock", "said"),
    [
        ("turn_number is 250", "it ended in turn 250"),
        ("round_number is 9000", "The rules count the rounds"),
    ],
)
def test_a_game_that_ends_by_the_clock_is_not_said_to_circle_for_ever(cli, write, clock, said):
    rule = f'rule over "Time.":\n  when player ends a turn if {clock}:\n    nobody wins\n'
    out = cli(
        "conform", write("timed.rules", f'game "T"\nplayers 2\nlimit 200 turns\n{rule}'), "--games", 4
    ).out
    assert (said in out, "limit 1000 turns" in out, "for ever" in out) == (True, True, False)


@pytest.mark.slow_after(2)
@pytest.mark.parametrize(
    "text",
    [
        'variant "Loop" of pig\ndrop rule reach_the_goal\n'
        'rule again "Again.":\n  when player takes a turn:\n    go again',
        'game "Loop"\nplayers 2\nrule again "Again.":\n  when player takes a turn:\n    go again',
        'game "Loop"\nplayers 2\ndie d6: 1 to 6\nrule again "Again.":\n  when player takes a turn:\n'
        "    roll n with d6\n    player may as cheer:\n      nothing\n    go again",
    ],
    ids=["with examples", "no answers", "answers"],
)
@pytest.mark.usefixtures("verdict_only")
def test_an_endless_turn_gets_a_short_report_and_a_small_replay(cli, write, text):
    ran = cli("conform", write("loop.rules", text + "\n"), "--seed", 1, "--json")
    failure = ran.json["failures"][0]
    assert (failure["law"], failure["turns"]) == ("no_faults", 1)
    assert ran.json["results"][0]["games"] <= 2
    assert failure["problem"].startswith("This turn does not end")
    assert len(ran.out) < 100_000
    assert Path(failure["replay"]).stat().st_size < 30_000


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("steps", [50_000, 150_000])
def test_a_game_of_much_work_is_played_few_times(write, steps):
    text = f"""
        game "Laps"
        players 2
        track ring 0 to 999 loops
        each player has:
          pawn on ring
        rule run "Run, and win.":
          when player takes a turn:
            move player.pawn by {steps}
            player wins
        law forwards "Nobody walks backwards.":
          when player enters space:
            expect steps > 0
    """
    result = run_suite(load(write("laps.rules", text)), engine="python")
    assert (result.games < 30, result.scenarios) == (True, 0)


def test_pytest_leaves_other_programs_rule_files_alone_unless_they_are_named(write):
    write("firestore.rules", "rules_version = '2';\nservice cloud.firestore {\n}\n")
    write("99-usb.rules", '# game "pads"\nSUBSYSTEM=="usb", MODE="0666"\n')
    Path("binary.rules").write_bytes(b"\x81\x00\x8d\xff")
    Path("ours.rules").write_text('# Ours\n\nVariant "Ours" of pig\n', encoding="utf-16")

    def collected(*words):
        command = [sys.executable, "-m", "pytest", "--collect-only", "-q", *words]
        lines = subprocess.check_output(command, text=True).splitlines()
        return {line.partition("::")[0] for line in lines if "::" in line}

    assert collected() == {"ours.rules"}
    assert collected("firestore.rules") == {"firestore.rules"}
