"""Prints the table of docs/speed.md. Run `python -m conformance.benchmark` on an idle machine."""

import os
import platform
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, geometric_mean, median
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
from rulekit.stats.simulation import setups_for

ROUNDS = 5
SECONDS_A_ROUND = 0.12
CORE_ROUNDS = 3
GAMES_ON_CORES = 600_000
GAMES_COUNTED = 1_000

Row = tuple[str, str, str, str, str]
# It plays a number of games from a seed, and gives the CPU time that they took.
Side = Callable[[int, int], float]


def timed(play: Callable[[int, int], object]) -> Side:
    def side(games: int, seed: int) -> float:
        start = process_time()
        play(games, seed)
        return process_time() - start

    return side


def in_rulekit(setup: Setup) -> Side:
    player = BatchPlayer(setup)
    player.speed_up()
    return timed(lambda games, number: player.batch(range(number * games, (number + 1) * games)).play())


def side_by_side(*sides: Side) -> list[float]:
    """Games a second. The sides take turns, so that a busy moment costs all alike."""

    def games_a_round(side: Side) -> int:
        games = 20
        while side(games, 0) < SECONDS_A_ROUND:
            games *= 2
        return games

    counts = [*map(games_a_round, sides)]
    rounds = [
        [n / side(n, number) for side, n in zip(sides, counts, strict=True)] for number in range(ROUNDS)
    ]
    return [*map(median, zip(*rounds, strict=True))]


def compared(ours: float, theirs: float, unit: str = "games") -> tuple[str, str, str]:
    def rounded(rate: float) -> str:
        return f"{float(f'{rate:.3g}'):,.0f} {unit}/s"

    return rounded(ours), rounded(theirs), f"{float(f'{ours / theirs:.3g}'):g}"


def mean_of(rows: Sequence[Row], what: str) -> Row:
    return (
        f"geometric mean of {what}",
        rows[0][1],
        "",
        "",
        f"{geometric_mean(float(r[-1]) for r in rows):.3g}",
    )


def against_openspiel() -> Iterator[Row]:
    rows: list[Row] = []
    for name, twin in rivals.OPENSPIEL_TWINS.items():
        setup = Setup(load(twin.rules), (Seat("random"),) * 2, 0)
        ours, theirs = side_by_side(in_rulekit(setup), timed(rivals.in_openspiel(twin)))
        ours *= rivals.our_moves(twin, GAMES_COUNTED)
        theirs *= fmean(rivals.their_moves(twin, GAMES_COUNTED))
        rows.append((f"`{name}`", "OpenSpiel", *compared(ours, theirs, "moves")))
        yield rows[-1]
    yield mean_of(rows, "those eight")


def against_release(python: str, rules: str | Path, players: int | None = None) -> Row:
    (setup,) = setups_for([load(rules)], players, (), 0, "wasm")
    with rivals.in_release(python, rules, len(setup.seats)) as theirs:
        rates = side_by_side(in_rulekit(setup), theirs)
    return f"`{Path(rules).stem}`" + f", {players} players" * bool(players), "before", *compared(*rates)


def all_against_release(python: str) -> Iterator[Row]:
    for name in ("ladybug", "marienkaefer"):
        yield against_release(python, name, 4)
    for name in ("plain-morris", "plain-hex", "meld13"):
        yield against_release(python, rivals.HERE / f"{name}.rules")
    rows = [against_release(python, path) for path in sorted(rivals.HERE.glob("untuned/*.rules"))]
    yield from (*rows, mean_of(rows, "those six")) if rows else ()


def seconds_to_compile(setup: Setup) -> tuple[float, float]:
    """The plain module, and then the one with shortcuts."""
    host._compiled.cache_clear()
    start = process_time()
    player, between = BatchPlayer(setup), process_time()
    player.speed_up()
    return between - start, process_time() - between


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


def rows(folder: Path, before: str | None) -> Iterator[Row]:
    if find_spec("pyspiel"):
        yield from against_openspiel()
    else:
        yield "random play", "OpenSpiel", "not measured", "OpenSpiel is not installed", ""
    if before:
        yield from all_against_release(before)
    for name in ("ladybug", "marienkaefer"):
        row, setup = (f"`{name}`, 4 players", "C"), Setup(load(name), (Seat(),) * 4, 0)
        if rivals.COMPILER:
            yield *row, *compared(*side_by_side(in_rulekit(setup), timed(rivals.in_c(name, 4, folder))))
        else:
            yield *row, "not measured", "there is no C compiler", ""
    setup = Setup(load("ladybug"), (Seat(),) * 4, 0)
    rates = side_by_side(in_rulekit(setup), in_rulekit(evolve(setup, engine="python")))
    yield "`ladybug`, 4 players", "`--engine python`", *compared(*rates)
    command_seconds("simulate ladybug --games 1")
    if cores() > 1:
        yield "`ladybug`, 4 players, 2 cores", "2 separate commands", *on_cores()
    plain, quick = map(median, zip(*(seconds_to_compile(setup) for _ in range(ROUNDS)), strict=True))
    yield "compiling `ladybug`, then its shortcuts", "", f"{plain:.2f} s, {quick:.2f} s", "", ""
    warm = median(command_cpu_seconds("check ladybug") for _ in range(ROUNDS))
    yield "`rulekit check ladybug`, warm", "", f"{warm:.2f} s", "", ""


def processor() -> str:
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--before", metavar="PYTHON", help="a Python that has the last release installed")
    before = parser.parse_args().before
    print("| what | against | rulekit | the other | ratio |\n|---|---|---|---|---|")
    with TemporaryDirectory() as cache:
        # An installed copy has its bytecode cached, so the commands get that here too.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = cache
        for row in rows(Path(cache), before):
            print(f"| {' | '.join(row)} |", flush=True)
    python = f"{platform.python_implementation()} {platform.python_version()}"
    print(f"\nMeasured with {python} on {platform.system()}, {processor()}, {cores()} cores.")


if __name__ == "__main__":
    main()
