"""A request to the workbench, as its handlers see it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from attrs import frozen

from rulekit.base.errors import InputError
from rulekit.base.spans import Span
from rulekit.loader.file_sources import MemorySources
from rulekit.loader.load import load_with_overrides
from rulekit.model.game import Game

T = TypeVar("T")
Json = dict[str, Any]


@frozen
class Request:
    """`game` is a shipped id or a rule file's name. `sources` has the unsaved texts, over the folder."""

    fields: Mapping[str, Any]
    sources: MemorySources

    def get(self, name: str, kind: type[T]) -> T:
        value = self.fields.get(name)
        if not isinstance(value, kind):
            raise InputError(f"The request needs `{name}`, of type {kind.__name__}.")
        return value

    @property
    def game(self) -> str:
        return self.get("game", str)

    @property
    def text(self) -> str:
        """Of the game's own file, as the editor has it."""
        text = self.get("texts", dict).get(self.game)
        if not isinstance(text, str):
            raise InputError(f"The request has no text for `{self.game}`.")
        return text

    def load(self) -> Game:
        return load_with_overrides(self.game, sources=self.sources)

    def with_text(self, text: str) -> "Request":
        fields = {**self.fields, "texts": {**self.get("texts", dict), self.game: text}}
        return Request(fields, self.sources.with_file(Path(self.game), text))


Handler = Callable[[Request], Json]


def source_json(span: Span | None) -> Json | None:
    """Lines of a rule file, and where they stand."""
    return {"file": span.file.name, "line": span.line, "text": span.text} if span else None
