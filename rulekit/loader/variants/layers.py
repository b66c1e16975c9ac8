"""Reads a rule file and the files that it builds on."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from attrs import frozen

from rulekit.base import limits
from rulekit.base.diagnostics import Code, suggest
from rulekit.base.spans import SourceFile, Span
from rulekit.loader import library
from rulekit.syntax.cache import parsed_once
from rulekit.syntax.decoding import printable, read_file, tidy
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.parser import parse
from rulekit.syntax.paths import Sources, path_inside, plain
from rulekit.syntax.tree import Node

COMMAND_LINE = "--set"


@frozen(eq=False, slots=False)
class Layer:
    """One file's own declarations. `a+b` and `--set` are layers too, of files with no path.

    `joiners` are what stands between the names of its bases. It `is_in_order` if each is `then`.
    """

    file: SourceFile
    id: str
    title: str
    items: Sequence[Node]
    bases: tuple["Layer", ...]
    sources: Sources
    joiners: tuple[Span, ...] = ()
    is_in_order: bool = False

    @cached_property
    def ancestors(self) -> frozenset["Layer"]:
        return frozenset(self.bases).union(*(base.ancestors for base in self.bases))

    @property
    def own_file(self) -> SourceFile:
        """The file that was asked for, with or without `--set`."""
        return self.bases[0].file if self.file.name == COMMAND_LINE else self.file

    def is_beside(self, earlier: "Layer") -> bool:
        """Whether a layer that was applied earlier is another variant, which this one knows nothing of."""
        return earlier is not self and earlier not in self.ancestors

    def lineage(self) -> list["Layer"]:
        """Every layer once, each after all that it builds on."""
        ordered: dict[Layer, None] = {}

        def visit(layer: Layer) -> None:
            for base in layer.bases:
                if base not in ordered:
                    visit(base)
            ordered[layer] = None

        visit(self)
        return list(ordered)


class LayerReader:
    def __init__(self, mistakes: Mistakes, sources: Sources) -> None:
        self.mistakes = mistakes
        self.sources = sources
        self.read: dict[Path, Layer] = {}
        self.reading: list[Path] = []

    def from_reference(self, reference: str, overrides: Sequence[str], addition: str) -> Layer:
        parts = library.parts_of(reference, self.sources)
        paths = self.mistakes.each(self._find, parts)
        layers = tuple(dict.fromkeys(self._from_path(path, None) for path in paths))
        layer = layers[0]
        if len(layers) > 1:
            name, title = "+".join(part.id for part in layers), " + ".join(part.title for part in layers)
            is_in_order = library.is_in_order(reference, self.sources)
            layer = Layer(SourceFile(name, "\n"), name, title, (), layers, self.sources, (), is_in_order)
            self._refuse_different_games(layer, None)
        if overrides or addition:
            lines = "".join(tidy("set " + " ".join(override.split())) for override in overrides)
            file = SourceFile(COMMAND_LINE, lines + (tidy(addition) if addition else ""))
            layer = Layer(file, layer.id, layer.title, parse(file, self.mistakes), (layer,), self.sources)
        return layer

    def _find(self, reference: str) -> Path:
        if path := library.find_game(reference, self.sources):
            return path
        own = library.rule_files_in(Path(), self.sources).values()
        known = [*library.shipped_games(), *(path.name for path in own)]
        hint = suggest(reference, known, otherwise="`rulekit list` shows the shipped games.")
        if self.sources.is_file(Path(library.with_suffix(reference) + ".txt")):
            hint = f"Your editor has added `.txt` to its name. Rename it to {library.with_suffix(reference)}"
        elif reference and library.rule_files_in(Path(reference), self.sources):
            hint = f"It is a folder. Name the files in it: {Path(reference, '*' + library.SUFFIX)}"
        title = f"`{printable(reference)}` is neither a shipped game nor a rule file."
        self.mistakes.reject(Code.UNKNOWN_GAME, title, None, hint)

    def _from_path(self, path: Path, named_at: Span | None) -> Layer:
        path = self.sources.resolve(path)
        if path in self.reading:
            circle = " -> ".join(step.name for step in [*self.reading[self.reading.index(path) :], path])
            self.mistakes.reject(
                Code.VARIANT_CIRCLE, f"These variants build on each other: {circle}.", named_at
            )
        if len(self.reading) > limits.VARIANT_DEPTH:
            self.mistakes.too_much("Too many variants build on each other.", limits.VARIANT_DEPTH, named_at)
        if path not in self.read:
            self.reading.append(path)
            self.read[path] = self._parse(path, named_at)
            self.reading.pop()
        return self.read[path]

    def _parse(self, path: Path, named_at: Span | None) -> Layer:
        shown = printable(library.display_name(path, self.sources))
        file = read_file(self.sources, path, shown, self.mistakes, named_at)
        earlier = len(self.mistakes.found)
        file, nodes = parsed_once(file, self.mistakes)
        items = [node for node in nodes if node.kind != "language"]
        heads = [node for node in items if node.kind in ("game", "variant")]
        if len(heads) > 1:
            self.mistakes.reject(Code.FILE_HEAD, "A file holds one game or one variant.", heads[1].span)
        if not heads:
            if len(self.mistakes.found) > earlier:
                raise Rejected
            hint = 'Begin with a line such as:\n  game "My Game"\nor:\n  variant "My house rules" of GAME'
            self.mistakes.reject(Code.FILE_HEAD, "This file does not say what it is.", Span(file, 0, 1), hint)
        title, *names = heads[0]
        if len(names) > limits.GAME_FILES:
            self.mistakes.too_much("Too many files make up this game.", limits.GAME_FILES, heads[0].span)
        paths = self.mistakes.each(lambda name: self._find_base(name, path), names)
        bases = tuple(self._from_path(base, name.span) for base, name in zip(paths, names, strict=True))
        items.remove(heads[0])
        joiners = tuple(Span(file, one.span.end, two.span.start) for one, two in pairwise(names))
        is_in_order = bool(joiners) and all(joiner.text.strip().lower() == "then" for joiner in joiners)
        called = printable(path.stem)
        layer = Layer(file, called, title.string, items, bases, self.sources, joiners, is_in_order)
        self._refuse_different_games(layer, heads[0].span)
        return layer

    def _find_base(self, name: Node, variant: Path) -> Path:
        reference = name.string if name.kind == "STRING" else name.text
        if found := library.find_base(reference, variant, self.sources):
            return found
        if path_inside(variant.parent, library.with_suffix(reference), self.sources) is None:
            title = "A base must lie in the variant's own folder or below it, or be a shipped game."
            self.mistakes.reject(Code.OUTSIDE_FOLDER, title, name.span, "Copy the base next to this file.")
        known = [
            *library.shipped_games(),
            *library.rule_files_in(variant.parent, self.sources).keys() - {plain(variant.stem)},
        ]
        title = f"There is no game called `{reference}`."
        otherwise = "A base lies beside this file, or is in `rulekit list`."
        self.mistakes.misspelt(Code.UNKNOWN_GAME, title, name.span, known, otherwise=otherwise)

    def _refuse_different_games(self, layer: Layer, head: Span | None) -> None:
        games = sorted(ancestor.id for ancestor in layer.ancestors if not ancestor.bases)
        if len(games) > 1:
            problem = f"Only variants of one game can be combined, and these come from {' and '.join(games)}."
            self.mistakes.reject(Code.DIFFERENT_GAMES, problem, head)
