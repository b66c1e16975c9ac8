"""Keeps an inherited sentence from giving a setting's old value."""

import re
from collections.abc import Iterator
from functools import cached_property

from attrs import Factory, define

from rulekit.model.game import Game
from rulekit.model.types import NUMBER
from rulekit.spans import Span

_END_OF_SENTENCE = re.compile(r'["“”«»][^"“”«»\n]*:[ \t]*(?:#.*)?\n')


@define
class Restater:
    """A sentence should say `{name}`. If it spells the number out, the page still gets the new one."""

    game: Game
    base: Game | None
    warnings: list[str] = Factory(list)

    def restated(self, sentence: str, span: Span, *, dropped: bool = False) -> str:
        """`span` is the whole declaration. A `dropped` one has the base's values filled in."""
        end = _END_OF_SENTENCE.search(span.text)
        head, logic = (span.text[: end.start()], span.text[end.end() :]) if end else (span.text, "")
        swaps = {}
        for name, old, new in self._changed_settings(sentence):
            filled_in = _has(rf"\{{ *{name} *\}}", head)
            spelt_out = not filled_in and _has(rf"\b{name}\b", logic) and not _has(_alone(old), logic)
            if (spelt_out or (dropped and filled_in)) and _has(_alone(old), sentence):
                swaps[old] = new
                if spelt_out and not dropped:
                    self.warnings.append(
                        f"{span}: this sentence says {old}, but `{name}` is now {new}. "
                        f"The rulebook says {new}. Write {{{name}}} for the number."
                    )
        return re.sub(_alone(r"\d+"), lambda number: swaps.get(number[0], number[0]), sentence)

    @cached_property
    def _said_by_base(self) -> set[str]:
        if self.base is None:
            return set()
        sentences = {rule.sentence for rule in self.base.rules} | {law.sentence for law in self.base.laws}
        return sentences | {example.title for example in self.base.examples}

    def _changed_settings(self, sentence: str) -> Iterator[tuple[str, str, str]]:
        if self.base and sentence in self._said_by_base:
            for name, now in self.game.parts.settings.items():
                was = self.base.parts.settings.get(name)
                if was and now.type == NUMBER and was.value != now.value:
                    yield name, str(was.value), str(now.value)


def _alone(number: str) -> str:
    return rf"(?<![\w.,]){number}(?!\w|[.,]\d)"


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None
