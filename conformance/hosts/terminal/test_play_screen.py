"""`rulekit play` on a screen, with keys pressed by a script and a clock that only the script moves."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from wcwidth import width

from rulekit.hosts.terminal.console import ENTER
from rulekit.hosts.terminal.screen import STILLNESS, Screen
from rulekit.loader.library import shipped_games
from rulekit.play.players import QUICKEST

GRAB = """\
game "Grab"
players 1 to 8
setting prizes = 1
each player has:
  got = 0
rule grab "Grab a number.":
  when player takes a turn:
    race for racer in players:
      racer may choose n from 1 to prizes if not any(p.got is n for p in players) as grab:
        set racer.got = n
    everybody wins
bot greedy "Always grabs.":
  at grab choose n
"""
START = ("Press Space", " ", 1)


class Scripted:
    """Each step is a text, a key, and the seconds after which it is pressed once that text shows."""

    def __init__(self, steps, size):
        self.steps, self._size = list(steps), size
        self.clock, self.due, self.screens = 0.0, None, []

    def now(self):
        return self.clock

    def size(self):
        return self._size

    def paint(self, lines):
        self.screens.append("\n".join("".join(text for _, text in line) for line in lines))

    def forget_keys(self):
        pass

    def key(self, until):
        if self.due is None and self.steps and re.search(self.steps[0][0], self.screens[-1]):
            self.due = self.clock + self.steps[0][2]
        if self.due is not None and (until is None or self.due <= until):
            self.clock, self.due = self.due, None
            return self.steps.pop(0)[1]
        if until is not None:
            self.clock = max(self.clock, until)
            return None
        assert not self.steps, f"Waiting for {self.steps[0][0]} on:\n{self.screens[-1]}"
        raise EOFError


class Eager(Scripted):
    """Goes on, takes the first option and joins every race, whenever the game waits."""

    def key(self, until):
        self.clock = until or self.clock + 1
        asked = self.screens[-1]
        if until is not None:
            return None
        assert len(self.screens) < 20_000, f"The game does not go on from:\n{asked}"
        if re.search("(Number|Square), ", asked) and "\n>" not in asked:
            return "down"
        return "1" if "NOW:" in asked else ENTER


@pytest.fixture
def play(cli, write, monkeypatch):
    write("grab.rules", GRAB)

    def run(words, *steps, size=(79, 24), console=Scripted):
        scripted = console(steps, size)
        monkeypatch.setattr(
            "rulekit.hosts.cli.play._host", contextmanager(lambda t: iter([Screen(t, scripted)]))
        )
        scripted.ran = cli("play", *words.split(), "--save", "g.json")
        assert not scripted.steps
        scripted.saved = json.loads(Path("g.json").read_text(encoding="utf-8"))
        Path("g.json").unlink()
        return scripted

    return run


def grabs(played):
    return [(seat, value) for _, kind, _, value, seat in played.saved["answers"] if kind == "race" and seat]


@pytest.mark.slow_after(8)
@pytest.mark.parametrize("size", [(79, 24), (39, 12)])
@pytest.mark.parametrize(
    "game",
    [
        "ladybug",
        pytest.param("ladybug-two-pawns", marks=pytest.mark.slow),
        "chutes-and-ladders",
        "crazy-eights --seats 小明,Ben,bot",
        "marienkaefer-second",
        "pig",
        "four-in-a-row",
        "kalah",
        pytest.param("five-dice", marks=pytest.mark.slow),
        *(pytest.param(game, marks=pytest.mark.slow) for game in ("hex", "morris", "orchard")),
    ],
)
def test_every_screen_of_a_whole_game_fits_the_terminal(play, game, size):
    assert game.split()[0] in shipped_games()
    played = play(f"{game} --seed 2", size=size, console=Eager)
    assert played.ran.code == 0 and " after " in played.ran.out
    assert max(screen.count("\n") for screen in played.screens) < size[1]
    lines = {line for screen in played.screens for line in screen.split("\n")}
    assert [line for line in lines if width(line) > size[0]] == []


def test_a_long_track_shows_whole_on_an_ordinary_terminal(play):
    screen = play("chutes-and-ladders --players 4").screens[-1]
    assert re.search(r"@ABCD +La38 +2 .*La100.*99 +FINISH\nLa: Ladder", screen, re.DOTALL)


def test_a_turn_unrolls_step_by_step_with_the_table_in_step(play):
    screens = play("ladybug --seats Anna,bot --seed 1", START).screens
    drawn = next(screen for screen in screens if "Anna draws" in screen)
    moved = next(screen for screen in screens if "Anna's ladybug moves" in screen)
    assert "Anna:  on START" in drawn and "Anna's ladybug moves" not in drawn
    assert "Anna:  on START" not in moved


def test_a_person_who_is_quicker_than_the_bot_wins_the_race(play):
    assert grabs(play("grab.rules", START, ("NOW", "1", QUICKEST - 0.1))) == [(1, "1")]


def test_a_bot_of_high_speed_beats_the_same_person(play):
    assert grabs(play("grab.rules --speed 10", START, ("NOW", "1", QUICKEST - 0.1))) == [(2, "1")]


def test_a_bot_of_low_speed_waits_for_a_slow_person(play):
    assert grabs(play("grab.rules --speed 0.1", START, ("NOW", "1", 14))) == [(1, "1")]


def test_a_bot_that_always_errs_lets_the_prize_go(play):
    assert grabs(play("grab.rules --errors 1", START, ("NOW", " ", 60))) == []


def test_when_the_people_pass_the_bots_still_get_their_try(play):
    assert grabs(play("grab.rules", START, ("NOW", " ", 0.1))) == [(2, "1")]


def test_a_key_pressed_before_the_flip_does_not_count(play):
    played = play("grab.rules", START, ("Get ready", "1", STILLNESS - 0.01))
    assert grabs(played) == [(2, "1")]
    assert any("Too early" in screen for screen in played.screens)


def test_the_card_does_not_show_before_the_flip(play):
    screens = play("marienkaefer --seats Anna,Ben --seed 1", START).screens
    flip = next(number for number, screen in enumerate(screens) if "NOW" in screen)
    assert all("Table: empty" in screen for screen in screens[:flip]) and "Table (1): [" in screens[flip]


def test_each_person_has_keys_of_their_own_and_one_try(play):
    keys = [("NOW", key, 0.1) for key in "jk2"]
    assert grabs(play("grab.rules --seats Anna,Ben --set prizes=4", START, *keys)) == [(2, "3"), (1, "2")]


def test_an_option_keeps_its_key_when_another_is_taken(play):
    keys = [("NOW", key, 0.1) for key in "g12"]
    assert grabs(play("grab.rules --seats Anna,Ben --set prizes=3", START, *keys)) == [(2, "1"), (1, "2")]


def test_a_race_with_more_options_than_keys_is_asked_as_a_question(play):
    steps = [("Player 1: Choose a number to grab.", key, 0) for key in "12"]
    assert grabs(play("grab.rules --players 1 --set prizes=30", *steps)) == [(1, "12")]


def test_a_late_pass_does_not_skip_the_result_of_a_race(play):
    played = play("marienkaefer --seats Anna,Ben --seed 1", START, ("NOW", "1", 1), ("ready", " ", 0.1))
    assert played.saved["turns"] == 1 and "slaps" in played.screens[-1]
    assert "Right, " in played.screens[-1] or "Wrong, " in played.screens[-1]


def test_a_finger_that_slips_in_a_race_neither_quits_nor_undoes(play):
    slips = [("Get ready", "q", 0.1), ("NOW", "q", 0.1), ("NOW", "1", 0.1), ("ready", "u", 0.1)]
    assert len(grabs(play("marienkaefer --seats Anna,Ben --seed 1", START, *slips))) == 1


def test_the_end_is_explained_by_the_rule_that_brought_it(play):
    assert "Grab a number.\nPlayer 1 and Bot 2 win" in play("grab.rules", START, ("NOW", "1", 1)).screens[-1]


def test_undo_takes_back_a_race(play):
    steps = [START, ("NOW", "1", 1), ("ready", "u", 1), ("Undone", " ", 1), ("NOW", "g", 1)]
    assert [seat for seat, _ in grabs(play("marienkaefer --seats Anna,Ben --seed 1", *steps))] == [2]


def test_a_game_can_be_taken_back_after_its_end(play):
    steps = [START, ("NOW", "1", 0.1), ("Enter to leave", "u", 1), START, ("NOW", " ", 0.1)]
    assert grabs(play("grab.rules", *steps)) == [(2, "1")]


def test_at_one_keyboard_a_hand_shows_only_while_its_owner_is_asked(play):
    played = play("crazy-eights --seats Anna,Ben --seed 1", console=Eager)
    showing = [(found, s) for s in played.screens if (found := re.findall(r"(\w+):.* hand \(\d+\): \[", s))]
    assert {tuple(found) for found, _ in showing} == {("Anna",), ("Ben",)}
    assert all(re.search(rf"\n{found[0]}: (Choose|have you seen) ", screen) for found, screen in showing)
    for screen in played.screens:
        for name in re.findall(r"(\w+) (?:draws|is dealt) the \[", screen):
            assert re.search(rf"\n{name}: (Choose|have you seen) ", screen)


def test_a_secret_is_put_away_before_everybody_gets_ready_to_race(play, write):
    game = GRAB.replace("  got = 0", "  got = 0\n  bid = 7000 seen by owner")
    write(
        "bids.rules",
        game.replace("    race for", "    player chooses k from 1 to 2 as knock: nothing\n    race for"),
    )
    played = play("bids.rules --seats Anna,Ben", ("look away", ENTER, 1), ("knock", "1", 1))
    secret = [bool(re.search("7,?000", screen)) for screen in played.screens if "Get ready" in screen]
    assert secret == [False] and any(re.search("7,?000", screen) for screen in played.screens)


def test_space_does_not_uncover_a_hand(play):
    played = play("crazy-eights --seats Anna,Ben --seed 1", ("look away", " ", 1))
    assert not any("hand (7): [" in screen for screen in played.screens)


@pytest.mark.parametrize(
    ("pauses", "shows"), [([0.1], False), ([0.5, *[0.03] * 60], False), ([0.1, 1], True)]
)
def test_a_repeated_enter_does_not_uncover_a_hand(play, pauses, shows):
    played = play(
        "crazy-eights --seats Anna,Ben --seed 1", *[("look away", ENTER, pause) for pause in pauses]
    )
    assert any("hand (7): [" in screen for screen in played.screens) == shows


def test_an_option_is_chosen_by_its_number_or_with_the_arrows(play):
    words = "crazy-eights --seed 1 --set hand_size_for_two=14"
    by_number = play(words, ("Number, arrows", "2", 0))
    by_arrows = play(words, *[("Number, arrows", key, 0) for key in ("down", "down", ENTER)])
    assert "pick" in {answer[1] for answer in by_number.saved["answers"]}
    assert by_number.saved["answers"] == by_arrows.saved["answers"]


def test_a_square_is_chosen_by_as_much_of_its_name_as_tells_it(play):
    played = play("four-in-a-row --seed 1", ("Square, arrows", "c", 1), ("Square, arrows", "q", 1))
    assert [value for _, _, _, value, seat in played.saved["answers"] if seat == 1] == ["3"]


def test_the_rules_can_be_read_during_a_game(play):
    played = play("pig", ("Press Space", "?", 0), (r"\(roll_the_die\)", ENTER, 0))
    assert "Press Space" in played.screens[-1]
