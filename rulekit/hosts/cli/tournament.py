"""`rulekit tournament`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from rulekit.hosts.cli import measuring, options
from rulekit.hosts.cli.measuring import share_in_words
from rulekit.hosts.cli.seats import add_bots, seats_given
from rulekit.hosts.terminal.output import say_json, say_lines, table_lines
from rulekit.stats import sweeps
from rulekit.stats.exports import figure_of
from rulekit.stats.tournaments import Entrant, Tournament, tournament
from rulekit.view.wording import counted

_MOST_IN_A_CROSS_TABLE = 6


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=options.GAME_HELP)
    options.add_players(parser)
    options.add_batch(parser, "how many deals to play in each seating (default: up to 10,000)")
    add_bots(parser)
    parser.epilog = (
        "--bot a,b,c names those who take part. Without it, the game's own bots, random and clever do. "
        "--set NAME=15..30 sweeps a setting that only bots read, and enters such a bot once for each value."
    )


def run(args: Namespace) -> int:
    plain, swept = sweeps.split(args.set)
    game = options.load_game(args.game, Namespace(set=plain))
    with measuring.playing("tournament", args) as arguments:
        del arguments["seats"]
        bots = seats_given(args) if args.bot or args.speed or args.errors else []
        found = tournament(game, bots=bots, sweep=swept, **arguments)
    if args.json:
        say_json(_json(found))
    else:
        say_lines(_lines(found))
    return 0


def _json(found: Tournament) -> dict[str, Any]:
    plain = ("players", "seed", "deals", "games", "unfinished", "together", "skill", "fairness")
    return {
        "ok": True,
        "game": found.game.id,
        "title": found.game.title,
        "set": list(found.game.overrides),
        **{name: getattr(found, name) for name in plain},
        "standings": [
            {
                **{name: getattr(one, name) for name in ("name", "best_place", "worst_place", "beats")},
                "score": figure_of(one.score),
                "against": {rival: figure_of(score) for rival, score in one.against.items()},
            }
            for one in found.standings
        ],
        "seats": [*map(figure_of, found.seats)],
    }


def _lines(found: Tournament) -> Iterator[str]:
    title, standings = ", ".join([found.game.title, *found.game.overrides]), found.standings
    played = f"{counted(found.deals, 'deal')} in each of {found.games // found.deals:,} seatings"
    yield f"{title}: {len(standings)} bots, {counted(found.players, 'player')}, {played}, seed {found.seed}"
    if found.together:
        yield "Nobody plays against another here, so each bot has the table to itself."
    if found.unfinished:
        counts = "lost" if found.together else "drawn"
        yield f"{found.unfinished:,} of {found.games:,} games did not finish, and count as {counts}."
    table = [["place", "bot", "games won" if found.together else "share of the points"]]
    table += [[_place(one), one.name, share_in_words(one.score)] for one in standings]
    if not found.together and 2 < len(standings) <= _MOST_IN_A_CROSS_TABLE:
        table[0] += [f"v {rival.name}" for rival in standings]
        for row, one in zip(table[1:], standings, strict=True):
            row += [
                f"{one.against[rival.name].value:.1%}" if rival is not one else "-" for rival in standings
            ]
    yield ""
    yield from table_lines(table)
    if found.seats:
        yield "\nEvery bot has every seat equally often, so the seats' edge is no part of those figures."
        seats = [[f"  seat {seat}", share_in_words(share)] for seat, share in enumerate(found.seats, 1)]
        yield from table_lines(seats)
        yield f"  {found.fairness}"
    if found.skill:
        yield "\n" + found.skill.replace("\u00a0", " ")
    yield "\nBrackets hold 95% intervals. A range of places takes in all that chance could explain."


def _place(one: Entrant) -> str:
    return (
        f"{one.best_place} to {one.worst_place}" if one.worst_place > one.best_place else str(one.best_place)
    )
