"""`rulekit odds`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from math import floor, log10

from rulekit.hosts.cli import options
from rulekit.hosts.cli.seats import add_bots, seats_given
from rulekit.hosts.terminal.output import progress, say_json, say_lines, table_lines
from rulekit.probability.odds import Odds, mapped, odds
from rulekit.stats.entrants import bot_in_words
from rulekit.view.wording import counted, listed

_MOST_DECIMALS = 9
_LONGEST_FRACTION_SHOWN = 130


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=options.GAME_HELP)
    options.add_players(parser)
    options.add_set(parser)
    parser.add_argument("--best", action="store_true", help="the odds under best play, in place of bots")
    options.add_json(parser)
    add_bots(parser, built_in="`random`")


def run(args: Namespace) -> int:
    game = options.load_game(args.game, args)
    seats = seats_given(args) if args.bot or args.speed or args.errors else ()
    with progress(game.id, "positions") as report:
        found = odds(game, players=args.players, seats=seats, best=args.best, progress=report)
    if args.json:
        names = ("wins", "nobody_wins", "never_ends", "turns", "reports", "score", "positions", "error")
        table = {"game": game.id, "players": len(found.wins), "bots": [seat.bot for seat in found.seats]}
        figures = {name: getattr(found, name) for name in (*names, "all_visited", "past_limit")}
        say_json(
            {"ok": True, **table, "best": args.best, **figures, "fractions": mapped(str, found.fractions)}
        )
    else:
        say_lines(_lines(found))
    return 0


def _lines(found: Odds) -> Iterator[str]:
    game, exact = found.game, found.fractions or {}
    bots = [bot_in_words(seat) for seat in found.seats]
    who = "best play" if not bots else f"bot {bots[0]}" if len(set(bots)) == 1 else f"bots {listed(bots)}"
    title = ", ".join([game.title, *game.overrides])
    yield f"{title}: {counted(len(found.wins), 'player')}{f' ({who})' if game.choices else ''}\n"

    def row(label: str, value: float, fraction: Fraction | None, *, is_chance: bool = True) -> list[str]:
        is_shown = fraction and fraction.denominator > 1 and len(str(fraction)) <= _LONGEST_FRACTION_SHOWN
        decimals = _sure_decimals(found.chance_error if is_chance else found.error)
        # A float has too few digits for a large figure.
        whole = round((Fraction(value) if fraction is None else fraction) * Fraction(10) ** decimals)
        text = f"{Decimal(f'{whole}e{2 * is_chance - decimals}'):,f}"
        if fraction is not None and "." in text and (fraction * 10**decimals).denominator == 1:
            text = text.rstrip("0").rstrip(".")
        return [label, text + "%" * is_chance, f"= {fraction}" if is_shown else ""]

    rows = [
        row(f"Seat {seat + 1} wins", chance, exact["wins"][seat] if exact else None)
        for seat, chance in enumerate(found.wins)
    ]
    for name, label in ("nobody_wins", "Nobody wins"), ("never_ends", "It never ends"):
        rows += (
            [row(label, getattr(found, name), exact.get(name))]
            if exact.get(name, getattr(found, name))
            else []
        )
    if found.score is not None and abs(found.score - found.wins[0]) > found.chance_error:
        rows.append(row("Seat 1, a draw as half", found.score, exact.get("score")))
    if found.turns is not None:
        rows.append(row("Turns on average", found.turns, exact.get("turns"), is_chance=False))
    for name, mean in found.reports.items():
        rows.append(row(f"Report {name}", mean, exact["reports"][name] if exact else None, is_chance=False))
    yield from (f"  {line}" for line in table_lines(rows))
    bound = (
        f"Before rounding, no figure is off by more than {_rounded_up(found.error)}." if found.error else ""
    )
    yield f"\nWorked out from {counted(found.positions, 'position')} between turns."
    yield bound or "The figures are exact."
    if found.never_ends and found.turns is not None:
        yield "The averages are of the games that end."
    if found.turns is None and found.never_ends < 1:
        yield "There are no averages, as they hang on answers that are too close to tell apart."
    if found.past_limit:
        yield (
            f"They count games that are played on past the limit of {counted(game.turn_limit, 'turn')}. "
            f"About {Decimal(f'{100 * found.past_limit:.3g}'):f}% of all games end only then, "
            "and the other commands stop those unfinished."
        )
    if not found.all_visited:
        yield "Play that passes up a win on the spot was searched for faults only part of the way."


def _sure_decimals(error: float) -> int:
    """It is below 0 if even the units are in doubt."""
    return min(_MOST_DECIMALS, -floor(log10(2 * error)) - 1) if error else _MOST_DECIMALS


def _rounded_up(error: float) -> str:
    return f"{10.0 ** (floor(log10(error)) + 1):.{max(0, -floor(log10(error)) - 1)}f}"
