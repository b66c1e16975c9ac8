"""The clicks that begin the tutorial, on the published site."""

import re

import pytest

from conformance.web.pages import button
from conformance.web.test_builder_page import press

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]


def test_the_beetle_is_built_shown_caught_and_mended(visiting):
    with visiting(viewport={"width": 390, "height": 720}, reduced_motion="reduce") as (host, page):
        page.goto(host.address)
        page.get_by_label("Make a house rule for The Ladybug Game", exact=True).click()
        button(page, "Make it").click()
        button(page, "New rule").click()
        press(page, "You land on a space | The space is … | Space 28")
        press(page, "Your ladybug jumps to … | Space 33 | Show me")
        assert page.locator("dialog.builder .story .end").inner_text() == "That was your rule."
        press(page, "Add this rule")
        page.locator(".verdict").filter(has_text="1 law broken").wait_for()
        page.locator('[data-key^="change rule"]').first.click()
        press(page, "space 28 | Space 16 | space 33 | Space 29 | Keep the change")
        page.locator(".verdict").filter(has_text=re.compile("Passed|to look at")).wait_for()
