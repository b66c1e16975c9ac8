"""`rulekit check`"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from rulekit.base.errors import InputError
from rulekit.hosts.cli.options import GAME_HELP, add_json, add_set, note_hidden_files
from rulekit.hosts.terminal.output import complain, say, say_json
from rulekit.loader.analysis import Analysis
from rulekit.loader.load import analyse
from rulekit.loader.upgrade import UpgradedFile, upgrade


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("games", nargs="+", metavar="GAME", help=GAME_HELP)
    described = "rewrite the lines that an earlier release let pass, so that they play as they did"
    parser.add_argument("--fix", action="store_true", help=described)
    add_set(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    fixed = [file for reference in args.games for file in _fixed(reference, args.set)] if args.fix else []
    results = {reference: analyse(reference, args.set) for reference in dict.fromkeys(args.games)}
    # Variants of one base share its mistakes, which are told once.
    distinct = {found.render(): found for result in results.values() for found in result.diagnostics}
    all_load = all(result.game for result in results.values())
    if args.json:
        games = [{"game": reference, "ok": bool(result.game)} for reference, result in results.items()]
        report = {"ok": all_load, "games": games, "diagnostics": [d.as_json() for d in distinct.values()]}
        say_json(report | ({"fixed": [{"file": f.name, "copy": f.copy} for f in fixed]} if args.fix else {}))
    else:
        note_hidden_files(results)
        for file in fixed:
            say("\n".join([f"Fixed {file.name}. Its old text is in {file.copy}.", *_changed_lines(file), ""]))
        for text in distinct:
            complain(text + "\n")
        for reference, result in results.items():
            say(f"{reference}: {_summary(result)}")
    return 0 if all_load else 2


def _fixed(reference: str, overrides: Sequence[str]) -> list[UpgradedFile]:
    try:
        return upgrade(reference, overrides)
    except InputError as error:
        complain(f"{error}\n")
        return []


def _changed_lines(file: UpgradedFile) -> Iterator[str]:
    old, new = file.before.split("\n"), file.after.split("\n")
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(a=old, b=new).get_opcodes():
        if change != "equal":
            yield from (f"{line + 1:>5} - {old[line]}" for line in range(old_start, old_end))
            yield from (f"{line + 1:>5} + {new[line]}" for line in range(new_start, new_end))


def _summary(result: Analysis) -> str:
    found = Counter(diagnostic.severity for diagnostic in result.diagnostics)
    if not result.game:
        return f"{_counted(found.total(), 'mistake')}."
    others = (_counted(found[severity], severity) for severity in ("warning", "note") if found[severity])
    return ", ".join(["no mistakes", *others]) + "."


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'s' * (count != 1)}"
