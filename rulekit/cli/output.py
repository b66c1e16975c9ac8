"""All printing goes through here, so that nobody's text can command the terminal."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from rulekit.syntax.decoding import printable


def use_safe_streams() -> None:
    """A terminal that cannot show a letter gets an escape for it, not a crash."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def say(text: str = "") -> None:
    print(printable(text))


def say_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)
    sys.stdout.flush()


def complain(text: str) -> None:
    """To standard error."""
    sys.stdout.flush()
    print(printable(text), file=sys.stderr)


def say_json(data: Mapping[str, object]) -> None:
    print(json.dumps(data, indent=2))


def table_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


@contextmanager
def progress(label: str, total: int, unit: str = "games") -> Iterator[Callable[[int], object]]:
    """Yields a function to call with each amount done. The bar shows on a terminal, once a run is long."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(desc=printable(label), total=total, unit=f" {unit}", delay=1, leave=False) as bar:
        yield bar.update


@contextmanager
def share_done(label: str) -> Iterator[Callable[[float], None]]:
    """Like `progress`, for work that knows only what share of it is done."""
    with progress(label, 100, "%") as advance:
        shown = 0

        def report(share: float) -> None:
            nonlocal shown
            advance(int(share * 100) - shown)
            shown = int(share * 100)

        yield report
