"""Places as editors count them. The loader counts code points, in a text that it has tidied."""

import re
from bisect import bisect_right

from attrs import frozen

from rulekit.syntax.raw_text import RawText

_LINE_BREAK = re.compile(r"\r\n|\r|\n")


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


class EditorText(RawText):
    """A text as the editor has it."""

    def __init__(self, raw: str) -> None:
        super().__init__(raw)
        self._line_starts = [0, *(match.end() for match in _LINE_BREAK.finditer(raw))]

    def range(self, start: int, end: int) -> TextRange:
        return TextRange(self._position(self._raw_offset(start)), self._position(self._raw_offset(end)))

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
