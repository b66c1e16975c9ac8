"""rulekit conform"""

from argparse import ArgumentParser, Namespace

from rulekit.base.errors import InputError
from rulekit.base.resources import shipped_folder
from rulekit.batch.runner import TaskRunner
from rulekit.conform import saved_failures
from rulekit.conform.diagnosis import with_repairs
from rulekit.conform.report import diagnosis_lines, failure_json, last_line, result_json, result_lines
from rulekit.conform.suite import player_counts, run_suite
from rulekit.conform.versions import SearchPlan
from rulekit.hosts.cli import against, options
from rulekit.hosts.terminal.output import say, say_json, say_lines, share_done
from rulekit.loader import library


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "game", nargs="*", metavar="GAME", help=f"{options.GAME_HELP} (default: the main games)"
    )
    parser.add_argument("--all", action="store_true", help="every shipped game, variant and example game")
    options.add_batch(parser, "how many games to play (default: as many as fit in a few seconds)")
    options.add_players(parser)
    parser.add_argument(
        "--strict", action="store_true", help="exit with 1 also if a variant has changes to look at"
    )
    options.add_code(parser)
    against.add_arguments(parser)


def run(args: Namespace) -> int:
    if args.against or args.log:
        if args.strict:
            raise InputError(
                "`--strict` is about a variant's changes. It does not go with `--against` or `--log`."
            )
        return against.run(args)
    shipped = library.shipped_games()
    main_games = [name for name, path in shipped.items() if path.parent == shipped_folder("spec")]
    references = [*args.game, *shipped] if args.all else args.game or main_games
    games = options.load_games(references, args)
    for game in games:
        player_counts(game, args.players)
    results = []
    for game in games:
        with share_done(game.id) as report:
            result = run_suite(
                game,
                games=args.games,
                players=args.players,
                seed=args.seed,
                replays=saved_failures.FOLDER,
                progress=report,
                engine=options.engine_given(args),
                jobs=args.jobs,
            )
        results.append(result)
        if not args.json:
            say_lines([*result_lines(result, code=args.code), ""])
    # Every verdict is out before this slower work begins.
    plan = SearchPlan(args.seed, args.games, args.players, options.engine_given(args), TaskRunner(args.jobs))
    for place, result in enumerate(results):
        if result.broken and result.game.base:
            with share_done(f"{result.game.id}: causes and repairs") as report:
                results[place] = with_repairs(result, plan, report)
            lines = [*diagnosis_lines(results[place].failures, code=args.code)]
            if lines and not args.json:
                say_lines([f"{result.game.title} ({result.game.id})"] * (len(results) > 1) + lines)
    failed = any(not result.ok or (args.strict and result.to_look_at) for result in results)
    if args.json:
        failures = [failure_json(result.game, failure) for result in results for failure in result.failures]
        say_json(
            {
                "ok": not failed,
                "seed": args.seed,
                "failures": failures,
                "results": [*map(result_json, results)],
            }
        )
    else:
        say(last_line(results, args.seed))
    return 1 if failed else 0
