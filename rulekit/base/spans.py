"""Places in a user's files."""

import re
from bisect import bisect_right
from functools import cached_property
from pathlib import Path

from attrs import field, frozen


@frozen(eq=False, slots=False)
class SourceFile:
    """Decoded text. `name` is what messages call it; text from the command line has no path."""

    name: str
    text: str = field(repr=False)
    path: Path | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_text(self, line: int) -> str:
        start = self.line_starts[line - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]


@frozen
class Span:
    """A stretch of a file, by character offsets. Lines and columns count from 1."""

    file: SourceFile
    start: int
    end: int

    @property
    def line(self) -> int:
        return bisect_right(self.file.line_starts, self.start)

    @property
    def column(self) -> int:
        return self.start - self.file.line_starts[self.line - 1] + 1

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def headline(self) -> str:
        """The first line of the text, without the colon that opens a block."""
        return self.text.partition("\n")[0].rstrip(": \t")

    def __str__(self) -> str:
        return f"{self.file.name}:{self.line}:{self.column}"
