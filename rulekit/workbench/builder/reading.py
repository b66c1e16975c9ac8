"""Finds the phrases in a written rule or law, by matching its parse tree with theirs.

What no phrase fits becomes a phrase of its own, which keeps its code and is told from its logic.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from textwrap import dedent, indent
from typing import Any

from rulekit.editor.rule_text import RuleText
from rulekit.model import logic
from rulekit.model.game import Law, Reaction, Rule
from rulekit.model.logic import Expr, Stmt, statements_in
from rulekit.model.types import YESNO
from rulekit.syntax.tree import Node
from rulekit.view.english.grammar import Sentence
from rulekit.view.english.rules import in_event
from rulekit.view.wording import spaced
from rulekit.workbench.builder.phrases import (
    CHOICE,
    EACH,
    HOLE,
    IN_ACTION,
    IN_TEST,
    LISTS,
    NAME,
    ONE_OR_MANY,
    OTHERWISE,
    Named,
    Phrase,
    Phrasebook,
    Piece,
    Surroundings,
    plain,
    sort_for,
    sort_of,
)
from rulekit.workbench.builder.writing import name_for

_AS_WRITTEN = "As it was written"
_SIGNS = {"equal": "is", "unequal": "is not", "less": "<", "at_most": "<=", "greater": ">", "at_least": ">="}
# In a template, this sign stands for any comparison.
_ANY_SIGN = "≠"
_TIMINGS = {"when": "when", "before": "before", "instead": "instead of"}


class PhraseReader:
    def __init__(self, book: Phrasebook, checked: Rule | Law, *, is_own: bool) -> None:
        self._is_own = is_own
        self.book, self._teller = book, book.teller
        self._reactions = {reaction.span.start: reaction for reaction in checked.reactions}
        blocks = (found for reaction in checked.reactions for found in statements_in(reaction.body))
        self._statements = {found.span.start: found for found in blocks}
        self._expressions: dict[tuple[int, int], list[Expr]] = defaultdict(list)
        for part in checked.expressions():
            self._expressions[part.span.start, part.span.end].append(part)
        self._name_locals(checked.expressions())

    def read(self, node: Node) -> Piece:
        sort, hole = ("law", "promises") if node.kind == "law" else ("rule", "reactions")
        parts = (part for part in node.children[2:] if part.kind not in ("question", "nothing"))
        return Piece(
            self.book.fitting(sort, {})[0], {hole: [self._trigger(LISTS[hole], part) for part in parts]}
        )

    def _name_locals(self, parts: Iterator[Expr]) -> None:
        for part in parts:
            if isinstance(part, logic.LocalName) and part.span.text.isidentifier():
                self._teller = self._teller.naming(
                    part.number, self._teller.written(part.span.text, part.type)
                )

    def _trigger(self, sort: str, node: Node) -> Piece:
        if reaction := self._reactions.get(node.span.start):
            self._name_locals(reaction.expressions())
            self._teller = in_event(self._teller, reaction)
        if sort == "reaction" and reaction:
            return self._reaction(node, reaction)
        return self._best(sort, [node], {}) or self._keep(sort, _block_text(node), node.text, {})

    def _reaction(self, node: Node, reaction: Reaction) -> Piece:
        phrase, condition, block = node
        piece = Piece(self.book.fitting("reaction", {})[0])
        if not (event := self._best("event", [phrase], {})):
            gives = self.book.events[reaction.event].gives
            event = self._keep("event", _line(phrase), spaced(_line(phrase)), {}, gives=gives)
        timing = self.book.find("timing", _TIMINGS[node.kind], event.given)
        piece.filled |= {"event": event, "timing": timing and Piece(timing)}
        scopes = dict(piece.inner({}))
        piece.filled["tests"] = self._tests(condition, scopes["tests"])
        piece.filled["actions"] = self._actions(block.children, scopes["actions"])
        return piece

    def _tests(self, node: Node, scope: Surroundings) -> list[Piece]:
        parts = node.children if node.kind == "both" else [node] if node else []
        return [
            self._value("test", part, scope) or self._keep("test", _line(part), part.text, scope)
            for part in parts
        ]

    def _actions(self, nodes: Sequence[Node], scope: Surroundings) -> list[Piece]:
        pieces: list[Piece] = []
        while nodes:
            sizes = {len(_template(found)) for found in self.book.fitting("action", scope)}
            tried = (
                (size, self._best("action", nodes[:size], scope)) for size in sorted(sizes, reverse=True)
            )
            size, piece = next((pair for pair in tried if pair[1] and pair[0] <= len(nodes)), (1, None))
            pieces.append(
                self._folded("action", nodes[0], scope) or piece or self._statement(nodes[0], scope)
            )
            nodes, scope = nodes[size:], pieces[-1].after(scope)
        return pieces

    def _value(self, sort: str, node: Node, scope: Surroundings) -> Piece | None:
        if node.kind == "NUMBER" and (number := self.book.find(sort, node.text, scope)):
            return Piece(number)
        if piece := (sort == "test" and self._folded(sort, node, scope)) or self._best(sort, [node], scope):
            return piece
        found = (e for e in self._expressions[node.span.start, node.span.end] if sort_for(e.type) == sort)
        if (expr := next(found, None)) is None:
            return None
        words = str(self._teller.claim(expr)) if expr.type == YESNO else self._teller.phrase(expr)
        return self._keep(sort, _line(node), words, scope)

    def _best(self, sort: str, nodes: Sequence[Node], scope: Surroundings) -> Piece | None:
        """The phrase that leaves the least as it was written, and then has the fewest parts."""
        fitting = (found for found in self.book.fitting(sort, scope) if found.heading != _AS_WRITTEN)
        pieces = (self._matched(phrase, nodes, scope) for phrase in fitting if not phrase.each)
        return min(filter(None, pieces), key=_cost, default=None)

    def _matched(self, phrase: Phrase, nodes: Sequence[Node], scope: Surroundings) -> Piece | None:
        match = _Match(phrase)
        if not match.all(_template(phrase), nodes):
            return None
        piece = Piece(
            phrase, {hole: match.found[hole].name for hole in (NAME, CHOICE) if hole in match.found}
        )
        for hole, inner in piece.inner(scope):
            found, sort = match.found[hole], sort_of(hole)
            if sort in ("compare", "is"):
                piece.filled[hole] = (sign := self.book.find(sort, found, inner)) and Piece(sign)
            elif sort in LISTS:
                piece.filled[hole] = (
                    self._tests(found, inner) if sort == "tests" else self._actions(found, inner)
                )
            elif hole not in (NAME, CHOICE):
                piece.filled[hole] = self._value(sort, found, inner)
            if piece.filled[hole] is None:
                return None
        # A choice that is named after its words goes on following them.
        if CHOICE in piece.filled and self._is_own and piece.filled[CHOICE] == name_for(piece):
            piece.filled[CHOICE] = ""
        return piece

    def _folded(self, sort: str, node: Node, scope: Surroundings) -> Piece | None:
        """A loop round one statement or test, as that with a hole that stands for several."""
        if node.kind == "for" and len(node[3].children) == 1:
            each, (name, *items), inner = "for", node.children[:3], node[3][0]
        elif node.kind == "call" and [len(n.children) for n in node if n.kind == "comprehension"] == [2]:
            each, (name, *items), inner = node[0].name, node[1][1].children, node[1][0]
        else:
            return None
        flagged = {**scope, IN_ACTION if sort == "action" else IN_TEST: Named()}
        for several in (found for of in ("player", "pawn") for found in self.book.fitting(of, flagged)):
            if several.each != each or not _Match(several, {EACH: name.name}).all(_template(several), items):
                continue
            piece = self._best(sort, [inner], {**scope, name.name: Named(several.sort, several.words)})
            if not piece or piece.phrase.has_block or piece.phrase.single:
                continue
            uses = [found for found in piece.values() if found.phrase.code == name.name]
            if uses and len(uses) == len(
                {found for found in _all_in(piece) if name.name in _names(found.phrase.code)}
            ):
                for use in uses:
                    use.phrase, use.filled = several, {NAME: name.name}
                return piece
        return None

    def _statement(self, node: Node, scope: Surroundings) -> Piece:
        statement = self._statements[node.span.start]
        told, gives = self._teller.block((statement,)), self._gives(node, statement)
        blocks = [part for part in node if part.kind == "block"]
        is_closed = isinstance(statement, logic.RaceFor) or getattr(statement, "secret", False)
        if is_closed or not blocks or node.kind == "if":
            words = " ".join(_sentences(told))
            return self._keep("action", _block_text(node), words, scope, gives={} if blocks else gives)
        head = _one_line(node.text[: blocks[0].span.start - node.span.start])
        code, words = f"{head}:\n  {{actions}}", f"{_clause(told[0].text)}: {{actions}}"
        if isinstance(statement, logic.Choose):
            code, words = f"{code}\nelse:\n  {{{OTHERWISE}}}", f"{words}[; otherwise {{{OTHERWISE}}}]"
        piece = Piece(
            self.book.add("action", code, words, _AS_WRITTEN, needs=_needs(head, scope), gives=gives)
        )
        inside = (hole_and_scope for hole_and_scope in piece.inner(scope))
        for (hole, inner), block in zip(inside, [*blocks, None], strict=False):
            piece.filled[hole] = self._actions(block.children if block else (), inner)
        return piece

    def _gives(self, node: Node, statement: Stmt) -> Surroundings:
        local = getattr(statement, "local", None)
        uses = (e for found in self._expressions.values() for e in found if logic.is_local(e, local or -1))
        use = next((e for e in uses if e.span.text.isidentifier()), None)
        if local is None or use is None:
            return {}
        return {use.span.text.lower(): Named(sort_for(use.type), plain(self._teller.names[local]))}

    def _keep(self, sort: str, code: str, words: str, scope: Surroundings, **more: Any) -> Piece:
        told = _clause(words) if sort == "action" else plain(words)
        return Piece(self.book.add(sort, code, told, _AS_WRITTEN, needs=_needs(code, scope), **more))


class _Match:
    """`found` has what stands in each hole. `names` are what the template's own names are called."""

    def __init__(self, phrase: Phrase, names: dict[str, str] | None = None) -> None:
        self._phrase, self._names = phrase, names or {}
        self.found: dict[str, Any] = {}

    def all(self, template: Sequence[Node], nodes: Sequence[Node]) -> bool:
        if (
            template
            and template[-1].kind == "shuffle"
            and sort_of(hole := self._hole(template[-1][0])) in LISTS
        ):
            self.found[hole] = nodes[len(template) - 1 :]
            template, nodes = template[:-1], nodes[: len(template) - 1]
        return len(template) == len(nodes) and all(map(self._one, template, nodes))

    def _hole(self, node: Node) -> str:
        is_hole = node.kind == "NAME" and re.fullmatch(r"_\d+", node.text)
        return self._phrase.holes[int(node.text[1:])] if is_hole else ""

    def _one(self, template: Node, node: Node) -> bool:
        if hole := self._hole(template):
            return (bool(node) or hole == "tests") and _line(self.found.setdefault(hole, node)) == _line(node)
        if template.kind == "block":
            return self.all(template.children, node.children if node.kind != "if" else [node])
        if (
            template.kind == "unequal"
            and _ANY_SIGN in template.span.file.text[template[0].span.end : template[1].span.start]
        ):
            self.found |= {
                hole: _SIGNS.get(node.kind, "") for hole in ("compare", "is") if hole in self._phrase.holes
            }
            return node.kind in _SIGNS and self.all(template.children, node.children)
        if template.kind != node.kind:
            return False
        if template.kind in ("give", "take"):
            one, many = node[1].name, template[1].name
            is_same = many in (one, f"{one}s", f"{one}es", f"{one[:-1]}ies")
            return is_same and self.all([template[0], *template.children[2:]], [node[0], *node.children[2:]])
        if template.kind == "NAME" and template.name in (*self._phrase.own_names, *self._names):
            return self._names.setdefault(template.name, node.name) == node.name
        if template.kind.isupper():
            return template.name == node.name
        return self.all(template.children, node.children)


def _template(phrase: Phrase) -> Sequence[Node]:
    return _parsed(phrase.sort, phrase.code, phrase.holes, bool(phrase.each))


@lru_cache(maxsize=4096)
def _parsed(sort: str, code: str, holes: tuple[str, ...], is_list: bool) -> Sequence[Node]:
    """Each hole is a name such as `_2`, and in the place of statements it is shuffled."""

    def stand_in(found: re.Match[str]) -> str:
        name = f"_{holes.index(found[1])}"
        return {"compare": _ANY_SIGN, "is": _ANY_SIGN, "actions": f"shuffle {name}"}.get(
            sort_of(found[1]), name
        )

    code = HOLE.sub(stand_in, ONE_OR_MANY.sub(r"\2", code))
    if sort == "promise":
        return RuleText(f'law a "":\n{indent(code, "  ")}\n').items[0].children[2:]
    trigger, body = (code, "nothing") if sort == "event" else ("setup", code)
    if sort not in ("event", "action"):
        body = f"for a in {code}: nothing" if is_list else f"let a = {code}"
    phrase, _, block = RuleText(f'rule a "":\n  when {trigger}:\n{indent(body, "    ")}\n').items[0][2]
    if sort in ("event", "action"):
        return [phrase] if sort == "event" else block.children
    return block[0].children[1:3] if is_list else block[0].children[2:]


def _all_in(piece: Piece) -> Iterator[Piece]:
    yield piece
    for found in piece.filled.values():
        for inner in found if isinstance(found, list) else [found]:
            yield from _all_in(inner) if isinstance(inner, Piece) else ()


def _cost(piece: Piece) -> tuple[int, int]:
    pieces = [*_all_in(piece)]
    return sum(len(found.phrase.code) for found in pieces if found.phrase.heading == _AS_WRITTEN), len(pieces)


def _names(code: str) -> list[str]:
    return re.findall(r"(?<![.\w])\w+", HOLE.sub("", code).lower())


def _needs(code: str, scope: Surroundings) -> dict[str, str]:
    return {name: scope[name].sort for name in _names(code) if name in scope}


def _one_line(text: str) -> str:
    return " ".join(re.sub("#.*", "", text).split())


def _line(node: Node) -> str:
    return _one_line(node.text) if node else ""


def _block_text(node: Node) -> str:
    margin = re.sub(r"\S", " ", node.span.file.line_text(node.span.line)[: node.span.column - 1])
    lines = (re.sub("#.*", "", line).rstrip().expandtabs(2) for line in (margin + node.text).split("\n"))
    return dedent("\n".join(filter(None, lines)))


def _sentences(told: Sequence[Sentence]) -> Iterator[str]:
    for each in told:
        yield from (each.text, *_sentences(each.parts))


def _clause(sentence: str) -> str:
    return plain(sentence[:1].lower() + sentence[1:]).rstrip(".:")
