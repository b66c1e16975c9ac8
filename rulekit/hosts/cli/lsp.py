"""`rulekit lsp`"""

import sys
from argparse import ArgumentParser, Namespace

from rulekit.hosts.terminal.output import complain


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors always pass it")


def run(args: Namespace) -> int:
    from rulekit.hosts.lsp import build_server

    if sys.stdin.isatty():
        complain("This command is for an editor to start, and now waits for one. Ctrl-D ends it.")
    # The server closes the stream that it is given.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        build_server().start_io(stdout=output)
    return 0
