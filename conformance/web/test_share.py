"""The local workbench shares by way of a published site, and opens a link itself."""

import pytest
from playwright.sync_api import expect

from conformance.web.pages import MINE, button

pytestmark = pytest.mark.ci


def test_a_link_leads_to_the_given_site_never_holds_the_token_and_opens_here(bench, mine):
    page, token = mine, bench.address.split("/")[3]
    link, site = (
        page.get_by_label("The link", exact=True),
        page.get_by_label("The address of a published site"),
    )
    button(page, "Share").click()
    expect(page.get_by_text("rulekit publish --out site")).to_be_visible()
    for bad, words in [
        (bench.address, "only on this computer"),
        ("javascript:alert(1)", "begins with"),
        (f"https://games.example/{token}/", "only on this computer"),
        ("not an address", "begins with"),
        ("localhost:8000", "only on this computer"),
    ]:
        site.fill(bad)
        button(page, "Remember it").click()
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text(words)
    button(page, "Go on without").click()
    assert link.input_value().startswith("#link-1-")
    button(page, "Give a site").click()
    site.fill("games.example/ours/index.html#/pig/read")
    button(page, "Remember it").click()
    page.get_by_alt_text("The link as a QR code").wait_for()
    page.reload()
    button(page, "Share").click()
    address = link.input_value()
    assert address.startswith("https://games.example/ours/#link-1-") and token not in address

    bench.write("mine.rules", MINE + "# Later.\n")
    page.goto(bench.address + "#/")
    button(page, "Open a link").click()
    page.get_by_label("Paste the link").fill(f"Try this: {address}.")
    button(page, "Open it").click()
    button(page, "Replace mine").click()
    page.wait_for_url("**/mine.rules/read")
    assert (bench.read("mine.rules"), bench.read(".mine.rules.1.deleted")) == (MINE, MINE + "# Later.\n")
