"""Prints the rows of docs/speed.md that time whole commands against the first release, on its rule files."""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

# The release's tournaments take minutes, and so these play fewer deals.
DEALS = {"five-dice": 4, "go-fish": 4, "whist": 1}
WHERE = "from rulekit.resources import shipped_folder; print(shipped_folder('spec'))"
# The release's `respond` is a plain function, and needs no storage.
VERDICT = """
import asyncio, gc, inspect, statistics, time
from rulekit.workbench.api import respond

def seconds(passes):
    text, start = f'variant "Mine" of ladybug\\nset passes = {passes}', time.process_time()
    request = {"ask": "conform", "game": "mine.rules", "texts": {"mine.rules": text}, "deep": False}
    if inspect.iscoroutinefunction(respond):
        from rulekit.workbench.storage import MemoryStorage
        assert asyncio.run(respond(request, MemoryStorage({"mine.rules": text.encode()})))["ok"]
    else:
        assert respond(request)["ok"]
    return time.process_time() - start

seconds(10)
gc.freeze()
gc.set_threshold(100_000)
print(statistics.median(map(seconds, range(11, 16))))
"""


def run(python: str, *words: object) -> tuple[str, float]:
    """What it prints, and its CPU time."""
    with TemporaryDirectory() as folder:
        before = os.times()
        ran = subprocess.run(
            [python, *map(str, words)], cwd=folder, capture_output=True, text=True, check=True
        )
        after = os.times()
    return (
        ran.stdout,
        after.children_user + after.children_system - before.children_user - before.children_system,
    )


def row(what: str, ours: float, theirs: float) -> str:
    return f"| {what} | before | {ours:.3g} s | {theirs:.3g} s | {theirs / ours:.2g} |"


def rows(pythons: tuple[str, str]) -> Iterator[str]:
    spec = Path(run(pythons[1], "-c", WHERE)[0].strip())

    def both(command: str, game: Path, *more: object) -> list[tuple[dict, float]]:
        words = "-m", "rulekit", command, game, "--seed", 1, "--jobs", 1, "--json", *more
        return [(json.loads(out), seconds) for out, seconds in (run(python, *words) for python in pythons)]

    # These first runs also fill the caches.
    yield row(
        "`list`", *(median(run(python, "-m", "rulekit", "list")[1] for _ in range(3)) for python in pythons)
    )
    yield row("the workbench's first verdict", *(float(run(python, "-c", VERDICT)[0]) for python in pythons))
    both("conform", spec / "ladybug.rules", "--games", 600)
    for game in (spec / "ladybug.rules", spec / "marienkaefer.rules", *sorted(spec.glob("examples/*.rules"))):
        sides = [(found["results"][0]["games"], seconds) for found, seconds in both("conform", game)]
        ours, theirs = (games / seconds for games, seconds in sides)
        cells = " | ".join(f"{games:,} games in {seconds:.1f} s" for games, seconds in sides)
        yield f"| `conform {game.stem}` | before | {cells} | {ours / theirs:.2g} |"
    for name, deals in DEALS.items():
        sides = both("tournament", spec / "examples" / f"{name}.rules", "--games", deals)
        yield row(f"`tournament {name} --games {deals}`", *(seconds for _, seconds in sides))
    (ours, our_time), (theirs, their_time) = both("mutate", spec / "examples" / "whist.rules")
    yield row(
        f"`mutate whist`, which notices {ours['killed']} against {theirs['killed']}", our_time, their_time
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "--before", metavar="PYTHON", required=True, help="one that has the first release installed"
    )
    before = str(Path(parser.parse_args().before).absolute())
    with TemporaryDirectory() as cache:
        # An installed copy has its bytecode cached, so the commands get that here too.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = cache
        for line in rows((sys.executable, before)):
            print(line, flush=True)


if __name__ == "__main__":
    main()
