"""`rulekit simulate`"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from rulekit.base import limits
from rulekit.base.errors import InputError
from rulekit.base.files import write_all_new
from rulekit.base.quoting import command_line
from rulekit.batch.setups import Setup, recorded
from rulekit.engine.replay.format import replay_text
from rulekit.hosts.cli import measuring
from rulekit.hosts.cli.measuring import mean_in_words, share_in_words
from rulekit.hosts.cli.options import GAME_HELP, add_players, load_game
from rulekit.hosts.terminal.output import complain, say, say_csv, say_json, say_lines, table_lines
from rulekit.stats.charts import options_chart
from rulekit.stats.estimates import Estimate, share
from rulekit.stats.exports import PERCENTILES, csv_of, json_of, options_csv, options_json
from rulekit.stats.options import CAUTION
from rulekit.stats.simulation import Simulation, simulate, tally_of
from rulekit.stats.sweeps import is_sweep
from rulekit.stats.verdicts import fairness_in_words
from rulekit.view.wording import counted

_BARS, _BAR_WIDTH, _SHARE_BAR_WIDTH = 14, 40, 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=GAME_HELP)
    add_players(parser)
    measuring.add_measuring(parser)
    for flag, which in (
        ("longest", "the longest finished game"),
        ("unfinished", "the first unfinished game"),
    ):
        parser.add_argument(f"--save-{flag}", type=Path, metavar="FILE", help=f"save {which} as a replay")
    described = "count how often each option is offered and taken, and how often its taker wins"
    parser.add_argument("--options", action="store_true", help=described)
    measuring.add_chart(parser, "do as --options does, and also draw the results")


def run(args: Namespace) -> int:
    measuring.check_outputs(args, args.save_longest, args.save_unfinished, args.chart)
    for sweep in filter(is_sweep, args.set):
        raise InputError(f"`--set {sweep}` gives several values. `rulekit compare` plays each of them.")
    game = load_game(args.game, args)
    options = args.options or bool(args.chart)
    with measuring.playing(game.id, args) as arguments:
        found = simulate(game, options=options, **arguments)
    tally = tally_of(found)
    wanted = {
        "longest": (args.save_longest, tally.longest[1] if tally.longest else None),
        "unfinished": (args.save_unfinished, tally.first_unfinished),
    }
    texts = {
        path: _replay_text(found, which, path, number)
        for which, (path, number) in wanted.items()
        if path and number is not None
    }
    about = f"{game.title}, {measuring.setup_in_words(found)}"
    write_all_new(texts | ({args.chart: options_chart(found, about)} if args.chart else {}))
    saved = {which: str(path) if path in texts else None for which, (path, _) in wanted.items() if path}
    if args.json:
        say_json({"ok": True, **json_of(found), "options": options_json(found), "saved": saved})
    elif args.csv:
        say_csv(options_csv(found) if options else csv_of([(found, None)]))
    else:
        say_lines(_lines(found, options))
    tell = complain if args.json or args.csv else say
    if args.chart:
        tell(f"\nThe chart is in {args.chart}.")
    for which, path in saved.items():
        if path:
            command = command_line(["rulekit", "replay", Path(path)])
            tell(f"\nThe {which} game is saved. To hear it told: {command}")
        else:
            tell(f"\nNo game was {'finished' if which == 'longest' else which}, so none is saved.")
    return 0


def _replay_text(found: Simulation, which: str, path: Path, number: int) -> str:
    what = "the longest" if which == "longest" else "unfinished at the turn limit"
    note = f"Game {number + 1:,} of {found.games:,} with seed {found.seed}: {what}."
    text = replay_text(recorded(Setup(found.game, found.seats, found.seed), number, note), path.parent)
    if len(text.encode()) > limits.REPLAY_BYTES:
        raise InputError(f"The game is too long to save. A replay has at most {limits.REPLAY_BYTES:,} bytes.")
    return text


def _lines(found: Simulation, options: bool) -> Iterator[str]:
    game = found.game
    title = ", ".join([game.title, *game.overrides])
    yield f"{title}: {counted(found.games, 'game')}, {measuring.setup_in_words(found)}"
    if found.unfinished:
        stopped = f"{counted(found.unfinished, 'game')} did not finish in {counted(game.turn_limit, 'turn')}"
        yield f"{stopped}: {share_in_words(share(found.unfinished, found.games))}."
        yield "The figures below leave them out." if found.turns else "There is nothing else to measure."
    else:
        yield "Every game finished."
    if not found.turns:
        return
    yield f"\nLength: {mean_in_words(found.turns)} turns on average"
    marks = {"shortest": 0, **{f"{percent}%": percent for percent in PERCENTILES}, "longest": 100}
    yield from _indented([list(marks), [f"{found.percentile(percent):,}" for percent in marks.values()]])
    yield ""
    yield from _indented(_histogram(found))
    yield from _wins(found)
    yield from _scores(found)
    sentences = {report.name: report.sentence for report in game.reports}
    if sentences:
        yield "\nReports, on average"
        yield from _indented([[name, mean_in_words(m), sentences[name]] for name, m in found.reports.items()])
    if found.rules:
        yield "\nHow often each rule fires in a game"
        yield from _indented([[name, _firing(mean)] for name, mean in found.rules.items()])
    if options:
        yield from _options(found)
    yield "\nMargins and ranges in brackets are 95% intervals."


def _options(found: Simulation) -> Iterator[str]:
    if not found.game.choices:
        yield "\nNobody has a choice in this game, so there are no options to count."
        return
    for choice in found.game.choices:
        rows = [
            [
                one.option,
                mean_in_words(one.offered),
                share_in_words(one.taken),
                share_in_words(one.taker_wins) if one.taker_wins else "",
                "#" * round(_SHARE_BAR_WIDTH * one.taker_wins.value) if one.taker_wins else "",
            ]
            for one in found.options
            if one.choice == choice
        ]
        yield f"\nOptions at `{choice}`" + ("" if rows else ": it never came up.")
        heads = ["option", "offered in a game", "taken when offered", "its taker wins", ""]
        yield from _indented([heads, *rows]) if rows else ()
    usual = sum(wins.value for wins in found.wins) / found.players
    yield f"\nThe average player wins or shares {usual:.1%} of games.\n{CAUTION}"


def _indented(rows: list[list[str]]) -> list[str]:
    return [f"  {line}" for line in table_lines(rows)]


def _firing(mean: Estimate) -> str:
    return mean_in_words(mean) if mean.value else "never"


def _histogram(found: Simulation) -> list[list[str]]:
    """Bars of a round width. The last takes in the long tail."""
    lengths: Mapping[int, int] = found.lengths
    shortest, usual = min(lengths), found.percentile(99) or 0
    widths = (digit * 10**power for power in range(6) for digit in (1, 2, 5))
    width = next(width for width in widths if usual // width - shortest // width < _BARS)
    last, bars = usual // width, Counter[int]()
    for turns, games in lengths.items():
        bars[min(turns // width, last)] += games
    rows = []
    for bar in range(shortest // width, last + 1):
        low, high = max(shortest, bar * width), max(lengths) if bar == last else (bar + 1) * width - 1
        drawn = "#" * round(_BAR_WIDTH * bars[bar] / max(bars.values()))
        label = f"{low:,} to {high:,}" if high > low else f"{low:,}"
        rows.append([label, f"{bars[bar] / bars.total():6.1%}", drawn])
    return rows


def _scores(found: Simulation) -> Iterator[str]:
    if not (score := found.game.score):
        return
    finished, rows = found.games - found.unfinished, []
    for seat, (mean, sums) in enumerate(zip(found.scores, tally_of(found).scores, strict=True), 1):
        lacking = f"it could not be worked out in {counted(finished - sums.count, 'game')}"
        whose = "all" if score.player is None else f"seat {seat}"
        rows.append([whose, mean_in_words(mean) if mean else "", lacking * (sums.count < finished)])
    yield f"\n{score.label} at the end, on average"
    yield from _indented(rows[:1] if score.player is None else rows)


def _wins(found: Simulation) -> Iterator[str]:
    tally, finished = tally_of(found), found.games - found.unfinished
    rows = [["seat", "wins or shares", *["shares"] * bool(tally.shared_games), "loses"]]
    for seat, (wins, shared) in enumerate(zip(found.wins, found.shared_wins, strict=True)):
        losses = share(finished - tally.wins[seat], finished)
        rows.append(
            [str(seat + 1), *map(share_in_words, [wins, *[shared] * bool(tally.shared_games), losses])]
        )
    yield "\nWins"
    yield from _indented(rows)
    if tally.shared_games:
        yield f"  The win is shared in {share_in_words(share(tally.shared_games, finished))} of games."
    if tally.lost_games:
        yield f"  Nobody wins in {share_in_words(share(tally.lost_games, finished))} of games."
    if sentence := fairness_in_words(found):
        yield f"  {sentence}"
