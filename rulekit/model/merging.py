"""Applies variants to their base, giving one set of declarations."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from attrs import Factory, define

from rulekit.diagnostics import Code, suggest
from rulekit.model.game import BUILTIN_LAWS, Waiver
from rulekit.model.layers import Layer
from rulekit.spans import Span
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.tables import Table, read_table
from rulekit.syntax.tree import Node

Key = tuple[str, str]

_SINGLE = ("about", "players", "limit")
_PRESENTATION = ("looks", "drawings")
_TABLES = ("cards", "track", "path", "kind", "die")
_SAME_NAMESPACE = {"ruling": "rule", "pawn": "pawns"}
_DROPPABLE = (
    *("rule", "ruling", "law", "bot", "define", "report", "setting", "tokens", "pile", "pawns", "state"),
    *("credit", "note", "flaw", "reconstructed", *_TABLES),
)
_KEY_COLUMNS = ("space", "copies", "name", "of", "drawing")


@define(eq=False)
class Edit:
    """A `change`, `add to` or `remove from`."""

    node: Node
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
    new_value: Node | None = None
    replaced: "Declaration | None" = None


class Merged:
    def __init__(self, top: Layer, mistakes: Mistakes) -> None:
        self.top = top
        self.mistakes = mistakes
        self.declarations: dict[Key, Declaration] = {}
        self.waivers: dict[str, Waiver] = {}
        self._dropped: dict[Key, Declaration] = {}
        # For each thing, and each part of it ("" for all of it): who changed it, and where.
        self._touched: dict[Key, dict[str, dict[Layer, Span]]] = defaultdict(lambda: defaultdict(dict))
        for layer in top.lineage():
            self._apply(layer)
        self._report_conflicts()

    def all(self, *kinds: str) -> Iterator[Declaration]:
        return (found for (kind, _), found in self.declarations.items() if kind in kinds)

    def _apply(self, layer: Layer) -> None:
        self._layer, self._section = layer, ""
        for node in layer.items:
            try:
                self._apply_item(node)
            except Rejected:
                if node.kind not in ("set_setting", "drop", "waive", "restore"):
                    self.mistakes.excuse(node.text)

    def _apply_item(self, node: Node) -> None:
        if (
            node.kind in ("replace", "drop", "drop_example", "drop_event", "restore")
            and not self._layer.bases
        ):
            title = f"Only a variant can `{node.text.split()[0].lower()}` something."
            self.mistakes.reject(
                Code.MISPLACED, title, node.span, 'A variant begins: variant "Title" of GAME'
            )
        match node.kind:
            case "section":
                self._section = node[0].string
            case "replace":
                self._declare_all(node[0], replacing=True)
            case "drop" | "drop_example" | "drop_event":
                self._drop(node)
            case "set_setting":
                found = self._existing(("setting", "tokens"), node[0], "setting")
                found.new_value = node[1]
                self._touch((found.node.kind, found.name), node.span)
            case "change" | "add_rows" | "remove_rows":
                self._edit(node)
            case "waive" | "restore":
                self._waive_or_restore(node)
            case _:
                self._declare_all(node, replacing=False)

    def _declare_all(self, node: Node, *, replacing: bool) -> None:
        if node.kind != "holdings":
            self._declare(node, None, replacing=replacing)
            return
        for member in node.children[1:]:
            with self.mistakes.declaring(member.span):
                self._declare(member, node[0], replacing=replacing)

    def _declare(self, node: Node, holder: Node | None, *, replacing: bool) -> None:
        key, name_span = _key_of(node, holder)
        earlier = self.declarations.get(key)
        if replacing and not earlier and node.kind not in (*_SINGLE, *_PRESENTATION):
            earlier = self._dropped_by_sibling(key) or self._not_found((key[0],), name_span, node.kind)
        overrides = node.kind in _SINGLE and earlier and earlier.layer is not self._layer
        if earlier and not replacing and not overrides and not self._is_sibling(earlier.layer):
            own = earlier.layer is self._layer
            hint = (
                "Give one of them another name."
                if own
                else "To put yours in its place, begin with `replace`."
            )
            first = [("It is first declared", _key_of(earlier.node, earlier.holder)[1])]
            self.mistakes.add(
                Code.DECLARED_TWICE, f"`{name_span.headline}` is declared twice.", name_span, hint, first
            )
            return
        section = earlier.section if earlier else self._section
        name = key[1].rpartition(".")[2] if holder else key[1]
        declaration = Declaration(
            name, node, self._layer, section, holder, self._table_in(node), replaced=earlier
        )
        self.declarations[key] = declaration
        if node.kind != "about":
            self._touch(key, name_span)
        if key[0] == "law":
            self.waivers.pop(name, None)

    def _table_in(self, node: Node) -> Table | None:
        last = node.children[-1] if node.children else None
        if last is None or last.kind not in ("rows", "file"):
            return None
        return read_table(last, self.mistakes, expected=_KEY_COLUMNS)

    def _drop(self, node: Node) -> None:
        if node.kind == "drop_event":
            keys, span = [_key_of(node[0], None)[0]], node[0].span
        elif node.kind == "drop_example":
            keys, span = [("example", node[0].string.lower())], node[0].span
        else:
            kind, span = self._kind_to_drop(node), node[1].span
            keys = [
                key for key in self.declarations if key[0] == kind and key[1].endswith("." + node[1].name)
            ]
            keys = keys or [(kind, node[1].name)]
        for key in keys:
            if key[0] == "law" and key[1] in BUILTIN_LAWS and key not in self.declarations:
                hint = f'Write: waive law {key[1]} "Why it does not hold."'
                self.mistakes.reject(Code.MISPLACED, "A built-in law cannot be dropped.", span, hint)
            if key in self.declarations:
                self._dropped[key] = self.declarations.pop(key)
            elif not self._dropped_by_sibling(key):
                self._not_found((key[0],), span, key[0])
            self._touch(key, node.span)
            if key[0] == "law":
                self.waivers.pop(key[1], None)

    def _kind_to_drop(self, node: Node) -> str:
        word = node[0].name
        if not node[1]:
            kind = next((kind for kind, name in self.declarations if name == word), "rule")
            hint = f"Write: drop {kind} {'NAME' if word in _DROPPABLE else node[0].text}"
            self.mistakes.reject(Code.SYNTAX, "`drop` needs both what to drop and its name.", node.span, hint)
        if word not in _DROPPABLE and word not in _SAME_NAMESPACE:
            title = f"`{node[0].text}` is not something that can be dropped."
            self.mistakes.reject(Code.SYNTAX, title, node[0].span, suggest(word, _DROPPABLE))
        return _SAME_NAMESPACE.get(word, word)

    def _edit(self, node: Node) -> None:
        found = self._existing(_TABLES, node[0], "table")
        table = self._table_in(node)
        found.edits.append(Edit(node, table))
        key = (found.node.kind, found.name)
        self._touch(key, node.span, f"rows from {self._layer.file.name}")
        if table and node.kind == "change":
            by = "space" if "space" in table.headings else next(iter(table.headings))
            for row in table.rows:
                for column in row.keys() - {by}:
                    self._touch(key, row[column].span, f"{column} of {by} {row[by].text.lower()}")

    def _waive_or_restore(self, node: Node) -> None:
        name = node[0].name
        if name not in BUILTIN_LAWS and not self._dropped_by_sibling(("law", name)):
            self._existing(("law",), node[0], "law")
        if node.kind == "waive":
            self.waivers[name] = Waiver(name, node[1].string, node.span)
        elif self.waivers.pop(name, None) is None and not any(map(self._is_sibling, self._restorers(name))):
            self.mistakes.reject(
                Code.MISPLACED, f"The law `{name}` is not waived.", node[0].span, "Remove this line."
            )
        else:
            self._touched["restored", name][self._layer.file.name][self._layer] = node.span

    def _restorers(self, law: str) -> list[Layer]:
        return [layer for part in self._touched["restored", law].values() for layer in part]

    def _existing(self, kinds: tuple[str, ...], name: Node, what: str) -> Declaration:
        for kind in kinds:
            key = (kind, name.name)
            if found := self.declarations.get(key) or self._dropped_by_sibling(key):
                return found
        return self._not_found(kinds, name.span, what)

    def _not_found(self, kinds: tuple[str, ...], name: Span, what: str) -> Declaration:
        known = [found.name for found in self.all(*kinds)] + [*BUILTIN_LAWS] * ("law" in kinds)
        word = name.text.lower()
        title = f"There is no {what} called `{name.text}`."
        if any((kind, word) in self._dropped for kind in kinds):
            self.mistakes.reject(Code.UNKNOWN_NAME, title, name, "It has already been dropped.")
        if other := next((kind for kind, declared in self.declarations if declared == word), None):
            self.mistakes.reject(Code.UNKNOWN_NAME, title, name, f"`{word}` is declared with `{other}`.")
        self.mistakes.unknown(title, name, known)

    def _is_sibling(self, layer: Layer) -> bool:
        return layer is not self._layer and layer not in self._layer.ancestors

    def _dropped_by_sibling(self, key: Key) -> Declaration | None:
        """Then it is a conflict and no unknown name, and the combining file may still settle it."""
        changers = self._touched[key][""]
        return self._dropped.get(key) if any(self._is_sibling(layer) for layer in changers) else None

    def _touch(self, key: Key, span: Span, part: str = "") -> None:
        self._touched[key][part][self._layer] = span

    def _report_conflicts(self) -> None:
        if all(len(layer.bases) < 2 for layer in self.top.lineage()):
            return
        for (kind, name), parts in self._touched.items():
            whole = parts.get("", {})
            for part, changers in parts.items():
                with suppress(Rejected):
                    thing = f"{kind} `{name}`" if name else f"`{kind}`"
                    self._check_agreed(f"{part} in {thing}" if " of " in part else thing, whole | changers)

    def _check_agreed(self, thing: str, changers: dict[Layer, Span]) -> None:
        latest = [layer for layer in changers if not any(layer in other.ancestors for other in changers)]
        for first, second in combinations(latest, 2):
            self.mistakes.reject(
                Code.VARIANT_CONFLICT,
                f"{first.file.name} and {second.file.name} both change {thing}.",
                changers[second],
                f"To settle it, change it yourself in a file that begins:\n"
                f'  variant "Both" of {first.id}, {second.id}',
                [("The other change is", changers[first])],
            )


def _key_of(node: Node, holder: Node | None) -> tuple[Key, Span]:
    """What a declaration is known by, and the place that says so."""
    kind = _SAME_NAMESPACE.get(node.kind, node.kind)
    if kind in _SINGLE:
        return (kind, ""), node.span
    if kind in _PRESENTATION:
        return (kind, str(node.span)), node.span
    if kind == "example":
        return (kind, node[0].string.lower()), node[0].span
    if kind == "event":
        return (kind, " ".join("_" if part.kind == "slot" else part.name for part in node)), node.span
    name = node[1] if kind == "pawns" else node[0]
    # `2 pawns` takes the place of `pawn`.
    word = "pawn" if kind == "pawns" and name.name == "pawns" else name.name
    return (kind, f"{holder[0].name}.{word}" if holder and holder.kind == "each" else word), name.span
