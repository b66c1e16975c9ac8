"""Treats a closed window or a request to terminate like Ctrl-C, so that the game is saved."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType


@contextmanager
def on_being_stopped(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    with ExitStack() as restoring:
        for name in ("SIGINT", "SIGHUP", "SIGTERM", "SIGBREAK"):
            if number := getattr(signal, name, None):
                restoring.callback(signal.signal, number, signal.signal(number, handler))
        yield
