"""Prints the workbench's two timings. Run `python -m conformance.benchmark.workbench` on an idle machine.

Each is the time in a real browser from the last key to the answer on the page, the pause in typing included.
"""

import asyncio
from pathlib import Path
from shutil import which
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread
from time import process_time

from playwright.sync_api import Page, sync_playwright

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


def of_the_processor(text: str, ask: str) -> float:
    start = process_time()
    storage = MemoryStorage({"mine.rules": text.encode()})
    asyncio.run(respond({"ask": ask, "game": "mine.rules", "deep": False}, storage))
    return process_time() - start


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        Path(folder, "mine.rules").write_text(HEAD, encoding="utf-8")
        server = WorkbenchServer(Path(folder), 0)
        (serving := Thread(target=server.run)).start()
        try:
            page = driver.chromium.launch(executable_path=which("chromium")).new_page()
            page.goto(server.address + "#/mine.rules/edit")
            page.locator(".verdict.good").wait_for(timeout=120_000)
            print("| answer | on the page | its request's CPU time | target |\n|---|---|---|---|")
            for name, (line, words, ask, target) in CASES.items():
                texts = [HEAD + line.format(n=n) for n in range(ROUNDS)]
                seen = median(on_the_page(page, text, words) for text in texts)
                spent = median(of_the_processor(text, ask) for text in texts)
                print(f"| {name} | {seen:.2f} s | {spent:.2f} s | {target} s |")
        finally:
            server.stop()
            serving.join()


if __name__ == "__main__":
    main()
