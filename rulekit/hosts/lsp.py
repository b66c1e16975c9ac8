"""Offers the editor's services to other editors, by the Language Server Protocol."""

import asyncio
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.language_server import lsp_method
from pygls.uris import from_fs_path, to_fs_path

from rulekit import __version__
from rulekit.editor.colours import COLOUR_KINDS, Colour
from rulekit.editor.document import Document, Location, Problem
from rulekit.editor.positions import TextEdit, TextPosition, TextRange
from rulekit.loader.file_sources import MemorySources
from rulekit.loader.library import SUFFIX

_PAUSE_IN_TYPING = 0.1
_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "note": lsp.DiagnosticSeverity.Information,
}


class _Utf16Protocol(LanguageServerProtocol):
    """Every client must understand UTF-16 positions, and pygls would agree to others."""

    @lsp_method(lsp.INITIALIZE)
    def lsp_initialize(self, params: lsp.InitializeParams) -> Generator[Any, Any, lsp.InitializeResult]:
        if params.capabilities.general:
            params.capabilities.general.position_encodings = None
        result: lsp.InitializeResult = yield from super().lsp_initialize(params)
        return result


class RulesServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__(
            "rulekit",
            __version__,
            text_document_sync_kind=lsp.TextDocumentSyncKind.Full,
            protocol_cls=_Utf16Protocol,
        )
        self._documents: dict[str, Document] = {}
        self._next_check: asyncio.TimerHandle | None = None

    def document(self, uri: str) -> Document:
        """It sees all that is open as it stands in the editor, saved or not."""
        if uri not in self._documents:
            if path := _path_of(uri):
                opened = self.workspace.text_documents.values()
                texts = {str(at): each.source for each in opened if (at := _path_of(each.uri))}
                self._documents[uri] = Document(str(path), MemorySources(texts, path.parent))
            else:
                name, text = f"untitled{SUFFIX}", self.workspace.get_text_document(uri).source
                self._documents[uri] = Document(name, MemorySources({name: text}))
        return self._documents[uri]

    def check_soon(self) -> None:
        """Checks all open files, as any of them may build on the one that has changed."""
        self._documents.clear()
        if self._next_check:
            self._next_check.cancel()
        self._next_check = asyncio.get_running_loop().call_later(_PAUSE_IN_TYPING, self._check)

    def _check(self) -> None:
        for each in self.workspace.text_documents.values():
            if each.language_id in ("rules", "rulekit") or each.uri.lower().endswith(SUFFIX):
                found = [_diagnostic(problem) for problem in self.document(each.uri).problems()]
                self.text_document_publish_diagnostics(
                    lsp.PublishDiagnosticsParams(each.uri, found, each.version)
                )


def _changed(server: RulesServer, _: object) -> None:
    server.check_soon()


def _closed(server: RulesServer, params: lsp.DidCloseTextDocumentParams) -> None:
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))
    server.check_soon()


def _fixes(server: RulesServer, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri, asked = params.text_document.uri, params.range
    return [
        lsp.CodeAction(
            problem.fix.title,
            lsp.CodeActionKind.QuickFix,
            [_diagnostic(problem)],
            is_preferred=True,
            edit=lsp.WorkspaceEdit({uri: _edits(problem.fix.edits)}),
        )
        for problem in server.document(uri).problems()
        if problem.fix and asked.start.line <= problem.range.start.line <= asked.end.line
    ]


def _completions(server: RulesServer, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    found = server.document(params.text_document.uri).completions(_position(params.position))
    return [
        lsp.CompletionItem(
            item.label,
            kind=lsp.CompletionItemKind[item.kind.capitalize()],
            detail=item.detail,
            sort_text=f"{place:06}",
            text_edit=lsp.TextEdit(_range(found.range), item.label),
        )
        for place, item in enumerate(found.items)
    ]


def _hover(server: RulesServer, params: lsp.HoverParams) -> lsp.Hover | None:
    if not (found := server.document(params.text_document.uri).hover(_position(params.position))):
        return None
    text = f"{found.heading}\n\n{found.sentence}".strip()
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text), _range(found.range))


def _declaration(server: RulesServer, params: lsp.DefinitionParams) -> lsp.Location | None:
    uri = params.text_document.uri
    found = server.document(uri).declaration(_position(params.position))
    if found and not _path_of(uri) and found.file == f"untitled{SUFFIX}":
        return lsp.Location(uri, _range(found.range))
    return _location(found) if found else None


def _tidied(server: RulesServer, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    return _edits(server.document(params.text_document.uri).tidy_tables())


def _colours(server: RulesServer, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    return lsp.SemanticTokens(list(_encoded(server.document(params.text_document.uri).colours())))


def build_server() -> RulesServer:
    server = RulesServer()
    for method, handler, options in (
        (lsp.TEXT_DOCUMENT_DID_OPEN, _changed, None),
        (lsp.TEXT_DOCUMENT_DID_CHANGE, _changed, None),
        (lsp.TEXT_DOCUMENT_DID_SAVE, _changed, None),
        (lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, _changed, None),
        (lsp.TEXT_DOCUMENT_DID_CLOSE, _closed, None),
        (lsp.TEXT_DOCUMENT_CODE_ACTION, _fixes, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])),
        (lsp.TEXT_DOCUMENT_COMPLETION, _completions, lsp.CompletionOptions(["."])),
        (lsp.TEXT_DOCUMENT_HOVER, _hover, None),
        (lsp.TEXT_DOCUMENT_DEFINITION, _declaration, None),
        (lsp.TEXT_DOCUMENT_DECLARATION, _declaration, None),
        (lsp.TEXT_DOCUMENT_FORMATTING, _tidied, None),
        (lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _colours, lsp.SemanticTokensLegend(list(COLOUR_KINDS), [])),
    ):
        server.feature(method, options)(handler)
    return server


def _path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


def _position(position: lsp.Position) -> TextPosition:
    return TextPosition(position.line, position.character)


def _range(place: TextRange) -> lsp.Range:
    return lsp.Range(*(lsp.Position(end.line, end.character) for end in (place.start, place.end)))


def _location(location: Location) -> lsp.Location:
    return lsp.Location(from_fs_path(location.path) or "", _range(location.range))


def _edits(edits: Iterable[TextEdit]) -> list[lsp.TextEdit]:
    return [lsp.TextEdit(_range(edit.range), edit.text) for edit in edits]


def _diagnostic(problem: Problem) -> lsp.Diagnostic:
    related = [lsp.DiagnosticRelatedInformation(_location(r.location), r.label) for r in problem.related]
    return lsp.Diagnostic(
        _range(problem.range),
        f"{problem.message}\n{problem.hint}".strip(),
        _SEVERITIES[problem.severity],
        problem.code,
        source="rulekit",
        related_information=related,
    )


def _encoded(colours: Iterable[Colour]) -> Iterator[int]:
    """Five numbers for each, with its place counted from the one before."""
    before = TextPosition(0, 0)
    for colour in colours:
        start, length = colour.range.start, colour.range.end.character - colour.range.start.character
        gap = start.character - (before.character if start.line == before.line else 0)
        yield from (start.line - before.line, gap, length, COLOUR_KINDS.index(colour.kind), 0)
        before = start
