"""`rulekit compare`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import asdict

from rulekit.cli import measuring
from rulekit.cli.options import GAME_HELP, load_game
from rulekit.engine.story.wording import counted
from rulekit.errors import InputError
from rulekit.files import write_new
from rulekit.loader.load import load_with_overrides
from rulekit.model.game import Game
from rulekit.stats import sweeps
from rulekit.stats.batches import name_of
from rulekit.stats.charts import chart
from rulekit.stats.comparison import compare
from rulekit.stats.exports import csv_of, json_of
from rulekit.stats.simulation import Simulation
from rulekit.stats.verdicts import Verdict, percent
from rulekit.terminal.output import complain, say, say_csv, say_json, say_lines, table_lines

Rows = Sequence[tuple[Simulation, Verdict | None]]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", nargs="+", metavar="GAME", help=f"{GAME_HELP}. The first is the yardstick")
    measuring.add_measuring(parser)
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="also draw the results")
    parser.epilog = (
        "A lone variant is compared with its base, and a lone game with --set with itself as it was. "
        "--set sweeps as NAME=4..16, as NAME=4..16:2 for every second value, or as NAME=5,10,20."
    )


def run(args: Namespace) -> int:
    measuring.check_outputs(args, args.chart)
    if args.chart and args.chart.suffix.lower() != ".svg":
        raise InputError(f"The chart is an SVG picture, so its name must end in .svg, unlike {args.chart}.")
    games, place = _games(args)
    with measuring.playing("compare", args) as arguments:
        found = compare(games[place], *games[:place], *games[place + 1 :], **arguments)
    rows: list[tuple[Simulation, Verdict | None]] = list(zip(found.others, found.verdicts, strict=True))
    rows.insert(place, (found.first, None))
    names = _names(games)
    if args.chart:
        measured = [(name, simulation) for name, (simulation, _) in zip(names, rows, strict=True)]
        write_new(args.chart, chart(measured, place, measuring.table_in_words(found.first)))
    if args.json:
        results = [{**json_of(one), "verdict": asdict(verdict) if verdict else None} for one, verdict in rows]
        say_json({"ok": True, "seed": args.seed, "baseline": place, "results": results})
    elif args.csv:
        say_csv(csv_of(rows))
    else:
        say_lines(_lines(names, rows, place))
    if args.chart:
        (complain if args.json or args.csv else say)(f"The chart is in {args.chart}.")
    return 0


def _games(args: Namespace) -> tuple[list[Game], int]:
    """The games in the order shown, and the place of the one that the others are measured against."""
    plain = [override for override in args.set if not sweeps.is_sweep(override)]
    swept = sweeps.combinations([override for override in args.set if sweeps.is_sweep(override)])
    sweeps.check_size(len(args.game) * len(swept))
    first, *others = (load_game(reference, Namespace(set=plain)) for reference in args.game)
    if swept != [()]:
        games = [load_with_overrides(name, [*plain, *values]) for name in args.game for values in swept]
        same = [n for n, game in enumerate(games[: len(swept)]) if _settings(game) == _settings(first)]
        return (games, same[0]) if same else ([first, *games], 0)
    if others:
        return [first, *others], 0
    if plain or first.base:
        return [load_with_overrides(first.reference if plain else str(first.base)), first], 0
    raise InputError(f"{first.title} is no variant. Name another game to compare it with, or give --set.")


def _settings(game: Game) -> dict[str, int]:
    return {name: setting.value for name, setting in game.parts.settings.items()}


def _names(games: Sequence[Game]) -> list[str]:
    names = [name_of(game) for game in games]
    distinct = len(set(names)) == len(names)
    return names if distinct else [" ".join([game.reference, *game.overrides]) for game in games]


def _lines(names: Sequence[str], rows: Rows, place: int) -> Iterator[str]:
    first = rows[place][0]
    yield f"{counted(len(rows), 'game')} side by side: {measuring.table_in_words(first)}\n"
    table = [["game", "played", "unfinished", "turns", "wins or shares, by seat"]]
    for name, (found, _) in zip(names, rows, strict=True):
        turns = measuring.mean_in_words(found.turns) if found.turns else "-"
        unfinished = percent(found.unfinished / found.games)
        table.append([name, f"{found.games:,}", unfinished, turns, _wins(found)])
    yield from table_lines(table)
    if len({found.seats for found, _ in rows if found.game.choices}) > 1:
        bots = [f"{name}: {found.seats[0].bot}" for name, (found, _) in zip(names, rows, strict=True)]
        yield f"Each game has its own default bot ({', '.join(bots)}). --bot gives all the same."
    yield f"\nAgainst {names[place]}:"
    verdicts = [[f"  {name}:", v.text] for name, (_, v) in zip(names, rows, strict=True) if v]
    yield from table_lines(verdicts)
    yield "\nTurns and wins are of finished games, with 95% margins."
    yield "A verdict names only what chance cannot explain."


def _wins(found: Simulation) -> str:
    if not found.wins:
        return "-"
    margin = max(max(wins.high - wins.value, wins.value - wins.low) for wins in found.wins)
    return f"{' '.join(f'{wins.value:5.1%}' for wins in found.wins)} ± {100 * margin:.1f}"
