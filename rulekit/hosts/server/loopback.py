"""The web server: Starlette under uvicorn, for this machine only."""

import os
import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from rulekit.base.errors import InputError

LOOPBACK = "127.0.0.1"
# Not `mimetypes`: Windows takes those from its registry, where other programs leave wrong ones.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class LoopbackServer:
    """Listens from the moment it is made: on `port`, or else on `usual_port` if that is free, or on any."""

    def __init__(self, app: ASGIApp, port: int | None, usual_port: int) -> None:
        self._listener = _listen(port, usual_port)
        self.port: int = self._listener.getsockname()[1]
        self.address = f"http://{LOOPBACK}:{self.port}/"
        config = uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_level="critical",
            proxy_headers=False,
            server_header=False,
            headers=[("Cache-Control", "no-store")],
            timeout_graceful_shutdown=1,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Until Ctrl-C or `stop`."""
        self._uvicorn.run([self._listener])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(port: int | None, usual_port: int) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, usual_port))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Cannot listen on port {port}: {reason}. Try it without --port.") from None
