"""The site in a real browser, opened from a folder."""

import json
import re
from contextlib import chdir
from pathlib import Path
from shutil import which
from xml.etree import ElementTree

import pytest

from rulekit.hosts.cli.docs import _Builder
from rulekit.hosts.cli.main import main
from rulekit.hosts.server.preview import serving

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")

MARKUP = (
    "</title><img src=x onerror=alert(1)><svg onload=alert(2)></text> [trap](javascript:alert(3)) *b* &amp;"
)
TRAPS = f'''game "{MARKUP}"
about "{MARKUP}"
players 2
credit designer "{MARKUP}"
flaw odd "{MARKUP}"
reconstructed board "{MARKUP}"
setting far = 1 "{MARKUP}"
tokens coins = 3
cards pack:
  | name     | saying: text |
  | {MARKUP} | {MARKUP}     |
track lane 0 to 3:
  | space | name | label    |
  | 1     | <i>  | {MARKUP} |
each player has:
  pawn on lane
looks:
  | of    | label    | symbol   |
  | coins | {MARKUP} | {MARKUP} |
  | pawn  | {MARKUP} | {MARKUP} |
  | pack  | {MARKUP} | {MARKUP} |
section "zebra {MARKUP}"
ruling go "zebra {MARKUP}
  ```
  <img src=x>
  ```":
  question "{MARKUP}"
  when player takes a turn:
    # {MARKUP}
    move player.pawn by far
    player wins
law fine "{MARKUP}":
  always yes
example "{MARKUP}" for go:
  when player takes a turn
  expect player.pawn is far
'''
SMORREBROD = """
game "Smørrebrød"
players 1
section "Before you eat"
rule lay "Lay the table (crème first).":
  when setup:
    nothing
section "Eating"
rule eat "Eat, and win.":
  when player takes a turn:
    player wins
"""
MANUAL = """# Smorrebrod, smoerrebroed and Smørrebrød
## Eat, eat, eat
| one | two |
|---|---|
| bread | butter |
```console
$ rulekit check "a # b.rules"
No mistakes.
  # not a comment
$ rulekit list
ladybug
```
```sh
rulekit play pig    # you against a bot
```
"""
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        found = next(filter(None, map(which, ["chromium", "chromium-browser", "google-chrome"])), None)
        if not found and not Path(driver.chromium.executable_path).exists():
            pytest.skip("there is no Chromium on PATH, and `playwright install chromium` has not been run")
        yield driver.chromium.launch(executable_path=found)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rulebooks")
    (folder / "traps.rules").write_text(TRAPS, encoding="utf-8")
    (folder / "more.rules").write_text(f'variant "{MARKUP}" of traps\nset far = 2\nwaive law fine "{MARKUP}"')
    games = ["ladybug", "marienkaefer-young", folder / "traps.rules", folder / "more.rules"]
    assert main(["docs", *map(str, games), "--out", str(folder / "site")]) == 0
    return folder / "site"


@pytest.fixture(scope="module")
def site_with_manual(site):
    folder = site / "other"
    (folder / "docs").mkdir(parents=True)
    for name, text in {
        "docs/index.md": MANUAL,
        "a.rules": 'variant "Smørrebrød: eat smørrebrød twice" of b',
        "b.rules": SMORREBROD,
    }.items():
        (folder / name).write_text(text, encoding="utf-8")
    with chdir(folder):
        _Builder(["a.rules", "b.rules"], (), Path("site"), Path("docs")).build()
    return folder / "site"


@pytest.fixture
def page(browser, site):
    """Fails the test on any console error, dialog, or request for something outside the site."""
    page, trouble = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith((site.as_uri(), "data:")) or trouble.append(r.url))
    page.route(re.compile("^https?:"), lambda route: route.abort())
    yield page
    page.close()
    assert trouble == []


def visit(page, site, path):
    page.goto((site / path).as_uri())
    page.evaluate("document.querySelectorAll('article details').forEach(fold => fold.open = true)")


def search(page, word):
    page.get_by_role("textbox", name="Search").press_sequentially(word)
    results = page.locator(".md-search-result__link", has_text=word)
    results.first.wait_for()
    return results


def sheets_printed(page, paper):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))


def test_the_search_works_from_a_folder_and_its_links_lead_to_the_rules(page, site):
    visit(page, site, "index.html")
    search(page, "silhouettes").first.click()
    page.wait_for_url(re.compile("games/marienkaefer-young.html"))
    page.get_by_role("link", name="The Ladybug Game").click()
    assert page.locator("h1").inner_text() == "The Ladybug Game"


def test_markup_in_a_rule_file_comes_out_as_text(page, site):
    for path in ("index.html", "print/more.html", "games/more.html", "games/traps.html"):
        visit(page, site, path)
        assert MARKUP in page.locator("body").inner_text()
        assert page.locator("img[src=x], [onload], [onerror], a[href^=javascript], article em").count() == 0
    assert page.locator("h1").inner_text() == MARKUP
    assert page.title().startswith(MARKUP)
    assert "<img src=x" in search(page, "zebra").first.inner_text()
    assert page.locator("img[src=x]").count() == 0
    drawn = {
        part.tag.partition("}")[2]
        for file in site.glob("pictures/*")
        for part in ElementTree.parse(file).iter()
    }
    assert drawn == {"svg", "g", "path", "rect", "circle", "text"}


@pytest.mark.parametrize("name", ["ladybug", "marienkaefer-young", "more"])
def test_nothing_sticks_out_on_a_phone(page, site, name):
    page.set_viewport_size(PHONE)
    visit(page, site, f"games/{name}.html")
    rights = "[...document.querySelectorAll('article :is(p, img, li, td, h1, h2, dd)')]"
    assert page.evaluate(f"Math.max(...{rights}.map(e => e.getBoundingClientRect().right))") <= PHONE["width"]


def test_the_site_follows_the_readers_choice_of_dark_colours(page, site):
    page.emulate_media(color_scheme="dark")
    visit(page, site, "index.html")
    playwright.expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_what_is_different_prints_on_one_sheet(page, site, paper):
    page.goto((site / "games/marienkaefer-young.html").as_uri())
    page.evaluate("window.print = () => {}")
    assert sheets_printed(page, paper) > 1
    page.get_by_role("button", name="Print what is different").click()
    assert sheets_printed(page, paper) == 1


def test_only_the_examples_that_are_open_are_printed(page, site):
    page.goto((site / "games/ladybug.html").as_uri())
    page.get_by_text("Example: One aphid short").click()
    page.emulate_media(media="print")
    assert page.get_by_text("Example: One aphid short").is_visible()
    assert page.get_by_text("Example: Into the loop").is_hidden()
    assert page.locator(".rk-logic:visible").count() == 0


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_each_print_and_play_sheet_takes_one_page(page, site, paper):
    visit(page, site, "print/ladybug.html")
    assert sheets_printed(page, paper) == page.locator("section").count() == 7


def test_the_search_puts_a_game_first_however_it_is_spelt(page, site_with_manual):
    visit(page, site_with_manual, "index.html")
    box, links = page.get_by_role("textbox", name="Search"), page.locator(".md-search-result__link")
    for words, place, first in [
        *((words, 0, r"b\.html") for words in ("Smørrebrød", "smorrebrod", "Smoerrebroed", "eat", "creme")),
        ("setup", 1, r"b\.html.*#before-you-eat"),
        ("smorrebrod twice", 0, r"a\.html"),
    ]:
        box.fill("")
        box.press("Backspace")
        playwright.expect(links).to_have_count(0)
        box.fill(words)
        box.press("End")
        playwright.expect(links.nth(place)).to_have_attribute("href", re.compile(f"games/{first}"))


def test_excerpts_keep_cells_and_captions_apart(site, site_with_manual):
    def excerpts(top):
        return " ".join(
            entry["text"] for entry in json.loads((top / "search/search_index.json").read_bytes())["docs"]
        )

    assert "bread · butter" in excerpts(site_with_manual)
    for text in ("61 aphids · 8 passes", "Who is Player 1? Player 1 is", "ask for · 10 · <code>toll"):
        assert text in excerpts(site)
    assert "\u2063" not in (site / "games/ladybug.html").read_text(encoding="utf-8")


def test_copy_gives_the_commands_alone(page, site_with_manual):
    visit(page, site_with_manual, "index.html")
    page.evaluate("copied = []; addEventListener('copy', event => copied.push(event.target.value))")
    for button in page.get_by_title("Copy to clipboard").all():
        button.click()
    assert page.evaluate("copied") == ['rulekit check "a # b.rules"\nrulekit list', "rulekit play pig"]


def test_a_page_that_was_missing_comes_back_by_itself(browser, folder, monkeypatch):
    monkeypatch.setattr("rulekit.hosts.server.preview.USUAL_PORT", 0)
    with serving(folder) as preview, browser.new_page() as page:
        assert page.goto(preview.address + "toss.html").status == 404
        (folder / "toss.html").write_text("<body><h1>Toss</h1></body>")
        preview.announce("")
        playwright.expect(page.locator("h1")).to_have_text("Toss", timeout=30_000)


# The words that leave the smallest shape behind them, or that run into other words.
MISFITS = """([pictures, font]) => pictures.flatMap(picture => {
  document.body.innerHTML = picture;
  const svg = document.querySelector("svg");
  svg.style.cssText = `font-family: ${font}; width: ${svg.viewBox.baseVal.width * 4}px`;
  // Where cards are fanned, the next one is meant to lie over a card's words.
  for (const card of svg.querySelectorAll(".covered")) card.remove();
  const boxOf = part => part.getBoundingClientRect();
  const inkOf = text => {
    const { left, right } = boxOf(text), { d, f } = text.getScreenCTM();
    const base = text.getAttribute("y") * d + f, size = text.getAttribute("font-size") * d;
    return { left, right, top: base - 0.75 * size, bottom: base + 0.15 * size, text: text.textContent };
  };
  const inks = [...svg.querySelectorAll("text")].map(inkOf);
  const shapes = [...svg.querySelectorAll("rect, circle")].map(boxOf).sort((a, b) => a.width - b.width);
  const within = (a, b, gap) =>
    Math.min(a.left - b.left, b.right - a.right, a.top - b.top, b.bottom - a.bottom) >= gap;
  const meet = (a, b) =>
    a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return inks.filter(ink => {
    const x = (ink.left + ink.right) / 2, y = (ink.top + ink.bottom) / 2;
    const shape = shapes.find(shape => within({ left: x, right: x, top: y, bottom: y }, shape, 0));
    return !within(ink, shape, 4) || inks.some(other => meet(ink, other));
  }).map(ink => ink.text);
})"""


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("font", ["DejaVu Sans, Verdana", "serif", "monospace"])
def test_labels_fit_in_any_font(page, site, font):
    pictures = [file.read_text(encoding="utf-8") for file in site.glob("pictures/*")]
    assert page.evaluate(MISFITS, [pictures, font]) == []


def test_a_printed_pawn_fits_on_a_printed_space(page, site):
    page.emulate_media(media="print")
    visit(page, site, "print/ladybug.html")
    board = page.locator(".board > div > img").first
    space = 84 * board.bounding_box()["width"] / int(board.get_attribute("width"))
    widths = [pawn.bounding_box()["width"] for pawn in page.locator(".pawn").all()]
    assert len(widths) == 4
    assert all(0.7 * space < width < space for width in widths)
    assert "Stop at the Mantis" in page.locator(".rk-legend").inner_text()
