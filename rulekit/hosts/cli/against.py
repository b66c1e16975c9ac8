"""The part of `rulekit conform` that checks another program, or its saved log."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from rulekit.base.errors import InputError
from rulekit.hosts.cli.options import load_game, whole_number
from rulekit.hosts.terminal.output import progress, say_json, say_lines

_GAMES = 200
_SECONDS = 20
_LONGEST_WAIT = 86_400


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("checking another program")
    source = group.add_mutually_exclusive_group()
    source.add_argument(
        "--against",
        type=_filled,
        metavar="COMMAND",
        help="run this command, and check the log that it prints",
    )
    source.add_argument("--log", type=_filled, metavar="FILE", help="check a saved log")
    group.add_argument(
        "--timeout",
        type=whole_number(1, _LONGEST_WAIT),
        default=_SECONDS,
        metavar="SECONDS",
        help=f"how long one run of the command may take (default: {_SECONDS})",
    )


def _filled(text: str) -> str:
    """An unset shell variable must not turn the check of a program into a check of the rules alone."""
    if not text.strip():
        raise ArgumentTypeError("it must not be empty")
    return text


def run(args: Namespace) -> int:
    # Imported here, so that a plain `conform` does not wait for them.
    from rulekit.logs.report import findings_json, findings_lines
    from rulekit.logs.runs import check_file, check_program

    if len(args.game) != 1:
        flag = "--against COMMAND" if args.against else "--log FILE"
        raise InputError(f"Name one game to check against: rulekit conform GAME {flag}")
    game = load_game(args.game[0], args)
    if args.players:
        game.check_players(args.players)
    if args.against:
        games = args.games or _GAMES
        with progress(game.id, total=games) as report:
            findings = check_program(
                game,
                args.against,
                games=games,
                seed=args.seed,
                seconds=args.timeout,
                players=args.players,
                progress=report,
            )
    else:
        findings = check_file(game, Path(args.log), games=args.games, players=args.players)
    if args.json:
        say_json(findings_json(game, findings, args.seed))
    else:
        say_lines(findings_lines(game, findings, seed=args.seed if args.against else None))
    return 1 if findings.failures else 0
