"""The names that a game offers to house rules with `hooks`, and how they give way to a variant's own."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from attrs import evolve, frozen

from rulekit.loader.variants.declarations import key_of
from rulekit.loader.variants.layers import Layer
from rulekit.syntax.tree import Node

# What a hook may be, and all else that names a value.
HOOKABLE = ("event", "setting", "define", "shown", "state")
_VALUES = ("setting", "define", "shown", "tokens", "cards", "dice", "track", "path", "route", "pile")


@frozen(eq=False)
class _Renamed(Node):
    """A name, or a sentence, that is read otherwise than it is written."""

    read_as: str = ""

    @property
    def name(self) -> str:
        return self.read_as

    @property
    def string(self) -> str:
        return self.read_as


def items_by_layer(layers: Sequence[Layer]) -> dict[Layer, Sequence[Node]]:
    """A hook whose name a variant declares gets a fresh one, in the files that know nothing of that variant.

    So a game can gain hooks, and its older variants still mean what they did.
    """
    items = {layer: layer.items for layer in layers}
    for owner in layers:
        for hook in (name.name for node in owner.items if node.kind == "hooks" for name in node):
            claims = {claim for node in owner.items for word, claim in _claims(node) if word == hook}
            rivals = {
                layer
                for layer in layers
                if owner in layer.ancestors
                and any(claim in claims for node in layer.items for _, claim in _claims(node))
            }
            if rivals:
                taken = "\n".join(layer.file.text.lower() for layer in layers)
                fresh = next(name for n in count(1) if (name := hook + "_" * n) not in taken)
                for layer in layers:
                    if rivals.isdisjoint({layer, *layer.ancestors}):
                        items[layer] = [_renamed(node, hook, fresh) for node in items[layer]]
    return items


def _claims(node: Node) -> Iterator[tuple[str, str]]:
    """Each word that a line declares, with what a second declaration would have to be to clash with it."""
    if node.kind == "event":
        yield from ((part.name, "event " + key_of(node, None)[0][1]) for part in node if part.kind != "slot")
    elif node.kind == "holdings":
        names = (member[member.kind == "pawns"].name for member in node.children[1:])
        yield from ((name, name) for name in names)
    elif node.kind in ("kind", "die"):
        yield from ((word, word) for word in re.findall(r"\w+", node.name))
    elif node.kind in _VALUES:
        yield node[0].name, node[0].name


def _renamed(node: Node, old: str, new: str) -> Node:
    if node.kind in ("NAME", "CALLED") and node.name == old:
        return _Renamed(node.kind, node.span, read_as=new)
    if node.kind == "STRING":
        sentence = re.sub(rf"(?i)\{{ *{old} *\}}", f"{{{new}}}", node.string)
        return node if sentence == node.string else _Renamed(node.kind, node.span, read_as=sentence)
    return evolve(node, children=tuple(_renamed(child, old, new) for child in node))
