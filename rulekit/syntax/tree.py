"""The syntax tree. A node's `kind` is the name of a rule or terminal of the grammar."""

import re
from collections.abc import Iterator

from attrs import frozen

from rulekit.base.spans import Span

ABSENT = "absent"


@frozen(eq=False)
class Node:
    """An optional part that was left out is a node too, and is false."""

    kind: str
    span: Span
    children: tuple["Node", ...] = ()

    def __bool__(self) -> bool:
        return self.kind != ABSENT

    def __getitem__(self, index: int) -> "Node":
        return self.children[index]

    def __iter__(self) -> Iterator["Node"]:
        return iter(self.children)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def text(self) -> str:
        return self.span.text

    @property
    def name(self) -> str:
        """The text as names are compared: letter case does not matter."""
        return self.span.text.lower()

    @property
    def string(self) -> str:
        """What stands between the quotation marks, as one line."""
        return " ".join(re.sub(r'\\(["\\])', r"\1", self.text[1:-1]).split())
