"""A rulebook never states what is known to be false."""

import re
from pathlib import Path

import pytest

from conformance.rulebook.test_pages import RACE, Page

LAD = """
    game "Lad"
    players 2
    setting fare = 2
    tokens coins = 30
    rule pay "With 2 players or more, pay 2 coins.":
      when player takes a turn:
        take fare coins from player
        player wins
"""
KNOCK = """
rule knock "Land on another ladybug and it goes back to START.":
  when player lands on space if space not in [START, MANTIS, ANTS]:
    for other in players if other is not player and other.pawn is space:
      place other.pawn on START
"""
SHORT_SLIDE = """
set toll = 6
change garden:
  | space | gift | slide |
  | 13    |      |       |
  | 6     |      | 8     |
remove from ladybug_cards if steps < 0
"""
HANDICAP = """
rule youngest "The youngest pays the Ants only 5 aphids.":
  instead of player lands on ANTS if player.seat is 1 and player.aphids >= 5:
    take 5 aphids from player
    set player.paid = yes
    go again
waive law the_ants_get_their_toll "The youngest pays less."
"""
SHOWN = """
    ruling no_toll "Passing the gate is free."
    example "Past the gate" for no_toll, walk:
      given:
        give 20 coins to player
        stack d6 with 6
      when player takes a turn
      expect player.coins is 20
"""
TOLL = 'rule toll "Pay a coin to pass.":\n  when player enters GATE: take 1 coins from player\n'


@pytest.fixture
def page_of(write, cli):
    """The page of a variant, with what the command warned of in `err`."""

    def build(base, lines):
        if "\n" in base:
            base = Path(write("base.rules", base)).stem
        ran = cli("docs", write("mine.rules", f'variant "Mine" of {base}\n{lines}\n'))
        assert ran.code == 0, ran.err
        page = Page("site/games/mine.html")
        page.err = ran.err
        return page

    return build


def opening(page):
    return page.text.split("How to play")[0]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("toll", [20, 100])
def test_a_game_that_cannot_end_says_so_at_the_top(cli, toll):
    ran = cli("docs", "ladybug", "--set", f"toll={toll}")
    page = Page("site/games/ladybug.html")
    assert "the law `game_ends` fails in play" in ran.err
    assert "Broken Every game comes to an end. Games do not always end" in opening(page)
    assert page.html.count("Every game comes to an end.</s>") == page.text.count("Every game comes") == 2
    assert ("The first player can win, and so can the last.</s>" in page.html) == (toll == 100)


@pytest.mark.parametrize(
    ("lines", "law"),
    [
        ('rule oops "Divide.":\n  when player lands on 7: move pawn by 1 / player.coins', "no_faults"),
        (
            'die d99: 1 to 199\nthe game has:\n  lot = 0\nrule draw_lot "Roll.":\n  when setup:\n'
            '    roll n with d99\n    set lot = n\nlaw rare "Never 7.":\n  always lot is not 7',
            "rare",
        ),
        (
            'bot meek "Declines.":\n  at beg decline\nrule begging "Beg.":\n  when player starts a turn:\n'
            '    player may as beg: give 1 coins to player\nlaw poor "No coins.":\n  always box.coins is 40',
            "poor",
        ),
        (
            'rule rich "Share.":\n  when player starts a turn if player.coins > 0: let n = 1 / box.coins\n'
            'example "Rich":\n  given: give all coins to player\n  when player takes a turn\n  expect yes',
            "no_faults",
        ),
    ],
    ids=["a fault", "one game in 199", "only with another bot", "only in an example"],
)
def test_a_broken_law_gets_a_notice_and_a_warning(page_of, lines, law):
    page = page_of(RACE, lines)
    assert f"the law `{law}` fails in play" in page.err
    assert "Broken" in opening(page)


@pytest.mark.usefixtures("whole_search", "verdict_only")
def test_a_rare_breach_that_conform_finds_is_struck_out(cli):
    path = Path(__file__).parents[1] / "conform" / "rare" / "past-the-ants.rules"
    warned = re.findall(r"the law `(\w+)` fails in play", cli("docs", path).err)
    (failure,) = cli("conform", path, "--seed", 1, "--json").json["failures"]
    assert warned == [failure["law"]]
    assert f"{failure['sentence']}</s>" in Page("site/games/past-the-ants.html").html


@pytest.mark.usefixtures("verdict_only")
def test_a_failure_that_conform_has_saved_is_struck_out(cli, write):
    write("base.rules", RACE)
    path = write(
        "mine.rules",
        """
        variant "Mine" of base
        the game has:
          lot = 0
        rule lots "Draw a lot.":
          when setup: set lot = 200 * random(0 to 199) + random(0 to 199)
        law rare "It is never this one.":
          always lot is not 7777
        """,
    )
    assert "fails in play" not in cli("docs", path).err
    assert cli("conform", path, "--seed", 2).code == 1
    assert "the law `rare` fails in play" in cli("docs", path).err


def test_a_waived_law_gets_no_notice(page_of):
    page = page_of(RACE, 'limit 20 turns\ndrop rule finish\nwaive law game_ends "We stop at bedtime."')
    assert ("Broken" in page.text, page.err) == (False, "")


@pytest.mark.parametrize(("limit", "holds"), [(1, False), (100, True)])
def test_a_restored_law_is_true_again_only_if_it_holds(page_of, limit, holds):
    page = page_of(
        RACE + '    waive law game_ends "Who knows."', f"limit {limit} turns\nrestore law game_ends"
    )
    assert ("True again" in page.text) == holds


def test_laws_that_play_does_not_bear_out_are_not_promised(page_of):
    page = page_of(
        RACE,
        'law half "Some win, some are rich.":\n  sometimes game_over\n  sometimes box.coins is 0\n'
        'law idle "A rich start is short.":\n  when player starts a turn if player.coins > 0: expect no\n'
        'law met "Somebody wins.":\n  sometimes game_over',
    )
    laws = page.under("What is always true")
    assert "And in some games: Somebody wins. Not seen Some win, some are rich. This did not come" in laws
    assert "Not tested A rich start is short." in laws
    assert "`sometimes` of the law `half`" in page.err


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("lines", "rule", "sentence"),
    [
        (KNOCK, "sharing", "Ladybugs may share a space."),
        (SHORT_SLIDE, "rose_branch", "slide past the Mantis and collect the aphids at its end."),
    ],
    ids=["knock", "short slide"],
)
def test_a_sentence_whose_example_changed_is_marked_wherever_it_stands(page_of, lines, rule, sentence):
    page = page_of("ladybug", lines)
    marked = re.findall(rf"{re.escape(sentence)} \(?In doubt", page.text)
    assert len(marked) == page.text.count(sentence) == page.text.count("In doubt") > 0
    assert re.findall(r"marks `(\w+)`", page.err) == [rule]


@pytest.mark.parametrize(
    ("lines", "doubted"),
    [
        (TOLL, ["walk", "no_toll"]),
        (TOLL + 'accept example "Past the gate"', ["walk", "no_toll"]),
        (TOLL + 'change rule walk "Roll and walk."\ndrop rule no_toll', []),
        (TOLL + 'change rule no_toll "Passing the gate costs a coin."', ["walk"]),
        ("set coins = 15", ["walk", "no_toll"]),
        ('set coins = 15\naccept example "Past the gate"', []),
        ("replace die d6: 1 to 4", []),
    ],
)
def test_what_settles_a_doubt(page_of, lines, doubted):
    assert re.findall(r"marks `(\w+)`", page_of(RACE + SHOWN, lines).err) == doubted


def test_a_variant_of_a_variant_keeps_its_doubts_and_its_rewordings(page_of, write):
    write("base.rules", RACE + SHOWN)
    write("middle.rules", f'variant "Middle" of base\nset fee = 7\n{TOLL}change rule walk "Walk."')
    page = page_of("middle", "players 2 to 3")
    assert re.findall(r"marks `(\w+)`", page.err) == ["no_toll"]
    assert "Pay 13 coins at the gate. In doubt" in page.text


def test_a_sentence_whose_own_example_fails_is_marked(page_of):
    example = 'example "Far" for far:\n  when player takes a turn\n  expect player.pawn is END'
    assert "One roll wins. In doubt" in page_of(RACE, f'rule far "One roll wins."\n{example}').text


def test_a_number_is_never_replaced_on_a_guess(page_of):
    page = page_of(LAD, "set fare = 5")
    assert "With 2 players or more, pay 2 coins. In doubt This was written when “fare” was 2." in page.text
    assert "5 players" not in page.text
    assert "write {fare}" in page.err


@pytest.mark.parametrize(
    ("said", "change", "doubted"),
    [
        ('about "Pay 13 and win."', "set fee = 7", True),
        ('ruling dear "The gate costs thirteen."', "set fee = 7", True),
        ('note box "There are 40 of them."', "set coins = 50", True),
        ('law most "At most 13 go.":\n      always fee > 0', "set fee = 7", True),
        ('ruling dear "The gate costs {fee}, even on the 13."', "set fee = 7", False),
        ('ruling dear "It is 13.5 or 130."', "set fee = 7", False),
        ('rule idle "Wait 13 seconds.":\n      when setup: nothing', "set fee = 7", False),
    ],
)
def test_a_number_that_may_be_stale_is_marked(page_of, said, change, doubted):
    base = RACE.replace("Pay 13", "Pay {fee}").replace('about "Get to the end first."', "")
    page = page_of(f"{base}    {said}\n", change)
    assert ("In doubt" in page.text, "in doubt" in page.err) == (doubted, doubted)


def test_a_handicap_is_told_by_its_figures_and_every_share_has_a_margin(page_of):
    plays = page_of("ladybug", HANDICAP).under("How it plays").split("For programmers")[0]
    assert "no measurable change in fairness" not in plays
    assert re.search(r"With these changes: seat 1 (now wins|won) \d+%", plays)
    shares = re.findall(r"\d%( ±\d+| shorter| longer)?", plays)
    assert len(shares) > 9
    assert all(shares)
