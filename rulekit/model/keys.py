"""What a declaration is known by, so that a variant can replace or drop it."""

from rulekit.spans import Span
from rulekit.syntax.tree import Node

# The sort of declaration, and its name. A holding's name is `holder.name`.
Key = tuple[str, str]

SINGLE = ("about", "players", "limit")
PRESENTATION = ("looks", "drawings")
TABLES = ("cards", "track", "path", "kind", "die")
SAME_NAMESPACE = {"ruling": "rule", "pawn": "pawns"}
REWORDABLE = ("rule", "ruling", "law", "bot", "setting")
DROPPABLE = (
    *("rule", "ruling", "law", "bot", "define", "report", "setting", "tokens", "pile", "pawn", "pawns"),
    *("state", "credit", "note", "flaw", "reconstructed", *TABLES),
)


def key_of(node: Node, holder: Node | None) -> tuple[Key, Span]:
    """The key, and the place that gives the name."""
    kind = SAME_NAMESPACE.get(node.kind, node.kind)
    if kind in SINGLE:
        return (kind, ""), node.span
    if kind in PRESENTATION:
        return (kind, str(node.span)), node.span
    if kind == "example":
        return (kind, node[0].string.lower()), node[0].span
    if kind == "event":
        return (kind, " ".join("_" if part.kind == "slot" else part.name for part in node)), node.span
    name = node[1] if kind == "pawns" else node[0]
    word = own_name(kind, name.name)
    return (kind, f"{holder[0].name}.{word}" if holder and holder.kind == "each" else word), name.span


def own_name(kind: str, name: str) -> str:
    """`2 pawns` takes the place of `pawn`."""
    return "pawn" if kind == name == "pawns" else name
