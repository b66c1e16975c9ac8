"""One scripted game, with a race and a secret, in a real browser and at the terminal."""

import json
import re
from contextlib import contextmanager

from conformance.hosts.terminal.test_play_screen import Scripted
from conformance.web.test_play_turns_page import Table, expect
from rulekit.hosts.terminal.console import ENTER
from rulekit.hosts.terminal.screen import Screen

GAME = """\
game "Bid and grab"
players 3
die d20: 1 to 20
each player has:
  bid = 0 seen by owner
  got = 0
rule bid "Bid in secret.":
  when player takes a turn:
    player chooses n from 1 to 9 as offer in secret:
      set player.bid = n
rule grab "After the last bid, grab a number, and add a roll.":
  when player ends a turn if turn_number is 3:
    race for racer in players:
      racer chooses n from 1 to 4 if not any(p.got is n for p in players) as grab:
        set racer.got = n
    roll n with d20
    leaders(p.bid + p.got + n for p in players) wins
"""


def test_the_page_and_the_terminal_give_the_same_replay(bench, page, cli, monkeypatch):
    bench.write("both.rules", GAME)
    table = Table(bench, page, "both.rules", "Anna", "Ben")
    table.press("I am Anna")
    table.press("Hint")
    expect(table.prompt).to_contain_text("Hint: the clever bot would answer")
    for name in ("7", "I am Ben", "4"):
        table.press(name)
    table.until(page.locator(".pads"))
    page.keyboard.press("k")
    expect(table.story).to_contain_text("Ben's got")
    # Anna is slower than the bot, so that what it takes hangs on the race's luck.
    table.until(table.story.get_by_text(re.compile(r"Bot 3.s got")))
    annas = table.until(page.get_by_role("group", name="Anna").locator("button:enabled"))
    key = "12345"["ASDFG".index(annas.locator("kbd").inner_text())]
    annas.click()
    table.until(table.button("Play again"))
    table.press("Save replay")
    in_browser = json.loads(bench.read(page.locator("#toast code").inner_text()))

    steps = [("look away", ENTER, 1), ("offer", "7", 1), ("look away", ENTER, 1), ("offer", "4", 1)]
    console = Scripted([*steps, ("NOW", "h", 0.1), ("NOW", key, 30)], (79, 24))
    monkeypatch.setattr("rulekit.hosts.cli.play._host", contextmanager(lambda t: iter([Screen(t, console)])))
    flags = "--seats", "Anna,Ben,bot", "--bot", "random", "--seed", in_browser["extra"]["play"]["seed"]
    assert cli("play", bench.folder / "both.rules", *flags, "--save", bench.folder / "keys.json").code == 0
    assert [seat for _, kind, _, _, seat in in_browser["answers"] if kind == "race" and seat] == [2, 3, 1]
    assert json.loads(bench.read("keys.json")) == in_browser
