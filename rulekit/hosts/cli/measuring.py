"""What the commands that measure a game share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from math import isfinite
from pathlib import Path
from typing import Any

from rulekit.base.errors import InputError
from rulekit.base.files import check_free
from rulekit.hosts.cli import options
from rulekit.hosts.cli.seats import add_bots, seats_given
from rulekit.hosts.terminal.output import progress
from rulekit.stats.entrants import bot_in_words
from rulekit.stats.estimates import Estimate
from rulekit.stats.simulation import Simulation
from rulekit.view.wording import counted, listed


def add_measuring(parser: ArgumentParser) -> None:
    options.add_batch(parser, "how many games to play (default: 10,000, or fewer if they are long)")
    parser.add_argument("--csv", action="store_true", help="print CSV, with a row for each game")
    add_bots(parser)


def add_chart(parser: ArgumentParser, described: str) -> None:
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help=described)


def points(text: str) -> float:
    """Percentage points, as a share."""
    try:
        if 0 < (number := float(text.removesuffix("%"))) < 100:
            return number / 100
    except ValueError:
        pass
    raise ArgumentTypeError(f"`{text}` is not a number of points between 0 and 100, such as 2")


def check_outputs(args: Namespace, *paths: Path | None) -> None:
    """Before the games are played, so that nobody waits for a refusal."""
    if args.json and args.csv:
        raise InputError("Give --json or --csv, not both.")
    if args.chart and args.chart.suffix.lower() != ".svg":
        raise InputError(f"The chart is an SVG picture, so its name must end in .svg, unlike {args.chart}.")
    wanted = [path for path in paths if path]
    if len(set(wanted)) < len(wanted):
        raise InputError("Each file needs a name of its own.")
    for path in wanted:
        check_free(path)


@contextmanager
def playing(label: str, args: Namespace, unit: str = "games") -> Iterator[dict[str, Any]]:
    """The arguments that they share, with a progress bar."""
    with progress(label, unit) as report:
        passed_on = {name: getattr(args, name) for name in ("players", "games", "seed", "jobs")}
        yield {
            **passed_on,
            "seats": seats_given(args),
            "progress": report,
            "engine": options.engine_given(args),
        }


def setup_in_words(found: Simulation) -> str:
    """As in "4 players (bot careful), seed 7"."""
    bots = [bot_in_words(seat) for seat in found.seats]
    who = f" (bot {bots[0]})" if len(set(bots)) == 1 else f" (bots {listed(bots)})"
    return f"{counted(found.players, 'player')}{who if found.game.choices else ''}, seed {found.seed}"


def mean_in_words(mean: Estimate) -> str:
    """With as many decimals as it takes to show the margin."""
    margin = mean.high - mean.value
    decimals = next((n for n in (1, 2, 3) if not margin or margin >= 2 * 10**-n), 4)
    return f"{mean.value:,.{decimals}f}" + (f" ± {margin:,.{decimals}f}" if isfinite(margin) else "")


def share_in_words(share: Estimate) -> str:
    return f"{share.value:.1%} ({100 * share.low:.1f} to {100 * share.high:.1f})"
