"""The editor's requests: mistakes, colours, completion, hover and tidying."""

from attrs import asdict

from rulekit.editor import Document, TextPosition
from rulekit.workbench.overrides import overrides
from rulekit.workbench.query import Handler, Json, Query


def _document(query: Query) -> Document:
    return Document(query.game, query.sources)


def _position(query: Query) -> TextPosition:
    return TextPosition(query.get("line", int), query.get("character", int))


def _mistakes(query: Query) -> Json:
    document = _document(query)
    game, merged = document.analysis.game, document.analysis.merged
    return {
        "loads": game is not None,
        "title": game.title if game else None,
        "problems": [asdict(problem) for problem in document.problems()],
        "overrides": overrides(merged) if game and merged else [],
        "files": [file.name for file in game.files] if game else [],
    }


def _colours(query: Query) -> Json:
    return {"colours": [asdict(colour) for colour in _document(query).colours()]}


def _completions(query: Query) -> Json:
    return asdict(_document(query).completions(_position(query)))


def _hover(query: Query) -> Json:
    found = _document(query).hover(_position(query))
    return {"hover": asdict(found) if found else None}


def _tidy(query: Query) -> Json:
    return {"edits": [asdict(edit) for edit in _document(query).tidy_tables()]}


HANDLERS: dict[str, Handler] = {
    "mistakes": _mistakes,
    "colours": _colours,
    "completions": _completions,
    "hover": _hover,
    "tidy": _tidy,
}
