"""`rulekit check`"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence

from attrs import frozen

from rulekit.cli.options import GAME_HELP, add_json, add_set, note_hidden_files
from rulekit.diagnostics import Diagnostic
from rulekit.errors import LoadError
from rulekit.loader.load import load_with_overrides
from rulekit.terminal.output import complain, say, say_json


@frozen
class _Checked:
    reference: str
    loads: bool
    diagnostics: tuple[Diagnostic, ...]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("games", nargs="+", metavar="GAME", help=GAME_HELP)
    add_set(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    results = [_check(reference, args.set) for reference in dict.fromkeys(args.games)]
    # Variants of one base share its mistakes, which are told once.
    distinct = {found.render(): found for result in results for found in result.diagnostics}
    all_load = all(result.loads for result in results)
    if args.json:
        games = [{"game": result.reference, "ok": result.loads} for result in results]
        say_json({"ok": all_load, "games": games, "diagnostics": [d.as_json() for d in distinct.values()]})
    else:
        note_hidden_files(result.reference for result in results)
        for text in distinct:
            complain(text + "\n")
        for result in results:
            say(f"{result.reference}: {_summary(result)}")
    return 0 if all_load else 2


def _check(reference: str, overrides: Sequence[str]) -> _Checked:
    try:
        return _Checked(reference, True, load_with_overrides(reference, overrides).warnings)
    except LoadError as error:
        return _Checked(reference, False, error.diagnostics)


def _summary(result: _Checked) -> str:
    found = Counter(diagnostic.severity for diagnostic in result.diagnostics)
    if not result.loads:
        return f"{_counted(found.total(), 'mistake')}."
    others = (_counted(found[severity], severity) for severity in ("warning", "note") if found[severity])
    return ", ".join(["no mistakes", *others]) + "."


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'s' * (count != 1)}"
