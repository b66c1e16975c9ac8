"""A link, from the Share button of one profile to the screens of a fresh one."""

import re

import pytest
from playwright.sync_api import expect

from conformance.static_site import ask
from conformance.web.pages import add, button, go

pytestmark = [pytest.mark.ci, pytest.mark.xdist_group("site")]

TITLE = "<img src=x onerror=alert(1)><b>Ours</b>"
RULES = f'variant "{TITLE}" of race\nset stride = 4\ncards spare from "spare.csv"\npile box of spare\n'


def test_a_shared_game_is_read_played_and_changed_in_a_fresh_profile(visiting):
    with visiting() as (host, page):
        page.goto(host.address)
        ask(page, "save", name="spare.csv", text="name\nace\n")
        ask(page, "save", name="ours.rules", text=RULES)
        page.goto(host.address + "#/ours.rules/read")
        button(page, "Share").click()
        site, _, end = page.get_by_label("The link", exact=True).input_value().partition("#")
        expect(page.get_by_text("It holds ours.rules, spare.csv.")).to_be_visible()
        button(page, "Put the code on the rules").click()
        page.emulate_media(media="print")
        expect(page.frame_locator("iframe").get_by_alt_text("The link as a QR code")).to_be_visible()
        assert site == host.address

    with visiting(viewport={"width": 390, "height": 780}) as (host, page):
        link, book = f"{host.address}#{end}", page.frame_locator("iframe")
        page.goto(link[:-20])
        expect(page.get_by_text("This link is cut off or damaged")).to_be_visible()
        page.goto(link)
        expect(page.get_by_role("heading", name=TITLE)).to_be_visible()
        assert ask(page, "folder")["files"] == []
        button(page, "Read").click()
        expect(book.get_by_role("heading", name=TITLE)).to_be_visible()
        expect(book.get_by_text("Walk 4 spaces.").first).to_be_attached()
        assert page.locator("[onerror]").count() == book.locator("[onerror]").count() == 0
        go(page, "Play")
        button(page, "Start the game").click()
        button(page, "Take my turn").click()
        expect(page.get_by_role("main")).to_contain_text(re.compile(r"moves? .*4"))
        go(page, "Edit")
        button(page, "Show text").click()
        add(page, "# Changed.\n")
        button(page, "Save").click()
        button(page, "Saved").wait_for()

        page.goto(link)
        expect(page.get_by_text("You have a different ours.rules.")).to_be_visible()
        button(page, "Keep both").click()
        page.wait_for_url("**/ours-2.rules/read")
        texts = [ask(page, "read", name=name)["text"] for name in ("ours.rules", "ours-2.rules")]
        assert texts == [RULES + "# Changed.\n", RULES]
        page.goto(link)
        page.wait_for_url("**/ours-2.rules/read")
        assert [path for path in (*host.refused, *dict(host.sent)) if "link-1" in path] == []
