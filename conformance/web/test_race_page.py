"""Races on pictures, and replays, in a browser."""

import pytest

from conformance.web.pages import button

expect = pytest.importorskip("playwright.sync_api").expect

PHONE, TABLET = {"width": 390, "height": 720}, {"width": 1024, "height": 768}
# The width at which each picture is drawn, or 0 if it is not wholly in view.
WIDTHS = """all => all.map(found => {
  const box = found.getBoundingClientRect(), frame = found.closest(".actions").getBoundingClientRect();
  const isInView = box.top >= frame.top && box.bottom <= Math.min(frame.bottom, innerHeight);
  return isInView && box.right <= innerWidth ? Math.min(box.width, box.height * 120 / 168) : 0;
})"""


def begin(bench, page, game, people):
    page.set_viewport_size(PHONE)
    page.add_init_script("localStorage['rulekit pace'] = 'Instant'")
    bench.post("play", game=game, act="new", seats=[{"name": f"Child {n}"} for n in range(people)])
    page.goto(f"{bench.address}#/{game}/play")
    button(page, "Take my turn").click()


@pytest.mark.ci
@pytest.mark.parametrize(("game", "pictures"), [("marienkaefer", 7), ("marienkaefer-second", 36)])
def test_six_children_race_on_pictures_and_are_told_why(bench, page, game, pictures):
    begin(bench, page, game, 6)
    expect(page.locator(".pads img")).to_have_count(pictures)
    for size in (TABLET, PHONE):
        page.set_viewport_size(size)
        assert min(page.locator(".pads img").evaluate_all(WIDTHS)) >= 44
    assert page.locator(".pads .card-name").count() == 0
    page.get_by_role("group", name="Child 4").get_by_role("button").last.click()
    expect(page.locator(".call")).to_be_in_viewport()
    call = "Right" if page.locator(".call.right").count() else "Wrong"
    expect(page.get_by_label("Story")).to_contain_text(f"{call}, Child 4: ")


@pytest.mark.ci
def test_a_replay_is_opened_and_stepped_through(bench, page):
    begin(bench, page, "marienkaefer-young", 2)
    expect(page.get_by_label("Story")).to_contain_text("draws")
    button(page, "Save replay").click()
    expect(page.locator("#toast")).to_contain_text("Saved as")
    page.goto(bench.address + "#/")
    button(page, name := "marienkaefer-young.replay.json").click()
    button(page, "Show it all the same").click()
    for press, step in [("Step on", 2), ("Step on", 3), ("Step back", 2)]:
        button(page, press).click()
        expect(page.locator(".steps h4")).to_contain_text(f"step {step} of")
    button(page, "Close").click()
    cut = {"name": "cut.json", "mimeType": "application/json", "buffer": bench.read(name)[:99].encode()}
    page.locator("input[type=file]").set_input_files(cut)
    expect(page.locator(".replay")).to_contain_text("not a whole replay")
