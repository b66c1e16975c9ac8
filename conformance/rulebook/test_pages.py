"""What a rulebook says, read from the built site."""

import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rulekit.hosts.cli.main import main

RACE = """
    game "Race"
    about "Get to the end first."
    players 2
    setting fee = 13 "Coins for the gate."
    tokens coins = 40
    die d6: 1 to 6
    track lane 0 to 12:
      | space | name | leap: space |
      | 3     |      | 8           |
      | 5     | GATE |             |
      | 12    | END  |             |
    each player has:
      pawn on lane

    rule finish "The first pawn on END wins.":
      when player lands on END:
        player wins
    rule gate "Pay 13 coins at the gate.":
      when player lands on GATE:
        take fee coins from player
    rule leap "Follow the arrow.":
      when player lands on space if space.leap is not none:
        jump pawn to space.leap
    rule walk "Roll and walk.":
      when player takes a turn:
        roll n with d6
        move player.pawn by n
"""


class Page(HTMLParser):
    """`text` leaves out the site's navigation."""

    def __init__(self, path):
        super().__init__()
        self.path, self.text, self.images = Path(path), "", []
        self.html = re.search("<article.*</article>", self.path.read_text(encoding="utf-8"), re.S)[0]
        self.feed(self.html)
        self.text = " ".join(self.text.split())
        self.headings = re.findall("<h2[^>]*>(.*?)</h2>", self.html)

    def handle_data(self, data):
        self.text += data

    def handle_starttag(self, tag, attrs):
        self.text += " " * (tag in ("p", "li", "td", "div", "dd"))
        if tag == "img":
            self.images.append(dict(attrs))

    def under(self, heading):
        html = self.html.split(f">{heading}</h2>")[1].split("<h2")[0]
        return " ".join(re.sub("<[^>]+>", " ", html).replace("&#39;", "'").split())

    def words_in_picture(self, alt):
        source = next(image["src"] for image in self.images if image["alt"].startswith(alt))
        return list(ElementTree.parse(self.path.parent / source).getroot().itertext())


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    out = tmp_path_factory.mktemp("site")
    games = ["ladybug", "friday-night", "ladybug-young", "marienkaefer-young", "chutes-and-ladders"]
    assert main(["docs", *games, "--out", str(out)]) == 0
    return {game: Page(out / "games" / f"{game}.html") for game in games}


@pytest.fixture
def page_of(write, cli):
    """Builds the page of a variant of RACE, or of RACE itself. The command's result is in `ran`."""

    def build(variant=None, *options):
        name = write("race.rules", RACE)
        if variant is not None:
            name = write("mine.rules", 'variant "Mine" of race\n' + variant)
        ran = cli("docs", name, *options)
        assert ran.code == 0, ran.err
        page = Page(f"site/games/{Path(name).stem}.html")
        page.ran = ran
        return page

    return build


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("lines", "doubted"),
    [
        ('replace rule exact_landing "Bounce.":\n  when player overshoots: move pawn by -spare', 1),
        ("set toll = 6", 0),
    ],
)
def test_a_ruling_that_a_variant_overturns_is_marked(write, cli, lines, doubted):
    ran = cli("docs", write("mine.rules", f'variant "Mine" of ladybug\n{lines}\n'))
    assert Page("site/games/mine.html").under("Questions and answers").count("In doubt") == doubted
    assert ran.err.count("drop rule too_high") == doubted


def test_a_sometimes_that_cannot_be_worked_out_is_not_called_broken(page_of):
    page = page_of('law third "A third player gets coins.":\n  sometimes seat(3).coins > 0\n')
    assert "Broken" not in page.text
    assert "fails in play" not in page.ran.err


def test_a_page_is_in_a_rulebooks_order(shipped):
    wanted = ["Object", "Players", "Contents", "Getting ready", "Your turn", "Spaces", "Winning"]
    wanted += ["Questions and answers", "What is always true", "How it plays"]
    assert [heading for heading in shipped["ladybug"].headings if heading in wanted] == wanted


def test_rules_without_sections_are_sorted_by_what_they_react_to(page_of):
    page = page_of()
    assert page.headings[3:7] == ["Getting ready", "Playing", "Special spaces", "Winning"]
    assert page.under("Getting ready") == (
        "Every pawn begins on space 0. All coins wait in the box. Player 1 begins. You take turns."
    )
    assert "Follow the arrow." in page.under("Special spaces")
    assert "The first pawn on END wins." in page.under("Winning")


def test_the_contents_are_counted_from_the_model(shipped):
    for counted in ("4 ladybugs", "38 Ladybug cards", "61 aphids", "8 passes"):
        assert counted in shipped["ladybug"].under("Contents")
    assert "40 Ladybug cards" in shipped["friday-night"].under("Contents")


def test_a_variant_opens_with_what_is_different(shipped):
    page = shipped["friday-night"]
    assert page.headings[0] == "What is different"
    summary = page.under("What is different")
    for change in (
        "Changed Give the Ants 6 aphids",
        "New Land on another",
        "Space 7: Mantis pass",
        "Add 2 cards",
    ):
        assert change in summary
    assert "Go Again, draw another" not in summary
    assert "Go Again, draw another" in page.text


def test_no_sentence_of_a_variant_gives_an_old_value(shipped):
    assert "Ants 10 aphids" in shipped["ladybug"].text
    assert not re.search(r"(Ants|them) 10 aphids|38 (Ladybug )?cards", shipped["friday-night"].text)


def test_a_number_that_the_base_spells_out_is_marked_with_a_warning(page_of):
    page = page_of("set fee = 7")
    assert "Coins for the gate: 7." in page.under("What is different")
    assert "Pay 13 coins at the gate. In doubt This was written when “fee” was 13. It is now 7." in page.text
    assert re.search(r"race.rules:\d+:1: this sentence says 13.*write \{fee\}", page.ran.err)


def test_a_variants_own_sentence_is_left_as_written(page_of):
    page = page_of('set fee = 7\nchange rule gate "Pay {fee} coins, even on Friday the 13."')
    assert ("Pay 7 coins, even on Friday the 13." in page.text, page.ran.err) == (True, "")


def test_a_dropped_rule_is_quoted_as_the_base_has_it(page_of):
    summary = page_of("set fee = 7\ndrop rule gate").under("What is different")
    assert "Dropped Pay 13 coins at the gate." in summary


def test_set_makes_a_variant_of_the_game(page_of):
    assert "Coins for the gate: 2." in page_of(None, "--set", "fee=2").under("What is different")


def test_changes_to_the_box_are_listed(page_of):
    changes = "players 2 to 3\nset coins = 50\nreplace die d6: 1 to 4\npath side 20 to 22 leaves 1 joins 4"
    summary = page_of(changes).under("What is different")
    for change in (
        "for 2 to 3 players",
        "50 coins",
        "a die (1 to 4)",
        "Side: spaces 20 to 22, leaving from space 1",
    ):
        assert change in summary


def test_rulings_are_gathered_as_questions_and_answers(shipped):
    answers = shipped["ladybug"].under("Questions and answers")
    assert "Can I go back past START? Going back ends at START" in answers
    assert "Ruling When you must draw and the pile is empty" in shipped["ladybug"].under("Your turn")


def test_credits_guesses_flaws_and_waivers_are_stated(shipped):
    young = shipped["marienkaefer-young"]
    assert "Jürgen Michel" in young.under("About these rules")
    assert "Reconstructed No list of the real cards" in young.under("About these rules")
    assert "one card fewer" in young.under("Known flaws")
    assert "Waived Nobody reaches HOME with steps to spare." in shipped["ladybug-young"].under(
        "What is always true"
    )


def test_an_example_is_told_with_a_picture_before_and_after(shipped):
    page = shipped["ladybug"]
    told = page.text.split("Example: Paying the Ants")[1].split("Example:")[0]
    assert re.search("Before .* space 29.* 10 aphids.* After .* space 33.* pays 10 aphids", told)
    before = page.words_in_picture("Player 1's ladybug is on space 29. Player 1 has 10 aphids.")
    assert {"29", "31", "33", "10 aphids"} <= set(before)


def test_a_picture_follows_a_side_path_back_to_its_track(shipped):
    words = shipped["ladybug"].words_in_picture("Player 1's ladybug is on space 45.")
    assert [word for word in words if word in ("45", "46", "26")] == ["45", "46", "26"]


def test_an_example_that_the_variant_changes_is_left_out(shipped):
    assert "Example: Too high for HOME" in shipped["ladybug"].text
    assert "Example: Too high for HOME" not in shipped["ladybug-young"].text


def test_a_failing_example_is_left_out_with_a_warning(page_of):
    page = page_of('example "Wishful":\n  when player takes a turn\n  expect player.pawn is 12')
    assert "Wishful" not in page.text
    assert 'mine.rules:2:1: the example "Wishful" fails' in page.ran.err


def test_a_rules_logic_is_folded_highlighted_and_has_its_file(page_of):
    page = page_of('replace rule walk "Hop.":\n  when player takes a turn:\n    move player.pawn by 1')
    words, logic, *_ = page.html.split('id="rule-walk"')[1].split("</details>")
    assert "<li>When you take a turn:<ul><li>Move your pawn by 1 space.</li></ul></li>" in words
    assert '<details class="rk-logic"><summary>' in logic
    assert "from mine.rules, line 2" in logic
    assert '<span class="k">move</span>' in logic
    assert "from race.rules" in page.html.split('id="rule-gate"')[1].split("</pre>")[0]


def test_the_board_shows_every_space_and_the_legend_explains_it(shipped):
    page = shipped["chutes-and-ladders"]
    assert {str(number) for number in range(101)} | {"to 84"} <= set(page.words_in_picture("Board: spaces"))
    assert re.search("28 to 84.*foot of a ladder", page.under("Contents"))
    assert "Spaces 17 and 25. On a move space" in shipped["ladybug"].under("Contents")


def test_the_legend_looks_through_defines_and_ignores_what_a_rule_rules_out(page_of):
    contents = page_of("""
change lane:
  | space | name | to: space |
  | 1     | PIT  |           |
  | 2     | SAFE |           |
  | 7     |      | 9         |
define stuck(p) = p.pawn in [PIT, GATE]
rule held "A pit holds you.":
  when player starts a turn if stuck(player):
    nothing
rule elsewhere "Beware.":
  when player lands on space if space is not SAFE:
    nothing
looks:
  | of | label    |
  | d6 | two dice |
""").under("Contents")
    for told in ("PIT Space 1. A pit holds you.", "Go to 9", "Two dice (1 to 6)"):
        assert told in contents
    assert "Beware." not in contents


def test_a_space_that_a_rule_singles_out_is_marked_and_explained(page_of):
    page = page_of('rule swan_ride "Ride to 9.":\n  when player lands on 7:\n    jump pawn to 9')
    assert "Swan ride Space 7. Ride to 9." in page.under("Contents")
    assert "Space 7: Swan ride." in page.under("What is different")


def test_a_variants_rule_joins_the_first_section_of_its_sort(shipped):
    assert "Land on another ladybug" in shipped["friday-night"].under("Spaces")


def test_how_it_plays_says_how_often_nobody_wins(page_of):
    page = page_of('replace rule finish "All lose.":\n  when player lands on END:\n    nobody wins')
    assert "Nobody wins 100% of games. The mean and the shares are exact." in page.under("How it plays")


def test_how_it_plays_gives_the_length_for_each_number_of_players(shipped):
    rows = re.findall(
        r"(\d) players (\d+) turns.*?From ([\d,]+) games", shipped["ladybug"].under("How it plays")
    )
    assert [int(players) for players, _, _ in rows] == [2, 3, 4]
    assert int(rows[0][1]) == pytest.approx(38.45, abs=2)
    assert int(rows[2][1]) == pytest.approx(62.5, abs=3)


def test_how_it_plays_compares_a_variant_with_its_base(shipped):
    assert re.search(r"With these changes: 1\d% shorter", shipped["ladybug-young"].under("How it plays"))


def test_how_it_plays_names_an_unfair_seat_and_no_fair_one(shipped):
    assert re.search("more often than seat [45]", shipped["marienkaefer-young"].under("How it plays"))
    assert "more often" not in shipped["chutes-and-ladders"].under("How it plays")


def test_a_game_that_does_not_end_is_not_said_to(page_of):
    page = page_of("limit 50 turns\ndrop rule finish")
    assert "games did not end" in page.under("How it plays")
    assert "Broken Every game comes to an end." in page.under("What is always true")


def test_a_law_that_plainly_fails_is_not_called_true(page_of):
    page = page_of('law slow "Nobody passes space 4.":\n  always all(p.pawn in 0 to 4 for p in players)')
    assert "Broken Nobody passes space 4." in page.under("What is always true")
    assert "the law `slow` fails in play" in page.ran.err


def test_a_game_that_fails_in_play_still_gets_its_page(page_of):
    page = page_of(
        'rule oops "Divide.":\n  when player starts a turn:\n    move player.pawn by 1 / player.coins'
    )
    assert "its rules fail in play: rule oops" in page.under("How it plays")


def test_a_page_lists_the_fields_of_its_log(page_of):
    log = page_of().text.split("For programmers")[1]
    for field in ("roll", "d6", "coins", "winners"):
        assert field in log


def test_every_picture_of_a_page_is_there(shipped):
    for page in shipped.values():
        for source in {image["src"] for image in page.images}:
            assert ElementTree.parse(page.path.parent / source).getroot().tag.endswith("svg")
