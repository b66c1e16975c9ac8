"""Picks the command, and turns its outcome into an exit code."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module
from typing import NoReturn

from rulekit import __version__
from rulekit.base.diagnostics import suggest
from rulekit.base.errors import InputError, LoadError, RulekitError
from rulekit.base.stack import collector_paused
from rulekit.hosts.terminal.output import OutputError, complain, flush, say, say_json, use_safe_streams

# Each has a module of its name with `add_arguments` and `run`. Only the one that is asked for is imported.
_GROUPS = {
    "To write a game or a house rule": {
        "workbench": "edit, check, read and play in the browser",
        "list": "the shipped games and variants",
        "new": "write a variant, ready to edit",
        "show": "a game's rules in firing order, each with its file",
        "lsp": "serve mistakes and completion to a text editor",
    },
    "To find what is wrong": {
        "check": "find the mistakes in rule files without playing",
        "conform": "test a game's laws and examples, or another program's version of it",
        "prove": "prove a game's laws for every shuffle, roll and choice",
        "mutate": "find small changes to the rules that the suite fails to notice",
    },
    "To measure and balance": {
        "simulate": "measure a game's length and fairness",
        "compare": "measure what a variant does to length and fairness",
        "odds": "work out a game's odds exactly, with bots or under best play",
        "tournament": "rank bots against each other, and see how much skill matters",
        "tune": "find the settings that give the length and fairness you want",
    },
    "To play and print": {
        "play": "play at the terminal, with people and bots",
        "replay": "tell a saved game again",
        "docs": "build the rulebook site",
        "publish": "write the workbench as a static site, which needs nothing installed",
    },
    "To test another program": {
        "vectors": "export games as logs, for another program's tests",
    },
}
COMMANDS = {name: summary for group in _GROUPS.values() for name, summary in group.items()}
_FAILED, _UNUSABLE, _PIPE_CLOSED = 1, 2, 141


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}\n`{self.prog} --help` tells more.")

    def _print_message(self, message: str, file: object = None) -> None:
        """For --help and --version. argparse itself would pass over a failed write in silence."""
        say(message.removesuffix("\n"))
        flush()


def run(words: list[str]) -> int:
    use_safe_streams()
    try:
        code = _run_reporting(words)
        flush()
        return code
    except BrokenPipeError:
        return _PIPE_CLOSED
    except OutputError as error:
        complain(f"Cannot write to standard output: {error.strerror}.")
        return _UNUSABLE


def _run_reporting(words: list[str]) -> int:
    try:
        return _run(words)
    except RulekitError as error:
        if "--json" in words:
            found = [d.as_json() for d in error.diagnostics] if isinstance(error, LoadError) else []
            say_json({"ok": False, "error": str(error), "diagnostics": found})
        complain(str(error))
        return _UNUSABLE if isinstance(error, InputError) else _FAILED


def _run(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        return _without_command(words)
    name, summary = words[0], COMMANDS[words[0]]
    with collector_paused():
        command = import_module(f"rulekit.hosts.cli.{name}")
    parser = _Parser(
        prog=f"rulekit {name}", description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
    )
    command.add_arguments(parser)
    return int(command.run(parser.parse_intermixed_args(words[1:])))


def _without_command(words: list[str]) -> int:
    if words and not words[0].startswith("-") and words[0] != "help":
        raise InputError(f"rulekit has no command `{words[0]}`. {suggest(words[0], COMMANDS)}")
    commands = "\n\n".join(
        "\n".join([f"{aim}:", *(f"  {name:<12}{summary}" for name, summary in group.items())])
        for aim, group in _GROUPS.items()
    )
    parser = _Parser(
        prog="rulekit",
        usage="rulekit COMMAND ...",
        description=f"Plays, checks and prints games from their rule files.\n\n{commands}",
        epilog="`rulekit COMMAND --help` tells more.",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"rulekit {__version__}")
    parser.parse_args([word for word in words if word != "help"])
    parser.print_help()
    return 0
