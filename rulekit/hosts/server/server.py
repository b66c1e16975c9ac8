"""Serves the workbench's page to one browser, and passes its requests on to `workbench/api.py`."""

import asyncio
import json
import secrets
from contextlib import closing, suppress
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.types import Message, Receive, Scope, Send

from rulekit.base.errors import InputError
from rulekit.hosts.server.loopback import LOOPBACK, MEDIA_TYPES, LoopbackServer
from rulekit.hosts.server.workers import WorkerPool
from rulekit.workbench.api import respond
from rulekit.workbench.request import Json, Request
from rulekit.workbench.storage import DiskStorage

MOST_SECONDS = 120
MOST_REQUEST_BYTES = 16_000_000
PAGE = Path(__file__).parents[2] / "web" / "page"
_FIRST_PORT, _PORTS = 20_000, 10_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class WorkbenchServer(LoopbackServer):
    """The token is the first part of every path. The rest names a file of the page, or a request."""

    def __init__(self, folder: Path, port: int | None = None) -> None:
        self.storage = DiskStorage(folder)
        # A folder keeps its port if it can, since a browser files unsaved text under the port.
        super().__init__(self._guarded, port, _FIRST_PORT + int(self.storage.id, 16) % _PORTS)
        self._token = secrets.token_urlsafe(24)
        self.address += f"{self._token}/"
        self._files = {p.relative_to(PAGE).as_posix(): p for p in PAGE.rglob("*") if p.suffix in MEDIA_TYPES}
        routes = [Route("/{ask}", self._ask, methods=["POST"]), Route("/{name:path}", self._page)]
        self._app = Router([Mount(f"/{self._token}", routes=routes)])

    def run(self) -> None:
        with closing(WorkerPool()) as self.workers:
            super().run()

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

    async def _page(self, http: HttpRequest) -> Response:
        path = self._files.get(http.path_params["name"] or "index.html")
        if path is None:
            return PlainTextResponse("There is no such page.", 404)
        return FileResponse(path, media_type=MEDIA_TYPES[path.suffix])

    async def _ask(self, http: HttpRequest) -> Response:
        try:
            body = await _body(http) | http.path_params
        except InputError as error:
            return _json({"error": str(error)}, 400)
        except ClientDisconnect:
            return Response(status_code=204)
        work = asyncio.ensure_future(respond(body, self.storage, self._compute))
        # All that can still come is the news that the page no longer waits.
        gone = asyncio.ensure_future(http.receive())
        await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
        gone.cancel()
        return Response(status_code=204) if work.cancel() else _json(work.result())

    async def _compute(self, request: Request) -> Json:
        with suppress(TimeoutError):
            return await asyncio.wait_for(self.workers.ask(request), MOST_SECONDS)
        raise InputError(f"This was stopped after {MOST_SECONDS} seconds. The commands have no such limit.")


async def _body(http: HttpRequest) -> Json:
    content = bytearray()
    async for chunk in http.stream():
        content += chunk
        if len(content) > MOST_REQUEST_BYTES:
            raise InputError(f"A request has at most {MOST_REQUEST_BYTES:,} bytes.")
    with suppress(ValueError, RecursionError):
        if isinstance(body := json.loads(content), dict):
            return body
    raise InputError("A request is one JSON object.")


def _json(data: Json, status: int = 200) -> Response:
    # In ASCII, which also holds half of a surrogate pair.
    return Response(json.dumps(data), status, media_type="application/json")
