"""Play in a real browser: whose eyes the screen is for, double presses, and breaking into a move."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

# Anna has no secret before her first choice, so everybody watches her make it.
FIRST_DRAW = """
game "First draw"
players 2
cards fruit:
  | name    |
  | Apricot |
  | Bramble |
pile deck of fruit face down
each player has:
  pile hand seen by owner
rule take "Take a card.":
  when player takes a turn:
    player chooses n from 1 to 2 as knock:
      draw from deck onto player.hand
"""
STEP = """
game "Step"
players 2
track field 1 to 4 in rows of 2
each player has:
  2 pawns on field
rule step "Step.":
  when player takes a turn:
    player chooses p from player.pawns as lifting:
      player chooses s from [b1] as landing: place p on s
"""
FRUIT = re.compile("Apricot|Bramble")
# Every card and die that was ever in a seat's place, and every line of the story.
WATCH = """() => {
  window.everShown = new Set();
  const look = () => document.querySelectorAll(".seat .cards img, .play-story li")
    .forEach(found => everShown.add(found.alt ?? found.textContent));
  new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
}"""


class Table:
    """A game on a page whose clock stands still, unless the test moves it."""

    def __init__(self, bench, page, game, *people, pace="Instant"):
        self.page = page
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        page.add_init_script(f"localStorage['rulekit pace'] = '{pace}'")
        page.goto(f"{bench.address}#/{game}/play")
        for seat, name in enumerate(people, 1):
            page.get_by_label(f"Seat {seat}", exact=True).select_option("Person")
            page.get_by_label(f"Name in seat {seat}").fill(name)
        self.button("Start the game").dblclick()
        self.story, self.prompt = page.get_by_label("Story"), page.locator(".prompt")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True, disabled=False)

    def until(self, wanted):
        """Lets time pass until that shows."""
        for _ in range(20_000):
            if wanted.count() and wanted.first.is_visible():
                return wanted.first
            self.page.clock.run_for(100)
        raise AssertionError(f"{wanted} never came: {self.page.locator('main').inner_text()}")

    def press(self, name):
        self.until(self.button(name)).click()

    def choose(self):
        self.until(self.page.locator(".option:enabled")).click()

    def answered(self, act):
        return self.page.expect_response(lambda reply: f'"act":"{act}"' in (reply.request.post_data or ""))

    def faces(self):
        """Of all that players hold."""
        alts = self.page.locator(".seat .cards img").evaluate_all("all => all.map(found => found.alt)")
        return [alt for alt in alts if not re.search("face down|hidden", alt)]


def test_lifted_cups_wait_for_a_tap_and_new_dice_for_the_curtain(bench, page):
    table = Table(bench, page, "liars-dice", "Anna", "Ben", pace="Usual")
    table.press("I am Anna")
    table.choose()
    table.choose()
    table.press("I am Ben")
    table.choose()
    page.evaluate(WATCH)
    table.until(table.button("Go on"))
    page.clock.run_for(60_000)
    assert len(table.faces()) == 10
    expect(table.story).not_to_contain_text("rolls")
    table.press("Go on")
    curtain = table.until(table.button(re.compile("I am")))
    assert table.faces() == []
    assert not [line for line in page.evaluate("[...everShown]") if re.search(r"rolls \d, ", line)]
    curtain.click()
    table.until(page.locator(".option"))
    assert len(table.faces()) == 4


def test_a_curtain_holds_against_enter_and_a_hand_goes_even_with_no_server(bench, page):
    table = Table(bench, page, "go-fish", "Anna", "Ben")

    def play_until_a_draw():
        buttons = page.locator(":is(.prompt, .curtain) button:enabled:visible", has_not_text="Stop")
        while (step := table.until(buttons)).inner_text() != "Hide it":
            step.click()

    play_until_a_draw()
    held = len(table.faces())
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert len(table.faces()) < held
    curtain = table.until(table.button(re.compile("I am")))
    for _ in range(3):
        page.keyboard.press("Enter")
        page.clock.run_for(1000)
    expect(curtain).to_be_visible()
    page.keyboard.press("Tab")
    expect(curtain).to_be_focused()

    play_until_a_draw()
    hand = page.locator(".own .pile").first.locator("img").evaluate_all("all => all.map(card => card.alt)")
    bench.stop()
    table.press("Hide it")
    expect(table.prompt).to_contain_text("This did not work")
    assert hand and not [card for card in hand if card in page.content()]


@pytest.mark.ci
def test_what_a_choice_in_the_open_brings_is_behind_a_curtain(bench, page):
    bench.write("draw.rules", FIRST_DRAW)
    table = Table(bench, page, "draw.rules", "Anna", "Ben")
    page.evaluate(WATCH)
    table.choose()
    table.until(table.prompt.get_by_text(re.compile("Ben: .*knock")))
    table.choose()
    table.until(table.button("I am Anna"))
    assert not FRUIT.search(str(page.evaluate("[...everShown]")) + page.content())
    table.press("I am Anna")
    table.until(page.locator(".option"))
    assert len(table.faces()) == 1

    # Nor does it wait behind the form for a new game.
    table.press("New game")
    page.route("**/play", lambda _: None)
    table.press("Back to the game")
    assert not FRUIT.search(page.content())


@pytest.mark.ci
def test_a_peek_is_for_one_person_whoever_chose_it(bench, page):
    bench.write("peek.rules", FIRST_DRAW.replace("draw from deck onto player.hand", "player sees top(deck)"))
    table = Table(bench, page, "peek.rules", "Anna", "Ben")
    table.choose()
    table.until(table.button("I am Anna"))
    assert not FRUIT.search(page.content())
    table.press("I am Anna")
    table.until(table.story.get_by_text(FRUIT))
    table.press("Hide it")
    table.until(table.prompt.get_by_text(re.compile("Ben: .*knock")))
    assert not FRUIT.search(page.content())


def test_a_double_tap_is_one_slap_and_no_pad_moves(bench, page):
    page.set_viewport_size({"width": 390, "height": 720})
    table = Table(bench, page, "marienkaefer-second", "Anna", "Ben")
    table.press("Take my turn")
    annas = table.until(page.get_by_role("group", name="Anna").get_by_role("button"))
    places = "all => all.map(found => JSON.stringify(found.getBoundingClientRect()))"
    before, box = page.locator(".pads button").evaluate_all(places), annas.bounding_box()
    edge = box["x"] + 5, box["y"] + 5
    page.mouse.click(*edge)
    expect(table.story).to_contain_text("Anna slaps")
    assert page.locator(".pads button").evaluate_all(places) == before
    page.mouse.click(*edge)
    with table.answered("race") as reply:
        table.button(re.compile("Let it go")).click()
    told = [line["text"] for line in reply.value.json()["story"]]
    assert [line.split()[0] for line in told if " slaps " in line] == ["Anna"]


@pytest.mark.ci
def test_a_picked_piece_is_put_down_by_a_tap_on_it(bench, page):
    bench.write("step.rules", STEP)
    table = Table(bench, page, "step.rules", "Anna", "Ben")
    table.until(page.locator(".pawn.offered")).dispatch_event("click")
    table.until(table.button("Put it down"))
    page.locator(".pawn.chosen").dispatch_event("click")
    table.until(table.prompt.get_by_text("Anna: Choose the lifting"))
    expect(page.locator(".pawn.offered")).to_have_count(2)


@pytest.mark.ci
def test_a_double_press_makes_one_move_and_one_replay(bench, page):
    table = Table(bench, page, "four-in-a-row", "Anna", "Ben")
    box = table.until(page.locator("button.space.offered")).bounding_box()
    with table.answered("answer"):
        page.mouse.click(box["x"] + 9, box["y"] + 9)
    page.clock.run_for(200)
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    table.until(table.prompt.get_by_text("Ben:"))
    expect(page.locator(".lying")).to_have_count(1)
    table.button("Save replay").dblclick()
    expect(page.locator("#toast")).to_contain_text("Saved as")
    assert len(list(bench.folder.glob("four*.json"))) == 1


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("moment", ["shown", "sent", "the bot's is sent", "the bot's is shown"])
def test_undo_works_at_any_moment_of_a_move(bench, page, moment):
    table = Table(bench, page, "kalah", "Anna", pace="Slow")
    first, held = table.until(page.locator(".option")), []
    before = page.locator(".felt").inner_text()
    if moment == "sent":
        page.route("**/play", lambda route: held.append(route), times=1)
    first.click()
    if moment != "sent":
        expect(table.story).to_contain_text("Anna chooses")
    if moment == "the bot's is sent":
        # The server makes the move, and the page does not hear of it.
        page.route("**/play", lambda route: held.append(route.fetch()), times=1)
        while not held:
            page.clock.run_for(100)
    if moment == "the bot's is shown":
        table.until(table.story.get_by_text("Bot 2 chooses"))
    table.button("Undo").click()
    if moment == "sent":
        held[0].continue_()
    table.until(page.locator(".option:enabled"))
    page.clock.run_for(60_000)
    expect(table.story).not_to_contain_text("chooses")
    assert page.locator(".felt").inner_text() == before


@pytest.mark.ci
def test_leaving_or_a_new_game_in_mid_move_loses_nothing_and_leaves_nothing_running(bench, page):
    table = Table(bench, page, "kalah", "Anna", "Ben", pace="Slow")
    table.choose()
    expect(table.story).to_contain_text("Anna chooses")
    for screen in ("Read", "Play"):
        page.get_by_role("navigation").get_by_role("link", name=screen).click()
    table.until(table.prompt.get_by_text("Ben:"))
    table.choose()
    expect(table.story).to_contain_text("Ben chooses")
    table.press("New game")
    table.press("Start the game")
    table.until(table.prompt.get_by_text("Anna:"))
    page.clock.run_for(60_000)
    expect(table.story).not_to_contain_text("chooses")
