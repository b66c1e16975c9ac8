"""Prints the workbench's timings. Run `python -m conformance.benchmark.workbench [SITE]` on an idle machine.

Each is the time in a real browser from the last key to the answer on the page, the pause in typing included.
The deep search is timed from its request. The published site is built anew, unless its folder is given.
"""

import asyncio
import sys
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread
from time import perf_counter, process_time

from playwright.sync_api import Page, sync_playwright

from conformance.static_site import StaticHost, ask, launch
from rulekit.hosts.cli.main import main as command
from rulekit.hosts.server.server import WorkbenchServer
from rulekit.workbench.api import respond
from rulekit.workbench.storage import MemoryStorage

ROUNDS = 5
HEAD = 'variant "Mine" of ladybug\n'
# What is typed, the words that are waited for, the request that brings them, and the target in seconds.
CASES = {
    "a mistake": ("set tol = {n}", "1 mistake", "mistakes", 0.3),
    "a first verdict that passes": ("set passes = 1{n}", "Passed|to look at|so far", "conform", 2),
    "a first verdict that fails": ("set toll = 2{n}", "broken", "first_breach", 2),
}
STOPWATCH = """words => {
  window.took = new Promise(done => addEventListener("beforeinput", () => {
    const [start, verdict] = [performance.now(), document.querySelector(".verdict")];
    let isReset = false;
    new MutationObserver(() => {
      isReset ||= verdict.textContent.includes("Checking");
      if (isReset && new RegExp(words).test(verdict.textContent)) done((performance.now() - start) / 1000);
    }).observe(verdict, { childList: true });
  }, { once: true, capture: true }));
}"""


def on_the_page(page: Page, text: str, words: str) -> float:
    """The work on the text before is still under way, as it is while somebody types."""
    page.evaluate(STOPWATCH, words)
    page.get_by_role("textbox", name="The rule file").fill(text)
    return page.evaluate("took")


def of_the_processor(text: str, name: str) -> float:
    start = process_time()
    storage = MemoryStorage({"mine.rules": text.encode()})
    asyncio.run(respond({"ask": name, "game": "mine.rules", "deep": False}, storage))
    return process_time() - start


def deep_search(page: Page, text: str) -> float:
    start = perf_counter()
    assert ask(page, "conform", game="mine.rules", texts={"mine.rules": text}, deep=True)["ok"]
    return perf_counter() - start


def texts_of(line: str) -> list[str]:
    return [HEAD + line.format(n=n) for n in range(ROUNDS)]


def timings(page: Page, address: str) -> list[float]:
    """Of each case, and of the deep search. The workers are warm by then."""
    page.goto(address)
    ask(page, "save", name="mine.rules", text=HEAD)
    page.goto(address + "#/mine.rules/edit")
    page.locator(".verdict.good").wait_for(timeout=600_000)
    found = [
        median(on_the_page(page, text, words) for text in texts_of(line))
        for line, words, *_ in CASES.values()
    ]
    # On the shelf nothing else is under way.
    page.goto(address + "#/")
    found.append(median(deep_search(page, text) for text in texts_of("set passes = 1{n}")))
    page.close()
    return found


def main() -> None:
    with TemporaryDirectory() as folder, TemporaryDirectory() as site:
        if not sys.argv[1:] and command(["publish", "--out", site]):
            return
        server = WorkbenchServer(Path(folder), 0)
        (serving := Thread(target=server.run)).start()
        with sync_playwright() as driver, closing(StaticHost(Path([*sys.argv[1:], site][0]))) as host:
            browser = launch(driver)
            try:
                local = timings(browser.new_page(), server.address)
            finally:
                server.stop()
                serving.join()
            published = timings(browser.new_page(), host.address)
    rows = [
        (name, f"{median(of_the_processor(text, asked) for text in texts_of(line)):.2f} s", f"{target} s", 2)
        for name, (line, _, asked, target) in CASES.items()
    ]
    print("| answer | local | its request's CPU time | target | published | times as long | at most |")
    print("|---" * 7 + "|")
    for row, here, there in zip([*rows, ("the deep search", "", "", 1.5)], local, published, strict=True):
        name, spent, target, most = row
        print(f"| {name} | {here:.2f} s | {spent} | {target} | {there:.2f} s | {there / here:.2f} | {most} |")


if __name__ == "__main__":
    main()
