"""A rulebook opens with how to play, and tells its examples as a person would."""

import re

import pytest

from conformance.rulebook.test_pages import Page
from rulekit import load
from rulekit.hosts.cli.main import main
from rulekit.rulebook.outline import outline_of


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    out, games = tmp_path_factory.mktemp("site"), ["ladybug", "marienkaefer", "marienkaefer-second"]
    assert main(["docs", *games, "--out", str(out)]) == 0
    return {game: Page(out / "games" / f"{game}.html") for game in games}


def told(page, title):
    return (
        page.text.split(f"Example: {title}")[1].split("Example:")[0].split("Step by step")[0].split("Code")[0]
    )


def test_how_to_play_comes_first(pages):
    opening = pages["ladybug"].text.split("Object")[0]
    assert re.search(
        "How to play.*To begin: Shuffle.*Each turn: Draw a card.*The end: You must land", opening
    )
    assert "Give the Ants 10 aphids" in opening and "Ladybugs may share a space" not in opening


SITTING_OUT = """game "Sitting out"
players 3
event {player} sits out
rule start "One sits out.":
  when setup:
    seat(3) finishes
    announce seat(2) sits out
rule sit "So does another.":
  when player sits out: player finishes
rule go "Wait.":
  when player takes a turn: nothing
rule tire "Rest.":
  when player ends a turn: player finishes
rule win "The last one wins.":
  when round ends: seat(1) wins
"""


def test_the_end_in_short_has_the_rule_that_wins_and_none_of_the_setup(write):
    steps = outline_of(load(write("out.rules", SITTING_OUT))).in_short
    assert [[rule.name for rule in step.rules] for step in steps] == [
        ["start", "sit"],
        ["go", "tire"],
        ["win"],
    ]


def test_every_jump_link_leads_to_its_heading(pages):
    html = pages["ladybug"].html
    links = re.findall(r'<a href="#([^"]+)">([^<]+)</a>', html.split("<nav")[1].split("</nav>")[0])
    assert {"Your turn", "Winning", "Questions"} <= {words for _, words in links}
    for target, words in links:
        assert re.search(rf'id="{target}">(</div>\s*<h2[^>]*>)?{words}', html)


def test_a_deal_is_counted_and_not_listed(pages):
    story = told(pages["marienkaefer-second"], "A card each")
    assert "Each player is dealt 7 cards from the deck. 35 cards from the deck leave the game." in story
    assert "seeks" not in story


def test_a_card_with_a_long_name_gets_a_letter_and_stands_in_the_picture(pages):
    page = pages["marienkaefer"]
    assert "Player 2 slaps card A. Right, Player 2: the card shows ant," in told(page, "A right slap")
    alt = next(i["alt"] for i in page.images if "Card A: grasshopper, firebug and ant." in i["alt"])
    assert "Card A" in page.words_in_picture(alt)


def test_a_card_with_a_short_name_keeps_it(pages):
    assert "Player 1 draws Ahead 5 and plays it." in told(pages["ladybug"], "No pass for the Mantis")


def test_cards_leave_the_game(pages):
    assert "Card A from the table leaves the game." in told(pages["marienkaefer"], "Nobody slaps")
    assert "discard" not in (pages["marienkaefer"].text + pages["marienkaefer-second"].text).lower()
