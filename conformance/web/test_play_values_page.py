"""Play in a real browser: totals, sitting out, and choices with too many options for buttons."""

import pytest

from conformance.web.test_play_turns_page import Table

expect = pytest.importorskip("playwright.sync_api").expect

LAST_BOX = """
variant "The last box" of five-dice
players 1
rule begun "Ones to sixes have 71, and the other boxes 49.":
  when setup:
    for e in entry if e is not five_alike: set seat(1).filled(e) = yes
    for e in ones to sixes: set seat(1).score(e) = 3 * e.number
    add 8 to seat(1).score(fours)
    set seat(1).score(full_house) = 25
    set seat(1).score(chance) = 24
replace rule throw "The dice stay as they are.": nothing
drop rule patterns
replace rule highest "One round is left.":
  when round ends: leaders(total(p) for p in players) wins
"""
LONG = """
game "Long lists"
players 1
kind colour: red, green, blue
kind rank: 1 to 100
cards pack: every colour, rank
pile table of pack face up
the game has:
  bid = 0
shown double = 2 * bid "Twice the bid"
rule bid "Bid, and pick a card.":
  when player takes a turn:
    player chooses n from 1 to 1000000 as offer: set bid = n
    player sits out
    player chooses card from table as pick: nothing
    race for racer in players:
      racer may as ring: nothing
    player wins
"""


def test_five_dice_shows_its_bonus_and_total(bench, page):
    bench.write("last-box.rules", LAST_BOX)
    table = Table(bench, page, "last-box.rules", "Anna")
    table.until(table.button("Play again"))
    expect(page.locator(".sheet tfoot tr")).to_have_text(["Ones to sixes71", "Bonus35", "Total155"])
    expect(page.locator(".tabletop")).not_to_contain_text("Sum")
    expect(table.prompt).to_contain_text("Total: Anna has 155.")


def test_a_number_is_typed_and_a_long_list_searched(bench, page):
    bench.write("long.rules", LONG)
    table = Table(bench, page, "long.rules", "Anna")
    field = page.get_by_label("Type a number from 1 to 1,000,000")
    table.until(field).fill("0")
    page.keyboard.press("Enter")
    expect(table.until(table.prompt.get_by_role("alert"))).to_have_text(
        "0 is not on offer. The nearest is 1."
    )
    field.fill("777777")
    page.keyboard.press("Enter")
    find = table.until(page.get_by_label("Find"))
    expect(page.locator(".middle .chip", has_text="Twice the bid")).to_contain_text("1555554")
    expect(page.locator(".seat .chip")).to_have_text("Sits out the next race")
    expect(table.prompt).to_contain_text("The first 100 of 300")
    find.fill("blue 77")
    expect(page.locator(".option")).to_have_count(1)
    table.choose()
    table.until(table.button("Play again"))
    expect(table.story).to_contain_text("Anna sits out this race")
