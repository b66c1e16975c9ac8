"""Fills `{target}` and the like into sentences, so that a sentence cannot drift from its value."""

import re

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Diagnostic, respelling, suggest
from rulekit.base.spans import Span
from rulekit.loader.components.cards import spelling
from rulekit.model.components import Components, Setting, Tokens
from rulekit.syntax.tree import Node

_PLACEHOLDER = re.compile(r"\{ *([^\W\d]\w*(?:\.\w+)*) *\}")


def _count_in_words(tokens: Tokens) -> str:
    return f"{min(tokens.by_players.values())} to {tokens.count}" if tokens.by_players else str(tokens.count)


def setting_in_words(parts: Components, setting: Setting) -> str:
    """As in `10`, or `10 (Player 1: 5)`."""
    own = [
        f"Player {seat + 1}: {spelling(parts, setting.type, value)}"
        for seat, value in enumerate(setting.by_seat)
        if value != setting.value
    ]
    return spelling(parts, setting.type, setting.value) + f" ({', '.join(own)})" * bool(own)


class Sentences:
    def __init__(self, parts: Components, space_numbers: dict[str, int]) -> None:
        self.warnings: list[Diagnostic] = []
        self._values = {name: str(number) for name, number in space_numbers.items() if not name.isdigit()}
        self._values |= {name: str(len(cards.cards)) for name, cards in parts.card_sets.items()}
        self._values |= {name: _count_in_words(tokens) for name, tokens in parts.tokens.items()}
        self._values |= {name: setting_in_words(parts, found) for name, found in parts.settings.items()}

    def fill(self, string: Node) -> str:
        return self.fill_text(string.string, string.span)

    def fill_text(self, text: str, span: Span) -> str:
        def value_of(match: re.Match[str]) -> str:
            if (value := self._values.get(match[1].lower())) is not None:
                return value
            if len(self.warnings) >= limits.MISTAKES_REPORTED:
                return match[0]
            start = span.start + max(0, span.text.find(match[0]))
            title = f"This sentence names `{match[1]}`, and there is no such setting."
            place = Span(span.file, start, start + len(match[0]))
            at = start + match[0].index(match[1])
            name = Span(span.file, at, at + len(match[1]))
            fix = respelling(name, self._values) if name.text == match[1] else None
            hint = suggest(match[1], self._values)
            self.warnings.append(
                Diagnostic(Code.MISSING_SETTING, title, place, hint, fixes=(fix,) if fix else ())
            )
            return match[0]

        return _PLACEHOLDER.sub(value_of, text)
