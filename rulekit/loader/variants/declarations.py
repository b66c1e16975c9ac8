"""A declaration with all that variants have done to it, and the key by which they name it."""

from attrs import Factory, define

from rulekit.base.spans import Span
from rulekit.loader.variants.layers import Layer
from rulekit.sheets.tables import Table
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
    *("state", "shown", "credit", "note", "flaw", "reconstructed", "route", "dice", *TABLES),
)


@define(eq=False)
class Edit:
    """A `change`, `add to` or `remove from`. `top` is the layer of the whole game."""

    node: Node
    layer: Layer
    top: Layer
    table: Table | None


@define(eq=False)
class Declaration:
    """`holder` is the `each ...` of a holding. A replaced table lives on in `replaced`, for its columns."""

    name: str
    node: Node
    layer: Layer
    section: str = ""
    holder: Node | None = None
    table: Table | None = None
    edits: list[Edit] = Factory(list)
    # Each with the seat that it is for, if it names one.
    new_values: list[tuple[Node, Node]] = Factory(list)
    new_end: Node | None = None
    new_sentence: Node | None = None
    replaced: "Declaration | None" = None
    dropped_at: Span | None = None

    @property
    def sentence(self) -> Node:
        """Of a rule, a law, a bot or a setting."""
        return self.new_sentence or self.node[2 if self.node.kind == "setting" else 1]

    @property
    def last_space(self) -> Node:
        """Of a track or a path."""
        return self.new_end or self.node[2]

    def tables(self) -> list[Table]:
        return [table for table in (self.table, *(edit.table for edit in self.edits)) if table]

    def headings(self) -> list[str]:
        tables = [*reversed(self.replaced_tables()), *self.tables()]
        return list(dict.fromkeys(name for table in tables for name in table.headings))

    def replaced_values(self) -> list[tuple[Node, Node]]:
        """The `new_values` of the settings that this one has replaced, oldest first."""
        return [*self.replaced.replaced_values(), *self.replaced.new_values] if self.replaced else []

    def replaced_tables(self) -> list[Table]:
        """Newest first."""
        return [*self.replaced.tables(), *self.replaced.replaced_tables()] if self.replaced else []


def key_of(node: Node, holder: Node | None) -> tuple[Key, Span]:
    """The key, and the place that gives the name."""
    kind = SAME_NAMESPACE.get(node.kind, node.kind)
    if kind in SINGLE:
        return (kind, ""), node.span
    if kind in PRESENTATION:
        return (kind, str(node.span)), node.span
    if kind == "example":
        return (kind, node[0].string.lower()), node[0].span
    if kind == "printed":
        return (kind, node[1].string.lower()), node[1].span
    if kind == "event":
        return (kind, " ".join("_" if part.kind == "slot" else part.name for part in node)), node.span
    name = node[1] if kind == "pawns" else node[0]
    word = own_name(kind, name.name)
    return (kind, f"{holder[0].name}.{word}" if holder and holder.kind == "each" else word), name.span


def own_name(kind: str, name: str) -> str:
    """`2 pawns` takes the place of `pawn`."""
    return "pawn" if kind == name == "pawns" else name


def builds_on(value: Node, setting: str) -> bool:
    return any(part.kind == "NAME" and part.name == setting for part in value.walk())


def has_logic(node: Node) -> bool:
    return node.kind in ("rule", "ruling") and any(part.kind != "question" for part in node.children[2:])
