"""rulekit mutate"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from rulekit.base.diagnostics import excerpt
from rulekit.base.errors import RulekitError
from rulekit.conform.mutation import Mutation, mutate
from rulekit.conform.report import place_json
from rulekit.conform.results import Conformance
from rulekit.conform.suite import player_counts, run_suite
from rulekit.hosts.cli import options
from rulekit.hosts.terminal.output import say_json, say_lines, share_done
from rulekit.view.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=options.GAME_HELP)
    options.add_batch(
        parser, "how many games to play of each mutant (default: a twentieth as many as `conform`)"
    )
    options.add_players(parser)
    parser.add_argument(
        "--tables", action="store_true", help="also change the cells of cards, spaces and kinds"
    )


def run(args: Namespace) -> int:
    game = options.load_game(args.game, args)
    engine = options.engine_given(args)
    passed = run_suite(
        game, games=args.games, players=args.players, seed=args.seed, engine=engine, jobs=args.jobs
    )
    if not passed.ok:
        failing = ", ".join(failure.law for failure in passed.failures)
        raise RulekitError(
            f"{game.title} fails as it is ({failing}). Mend that first: `rulekit conform` tells how."
        )
    with share_done(game.id) as report:
        counts = player_counts(game, args.players)
        mutation = mutate(
            passed, counts, args.games, report, tables=args.tables, engine=engine, jobs=args.jobs
        )
    if args.json:
        survivors = [{"in": m.owner, "change": m.change, **place_json(m.place)} for m in mutation.survivors]
        tally = {"mutants": mutation.mutants, "killed": mutation.killed}
        say_json({"game": game.id, "seed": args.seed, **tally, "survivors": survivors})
    else:
        say_lines(_lines(passed, mutation))
    return 0


def _lines(passed: Conformance, mutation: Mutation) -> Iterator[str]:
    share = f" ({100 * mutation.killed // mutation.mutants}%)" if mutation.mutants else ""
    changes = counted(mutation.mutants, "small change")
    yield f"{passed.game.title}: the suite noticed {mutation.killed} of {changes}{share}. Seed {passed.seed}."
    for mutant in mutation.survivors:
        yield ""
        yield f"{mutant.place}: not noticed, in {mutant.owner}: {mutant.change}"
        yield from excerpt(mutant.place)
    if mutation.survivors:
        yield ""
        yield "Each of these either makes no difference to play, or wants an example or a law that tells."
