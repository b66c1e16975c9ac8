"""`rulekit docs`: builds the rulebook site, and can serve it while the rules are edited."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from time import sleep

from attrs import Factory, define

from rulekit.base.diagnostics import Code
from rulekit.base.errors import InputError, LoadError
from rulekit.conform.saved_failures import FOLDER as FAILURES
from rulekit.hosts.cli.options import GAME_HELP, add_set, note_hidden_files
from rulekit.hosts.server.preview import serving
from rulekit.hosts.terminal.output import complain, say
from rulekit.loader import library
from rulekit.loader.file_sources import DISK
from rulekit.rulebook.gather import Wanted, Written, write_all
from rulekit.rulebook.publish import files_made, publish
from rulekit.rulebook.site import GAMES, build_site, page_names
from rulekit.view.wording import counted

_SECONDS_BETWEEN_LOOKS = 0.3
_WATCHED_SUFFIXES = (*library.SOURCE_SUFFIXES, ".md")


def add_arguments(parser: ArgumentParser) -> None:
    default = "default: the rule files in this folder, or else the shipped games"
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"{GAME_HELP} ({default})")
    parser.add_argument(
        "--out", type=Path, default=Path("site"), metavar="DIR", help="where to write (default: site)"
    )
    parser.add_argument(
        "--serve",
        action="store_true",
        help="show the site to this machine, and rebuild it when a rule file changes",
    )
    add_set(parser)


def run(args: Namespace) -> int:
    files_made(args.out)
    note_hidden_files(args.games)
    builder = _Builder(args.games, tuple(args.set), args.out, None if args.games else _manual())
    if args.serve:
        with suppress(KeyboardInterrupt):
            _serve(builder)
        return 0
    names = builder.build()
    page = args.out / (f"{GAMES}/{names[0]}.html" if len(names) == 1 else "index.html")
    what = counted(len(names), "rulebook") + (" and the manual" if builder.manual else "")
    say(f"Built {what}. Open {page} in a browser.")
    return 0


def _manual() -> Path | None:
    """The project's checkout is known by what it holds."""
    marks = (Path("docs", "rulebooks.md"), Path("grammars", "rules.lark"))
    return Path("docs") if all(map(DISK.is_file, marks)) else None


@define
class _Builder:
    games: list[str]
    overrides: tuple[str, ...]
    out: Path
    manual: Path | None
    written: dict[tuple[str, str], Written] = Factory(dict)
    ever_read: set[Path] = Factory(set)

    def references(self) -> dict[str, Path | None]:
        """Each once, with its file unless it combines several."""
        here = [str(path.absolute()) for path in library.rule_files_in(Path()).values() if DISK.is_file(path)]
        shipped = [str(path) for path in library.shipped_games().values()] if self.manual or not here else []
        found = {}
        for reference in self.games or [*shipped, *here]:
            path = library.find_game(reference)
            found[str(path.resolve()) if path else reference] = path and path.resolve()
        return found

    def build(self, *, changed: Collection[Path] = ()) -> list[str]:
        """Writes again only the games that read a `changed` file. Returns the names of the pages."""
        references = self.references()
        wishes = ["+".join(Path(part).stem for part in library.parts_of(found)) for found in references]
        keys = list(zip(references, page_names(wishes), strict=True))
        pages = {path: name for found, name in keys if (path := references[found]) and not self.overrides}
        sound = {
            key: old for key, old in self.written.items() if old.chapter and old.files.isdisjoint(changed)
        }
        due = [key for key in keys if key not in sound]
        # A process must not be forked once the server's threads run.
        wanted = [Wanted(found, self.overrides, name, pages, replays=FAILURES) for found, name in due]
        fresh = write_all(wanted, spread=not self.written)
        known = sound | dict(zip(due, fresh, strict=True))
        self.written = {key: known[key] for key in keys}
        self.ever_read.update(*(written.files for written in fresh))
        for warning in dict.fromkeys(warning for written in fresh for warning in written.warnings):
            complain(warning + "\n")
        if mistakes := {found.render(): found for written in fresh for found in written.mistakes}:
            raise LoadError(list(mistakes.values()))
        chapters = [written.chapter for written in self.written.values() if written.chapter]
        publish(build_site(chapters, self.manual), self.out)
        return [chapter.name for chapter in chapters]

    def watched(self) -> tuple[set[Path], set[Path]]:
        """The files that were read, and the folders in which a mended rule file may come to name others."""
        files = self.ever_read | set(filter(None, self.references().values()))
        return files, {Path.cwd(), *(path.parent for path in files), *filter(None, [self.manual])}

    def stamps(self) -> dict[Path, tuple[int, int]]:
        files, folders = self.watched()
        beside = (path for folder in folders for path in DISK.entries(folder))
        stamps = {}
        for path in (*files, *(path for path in beside if path.suffix.lower() in _WATCHED_SUFFIXES)):
            with suppress(OSError):
                status = path.stat()
                stamps[path] = status.st_mtime_ns, status.st_size
        return stamps


def _serve(builder: _Builder) -> None:
    seen, (_, folders) = builder.stamps(), builder.watched()
    mistakes = _attempt(builder, ())
    with serving(builder.out) as preview:
        preview.announce(mistakes)
        say(f"The site is at {preview.address} until you press Ctrl-C.")
        while True:
            sys.stdout.flush()
            # A file that was saved or came back during the build counts as changed. A new folder does not.
            seen |= {path: stamp for path, stamp in builder.stamps().items() if path.parent not in folders}
            while (now := builder.stamps()) == seen:
                sleep(_SECONDS_BETWEEN_LOOKS)
            changed, seen = {path for path, _ in now.items() ^ seen.items()}, now
            _, folders = builder.watched()
            preview.announce(_attempt(builder, changed))
            say("Waiting for the mistake to be mended." if preview.mistakes else "Built again.")


def _attempt(builder: _Builder, changed: Collection[Path]) -> str:
    """Returns what went wrong. Only a GAME that is not there at the start stops the command."""
    first = not builder.written
    try:
        builder.build(changed=changed)
    except InputError as error:
        found = error.diagnostics if isinstance(error, LoadError) else ()
        if first and any(mistake.code is Code.UNKNOWN_GAME and not mistake.span for mistake in found):
            raise
        complain(str(error))
        return str(error)
    return ""
