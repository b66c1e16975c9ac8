"""Uses several cores from a browser's Python, which has no threads.

Each task gets a stack of its own. Its calls into WebAssembly go to another worker, and while it waits for
one, Python goes on with the next task.
"""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

from rulekit.backends.wasm.browser import awaited, engine

T = TypeVar("T")
R = TypeVar("R")


def interleave(
    work: Callable[[T], R],
    tasks: Iterable[T],
    take: Callable[[T, R], object],
    workers: int,
    meanwhile: Callable[[], object] | None,
) -> None:
    """As `TaskRunner.run`. No task is still under way when it returns or raises."""
    pending: deque[tuple[T, Any, list[Any]]] = deque()

    def take_first() -> None:
        task, promise, outcome = pending[0]
        awaited(promise)
        pending.popleft()
        if isinstance(outcome[0], BaseException):
            raise outcome[0]
        take(task, outcome[0])

    try:
        for task in tasks:
            outcome: list[Any] = []
            run = import_module("pyodide.ffi").create_proxy(partial(_attempt, work, task, outcome))
            pending.append((task, awaited(engine().begin(run)).done, outcome))
            if len(pending) > workers:
                take_first()
        if meanwhile:
            meanwhile()
        while pending:
            take_first()
    finally:
        for _, promise, _ in pending:
            awaited(promise)


def _attempt(work: Callable[[T], R], task: T, outcome: list[Any]) -> None:
    """An exception would not survive the way through JavaScript."""
    try:
        outcome.append(work(task))
    except BaseException as error:
        outcome.append(error)
