"""A workbench on an empty folder, and a browser to open it in."""

import json
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from shutil import which
from textwrap import dedent
from threading import Thread
from urllib.parse import urlsplit

import pytest

from conformance.web.pages import MINE, RACE
from rulekit.hosts.server.server import WorkbenchServer


class Bench:
    """A server that runs in a thread."""

    def __init__(self, folder, port=0):
        self.folder = folder
        self.start(port)

    def start(self, port):
        self.server = WorkbenchServer(self.folder, port)
        self.address = self.server.address
        self._thread = Thread(target=self.server.run, daemon=True)
        self._thread.start()

    def stop(self):
        self.server.stop()
        self._thread.join()

    def write(self, name, text):
        (self.folder / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def send(self, path, body=None, **headers):
        """`path` is below the token, unless it begins with a slash. Returns status, text and headers."""
        path = path if path.startswith("/") else urlsplit(self.address).path + path
        with closing(HTTPConnection("127.0.0.1", self.server.port, timeout=120)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            reply = connection.getresponse()
            return reply.status, reply.read().decode(), reply.headers

    def post(self, path, **body):
        return json.loads(self.send(path, json.dumps(body))[1])


@pytest.fixture
def bench(tmp_path):
    (folder := tmp_path / "games").mkdir()
    running = Bench(folder)
    yield running
    running.stop()


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=90_000)
    with playwright.sync_playwright() as driver:
        found = next(filter(None, map(which, ["chromium", "chromium-browser", "google-chrome"])), None)
        if not found and not Path(driver.chromium.executable_path).exists():
            pytest.skip("there is no Chromium on PATH, and `playwright install chromium` has not been run")
        yield driver.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser, bench):
    """Fails the test if a script of the page fails, or if the page asks any other server."""
    context, faults = (
        browser.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce"),
        [],
    )
    ours = (f"http://127.0.0.1:{bench.server.port}/", "data:", "blob:")
    context.set_default_timeout(90_000)
    context.on("weberror", lambda fault: faults.append(str(fault.error)))
    context.on("request", lambda request: request.url.startswith(ours) or faults.append(request.url))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def mine(bench, page):
    bench.write("race.rules", RACE)
    bench.write("mine.rules", MINE)
    page.goto(bench.address + "#/mine.rules/edit")
    return page
