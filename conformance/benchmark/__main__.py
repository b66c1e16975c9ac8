"""Prints the table of docs/speed.md. Run `python -m conformance.benchmark` on an idle machine."""

import os
import platform
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from attrs import evolve

from conformance.benchmark import rivals
from rulekit.backends.wasm import host
from rulekit.batch.numbered_games import BatchPlayer
from rulekit.batch.runner import cores
from rulekit.batch.setups import Setup
from rulekit.engine.bots.seeded import Seat
from rulekit.loader.load import load

ROUNDS = 7
GAMES_A_ROUND = 20_000
GAMES_IN_PYTHON = 1_000
CORE_ROUNDS = 3
GAMES_ON_CORES = 600_000

Row = tuple[str, str, str, str, str]


def side_by_side(
    setup: Setup, rival: Callable[[int, int], object], games: int = GAMES_A_ROUND
) -> tuple[str, str, str]:
    """Games a second of CPU time. The two take turns, so that a busy moment costs both alike."""
    player = BatchPlayer(setup)

    def ours(count: int, number: int) -> None:
        player.batch(range(number * count, (number + 1) * count)).play()

    rounds = [(rate(ours, GAMES_A_ROUND, number), rate(rival, games, number)) for number in range(ROUNDS)]
    return compared(*map(median, zip(*rounds, strict=True)))


def rate(play: Callable[[int, int], object], games: int, seed: int) -> float:
    start = process_time()
    play(games, seed)
    return games / (process_time() - start)


def compared(ours: float, theirs: float) -> tuple[str, str, str]:
    return f"{ours:,.0f} games/s", f"{theirs:,.0f} games/s", f"{ours / theirs:.2f}"


def seconds_to_compile(setup: Setup) -> float:
    host._compiled.cache_clear()
    start = process_time()
    BatchPlayer(setup)
    return process_time() - start


def command_seconds(words: str, *, copies: int = 1) -> float:
    start = perf_counter()
    command = [sys.executable, "-m", "rulekit", *words.split()]
    for process in [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(copies)]:
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, command)
    return perf_counter() - start


def command_cpu_seconds(words: str) -> float:
    before = os.times()
    command_seconds(words)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def on_cores() -> tuple[str, str, str]:
    """Two separate commands share nothing, so they show how much the machine's second core can give."""

    def games_a_second(jobs: int, copies: int) -> float:
        words = f"simulate ladybug --players 4 --games {GAMES_ON_CORES // copies} --seed 1 --jobs {jobs}"
        return GAMES_ON_CORES / command_seconds(words, copies=copies)

    rounds = [(games_a_second(2, 1), games_a_second(1, 2)) for _ in range(CORE_ROUNDS)]
    return compared(*map(median, zip(*rounds, strict=True)))


def rows(folder: Path) -> Iterator[Row]:
    for name in ("ladybug", "marienkaefer"):
        row, setup = (f"`{name}`, 4 players", "C"), Setup(load(name), (Seat(),) * 4, 0)
        if rivals.COMPILER:
            yield *row, *side_by_side(setup, rivals.in_c(name, 4, folder))
        else:
            yield *row, "not measured", "there is no C compiler", ""
    for name, (reference, theirs) in rivals.OPENSPIEL_TWINS.items():
        row, setup = (f"`{name}`, random play", "OpenSpiel"), Setup(load(reference), (Seat("random"),) * 2, 0)
        if find_spec("pyspiel"):
            yield *row, *side_by_side(setup, rivals.in_openspiel(theirs))
        else:
            yield *row, "not measured", "OpenSpiel is not installed", ""
    setup = Setup(load("ladybug"), (Seat(),) * 4, 0)
    in_python = BatchPlayer(evolve(setup, engine="python"))
    rates = side_by_side(setup, lambda games, _: in_python.batch(range(games)).play(), GAMES_IN_PYTHON)
    yield "`ladybug`, 4 players", "`--engine python`", *rates
    command_seconds("simulate ladybug --games 1")
    if cores() > 1:
        yield "`ladybug`, 4 players, 2 cores", "2 separate commands", *on_cores()
    yield (
        "compiling `ladybug`",
        "",
        f"{median(seconds_to_compile(setup) for _ in range(ROUNDS)):.2f} s",
        "",
        "",
    )
    warm = median(command_cpu_seconds("check ladybug") for _ in range(ROUNDS))
    yield "`rulekit check ladybug`, warm", "", f"{warm:.2f} s", "", ""


def processor() -> str:
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def main() -> None:
    print("| what | against | rulekit | the other | ratio |\n|---|---|---|---|---|")
    with TemporaryDirectory() as cache:
        # An installed copy has its bytecode cached, so the commands get that here too.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = cache
        for row in rows(Path(cache)):
            print(f"| {' | '.join(row)} |", flush=True)
    python = f"{platform.python_implementation()} {platform.python_version()}"
    print(f"\nMeasured with {python} on {platform.system()}, {processor()}, {cores()} cores.")


if __name__ == "__main__":
    main()
