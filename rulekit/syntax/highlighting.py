"""Colours rule files, for the manual's listings and for the logic under each rule."""

import re
from functools import cache
from typing import ClassVar

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text

from rulekit.base.resources import shipped_folder

_GRAMMAR = (shipped_folder("grammars") / "rules.lark").read_text(encoding="utf-8")
_MOSTLY_NAMES = {"a", "the", "game", "turn", "down", "up", "shown"}
_KEYWORDS = sorted(set(re.findall(r'"([a-z]+)"i', _GRAMMAR)) - _MOSTLY_NAMES)


class RulesLexer(RegexLexer):
    """A word after a dot or in a table is a name, whatever else it could be."""

    name = "Rules"
    flags = re.IGNORECASE | re.MULTILINE
    tokens: ClassVar = {
        "root": [
            (r"#.*", Comment.Single),
            (r'"(?:[^"\\]|\\.)*"|[“„][^“”"]*[“”]', String),
            (r"\|", Punctuation, "row"),
            (r"^(?:game|shown)\b|(?<=^replace )shown\b|(?<=^drop )shown\b", Keyword),
            (r"\b(?:end turn|turn passes|misses a turn|the game|face (?:down|up))\b", Keyword),
            (r"(?<![.\w])(?:sees|seen by owner|in secret|turn order reverses|misses no turn)\b", Keyword),
            (r"(?<![.\w])(?:until|sits (?:out|in))\b", Keyword),
            (words(_KEYWORDS, prefix=r"(?<![.\w])", suffix=r"\b"), Keyword),
            (r"\d+", Number),
            (r"\w+(?=\()", Name.Function),
            (r"[-+*/<>=]+", Operator),
            (r"\w+|\s+|.", Text),
        ],
        "row": [(r"\n", Text, "#pop"), (r"\|", Punctuation), (r"[^|\n]+", Text)],
    }


@cache
def highlighted(logic: str) -> str:
    """Escaped HTML, for the inside of a `code` element."""
    return highlight(logic, RulesLexer(), HtmlFormatter(nowrap=True)).rstrip("\n")
