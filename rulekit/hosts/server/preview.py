"""Shows a rulebook site. An open page reloads after each build, and shows its mistakes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from time import time_ns

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route, Router

from rulekit.hosts.server.loopback import MEDIA_TYPES, LoopbackServer
from rulekit.loader.file_sources import DISK
from rulekit.rulebook.markup import render
from rulekit.syntax.paths import path_inside

USUAL_PORT = 8000
_STATUS_PATH = "/.build"


class PreviewServer(LoopbackServer):
    def __init__(self, folder: Path) -> None:
        self._folder, self.build, self.mistakes = folder.resolve(), 0, ""
        status = Route(_STATUS_PATH, lambda _: JSONResponse(str(self.build)))
        super().__init__(Router([status, Route("/{name:path}", self._file)]), None, USUAL_PORT)

    def announce(self, mistakes: str) -> None:
        """A build is over. If it had mistakes, the folder still holds the last good one."""
        self.mistakes, self.build = mistakes, time_ns()

    def _file(self, request: Request) -> Response:
        # Made before the page is read, so that a build which ends meanwhile still reloads it.
        added = render("preview.html.jinja", build=self.build, mistakes=self.mistakes, status=_STATUS_PATH)
        # A missing page watches for the next build too.
        status, html = 404, render("missing.html.jinja")
        name, is_folder = request.path_params["name"], request.url.path.endswith("/")
        with suppress(OSError, ValueError):
            if path := path_inside(self._folder, name + "index.html" * is_folder, DISK):
                if DISK.is_file(path / "index.html"):
                    return RedirectResponse(request.url.replace(path=request.url.path + "/"))
                if DISK.is_file(path) and path.suffix != ".html":
                    return FileResponse(path, media_type=MEDIA_TYPES.get(path.suffix))
                status, html = 200, path.read_text(encoding="utf-8", errors="replace")
        return HTMLResponse(html.replace("</body>", f"{added}</body>").encode(errors="replace"), status)


@contextmanager
def serving(folder: Path) -> Iterator[PreviewServer]:
    server = PreviewServer(folder)
    Thread(target=server.run, daemon=True).start()
    try:
        yield server
    finally:
        server.stop()
