"""Places as editors count them. The loader counts code points, in a text that it has tidied."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from attrs import frozen

from rulekit.syntax.decoding import tidy

_LINE_BREAK = re.compile(r"\r\n|\r|\n")
# Pieces that can be tidied one by one.
_PIECE = re.compile(r"\r\r\n|\r\n|[\r\n]|[^\r\n]{1,100}[^\x00-\x7f]{0,30}")


@frozen(order=True)
class TextPosition:
    """Both count from 0, and `character` in units of UTF-16."""

    line: int
    character: int


@frozen
class TextRange:
    start: TextPosition
    end: TextPosition


@frozen
class TextEdit:
    range: TextRange
    text: str


class EditorText:
    """A text as the editor has it. Offsets are into `tidied`, as those of spans are, unless called raw."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.tidied = tidy(raw)
        self._line_starts = [0, *(match.end() for match in _LINE_BREAK.finditer(raw))]

    def range(self, start: int, end: int) -> TextRange:
        return TextRange(self._position(self._raw_offset(start)), self._position(self._raw_offset(end)))

    def raw_text(self, start: int, end: int) -> str:
        return self.raw[self._raw_offset(start) : self._raw_offset(end)]

    def offset(self, position: TextPosition) -> int:
        """A position past the end of its line, or of the text, means that end."""
        if position.line >= len(self._line_starts):
            return self._offsets[len(self.raw)]
        start = self._line_starts[max(0, position.line)]
        end = found.start() if (found := _LINE_BREAK.search(self.raw, start)) else len(self.raw)
        before = self.raw[start:end].encode("utf-16-le")[: 2 * max(0, position.character)]
        return self._offsets[start + len(before.decode("utf-16-le", "ignore"))]

    def _position(self, raw_offset: int) -> TextPosition:
        line = bisect_right(self._line_starts, raw_offset) - 1
        return TextPosition(
            line, len(self.raw[self._line_starts[line] : raw_offset].encode("utf-16-le")) // 2
        )

    def _raw_offset(self, offset: int) -> int:
        return bisect_right(self._offsets, offset) - 1

    @cached_property
    def _offsets(self) -> Sequence[int]:
        """The offset for each raw offset."""
        if self.tidied in (self.raw, self.raw + "\n"):
            return range(len(self.raw) + 1)
        offsets = [0]
        for piece in _PIECE.findall(self.raw):
            start = offsets[-1]
            if _tidied_length(piece) == len(piece):
                offsets += range(start + 1, start + len(piece) + 1)
            elif piece[0] == "\r":
                offsets += [start + 1] * len(piece)
            else:
                offsets += (start + _tidied_length(piece[: end + 1]) for end in range(len(piece)))
        return offsets


def _tidied_length(piece: str) -> int:
    return len(tidy(piece + ".")) - len(".\n")
