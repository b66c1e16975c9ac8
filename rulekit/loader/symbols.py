"""What each name in an analysed file stands for, and where it was declared."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from attrs import evolve, frozen

from rulekit.base.spans import Span
from rulekit.loader.analysis import Analysis
from rulekit.loader.components.cards import spelling
from rulekit.loader.scope import Scope
from rulekit.loader.typecheck import functions
from rulekit.loader.typecheck.builtin_names import BUILTIN_MEMBERS, CONSTANTS, STATUS, table_words
from rulekit.loader.typecheck.events import Phrases
from rulekit.loader.variants.declarations import PRESENTATION, SAME_NAMESPACE, SINGLE, Declaration, key_of
from rulekit.loader.variants.layers import Layer
from rulekit.model.game import BUILTIN_LAWS, Event, Slot
from rulekit.model.types import CARD, PAWN, PLAYER, SPACE, Type
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node

# Where the words around a name say which of several declarations it means.
_SORT_UNDER = {"subjects": "rule", "waive": "law", "restore": "law", "expect_law": "law", "roll": "die"}
_ABOUT_A_CHOICE = ("at_choose", "at_accept", "at_decline", "answers", "nobody_answers")
_OFFERS_A_CHOICE = ("chooses", "may_choose", "may")
_WITH_SENTENCE = ("rule", "ruling", "law", "bot", "setting")
_NO_VALUES = ("rule", "ruling", "law", "bot", "report", "credit", "note", "flaw", "reconstructed")


@frozen
class Symbol:
    """`sort` is the word that declares it, or local, value, column, choice, function or built-in.

    `declared` is None for what is built in. `value` is that of a setting or of tokens, as it is written.
    """

    name: str
    sort: str
    declared: Span | None = None
    type: Type | None = None
    sentence: str = ""
    value: str = ""


class Symbols:
    def __init__(self, analysis: Analysis) -> None:
        self._names, self._checked = analysis.names, analysis.checked
        self._declarations = analysis.merged.declarations if analysis.merged else {}
        self._phrases = Phrases(self._names)
        self._named: dict[str, list[Declaration]] = defaultdict(list)
        self._at: dict[Span, Declaration] = {}
        for found in (*self._declarations.values(), *(analysis.merged.dropped if analysis.merged else ())):
            if found.node.kind not in (*SINGLE, *PRESENTATION, "event"):
                self._named[found.name].append(found)
                self._at[_name_span(found)] = found
        self._locals = {
            local.span: (name, scope)
            for scope in self._names.lookups.values()
            if isinstance(scope, Scope)
            for name, local in scope.locals.items()
        }

    def uses(self, layer: Layer) -> dict[Span, Symbol]:
        """Each name in that file that is known, also where it is declared."""
        return {
            span: symbol
            for item in layer.items
            for parent in item.walk()
            for span, symbol in self._under(parent, item)
            if symbol
        }

    def _under(self, parent: Node, item: Node) -> Iterator[tuple[Span, Symbol | None]]:
        event = self._event_of(parent) if parent.kind == "phrase" else None
        for place, node in enumerate(parent):
            part = event.phrase[place] if event else None
            if event and isinstance(part, str):
                yield node.span, self.event(event)
            elif isinstance(part, Slot) and part.name == node.name and node.span not in self._names.lookups:
                yield node.span, Symbol(part.name, "local", node.span, part.type)
            elif node.kind in ("NAME", "CALLED"):
                yield node.span, self._meaning(node, parent, item)
            elif node.kind == "STRING" and parent.kind in ("accept", "drop_example"):
                yield node.span, self.declared(node.string.lower(), "example")

    def _meaning(self, node: Node, parent: Node, item: Node) -> Symbol | None:
        name, place = node.name, self._names.lookups.get(node.span)
        if isinstance(place, Type):
            return self.member(place, name)
        if place:
            return _bound_in(item, self.in_scope(place, name), node)
        if own := self._at.get(node.span):
            symbol = self._symbol(own)
            return evolve(symbol, declared=_name_span(own.replaced)) if own.replaced else symbol
        if node.span in self._locals:
            return self.in_scope(self._locals[node.span][1], name)
        if parent.kind == "call" and node is parent[0]:
            return self.declared(name, "define") or self.function(name)
        if parent.kind in (*_ABOUT_A_CHOICE, *_OFFERS_A_CHOICE) and (choice := self.choice(name)):
            return choice
        if parent.kind == "cell" and node is parent[0]:
            return self.member(CARD, name)
        if parent.kind in ("drop", "reword"):
            return self.declared(name, parent[0].name) if node is parent[1] else None
        if parent.kind in _SORT_UNDER:
            return self.declared(name, _SORT_UNDER[parent.kind])
        # What is left may also be a new name that is never used, or follow a dot in a line with a mistake.
        is_new = parent.kind in ("parameters", "slot") or (
            parent.kind in ("let", "for", "clause") and node is parent[0]
        )
        is_member = parent.kind == "attribute" and node is parent[1]
        return None if is_new or is_member else self._value(name) or self._component(name)

    def in_scope(self, scope: Scope, name: str) -> Symbol | None:
        if local := scope.locals.get(name):
            return Symbol(name, "local", local.span, local.type)
        of = table_words(scope).get(name)
        return self._value(name) or (Symbol(name, "built-in", None, of) if of else None)

    def _value(self, name: str) -> Symbol | None:
        if meaning := self._names.values.get(name):
            return self._declared_at(meaning.span, meaning.type) or Symbol(
                name, "value", meaning.span, meaning.type
            )
        of = CONSTANTS[name][0] if name in CONSTANTS else STATUS.get(name)
        return self.declared(name, "define") or (Symbol(name, "built-in", None, of) if of else None)

    def _component(self, name: str) -> Symbol | None:
        named = (found for found in self._named.get(name, ()) if found.node.kind not in _NO_VALUES)
        return next(map(self._symbol, named), None)

    def member(self, holder: Type, name: str) -> Symbol | None:
        if meaning := self._names.members.get((holder, name)):
            return self._declared_at(meaning.span, meaning.type)
        if column := self._names.parts.columns_of(holder).get(name):
            return Symbol(name, "column", self._heading(holder, name), column.type)
        if builtin := BUILTIN_MEMBERS.get((holder, name)):
            return Symbol(name, "built-in", None, builtin[1])
        if holder == PAWN:
            return self.member(SPACE, name)
        return self.declared(name, "shown" if holder == PLAYER else "cards")

    def declared(self, name: str, sort: str = "") -> Symbol | None:
        """Without `sort`, the first of that name."""
        wanted = SAME_NAMESPACE.get(sort, sort)
        for found in self._named.get(name, ()):
            if wanted in ("", SAME_NAMESPACE.get(found.node.kind, found.node.kind)):
                return self._symbol(found)
        is_law = name in BUILTIN_LAWS and sort in ("", "law")
        return Symbol(name, "law", sentence=BUILTIN_LAWS[name]) if is_law else None

    def function(self, name: str) -> Symbol | None:
        usage = functions.USAGE.get(name)
        return Symbol(name, "function", sentence=f"As in: {usage}") if usage else None

    def choice(self, name: str) -> Symbol | None:
        of, span = self._names.choices.get(name, (None, None))
        return Symbol(name, "choice", span, of) if of else None

    def event(self, event: Event) -> Symbol:
        shape = " ".join(part if isinstance(part, str) else "_" for part in event.phrase)
        found = None if event.builtin else self._declarations.get(("event", shape))
        known = ", ".join(slot.name for slot in event.slots)
        sentence = f"Its rules know: {known}." if known else ""
        return Symbol(str(event), "event", found.node.span if found else None, sentence=sentence)

    def _event_of(self, phrase: Node) -> Event | None:
        with self._names.mistakes.unreported(), suppress(Rejected):
            return self._names.events[self._phrases.find(phrase)[0]]
        return None

    def _declared_at(self, span: Span, of: Type) -> Symbol | None:
        found = self._at.get(span)
        return evolve(self._symbol(found), type=of) if found else None

    def _symbol(self, found: Declaration) -> Symbol:
        parts, sort, name, value = self._names.parts, found.node.kind, found.name, ""
        if sort == "setting" and (setting := parts.settings.get(name)):
            value = spelling(parts, setting.type, setting.value)
        elif sort == "tokens" and name in parts.tokens:
            value = str(parts.tokens[name].count)
        return Symbol(name, sort, _name_span(found), None, self._sentence(found), value)

    def _sentence(self, found: Declaration) -> str:
        """With its settings filled in, unless a mistake kept it from being checked."""
        game, kind = self._checked, found.node.kind
        if kind not in _WITH_SENTENCE or not found.sentence:
            return ""
        checked = (*game.rules, *game.laws, *game.bots, *game.parts.settings.values()) if game else ()
        filled = (each.sentence for each in checked if each.span == found.node.span)  # type: ignore[attr-defined]
        return next(filled, found.sentence.string)

    def _heading(self, holder: Type, name: str) -> Span | None:
        sorts = {CARD: ("cards",), SPACE: ("track", "path")}.get(holder, ("kind", "die"))
        for found in self._declarations.values():
            if found.node.kind in sorts and (not holder.is_kind or found.name == holder.name):
                for table in (*found.tables(), *found.replaced_tables()):
                    if name in table.headings:
                        return table.headings[name].span
        return None


def _name_span(found: Declaration) -> Span:
    return key_of(found.node, found.holder)[1]


def _bound_in(item: Node, symbol: Symbol | None, use: Node) -> Symbol | None:
    """A local without a place of its own is named by a define's head, a bot's line or a trigger."""
    if symbol and symbol.sort == "local" and not symbol.declared:
        for node in item.walk():
            if node.span.start <= use.span.start < node.span.end and node.children:
                heads = [part for part in node if part.kind in ("parameters", "phrase")]
                words = [node[1]] if node.kind == "at_choose" else [word for head in heads for word in head]
                if named := next((word for word in words if word.name == use.name), None):
                    return evolve(symbol, declared=named.span)
    return symbol
