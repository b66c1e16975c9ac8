"""Finds room for a link's files among the user's, so that the game is the sender's and no other changes."""

from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from rulekit.base import limits
from rulekit.base.diagnostics import Fix
from rulekit.base.errors import InputError
from rulekit.base.files import numbered
from rulekit.base.resources import shipped_folder
from rulekit.editor.rule_text import RuleText
from rulekit.loader import library
from rulekit.loader.file_sources import NO_FOLDER, MemorySources
from rulekit.loader.library import NamedFile
from rulekit.syntax.decoding import tidy
from rulekit.syntax.paths import path_inside, plain
from rulekit.syntax.raw_text import RawText
from rulekit.workbench.links.format import unpack
from rulekit.workbench.links.rule_files import declarations, text_of
from rulekit.workbench.request import Handler, Json, Request
from rulekit.workbench.storage import Storage
from rulekit.workbench.stored_matches import match_file

# Beside a file that has a shipped game's name, that game can be reached only from another folder.
_BYPASS = "shipped"


class _Placement:
    """A file that the user has already is used as it is. Every other gets a free name at the folder's top."""

    def __init__(self, files: Mapping[str, bytes], own: MemorySources) -> None:
        self.new: dict[str, bytes] = {}
        self.notes: list[str] = []
        # For a new file, the user's file that has its name.
        self.rivals: dict[str, str] = {}
        # Where each of the link's files comes to lie, or None while that is being worked out.
        self.places: dict[str, Path | None] = {}
        self.own_bases: set[Path] = set()
        self._files, self._link = files, MemorySources(files)
        self._own = self._after = own
        self.top = own.resolve(Path())

    def place(self, name: str) -> Path:
        if name not in self.places:
            self.places[name] = None
            self.places[name] = self._place(name)
        if not (path := self.places[name]):
            raise InputError(f"The link's {name} builds on itself.")
        return path

    def _place(self, name: str) -> Path:
        content, is_rules = self._files[name], name.lower().endswith(library.SUFFIX)
        names = library.files_named(declarations(name, content)) if is_rules else ()
        meant = [(named, self._meant(named, name)) for named in names]
        same = path_inside(self.top, name, self._own)
        is_same = same and same not in self.places.values() and self._holds(same, content)
        if same and is_same and all(n.find(same, self._after) == to for n, to in meant):
            return same
        fixes = [
            Fix(named.node.span, self._reference(named, to))
            for named, to in meant
            if named.find(self.top / "any", self._after) != to
        ]
        if fixes:
            content = RawText(text_of(content) or "").with_fixes(fixes).encode()
        return self._at_the_top(Path(name), content)

    def _meant(self, named: NamedFile, owner: str) -> Path:
        """Only a base may be the user's own, as a published site leaves its games out of its links."""
        if found := named.find(NO_FOLDER / owner, self._link):
            is_held = found.is_relative_to(NO_FOLDER)
            return self.place(found.relative_to(NO_FOLDER).as_posix()) if is_held else found
        if not named.is_base:
            raise InputError(f"The link's {owner} reads `{named.written}`, which is not in the link.")
        if not (found := named.find(self.top / "any", self._own)):
            raise InputError(
                f"This link builds on `{named.written}`, which is neither in it nor here. "
                "Open it on the site that it came from."
            )
        self.own_bases.add(found)
        self.notes.append(f"It builds on your own {found.name}, which is not in the link.")
        return found

    def _reference(self, named: NamedFile, path: Path) -> str:
        if path.is_relative_to(shipped_folder("spec")):
            path = self._bypass(path)
        name = path.relative_to(self.top).as_posix()
        if not named.is_base:
            return f'"{name}"'
        stem = name[: -len(library.SUFFIX)]
        return library.as_base(name if stem.lower().endswith(library.SUFFIX) else stem)

    def _bypass(self, shipped: Path) -> Path:
        title = RuleText(shipped.read_text(encoding="utf-8")).find("game", "variant")[0][0]
        content = f"variant {title.text} of {library.as_base(shipped.stem)}\n".encode()
        path = path_inside(self.top, f"{_BYPASS}/{shipped.name}", self._own)
        if path is None or (self._own.exists(path) and not self._holds(path, content)):
            raise InputError(f"Your {shipped.name} hides the game that this link builds on. Rename it first.")
        if not self._own.exists(path):
            self._add(path, content)
            self.notes.append(f"It builds on the shipped {title.string}, and not on your {shipped.name}.")
        return path

    def _at_the_top(self, sent: Path, content: bytes) -> Path:
        # Other programs obey some files that end in .txt.
        wanted = Path(sent.with_suffix(".csv").name if sent.suffix.lower() == ".txt" else sent.name)
        if is_shipped := _is_shipped(wanted):
            wanted = Path(f"shared-{wanted}")
        taken = {plain(path.name): path for path in self._after.entries(self.top)}
        for name in numbered(wanted):
            other = taken.get(plain(name.name))
            same = other and path_inside(self.top, other.name, self._own)
            if same and same not in self.places.values() and self._holds(same, content):
                return same
            if not other and not _is_shipped(name):
                break
        self._add(self.top / name, content)
        if is_shipped:
            self.notes.append(f"Its {sent.name} has the name of a shipped game, so it will be called {name}.")
        elif (rival := taken.get(plain(wanted.name))) and self._own.exists(rival):
            self.rivals[name.name] = rival.name
        return self.top / name

    def _add(self, path: Path, content: bytes) -> None:
        self.new[path.relative_to(self.top).as_posix()] = content
        self._after = self._after.with_file(path, content)

    def _holds(self, path: Path, content: bytes) -> bool:
        """A text is the same whatever its encoding and its line breaks."""
        with suppress(OSError):
            if (own := self._own.read(path, limits.FILE_BYTES + 1)) == content:
                return True
            one, other = text_of(own), text_of(content)
            return one is not None and other is not None and tidy(one) == tidy(other)
        return False


def _is_shipped(name: Path) -> bool:
    """A file of that name would become the base of its neighbours."""
    return name.suffix.lower() == library.SUFFIX and plain(name.stem).casefold() in library.shipped_games()


def _plan(request: Request) -> Json:
    files = unpack(request.get("link", str))
    first, placement = next(iter(files)), _Placement(files, request.sources)
    game = placement.place(first).relative_to(placement.top).as_posix()
    if spare := [name for name in files if name not in placement.places]:
        raise InputError(f"This link holds {spare[0]}, which its game does not use. Ask for it again.")
    text = text_of(files[first]) or ""
    rival = placement.rivals.get(game)
    # What the link's game itself builds on cannot make way for it.
    if rival and placement.top / rival in {*placement.places.values(), *placement.own_bases}:
        rival = None
    renamed = [
        f"You have another {own}, so this one will be called {name}."
        for name, own in placement.rivals.items()
        if name != game or not rival
    ]
    return {
        "game": game,
        "title": next((head[0].string for head in RuleText(text).find("game", "variant")), first),
        "text": tidy(text),
        "notes": [*dict.fromkeys(placement.notes), *renamed],
        "rival": rival,
        "new": {name: b64encode(content).decode() for name, content in placement.new.items()},
    }


async def open_link(request: Request, storage: Storage, worker: Callable[[Request], Awaitable[Json]]) -> Json:
    """Tells what the link would add, and adds it only with `keep`.

    `rival` is the user's file that has the game's name. It stays, unless `replace` is its version.
    """
    plan = await worker(request)
    if "error" in plan:
        return plan
    new = {name: b64decode(content) for name, content in plan["new"].items()}
    game, rival = plan["game"], _rival(plan["rival"], storage)
    if request.fields.get("keep"):
        with ExitStack() as rollback:
            if version := request.fields.get("replace"):
                if not rival or rival["version"] != version:
                    raise InputError(
                        "Your file has changed meanwhile, and is left as it is. Reload the page."
                    )
                new[rival["name"]], game = new.pop(game), rival["name"]
                hidden = storage.delete(game, match_file(game))
                rollback.callback(storage.bring_back, hidden, game, match_file(game))
            storage.add(new)
            rollback.pop_all()
    return {**plan, "game": game, "rival": rival, "new": [*reversed(new)]}


def _rival(name: str | None, storage: Storage) -> Json | None:
    """One that cannot be shown, or is a symbolic link, has no version and is never replaced."""
    if name is None:
        return None
    with suppress(InputError):
        if not (storage.folder / name).is_symlink():
            stored = storage.read(name)
            return {"name": name, "text": stored.text, "version": stored.version}
    return {"name": name, "text": "", "version": None}


HANDLERS: dict[str, Handler] = {"open_link": _plan}
