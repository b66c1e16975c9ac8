"""All printing goes through here, so that nobody's text can command the terminal."""

import io
import json
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from errno import EINVAL
from pathlib import Path
from typing import TextIO

from rulekit.base.files import csv_bytes
from rulekit.syntax.decoding import printable


class OutputError(OSError):
    """Standard output cannot be written."""


def use_safe_streams() -> None:
    """A terminal that cannot show a letter gets an escape for it, not a crash."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            # It was closed, or this is a Windows program without a console.
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def say(text: str = "") -> None:
    with _writing():
        print(printable(text))


def say_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)
    flush()


def say_csv(text: str) -> None:
    """Sent to a file of its own, it is written for a spreadsheet. A terminal or a pipe gets plain text."""
    if _is_empty_file(sys.stdout):
        with _writing():
            sys.stdout.buffer.write(csv_bytes("".join(f"{printable(line)}\n" for line in text.splitlines())))
    else:
        say_lines(text.splitlines())


def complain(text: str) -> None:
    """To standard error. If that cannot be written, only the exit code is left to tell."""
    try:
        flush()
    finally:
        try:
            print(printable(text), file=sys.stderr, flush=True)
        except OSError:
            _discard(sys.stderr)


def say_json(data: Mapping[str, object]) -> None:
    with _writing():
        print(json.dumps(data, indent=2))


def flush() -> None:
    with _writing():
        sys.stdout.flush()


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        _discard(sys.stdout)
        # Windows calls a closed pipe an invalid argument.
        if isinstance(error, BrokenPipeError) or (os.name == "nt" and error.errno == EINVAL):
            raise BrokenPipeError from None
        raise OutputError(error.errno, error.strerror) from None


def _discard(stream: TextIO) -> None:
    """Python flushes once more on its way out, and would complain."""
    with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _is_empty_file(stream: TextIO) -> bool:
    flush()
    try:
        status = os.fstat(stream.fileno())
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size


def table_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


@contextmanager
def progress(label: str, unit: str = "games", total: int = 0) -> Iterator[Callable[..., None]]:
    """Yields a function to call with the amount done so far, and perhaps a new total.

    The bar shows on a terminal, once a run is long.
    """
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from tqdm import tqdm

    def report(done: int, total: int = total) -> None:
        bar.total = total
        bar.update(done - bar.n)

    with tqdm(desc=printable(label), total=total, unit=f" {unit}", delay=1, leave=False) as bar:
        yield report


@contextmanager
def share_done(label: str) -> Iterator[Callable[[float], None]]:
    """Like `progress`, for work that knows only what share of it is done."""
    with progress(label, "%", 100) as report:
        yield lambda share: report(int(share * 100))
