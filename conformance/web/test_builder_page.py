"""House rules as families say them, made on a phone by clicks alone."""

import re
from pathlib import Path

import pytest

from conformance.serving import Bench
from conformance.web.pages import button, saved
from rulekit import load
from rulekit.engine.examples import run_example
from rulekit.engine.machine import prepare

FAMILY_RULES = Path(__file__).parents[1] / "games" / "family_rules"
PHONE = {"width": 390, "height": 720}
# The buttons of the builder that are pressed after "New rule", between bars.
CLICKS = {
    1: "You land on another ladybug | Every time | You take … aphids from the other player | 2",
    2: "You land on another ladybug | Every time | The other ladybug goes back to START",
    3: "You play a card | The card shows Ahead … | 6 | Instead | You may: …"
    " | Your ladybug swaps places with … | The leader's ladybug",
    4: "You start a turn | You are last | You get … aphids | 1",
    5: "You land on a space | The space is … | MANTIS | Instead | Your ladybug is put on … | BRANCH"
    " | And if… | You have no passes",
    6: "The game begins | Every time | … gets … passes | Everybody | 1",
    7: "You land on a space | The space is … | ANTS | Instead | From now on you have paid the Ants | And…"
    " | You go again | And if… | It is at least the … time for you | 3",
    8: "You land on a space | The space shows Lose A Turn | You get … aphids | 2",
    9: "You play a card | The card shows any Go Back | Instead | You may pay … aphids, and then … | 3"
    " | Nothing happens",
    10: "A round ends | It is round … | 15 | Whoever is in the lead wins",
    11: "You pay a penalty | You are Player … | 1 | Instead | Nothing happens",
    12: "You wrongly slap a card | Every time | You sit out the next race",
    13: "You claim a card | You have at least … cards in the stack | 10 | You win",
    14: "You wrongly slap a card | Every time | The card goes to … | Whoever is last",
    15: "You slap a card | “insects found” for you and the card is at least … | 2 | Instead"
    " | You wrongly slap the card | at least | Less than | And if… | You are not Player … | 1",
    16: "You roll a number | The number is … | 6 | Instead | Your turn ends | And if…"
    " | It is the … time in this turn | 3",
    17: "You capture another pawn | Every time | You go again",
    20: "You must draw an amount | The top card of the discard pile has the sign … | Draw Two | Instead"
    " | You may choose a card whose sign is …, and then … | Draw Two"
    " | The next player takes the next turn | And… | You play the chosen card | It goes on as usual"
    " | You draw … cards from the deck | … times …"
    " | The amount | How often it has happened in this turn",
    22: "You fill an entry | At least … dice are alike | 5 | Your extra points go up by … | 100 | And if…"
    " | It is at least the … time for you | 2",
    23: "You have banked a total | The total is … | 100 | Your score becomes … | 50",
    24: "You spin a number | The number is … | 6 | You go again",
}
# These need no rule. Each setting, and the steps by which it goes up.
SETTINGS = {
    18: {"second_exit_roll": 1},
    19: {"pawns_per_space": 1, "wall_size": 2},
    21: {"least_to_capture": -1},
}


@pytest.fixture(scope="module")
def shared_bench(tmp_path_factory):
    running = Bench(tmp_path_factory.mktemp("games"))
    yield running
    running.stop()


@pytest.fixture
def phone(browser, shared_bench):
    """Opens a new house rule of a game. The check is left out, as it would play thousands of games."""
    context, faults = browser.new_context(viewport=PHONE, has_touch=True, reduced_motion="reduce"), []
    context.set_default_timeout(90_000)
    context.on("weberror", lambda fault: faults.append(str(fault.error)))
    context.route(re.compile(r"/(first_breach|conform|compare|prove)$"), lambda route: None)

    def opened(base):
        page, name = context.new_page(), f"ours-{len([*shared_bench.folder.iterdir()])}.rules"
        shared_bench.write(name, f'variant "Ours" of {base}\n')
        page.goto(f"{shared_bench.address}#/{name}/edit")
        return page, lambda: saved(page, shared_bench, name)

    yield opened
    context.close()
    assert faults == []


def press(page, clicks):
    box = page.locator("dialog.builder")
    for words in clicks.split(" | "):
        box.locator("form:not([aria-busy])").wait_for()
        assert box.get_by_role("alert").all_inner_texts() in ([], [""])
        named = re.compile(rf"^{re.escape(words)}$", re.I)
        wanted = box.locator("button, summary, button > span").filter(has_text=named)
        folded = box.get_by_role("button", name=re.compile(r"^\d+ more"))
        while not wanted.count() and folded.count():
            folded.first.click()
        assert wanted.count(), (words, box.locator("button").all_inner_texts())
        wanted.first.click()
    page.locator("dialog.builder form[aria-busy]").wait_for(state="detached")


def own_examples(write, text):
    game = load(write("made.rules", text))
    program = prepare(game, examples=True)
    return [
        run_example(program, n).passed for n, example in enumerate(game.examples) if not example.inherited
    ]


def example_written_before(path, text):
    """The example of the typed rule, with the name that the builder gave to its choice."""
    typed = path.read_text(encoding="utf-8")
    example = re.sub(r'(?m)^(example ".*") for \w+', r"\1", typed[typed.index("\nexample ") :])
    for theirs, ours in zip(
        *(re.findall(r"(?m)^ .*may .*?\bas (\w+)", each) for each in (typed, text)), strict=True
    ):
        example = example.replace(f" answers {theirs} ", f" answers {ours} ")
    return example


@pytest.mark.parametrize("number", [1, *(pytest.param(n, marks=pytest.mark.ci) for n in range(2, 25))])
def test_a_family_rule_is_made_by_clicks(number, phone, write):
    (path,) = FAMILY_RULES.glob(f"{number:02}-*")
    base = re.search(r" of (\S+)", path.read_text(encoding="utf-8"))[1]
    page, save = phone(base)
    if number in CLICKS:
        button(page, "New rule").click()
        press(page, f"{CLICKS[number]} | Show me")
        assert page.locator("dialog.builder .story .end").inner_text() == "That was your rule."
        press(page, "Add with example")
    for name, steps in SETTINGS.get(number, {}).items():
        for _ in range(abs(steps)):
            row = page.locator(".row", has=page.locator(f"#setting-{name}"))
            row.get_by_role("button", name="One more" if steps > 0 else "One less").click()
    text = save()
    logic = [line for line in text.partition("\nexample ")[0].split("\n") if line.startswith((" ", "set "))]
    assert 1 <= len(logic) <= 6
    assert own_examples(write, text + example_written_before(path, text)) == [True] * (1 + (number in CLICKS))
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.ci
def test_an_inherited_rule_is_changed_reworded_opened_again_and_taken_back(phone):
    page, save = phone("ladybug")
    button(page, "Rules").click()
    page.locator('[data-key="change rule mantis"]').click()
    press(page, "The rule as the game has it")
    assert "place pawn on START" in page.locator("dialog.builder details pre").inner_text()
    press(page, "goes back to START | You miss a turn")
    page.get_by_label("In the rulebook").fill("With no pass, <b>“wait”</b>.")
    press(page, "Keep the change")
    text = save()
    assert 'replace rule mantis "With no pass, <b>\\"wait\\"</b>.":\n' in text
    assert text.endswith("    else:\n      player misses a turn\n")
    page.locator('[data-key="change rule mantis"]').click()
    press(page, "Remove this rule")
    assert save() == 'variant "Ours" of ladybug\n'
    button(page, "Undo").first.click()
    assert save() == text


@pytest.mark.ci
def test_a_law_is_made_by_clicks_and_a_draft_is_not_left_by_accident(phone):
    page, save = phone("ladybug")
    button(page, "New law").click()
    press(page, "It is never so that … | … has at least … aphids | Somebody | 20")
    page.keyboard.press("Escape")
    press(page, "Go on | Add this law")
    assert save().endswith("  always not (any(p.aphids >= 20 for p in players))\n")
