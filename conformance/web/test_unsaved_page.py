"""In a real browser: no change is lost, and the page says "Saved" and "Passed" only where that is so."""

import asyncio
import re
from threading import Event

import pytest

from conformance.web.pages import MINE, RACE, add, button, go, saved, text_box

expect = pytest.importorskip("playwright.sync_api").expect


def to_shelf(page):
    page.get_by_label("All games").click()


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("then", ["key", "click", "reload", "shelf", "back", "no server"])
def test_a_value_that_is_being_typed_is_not_lost(mine, bench, then):
    if then == "back":
        go(mine, "Read")
        go(mine, "Edit")
    mine.get_by_label("Stride").fill("4")
    expect(button(mine, "Save")).to_be_visible()
    if then == "reload":
        mine.reload()
    if then == "shelf":
        to_shelf(mine)
        expect(mine.locator(".box", has_text="mine.rules")).to_contain_text("Unsaved changes")
        mine.get_by_label("Edit Mine").click()
    if then == "back":
        mine.go_back()
        expect(mine.frame_locator("iframe").locator("#rule-walk")).to_contain_text("Walk 4 spaces.")
    if then == "no server":
        bench.stop()
        button(mine, "Save").click()
        expect(mine.get_by_role("dialog")).to_contain_text("Not saved")
        bench.start(bench.server.port)
        mine.goto(bench.address + "#/mine.rules/edit")
    if then == "key":
        mine.keyboard.press("ControlOrMeta+s")
    else:
        button(mine, "Save").click()
    expect(button(mine, "Saved")).to_be_visible()
    assert bench.read("mine.rules") == MINE + "\nset stride = 4\n"


@pytest.mark.ci
def test_save_takes_in_a_dialog_and_says_so_if_a_value_is_refused(mine, bench):
    mine.get_by_label("Stride").fill("")
    mine.keyboard.press("ControlOrMeta+s")
    expect(mine.get_by_role("dialog")).to_contain_text("Not saved")
    button(mine, "Close").click()
    expect(mine.get_by_label("Stride")).to_have_value("2")
    button(mine, "Cards").click()
    mine.locator(".face").dblclick()
    mine.get_by_label("Copies").fill("0")
    mine.keyboard.press("ControlOrMeta+s")
    expect(mine.locator("#toast")).to_contain_text("Saved mine.rules")
    assert bench.read("mine.rules") == MINE + "\nremove from boosts if extra is 1\n"


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("typed", ["# More.", ""])
def test_the_draft_of_a_deleted_file_is_on_the_shelf(mine, bench, typed):
    expect(button(mine, "Saved")).to_be_visible()
    (bench.folder / "mine.rules").unlink()
    expect(button(mine, "Save")).to_be_visible()
    add(mine, typed)
    to_shelf(mine)
    expect(mine.locator(".box", has_text="mine.rules")).to_contain_text("no longer on disk")
    mine.get_by_label("Edit mine.rules").click()
    button(mine, "Save").click()
    button(mine, "Save it again").click()
    expect(button(mine, "Saved")).to_be_visible()
    assert bench.read("mine.rules") == MINE + typed


@pytest.mark.ci
def test_a_draft_outlives_a_failed_write_another_tabs_discard_and_a_full_browser(mine, bench):
    add(mine, "# Mine.")
    other = mine.context.new_page()
    other.goto(mine.url)
    button(other, "Discard changes").click()
    button(other, "Discard").click()
    other.wait_for_function("Object.values(localStorage).some(draft => draft.includes('# Mine.'))")
    other.close()

    mine.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('Full') } }")
    add(mine, " More.")
    to_shelf(mine)
    mine.get_by_label("Edit Mine").click()
    mine.route("**/save", lambda route: route.fulfill(json={"error": "The disk is full."}), times=1)
    button(mine, "Save").click()
    button(mine, "Close").click()
    assert saved(mine, bench) == MINE + "# Mine. More."


def test_a_house_rule_asks_about_its_games_unsaved_changes(mine, bench):
    mine.goto(bench.address + "#/race.rules/edit")
    expect(text_box(mine)).to_contain_text("A short race")
    mine.get_by_label("Stride").fill("6")
    mine.goto(bench.address + "#/mine.rules/edit")
    expect(mine.locator("#notices")).to_contain_text("race.rules has unsaved changes")
    to_shelf(mine)
    mine.get_by_label("Make a house rule for A short race").click()
    button(mine, "Save them and make it").dblclick()
    expect(mine.get_by_label("Stride")).to_have_value("6")
    assert [path.name for path in bench.folder.glob("my-*")] == ["my-house-rule.rules"]


def test_a_cell_that_overrides_a_sheet_is_named(bench, page):
    (bench.folder / "boards").mkdir()
    bench.write("boards/road.csv", "space,name,gift\n1,,2\n6,GOAL,\n")
    rules = re.sub(r"track road 0 to 6:\n.*\n.*\n", 'track road 0 to 6 from "boards/road.csv"\n', RACE)
    bench.write("race.rules", rules.replace("space.back", "space.gift > 9"))
    page.goto(bench.address + "#/race.rules/edit")
    button(page, "Board").click()
    page.get_by_role("button", name="Space 1:").click()
    page.get_by_role("spinbutton", name="Gift").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator(".problems")).to_contain_text("for space 1, gift is 3, and the sheet has 2.")
    bench.write("boards/road.csv", "space,name,gift\n1,,77\n6,GOAL,\n")
    expect(page.locator(".problems")).to_contain_text(re.compile(r"overrides \S*road.csv.*the sheet has 77"))


def test_check_shows_no_result_of_an_older_text_and_no_green_over_an_unmet_law(mine, bench):
    go(mine, "Check")
    expect(mine.locator(".headline.warn")).to_contain_text("Passed, with 1 warning")
    expect(mine.locator("[data-law=game_ends] .tag")).to_have_text("Proved")
    for title in ("Turns in a game", "Games won or shared"):
        expect(mine.locator(".chart", has_text=title)).to_contain_text(re.compile(r"\d%? ± \d"))
    is_open, ask = Event(), bench.server.workers.ask

    async def held_back(request):
        if request.fields["ask"] == "conform":
            await asyncio.to_thread(is_open.wait, 120)
        return await ask(request)

    bench.server.workers.ask = held_back
    with mine.expect_request(lambda sent: sent.url.endswith("/conform")):
        bench.write("race.rules", RACE + 'law back "Somebody slips back.":\n  sometimes seat(1).pawn is 1\n')
    expect(mine.locator(".check")).not_to_contain_text(re.compile("Held|Proved|Passed"))
    expect(mine.locator("#bar .dot.busy")).to_be_visible()
    is_open.set()
    expect(mine.locator(".headline.warn")).to_contain_text("1 law not met")
    expect(mine.locator(".headline")).to_contain_text("Somebody slips back.")
    expect(mine.locator("#bar .dot.warn")).to_be_visible()
