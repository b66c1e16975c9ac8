"""In a real browser, on a phone: an owner's copy, clashes, undo, toasts and the shelf."""

import re

import pytest

from conformance.web.pages import MINE, RACE, add, button, saved, text_box

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def phone(page):
    """No games are played, as these tests wait for no verdict."""
    page.set_viewport_size({"width": 390, "height": 720})
    page.route(re.compile("/(conform|first_breach)$"), lambda route: route.abort())
    return page


def test_clicks_and_typing_are_undone_and_redone_by_keys_and_by_buttons(mine, bench):
    stride = mine.get_by_label("Stride")
    add(mine, "# Typed.\n")
    button(mine, "One more").click()
    expect(text_box(mine)).to_contain_text("set stride = 3")
    stride.fill("8")
    mine.keyboard.press("ControlOrMeta+z")
    expect(stride).to_have_value("3")
    mine.keyboard.press("ControlOrMeta+z")
    expect(stride).to_have_value("2")
    button(mine, "Undo").click()
    expect(button(mine, "Saved")).to_be_visible()
    expect(button(mine, "Undo")).to_be_disabled()
    text_box(mine).press("ControlOrMeta+Shift+z")
    expect(text_box(mine)).to_contain_text("# Typed.")
    button(mine, "Redo").click()
    expect(stride).to_have_value("3")
    stride.fill("-3")
    mine.keyboard.press("Enter")
    toast = mine.locator("#toast")
    expect(toast).to_contain_text("Stride cannot be less than 0.")
    expect(stride).to_have_value("3")
    main = mine.get_by_role("main").bounding_box()
    assert toast.bounding_box()["y"] >= main["y"] + main["height"] - 1
    button(mine, "Dismiss").click()
    expect(toast).to_be_hidden()
    assert saved(mine, bench) == MINE + "# Typed.\n\nset stride = 3\n"


@pytest.mark.ci
def test_an_owner_is_led_through_entering_their_copy(bench, phone):
    phone.goto(bench.address)
    button(phone, "Enter my copy of The Ladybug Game").click()
    phone.get_by_label("What is it called?").fill("Ours")
    button(phone, "Begin").click()
    phone.locator(".face").first.click()
    button(phone, "Take this card out").click()
    expect(phone.locator(".counts")).to_contain_text("34 cards, 4 fewer than the 38 in the printed rules")
    phone.locator(".gone .face").click()
    button(phone, "Bring it back").click()
    expect(phone.locator(".counts")).to_contain_text("38 cards, as printed")
    button(phone, "Add a card").click()
    phone.get_by_role("spinbutton", name="Aphids").fill("4")
    button(phone, "Add, then next").click()
    expect(phone.get_by_role("dialog")).to_have_text(re.compile("So far: 39"))
    button(phone, "Cancel").click()
    button(phone, "This is as in my box").click()

    button(phone, "Length of Garden").click()
    phone.get_by_label("Spaces").fill("48")
    button(phone, "Change it").click()
    phone.get_by_role("button", name="Space 47: HOME").wait_for()
    phone.get_by_role("button", name="Space 32:").click()
    button(phone, "Next space").click()
    phone.get_by_role("dialog", name="Space 33").get_by_label("Name").first.select_option("ANTS")
    button(phone, "Change it").click()
    expect(phone.locator(".guide")).to_contain_text("5 spaces, from 48. It leaves at 33 (ANTS)")
    button(phone, "Spreadsheet of The Ants' loop").click()
    with phone.expect_download() as download:
        button(phone, "CSV file").click()
    sheet = download.value.path().read_bytes() + b"53,,9,,,,\n"
    phone.locator("[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": sheet})
    expect(phone.locator(".guide")).to_contain_text("6 spaces, from 48")
    button(phone, "This is as in my box").click()

    expect(phone.locator(".counts .warn")).to_have_text([re.compile("39 cards"), re.compile("6 aphid cards")])
    assert phone.evaluate("document.documentElement.scrollWidth <= innerWidth")
    button(phone, "Save, and check that it plays").click()
    expect(phone).to_have_url(re.compile("ours.rules/check"))
    assert bench.read("ours.rules").count("drop reconstructed") == 2
    assert bench.post("mistakes", game="ours.rules")["loads"]


@pytest.mark.ci
def test_house_rules_that_clash_ask_and_write_nothing_until_the_answer(bench, phone):
    bench.write("mine.rules", 'variant "Mine" of ladybug, ladybug-young\n')
    phone.goto(bench.address + "#/mine.rules/edit")
    button(phone, "House rules").click()
    bounce = phone.locator('[data-key="house ladybug-bounce"]')
    bounce.click()
    button(phone, "Keep “For younger players”").click()
    expect(bounce).not_to_be_checked()
    expect(button(phone, "Saved")).to_be_visible()
    bounce.click()
    phone.get_by_role("button", name="Switch to").click()
    assert saved(phone, bench) == 'variant "Mine" of ladybug, ladybug-bounce\n'


@pytest.mark.ci
def test_the_shelf_renames_copies_and_deletes_with_a_way_back(bench, phone):
    bench.write("race.rules", RACE)
    bench.write("mine.rules", MINE)
    phone.goto(bench.address + "#/race.rules/edit")
    phone.get_by_label("Stride").fill("4")
    phone.get_by_label("All games").click()
    button(phone, "Rename A short race").click()
    phone.get_by_label("What is it called?").fill("Dash")
    button(phone, "Rename it").click()
    button(phone, "Copy Dash").wait_for()
    assert "stride = 4" in bench.read("dash.rules") and "of dash\n" in bench.read("mine.rules")
    button(phone, "Undo").click()
    button(phone, "Delete A short race").click()
    button(phone, "Delete it").click()
    expect(phone.get_by_role("dialog")).to_contain_text("mine.rules cannot be played without it")
    button(phone, "Cancel").click()
    button(phone, "Copy Mine").click()
    button(phone, "Copy it").click()
    button(phone, "Delete Copy of Mine").wait_for()
    button(phone, "Delete Mine").click()
    button(phone, "Delete it").click()
    phone.locator(".deleted summary").wait_for()
    phone.reload()
    phone.locator(".deleted summary").click()
    button(phone, "Bring back").click()
    button(phone, "Delete Mine").wait_for()
    assert bench.read("mine.rules") == MINE
