"""The Check screen shows the breach itself, the change behind it, and what else differs."""

import re

import pytest

from conformance.web.pages import RACE
from conformance.workbench.test_requests import HEAD, ask

MINE = 'variant "Mine" of race\n'


def race(name, lines, base=RACE, **request):
    return ask(name, texts={"mine.rules": MINE + lines, "race.rules": base}, **request)


def diagnosis(lines, base=RACE, *, deep=False):
    (found,) = race("diagnose", lines, base, deep=deep)["diagnoses"].values()
    return found


def test_the_steps_go_on_until_the_pawn_is_past_and_the_dropped_rule_is_named():
    verdict = ask("conform", HEAD + "drop rule must_stop\nset toll = 9\n", deep=False)
    failure = next(found for found in verdict["failures"] if found["law"] == "nobody_walks_past")
    stepper = failure["stepper"]
    start, end = stepper["frames"][stepper["seen_at"]]["spaces"]
    assert start in (9, 31) and end != start
    found = ask("diagnose", HEAD + "drop rule must_stop\nset toll = 9\n", deep=False)["diagnoses"]
    assert found["nobody_walks_past"]["reasons"] == [
        'This rule is dropped: "Stop at the Mantis and at the Ants, however high your card."'
    ]
    passing = next(found for found in verdict["failures"] if found["law"] == "a_pass_or_the_branch")
    assert re.fullmatch(
        r'This would be right only if .+ said "Slide to .+", and it does not\.', passing["problem"]
    )


def test_the_causes_of_changed_examples_come_after_the_verdict_and_are_the_commands(cli, write):
    write("mine.rules", text := HEAD + "set passes = 11\n")
    verdict = ask("conform", text, deep=False)
    changes = cli(*verdict["command"].split()[1:], "--json").json["results"][0]["changes"]
    assert changes and all(change["reasons"] for change in changes)
    causes = ask("causes_of_changes", text)["causes"]
    assert [causes[change["title"]]["reasons"] for change in changes] == [c["reasons"] for c in changes]
    assert {source["line"] for found in causes.values() for source in found["sources"]} == {2}


def test_steps_that_come_round_and_round_are_told_once():
    echo = """game "Echo"
players 1
track road 0 to 9
each player has:
  pawn on road
rule start "Start.":
  when player takes a turn: move player.pawn by 3
rule echo "To and fro.":
  when player lands on space: move pawn by (2 if space.number is 3 else -2)
"""
    stepper = ask("conform", texts={"mine.rules": echo}, deep=False)["failures"][0]["stepper"]
    (repeats,) = (frame["repeats"] for frame in stepper["frames"] if "repeats" in frame)
    assert repeats["steps"] == 2 and repeats["times"] > 20
    assert stepper["seen_at"] == len(stepper["frames"]) - 1 < 8


def test_no_change_is_blamed_for_what_the_base_breaks_too():
    base = RACE.replace("stride = 2", "stride = 3")
    idle = 'rule idle "Wait.":\n  when player ends a turn: nothing\n'
    assert diagnosis(idle, base)["reasons"] == []


def test_before_and_after_show_a_setting_that_moves_nothing():
    found = ask("before_and_after", HEAD + "set toll = 20\n", title="What is in the box", fits=True)
    assert [(side["differences"], side["picture"]) for side in found.values()] == [
        (['The setting "toll" is 10.'], None),
        (['The setting "toll" is 20.'], None),
    ]


@pytest.mark.parametrize("count", [20, 230])
def test_a_story_is_whole_or_says_how_much_is_missing(count):
    steps = f"for n in 1 to {count}: set player.tally = n\n    move player.pawn by stride"
    base = RACE.replace("move player.pawn by stride", steps).replace(
        "pawn on road", "pawn on road\n  tally = 0"
    )
    after = race("before_and_after", "set stride = 4\n", base, title="A first move", fits=True)["after"]
    assert len(after["steps"]) + after["more_steps"] == count + 1
    assert [step["differs"] for step in after["steps"]] == ([False] * count + [True])[:200]


def test_the_chart_opens_where_games_do_not_end():
    base = RACE.replace("players 2", "players 2 to 4\nlimit 30 turns")
    stuck = 'rule crowd "Back.":\n  when player ends a turn if size(players) is 3: place player.pawn on 0\n'
    assert [race("compare", stuck, base, **asked)["players"] for asked in ({}, {"players": 4})] == [3, 4]
    assert race("compare", "", base)["players"] == 2


def test_a_fault_in_measuring_is_told_without_code():
    error = ask("compare", HEAD + "drop ruling reshuffle\n")["error"]
    assert 'That happens in the rule "Draw a card,' in error
    assert "_" not in error and "`" not in error


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("change road:\n  | space | back |\n  | 2 | yes |\n", 'Space 2 is now "back", and no longer plain.'),
        ("add to boosts:\n  | copies | extra |\n  | 1 | 1 |\n", "3 of [extra 1], and no longer 2."),
    ],
)
def test_a_change_to_a_table_is_told_by_what_it_changes(line, told):
    base = RACE + 'law two "Two cards.":\n  always size(deck) is 2\n'
    assert diagnosis(line, base)["reasons"][0].endswith(told)


def test_a_rule_is_told_as_it_is_played_and_not_only_as_it_reads():
    rule = 'rule hop "Hop two.":\n  when player ends a turn: move player.pawn by 1\n'
    failure = diagnosis(rule)
    assert failure["reasons"] == ['This rule is new: "Hop two."']
    assert " 1 space" in " ".join(failure["effects"][0])


@pytest.mark.ci
def test_a_repair_is_applied_only_to_the_line_that_it_was_found_for():
    line = 'replace setting stride = 3 "Spaces."  # Mine.'
    number, _ = diagnosis(f"{line}\n".replace("3", "5"), deep=True)["repairs"]
    edit = {"old": number["source"]["text"], "new": number["text"]}
    assert number["is_own"]
    assert (
        race("repair", f"{line}\n".replace("3", "5"), **edit)["text"] == MINE + line.replace("3", "4") + "\n"
    )
    assert "no longer as it was" in race("repair", f"{line}\n", **edit)["error"]


def test_a_rule_that_sets_itself_off_is_named_by_its_sentence():
    rule = 'rule echo_echo "Land again.":\n  when player lands on 2: jump pawn to 2\n'
    assert race("compare", rule)["error"] == (
        "A rule sets itself off again and again, past the limit of 3,000 times. "
        'That happens in the rule "Land again."'
    )


def test_a_yes_or_no_is_told_as_a_sentence():
    (failure,) = ask("conform", HEAD + "drop ruling reshuffle\n", deep=False)["failures"]
    assert any(fact.endswith(" paid the Ants.") and " has " in fact for fact in failure["position"])
