"""The stretches of a rule file that an editor colours, as the rulebook does."""

import re
from collections.abc import Iterator

from attrs import frozen
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String

from rulekit.editor.positions import EditorText, TextRange
from rulekit.syntax.highlighting import RulesLexer

_KIND_OF_TOKEN = {
    Keyword: "keyword",
    Comment.Single: "comment",
    String: "string",
    Number: "number",
    Name.Function: "function",
    Operator: "operator",
    Punctuation: "operator",
}
COLOUR_KINDS = tuple(dict.fromkeys(_KIND_OF_TOKEN.values()))


@frozen
class Colour:
    """It lies within one line. `kind` is one of COLOUR_KINDS."""

    range: TextRange
    kind: str


def colours_in(text: EditorText) -> Iterator[Colour]:
    for start, token, written in RulesLexer().get_tokens_unprocessed(text.tidied):
        if kind := _KIND_OF_TOKEN.get(token):
            for line in re.finditer(r"[^\n]+", written):
                yield Colour(text.range(start + line.start(), start + line.end()), kind)
