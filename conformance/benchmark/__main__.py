"""Prints the table of docs/speed.md. Run `python -m conformance.benchmark` on an idle machine."""

import os
import platform
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from rulekit.engine.bots.seeded import Seat
from rulekit.loader.load import load
from rulekit.stats.parallel import cores
from rulekit.stats.simulation import simulate

ROUNDS = 7
GAMES_A_ROUND = 5_000
CORE_ROUNDS = 5
GAMES_ON_CORES = 60_000

Row = tuple[str, str, str, str, str]


def side_by_side(reference: str, players: int, bot: str | None, rival: str) -> tuple[str, str, str]:
    """Games a second of CPU time. The two take turns, so that a busy moment costs both alike."""
    game, play = load(reference), import_module(f"conformance.benchmark.{rival}").play

    def ours(seed: int) -> None:
        simulate(game, players=players, games=GAMES_A_ROUND, seed=seed, seats=[Seat(bot)], jobs=1)

    def theirs(seed: int) -> None:
        generator = Random(seed)
        for _ in range(GAMES_A_ROUND):
            play(players, generator)

    rounds = [(cpu_seconds(ours, seed), cpu_seconds(theirs, seed)) for seed in range(ROUNDS)]
    our_rate, their_rate = (GAMES_A_ROUND / median(times) for times in zip(*rounds, strict=True))
    return f"{our_rate:,.0f} games/s", f"{their_rate:,.0f} games/s", f"{our_rate / their_rate:.2f}"


def cpu_seconds(action: Callable[[int], None], seed: int) -> float:
    start = process_time()
    action(seed)
    return process_time() - start


def command_seconds(words: str, *, copies: int = 1) -> float:
    start = perf_counter()
    command = [sys.executable, "-m", "rulekit", *words.split()]
    for process in [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(copies)]:
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, command)
    return perf_counter() - start


def on_cores() -> Iterator[Row]:
    """Two separate commands share nothing, so they show how much the machine's second core can give."""

    def seconds(jobs: int, copies: int) -> float:
        words = f"simulate ladybug --players 4 --games {GAMES_ON_CORES // copies} --seed 1 --jobs {jobs}"
        return command_seconds(words, copies=copies)

    rounds = [(seconds(1, 1), seconds(2, 1), seconds(1, 2)) for _ in range(CORE_ROUNDS)]
    one, *others = (GAMES_ON_CORES / median(times) for times in zip(*rounds, strict=True))
    for what, rate in zip(("2 cores", "2 separate commands"), others, strict=True):
        rates = f"{rate:,.0f} games/s", f"{one:,.0f} games/s"
        yield f"`ladybug`, 4 players, {what}", "1 core", *rates, f"{rate / one:.2f}"


def rows() -> Iterator[Row]:
    for name in ("ladybug", "marienkaefer"):
        yield f"`{name}`, 4 players", "plain Python", *side_by_side(name, 4, None, f"plain_{name}")
    pig = "`pig`, 2 random players", "OpenSpiel"
    if find_spec("pyspiel"):
        twin = str(Path(__file__).with_name("pig-as-openspiel.rules"))
        yield *pig, *side_by_side(twin, 2, "random", "openspiel_pig")
    else:
        yield *pig, "not measured", "OpenSpiel is not installed", ""
    command_seconds("simulate ladybug --games 1")
    if cores() > 1:
        yield from on_cores()
    warm = median(command_seconds("check ladybug") for _ in range(ROUNDS))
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
        for row in rows():
            print(f"| {' | '.join(row)} |", flush=True)
    python = f"{platform.python_implementation()} {platform.python_version()}"
    print(f"\nMeasured with {python} on {platform.system()}, {processor()}, {cores()} cores.")


if __name__ == "__main__":
    main()
