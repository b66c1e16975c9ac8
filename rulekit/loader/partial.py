"""Loads a game with some of its variants' lines left out, to learn what those lines do."""

from collections.abc import Collection
from contextlib import suppress

from attrs import evolve

from rulekit.loader.load import analyse_layers
from rulekit.loader.variants.layers import Layer, LayerReader
from rulekit.model.game import Game
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.tree import Node


def top_layer(game: Game) -> Layer | None:
    """Reads the game's files again. None if they are no longer as they were when it was loaded."""
    texts = {file.path: file.text for file in game.files}
    with suppress(Rejected):
        top = LayerReader(Mistakes(), game.sources).from_reference(game.reference, game.overrides, "")
        files = [layer.file for layer in top.lineage()]
        if all(texts.get(file.path) == file.text for file in files if file.path):
            return top
    return None


def game_without(top: Layer, left_out: Collection[Node] = ()) -> Game | None:
    """None if the rest does not load."""
    copies: dict[Layer, Layer] = {}
    for layer in top.lineage():
        kept = [item for item in layer.items if item not in left_out]
        copies[layer] = evolve(layer, items=kept, bases=tuple(copies[base] for base in layer.bases))
    return analyse_layers(lambda _: copies[top], top.id, ()).game
