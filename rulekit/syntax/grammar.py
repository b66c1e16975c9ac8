"""Builds the Lark parser, and turns indentation into tokens for it."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import lark
from lark.lark import PostLex

from rulekit.base.files import remove
from rulekit.base.resources import cache_folder, shipped_folder


class BadIndentation(Exception):
    def __init__(self, offset: int, *, mixed: bool) -> None:
        self.offset = offset
        self.mixed = mixed


class _Blocks(PostLex):
    """Compares indentation as text, so that a tab's width never decides what a file means."""

    always_accept = ("_NL", "NAME")

    def process(self, stream: Iterator[lark.Token]) -> Iterator[lark.Token]:
        indents = [""]
        brackets, last = 0, ""
        for token in stream:
            if token.type != "_NL":
                brackets += (token.type in ("LPAR", "LSQB")) - (token.type in ("RPAR", "RSQB"))
                last = token.type
                yield token
            elif last in ("COMMA", "AND", "OR") and len(token.rpartition("\n")[2]) > len(indents[-1]):
                continue
            elif brackets <= 0:
                yield token
                yield from self._change_level(indents, token)

    def _change_level(self, indents: list[str], newline: lark.Token) -> Iterator[lark.Token]:
        indent = newline.rpartition("\n")[2]
        if indent != indents[-1] and indent.startswith(indents[-1]):
            indents.append(indent)
            yield lark.Token.new_borrow_pos("_INDENT", indent, newline)
        elif indent not in indents:
            raise BadIndentation(newline.end_pos or 0, mixed=len(set(indent + indents[-1])) > 1)
        while indents[-1] != indent:
            indents.pop()
            yield lark.Token.new_borrow_pos("_DEDENT", indent, newline)


def _cache_file(grammar: str) -> Path:
    versions = f"{lark.__version__} {sys.version_info[:2]} {grammar}"
    return cache_folder() / f"grammar-{hashlib.sha256(versions.encode()).hexdigest()[:16]}"


@cache
def parser() -> lark.Lark:
    grammar = (shipped_folder("grammars") / "rules.lark").read_text(encoding="utf-8")
    cached = _cache_file(grammar)

    def build(cache_file: str | bool) -> lark.Lark:
        return lark.Lark(
            grammar,
            parser="lalr",
            start=["start", "column"],
            postlex=_Blocks(),
            propagate_positions=True,
            cache=cache_file,
        )

    with suppress(OSError):
        if cached.is_file():
            return build(str(cached))
        # Written under another name first: a second process must never read half a cache.
        cached.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        partial = cached.with_suffix(f".{os.getpid()}")
        try:
            built = build(str(partial))
            partial.replace(cached)
        finally:
            remove(partial)
        return built
    return build(False)


@cache
def spellings() -> dict[str, str]:
    """The text of each terminal that is a keyword or a punctuation mark."""
    plain = {known.name: known.pattern.value for known in parser().terminals if known.pattern.type == "str"}
    return plain | {
        "_UNTIL": "until",
        "_SITS_OUT": "sits out",
        "_SITS_IN": "sits in",
        "_SWAPS_WITH": "swaps with",
    }
