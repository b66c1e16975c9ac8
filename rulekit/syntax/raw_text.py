"""Finds the places of a tidied text in the text as it was saved."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property

from rulekit.base.diagnostics import Fix
from rulekit.syntax.decoding import tidy

# Pieces that can be tidied one by one.
_PIECE = re.compile(r"\r\r\n|\r\n|[\r\n]|[^\r\n]{1,100}[^\x00-\x7f]{0,30}")


class RawText:
    """Offsets are into `tidied`, as those of spans are, unless called raw."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.tidied = tidy(raw)

    def raw_text(self, start: int, end: int) -> str:
        return self.raw[self._raw_offset(start) : self._raw_offset(end)]

    def with_fixes(self, fixes: Iterable[Fix]) -> str:
        """They must not overlap. New lines end as the first line does."""
        line_break = found[0] if (found := re.search(r"\r*\n|\r", self.raw)) else "\n"
        pieces, done = [], 0
        for fix in sorted(fixes, key=lambda fix: (fix.span.start, fix.span.end)):
            pieces.append(self.raw[done : self._raw_offset(fix.span.start)])
            # Only the tidied text is sure to end with a line break.
            if fix.span.start == len(self.tidied) and not self.raw.endswith(("\r", "\n")):
                pieces.append(line_break)
            pieces.append(fix.text.replace("\n", line_break))
            done = self._raw_offset(fix.span.end)
        return "".join([*pieces, self.raw[done:]])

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
