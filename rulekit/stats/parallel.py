"""Spreads games over processes, or over any executor. Only the sizes of the tasks depend on the clock."""

import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from concurrent.futures import Executor as Executor
from functools import cached_property
from multiprocessing import current_process, get_all_start_methods, get_start_method, parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from time import perf_counter
from types import ModuleType

from attrs import evolve

from rulekit.errors import RulekitError
from rulekit.stats.batches import BLOCK, BatchPlayer, Setup
from rulekit.stats.tallies import Tally

Progress = Callable[[int, int], object]

_TASK_SECONDS = 0.1
_WORTH_PROCESSES_SECONDS = 0.4
_TASKS_PER_WORKER = 3
_WORKERS_OF_AN_EXECUTOR = 32
_MOST_ON_WINDOWS = 61

_worker = threading.local()
_starting = threading.Lock()


class Run:
    """The games of one setup. Tallies are added in the order of their games."""

    def __init__(self, setup: Setup, games: int | None) -> None:
        self.table = BatchPlayer(setup)
        self.games = games or self.table.usual_count()
        self.tally = Tally()
        self._handed_out = 0
        self._seconds = 0.0

    @cached_property
    def parcel(self) -> bytes:
        """The whole model travels, as a worker elsewhere does not have the rule files."""
        setup = self.table.setup
        return pickle.dumps(evolve(setup, game=evolve(setup.game, laws=(), examples=(), warnings=())))

    @property
    def seconds_left(self) -> float:
        return (self.games - self._handed_out) * self._seconds / self.tally.games

    def take(self, blocks: int) -> range:
        numbers = range(self._handed_out, min(self.games, self._handed_out + blocks * BLOCK))
        self._handed_out = numbers.stop
        return numbers

    def tasks(self) -> Iterator[range]:
        """They grow only as fast as the timing becomes trustworthy."""
        while self._handed_out < self.games:
            fitting = _TASK_SECONDS * self.tally.games / (self._seconds or _TASK_SECONDS)
            yield self.take(1 + int(min(fitting, 4 * self._handed_out)) // BLOCK)

    def add(self, tally: Tally, seconds: float) -> None:
        self.tally.extend(tally)
        self._seconds += seconds


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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


def process_pool(workers: int) -> ProcessPoolExecutor:
    most = _MOST_ON_WINDOWS if os.name == "nt" else workers
    forks = (get_start_method(allow_none=True) or get_all_start_methods()[0]) == "fork"
    return ProcessPoolExecutor(min(workers, most), None if forks else _FreshContext(), _serve_quietly)


def play_out(
    runs: Sequence[Run], jobs: int | None, executor: Executor | None, progress: Progress | None
) -> None:
    """Of several faults, the same one is raised however the games are spread."""
    total, done = sum(run.games for run in runs), 0

    def add(run: Run, result: tuple[Tally, float]) -> None:
        nonlocal done
        run.add(*result)
        done += result[0].games
        if progress:
            progress(done, total)

    for run in runs:
        add(run, _timed(run.table, run.take(1)))
    tasks = ((run, numbers) for run in runs for numbers in run.tasks())
    if executor:
        _hand_out(tasks, executor, jobs or max(cores(), _WORKERS_OF_AN_EXECUTOR), add)
        return
    # A worker of a `multiprocessing.Pool` may start no processes of its own.
    workers = 1 if current_process().daemon else min(jobs or cores(), 1 + (total - done) // BLOCK)
    while workers == 1 or sum(run.seconds_left for run in runs) < _WORTH_PROCESSES_SECONDS:
        if not (task := next(tasks, None)):
            return
        add(task[0], _timed(task[0].table, task[1]))
    with process_pool(workers) as pool:
        try:
            _hand_out(tasks, pool, workers, add)
        except BrokenExecutor as error:
            raise RulekitError("A worker process was stopped. With 1 job, none is started.") from error


def _hand_out(
    tasks: Iterator[tuple[Run, range]],
    executor: Executor,
    workers: int,
    add: Callable[[Run, tuple[Tally, float]], None],
) -> None:
    pending: deque[tuple[Run, Future[tuple[Tally, float]]]] = deque()

    def collect_down_to(count: int) -> None:
        while len(pending) > count:
            run, future = pending.popleft()
            add(run, future.result())

    try:
        for run, numbers in tasks:
            pending.append((run, executor.submit(_play_parcel, run.parcel, numbers)))
            collect_down_to(workers * _TASKS_PER_WORKER - 1)
        collect_down_to(0)
    finally:
        for _, future in pending:
            future.cancel()


def _timed(table: BatchPlayer, numbers: range) -> tuple[Tally, float]:
    start = perf_counter()
    return table.play(numbers), perf_counter() - start


def _play_parcel(parcel: bytes, numbers: range) -> tuple[Tally, float]:
    if getattr(_worker, "parcel", None) != parcel:
        _worker.table, _worker.parcel = BatchPlayer(pickle.loads(parcel)), parcel
    return _timed(_worker.table, numbers)


def _serve_quietly() -> None:
    """Ctrl-C ends a worker without a traceback, and no worker outlives a parent that was killed."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
