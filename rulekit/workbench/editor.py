"""The editor's requests: mistakes, colours, completion, hover and tidying."""

from attrs import asdict

from rulekit.editor.document import Document
from rulekit.editor.positions import TextPosition
from rulekit.workbench.overrides import overrides
from rulekit.workbench.request import Handler, Json, Request


def _document(request: Request) -> Document:
    return Document(request.game, request.sources)


def _position(request: Request) -> TextPosition:
    return TextPosition(request.get("line", int), request.get("character", int))


def _mistakes(request: Request) -> Json:
    document = _document(request)
    game, merged = document.analysis.game, document.analysis.merged
    return {
        "loads": game is not None,
        "title": game.title if game else None,
        "problems": [asdict(problem) for problem in document.problems()],
        "overrides": overrides(merged) if game and merged else [],
        "files": [file.name for file in game.files] if game else [],
    }


def _colours(request: Request) -> Json:
    return {"colours": [asdict(colour) for colour in _document(request).colours()]}


def _completions(request: Request) -> Json:
    return asdict(_document(request).completions(_position(request)))


def _hover(request: Request) -> Json:
    found = _document(request).hover(_position(request))
    return {"hover": asdict(found) if found else None}


def _tidy(request: Request) -> Json:
    return {"edits": [asdict(edit) for edit in _document(request).tidy_tables()]}


HANDLERS: dict[str, Handler] = {
    "mistakes": _mistakes,
    "colours": _colours,
    "completions": _completions,
    "hover": _hover,
    "tidy": _tidy,
}
