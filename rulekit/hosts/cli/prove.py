"""rulekit prove"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

from attrs import evolve
from tqdm import tqdm

from rulekit.conform import saved_failures
from rulekit.conform.diagnosis import with_causes
from rulekit.conform.report import diagnosis_lines
from rulekit.conform.suite import player_counts
from rulekit.conform.versions import QUICK_GAMES, SearchPlan
from rulekit.hosts.cli import options
from rulekit.hosts.terminal.output import say_json, say_lines, share_done
from rulekit.prove.proof import DEFAULT_SECONDS, prove_laws
from rulekit.prove.report import closing_lines, heading, proof_json, verdict_lines
from rulekit.prove.results import LawVerdict, Proof

_LONGEST = 7 * 24 * 60 * 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=options.GAME_HELP)
    options.add_players(parser)
    parser.add_argument(
        "--time",
        type=options.whole_number(1, _LONGEST),
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help=f"what is not settled by then is open (default: {DEFAULT_SECONDS})",
    )
    options.add_seed(parser)
    options.add_jobs(parser)
    options.add_set(parser)
    options.add_code(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    game = options.load_game(args.game, args)
    counts = player_counts(game, args.players)
    if not args.json:
        say_lines([heading(game, counts)])
    with share_done(game.id) as report:
        proving = partial(
            prove_laws,
            game,
            players=args.players,
            seconds=args.time,
            seed=args.seed,
            replays=saved_failures.FOLDER,
            progress=report,
            proved=None if args.json else _show,
            jobs=args.jobs,
        )
        proof = _aside(proving)
    *report_lines, total = closing_lines(proof, code=args.code)
    if not args.json:
        say_lines(report_lines)
    failures = with_causes(game, proof.failures, SearchPlan(args.seed, QUICK_GAMES, args.players))
    if args.json:
        say_json(proof_json(evolve(proof, failures=failures)))
    else:
        say_lines([*diagnosis_lines(failures, code=args.code), total])
    return 0 if proof.ok else 1


def _show(laws: Sequence[LawVerdict]) -> None:
    """The progress bar makes way."""
    with tqdm.external_write_mode(nolock=True):
        say_lines(verdict_lines(laws))


def _aside(proving: Callable[[], Proof]) -> Proof:
    """In a thread, as Python takes no notice of Ctrl-C while the solver works on a question."""
    pool = ThreadPoolExecutor(1)
    proof = pool.submit(proving)
    pool.shutdown(wait=False)
    # On Windows, only a wait with an end lets Ctrl-C through.
    while not wait([proof], timeout=0.1).done:
        pass
    return proof.result()
