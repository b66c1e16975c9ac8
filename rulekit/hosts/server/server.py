"""Serves the page to one browser on this machine, with Starlette and uvicorn."""

import asyncio
import json
import os
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import uvicorn
from attrs import asdict
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import Message, Receive, Scope, Send

from rulekit.base.errors import InputError
from rulekit.engine.replay.format import SUFFIX as REPLAY
from rulekit.hosts.server.workers import WorkerPool
from rulekit.workbench.folder import ChangedOnDisk, Folder
from rulekit.workbench.play_store import GamesUnderWay
from rulekit.workbench.query import Json

LOOPBACK = "127.0.0.1"
MOST_SECONDS = 120
MOST_REQUEST_BYTES = 16_000_000
PAGE = Path(__file__).parents[2] / "web" / "page"
_FIRST_PORT, _PORTS = 20_000, 10_000
# Not `mimetypes`: Windows takes those from its registry, where other programs leave wrong ones.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class WorkbenchServer:
    """Listens from the moment it is made. The token is the first part of every path."""

    def __init__(self, folder: Path, port: int | None = None) -> None:
        self.folder = Folder(folder.resolve())
        self._id = sha256(os.fsencode(self.folder.path)).hexdigest()[:16]
        self._listener = self._listen(port)
        self.port: int = self._listener.getsockname()[1]
        self._token = secrets.token_urlsafe(24)
        self.address = f"http://{LOOPBACK}:{self.port}/{self._token}/"
        self._files = {p.relative_to(PAGE).as_posix(): p for p in PAGE.rglob("*") if p.suffix in _TYPES}
        routes = [
            Route("/ask", _json_route(self._ask), methods=["POST"]),
            Route("/play", _json_route(GamesUnderWay(self.folder, self._ask).play), methods=["POST"]),
            Route("/folder", _json_route(self._about_folder), methods=["POST"]),
            Route("/read", _json_route(self._read), methods=["POST"]),
            Route("/save", _json_route(self._save), methods=["POST"]),
            Route("/save-beside", _json_route(self._save_beside), methods=["POST"]),
            Route("/{name:path}", self._page),
        ]
        self._app = Starlette(routes=[Mount(f"/{self._token}", routes=routes)])
        config = uvicorn.Config(
            self._guarded,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_level="critical",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Until Ctrl-C or `stop`."""
        self.workers = WorkerPool(self.folder.path)
        try:
            self._uvicorn.run([self._listener])
        finally:
            self.workers.close()

    def stop(self) -> None:
        self._uvicorn.should_exit = True

    def _listen(self, port: int | None) -> socket.socket:
        """A folder keeps its port if it can, since a browser files unsaved text under the port."""
        if port is None:
            with suppress(OSError):
                return socket.create_server((LOOPBACK, _FIRST_PORT + int(self._id, 16) % _PORTS))
        try:
            return socket.create_server((LOOPBACK, port or 0))
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno else error
            raise InputError(f"Cannot listen on port {port}: {reason}. Try it without --port.") from None

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if host not in (f"{name}:{self.port}".removesuffix(":80") for name in (LOOPBACK, "localhost")):
            return f"The workbench answers only at {LOOPBACK}."
        if any(origin != f"http://{host}" for origin in headers.getlist("origin")):
            return "The workbench answers only its own page."
        token = [*scope["path"].split("/"), ""][1]
        if not secrets.compare_digest(token.encode(errors="replace"), self._token.encode()):
            return "Open the whole address that `rulekit workbench` printed. It is a new one at each start."
        return ""

    async def _page(self, request: Request) -> Response:
        path = self._files.get(request.path_params["name"] or "index.html")
        if path is None:
            return PlainTextResponse("There is no such page.", 404)
        return FileResponse(path, media_type=_TYPES[path.suffix])

    async def _ask(self, body: Json) -> Json:
        try:
            return await asyncio.wait_for(self.workers.ask(body), MOST_SECONDS)
        except TimeoutError:
            return {
                "error": f"This was stopped after {MOST_SECONDS} seconds. The commands have no such limit."
            }

    async def _about_folder(self, _: Json) -> Json:
        folder = self.folder
        return {
            "id": self._id,
            "name": folder.path.name,
            "files": folder.rule_files(),
            "stamps": folder.stamps(),
            "has_editor": "vendor/codemirror.js" in self._files,
        }

    async def _read(self, body: Json) -> Json:
        return asdict(self.folder.read(_not_a_replay(body)))

    async def _save(self, body: Json) -> Json:
        # Nothing is awaited between the look at the disk and the write, so two tabs cannot both win.
        name = _not_a_replay(body)
        try:
            return asdict(self.folder.save(name, _text(body, "text"), body.get("version")))
        except ChangedOnDisk:
            return {"conflict": asdict(self.folder.read(name))}

    async def _save_beside(self, body: Json) -> Json:
        return {"name": self.folder.save_beside(_text(body, "name"), _text(body, "text"))}


def _text(body: Json, name: str) -> str:
    if not isinstance(value := body.get(name), str):
        raise InputError(f"The request needs `{name}`, as text.")
    return value


def _not_a_replay(body: Json) -> str:
    if (name := _text(body, "name")).lower().endswith(REPLAY):
        raise InputError("A replay tells every secret, so the page neither reads nor changes one.")
    return name


def _json_route(handle: Callable[[Json], Awaitable[Json]]) -> Callable[[Request], Awaitable[Response]]:
    async def route(request: Request) -> Response:
        try:
            work = asyncio.ensure_future(handle(await _body(request)))
            # All that can still come is the news that the page no longer waits.
            gone = asyncio.ensure_future(request.receive())
            await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
            gone.cancel()
            if work.cancel():
                raise ClientDisconnect
            return _json(work.result())
        except InputError as error:
            return _json({"error": str(error)}, 400)
        except ClientDisconnect:
            return Response(status_code=204)

    return route


async def _body(request: Request) -> Json:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MOST_REQUEST_BYTES:
            raise InputError(f"A request has at most {MOST_REQUEST_BYTES:,} bytes.")
    with suppress(ValueError, RecursionError):
        if isinstance(body := json.loads(content), dict):
            return body
    raise InputError("A request is one JSON object.")


def _json(data: Any, status: int = 200) -> Response:
    # In ASCII, which also holds half of a surrogate pair.
    return Response(json.dumps(data), status, media_type="application/json")
