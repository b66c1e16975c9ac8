"""Play in a real browser: what is in view on a phone, what travels, and what is not asked."""

import pytest

from conformance.web.test_play_turns_page import Table

expect = pytest.importorskip("playwright.sync_api").expect

OUT_OF_VIEW = """() => [".felt", ".prompt .actions"].flatMap(name => {
  const part = document.querySelector(name), room = part.getBoundingClientRect();
  return [...part.querySelectorAll(".seat, .chip, .cards img, .board, .sheet, button")].filter(found => {
    const box = found.getBoundingClientRect();
    return box.width && !found.matches(".crowded .on-table")
      && Math.max(room.left - box.left, box.right - room.right,
                  room.top - box.top, box.bottom - room.bottom) > 2;
  }).map(found => found.outerHTML.slice(0, 80));
})"""
NOTE_TRAVEL = """() => {
  const animate = Element.prototype.animate;
  window.travelled = [];
  Element.prototype.animate = function (...how) {
    travelled.push([this.alt, this.closest("[data-place]").dataset.place]);
    return animate.apply(this, how);
  };
}"""
THREE = """
game "Three"
players 2
track field 1 to 9 in rows of 3
each space has:
  mark: player
rule begun "Some marks are there.":
  when setup:
    for s in field if s.number is 1 or s.number is 5 or s.number is 6: set s.mark = seat(1)
rule put "Mark the corner.":
  when player takes a turn:
    player chooses space from field if space.number is 9 as corner:
      set space.mark = player
rule win "Three in a line win.":
  when player ends a turn if any(count(s.mark is player for s in line(a, way, 3)) is 3
      for a in field for way in every direction):
    player wins
"""
SHUFFLED = """
game "Shuffled"
players 2
cards fruit:
  | name    |
  | Apricot |
  | Bramble |
  | Currant |
pile deck of fruit face down
pile turned face up
rule turn "Shuffle, and turn a card up.":
  when player takes a turn:
    player chooses n from 1 to 2 as knock:
      shuffle deck
      draw from deck onto turned
"""


@pytest.mark.parametrize(
    "game",
    ["whist", *(pytest.param(g, marks=pytest.mark.ci) for g in ("switch", "memory", "ladybug", "five-dice"))],
)
def test_the_whole_table_shows_on_a_phone(bench, page, game):
    page.set_viewport_size({"width": 390, "height": 720})
    table = Table(bench, page, game, "Anna")
    table.until(page.locator(".play:is([data-prompt=choice], [data-prompt=turn])"))
    assert page.evaluate(OUT_OF_VIEW) == []
    assert page.locator(".prompt .actions").bounding_box()["height"] < 720 / 8
    if game == "whist":
        seats = [page.locator(f"[data-seat='{seat}']").bounding_box() for seat in range(4)]
        middle = page.locator(".centre").bounding_box()
        assert seats[1]["x"] < middle["x"] < seats[3]["x"] and seats[2]["y"] < middle["y"] < seats[0]["y"]


def test_a_single_option_is_taken_a_line_marked_and_the_seats_remembered(bench, page):
    bench.write("three.rules", THREE)
    table = Table(bench, page, "three.rules", "Anna", "Ben")
    table.until(table.button("Play again"))
    expect(page.locator(".ring")).to_have_count(3)
    table.press("Undo")
    table.until(page.locator(".option"))
    page.clock.run_for(10_000)
    expect(page.locator(".ring")).to_have_count(0)
    page.reload()
    table.press("New game")
    expect(page.get_by_label("Name in seat 2")).to_have_value("Ben")


def test_a_card_travels_unless_motion_is_reduced(bench, page):
    bench.write("shuffled.rules", SHUFFLED)
    table = Table(bench, page, "shuffled.rules", "Anna", "Ben", pace="Fast")
    page.evaluate(NOTE_TRAVEL)
    page.emulate_media(reduced_motion="no-preference")
    table.choose()
    table.until(table.prompt.get_by_text("Ben:"))
    card = page.locator("[data-place='pile 2'] img").get_attribute("alt")
    assert page.evaluate("travelled.splice(0)")[0] == [card, "pile 2"]
    page.emulate_media(reduced_motion="reduce")
    table.choose()
    table.until(table.prompt.get_by_text("Anna:"))
    assert page.evaluate("travelled") == []
