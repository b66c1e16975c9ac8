"""Arguments that mean the same on every command."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from random import SystemRandom

from rulekit.backends import ENGINES
from rulekit.base import limits
from rulekit.base.diagnostics import Diagnostic
from rulekit.base.errors import LoadError
from rulekit.hosts.terminal.output import complain
from rulekit.loader.file_sources import DISK
from rulekit.loader.library import SUFFIX, parts_of, shipped_games
from rulekit.loader.load import load_with_overrides
from rulekit.model.game import Game

GAME_HELP = "a shipped id or a rule file; a+b combines variants"
_LARGEST_SEED = 2**63


def whole_number(lowest: int, highest: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        try:
            number = int(text.replace(",", ""))
        except ValueError:
            raise ArgumentTypeError(f"`{text}` is not a whole number") from None
        if not lowest <= number <= highest:
            raise ArgumentTypeError(f"it must be from {lowest:,} to {highest:,}")
        return number

    return read


def add_set(parser: ArgumentParser) -> None:
    described = "give a setting another value; may be repeated"
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help=described)


def add_players(parser: ArgumentParser) -> None:
    parser.add_argument("--players", type=whole_number(1, limits.PLAYERS), metavar="N", help="how many play")


def add_player_counts(parser: ArgumentParser) -> None:
    described = "how many play; 2..4 or 2,4 for several counts"
    parser.add_argument("--players", type=_player_counts, metavar="N", help=described)


def _player_counts(text: str) -> list[int]:
    counts = set()
    for part in text.split(","):
        ends = [*map(whole_number(1, limits.PLAYERS), part.split("..", 1))]
        counts |= {*range(min(ends), max(ends) + 1)}
    return sorted(counts)


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed",
        type=whole_number(0, _LARGEST_SEED),
        default=SystemRandom().randrange(1_000_000),
        metavar="S",
        help="the same seed gives the same games (default: a new one each time)",
    )


def add_jobs(parser: ArgumentParser) -> None:
    described = "how many cores to use (default: all)"
    parser.add_argument("--jobs", type=whole_number(1, limits.JOBS), metavar="N", help=described)


def add_batch(parser: ArgumentParser, games: str) -> None:
    """For a command that plays many games. `games` says what that flag counts."""
    parser.add_argument("--games", type=whole_number(1, limits.GAMES), metavar="N", help=games)
    add_seed(parser)
    add_set(parser)
    add_jobs(parser)
    described = "what plays the games; both give the same ones (default: wasm, which is faster)"
    parser.add_argument("--engine", choices=ENGINES, default=ENGINES[0], help=described)
    add_json(parser)


def engine_given(args: Namespace) -> str:
    """Says so if it is not the one that was asked for."""
    # Imported here, as most commands play no batches and must start at once.
    from rulekit.backends.wasm.host import why_unavailable

    if args.engine == "wasm" and (reason := why_unavailable()):
        complain(f"WebAssembly cannot run here ({reason}), so the slower Python engine plays.")
        args.engine = "python"
    return str(args.engine)


def add_code(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--code", action="store_true", help="with each failure, also show the lines of the rule file"
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")


def note_hidden_files(references: Iterable[str]) -> None:
    """A shipped id comes first, which surprises whoever has a file of that name."""
    for part in (part for reference in references for part in parts_of(reference)):
        shipped, own = shipped_games().get(part.lower()), Path(part + SUFFIX)
        if shipped and DISK.is_file(own) and not own.samefile(shipped):
            complain(f"Note: `{part}` is the shipped game. For your own file, write {own}")


def load_game(reference: str, args: Namespace) -> Game:
    """Applies `--set`, and shows the game's warnings."""
    note_hidden_files([reference])
    game = load_with_overrides(reference, args.set)
    for warning in game.warnings:
        complain(warning.render() + "\n")
    return game


def load_games(references: Iterable[str], args: Namespace) -> list[Game]:
    """Raises one error with the mistakes of them all."""
    games = []
    mistakes: dict[str, Diagnostic] = {}
    for reference in dict.fromkeys(references):
        try:
            games.append(load_game(reference, args))
        except LoadError as error:
            mistakes |= {diagnostic.render(): diagnostic for diagnostic in error.diagnostics}
    if mistakes:
        raise LoadError(list(mistakes.values()))
    return games
