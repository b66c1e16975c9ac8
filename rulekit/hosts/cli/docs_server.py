"""Shows a site to this machine only. An open page reloads after each build, and shows its mistakes."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from threading import Thread
from time import time_ns
from typing import Any
from urllib.parse import urlsplit

from attrs import define, evolve

from rulekit.loader.library import is_file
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


class _Server(ThreadingTCPServer):
    daemon_threads = True
    # Elsewhere this only frees the port of a server that has ended. Windows would share that of a live one.
    allow_reuse_address = os.name != "nt"
    # A page asks for its pictures all at once.
    request_queue_size = 64


class _Handler(SimpleHTTPRequestHandler):
    # Windows takes these from its registry, where other programs leave wrong ones.
    extensions_map = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}  # noqa: RUF012

    def __init__(self, preview: Preview, *args: Any) -> None:
        self.preview = preview
        super().__init__(*args, directory=str(preview.folder))

    def do_GET(self) -> None:
        # Taken before the page is read, so that a build which ends meanwhile still reloads it.
        preview, path = evolve(self.preview), Path(self.translate_path(self.path))
        with suppress(ConnectionError):
            if self.path == _STATUS_PATH:
                self._send(HTTPStatus.OK, "application/json", json.dumps(str(preview.build)))
            elif is_file(path) and path.suffix != ".html":
                super().do_GET()
            elif urlsplit(self.path).path.endswith("/"):
                self._send_page(path / "index.html", preview)
            elif is_file(path / "index.html"):
                super().do_GET()  # Adds the slash.
            else:
                self._send_page(path, preview)

    def _send_page(self, page: Path, preview: Preview) -> None:
        """A missing page watches for the next build too."""
        try:
            status, html = HTTPStatus.OK, page.read_text(encoding="utf-8", errors="replace")
        except (OSError, ValueError):
            status, html = HTTPStatus.NOT_FOUND, render("missing.html.jinja")
        added = render("preview.html.jinja", preview=preview, status=_STATUS_PATH)
        self._send(status, "text/html", html.replace("</body>", f"{added}</body>"))

    def _send(self, status: HTTPStatus, content_type: str, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body := text.encode(errors="replace"))))
        self.end_headers()
        self.wfile.write(body)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not news."""


@contextmanager
def serving(folder: Path) -> Iterator[Preview]:
    """On the usual port, or on any free one if that is taken."""
    preview = Preview(folder.resolve())
    try:
        server = _Server((LOOPBACK, USUAL_PORT), partial(_Handler, preview))
    except OSError:
        server = _Server((LOOPBACK, 0), partial(_Handler, preview))
    preview.address = f"http://{LOOPBACK}:{server.server_address[1]}/"
    Thread(target=server.serve_forever, daemon=True).start()
    with server:
        try:
            yield preview
        finally:
            server.shutdown()
