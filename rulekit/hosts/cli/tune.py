"""`rulekit tune`"""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rulekit.base.errors import InputError
from rulekit.base.files import check_free, write_new
from rulekit.base.quoting import command_line
from rulekit.conform.report import failure_json, result_json, result_lines
from rulekit.hosts.cli import measuring, options
from rulekit.hosts.cli.seats import add_bots
from rulekit.hosts.terminal.output import say_json, say_lines, table_lines
from rulekit.loader.library import with_suffix
from rulekit.stats import sweeps
from rulekit.stats.exports import figure_of, json_of
from rulekit.stats.tuning.goals import Bounds, Goal
from rulekit.stats.tuning.search import Tuning, tune
from rulekit.view.wording import counted, listed

_NUMBER = r"\s*(-?\d{1,15}(?:\.\d+)?%?)?\s*"
_LABELS = {"turns_each": "turns each", "gap": "gap between seats", "unfinished": "unfinished games"}
_VERDICTS = {True: "met", False: "missed", None: "not settled"}
_MOST_NAMED = 3


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=options.GAME_HELP)
    goals = parser.add_argument_group(
        "goals", "Give one or more. A range may be open at one end, as ..12 is."
    )
    goals.add_argument("--turns-each", type=_bounds, metavar="LOW..HIGH", help="the turns for each player")
    described = "the most by which one seat's share of wins may exceed another's"
    goals.add_argument("--fair-within", type=measuring.points, metavar="POINTS", help=described)
    goals.add_argument(
        "--report",
        type=_report,
        action="append",
        default=[],
        metavar="NAME=LOW..HIGH",
        help="a report's mean",
    )
    parser.add_argument("--out", metavar="FILE", help="write the variant to this new file")
    options.add_player_counts(parser)
    options.add_batch(parser, "the most games for one combination (default: 200,000, or fewer if long)")
    add_bots(parser)
    parser.epilog = (
        "--set gives the values to try: NAME=4..16, NAME=4..16:2 for every second, or NAME=5,10,20."
    )


def _bounds(text: str) -> Bounds:
    found = re.fullmatch(rf"{_NUMBER}\.\.{_NUMBER}", text)
    if not found or not any(found.groups()):
        raise ArgumentTypeError(f"`{text}` is not a range such as 10..12, ..12 or 10..")
    low, high = (
        None if end is None else float(end.removesuffix("%")) / (100 if "%" in end else 1)
        for end in found.groups()
    )
    return low, high


def _report(text: str) -> tuple[str, Bounds]:
    name, equals, bounds = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"`{text}` is not a name and a range, such as tricks=10..20")
    return name.strip(), _bounds(bounds)


def run(args: Namespace) -> int:
    path = None if args.out is None else Path(with_suffix(args.out))
    if path:
        if path.stem.startswith(".") or not args.out.isprintable():
            raise InputError(f"`{args.out}` cannot name a variant. Try one such as `shorter.rules`.")
        check_free(path)
    plain, ranges = sweeps.split(args.set)
    game = options.load_game(args.game, Namespace(set=plain))
    with measuring.playing("tune", args, "combinations") as arguments:
        goals = {"turns_each": args.turns_each, "gap": args.fair_within, "reports": dict(args.report)}
        found = tune(game, ranges, path=path, **goals, **arguments)
    saved = write_new(path, found.variant) if path and found.met else None
    if args.json:
        say_json(_json(found, args.seed, saved))
    else:
        say_lines(_lines(found, args.seed))
        say_lines(_about_variant(found, saved, is_wanted=bool(path)))
    return 0 if found.ok else 1


def _json(found: Tuning, seed: int, saved: Path | None) -> dict[str, Any]:
    plain = ("ok", "met", "settings", "variant", "combinations", "tried", "games", "unsettled", "skipped")
    suite = found.conformance
    return {
        **{name: getattr(found, name) for name in plain},
        "game": found.game.id,
        "seed": seed,
        "goals": [
            {name: getattr(goal, name) for name in ("name", "low", "high", "players", "met")}
            | {"measured": figure_of(goal.measured)}
            for goal in found.goals
        ],
        "results": [*map(json_of, found.simulations)],
        "conform": result_json(suite) if suite else None,
        "failures": [failure_json(suite.game, failure) for failure in suite.failures] if suite else [],
        "saved": str(saved) if saved else None,
    }


def _lines(found: Tuning, seed: int) -> Iterator[str]:
    tried = f"{found.tried:,} of {counted(found.combinations, 'combination')}"
    yield f"{found.game.title}: tried {tried}, the nearest first, in {found.games:,} games, seed {seed}"
    if found.skipped:
        values, problem = next(iter(found.skipped.items()))
        yield f"{len(found.skipped):,} could not be played. With {values}:\n{problem}"
    if found.unsettled:
        more = len(found.unsettled) - _MOST_NAMED
        named = "; ".join(found.unsettled[:_MOST_NAMED]) + f"; and {more:,} more" * (more > 0)
        yield f"Too close to call, which more --games might settle: {named}."
    settings = listed([f"{name} = {value}" for name, value in found.settings.items()])
    if found.met:
        yield f"\nThe goals are met with {settings}."
    else:
        meets = "was shown to meet" if found.unsettled else "meets"
        yield f"\nNo combination {meets} the goals. The nearest is {settings}."
    for fresh in found.simulations:
        yield f"In {counted(fresh.games, 'fresh game')} of {measuring.setup_in_words(fresh)}:"
        rows = [_row(goal) for goal in found.goals if goal.players == fresh.players]
        yield from table_lines([["  goal", "wanted", "found (95% interval)", ""], *rows])
    if suite := found.conformance:
        yield ""
        if not suite.ok:
            yield "But these settings break the game.\n"
            yield from result_lines(suite)
            return
        changes = f", with {counted(suite.to_look_at, 'change')} to look at" * bool(suite.to_look_at)
        yield f"`conform` passed{changes}."


def _row(goal: Goal) -> list[str]:
    scale, unit = {"gap": (100, " points"), "unfinished": (100, "%")}.get(goal.name, (1, ""))
    low, high = (None if end is None else f"{scale * end:,g}" for end in (goal.low, goal.high))
    wanted = f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"
    figure = "-"
    if seen := goal.measured:
        figure = f"{scale * seen.value:,.2f} ({scale * seen.low:,.2f} to {scale * seen.high:,.2f})"
    label = _LABELS.get(goal.name, goal.name.replace(":", " "))
    return [f"  {label}", wanted + unit, figure, _VERDICTS[goal.met]]


def _about_variant(found: Tuning, saved: Path | None, *, is_wanted: bool) -> Iterator[str]:
    if saved:
        yield f"\nWrote {saved}. To see all that it changes: {command_line(['rulekit', 'conform', saved])}"
    elif found.met:
        yield f"\n{found.variant.rstrip()}"
    elif is_wanted:
        yield "\nNo file is written."
