"""`rulekit new`"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rulekit.cli.options import GAME_HELP
from rulekit.cli.output import say
from rulekit.errors import InputError
from rulekit.files import write_new
from rulekit.model.library import SUFFIX, with_suffix
from rulekit.model.loading import load
from rulekit.model.starting import new_variant


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help=f"the variant is written to NAME{SUFFIX}")
    parser.add_argument("--from", dest="base", required=True, metavar="GAME", help=GAME_HELP)


def run(args: Namespace) -> int:
    name: str = args.name
    path = Path(with_suffix(name))
    if path.stem.startswith(".") or not name.isprintable():
        raise InputError(f"`{name}` cannot name a variant. Try one such as `friday-night`.")
    write_new(path, new_variant(load(args.base), path))
    say(f"Wrote {path}. Edit it, and then try it:\n  rulekit conform {shlex.quote(str(path))}")
    return 0
