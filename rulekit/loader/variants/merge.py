"""Applies variants to their base, giving one set of declarations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NoReturn

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Fix
from rulekit.base.spans import Span
from rulekit.loader.components.column_use import ColumnUse
from rulekit.loader.variants.conflicts import Changers, Changes, report_conflict
from rulekit.loader.variants.declarations import (
    DROPPABLE,
    PRESENTATION,
    REWORDABLE,
    SAME_NAMESPACE,
    SINGLE,
    TABLES,
    Declaration,
    Edit,
    Key,
    builds_on,
    has_logic,
    key_of,
    own_name,
)
from rulekit.loader.variants.hooks import HOOKABLE, items_by_layer
from rulekit.loader.variants.layers import Layer
from rulekit.loader.variants.resize_track import move_end
from rulekit.loader.variants.waivers import Waivers
from rulekit.model.game import BUILTIN_LAWS
from rulekit.model.types import NAMED_TYPES
from rulekit.sheets.headings import Expected
from rulekit.sheets.tables import Table, read_table
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.tree import Node

_KEY_COLUMNS = {"route": "seat", "track": "space", "path": "space", "looks": "of", "drawings": "drawing"}
_DROPS = ("drop", "drop_example", "drop_event")


class Merged:
    def __init__(self, top: Layer, mistakes: Mistakes, use: ColumnUse) -> None:
        self.top = top
        self.use = use
        self.mistakes = mistakes
        # Dropped ones stay, so that one which a combining file brings back keeps its place.
        self._every: dict[Key, Declaration] = {}
        self._keys_named: dict[Key, list[Key]] = defaultdict(list)
        self._changes: Changes[Key] = Changes()
        self._set_lines: dict[Key, list[tuple[Layer, Node]]] = defaultdict(list)
        self._waivers = Waivers(mistakes)
        # Drops and new sentences: nothing of them is lost if another variant drops the same thing.
        self._yielding: set[Span] = set()
        self.accepted: dict[str, Span] = {}
        items = [n[0] if n.kind == "replace" else n for layer in top.lineage() for n in layer.items]
        self._kinds = {node[0].name for node in items if node.kind == "kind"}
        self._types = {*NAMED_TYPES, "text", *self._kinds, *(n[0].name for n in items if n.kind == "die")}
        use.note_mentions(items)
        self.hooks: set[Key] = set()
        for layer, own in items_by_layer(top.lineage()).items():
            self._apply(layer, own)
        self._report_conflicts()
        self.waivers = self._waivers.standing
        self.declarations = {key: found for key, found in self._every.items() if not found.dropped_at}
        self.dropped = [found for found in self._every.values() if found.dropped_at]
        mistakes.dropped |= {found.name: at for found in self._every.values() if (at := found.dropped_at)}

    def all(self, *kinds: str) -> Iterator[Declaration]:
        return (found for (kind, _), found in self._every.items() if kind in kinds and not found.dropped_at)

    def _apply(self, layer: Layer, items: Sequence[Node]) -> None:
        self._layer, self._section = layer, ""
        for node in sorted(items, key=lambda node: node.kind == "hooks"):
            try:
                self._apply_item(node)
            except Rejected:
                if node.kind not in ("set_setting", "reword", *_DROPS, "waive", "restore", "accept"):
                    self.mistakes.excuse(node.text)

    def _apply_item(self, node: Node) -> None:
        if node.kind in ("replace", *_DROPS, "restore", "accept") and not self._layer.bases:
            title = f"Only a variant can `{node.text.split()[0].lower()}` something."
            hint = 'A variant begins: variant "Title" of GAME'
            self.mistakes.reject(Code.MISPLACED, title, node.span, hint)
        match node.kind:
            case "section":
                self._section = node[0].string
            case "hooks":
                self.mistakes.each(self._note_hook, node)
            case "replace":
                self._declare_all(node[0], replacing=True)
            case "drop" | "drop_example" | "drop_event":
                self._drop(node)
            case "set_setting":
                found = self._existing(("setting", "tokens"), node[0].name, node[0].span, "setting")
                found.new_values.append((node[1], node[2]))
                found.dropped_at = None
                self._set_lines[found.node.kind, found.name].append((self._layer, node))
                self._changes.note((found.node.kind, found.name), self._layer, node.span)
            case "end_at":
                found = self._existing(("track", "path"), node[0].name, node[0].span, "track")
                move_end(found, node[1], self.mistakes)
                self._changes.note((found.node.kind, found.name), self._layer, node.span)
            case "reword":
                self._reword(node)
            case "change" | "add_rows" | "remove_rows":
                self._edit(node)
            case "waive" | "restore":
                self._waive_or_restore(node)
            case "accept":
                title = node[0].string.lower()
                self._existing(("example",), title, node[0].span, "example")
                self.accepted[title] = node.span
            case _:
                self._declare_all(node, replacing=False)

    def _note_hook(self, name: Node) -> None:
        own = {
            key: key[1].split() if key[0] == "event" else [found.name]
            for key, found in self._every.items()
            if key[0] in HOOKABLE and found.layer is self._layer
        }
        if not (keys := {key for key, words in own.items() if name.name in words}):
            title = f"This file has no event, setting, define, shown value or state called `{name.text}`."
            self.mistakes.unknown(title, name.span, [word for words in own.values() for word in words])
        self.hooks |= keys

    def _declare_all(self, node: Node, *, replacing: bool) -> None:
        if node.kind != "holdings":
            self._declare(node, None, replacing=replacing)
            return
        for member in node.children[1:]:
            with self.mistakes.declaring(member.span):
                self._declare(member, node[0], replacing=replacing)

    def _declare(self, node: Node, holder: Node | None, *, replacing: bool) -> None:
        key, name_span = key_of(node, holder)
        earlier = self._standing(key)
        if replacing and not earlier and node.kind not in (*SINGLE, *PRESENTATION):
            self._not_found((key[0],), key[1], name_span, node.kind)
        if earlier and not replacing and not self._may_take_place_of(earlier):
            self._refuse_twice(node, name_span, earlier)
            return
        if replacing and earlier and has_logic(earlier.node) and not has_logic(node):
            hint = "To keep its logic, begin with `change`. To give it none, end with `: nothing`."
            start = node.span.file.line_starts[node.span.line - 1]
            fix = (
                Fix(Span(node.span.file, start, node.span.start), "change ")
                if not node.children[2:]
                else None
            )
            self.mistakes.add(
                Code.MISPLACED, "This would leave the rule without logic.", name_span, hint, fix=fix
            )
        if not earlier:
            self._every.pop(key, None)
        name = key[1].rpartition(".")[2] if holder else key[1]
        section = earlier.section if earlier else self._section
        self._every[key] = Declaration(
            name, node, self._layer, section, holder, self._table_in(node, earlier), replaced=earlier
        )
        self._keys_named[key[0], name].append(key)
        if node.kind != "about":
            self._changes.note(key, self._layer, name_span)
        if earlier:
            self._note_edits(key, earlier)
        if key[0] == "law":
            self._waivers.law_declared(name, self._layer)

    def _may_take_place_of(self, earlier: Declaration) -> bool:
        overrides = earlier.node.kind in SINGLE and earlier.layer is not self._layer
        return overrides or bool(earlier.dropped_at) or self._layer.is_beside(earlier.layer)

    def _refuse_twice(self, node: Node, name: Span, earlier: Declaration) -> None:
        file, start, fix = node.span.file, node.span.start, None
        if earlier.layer is self._layer:
            hint = "Remove one of them." if earlier.node.kind in SINGLE else "Give one of them another name."
        elif earlier.node.kind in ("setting", "tokens"):
            line = f"set {earlier.name} {file.text[node[0].span.end : node[1].span.end].strip()}"
            line += ")" * (line.count("(") - line.count(")"))
            hint, fix = f"To give it another value, write: {line}", Fix(node.span, line)
        elif earlier.holder:
            hint = "To put yours in its place, begin its `has:` line with `replace`."
        else:
            word = "change" if has_logic(earlier.node) and not node.children[2:] else "replace"
            hint, fix = (
                f"To put yours in its place, begin with `{word}`.",
                Fix(Span(file, start, start), f"{word} "),
            )
        what = earlier.node.kind if earlier.node.kind in SINGLE else name.headline
        first = [("It is first declared", key_of(earlier.node, earlier.holder)[1])]
        self.mistakes.add(Code.DECLARED_TWICE, f"`{what}` is declared twice.", name, hint, first, fix=fix)

    def _table_in(self, node: Node, earlier: Declaration | None) -> Table | None:
        last = node.children[-1] if node.children else None
        if last is None or last.kind not in ("rows", "file"):
            return None
        sort = (earlier.node if earlier else node).kind
        keys = {
            "name",
            "copies",
            _KEY_COLUMNS.get(sort, "name"),
            *(self._kinds if last.kind == "file" else ()),
        }
        known, use = earlier.headings() if earlier else [], self.use
        expected = Expected(keys, known, use.mentioned, self._types, sort == "cards", use.needed)
        table = read_table(last, self.mistakes, expected, self.top.sources)
        use.has_interpreted |= bool(table.remarks)
        return table

    def _drop(self, node: Node) -> None:
        if node.kind == "drop_event":
            (kind, name), span = key_of(node[0], None)
        elif node.kind == "drop_example":
            kind, name, span = "example", node[0].string.lower(), node[0].span
        else:
            kind, span = self._kind_to_drop(node), node[1].span
            name = own_name(kind, node[1].name)
        self._yielding.add(node.span)
        standing = {key: found for key in self._keys_named[kind, name] if (found := self._standing(key))}
        if not standing and kind == "law" and name in BUILTIN_LAWS:
            fix = Fix(node.span, f'waive law {name} "Why it does not hold."')
            self.mistakes.reject(
                Code.MISPLACED, "A built-in law cannot be dropped.", span, f"Write: {fix.text}", fix=fix
            )
        if not standing:
            self._not_found((kind,), name, span, kind)
        for key, found in standing.items():
            found.dropped_at = node.span
            self._changes.note(key, self._layer, node.span)
            self._note_edits(key, found)
        if kind == "law":
            self._waivers.standing.pop(name, None)

    def _kind_to_drop(self, node: Node) -> str:
        word = node[0].name
        if not node[1]:
            kind = next((kind for kind, name in self._every if name == word), "rule")
            line = f"{word} NAME" if word in DROPPABLE else f"{kind} {node[0].text}"
            title = "`drop` needs both what to drop and its name."
            fix = Fix(node[0].span, line) if (kind, word) in self._every else None
            self.mistakes.reject(Code.SYNTAX, title, node.span, f"Write: drop {line}", fix=fix)
        if word not in DROPPABLE:
            title = f"`{node[0].text}` is not something that can be dropped."
            self.mistakes.misspelt(Code.SYNTAX, title, node[0].span, DROPPABLE)
        return SAME_NAMESPACE.get(word, word)

    def _reword(self, node: Node) -> None:
        word, name, sentence = node
        if word.name not in REWORDABLE:
            title = "Only a rule, a ruling, a law, a bot or a setting can be given a new sentence."
            self.mistakes.reject(Code.SYNTAX, title, word.span, "For anything else, use `replace`.")
        kind = SAME_NAMESPACE.get(word.name, word.name)
        self._existing((kind,), name.name, name.span, word.name).new_sentence = sentence
        self._changes.note((kind, name.name), self._layer, node.span)
        self._yielding.add(node.span)

    def _edit(self, node: Node) -> None:
        found = self._existing((*TABLES, "route"), node[0].name, node[0].span, "table")
        if len(found.edits) >= limits.TABLE_EDITS:
            self.mistakes.too_much("This table is edited too often.", limits.TABLE_EDITS, node.span)
        found.edits.append(Edit(node, self._layer, self.top, self._table_in(node, found)))
        key = (found.node.kind, found.name)
        # Edits go well together, cell by cell, but not with a new table in the place of the old.
        if self._changes.is_contested(key, self._layer):
            self._changes.note(key, self._layer, node.span)

    def _note_edits(self, key: Key, lost: Declaration) -> None:
        """A table that is replaced or dropped takes another variant's edits with it."""
        for edit in lost.edits:
            if self._layer.is_beside(edit.layer):
                self._changes.note(key, edit.layer, edit.node.span)

    def _waive_or_restore(self, node: Node) -> None:
        name = node[0].name
        if name in BUILTIN_LAWS or not self._existing(("law",), name, node[0].span, "law").dropped_at:
            self._waivers.apply(node, self._layer)

    def _standing(self, key: Key) -> Declaration | None:
        """What only a variant beside this one has dropped is a conflict, and no unknown name."""
        found = self._every.get(key)
        return (
            found
            if found and (not found.dropped_at or self._changes.is_contested(key, self._layer))
            else None
        )

    def _existing(self, kinds: tuple[str, ...], name: str, span: Span, what: str) -> Declaration:
        found = next(filter(None, (self._standing((kind, name)) for kind in kinds)), None)
        return found or self._not_found(kinds, name, span, what)

    def _not_found(self, kinds: tuple[str, ...], name: str, span: Span, what: str) -> NoReturn:
        title = f"There is no {what} called `{span.headline.removeprefix('event ')}`."
        for kind in kinds:
            if (found := self._every.get((kind, name))) and found.dropped_at:
                related = [("It has been dropped", found.dropped_at)]
                self.mistakes.reject(Code.UNKNOWN_NAME, title, span, related=related)
        if name == "players" and "setting" in kinds:
            self.mistakes.reject(Code.UNKNOWN_NAME, title, span, "Write a line such as: players 2 to 6")
        if other := next((kind for kind, declared in self._every if declared == name), None):
            waive = f' If you break it on purpose, write: waive law {name} "Why."' * (other == "law")
            self.mistakes.reject(
                Code.UNKNOWN_NAME, title, span, f"`{name}` is declared with `{other}`.{waive}"
            )
        known = [found.name for found in self.all(*kinds)] + [*BUILTIN_LAWS] * ("law" in kinds)
        self.mistakes.unknown(title, span, known)

    def _are_for_different_seats(self, key: Key, changers: Changers) -> bool:
        """Whether the variants only `set` it, in ways that give the same values in any order."""
        lines = self._set_lines[key]
        if not {node.span for _, node in lines}.issuperset(changers.values()):
            return False
        if any(self._every[key].layer not in layer.ancestors for layer in changers):
            return False
        # Seat 0 stands for everybody. A value that builds on everybody's also changes a seat's own.
        seats = {(at, int(n[2].text) if n[2] else 0, not n[2] and builds_on(n[1], key[1])) for at, n in lines}
        return not any(
            one.is_beside(two) and two.is_beside(one) and (seat == other or touches_all or also)
            for (one, seat, touches_all), (two, other, also) in combinations(seats, 2)
        )

    def _report_conflicts(self) -> None:
        for (kind, name), changers in self._changes.latest.items():
            if self._yielding.issuperset(changers.values()) and (
                not changers or self._every[kind, name].dropped_at
            ):
                continue
            if len(changers) > 1 and self._are_for_different_seats((kind, name), changers):
                continue
            report_conflict(self.mistakes, f"{kind} `{name}`" if name else f"`{kind}`", changers)
        self._waivers.report_conflicts()
