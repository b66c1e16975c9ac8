"""What a saved log may say, and what it may not."""

import json
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit.loader.load import load
from rulekit.logs.check import Checker, Origin
from rulekit.logs.listing import log_fields
from rulekit.logs.report import findings_json, findings_lines

FROZEN = Path(__file__).parents[1] / "project" / "frozen"
RULES, SAMPLE = FROZEN / "log-1.rules", FROZEN / "log-1.jsonl"
LINES = SAMPLE.read_text(encoding="utf-8").splitlines()
HEAD = '{"rulekit_log": 1, "players": 2}'


@cache
def sample_game():
    return load(RULES)


def findings_of(lines):
    checker = Checker(sample_game())
    list(checker.check(lines, Origin("log")))
    return checker.findings()


def edited(number, old, new):
    """The sample with a change in one line, or with None for `old` a line put before that one."""
    lines = LINES[:]
    if old is None:
        lines.insert(number - 1, new)
    else:
        assert old in lines[number - 1]
        lines[number - 1] = lines[number - 1].replace(old, new, 1)
    return lines


def whole(number):
    return LINES[number - 1]


def test_the_frozen_log_of_version_1_is_always_read(cli):
    ran = cli("conform", RULES, "--log", SAMPLE, "--json")
    assert (ran.code, ran.json["games"], ran.json["failures"]) == (0, 1, [])
    assert ran.json["unreported_state"] == ran.json["unreached_rules"] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_saved_on_windows_is_read(cli, folder, encoding):
    (folder / "saved.jsonl").write_bytes("\r\n\r\n".join(LINES).encode(encoding))
    assert cli("conform", RULES, "--log", "saved.jsonl").code == 0


@pytest.mark.parametrize(
    "lines",
    [
        edited(7, whole(7), ""),
        edited(13, whole(13), ""),
        edited(19, whole(19), ""),
        edited(19, "null", "false"),
        edited(21, whole(21), ""),
        edited(15, '"state"', '"STATE"'),
        edited(15, '"coins"', '"Coins"'),
        edited(15, "[2, 0]", '{"1": 2}'),
        edited(34, '"winners": [2]', '"turn": 4, "winners": [2]'),
        edited(34, "[2]", "2"),
        edited(14, whole(14), '{"choice": "grab", "player": 1}'),
    ],
)
def test_what_does_not_matter_is_forgiven(lines):
    findings = findings_of(lines)
    assert (findings.failures, findings.complete) == ((), 1)


@pytest.mark.parametrize(
    ("lines", "law", "turn", "words"),
    [
        (edited(2, whole(2), whole(3).replace('"player": 2', '"player": 1')), "card", 2, "2 copies"),
        (edited(2, whole(2), ""), "card", 0, "a card from the deck for Player 1's hand"),
        (edited(6, "2", "3"), "roll", 0, "Chance cannot give this"),
        (edited(8, "3", "4"), "roll", 1, "Chance cannot give this"),
        (edited(8, whole(8), ""), "roll", 1, "a roll of `d3`"),
        (edited(9, "of player 2", "of player 1"), "choice", 1, "Player 2 may not choose this"),
        (edited(9, '"pawn 2 of player 2"', "null"), "choice", 1, "Player 2 may not decline"),
        (edited(9, whole(9), ""), "choice", 1, "Player 2's choice at `walker`"),
        (edited(11, '"player": 2', '"player": 1'), "choice", 1, "do not offer"),
        (edited(12, '"lucky"', '"lucy"'), "card", 1, "Did you mean `lucky`?"),
        (edited(12, '"hint": "green", ', ""), "card", 1, "Give both sides"),
        (edited(12, '"deep_blue"', '"deep_blew"'), "card", 1, "Did you mean `deep_blue`?"),
        (edited(15, None, '{"choice": "grab", "player": 2}'), "choice", 1, "do not offer"),
        (edited(15, None, '{"roll": 1}'), "roll", 1, "where the rules have none"),
        (edited(15, None, whole(20)), "card", 1, "do not draw here"),
        (edited(15, '"player": 2', '"player": 1'), "turn", 1, "Player 2's turn"),
        (edited(15, "[0, 3]", "[3, 0]"), "state", 1, "state"),
        (edited(15, "28", "null"), "state", 1, "state"),
        (edited(15, '"red": 0', '"red": 1'), "state", 1, "state"),
        (edited(22, '"worth": 5', '"worth": 1'), "state", 2, "state"),
        (edited(28, '"market": [', '"market": [], "deck": ['), "state", 3, "state"),
        (edited(28, None, '{"choice": "grab", "player": 2}'), "choice", 3, "no try left"),
        (edited(34, "[2]", "[1, 2]"), "winners", 4, "not those of the rules"),
        (edited(34, "[2, 5]", "[2, 6]"), "state", 4, "state"),
        (edited(34, whole(34), '{"unfinished": true}'), "winners", 4, "not those of the rules"),
        ([*LINES[:28], '{"winners": [2]}'], "winners", 3, "the game goes on"),
        ([*LINES[:28], '{"unfinished": true}'], "winners", 3, "only after 2,000 turns"),
        ([*LINES[:33], '{"turn": 4}', '{"turn": 5}', '{"winners": [2]}'], "winners", 4, "the log goes on"),
    ],
)
def test_what_the_rules_do_not_allow_is_reported_at_its_turn(lines, law, turn, words):
    (failure,) = findings_of(lines).failures
    assert (failure.law, failure.turns) == (law, turn)
    assert words in failure.problem


@pytest.mark.parametrize(
    ("lines", "number", "words"),
    [
        (edited(15, '"coins"', '"coin"'), 15, "no state called `coin`. Did you mean `coins`?"),
        (edited(15, '"state"', '"status"'), 15, "Did you mean `state`?"),
        (edited(28, '"state"', '"coins": [9, 9], "state"'), 28, "State goes inside"),
        (edited(15, "[2, 0]", "[2]"), 15, "a list of 2"),
        (edited(15, '"red"', '"rde"'), 15, "Did you mean `red`?"),
        (edited(15, '"coins"', '"coins": [9, 9], "coins"'), 15, "twice"),
        (edited(15, '"turn": 1', '"turn": 2'), 15, "even a turn that is missed"),
        (edited(15, '"player": 2', '"player": 0'), 15, "from 1 to 2"),
        (edited(11, "adopt", "adapt"), 11, "Did you mean `adopt`?"),
        (edited(8, "d3", "d6"), 8, "no die `d6`"),
        (edited(2, "deck", "dekc"), 2, "Did you mean `deck`?"),
        (edited(12, '"card"', '"cards"'), 12, "Did you mean `card`?"),
        (edited(14, '"player": 1, ', ""), 14, "needs a `player`"),
        (edited(24, ', "value": 2', ""), 24, "give a `value`"),
        (edited(34, "[2]", "[0]"), 34, "players from 1 to 2"),
        (edited(1, '"rounds": 2', '"rounds": 3'), 1, "`--set`"),
        (edited(1, '"players": 2', '"players": 9'), 1, "2 to 3 players"),
        (edited(1, '"rulekit_log": 1', '"rulekit_log": 2'), 1, "version 2"),
        (edited(9, None, "Player 2 thinks"), 9, "not a JSON object"),
        (edited(9, None, '{"card": ' + "[" * 50 + "]" * 50 + "}"), 9, "nested"),
        (edited(9, None, "[" * 100_000), 9, "not a JSON object"),
        (edited(9, None, "x" * 1_000_001), 9, "1,000,000 characters"),
        (edited(16, None, HEAD), 16, "in mid-game, after turn 1"),
        (LINES[:30], 30, "stops in mid-game, after turn 3"),
        ([*LINES, '{"turn": 5}'], 35, "outside any game"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_line_that_is_not_understood_never_passes_in_silence(lines, number, words):
    (failure,) = findings_of(lines).failures
    assert (failure.law, failure.line) == ("log", number)
    assert words in failure.problem


def test_a_failure_shows_its_turn_both_values_and_the_rules_that_fired(cli, write):
    write("mine.jsonl", "\n".join(edited(15, '"coins": [2, 0]', '"coins": [3, 0]')))
    ran = cli("conform", RULES, "--log", "mine.jsonl")
    assert ran.code == 1
    assert "Turn 1 of a game of 2 players is wrong (mine.jsonl:15)." in ran.out
    assert "coins of player 1 2 3" in " ".join(ran.out.split())
    assert "(grab)" in ran.out
    assert "Rules never reached: finish." in ran.out


def test_of_several_wrong_games_the_one_that_goes_wrong_soonest_comes_first():
    findings = findings_of([*edited(34, "[2]", "[1]"), *LINES, *edited(16, "1", "7"), *edited(23, "2", "7")])
    failure = findings.failures[0]
    assert (findings.wrong, findings.complete, failure.turns, failure.line) == (3, 1, 2, 2 * 34 + 16)


@pytest.mark.parametrize("text", ["", "\n", "hello", '{"rulekit_log": 2, "players": 2}', "\0\x01"])
def test_a_file_that_is_no_log_cannot_be_used(cli, folder, text):
    (folder / "odd.jsonl").write_text(text, encoding="utf-8")
    ran = cli("conform", RULES, "--log", "odd.jsonl")
    assert ran.code == 2
    assert ran.err.startswith("odd.jsonl")


@pytest.mark.parametrize(
    "words", [["--log", "none.jsonl"], ["--log", "."], ["--log", ""], ["--against", " "]]
)
def test_a_missing_log_or_command_cannot_be_used(cli, words):
    assert cli("conform", RULES, *words).code == 2


def test_a_log_with_no_complete_game_never_passes(cli, write):
    rules = f"{RULES.read_text(encoding='utf-8')}\nlimit 3 turns\n"
    log = write("long.jsonl", "\n".join([*LINES[:28], '{"unfinished": true}']))
    ran = cli("conform", write("short.rules", rules), "--log", log, "--json")
    assert (ran.code, ran.json["unfinished"]) == (1, 1)
    assert "No game was played to its end" in ran.json["failures"][0]["message"]


def test_a_fault_of_the_rule_file_is_not_blamed_on_the_log(cli, write):
    rules = RULES.read_text(encoding="utf-8").replace("add 1 to", "add 1 / shade.votes to")
    (failure,) = cli("conform", write("faulty.rules", rules), "--log", SAMPLE, "--json").json["failures"]
    assert (failure["law"], failure["turns"]) == ("no_faults", 1)


def test_a_logs_text_cannot_command_the_terminal(cli, write):
    ran = cli("conform", RULES, "--log", write("odd.jsonl", "\n".join(edited(9, None, "\x1b[2Jhello"))))
    assert "hello" in ran.out
    assert "\x1b" not in ran.out


def test_the_listed_fields_are_those_that_the_frozen_log_uses():
    lines = [json.loads(line) for line in LINES]
    fields = log_fields(sample_game())
    assert {f.name for f in fields if f.group == "line"} == {next(iter(line)) for line in lines}
    assert {f.name for f in fields if f.group == "state"} == {
        name for line in lines for name in line.get("state", ())
    }


WORDS = st.sampled_from(["", "red", "pawn 1", "deck", "player 3", "9" * 5000, "worth", "hint", "1", "\ud800"])
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 40) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=60)
@given(data=st.data())
def test_a_damaged_log_gets_a_verdict_and_never_a_traceback(data):
    lines = [json.loads(line) for line in LINES]
    holder = data.draw(st.sampled_from(lines))
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = data.draw(ANY_JSON)
    findings = findings_of(map(json.dumps, lines))
    assert bool(findings.failures) != (findings.complete == 1)
    assert findings_json(sample_game(), findings, 0)["ok"] == (not findings.failures)
    assert ("FAILS" in "".join(findings_lines(sample_game(), findings))) == bool(findings.failures)
