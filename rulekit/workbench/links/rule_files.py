"""Reads a rule file only as far as to tell which other files it names."""

from contextlib import suppress

from rulekit.base.errors import InputError
from rulekit.base.spans import SourceFile
from rulekit.syntax.decoding import decoded, tidy
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.parser import parse
from rulekit.syntax.tree import Node


def text_of(content: bytes) -> str | None:
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := decoded(content)):
            return text
    return None


def declarations(name: str, content: bytes) -> list[Node]:
    """A line that does not parse might name any file once it is mended, so it is refused."""
    if (text := text_of(content)) is None:
        raise InputError(f"{name} is not a plain text file.")
    mistakes = Mistakes()
    with suppress(Rejected):
        nodes = parse(SourceFile(name, tidy(text)), mistakes)
        if not mistakes.found:
            return nodes
    first = mistakes.found[0]
    raise InputError(f"This cannot be read. {first.span or name}: {first.title} {first.hint or ''}".strip())
