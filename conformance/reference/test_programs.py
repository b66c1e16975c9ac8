"""The reference programs pass `--against`, and each fault planted in one is found at its first wrong turn."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXAMPLE = (HERE / "ladybug.js").read_text(encoding="utf-8")
GAMES, PLAYERS, SEED = 40, 4, 1
RUN = ("--games", GAMES, "--players", PLAYERS, "--seed", SEED, "--json")

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="the JavaScript example needs Node.js")

# Each fault is a piece of the example, what it is replaced with, and a rule that the report must name.
FAULTS = {
    "walking past the Mantis": ("space === MANTIS || space === ANTS", "space === ANTS", "must_stop"),
    "not paying again after going back": (
        "if (space === ANTS) again = player.paid = pay(",
        "if (space === ANTS) again = player.paid = player.paid || pay(",
        "must_stop",
    ),
    "winning by overshooting": ("if (space === HOME) return;", "if (space === HOME) break;", "exact_landing"),
    "Lose A Turn ignored": ("if (LOSE_A_TURN.includes(space)) player.resting = true;", "", "lose_a_turn"),
    "an unlimited supply of aphids": (
        "Math.min(amount, box[kind])",
        'kind === "aphids" ? amount : Math.min(amount, box[kind])',
        None,
    ),
}


def planted(old, new):
    assert EXAMPLE.count(old) == 1
    return EXAMPLE.replace(old, new)


def games_of(write, name, source):
    """Each game as a list of turns, and each turn as its lines."""
    asked = {"RULEKIT_GAMES": GAMES, "RULEKIT_PLAYERS": PLAYERS, "RULEKIT_SEED": SEED}
    environment = os.environ | {key: str(value) for key, value in asked.items()}
    output = subprocess.run(["node", write(name, source)], env=environment, capture_output=True, check=True)
    games = []
    for line in map(json.loads, output.stdout.splitlines()):
        if "rulekit_log" in line:
            games.append([[]])
        elif "turn" in games[-1][-1][-1]:
            games[-1].append([])
        games[-1][-1].append(line)
    return games


def assert_found(cli, write, games, first_wrong_turns):
    """The run reports the earliest wrong turn of all, and single games each report their own."""
    wrong = [(turn, game) for turn, game in zip(first_wrong_turns, games, strict=True) if turn]
    ran = cli("conform", "ladybug", "--against", "node faulty.js", *RUN)
    (failure,) = ran.json["failures"]
    assert (ran.code, ran.json["wrong"]) == (1, len(wrong))
    assert failure["games"] == len(wrong)
    assert failure["turns"] == min(turn for turn, _ in wrong)
    for turn, game in wrong[:2]:
        write("one.jsonl", "\n".join(json.dumps(line) for lines in game for line in lines))
        assert cli("conform", "ladybug", "--log", "one.jsonl", "--json").json["failures"][0]["turns"] == turn
    return failure


@pytest.mark.parametrize(
    "name", ["ladybug", "ladybug-young", "marienkaefer", "marienkaefer-young", "marienkaefer-second"]
)
def test_each_python_reference_passes(cli, name):
    command = shlex.join([sys.executable, str(HERE / f"{name.replace('-', '_')}.py")])
    ran = cli("conform", name, "--against", command, "--games", 15, "--seed", 1, "--json")
    assert (ran.code, ran.json["games"], ran.json["failures"]) == (0, 15, [])


def test_a_program_is_told_the_settings(cli):
    command = shlex.join([sys.executable, str(HERE / "ladybug.py")])
    assert cli("conform", "ladybug", "--against", command, "--set", "toll=4", "--games", 3).code == 0


@needs_node
def test_the_javascript_example_passes_and_reaches_every_rule(cli, write):
    ran = cli("conform", "ladybug", "--against", f"node {write('ladybug.js', EXAMPLE)}", *RUN)
    assert (ran.code, ran.json["games"], ran.json["unreached_rules"]) == (0, GAMES, [])
    assert "paid" in ran.json["unreported_state"]
    assert "pawn" not in ran.json["unreported_state"]


@pytest.mark.slow_after(2)
@needs_node
@pytest.mark.parametrize("fault", FAULTS)
def test_a_wrong_rule_is_reported_at_the_first_turn_that_differs_from_the_sound_program(cli, write, fault):
    old, new, rule = FAULTS[fault]
    sound, faulty = games_of(write, "sound.js", EXAMPLE), games_of(write, "faulty.js", planted(old, new))
    turns = [
        next((number for number, (a, b) in enumerate(zip(one, other, strict=False), 1) if a != b), None)
        for one, other in zip(sound, faulty, strict=True)
    ]
    failure = assert_found(cli, write, faulty, turns)
    assert failure["differences"]
    assert rule is None or rule in failure["rules"]


@needs_node
def test_one_run_tells_several_faults_apart(cli, write):
    source = planted("5, 5, 6, 6,", "5, 5, 6, 7,")
    for fault in ("walking past the Mantis", "Lose A Turn ignored"):
        source = source.replace(*FAULTS[fault][:2])
    found = cli("conform", "ladybug", "--against", f"node {write('faulty.js', source)}", *RUN).json
    assert sorted(str(failure["suspect"]) for failure in found["failures"]) == [
        "None",
        "lose_a_turn",
        "mantis",
    ]
    assert sum(failure["games"] for failure in found["failures"]) == found["wrong"]


def first_turn_drawing(game, is_wrong):
    """`is_wrong` is given each card, and how often it has come since the last shuffle."""
    drawn = Counter()
    for number, lines in enumerate(game, 1):
        for card in (line["card"] for line in lines if "card" in line):
            if drawn.total() == 38:
                drawn.clear()
            drawn[str(card)] += 1
            if is_wrong(card, drawn[str(card)]):
                return number
    return None


@needs_node
def test_a_card_that_the_deck_does_not_hold_is_reported_when_it_is_drawn(cli, write):
    games = games_of(write, "faulty.js", planted("5, 5, 6, 6,", "5, 5, 6, 7,"))
    turns = [first_turn_drawing(game, lambda card, _: card == {"steps": 7}) for game in games]
    failure = assert_found(cli, write, games, turns)
    assert failure["law"] == "card"
    assert failure["message"] == 'This game has no card {"steps": 7}.\nThe nearest is {"steps": 6}.'


@needs_node
def test_a_card_drawn_more_often_than_it_has_copies_is_reported_at_the_draw_too_many(cli, write):
    games = games_of(write, "faulty.js", planted("5, 5, 6, 6,", "5, 6, 6, 6,"))
    turns = [
        first_turn_drawing(game, lambda card, times: card == {"steps": 6} and times > 2) for game in games
    ]
    failure = assert_found(cli, write, games, turns)
    assert failure["law"] == "card"
    assert "2 copies" in failure["message"]
