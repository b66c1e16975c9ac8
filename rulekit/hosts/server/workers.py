"""Runs requests in processes of their own, so that any of them can be stopped at any moment."""

import asyncio
import multiprocessing
import os
import signal
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import forkserver, resource_tracker
from multiprocessing.connection import Connection
from threading import Lock, Thread

from rulekit.batch.workers import end_with_parent
from rulekit.workbench.api import compute
from rulekit.workbench.request import Json, Request

_MOST_BUSY, _MOST_IDLE = 12, 3
# A request that is nearly done may finish, which spares its process and what that has cached.
_GRACE_SECONDS = 0.15
_FORKS = "forkserver" in multiprocessing.get_all_start_methods()
_ENVIRONMENT_LOCK = Lock()


@contextmanager
def _safe_path() -> Iterator[None]:
    """Keeps a new process from importing a `random.py` that lies among the rule files."""
    with _ENVIRONMENT_LOCK:
        before = os.environ.get("PYTHONSAFEPATH")
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            # A user's own program, started later, may need to import from its folder.
            if before is None:
                del os.environ["PYTHONSAFEPATH"]
            else:
                os.environ["PYTHONSAFEPATH"] = before


def _serve(pipe: Connection, scratch: str) -> None:
    # A killed worker cannot clear up after itself.
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()
    with suppress(EOFError, OSError):
        while True:
            request = pipe.recv()
            try:
                response = compute(request)
            except Exception as error:
                traceback.print_exc()
                response = {"error": f"rulekit has a bug here ({error!r}). The terminal tells more."}
            pipe.send(response)


class _Worker:
    def __init__(self, scratch: str) -> None:
        context = multiprocessing.get_context("forkserver" if _FORKS else "spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, scratch), daemon=True)  # type: ignore[attr-defined]
        with _safe_path():
            self.process.start()
        theirs.close()

    def ask(self, request: Request) -> Json | None:
        """None if the process has ended."""
        try:
            self.pipe.send(request)
            return dict(self.pipe.recv())
        except (EOFError, OSError):
            self.process.join()
            return None


def _start_fork_server() -> None:
    """It has rulekit imported, so that a killed worker is replaced at no cost."""
    forkserver.set_forkserver_preload(["rulekit.hosts.server.warm_up"])
    with _safe_path():
        resource_tracker.ensure_running()
        # The terminal sends Ctrl-C to the new process too, which would meet it with a traceback.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            forkserver.ensure_running()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


class WorkerPool:
    def __init__(self) -> None:
        if _FORKS:
            _start_fork_server()
        self._scratch = tempfile.TemporaryDirectory(prefix="rulekit-", ignore_cleanup_errors=True)
        self._idle: list[_Worker] = []
        self.busy: set[_Worker] = set()
        self._places = asyncio.Semaphore(_MOST_BUSY)

    async def ask(self, request: Request) -> Json:
        """To cancel this is to kill the work."""
        async with self._places:
            self._idle = [worker for worker in self._idle if worker.process.is_alive()]
            worker = self._idle.pop() if self._idle else await asyncio.to_thread(_Worker, self._scratch.name)
            self.busy.add(worker)
            loop = asyncio.get_running_loop()
            reply: asyncio.Future[Json | None] = loop.create_future()

            def wait() -> None:
                response = worker.ask(request)
                with suppress(RuntimeError):
                    loop.call_soon_threadsafe(reply.set_result, response)

            Thread(target=wait, daemon=True).start()
            try:
                return await asyncio.shield(reply) or {"error": "The work was cut off. Try again."}
            except asyncio.CancelledError:
                await asyncio.wait([reply], timeout=_GRACE_SECONDS)
                raise
            finally:
                self.busy.remove(worker)
                if reply.done() and reply.result() is not None and len(self._idle) < _MOST_IDLE:
                    self._idle.append(worker)
                else:
                    worker.process.kill()

    def close(self) -> None:
        for worker in (*self._idle, *self.busy):
            worker.process.kill()
        self._scratch.cleanup()
