"""Which lines of a variant break a law, found by leaving out halves of them, then quarters, and so on."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rulekit.conform.versions import QUICK_GAMES, Depth, Versions
from rulekit.loader.partial import ABOUT_LAWS, NO_PART_IN_PLAY, declared
from rulekit.loader.variants.layers import COMMAND_LINE, Layer
from rulekit.model.game import Game
from rulekit.syntax.tree import Node
from rulekit.view.english.edits import edit_in_words

# A causing rule cannot do without these, and its numbers may stand in them.
_VALUES = ("setting", "tokens", "define")


class CauseFinder:
    """Those of one law. A base that is itself a variant is looked into if no later line is to blame."""

    def __init__(self, versions: Versions, law: str) -> None:
        self._versions, self._law = versions, law
        is_brief = (versions.plan.games or QUICK_GAMES + 1) <= QUICK_GAMES
        self._depth = Depth.QUICK if is_brief else Depth.FULL
        self._gone = self._idle_lines()
        self._words: dict[Node, str] = {}

    def find(self) -> dict[Node, str] | None:
        """Each with what it does. None if the law cannot be seen to break again."""
        if not self._breaks((), (), self._depth):
            return None
        for items in _generations(self._versions.top):
            lines = [item for item in items if item not in self._gone and _law_of(item) != self._law]
            rest = lines
            # There may be several sets of lines, each of which is enough.
            while decisive := self._blame(lines, needed := self._fewest(lines, rest)):
                rest = [line for line in rest if line not in decisive]
                if not self._breaks(lines, rest, self._depth):
                    break
            if self._words:
                return {line: self._words[line] for line in lines if line in self._words}
            self._gone |= set(lines) - set(needed)
        return {}

    def _idle_lines(self) -> set[Node]:
        """Examples and other laws may name a line, and would keep it from being left out."""
        items = [item for items in _generations(self._versions.top) for item in items]
        wordy = {item for item in items if declared(item).kind in {*NO_PART_IN_PLAY, "drop_example"}}
        others = {item[0].name for item in items if item.kind == "law"} - {self._law}
        laws = {item for item in items if _law_of(item) in others}
        return next((idle for idle in (wordy | laws, wordy) if self._versions.without(idle)), set())

    def _version(self, lines: Sequence[Node], kept: Sequence[Node]) -> Game | None:
        return self._versions.without(self._gone | (set(lines) - set(kept)))

    def _breaks(self, lines: Sequence[Node], kept: Sequence[Node], depth: Depth) -> bool:
        version = self._version(lines, kept)
        return version is not None and self._versions.breaks(version, [self._law], depth)

    def _fewest(self, lines: Sequence[Node], kept: list[Node]) -> list[Node]:
        # A line that only changes the luck seems to be needed, until the search looks deeper.
        for depth in dict.fromkeys((Depth.QUICK, self._depth)):
            kept = _bisected(kept, partial(self._breaks, lines, depth=depth))
        return kept

    def _blame(self, lines: Sequence[Node], needed: Sequence[Node]) -> list[Node]:
        """Notes the causes among the needed lines. Gives those without which the law was seen to hold."""
        playing = [line for line in needed if not _law_of(line)]
        less = {line: self._version(lines, [it for it in needed if it is not line]) for line in playing}
        bare, whole = self._version(lines, ()), self._version(lines, needed)
        # Lines that cannot load without each other are to blame together.
        decisive = [line for line in playing if less[line]] or (playing if bare else [])
        for line in playing if decisive and whole else ():
            if whole and (line in decisive or declared(line).kind in _VALUES):
                self._words[line] = edit_in_words(line, less[line] or bare or whole, whole)
        return decisive


def _generations(top: Layer) -> Iterator[list[Node]]:
    """The lines that the game adds to its base, then those that the base adds to its own, and so on."""
    while top.bases:
        own = top.bases[0] if top.file.name == COMMAND_LINE and top.bases[0].bases else top
        base = own.bases[0] if len(own.bases) == 1 else own.lineage()[0]
        inherited = base.lineage()
        yield [item for layer in top.lineage() if layer not in inherited for item in layer.items]
        top = base


def _law_of(item: Node) -> str:
    """The law that the line is about, if any."""
    node = declared(item)
    if node.kind == "drop" and node[0].name == "law":
        return node[1].name
    return node[0].name if node.kind in ABOUT_LAWS else ""


def _bisected(kept: list[Node], breaks: Callable[[list[Node]], bool]) -> list[Node]:
    """Some that still break it, and of which no single one can go."""
    size = len(kept)
    while kept:
        before = kept
        for start in reversed(range(0, len(before), size)):
            if breaks(fewer := [line for line in kept if line not in before[start : start + size]]):
                kept = fewer
        if size == 1 and kept is before:
            break
        size = (min(size, len(kept)) + 1) // 2
    return kept
