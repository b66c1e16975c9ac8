"""Start, Edit, Check and Read in a real browser, and what keeps the user's text safe."""

import re

import pytest

from conformance.web.pages import MINE, RACE, add, button, go, saved, text_box
from rulekit.hosts.server.server import PAGE

expect = pytest.importorskip("playwright.sync_api").expect
needs_bundle = pytest.mark.skipif(not (PAGE / "vendor").exists(), reason="CodeMirror is not bundled")

MARKUP = "<img src=x onerror=window.top.hacked=1></script><b id=bold>"


def test_a_first_house_rule_needs_only_the_keyboard_and_no_typing_of_rules(bench, page):
    bench.write("race.rules", RACE)
    bench.write("wrong.rules", "game")
    page.goto(bench.address)
    expect(page.locator(".box", has_text="wrong.rules")).to_contain_text("1 mistake")
    expect(page.locator(".box", has_text="The Ladybug Game").locator(".cover img")).to_be_visible()
    page.get_by_label("Make a house rule for A short race").press("Enter")
    page.keyboard.type("Long legs\n")
    page.get_by_label("Stride").fill("4")
    page.keyboard.press("Enter")
    expect(button(page, "Back to 2")).to_be_visible()
    expect(page.get_by_label("Stride")).to_be_focused()
    button(page, "Board").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    page.get_by_role("switch", name="Back").press("Space")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Space 1: Back")).to_be_focused()
    button(page, "Cards").press("Enter")
    page.locator(".face").press("Enter")
    page.get_by_label("Copies").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator(".face")).to_have_text("Bring back")
    button(page, "Rules").press("Enter")
    page.get_by_role("switch", name="Slip").press("Space")
    expect(page.locator("#toast")).to_contain_text("drop rule slip")
    page.keyboard.press("ControlOrMeta+s")
    expect(button(page, "Saved")).to_be_visible()
    assert bench.read("long-legs.rules").split("\n\n")[2:] == [
        "set stride = 4",
        "change road:\n  | space | back |\n  | 1     | yes  |",
        "remove from boosts if extra is 1",
        "drop rule slip\n",
    ]


def test_a_shipped_game_stays_as_it_is_and_its_house_rules_can_be_added(bench, page):
    page.goto(bench.address + "#/ladybug/edit")
    expect(text_box(page)).not_to_be_editable()
    page.get_by_role("main").get_by_role("button", name="Make a house rule").click()
    button(page, "Make it").click()
    button(page, "House rules").click()
    page.get_by_role("switch", name=re.compile("^Bounce off HOME")).click()
    assert "of ladybug, ladybug-bounce\n" in saved(page, bench, "my-house-rule.rules")


@needs_bundle
def test_the_editor_colours_underlines_fixes_completes_explains_and_tidies(mine, bench):
    add(mine, "# 🎲\nset strid = 2\n")
    expect(mine.locator(".code-keyword", has_text="set")).to_be_visible()
    expect(mine.locator(".cm-lintRange-error")).to_have_text("strid")
    button(mine, "Fix it").click()
    expect(mine.locator(".cm-lintRange-error")).to_have_count(0)
    mine.locator(".cm-line", has_text="set stride").hover(position={"x": 60, "y": 10})
    expect(mine.locator(".hover")).to_contain_text("Spaces in a move.")
    add(mine, "drop rule sl")
    mine.keyboard.press("Control+Space")
    mine.get_by_role("option", name="slip").click()
    add(mine, "\nchange road:\n  |space|back|\n  |1|yes|\n")
    button(mine, "Tidy tables").click()
    expect(text_box(mine)).to_contain_text("| 1     | yes  |")
    assert saved(mine, bench).startswith(MINE + "# 🎲\nset stride = 2\ndrop rule slip\n")


def test_without_the_bundle_a_text_box_does_the_job(bench, page):
    bench.server._files.pop("vendor/codemirror.js", None)
    bench.write("mine.rules", 'variant "Mine" of pig\nset gaol = 20\n')
    page.goto(bench.address + "#/mine.rules/edit")
    button(page, "Fix it").click()
    expect(page.locator("textarea")).to_have_value(re.compile("set goal = 20"))
    add(page, "# Typed.")
    assert saved(page, bench).endswith("set goal = 20\n# Typed.")


def test_a_failure_is_stepped_through_and_a_change_is_accepted(mine, bench):
    expect(mine.locator(".verdict")).to_contain_text("Passed")
    add(mine, "set stride = 3\n")
    expect(mine.locator(".verdict")).to_contain_text("1 law broken")
    go(mine, "Check")
    expect(mine.locator("[data-law=even] .tag")).to_have_text("Broken")
    expect(mine.locator("[data-law=game_ends] .tag")).to_have_text("Proved")
    pawn = mine.locator("[data-pawn='0']")
    expect(pawn).to_have_attribute("data-space", "3")
    button(mine, "First step").click()
    expect(pawn).to_have_attribute("data-space", "0")
    mine.locator(".story").get_by_label("Rule walk").click()
    expect(mine.get_by_role("dialog")).to_contain_text("move player.pawn by stride")
    button(mine, "Close").click()
    lengths = mine.get_by_role("table", name="Turns in a game").get_by_role("row")
    expect(lengths).to_have_text([re.compile("Before5.0 ± 0.0"), re.compile("Now3.0 ± 0.0")])
    expect(mine.locator(".change .causes")).to_contain_text("Cause.")
    expect(mine.locator(".change .outcome")).to_have_text(
        [re.compile("Before.*to space 2"), re.compile("After.*to space 3")]
    )
    button(mine, "Accept this change").click()
    expect(mine.locator(".change summary")).to_contain_text("Accepted A first move")
    expect(mine.locator(".headline p")).to_have_text("Does not hold: Pawns stand on even spaces.")
    button(mine, "I mean it: waive this law").click()
    mine.keyboard.type("Odd is fine.\n")
    expect(mine.locator(".headline")).to_contain_text("Passed")
    assert saved(mine, bench).endswith('accept example "A first move"\n\nwaive law even "Odd is fine."\n')


def test_the_rulebook_follows_the_text_and_prints(mine):
    add(mine, "set stride = 6\n")
    go(mine, "Read")
    book = mine.frame_locator("iframe")
    expect(book.locator("#rule-walk")).to_contain_text("Walk 6 spaces.")
    assert book.locator(".rk-board img").evaluate("image => image.decode().then(() => image.naturalWidth)")
    book.locator("body").evaluate("body => { print = () => { top.printed = body.dataset.printing } }")
    book.get_by_role("button", name="Print what is different").click()
    assert mine.evaluate("printed") == "summary"
    book.get_by_role("link", name="Print and play").click()
    book.get_by_role("link", name="Back to the rules").click()
    expect(book.locator("#rule-walk")).to_be_visible()


def test_unsaved_text_survives_a_reload_and_a_stopped_server(mine, bench):
    add(mine, "# Not saved.")
    mine.reload()
    expect(button(mine, "Save")).to_be_visible()
    bench.stop()
    add(mine, " Nor this.")
    with mine.expect_download() as download:
        button(mine, "Download my text").click()
    assert (download.value.path().read_text(), bench.read("mine.rules")) == (
        MINE + "# Not saved. Nor this.",
        MINE,
    )
    bench.start(bench.server.port)
    again = mine.context.new_page()
    mine.close()
    again.goto(bench.address + "#/mine.rules/edit")
    assert saved(again, bench) == MINE + "# Not saved. Nor this."


def test_a_file_changed_on_disk_or_in_another_tab_is_not_overwritten_unasked(mine, bench):
    expect(button(mine, "Saved")).to_be_visible()
    bench.write("mine.rules", MINE + "set stride = 6\n")
    expect(mine.get_by_label("Stride")).to_have_value("6")
    other = mine.context.new_page()
    other.goto(mine.url)
    add(other, "# Theirs.")
    add(mine, "# Mine.")
    theirs = saved(other, bench)
    button(mine, "Save").click()
    expect(mine.get_by_role("dialog")).to_contain_text("# Theirs.")
    button(mine, "Keep both").click()
    expect(mine).to_have_url(re.compile("mine-2.rules"))
    assert (bench.read("mine.rules"), bench.read("mine-2.rules")) == (
        theirs,
        theirs.replace("Theirs", "Mine"),
    )


def test_a_rule_files_text_stays_text_on_every_screen_at_a_phones_width(bench, page):
    text = re.sub(r'"([^"]+)"', rf'"\1 {MARKUP}"', RACE).replace("stride = 2", "stride = 3")
    bench.write(
        "race.rules", f"{text}looks:\n  | of | label |\n  | pawn | {MARKUP} |\n  | GOAL | {MARKUP} |\n"
    )
    page.set_viewport_size({"width": 360, "height": 700})

    def look(shown):
        expect(shown.first).to_contain_text(MARKUP)
        for frame in page.frames:
            assert frame.evaluate("[top.hacked, document.querySelector('#bold, [onerror]')]") == [None, None]
            assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.goto(bench.address)
    look(page.locator(".box h3"))
    page.get_by_role("link", name="Edit").click()
    look(page.locator(".controls .row"))
    go(page, "Check")
    look(page.locator(".story"))
    go(page, "Read")
    look(page.frame_locator("iframe").locator("h1"))


def test_an_endless_rule_freezes_nothing_and_an_edit_cancels_it(mine, bench):
    expect(mine.locator(".verdict")).to_contain_text("Passed")
    spin = "    repeat 150000 times:\n      roll n with coin\n"
    endless = f'die coin: 1, 2\ndrop rule win\nrule spin "Spin.":\n  when player starts a turn:\n{spin}'
    with mine.expect_request(lambda sent: sent.url.endswith("/conform") and "spin" in sent.post_data):
        add(mine, endless)
    mine.wait_for_timeout(300)
    spinning = list(bench.server.workers.busy)
    text_box(mine).fill(MINE)
    expect(mine.locator(".verdict")).to_contain_text("Passed")
    assert any(not worker.process.is_alive() for worker in spinning)


def test_looks_at_the_folder_do_not_pile_up_while_the_server_is_slow(bench, page):
    page.clock.install()
    page.goto(bench.address)
    page.get_by_label("Make a house rule for Pig").wait_for()
    held = []
    page.route("**/folder", lambda route: held.append(route))
    while not held:
        page.clock.run_for(2000)
    page.clock.run_for(20000)
    page.evaluate("fetch('icon.svg').then(() => null)")
    assert len(held) == 1
    held[0].continue_()
