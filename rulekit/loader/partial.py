"""Loads a game with some of its variants' lines left out or rewritten, to learn what those lines do."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from attrs import evolve

from rulekit.base.spans import Span
from rulekit.loader.load import analyse_layers
from rulekit.loader.variants.layers import Layer, LayerReader
from rulekit.model.game import Game
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.parser import parse
from rulekit.syntax.tree import Node

NO_PART_IN_PLAY = {"about", "accept", "credit", "drawings", "example", "flaw", "looks", "note"}
NO_PART_IN_PLAY |= {"printed", "reconstructed", "report", "reword", "section"}
ABOUT_LAWS = {"law", "restore", "waive"}


def declared(item: Node) -> Node:
    return item[0] if item.kind == "replace" else item


def written(item: Node) -> Span:
    """Without the empty lines and the lines of comment after it."""
    lines = item.text.split("\n")
    while len(lines) > 1 and lines[-1].strip()[:1] in ("", "#"):
        lines.pop()
    return evolve(item.span, end=item.span.start + len("\n".join(lines)))


def top_layer(game: Game) -> Layer | None:
    """Reads the game's files again. None if they are no longer as they were when it was loaded."""
    texts = {file.path: file.text for file in game.files}
    with suppress(Rejected):
        top = LayerReader(Mistakes(), game.sources).from_reference(game.reference, game.overrides, "")
        files = [layer.file for layer in top.lineage()]
        if all(texts.get(file.path) == file.text for file in files if file.path):
            return top
    return None


def game_without(
    top: Layer, left_out: Collection[Node] = (), rewritten: Mapping[Node, str] = {}
) -> Game | None:
    """None if the rest does not load. `rewritten` has a new text for some lines."""
    new = {item: _parsed_in_place_of(item, text) for item, text in rewritten.items()}
    if not all(new.values()):
        return None
    copies: dict[Layer, Layer] = {}
    for layer in top.lineage():
        kept = [line for item in layer.items if item not in left_out for line in new.get(item, [item])]
        copies[layer] = evolve(layer, items=kept, bases=tuple(copies[base] for base in layer.bases))
    return analyse_layers(lambda _: copies[top], top.id, ()).game


def _parsed_in_place_of(item: Node, text: str) -> list[Node]:
    mistakes = Mistakes()
    items = parse(evolve(item.span.file, text="\n" * (item.span.line - 1) + text + "\n"), mistakes)
    return [] if mistakes.found else items
