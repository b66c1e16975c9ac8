"""Shows a site to this machine only. An open page reloads after each build, and shows its mistakes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from time import time_ns
from typing import Any

from attrs import define

from rulekit.rulebook.markup import render

LOOPBACK, USUAL_PORT = "127.0.0.1", 8000
_STATUS_PATH = "/.build"


@define
class Preview:
    folder: Path
    address: str = ""
    build: int = 0
    mistakes: str = ""

    def announce(self, mistakes: str) -> None:
        """A build is over. If it had mistakes, the folder still holds the last good one."""
        self.mistakes, self.build = mistakes, time_ns()


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, preview: Preview, *args: Any) -> None:
        self.preview = preview
        super().__init__(*args, directory=str(preview.folder))

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        page = path / "index.html" if path == self.preview.folder or self.path.endswith("/") else path
        with suppress(ConnectionError):
            if self.path == _STATUS_PATH:
                self._send("application/json", json.dumps(str(self.preview.build)))
            elif page.suffix == ".html" and (page.is_file() or self.preview.mistakes):
                html = page.read_text(encoding="utf-8") if page.is_file() else "<!doctype html><body></body>"
                added = render("preview.html.jinja", preview=self.preview, status=_STATUS_PATH)
                self._send("text/html", html.replace("</body>", f"{added}</body>"))
            else:
                super().do_GET()

    def _send(self, content_type: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body := text.encode(errors="replace"))))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not news."""


@contextmanager
def serving(folder: Path) -> Iterator[Preview]:
    """On the usual port, or on any free one if that is taken."""
    preview = Preview(folder.resolve())
    try:
        server = ThreadingHTTPServer((LOOPBACK, USUAL_PORT), partial(_Handler, preview))
    except OSError:
        server = ThreadingHTTPServer((LOOPBACK, 0), partial(_Handler, preview))
    preview.address = f"http://{LOOPBACK}:{server.server_port}/"
    Thread(target=server.serve_forever, daemon=True).start()
    with server:
        try:
            yield preview
        finally:
            server.shutdown()
