"""`rulekit compare`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import cycle, zip_longest
from typing import NamedTuple

from attrs import asdict

from rulekit.base.errors import InputError
from rulekit.base.files import write_new
from rulekit.batch.setups import name_of
from rulekit.hosts.cli import measuring
from rulekit.hosts.cli.options import GAME_HELP, add_player_counts, load_game
from rulekit.hosts.terminal.output import complain, say, say_csv, say_json, say_lines, table_lines
from rulekit.loader.load import load_with_overrides
from rulekit.model.game import Game
from rulekit.stats import sweeps
from rulekit.stats.charts import chart
from rulekit.stats.comparison import Comparison, compare_by_players
from rulekit.stats.estimates import Estimate
from rulekit.stats.exports import csv_of, json_of
from rulekit.stats.simulation import Simulation
from rulekit.stats.verdicts import Fairness, Verdict, percent
from rulekit.view.wording import counted


class _Row(NamedTuple):
    found: Simulation
    verdict: Verdict | None
    fairness: Fairness | None


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", nargs="+", metavar="GAME", help=f"{GAME_HELP}. The first is the yardstick")
    add_player_counts(parser)
    measuring.add_measuring(parser)
    described = "also say whether no seat wins more than this many points more often than another"
    parser.add_argument("--fair-within", type=measuring.points, metavar="POINTS", help=described)
    measuring.add_chart(parser, "also draw the results")
    parser.epilog = (
        "A lone variant is compared with its base, and a lone game with --set with itself as it was. "
        "--set sweeps as NAME=4..16, as NAME=4..16:2 for every second value, or as NAME=5,10,20."
    )


def run(args: Namespace) -> int:
    measuring.check_outputs(args, args.chart)
    games, place = _games(args)
    with measuring.playing("compare", args) as arguments:
        ordered = [games[place], *games[:place], *games[place + 1 :]]
        comparisons = compare_by_players(ordered, executor=None, fair_within=args.fair_within, **arguments)
    names = _names(games)
    rows = [row for comparison in comparisons for row in _rows(comparison, place)]
    baselines = range(place, len(rows), len(games))
    if args.chart:
        write_new(args.chart, _chart(names, rows, baselines))
    if args.json:
        results = [_json(row, baselines[n // len(games)]) for n, row in enumerate(rows)]
        say_json({"ok": True, "seed": args.seed, "baseline": place, "results": results})
    elif args.csv:
        fairness = [row.fairness for row in rows if row.fairness]
        say_csv(csv_of([(row.found, row.verdict) for row in rows], fairness))
    else:
        for comparison in comparisons:
            say_lines([*_lines(names, _rows(comparison, place), place), ""])
        say("Turns and wins are of finished games, with 95% margins.")
        say("A verdict names only what chance cannot explain.")
    if args.chart:
        (complain if args.json or args.csv else say)(f"The chart is in {args.chart}.")
    return 0


def _rows(comparison: Comparison, place: int) -> list[_Row]:
    columns = zip_longest(
        [comparison.first, *comparison.others], [None, *comparison.verdicts], comparison.fairness
    )
    first, *others = (_Row(*cells) for cells in columns)
    return [*others[:place], first, *others[place:]]


def _json(row: _Row, baseline: int) -> dict[str, object]:
    return {
        **json_of(row.found),
        "verdict": asdict(row.verdict) if row.verdict else None,
        "fairness": asdict(row.fairness) if row.fairness else None,
        "baseline": baseline,
    }


def _chart(names: Sequence[str], rows: Sequence[_Row], baselines: Sequence[int]) -> str:
    first = rows[baselines[0]].found
    labelled = [(name, row.found) for name, row in zip(cycle(names), rows, strict=False)]
    if len(baselines) == 1:
        return chart(labelled, baselines, measuring.setup_in_words(first))
    labelled = [(f"{name}, {counted(found.players, 'player')}", found) for name, found in labelled]
    return chart(labelled, baselines, f"Seed {first.seed}")


def _games(args: Namespace) -> tuple[list[Game], int]:
    """The games in the order shown, and the place of the one that the others are measured against."""
    plain, axes = sweeps.split(args.set)
    sweeps.check_size(len(args.game) * sweeps.size_of(axes))
    swept = sweeps.grid_of(axes)
    first, *others = (load_game(reference, Namespace(set=plain)) for reference in args.game)
    if swept != [()]:
        games = [load_with_overrides(name, [*plain, *values]) for name in args.game for values in swept]
        same = [n for n, game in enumerate(games[: len(swept)]) if _settings(game) == _settings(first)]
        return (games, same[0]) if same else ([first, *games], 0)
    if others:
        return [first, *others], 0
    if plain or first.base:
        return [load_with_overrides(first.reference if plain else str(first.base)), first], 0
    if args.fair_within or len(args.players or ()) > 1:
        return [first], 0
    raise InputError(f"{first.title} is no variant. Name another game to compare it with, or give --set.")


def _settings(game: Game) -> dict[str, int]:
    return {name: setting.value for name, setting in game.parts.settings.items()}


def _names(games: Sequence[Game]) -> list[str]:
    names = [name_of(game) for game in games]
    distinct = len(set(names)) == len(names)
    return names if distinct else [" ".join([game.reference, *game.overrides]) for game in games]


def _lines(names: Sequence[str], rows: Sequence[_Row], place: int) -> Iterator[str]:
    named = [*zip(names, rows, strict=True)]
    heading = f"{len(rows)} games side by side" if len(rows) > 1 else rows[0].found.game.title
    yield f"{heading}: {measuring.setup_in_words(rows[place].found)}\n"
    table = [["game", "played", "unfinished", "turns", "turns each", "wins or shares, by seat"]]
    for name, (found, *_) in named:
        turns = [_mean(found.turns), _mean(found.turns_each)]
        table.append(
            [name, f"{found.games:,}", percent(found.unfinished / found.games), *turns, _wins(found)]
        )
    yield from table_lines(table)
    if len({row.found.seats for row in rows if row.found.game.choices}) > 1:
        bots = [f"{name}: {row.found.seats[0].bot}" for name, row in named]
        yield f"Each game has its own default bot ({', '.join(bots)}). --bot gives all the same."
    if reports := [*dict.fromkeys(report for row in rows for report in row.found.reports)]:
        yield "\nReports, on average:"
        means = [[f"  {name}", *(_mean(row.found.reports.get(r)) for r in reports)] for name, row in named]
        yield from table_lines([["  game", *reports], *means])
    if verdicts := [[f"  {name}:", row.verdict.text] for name, row in named if row.verdict]:
        yield f"\nAgainst {names[place]}:"
        yield from table_lines(verdicts)
    if fairness := [[f"  {name}:", row.fairness.text] for name, row in named if row.fairness]:
        yield "\nBetween the seats:"
        yield from table_lines(fairness)


def _mean(mean: Estimate | None) -> str:
    return measuring.mean_in_words(mean) if mean else "-"


def _wins(found: Simulation) -> str:
    if not found.wins:
        return "-"
    margin = max(max(wins.high - wins.value, wins.value - wins.low) for wins in found.wins)
    return f"{' '.join(f'{wins.value:5.1%}' for wins in found.wins)} ± {100 * margin:.1f}"
