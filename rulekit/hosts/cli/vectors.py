"""`rulekit vectors`: games as logs, chosen to cover every rule."""

from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path

from rulekit.base.files import write_new
from rulekit.hosts.cli import options
from rulekit.hosts.terminal.output import complain, say, say_json
from rulekit.logs.vectors import MOST_GAMES, choose_vectors
from rulekit.logs.writer import log_text
from rulekit.view.wording import counted, listed


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=options.GAME_HELP)
    parser.add_argument("--out", metavar="FILE", help="a new file to write (default: standard output)")
    parser.add_argument(
        "--games",
        type=options.whole_number(1, MOST_GAMES),
        metavar="N",
        help="how many games to export (default: as few as cover the rules)",
    )
    options.add_players(parser)
    options.add_seed(parser)
    options.add_set(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    game = options.load_game(args.game, args)
    vectors = choose_vectors(game, args.seed, games=args.games, players=args.players)
    text = log_text(chain.from_iterable(vectors.games))
    if args.out:
        write_new(Path(args.out), text)
    if args.json:
        found = {"seed": args.seed, "unreached_rules": vectors.unreached_rules, "games": vectors.games}
        say_json({"ok": bool(vectors.complete), **found})
    else:
        if not args.out:
            say(text.removesuffix("\n"))
        tell = say if args.out else complain
        whither = f" to {args.out}" if args.out else ""
        tell(f"Wrote {counted(len(vectors.games), 'game')} of {game.title}{whither}. Seed {args.seed}.")
        tell(f"Rules never reached: {listed(vectors.unreached_rules) or 'none'}.")
    if not vectors.complete:
        complain("None of these games came to an end, so they cannot pass as a log.")
    return 0 if vectors.complete else 1
