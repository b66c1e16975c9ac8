"""`rulekit publish`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from rulekit.hosts.cli.options import note_hidden_files
from rulekit.hosts.publishing.games import named_files, rulebooks
from rulekit.hosts.publishing.packages import Packages
from rulekit.hosts.publishing.python_packs import python_packs
from rulekit.hosts.publishing.site import site_files
from rulekit.hosts.terminal.output import flush, say
from rulekit.rulebook.publish import files_made, publish
from rulekit.view.wording import counted, listed


def add_arguments(parser: ArgumentParser) -> None:
    described = "a rule file to put on the shelf, beside the shipped games"
    parser.add_argument("games", nargs="*", metavar="GAME", help=described)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="where to write the site")


def run(args: Namespace) -> int:
    files_made(args.out)
    note_hidden_files(args.games)
    named = named_files(args.games)
    packages = Packages(_tell)
    _tell("Preparing Python for the browser.")
    packs = python_packs(packages, named)
    _tell("Writing the rulebooks.")
    books = rulebooks(named)
    site = site_files(packages, packs, books)
    publish(site, args.out)
    size = sum(map(len, site.values())) / 1e6
    say(f"Wrote a site with {counted(len(books), 'game')} to {args.out}, {size:.0f} MB in all.")
    if named:
        say(f"Its visitors can read all of {listed([name.partition('/')[2] for name in named])}.")
    say("Copy the folder to any web host. It does not work when opened as a file.")
    return 0


def _tell(line: str) -> None:
    say(line)
    flush()
