"""Finds rule files by id or by path."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from attrs import frozen

from rulekit.base.resources import shipped_folder
from rulekit.base.spans import SourceFile
from rulekit.loader.file_sources import DISK
from rulekit.syntax.paths import Sources, path_inside, plain
from rulekit.syntax.tree import Node

SUFFIX = ".rules"
# Of all the files that a game can be loaded from.
SOURCE_SUFFIXES = (SUFFIX, ".csv", ".tsv", ".xlsx", ".ods")
# Between combined variants, where the later is meant to edit what the earlier did.
THEN = "+then+"


@cache
def shipped_games() -> Mapping[str, Path]:
    """Every shipped id: the games first, then the folders below them."""
    paths = shipped_folder("spec").rglob(f"*{SUFFIX}")
    return {path.stem: path for path in sorted(paths, key=lambda p: (p.parent.parts, p.stem))}


def is_shipped(file: SourceFile) -> bool:
    return file.path is not None and file.path.is_relative_to(shipped_folder("spec"))


def rule_files_in(folder: Path, sources: Sources = DISK) -> dict[str, Path]:
    return {plain(path.stem): path for path in sources.entries(folder) if path.suffix.lower() == SUFFIX}


def find_game(reference: str, sources: Sources = DISK) -> Path | None:
    """What a GAME argument means: a shipped id, a path, or a path without its suffix."""
    if shipped := shipped_games().get(reference.lower()):
        return shipped
    return next(filter(sources.is_file, (Path(reference), Path(reference + SUFFIX))), None)


def parts_of(reference: str, sources: Sources = DISK) -> list[str]:
    """The variants that `a+b` combines. A file may have a plus in its name."""
    parts = (reference if find_game("then", sources) else reference.replace(THEN, "+")).split("+")
    return [reference] if find_game(reference, sources) or not all(parts) else parts


def is_in_order(reference: str, sources: Sources = DISK) -> bool:
    return reference.count(THEN) == len(parts_of(reference, sources)) - 1


def in_order(parts: Sequence[str]) -> str:
    return ("+" if find_game("then") else THEN).join(parts)


def find_base(reference: str, variant: Path, sources: Sources = DISK) -> Path | None:
    """A base lies beside its variant or is shipped. A variant may share its shipped base's name."""
    beside = path_inside(variant.parent, with_suffix(reference), sources)
    shipped = shipped_games().get(reference.lower().removesuffix(SUFFIX))
    is_rule_file = beside and beside.suffix.lower() == SUFFIX and sources.is_file(beside)
    return beside if is_rule_file and not (shipped and beside == variant) else shipped


@frozen
class NamedFile:
    """A base or a table, where a rule file names it."""

    node: Node
    written: str
    is_base: bool

    @property
    def file_name(self) -> str:
        return with_suffix(self.written) if self.is_base else self.written

    def find(self, owner: Path, sources: Sources) -> Path | None:
        """What it means in the rule file at `owner`, if that is there."""
        if self.is_base:
            return find_base(self.written, owner, sources)
        path = path_inside(owner.parent, self.written, sources)
        return path if path and sources.is_file(path) else None


def files_named(declarations: Iterable[Node]) -> Iterator[NamedFile]:
    for node in (node for declaration in declarations for node in declaration.walk()):
        if node.kind == "file":
            yield NamedFile(node[0], node[0].text[1:-1].strip(), is_base=False)
        for base in node.children[1:] if node.kind == "variant" else ():
            yield NamedFile(base, base.string if base.kind == "STRING" else base.text, is_base=True)


def with_suffix(name: str) -> str:
    return name if name.lower().endswith(SUFFIX) else name + SUFFIX


def quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def as_base(name: str) -> str:
    """How a game's name is written after `of`."""
    return name if re.fullmatch(r"\w[\w./-]*", name) else quoted(name)


def display_name(path: Path, sources: Sources = DISK, *, shipped: bool = True) -> str:
    """A short name for messages, which never gives away where rulekit is installed.

    Without `shipped`, it is a path that opens the file from the current folder.
    """
    spec = shipped_folder("spec")
    if shipped and path.is_relative_to(spec):
        return path.relative_to(spec.parent).as_posix()
    with suppress(OSError):
        if path.is_relative_to(here := sources.resolve(Path())):
            return str(path.relative_to(here))
    return str(path)
