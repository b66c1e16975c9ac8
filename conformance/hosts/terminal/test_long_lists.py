"""Choices with more options than a menu can hold."""

import io
import json
from contextlib import contextmanager
from pathlib import Path

import pytest

from conformance.hosts.terminal.test_play_screen import Scripted
from rulekit.hosts.terminal.console import BACKSPACE, ENTER
from rulekit.hosts.terminal.screen import Screen

GAME = """\
game "Bids"
players 2
kind colour: red, green, blue
kind rank: 1 to 100
cards pack: every colour, rank
pile table of pack face up
rule bid "Bid.":
  when player takes a turn:
    CHOICE
    everybody wins
"""
MILLION = "player chooses n from 1 to 1000000 as bid: nothing"
EVENS = "player may choose n from (2 * k for k in -1 to 200) as bid: nothing"
WORDS = "play", "bids.rules", "--seats", "Anna,bot", "--seed", 1, "--save", "g.json"


def answers():
    saved = json.loads(Path("g.json").read_text(encoding="utf-8"))["answers"]
    return [value for _, _, _, value, seat in saved if seat == 1]


@pytest.fixture
def play(cli, write, monkeypatch):
    def run(choice, *lines):
        write("bids.rules", GAME.replace("CHOICE", choice))
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return cli(*WORDS).out

    return run


def test_a_number_is_typed(cli, play):
    out = play(MILLION, "0", "1.5", "999,999")
    assert "Type a number from 1 to 1,000,000" in out and len(out) < 2000
    assert "0 is not on offer. The nearest is 1." in out and "`1.5` is not a whole number." in out
    assert answers() == ["999999"] and cli("replay", "g.json").code == 0


@pytest.mark.parametrize(("typed", "answer"), [("0", "0"), ("-2", "-2"), ("pass", None)])
def test_nought_is_a_number_and_gaps_are_named(play, typed, answer):
    out = play(EVENS, "7", typed)
    assert "one of 202 numbers" in out and "The nearest is 6 or 8." in out
    assert answers() == [answer]


@pytest.mark.parametrize(
    ("choice", "wanted"),
    [
        ("player may choose 1 to 3 ns from 1 to 5000 as bid: nothing", ["4000", "7", None]),
        ("race for r in [player]:\n      r chooses n from 1 to 5000 as bid: nothing", ["4000"]),
    ],
)
def test_also_where_several_are_chosen_and_in_a_race(play, choice, wanted):
    assert len(play(choice, 4000, 7, "done")) < 2000
    assert answers() == wanted


def test_a_long_list_says_what_it_leaves_out_and_can_be_searched(play):
    choice = "player may choose card from (c for n in 1 to 50 for c in table) as bid: nothing"
    before, after = play(choice, "find blue 77", 277).split("Type a number")[:2]
    assert "There are 200 more" in before and "  0  pass" in before and "277" not in before
    assert "277  [" in after and len(after.splitlines()) == 2
    assert answers() == ["colour blue, rank 77"]


@pytest.mark.parametrize(
    ("keys", "answer"), [(["7", ENTER, "3", "9", BACKSPACE, "8", ENTER], "38"), (["p"], None)]
)
def test_on_a_screen(cli, write, monkeypatch, keys, answer):
    write("bids.rules", GAME.replace("CHOICE", EVENS))
    console = Scripted([("Type one of 202", key, 1) for key in keys], (79, 24))
    monkeypatch.setattr("rulekit.hosts.cli.play._host", contextmanager(lambda t: iter([Screen(t, console)])))
    cli(*WORDS)
    assert answers() == [answer]
    assert any("The nearest is 6 or 8." in screen for screen in console.screens) == bool(answer)


@pytest.mark.ci
def test_the_rulebook_stays_small(cli, write, folder):
    assert cli("docs", write("bids.rules", GAME.replace("CHOICE", MILLION))).code == 0
    assert (folder / "site" / "games" / "bids.html").stat().st_size < 300_000
