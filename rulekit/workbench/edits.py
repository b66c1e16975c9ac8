"""The one way from a click to a rule file's new text, which never has a mistake that the old one lacked."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from rulekit.base.diagnostics import Code, Diagnostic
from rulekit.base.errors import InputError, LoadError
from rulekit.base.spans import Span
from rulekit.editor.rule_text import RuleText
from rulekit.loader.analysis import Analysis
from rulekit.loader.file_sources import MemorySources
from rulekit.loader.load import analyse
from rulekit.loader.variants.declarations import Declaration
from rulekit.model.game import Game
from rulekit.view.wording import capitalised, listed, spaced
from rulekit.workbench.request import Handler, Json, Request

_MOST_TAKEN_OUT = 20
_MEND_FIRST = "Nothing was changed. Mend the mistakes under the text first."
_IN_WORDS = ("rule", "ruling", "law", "bot")


@frozen
class Inquiry:
    """An edit that waits for an answer. Each choice has its new text, and `decline` keeps the old one."""

    title: str
    words: str
    choices: Mapping[str, RuleText]
    decline: str = "Cancel"


def edit(act: Callable[[Request, RuleText], RuleText | Inquiry]) -> Handler:
    """The response has the new `text`, or a `question` whose choices each have one."""

    def handle(request: Request) -> Json:
        found = act(request, RuleText(request.text))
        if isinstance(found, RuleText):
            return {"text": _checked(request, found)}
        choices = [{"label": label, "text": _checked(request, text)} for label, text in found.choices.items()]
        fields = {"title": found.title, "words": found.words, "decline": found.decline}
        return {"question": {**fields, "choices": choices}}

    return handle


def analysed(request: Request, text: RuleText) -> Analysis:
    return _analysed(request.sources, request.game, text.text)


# Each request has sources of its own, so this only spares one click from loading a text twice.
@lru_cache(4)
def _analysed(sources: MemorySources, game: str, text: str) -> Analysis:
    return analyse(game, sources=sources.with_file(Path(game), text))


def game_of(request: Request) -> Game:
    """As it is before the click."""
    if game := analysed(request, RuleText(request.text)).game:
        return game
    raise InputError(_MEND_FIRST)


def loaded(request: Request, text: RuleText) -> Game:
    """Refuses a text that has a mistake, in words for somebody who has only clicked."""
    analysis = analysed(request, text)
    if analysis.game is None:
        raise _refusal(analysis, errors_of(analysis)[0])
    return analysis.game


def errors_of(analysis: Analysis) -> list[Diagnostic]:
    return [found for found in analysis.diagnostics if found.severity == "error"]


def _checked(request: Request, text: RuleText) -> str:
    """A text that had mistakes may also be changed so that it has fewer of them."""
    if text.text == request.text or (after := analysed(request, text)).game:
        return text.text
    old = {found.title for found in errors_of(analysed(request, RuleText(request.text)))}
    if {found.title for found in errors_of(after)} < old:
        return text.text
    if old:
        raise InputError(_MEND_FIRST)
    raise _refusal(after, errors_of(after)[0])


def _refusal(analysis: Analysis, error: Diagnostic) -> InputError:
    needing = _needing(analysis, error)
    name = re.search("`([^`]+)`", error.title)
    if needing and name and error.code == Code.UNKNOWN_NAME:
        return InputError(f"Nothing was changed, as {_called(needing)} needs `{name[1]}`.")
    # The other hints say what to type.
    hint = error.hint if error.hint.startswith(("Did you mean", "Choose from")) else ""
    return InputError(f"Nothing was changed, as that would be a mistake. {error.title} {hint}".strip())


def _places(error: Diagnostic) -> list[Span]:
    return [span for span in (error.span, *(span for _, span in error.related)) if span]


def _needing(analysis: Analysis, error: Diagnostic) -> Declaration | None:
    """The rule, law or bot in which the mistake shows."""
    declarations = list(analysis.merged.all(*_IN_WORDS)) if analysis.merged else []
    holding = (
        found
        for place in _places(error)
        for found in declarations
        if (span := found.node.span).file.path == place.file.path and span.start <= place.start < span.end
    )
    return next(holding, None)


def _called(found: Declaration) -> str:
    return f"the {found.node.kind} “{capitalised(spaced(found.name))}”"


def with_dependents_out(request: Request, text: RuleText, title: str, yes: str) -> RuleText | Inquiry:
    """For an edit that takes something away. If lines or rules need it, asks whether they shall go too."""
    start, gone = text, list[str]()
    while not (analysis := analysed(request, text)).game and len(gone) < _MOST_TAKEN_OUT:
        if not analysis.merged:
            return start
        error, own = errors_of(analysis)[0], analysis.merged.top
        needing = _needing(analysis, error)
        lines = [text.item_at(place.start) for place in _places(error) if place.file.path == own.file.path]
        if needing and needing.layer is not own:
            text = text.appended(f"drop {needing.node.kind} {needing.name}")
            gone.append(_called(needing))
        elif (line := needing.node if needing else next((at for at in lines if at), None)) is not None:
            gone.append(_called(needing) if needing else f"your line `{line.span.headline.rstrip(':')}`")
            text = text.without(text.item_at(line.span.start) or line)
        else:
            return start
    if not gone or not analysed(request, RuleText(request.text)).game:
        return start
    verb = "would go too, as it needs" if len(gone) == 1 else "would go too, as they need"
    return Inquiry(title, f"{capitalised(listed(gone))} {verb} what is taken away.", {yes: text})


def inherited(request: Request, text: RuleText) -> Game | None:
    """The game with none of this file's lines, or if its bases clash, the first of them."""
    for head in text.find("variant"):
        every = Span(head.span.file, head[1].span.start, head[-1].span.end)
        for bases in (every, head[1].span):
            try:
                return request.with_text(f'variant "" of {bases.text}').load()
            except LoadError:
                continue
    return None


def one_line(value: object) -> str:
    if re.search(r"[|\n]", text := str(value).strip()) or not text.isprintable():
        raise InputError("A value is one line, and has no | in it.")
    return " ".join(text.split())


def name_in(request: Request, field: str = "name") -> str:
    if not re.fullmatch(r"[\w-]+", name := request.get(field, str)):
        raise InputError(f"`{name}` is not a name.")
    return name.lower()
