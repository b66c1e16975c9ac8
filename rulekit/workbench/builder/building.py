"""A draft in its file: the rule or law that it began as, its name and sentence, and the text with it."""

import re
from collections.abc import Iterable
from functools import cached_property
from textwrap import indent

from attrs import evolve

from rulekit.base.diagnostics import Code
from rulekit.base.errors import InputError, LoadError
from rulekit.editor.rule_text import RuleText
from rulekit.engine.examples import run_example
from rulekit.engine.machine import prepare
from rulekit.loader.library import quoted
from rulekit.loader.lint.moved_pawns import forestalled
from rulekit.model import logic
from rulekit.model.game import Game, Law, Rule
from rulekit.syntax.tree import Node
from rulekit.workbench.builder.actions import add_actions
from rulekit.workbench.builder.conditions import add_tests
from rulekit.workbench.builder.drafts import Draft, json_of
from rulekit.workbench.builder.events import add_events, add_frames
from rulekit.workbench.builder.phrases import NAME, Phrasebook, unused
from rulekit.workbench.builder.reading import PhraseReader
from rulekit.workbench.builder.values import add_values
from rulekit.workbench.builder.writing import LineWriter, name_for, sentence_of
from rulekit.workbench.edits import analysed, loaded
from rulekit.workbench.request import Request

_KINDS = {"rule": ("rule", "ruling"), "law": ("law",)}


def phrasebook(game: Game) -> Phrasebook:
    book = Phrasebook(game)
    for add in (add_frames, add_events, add_values, add_tests, add_actions):
        add(book)
    return book


class Building:
    def __init__(self, request: Request) -> None:
        self.request, self.text, self.sort = request, RuleText(request.text), request.get("sort", str)
        if self.sort not in _KINDS:
            raise InputError("`sort` must be rule or law.")
        try:
            self.game = game = request.load()
        except LoadError:
            raise InputError("Mend the mistakes under the text first.") from None
        self.book, name = phrasebook(game), request.fields.get("name")
        self.declared: tuple[Rule, ...] | tuple[Law, ...] = game.rules if self.sort == "rule" else game.laws
        self.opened = next((found for found in self.declared if found.name == name), None)
        if name and not self.opened:
            raise InputError(f"The game no longer has that {self.sort}.")
        self.own = next(iter(self.text.find(*_KINDS[self.sort], named=name)), None) if name else None
        self.written = self.own or (self.opened and self._node_of(self.opened))
        self.read = (
            PhraseReader(self.book, self.opened, is_own=bool(self.own)).read(self.written)
            if self.opened and self.written
            else None
        )
        kept = request.fields.get("draft") or (self.read and json_of(self.read))
        self.draft = Draft(self.book, self.sort, kept)

    def _node_of(self, declared: Rule | Law) -> Node:
        return RuleText(declared.span.file.text).find(*_KINDS[self.sort], named=declared.name)[0]

    @property
    def made_sentence(self) -> str:
        return sentence_of(self.draft.root)

    @property
    def sentence(self) -> str:
        """An author's words stay. Inherited ones would no longer be true once the logic has changed."""
        if isinstance(given := self.request.fields.get("sentence"), str):
            return " ".join(given.split()) or self.made_sentence
        if self.read and self.written and json_of(self.read) == json_of(self.draft.root):
            return self.written[1].string
        is_worded = self.read and self.own and self.own[1].string != _straight(sentence_of(self.read))
        return self.own[1].string if self.own and is_worded else self.made_sentence

    @cached_property
    def name(self) -> str:
        if self.opened:
            return self.opened.name
        sort = "action" if self.sort == "rule" else "test"
        telling = (found.piece for found in self.draft.openings() if found.sort == sort and found.piece)
        first = next((found for found in telling if found.phrase.code != "nothing"), self.draft.root)
        taken = (
            {name for _, name in self.game.declarations}
            | self.text.drops().keys()
            | self.game.law_sentences.keys()
        )
        return unused(name_for(first, lasting=True), taken)

    @cached_property
    def examples(self) -> list[str]:
        """The titles of the file's examples that are about its own rule alone."""
        found = self.text.find("example") if self.own and self.sort == "rule" else ()
        return [node[0].string for node in found if [subject.name for subject in node[1]] == [self.name]]

    def _lines(self) -> str:
        """Of as much of the draft as is whole."""
        own = self.opened.statements() if self.own and isinstance(self.opened, Rule) else ()
        freed = {found.choice for found in own if isinstance(found, logic.Choose)}
        body = LineWriter(self.game.choices.keys() - freed).lines(self.draft.root, {})
        questions = [part.text.strip() for part in self.written or () if part.kind == "question"]
        replace = "replace " if self.opened and not (self.own and self.own.span.column == 1) else ""
        kind = self.written.kind if self.written else self.sort
        head = f"{replace}{kind} {self.name} {quoted(_straight(self.sentence))}:"
        return "\n".join([head, *(indent(part, "  ") for part in (*questions, body))]) if body else ""

    def lines_in(self, text: RuleText) -> str:
        found = text.find(*_KINDS[self.sort], named=self.name)[:1]
        return "".join("replace " * (node.span.column > 1) + node.text.rstrip() for node in found)

    def _text(self, left_out: Iterable[str]) -> RuleText:
        """With the draft and the state that it needs, and without the examples of those titles."""
        text, states = self.text, {state.name for state in self.game.parts.variables}
        for title in left_out:
            text = text.without(next(node for node in text.find("example") if node[0].string == title))
        for piece in filter(None, (opening.piece for opening in self.draft.openings())):
            if piece.phrase.declares and piece.filled[NAME] not in states:
                text = text.appended(piece.phrase.declares.format_map(piece.filled))
        if not (lines := self._lines()):
            return text
        own = text.find(*_KINDS[self.sort], named=self.name)
        return text.rewritten(own[0], _trailing_comments(own[0]) + lines) if own else text.appended(lines)

    def tried(self, left_out: Iterable[str] | None = None) -> tuple[RuleText, Game]:
        """Refuses a draft that would not load. The rule's own examples are left out, or else those named."""
        text = self._text(self.examples if left_out is None else left_out)
        while not (analysis := analysed(self.request, text)).game:
            # `go again` and `end turn` may have to say that they promise no more than they do.
            idle = (
                fix for found in analysis.diagnostics if found.code == Code.NO_EFFECT for fix in found.fixes
            )
            fix = next((fix for fix in idle if fix.text.startswith(fix.span.text)), None)
            if not (fix and analysis.merged and fix.span.file is analysis.merged.top.file):
                return text, loaded(self.request, text)
            text = text.replaced(fix.span, fix.text)
        return text, analysis.game

    def click(self, at: object, picked: object) -> tuple[RuleText, Game]:
        """A rule about a space that sends the pawn on is made to come first, or it would never be reached."""
        self.draft.click(at, picked)
        text, game = self.tried()
        written = (
            r for rule in game.rules if rule.name == self.name for r in rule.reactions if not r.is_upkeep
        )
        triggers, late = [*written], forestalled(game)
        if self.sort == "rule" and len(triggers) == len(self.draft.root.filled["reactions"]):
            for number in (number for number, reaction in enumerate(triggers) if reaction in late):
                self.draft.click(["reactions", number, "timing"], {"is": "before", "with": {}})
                text, game = self.tried()
        return text, game

    def whole(self, left_out: Iterable[str]) -> tuple[RuleText, Game]:
        if any(opening.is_missing for opening in self.draft.openings()):
            raise InputError(f"A part of the {self.sort} is still missing.")
        return self.tried(left_out)

    def outdated_examples(self) -> list[str]:
        """Those of its examples that pass now, and would not with the draft."""
        if not self.read or json_of(self.read) == json_of(self.draft.root):
            return []

        def changed(title: str) -> Game | None:
            try:
                return self.tried(other for other in self.examples if other != title)[1]
            except InputError:
                return None

        return [
            title
            for title in self.examples
            if _passes(self.game, title) and not _passes(changed(title), title)
        ]

    def removed(self) -> RuleText:
        """Without the file's own rule or law, its examples, and state that was declared for it alone."""
        text = self.text
        for title in self.examples:
            text = text.without(next(node for node in text.find("example") if node[0].string == title))
        for own in text.find(*_KINDS[self.sort], named=self.name)[:1]:
            text = text.without(own)
        for piece in filter(None, (opening.piece for opening in self.draft.openings())):
            declared = piece.phrase.declares.format_map(piece.filled)
            for node in [node for node in text.find("holdings") if node.text.rstrip() == declared][:1]:
                text = less if analysed(self.request, less := text.without(node)).game else text
        return text


def _trailing_comments(node: Node) -> str:
    """Each on a line of its own. `rewritten` keeps those that are so already."""
    code = node.text
    for string in (part for part in node.walk() if part.kind == "STRING"):
        code = code.replace(string.text, "_")
    return "".join(f"{comment}\n" for comment in re.findall(r"(?m)^[ \t]*[^\s#][^#\n]*(#.*)", code))


def _straight(sentence: str) -> str:
    """A phone makes every quotation mark a curly one, which would end the sentence."""
    return re.sub("[“”„]", '"', sentence)


def _passes(game: Game | None, title: str) -> bool:
    examples = tuple(found for found in game.examples if found.written_title == title) if game else ()
    return bool(
        game and examples and run_example(prepare(evolve(game, examples=examples), examples=True), 0).passed
    )
