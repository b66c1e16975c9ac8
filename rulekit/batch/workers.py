"""The threads, processes and signals that `runner.py` needs. It imports this only when it must."""

import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import islice
from multiprocessing import current_process, get_all_start_methods, get_start_method, parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, TypeVar

from rulekit.backends.wasm import host
from rulekit.base.errors import RulekitError

T = TypeVar("T")
R = TypeVar("R")

_TASKS_PER_WORKER = 3
_MOST_ON_WINDOWS = 61
# A thread's stack must be larger than WebAssembly's, and not every system's is.
_STACK_BYTES = 2**23
_WAKING_SECONDS = 0.1

_this_thread = threading.local()
_starting, _unpacking = threading.Lock(), threading.Lock()


def spread(
    work: Callable[[T], R],
    tasks: Iterable[T],
    take: Callable[[T, R], object],
    workers: int,
    executor: Any,
    is_compiled: bool,
    meanwhile: Callable[[], object] | None,
) -> None:
    """As `TaskRunner.run`. If anything is raised, the tasks that have not begun are cancelled."""
    # A worker of a `multiprocessing.Pool` may start no processes of its own.
    if not (executor or is_compiled) and current_process().daemon:
        for task in tasks:
            take(task, work(task))
        return
    pending: deque[tuple[T, Future[Any]]] = deque()
    is_sent, waiting = bool(executor) or not is_compiled, iter(tasks)
    pools = nullcontext(executor) if executor else _threads(workers) if is_compiled else _processes(workers)

    def hand_out(count: int) -> None:
        for task in islice(waiting, count):
            call = (_serve, pickle.dumps((work, task))) if is_sent else (work, task)
            pending.append((task, pool.submit(*call)))

    with pools as pool:
        core_is_free = threading.Event()
        try:
            if meanwhile and not is_sent:
                pool.submit(core_is_free.wait)
            hand_out(workers * _TASKS_PER_WORKER)
            if meanwhile:
                meanwhile()
            core_is_free.set()
            while pending:
                task, future = pending[0]
                try:
                    result = pickle.loads(_result(future)) if is_sent else _result(future)
                except host.WasmUnavailable:
                    result = work(task)
                pending.popleft()
                take(task, result)
                hand_out(1)
        finally:
            core_is_free.set()
            for _, future in pending:
                future.cancel()


def _serve(parcel: bytes) -> bytes:
    """Bytes go each way, so that no scheduler on the way unpacks a task and compiles its game."""
    call_in_threads()
    # Python cannot parse in two threads at once, and they share its limit on recursion.
    with _unpacking:
        work, task = pickle.loads(parcel)
    return pickle.dumps(work(task))


def _result(future: Future[R]) -> R:
    """On some systems Ctrl-C is not heard in a wait with no end."""
    while not future.done():
        if getattr(_this_thread, "is_cancelled", lambda: False)():
            raise CancelledError
        wait([future], _WAKING_SECONDS)
    return future.result()


def call_in_threads() -> None:
    host.call_through = _in_a_thread


def _in_a_thread(work: Callable[[], R], stop: Callable[[], None]) -> R:
    """Python hears Ctrl-C only between its own instructions, and so must not be the one to wait inside."""
    future: Future[R] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    # The size is the whole process's setting. It stays, as another thread may be about to rely on it.
    threading.stack_size(max(threading.stack_size(_STACK_BYTES), _STACK_BYTES))
    try:
        threading.Thread(target=run, daemon=True).start()
        return _result(future)
    finally:
        if not future.done():
            stop()


@contextmanager
def _threads(workers: int) -> Iterator[ThreadPoolExecutor]:
    """On leaving, the calls into WebAssembly that are under way are stopped."""
    call_in_threads()
    is_over = threading.Event()
    begin = partial(setattr, _this_thread, "is_cancelled", is_over.is_set)
    with ThreadPoolExecutor(workers, initializer=begin) as pool:
        try:
            yield pool
        finally:
            is_over.set()


@contextmanager
def _processes(workers: int) -> Iterator[ProcessPoolExecutor]:
    most = _MOST_ON_WINDOWS if os.name == "nt" else workers
    forks = (get_start_method(allow_none=True) or get_all_start_methods()[0]) == "fork"
    with ProcessPoolExecutor(min(workers, most), None if forks else _FreshContext(), _serve_quietly) as pool:
        try:
            yield pool
        except BrokenExecutor as error:
            raise RulekitError("A worker process was stopped. With 1 job, none is started.") from error


class _FreshProcess(SpawnProcess):
    def start(self) -> None:
        """Python would run the user's script again in the worker, which needs nothing from it."""
        with _starting:
            script = sys.modules["__main__"]
            stand_in = ModuleType("__main__")
            # Other threads still find the script's names meanwhile.
            vars(stand_in).update(vars(script), __spec__=None, __file__=None)
            sys.modules["__main__"] = stand_in
            try:
                super().start()
            finally:
                sys.modules["__main__"] = script


class _FreshContext(SpawnContext):
    Process = _FreshProcess


def _serve_quietly() -> None:
    """Ctrl-C ends a worker without a traceback, and no worker outlives a parent that was killed."""
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    end_with_parent()


def end_with_parent() -> None:
    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
