"""`rulekit workbench`"""

import signal
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from threading import Thread
from urllib.parse import quote

from rulekit.base.diagnostics import suggest
from rulekit.base.errors import InputError
from rulekit.hosts.cli.options import note_hidden_files, whole_number
from rulekit.hosts.server.server import WorkbenchServer
from rulekit.hosts.terminal.output import flush, say
from rulekit.loader import library


def add_arguments(parser: ArgumentParser) -> None:
    described = "a folder of rule files, or a shipped id or a rule file to open (default: this folder)"
    parser.add_argument("place", nargs="?", default=".", metavar="FOLDER or GAME", help=described)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    described = "the port to listen on; 0 takes any free one (default: the same each time for a folder)"
    parser.add_argument("--port", type=whole_number(0, 65_535), metavar="N", help=described)


def run(args: Namespace) -> int:
    folder, screen = _folder_and_screen(args.place)
    server = WorkbenchServer(folder, args.port)
    address = server.address + screen
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        say(f"The workbench is at {address}")
        say(f"It keeps your rule files in {server.storage.folder}. Ctrl-C stops it.")
        flush()
        if not args.no_browser:
            # A browser in the terminal would not return until it is closed.
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run()
    return 0


def _folder_and_screen(place: str) -> tuple[Path, str]:
    shipped, path = library.shipped_games(), library.find_game(place)
    if path and path.resolve() in shipped.values():
        note_hidden_files([place])
        return Path(), f"#/{quote(path.stem)}/read"
    if path and path.suffix.lower() == library.SUFFIX:
        return path.resolve().parent, f"#/{quote(path.resolve().name, errors='replace')}/edit"
    with suppress(OSError, ValueError):
        if Path(place).is_dir():
            return Path(place), ""
    hint = suggest(place, shipped, otherwise="Give a folder that is there, or nothing for this one.")
    raise InputError(f"`{place}` is not a folder, a shipped game or a rule file. {hint}")
