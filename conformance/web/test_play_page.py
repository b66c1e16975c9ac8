"""Play in a real browser."""

import json
import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = "<img src=x onerror=window.hacked=1><b id=bold>"
CARDS = """
game "Steps"
players 2
cards steps:
  | name    | stride |
  | Apricot | 3      |
  | Bramble | 3      |
  | Currant | 3      |
  | Damson  | 3      |
pile deck of steps face down
pile played face up
track road 0 to 6
each player has:
  pawn on road
  pile hand seen by owner
rule deal "Deal two cards each.":
  when setup:
    shuffle deck
    for p in players:
      draw from deck onto p.hand
      draw from deck onto p.hand
rule walk "Play a card, and walk.":
  when player takes a turn:
    player chooses card from player.hand as play:
      put card onto played
      move player.pawn by card.stride
rule win "Reach the end to win.":
  when player ends a turn if player.pawn is 6:
    player wins
"""
FRUIT = re.compile("Apricot|Bramble|Currant|Damson")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def begin(bench, page, game, *people, pace="Instant"):
    page.add_init_script(f"localStorage['rulekit pace'] = '{pace}'")
    page.goto(f"{bench.address}#/{game}/play")
    for seat, name in enumerate(people, 1):
        page.get_by_label(f"Seat {seat}", exact=True).select_option("Person")
        page.get_by_label(f"Name in seat {seat}").fill(name)
    button(page, "Start the game").click()


def hand(page):
    expect(page.locator("img.offered")).not_to_have_count(0)
    return {card.get_attribute("alt").split(".")[0] for card in page.locator("img.offered").all()}


def test_two_people_share_the_screen_and_their_game_outlives_the_server(bench, page):
    bench.write("steps.rules", CARDS)
    bench.write("steps.replay.json", "mine")
    replies = []
    page.on("response", lambda reply: replies.append(reply))

    def named_so_far():
        # The other screens' requests are about the rules, which name every card.
        ours = [r for r in replies if r.url.endswith(("/play", "/play_setup"))]
        texts = [reply.text() for reply in ours]
        assert len(texts) >= 3
        assert not re.search('"(seed|answers|saved)"', "".join(texts))
        return set(FRUIT.findall("".join(texts) + page.content()))

    begin(bench, page, "steps.rules", "Anna", "Ben", pace="Fast")
    expect(page.locator(".curtain")).to_be_focused()
    assert named_so_far() == set()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    annas = hand(page)
    assert named_so_far() == annas and len(annas) == 2

    pawn = page.locator("[data-pawn='0']")
    pawn.evaluate("""pawn => new MutationObserver(() => (window.passed ??= new Set()).add(pawn.dataset.space))
                     .observe(pawn, {attributeFilter: ["data-space"]})""")
    page.get_by_alt_text(min(annas)).click()
    expect(button(page, "I am Ben")).to_be_visible()
    assert page.evaluate("[...window.passed].join('')").lstrip("0") == "123"
    assert named_so_far() == annas and max(annas) not in page.content()
    button(page, "Rule walk").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("Play a card, and walk.")
    page.keyboard.press("Escape")

    button(page, "Undo").click()
    button(page, "I am Anna").click()
    assert hand(page) == annas
    expect(pawn).to_have_attribute("data-space", "0")
    button(page, max(annas)).click()
    button(page, "I am Ben").click()
    bens = hand(page)

    bench.stop()
    button(page, min(bens)).click()
    expect(page.locator(".prompt")).to_contain_text("Start rulekit workbench again")
    bench.start(bench.server.port)
    page.goto(f"{bench.address}#/steps.rules/play")
    button(page, "I am Ben").click()
    assert hand(page) == bens
    page.keyboard.press("Enter")
    button(page, "I am Anna").click()
    button(page, min(annas)).click()
    expect(page.locator(".prompt")).to_contain_text("Anna wins, after 3 turns.")

    button(page, "Save replay").click()
    name = page.locator("#toast code").inner_text()
    assert bench.read("steps.replay.json") == "mine"
    assert json.loads(bench.read(name))["game"] == ["./steps.rules"]
    for secret in (name, ".steps.rules.playing.replay.json"):
        assert "seed" in bench.read(secret)
        assert (
            list(bench.post("read", name=secret))
            == list(bench.post("save", name=secret, text=""))
            == ["error"]
        )


def test_a_race_has_a_key_and_a_touch_area_for_each_person(bench, page):
    begin(bench, page, "marienkaefer", "Anna", "Ben")
    story, pads = page.get_by_label("Story"), page.locator(".pads")
    button(page, "Take my turn").click()
    expect(pads).to_be_visible()
    page.keyboard.press("l")
    page.keyboard.press("a")
    expect(story).to_contain_text("Ben slaps")
    expect(story).not_to_contain_text("Anna slaps")
    button(page, "Take my turn").click()
    expect(pads).to_be_visible()
    page.reload()
    button(page, "Ready").click()
    pads.get_by_role("group", name="Anna").get_by_role("button").dispatch_event("pointerdown")
    expect(story).to_contain_text("Anna slaps")


def test_spaces_and_pawns_are_clicked_text_stays_text_and_an_endless_rule_is_told(bench, page):
    bench.write(
        "odd.rules",
        f"""
        game "{MARKUP}"
        players 2
        track road 1 to 4 in rows of 2
        each player has:
          2 pawns on road
        event {{player}} spins
        rule hop "{MARKUP}":
          when player takes a turn:
            player chooses pawn from player.pawns as mover:
              player chooses space from road as goal:
                place pawn on space
                if space is 4:
                  announce player spins
        rule spin "Spin for ever.":
          when player spins:
            announce player spins
        """,
    )
    begin(bench, page, "odd.rules", "<b id=bold>")
    prompt = page.locator(".prompt")
    page.locator("[data-pawn='1'].offered").click()
    expect(prompt).to_contain_text("<b id=bold>: Choose the goal." + MARKUP)
    page.locator("button[data-thing='space 4']").click()
    expect(prompt).to_contain_text("The rules went wrong in turn 1")
    expect(page.locator("[data-pawn='1']")).to_have_attribute("data-space", "4")
    button(page, "Undo").click()
    expect(prompt).to_contain_text("Choose the goal.")
    assert page.locator("#bold").count() == 0 and page.evaluate("window.hacked") is None
