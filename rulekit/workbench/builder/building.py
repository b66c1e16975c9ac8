"""The builder's requests. The page keeps the draft, and sends it with each click.

`sort` is `rule` or `law`. `name` is that of the one that was opened, if any, and `sentence` the author's own.
"""

import re
from functools import cached_property
from textwrap import indent

from rulekit.base.diagnostics import Code
from rulekit.base.errors import InputError, LoadError
from rulekit.conform.demonstration import demonstrate
from rulekit.editor.rule_text import RuleText
from rulekit.loader.library import quoted
from rulekit.model.game import Game, Law, Rule
from rulekit.syntax.tree import Node
from rulekit.view.english.failures import without_code
from rulekit.view.wording import capitalised, spaced
from rulekit.workbench.builder.actions import add_actions
from rulekit.workbench.builder.conditions import add_tests
from rulekit.workbench.builder.drafts import Draft, Opening, json_of
from rulekit.workbench.builder.events import add_events, add_frames
from rulekit.workbench.builder.phrases import OTHERWISE, Phrasebook, Piece, takes_numbers, unused
from rulekit.workbench.builder.reading import PhraseReader
from rulekit.workbench.builder.values import add_values
from rulekit.workbench.builder.writing import LineWriter, agreeing, name_for, sentence_of, spoken, words_of
from rulekit.workbench.edits import analysed, edit, errors_of, loaded
from rulekit.workbench.request import Handler, Json, Request, source_json
from rulekit.workbench.step_through import step_through

_QUESTIONS = {
    "event": "When does it happen?",
    "test": "Only if…",
    "action": "What happens?",
    "promise": "What kind of law?",
    "number": "How many?",
    "player": "Who?",
    "pawn": "Which one?",
    "space": "Which space?",
    "pile": "Which pile?",
    "card": "Which card?",
}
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
            PhraseReader(self.book, self.opened).read(self.written) if self.opened and self.written else None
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
        is_worded = (
            self.read and self.own and self.own[1].string != re.sub("[“”]", '"', sentence_of(self.read))
        )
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
        return unused(name_for(first), taken)

    def lines(self) -> str:
        """Of as much of the draft as is whole."""
        logic = LineWriter(self.book).lines(self.draft.root, {})
        written = self.written
        questions = [part.text.strip() for part in written or () if part.kind == "question"]
        replace = "replace " if self.opened and not (self.own and self.own.span.column == 1) else ""
        # A phone makes every quotation mark a curly one, which would end the sentence.
        sentence = quoted(re.sub("[“”„]", '"', self.sentence))
        head = f"{replace}{written.kind if written else self.sort} {self.name} {sentence}:"
        return "\n".join([head, *(indent(part, "  ") for part in (*questions, logic))]) if logic else ""

    def with_draft(self) -> RuleText:
        """Refuses a draft that would not load."""
        if not (lines := self.lines()):
            return self.text
        text = self.text.rewritten(self.own, lines) if self.own else self.text.appended(lines)
        # `go again` and `end turn` may have to say that they promise no more than they do.
        while not (analysis := analysed(self.request, text)).game:
            error = errors_of(analysis)[0]
            fix = error.fixes[0] if error.code == Code.NO_EFFECT and error.fixes else None
            if not (
                fix
                and analysis.merged
                and fix.text.startswith(fix.span.text)
                and fix.span.file.path == analysis.merged.top.file.path
            ):
                loaded(self.request, text)
            assert fix
            text = text.replaced(fix.span, fix.text)
        return text

    def whole(self) -> RuleText:
        if any(opening.is_missing for opening in self.draft.openings()):
            raise InputError(f"A part of the {self.sort} is still missing.")
        return self.with_draft()


def _build(request: Request) -> Json:
    """With `at`, a click on that place: `pick` is one of its offers, or else what is there is taken away."""
    building = Building(request)
    draft, at = building.draft, request.fields.get("at")
    if at is not None:
        draft.click(at, request.fields.get("pick"))
    text = building.with_draft()
    openings, opened = [*draft.openings()], building.opened
    missing = [opening.at for opening in openings if opening.is_missing]
    # Once the event is known, a condition is asked for, which may be passed over.
    guards = [
        o.at
        for o in openings
        if at and at[-1] == "event" and o.at == (*at[:-1], "tests") and not o.owner.filled["tests"]
    ]
    declared = text.find(*_KINDS[building.sort], named=building.name)
    return {
        "draft": json_of(draft.root),
        "words": agreeing(spoken(draft.root)),
        "openings": [_opening(draft, opening) for opening in openings],
        "next": (guards if missing else []) + missing,
        "sentence": building.sentence,
        "made_sentence": building.made_sentence,
        "lines": building.lines()
        if not declared
        else "replace " * (declared[0].span.column > 1) + declared[0].text.rstrip(),
        "is_own": bool(building.own),
        "original": source_json(opened.span) if opened and not building.own else None,
    }


def _opening(draft: Draft, opening: Opening) -> Json:
    def offer(heading: str, piece: Piece) -> Json:
        return {
            "heading": heading,
            "words": words_of(piece),
            "hint": piece.phrase.hint,
            "pick": json_of(piece),
        }

    is_law = opening.owner.phrase.sort == "promise" and not (
        opening.hole == "tests" and "event" in opening.owner.filled
    )
    question = "What is so?" if is_law and opening.sort == "test" else _QUESTIONS.get(opening.sort, "Which?")
    return {
        "at": opening.at,
        "question": "And if not?" if opening.hole == OTHERWISE else question,
        "sort": opening.sort,
        "is_missing": opening.is_missing,
        "is_otherwise": opening.hole == OTHERWISE,
        "takes_numbers": takes_numbers(opening.sort),
        "now": opening.piece and opening.piece.phrase.key,
        "offers": [offer(*found) for found in draft.offers(opening)],
    }


def _without(building: Building) -> RuleText:
    """Without the file's own rule or law, and the examples that are about it alone."""
    text, name = building.text, building.name
    while about := [
        node
        for node in text.find("example")
        if building.sort == "rule" and [n.name for n in node[1]] == [name]
    ]:
        text = text.without(about[0])
    own = text.find(*_KINDS[building.sort], named=name)
    return text.without(own[0]) if own else text


def _write(request: Request, _: RuleText) -> RuleText:
    text, example = Building(request).whole(), request.fields.get("example")
    return text.appended(str(example)) if example else text


def _remove(request: Request, _: RuleText) -> RuleText:
    return _without(Building(request))


def _show(request: Request) -> Json:
    building = Building(request)
    game, name = loaded(request, building.whole()), building.name
    if building.sort != "rule":
        raise InputError("A law is shown by the check.")
    without = analysed(request, _without(building)).game or building.game
    titles = {example.key for example in game.examples}
    title = capitalised(spaced(unused(name, {re.sub(" ", "_", title) for title in titles})))
    if not (found := demonstrate(game, without, name, title)):
        return {"stepper": None}
    steps = step_through(game, found.replay, 0, law="")
    frames = steps["frames"]
    own = [number for number, frame in enumerate(frames) if frame["rule"] == name]
    return {
        "stepper": steps
        | {"seen_at": len(frames) - 1 if found.fault or not own else own[-1], "turns_left_out": 0},
        "fault": found.fault and without_code(game, found.fault, ""),
        "example": found.example,
        "rules": {
            rule.name: {"sentence": rule.sentence, "source": source_json(rule.span)} for rule in game.rules
        },
    }


HANDLERS: dict[str, Handler] = {
    "build": _build,
    "write_built": edit(_write),
    "remove_built": edit(_remove),
    "show_built": _show,
}
