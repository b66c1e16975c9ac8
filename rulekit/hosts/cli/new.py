"""`rulekit new`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from rulekit.base.errors import InputError
from rulekit.base.files import write_all_new
from rulekit.base.quoting import command_line
from rulekit.hosts.cli.options import GAME_HELP, note_hidden_files
from rulekit.hosts.terminal.output import say
from rulekit.loader.library import SUFFIX, with_suffix
from rulekit.loader.load import load
from rulekit.loader.table_export import exported
from rulekit.loader.variant_template import new_variant
from rulekit.view.wording import listed


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help=f"the variant is written to NAME{SUFFIX}")
    parser.add_argument("--from", dest="base", required=True, metavar="GAME", help=GAME_HELP)
    described = "also write this table to a CSV file that the variant reads; may be repeated"
    parser.add_argument("--table", action="append", default=[], metavar="TABLE", help=described)


def run(args: Namespace) -> int:
    name: str = args.name
    path = Path(with_suffix(name))
    if path.stem.startswith(".") or not name.isprintable():
        raise InputError(f"`{name}` cannot name a variant. Try one such as `friday-night`.")
    note_hidden_files([args.base])
    base = load(args.base)
    tables = list(dict.fromkeys(exported(base.parts, table, path.stem) for table in args.table))
    files = {path: new_variant(base, path, tables=tables)}
    files |= {path.with_name(table.file_name): table.text for table in tables}
    write_all_new(files)
    say(f"Wrote {listed([*map(str, files)])}. Edit {'them' if tables else 'it'}, and then try it:")
    say(f"  {command_line(['rulekit', 'conform', path])}")
    return 0
