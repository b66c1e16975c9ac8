"""Runs tasks one after another, in threads, in processes or on an executor. Their results come in order."""

import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeVar

from attrs import frozen

from rulekit.backends.wasm import browser
from rulekit.base import limits
from rulekit.base.errors import InputError
from rulekit.batch.browser_tasks import interleave

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[int, int], object]

_WORKERS_OF_AN_EXECUTOR = 32


class AnyExecutor(Protocol):
    """As in `concurrent.futures`."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Any: ...


def cores() -> int:
    if not _has_threads():
        return browser.cores()
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _has_threads() -> bool:
    """A browser's Python has neither threads nor processes."""
    return sys.platform != "emscripten"


def allow_interrupts() -> None:
    """From now on Ctrl-C stops a call into WebAssembly, which takes a thread."""
    if _has_threads():
        from rulekit.batch.workers import call_in_threads

        call_in_threads()


@frozen
class TaskRunner:
    """Where a job runs. `jobs` is the most cores to use, or the most of the executor's workers."""

    jobs: int | None = None
    executor: AnyExecutor | None = None

    def __attrs_post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, int) and self.jobs >= 1):
            raise InputError(f"`jobs` must be a whole number, and at least 1, not {self.jobs}.")
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise InputError("`executor` must be a `concurrent.futures` executor.")

    @property
    def workers(self) -> int:
        if self.executor:
            return self.jobs or max(cores(), _WORKERS_OF_AN_EXECUTOR)
        return min(self.jobs or cores(), limits.JOBS)

    def run(
        self,
        work: Callable[[T], R],
        tasks: Iterable[T],
        take: Callable[[T, R], object],
        *,
        is_compiled: bool = False,
        meanwhile: Callable[[], object] | None = None,
    ) -> None:
        """Calls `take` with each task and its result. Only a few tasks are drawn ahead of it.

        Work that `is_compiled` stays in WebAssembly, and so gains from threads. Any other needs processes.
        There and on an executor, the work, the task and the result are pickled, so what `work` changes is a
        copy. `meanwhile` is done once, by the caller's thread, and gets a core to itself.
        """
        if not (_has_threads() or self.executor) and is_compiled and self.workers > 1:
            interleave(work, tasks, take, self.workers, meanwhile)
            return
        if self.executor or (self.workers > 1 and _has_threads()):
            from rulekit.batch.workers import spread

            spread(work, tasks, take, self.workers, self.executor, is_compiled, meanwhile)
            return
        if meanwhile:
            meanwhile()
        for task in tasks:
            take(task, work(task))


SERIAL, ALL_CORES = TaskRunner(1), TaskRunner()
