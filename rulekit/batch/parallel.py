"""Spreads games over the cores, or over any executor. Only the sizes of the tasks depend on the clock.

WebAssembly runs in threads, which share one compiled module. Python needs processes.
"""

import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures import Executor as Executor
from contextlib import closing, contextmanager
from functools import cached_property, partial
from multiprocessing import current_process, get_all_start_methods, get_start_method, parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from time import perf_counter
from types import ModuleType
from typing import TypeVar

from attrs import evolve

from rulekit.batch.batches import Setup
from rulekit.batch.tallies import Tally
from rulekit.batch.wasm_batches import WasmBatchPlayer, batch_player
from rulekit.errors import RulekitError

Progress = Callable[[int, int], object]
T = TypeVar("T")
R = TypeVar("R")
_Timed = tuple[Tally, float]

BLOCK = 10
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
        self.table = batch_player(setup)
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


def workers_for(jobs: int | None) -> int:
    # A worker of a `multiprocessing.Pool` may start no processes of its own.
    return 1 if current_process().daemon else jobs or cores()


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

    def add(run: Run, numbers: range, result: _Timed) -> None:
        nonlocal done
        tally, seconds = result
        run.add(tally, seconds)
        # What a thread left unplayed is played here, where Ctrl-C can stop it.
        if rest := numbers[tally.games :]:
            run.add(*_timed(run.table.play, rest))
        done += len(numbers)
        if progress:
            progress(done, total)

    def play_here(run: Run, numbers: range) -> None:
        add(run, numbers, _timed(run.table.play, numbers))

    for run in runs:
        play_here(run, run.take(1))
    tasks = ((run, numbers) for run in runs for numbers in run.tasks())
    if executor:
        _hand_out(tasks, partial(_send, executor), jobs or max(cores(), _WORKERS_OF_AN_EXECUTOR), add)
        return
    workers = min(jobs or cores(), 1 + (total - done) // BLOCK)
    compiled = {run: run.table for run in runs if isinstance(run.table, WasmBatchPlayer)}
    if workers > 1 and len(compiled) == len(runs):
        with ThreadPoolExecutor(workers) as threads:
            try:
                _hand_out(
                    tasks,
                    lambda run, numbers: threads.submit(_timed, compiled[run].play_some, numbers),
                    workers,
                    add,
                )
            except BaseException:
                for table in compiled.values():
                    table.stop()
                raise
        return
    is_alone = workers_for(workers) == 1
    while is_alone or sum(run.seconds_left for run in runs) < _WORTH_PROCESSES_SECONDS:
        if not (task := next(tasks, None)):
            return
        play_here(*task)
    with _watched_pool(workers) as pool:
        _hand_out(tasks, partial(_send, pool), workers, add)


def in_threads(
    work: Callable[[T], R], tasks: Iterator[T], workers: int, stop: Callable[[], None]
) -> Iterator[R]:
    """`stop` must make the work under way return at once."""
    with ThreadPoolExecutor(workers) as threads:
        try:
            yield from (
                result for _, result in _in_order(tasks, lambda task: threads.submit(work, task), workers)
            )
        except BaseException:
            stop()
            raise


def in_processes(work: Callable[[T], R], tasks: Iterator[T], workers: int) -> Iterator[R]:
    with _watched_pool(workers) as pool:
        yield from (result for _, result in _in_order(tasks, lambda task: pool.submit(work, task), workers))


@contextmanager
def _watched_pool(workers: int) -> Iterator[Executor]:
    with process_pool(workers) as pool:
        try:
            yield pool
        except BrokenExecutor as error:
            raise RulekitError("A worker process was stopped. With 1 job, none is started.") from error


def _send(executor: Executor, run: Run, numbers: range) -> Future[_Timed]:
    return executor.submit(_play_parcel, run.parcel, numbers)


def _hand_out(
    tasks: Iterator[tuple[Run, range]],
    submit: Callable[[Run, range], Future[_Timed]],
    workers: int,
    add: Callable[[Run, range, _Timed], None],
) -> None:
    with closing(_in_order(tasks, lambda task: submit(*task), workers)) as results:
        for (run, numbers), result in results:
            add(run, numbers, result)


def _in_order(
    tasks: Iterator[T], submit: Callable[[T], Future[R]], workers: int
) -> Generator[tuple[T, R], None, None]:
    """Takes only a few tasks ahead, and on closing cancels those that have not begun."""
    pending: deque[tuple[T, Future[R]]] = deque()

    def collect_down_to(count: int) -> Iterator[tuple[T, R]]:
        while len(pending) > count:
            task, future = pending.popleft()
            yield task, future.result()

    try:
        for task in tasks:
            pending.append((task, submit(task)))
            yield from collect_down_to(workers * _TASKS_PER_WORKER - 1)
        yield from collect_down_to(0)
    finally:
        for _, future in pending:
            future.cancel()


def _timed(play: Callable[[range], Tally], numbers: range) -> _Timed:
    start = perf_counter()
    return play(numbers), perf_counter() - start


def _play_parcel(parcel: bytes, numbers: range) -> _Timed:
    if getattr(_worker, "parcel", None) != parcel:
        _worker.table, _worker.parcel = batch_player(pickle.loads(parcel)), parcel
    return _timed(_worker.table.play, numbers)


def _serve_quietly() -> None:
    """Ctrl-C ends a worker without a traceback, and no worker outlives a parent that was killed."""
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
