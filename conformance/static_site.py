"""A plain file server for a published site, and the browser that visits it."""

import json
import os
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from shutil import which
from threading import Thread

FIREFOX = os.environ.get("RULEKIT_BROWSER") == "firefox"
BELOW = "/some/where/"


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        host, path = self.server.host, self.path.partition("?")[0]
        if host.is_down:
            self.close_connection = True
        elif not path.startswith(BELOW) or any(part in path for part in host.withheld):
            host.refused.append(path)
            self.send_error(404)
        else:
            self.path, self.directory = path.removeprefix(BELOW[:-1]), str(host.folder)
            super().do_GET()

    def copyfile(self, source, target):
        content = source.read()
        self.server.host.sent.append((self.path, len(content)))
        target.write(content)

    def log_message(self, *_):
        pass


class StaticHost:
    """It sends no special header, and compresses nothing. `sent` has each file with its size."""

    def __init__(self, folder: Path):
        self.folder, self.is_down = folder, False
        self.sent, self.withheld, self.refused = [], [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder))
        self._server.host, self._server.handle_error = self, lambda *_: None
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.address = self.origin + BELOW
        Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def launch(driver):
    """Chromium or, with RULEKIT_BROWSER=firefox, the Firefox that is installed."""
    if FIREFOX:
        found = which("firefox") or which("firefox-esr")
        return driver.firefox.launch(channel="moz-firefox", executable_path=found)
    found = next(filter(None, map(which, ["chromium", "chromium-browser", "google-chrome"])), None)
    return driver.chromium.launch(executable_path=found)


def ask(page, name, /, **request):
    """As the page itself asks. What that throws comes back as `error`."""
    script = """async ([name, request]) => {
        const { ask } = await import(new URL("server.js", location));
        const answer = await ask(name, JSON.parse(request)).catch(error => ({ error: error.message }));
        return JSON.stringify(answer);
    }"""
    return json.loads(page.evaluate(script, [name, json.dumps(request)]))
