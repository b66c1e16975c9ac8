"""Runs another program within limits, and leaves none of its processes behind."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from threading import Thread, current_thread, main_thread
from time import monotonic
from typing import IO

from attrs import frozen

OUTPUT_BYTES = 100_000_000
_CHUNK = 1 << 16
_POLL_SECONDS = 0.01
_DRAIN_SECONDS = 2.0
_NOT_STARTED_BY_SH, _NOT_STARTED_BY_CMD = (126, 127), 9009
_FIRST_WORD = re.compile(r'[\s@(]*(?:"([^"]*)"|([^\s&|<>]*))')
_BUILT_INTO_CMD = re.compile(
    r"(call|cd|chdir|cls|copy|del|dir|echo|erase|exit|for|if|md|mkdir|move|path|pushd|rd|ren|rmdir|set"
    r"|setlocal|start|type)([./\\]|$)",
    re.IGNORECASE,
)


@frozen
class Ran:
    """`stopped` says why, if the program was not let end by itself."""

    output: bytes
    errors: bytes
    code: int
    stopped: str = ""
    never_started: bool = False


class _Collector(Thread):
    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self.stream = stream
        self.data = bytearray()
        self.start()

    @property
    def is_full(self) -> bool:
        return len(self.data) > OUTPUT_BYTES

    def run(self) -> None:
        with self.stream:
            while not self.is_full and (chunk := os.read(self.stream.fileno(), _CHUNK)):
                self.data += chunk


@contextmanager
def _leaving_in_order() -> Iterator[None]:
    """A signal that ends rulekit would not reach the program, which has a session of its own."""
    names = ("SIGTERM", "SIGHUP") if current_thread() is main_thread() else ()
    signals = [getattr(signal, name) for name in names if hasattr(signal, name)]
    fatal = [number for number in signals if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


@_leaving_in_order()
def run_program(command: str, environment: Mapping[str, str], seconds: float) -> Ran:
    process = subprocess.Popen(
        command,
        shell=True,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
    )
    try:
        assert process.stdout and process.stderr
        output, errors = collectors = _Collector(process.stdout), _Collector(process.stderr)
        deadline = monotonic() + seconds
        while process.poll() is None and monotonic() < deadline and not (output.is_full or errors.is_full):
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        stopped = f"had not ended after {seconds:g} s" if process.returncode is None else ""
    finally:
        _kill_all(process)
    for collector in collectors:
        collector.join(_DRAIN_SECONDS)
    if output.is_full or errors.is_full:
        stopped = f"printed more than {OUTPUT_BYTES:,} bytes"
    code = process.returncode
    never_started = not output.data and not stopped and is_start_failure(command, code, sys.platform)
    return Ran(bytes(output.data), bytes(errors.data[-_CHUNK:]), code, stopped, never_started)


def is_start_failure(command: str, code: int, platform: str) -> bool:
    """Whether the exit code is the shell's own, for a program that it could not find or start."""
    if platform != "win32":
        return code in _NOT_STARTED_BY_SH
    if code != 1:
        return code == _NOT_STARTED_BY_CMD
    # cmd.exe may also exit with a plain 1, and its message is in the user's language.
    match = _FIRST_WORD.match(os.path.expandvars(command))
    program = (match[1] or match[2]) if match else ""
    return bool(program) and not (
        _BUILT_INTO_CMD.match(program) or shutil.which(program) or os.path.lexists(program)
    )


def _kill_all(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        with suppress(OSError):
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        # If taskkill has failed, the wait below must still end.
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
