"""Grids, routes, sheets and choices of several at the terminal."""

import io

import pytest

BOARD = """\
game "Marks"
players 2
tokens seeds = 9
kind crop: corn, rye
track field 1 to 6 in rows of 3
route way:
  | seat | spaces     |
  | 1    | 11, 1 to 3 |
  | 2    | 21, 4 to 6 |
each space has:
  mark: player
each player has:
  pawn on way
  sown for each crop = 0
  plan for each field = no seen by owner
rule mark "Mark a square, and sow.":
  when player takes a turn:
    player chooses square from field if square.mark is none as marking:
      set square.mark = player
      set player.plan(square) = yes
      give 2 seeds to square
    player may choose 1 to 2 crops from every crop as sowing:
      for c in crops:
        add 3 to player.sown(c)
bot last "Takes the last square, and sows nothing.":
  at marking choose s if s is last(t for t in field if t.mark is none)
  at sowing decline
"""


@pytest.fixture
def play(cli, write, monkeypatch):
    write("marks.rules", BOARD)

    def run(*answers):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{answer}\n" for answer in answers)))
        return [" ".join(line.split()) for line in cli("play", "marks.rules", "--seed", "1").out.splitlines()]

    return run


def test_a_grid_shows_its_state_beside_the_players_own_sheet_and_no_other(play):
    lines = play("b1", "0")
    assert lines[lines.index("2 0 0 @B 2 2 . . .") :][1:3] == ["1 0 @A 2 0 1 . x .", "a b c a b c"]
    assert "Field Player 1's plan" in lines and not any("Bot 2's plan" in line for line in lines)
    assert lines.count("Seat 1: 11") == lines.count("Seat 2: 21") > 0


def test_a_pawn_does_not_hide_the_tokens_on_its_space(play):
    lines = play()
    assert lines[lines.index("Seat 1: 11") + 1] == "@A(0)"


def test_a_square_is_chosen_by_its_name_and_never_by_a_number(play):
    lines = play("1", "a", "A1", "0", "a")
    assert "a1 a2 b1 b2 c1 c2" in lines and "a2 b1 b2 c1" in lines
    assert [line for line in lines if "not one of" in line] == [
        f"`{typed}` is not one of the squares above." for typed in "1a"
    ]
    assert any(line.startswith("Player 1 now has a2.") for line in lines)


def test_several_are_chosen_one_at_a_time_and_a_sheet_shows_what_has_changed(play):
    lines = play("a1", "2", "0")
    asked = lines.index("Player 1: Choose the sowing. Choose 1 to 2, one at a time. So far: rye.")
    assert lines[asked + 1 : asked + 3] == ["1 corn", "0 done"]
    assert any(line.startswith("@A Player 1:") and line.endswith("sown: rye 3") for line in lines)
