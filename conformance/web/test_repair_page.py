"""The Check screen names the cause of a broken law, and one click mends it."""

import pytest

from conformance.web.pages import MINE, add, button, go, saved


@pytest.mark.ci
def test_one_click_applies_a_repair(mine, bench):
    page = mine
    add(page, "set stride = 5  # Quick.\n")
    go(page, "Check")
    page.get_by_role("heading", name="1 law broken").wait_for()
    page.get_by_text('The setting "stride" is 5, and no longer 2.').first.wait_for()
    page.get_by_text('With the setting "stride" at 4, and not 5, this law held in').wait_for()
    assert button(page, "Take the change out").is_visible()
    button(page, "Apply this repair").click()
    page.locator("[data-law=even] .tag.good").wait_for()
    assert page.locator(".failure").count() == 0
    assert saved(page, bench) == MINE + "set stride = 4  # Quick.\n"
